// SPDX-License-Identifier: GPL-2.0
/* Init and exit, a module's states, and the notifications and uevents about them. */
#include "loader.h"

LOADER_NEEDS("");

#define TOLD(event, state) "probe_watch: told " event " of " PLAIN ", which is " state "\n"

CASE(live_module)
{
	EXPECT_LOADED(.fixture = PLAIN);
	EXPECT_UNUSED(PLAIN);
	EXPECT_ATTR("0", PLAIN, "initsize");
	EXPECT_STREQ("Live", proc_field(PLAIN, 4));
	UNLOAD(PLAIN);
}

CASE(coming_module)
{
	struct job *load = HOLD_IN_INIT(PLAIN, "word=7");

	EXPECT_ATTR("coming", PLAIN, "initstate");
	EXPECT_ATTR("1", PLAIN, "refcnt");
	EXPECT_LT(0, number_in(module_attr(PLAIN, "initsize")));
	EXPECT_PARAM("7", PLAIN, "word");
	EXPECT_STREQ("1", proc_field(PLAIN, 2));
	EXPECT_STREQ("Loading", proc_field(PLAIN, 4));
	EXPECT_STREQ(taint_letters("(OEN+)"), proc_field(PLAIN, 6));
	RELEASE(PLAIN, load, 0);
	UNLOAD(PLAIN);
}

CASE(going_module)
{
	struct job *unload;

	LOAD(PLAIN);
	unload = HOLD_IN_EXIT(PLAIN);
	EXPECT_ATTR("going", PLAIN, "initstate");
	EXPECT_ATTR("-1", PLAIN, "refcnt");
	EXPECT_STREQ("-1", proc_field(PLAIN, 2));
	EXPECT_STREQ("Unloading", proc_field(PLAIN, 4));
	EXPECT_STREQ(taint_letters("(OEN-)"), proc_field(PLAIN, 6));
	RELEASE(PLAIN, unload, 0);
	EXPECT_GONE(PLAIN);
}

