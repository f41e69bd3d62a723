// SPDX-License-Identifier: GPL-2.0
/* The second test uses TEST() in place of CASE(), so the runner cannot list it. */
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
