// SPDX-License-Identifier: GPL-2.0
/* The demo modules about exports and licences. */
#include <errno.h>

#include "selftests/lib/case.h"

PROGRAM_NEEDS(.sets = "demo", .config = "MODULE_UNLOAD");

CASE(consumer_calls_every_kind_of_export)
{
	ASSERT_RET(0, module_load("demo_provider", ""));
	ASSERT_RET(0, module_load("demo_consumer", ""));
	EXPECT_LOG("demo_consumer: 2 + 3 = 5, 2 * 3 = 6, 3 squared = 9\n");
	EXPECT_NO_LOG("does not import it");
	ASSERT_RET(0, module_unload("demo_consumer"));
	ASSERT_RET(0, module_unload("demo_provider"));
}

CASE(consumer_is_refused_alone)
{
	ASSERT_RET(-ENOENT, module_load("demo_consumer", ""));
	EXPECT_LOG("demo_consumer: Unknown symbol modlab_demo_add (err -2)");
	EXPECT_LOG("demo_consumer: Unknown symbol modlab_demo_multiply (err -2)");
	EXPECT_LOG("demo_consumer: Unknown symbol modlab_demo_square (err -2)");
}

CASE(consumer_holds_the_provider)
{
	ASSERT_RET(0, module_load("demo_provider", ""));
	ASSERT_RET(0, module_load("demo_consumer", ""));
	EXPECT_STREQ("1", module_attr("demo_provider", "refcnt"));
	EXPECT_STREQ("demo_consumer", file_list("/sys/module/demo_provider/holders"));
	EXPECT_RET(-EAGAIN, module_unload("demo_provider"));

	ASSERT_RET(0, module_unload("demo_consumer"));
	EXPECT_STREQ("0", module_attr("demo_provider", "refcnt"));
	ASSERT_RET(0, module_unload("demo_provider"));
}

CASE(modprobe_brings_the_provider, .guest_only = true)
{
	ASSERT_EQ(0, RUN("modprobe", "demo_consumer"));
	EXPECT_TRUE(module_loaded("demo_provider"));
	ASSERT_RET(0, module_unload("demo_consumer"));
	ASSERT_RET(0, module_unload("demo_provider"));
}

CASE(friend_is_let_in_by_its_name)
{
	ASSERT_RET(0, module_load("demo_private", ""));
	ASSERT_RET(0, module_load("demo_friend", ""));
	EXPECT_LOG("demo_friend: the secret is 42\n");
	EXPECT_NO_LOG("namespace");
	EXPECT_STREQ("demo_friend", file_list("/sys/module/demo_private/holders"));
	ASSERT_RET(0, module_unload("demo_friend"));
	ASSERT_RET(0, module_unload("demo_private"));
}

CASE(proprietary_taints_for_good, .taints = "P", .own_boot = true)
{
	ASSERT_EQ(NULL, strchr(kernel_taints(), 'P'));
	ASSERT_RET(0, module_load("demo_proprietary", ""));
	EXPECT_LOG("demo_proprietary: module license 'Proprietary' taints kernel.");
	EXPECT_HAS("PO", module_attr("demo_proprietary", "taint"));

	ASSERT_RET(0, module_unload("demo_proprietary"));
	EXPECT_HAS("P", kernel_taints());
}

CASES_MAIN
