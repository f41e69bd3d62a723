// SPDX-License-Identifier: GPL-2.0
/* delete_module(), and the references that prevent an unload. */
#include "loader.h"

LOADER_NEEDS("");

#define FORCE (O_NONBLOCK | O_TRUNC)
#define LONGEST "probe_678901234567890123456789012345678901234567890_end"

CASE(exit_runs_once)
{
	LOAD(PLAIN);
	ASSERT_RET(0, sys_delete_module(PLAIN, 0));
	EXPECT_GONE(PLAIN);
	EXPECT_RET(-ENOENT, module_unload(PLAIN));
	EXPECT_STREQ(PLAIN ": init\n" PLAIN ": exit\n", log_about(PLAIN));
}

CASE(similar_names_stay)
{
	LOAD("probe_plai");
	LOAD(PLAIN);
	LOAD("probe_plain2");
	UNLOAD(PLAIN);
	EXPECT_ATTR("live", "probe_plai", "initstate");
	EXPECT_ATTR("live", "probe_plain2", "initstate");
	UNLOAD("probe_plai");
	UNLOAD("probe_plain2");
}

struct bad_unload {
	const char *name;
	int result; /* delete_module() must return this */
};

/* Defines a case in which an unload fails, and probe_plain stays loaded. */
#define UNLOAD_FAILS(case_name, ...)                                   \
	CASE(case_name)                                                \
	{                                                              \
		const struct bad_unload unload = { __VA_ARGS__ };      \
                                                                       \
		LOAD(PLAIN);                                           \
		EXPECT_RET(unload.result, module_unload(unload.name)); \
		EXPECT_ATTR("live", PLAIN, "initstate");               \
		UNLOAD(PLAIN);                                         \
	}

UNLOAD_FAILS(unknown_name, .name = "probe_absent", .result = -ENOENT)
UNLOAD_FAILS(empty_name, .name = "", .result = -ENOENT)
UNLOAD_FAILS(built_in_name, .name = "printk", .result = -ENOENT)
UNLOAD_FAILS(dash_for_underscore, .name = "probe-plain", .result = -ENOENT)
UNLOAD_FAILS(shorter_name, .name = "probe_plai", .result = -ENOENT)
UNLOAD_FAILS(longer_name, .name = "probe_plain2", .result = -ENOENT)
UNLOAD_FAILS(last_letter_differs, .name = "probe_plaim", .result = -ENOENT)
UNLOAD_FAILS(name_in_capitals, .name = "PROBE_PLAIN", .result = -ENOENT)
UNLOAD_FAILS(null_name, .name = NULL, .result = -EFAULT)
UNLOAD_FAILS(bad_name_pointer, .name = (const char *)8, .result = -EFAULT)

CASE(longest_name)
{
	EXPECT_LOADS(.fixture = "longest_name", .module = LONGEST);
}

CASE(overlong_name_is_not_cut, .since = LINUX_WITH_LONG_NAME_NOT_CUT)
{
	LOAD("longest_name");
	EXPECT_RET(-ENOENT, module_unload(LONGEST "x"));
	EXPECT_RET(-ENOENT, module_unload(LONGEST "_and_a_good_deal_more"));
	UNLOAD(LONGEST);
}

/* The case does not declare the taint R, so it also fails if the kernel records a forced unload. */
CASE(importer_blocks_even_force)
{
	LOAD(PROVIDER);
	LOAD(CONSUMER);
	EXPECT_RET(-EAGAIN, module_unload(PROVIDER));
	EXPECT_RET(-EAGAIN, sys_delete_module(PROVIDER, FORCE));
	EXPECT_ATTR("1", PROVIDER, "refcnt");
	EXPECT_NO_LOG(": exit");
	UNLOAD(CONSUMER);
	UNLOAD(PROVIDER);
}

CASE(importer_blocks_until_its_exit_ends)
{
	struct job *unload;

	LOAD(PROVIDER);
	LOAD(CONSUMER);
	unload = HOLD_IN_EXIT(CONSUMER);
	EXPECT_RET(-EAGAIN, module_unload(PROVIDER));
	RELEASE(CONSUMER, unload, 0);
	UNLOAD(PROVIDER);
}

WATCHED(open_file_blocks)
{
	EXPECT_RET(-EAGAIN, module_unload("probe_watch"));
	EXPECT_RET(-EAGAIN, sys_delete_module("probe_watch", 0));
	EXPECT_RET(-EAGAIN, sys_delete_module("probe_watch", ~O_TRUNC));
	EXPECT_ATTR("1", "probe_watch", "refcnt");
	EXPECT_ATTR("live", "probe_watch", "initstate");
	EXPECT_NO_LOG(": exit");
}

static long long on_subject(enum probe_operation operation)
{
	return watch_call(operation, 0, NULL).result;
}

