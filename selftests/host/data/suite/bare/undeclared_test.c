// SPDX-License-Identifier: GPL-2.0
/* A test that the runner could not list, beside one that it can. */
#include "selftests/lib/case.h"

CASE(is_declared, .sets = "demo")
{
	EXPECT_TRUE(true);
}

TEST(is_not)
{
	EXPECT_TRUE(false);
}

CASES_MAIN