#define INIT_FAILS(name, error)                                            \
	CASE(init_gives_##name)                                            \
	{                                                                  \
		EXPECT_REFUSAL(error, .fixture = PLAIN, .init_runs = true, \
			       .params = format("result=%d", error));      \
		EXPECT_STREQ(PLAIN ": init\n", log_about(PLAIN));          \
		EXPECT_NO_TRACE(PLAIN);                                    \
	}

INIT_FAILS(eperm, -EPERM)
INIT_FAILS(enodev, -ENODEV)
INIT_FAILS(the_last_errno, -4095)

CASE(init_gives_eexist, BUG_INIT_EEXIST)
{
	EXPECT_REFUSED(-EBUSY, .fixture = PLAIN, .params = "result=-17", .init_runs = true);
}

CASE(init_gives_a_positive_value, .warns = "init suspiciously returned 1")
{
	EXPECT_LOADS(.fixture = PLAIN, .params = "result=1", .log = "suspiciously returned 1");
	if (kernel_since(LINUX_WITH_POSITIVE_INIT_NOT_DUMPED)) {
		EXPECT_LOG(PLAIN ": init suspiciously returned 1,");
		EXPECT_NO_LOG("do_init_module");
	} else {
		EXPECT_LOG("do_init_module");
	}
}

CASE(neither_init_nor_exit)
{
	LOAD("no_init_or_exit");
	EXPECT_ATTR("live", PLAIN, "initstate");
	EXPECT_UNUSED(PLAIN);
	UNLOAD(PLAIN);
	EXPECT_STREQ("", log_about(PLAIN));
}

CASE(exit_without_init)
{
	LOAD("no_init");
	EXPECT_UNUSED(PLAIN);
	UNLOAD(PLAIN);
	EXPECT_STREQ(PLAIN ": exit\n", log_about(PLAIN));
}

CASE(failed_init_without_exit_is_removed)
{
	EXPECT_REFUSED(-EIO, .fixture = "no_exit", .params = "result=-5", .init_runs = true);
}

CASE(any_initcall_level_is_module_init)
{
	EXPECT_LOADS(.fixture = BUSY, .module = BUSY);
}

CASE(init_leaves_interrupts_or_preemption_off, .warns = "[" BUSY "] returned with ")
{
	EXPECT_LOADS(.fixture = BUSY, .module = BUSY, .params = "irqs_off",
		     .log = "returned with disabled interrupts");
	EXPECT_HAS("W", kernel_taints());
	if (kernel_config("PREEMPT_COUNT"))
		EXPECT_LOADS(.fixture = BUSY, .module = BUSY, .params = "preempt_off",
			     .log = "returned with preemption imbalance");
}

WATCHED(notifiers_follow_a_whole_life)
{
	LOAD(PLAIN);
	UNLOAD(PLAIN);
	EXPECT_STREQ(TOLD("coming", "coming") PLAIN ": init\n" TOLD("live", "live") PLAIN
		     ": exit\n" TOLD("going", "going"),
		     log_about(PLAIN));
}

WATCHED(notifiers_follow_a_failed_init)
{
	EXPECT_REFUSAL(-EIO, .fixture = PLAIN, .params = "result=-5", .init_runs = true);
	EXPECT_STREQ(TOLD("coming", "coming") PLAIN ": init\n" TOLD("going", "going"),
		     log_about(PLAIN));
}

WATCHED(notifiers_follow_a_bad_parameter)
{
	EXPECT_REFUSAL(-EINVAL, .fixture = PLAIN, .params = "word=x");
	EXPECT_STREQ(TOLD("coming", "coming") PLAIN
		     ": `x' invalid for parameter `word'\n" TOLD("going", "going"),
		     log_about(PLAIN));
}

WATCHED(notifiers_follow_a_sysfs_failure)
{
	EXPECT_REFUSAL(-EINVAL, .fixture = "printk");
	EXPECT_STREQ("probe_watch: told coming of printk, which is coming\n"
		     "probe_watch: told going of printk, which is going\n",
		     log_about("told"));
}

WATCHED(notifiers_hear_nothing_of_early_refusals)
{
	EXPECT_REFUSAL(-ENOENT, .fixture = "imports_absent");
	EXPECT_NO_LOG("told");
	EXPECT_REFUSAL(-ENOEXEC, .fixture = "exports_kernel_symbol");
	EXPECT_NO_LOG("told");
}

/* The bad parameter shows that the notifier refuses the module before parameters are parsed. */
WATCHED(notifier_vetoes)
{
	ASSERT_RET(0, module_param_write("probe_watch", "veto", format("%d", EDOM)));
	EXPECT_REFUSAL(-EDOM, .fixture = PLAIN, .params = "word=x");
	EXPECT_STREQ(TOLD("coming", "coming") TOLD("going", "coming"), log_about(PLAIN));
	ASSERT_RET(0, module_param_write("probe_watch", "veto", "0"));
	EXPECT_NO_TRACE(PLAIN);
}

static struct job *load_with_async_work(struct __test_metadata *_metadata, const char *params)
{
	struct job *load = job_load(BUSY, format("async hold=%d %s", PROBE_HOLD_ASYNC, params));

	await_gate(_metadata, BUSY);
	return load;
}

#define LOAD_WAITS(name, params, ...)                                       \
	CASE(name, .config = "KALLSYMS", __VA_ARGS__)                       \
	{                                                                   \
		struct job *load = load_with_async_work(_metadata, params); \
                                                                            \
		EXPECT_TRUE(job_blocks_in(load, "async_synchronize"));      \
		EXPECT_ATTR("live", BUSY, "initstate");                     \
		RELEASE(BUSY, load, 0);                                     \
		EXPECT_LOG("async work done");                              \
		UNLOAD(BUSY);                                               \
	}

/* The load does not wait for the async work, but the unload always does. */
#define LOAD_GOES_ON(name, params, ...)                                             \
	CASE(name, .config = "KALLSYMS", __VA_ARGS__)                               \
	{                                                                           \
		struct job *unload;                                                 \
                                                                                    \
		ASSERT_RET(0, job_result(load_with_async_work(_metadata, params))); \
		unload = job_unload(BUSY, 0);                                       \
		EXPECT_TRUE(job_blocks_in(unload, "async_synchronize"));            \
		RELEASE(BUSY, unload, 0);                                           \
		EXPECT_LOG("async work done");                                      \
	}

LOAD_WAITS(load_waits_for_async_work, "")
LOAD_WAITS(async_probe_off, "async_probe=0")
LOAD_GOES_ON(async_probe_bare, "async_probe")
LOAD_GOES_ON(async_probe_on, "async_probe=1")
LOAD_GOES_ON(async_probe_nonsense_means_on, "async_probe=x")
LOAD_GOES_ON(async_probe_by_default, "", .boot = OPTIONS_BOOT)
LOAD_WAITS(async_probe_default_is_overridden, "async_probe=0", .boot = OPTIONS_BOOT)

CASE(add_event_comes_after_init, .config = "NET")
{
	struct job *load;

	uevents_listen();
	load = HOLD_IN_INIT(PLAIN, "");
	EXPECT_STREQ("", uevents_about(PLAIN));
	RELEASE(PLAIN, load, 0);
	EXPECT_STREQ("add@/module/" PLAIN "\n", uevents_about(PLAIN));
	UNLOAD(PLAIN);
	EXPECT_STREQ("remove@/module/" PLAIN "\n", uevents_about(PLAIN));
}

CASE(add_event_follows_the_drivers, .config = "NET")
{
	uevents_listen();
	LOAD_WITH(BUSY, "driver");
	EXPECT_STREQ("add@/bus/platform/drivers/probe_driver\nadd@/module/" BUSY "\n",
		     uevents_about("/probe_"));
	UNLOAD(BUSY);
}

CASES_MAIN