WATCHED(references_are_counted)
{
	LOAD(PLAIN);
	EXPECT_EQ(true, on_subject(PROBE_MODULE_TRY_GET));
	EXPECT_EQ(0, on_subject(PROBE_MODULE_GET));
	for (int count = 2; count > 0; count--) {
		EXPECT_RET(-EAGAIN, module_unload(PLAIN));
		EXPECT_ATTR(format("%d", count), PLAIN, "refcnt");
		EXPECT_STREQ(format("%d", count), proc_field(PLAIN, 2));
		on_subject(PROBE_MODULE_PUT);
	}
	UNLOAD(PLAIN);
}

WATCHED(exiting_thread_puts_its_reference)
{
	LOAD(PLAIN);
	on_subject(PROBE_MODULE_GET);
	ASSERT_RET(0, on_subject(PROBE_MODULE_PUT_IN_THREAD));
	ASSERT_EVENTUALLY(!strcmp("0", module_attr(PLAIN, "refcnt")));
	UNLOAD(PLAIN);
}

WATCHED(reference_can_be_taken_in_init_but_not_in_exit)
{
	struct job *job = HOLD_IN_INIT(PLAIN, "");

	EXPECT_EQ(true, on_subject(PROBE_MODULE_TRY_GET));
	RELEASE(PLAIN, job, 0);
	EXPECT_ATTR("1", PLAIN, "refcnt");
	on_subject(PROBE_MODULE_PUT);

	klog_mark();
	job = HOLD_IN_EXIT(PLAIN);
	EXPECT_EQ(false, on_subject(PROBE_MODULE_TRY_GET));
	EXPECT_ATTR("-1", PLAIN, "refcnt");
	RELEASE(PLAIN, job, 0);
}

WATCHED(one_put_too_many_warns, .warns = "module_put")
{
	struct job *unload;

	LOAD(PLAIN);
	unload = HOLD_IN_EXIT(PLAIN);
	on_subject(PROBE_MODULE_PUT);
	EXPECT_LOG("WARNING: ");
	EXPECT_ATTR("-1", PLAIN, "refcnt");
	RELEASE(PLAIN, unload, 0);
}

CASE(force_is_idle_on_an_idle_module)
{
	LOAD(PLAIN);
	ASSERT_RET(0, sys_delete_module(PLAIN, FORCE));
	EXPECT_LOG(PLAIN ": exit");
	EXPECT_LACKS("R", kernel_taints());
}

CASE(init_blocks_even_force)
{
	struct job *load = HOLD_IN_INIT(PLAIN, "");

	EXPECT_RET(-EBUSY, module_unload(PLAIN));
	EXPECT_RET(-EBUSY, sys_delete_module(PLAIN, FORCE));
	RELEASE(PLAIN, load, 0);
	UNLOAD(PLAIN);
}

CASE(exit_blocks_even_force)
{
	struct job *unload;

	LOAD(PLAIN);
	unload = HOLD_IN_EXIT(PLAIN);
	EXPECT_RET(-EBUSY, module_unload(PLAIN));
	EXPECT_RET(-EBUSY, sys_delete_module(PLAIN, FORCE));
	RELEASE(PLAIN, unload, 0);
	EXPECT_EQ(1, klog_count(PLAIN ": exit"));
}

CASE(module_without_exit_is_permanent, .leaves_modules = true, .taints = "R")
{
	LOAD("provider_without_exit");
	EXPECT_STREQ("[permanent],", proc_field(PROVIDER, 3));
	EXPECT_RET(-EBUSY, module_unload(PROVIDER));
	EXPECT_ATTR("0", PROVIDER, "refcnt");

	LOAD(CONSUMER);
	EXPECT_STREQ(CONSUMER ",[permanent],", proc_field(PROVIDER, 3));
	EXPECT_RET(-EAGAIN, sys_delete_module(PROVIDER, FORCE));
	UNLOAD(CONSUMER);
	EXPECT_LACKS("R", kernel_taints());

	if (kernel_config("MODULE_FORCE_UNLOAD")) {
		EXPECT_RET(0, sys_delete_module(PROVIDER, FORCE));
		EXPECT_GONE(PROVIDER);
		EXPECT_HAS("R", kernel_taints());
	} else {
		EXPECT_RET(-EBUSY, sys_delete_module(PROVIDER, FORCE));
		EXPECT_LACKS("R", kernel_taints());
	}
}

WATCHED(force_overrides_a_reference, .config = "MODULE_FORCE_UNLOAD", .taints = "R")
{
	struct job *unload;

	LOAD_WITH(PLAIN, format("hold=%d", PROBE_HOLD_EXIT));
	on_subject(PROBE_MODULE_GET);
	unload = job_unload(PLAIN, FORCE);
	await_gate(_metadata, PLAIN);

	/* The count is not zero, so try_module_get() can fail only because of the state. */
	EXPECT_EQ(false, on_subject(PROBE_MODULE_TRY_GET));
	RELEASE(PLAIN, unload, 0);
	EXPECT_GONE(PLAIN);
	EXPECT_HAS("R", kernel_taints());
}

WATCHED(force_needs_its_option, .config = "!MODULE_FORCE_UNLOAD")
{
	EXPECT_RET(-EAGAIN, sys_delete_module("probe_watch", FORCE));
	EXPECT_ATTR("1", "probe_watch", "refcnt");
}

CASES_MAIN
