/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The checks that every loader test makes on a load, a refusal or an unload. A fixture is a module
 * file to test with. Most cases are one line, and load the fixture that has the case's name:
 *
 *	REFUSED(type_shared, -ENOEXEC, "Invalid ELF header type: 3 != 1")
 *	LOADS(section_reaches_end)
 */
#ifndef MODLAB_LOADER_LOADER_H
#define MODLAB_LOADER_LOADER_H

#include <fcntl.h>
#include <linux/module.h>

#include "selftests/lib/case.h"
#include "job.h"
#include "kernels.h"
#include "observe.h"
#include "watch.h"

/* Declares the needs of a whole program. @options is a list of further config options. */
#define LOADER_NEEDS(options, ...) \
	PROGRAM_NEEDS(.sets = "fixtures", .config = "MODULE_UNLOAD " options, __VA_ARGS__)

/* Each distinct kernel command line costs a boot, so this line has all the compatible options. */
#define BLACKLIST "probe_first,,probe_middle,probe-dashed,probe_last"
#define OPTIONS_BOOT                                                                        \
	"module_blacklist=" BLACKLIST " modprobe.blacklist=probe_other probe_plain.word=5 " \
	"module.async_probe=1 rodata=off"

/* Cases that declare the same taints can share a guest. Each case checks its module's taints. */
#define TAINTING .taints = "PFC"

/* The modules of modules/probe. Most fixtures are edited copies that keep the module's name. */
#define PLAIN "probe_plain"
#define PROVIDER "probe_provider"
#define CONSUMER "probe_consumer"
#define PARAMS "probe_params"
#define MEMORY "probe_memory"
#define BUSY "probe_busy"

/* The taint letters of an unedited probe module: out-of-tree, unsigned and test. */
#define USUAL_TAINT "OEN"

#define ALL_CAPABILITIES (~0ULL)
#define ARRAY_LENGTH(array) (sizeof(array) / sizeof(*(array)))

/* One attempt to load a fixture, and the expected outcome. */
struct attempt {
	const char *fixture;
	const char *module; /* the name of the module in the fixture; the default is PLAIN */
	const char *params;
	int flags;
	bool image; /* use init_module() instead of finit_module() */

	int result;
	const char *log; /* the kernel log must contain this text */
	const char *also_log;
	const char *taint; /* the module's taint letters if it loads; the default is USUAL_TAINT */
	bool init_runs; /* the init function runs, although the load fails */
};

#define ATTEMPT(...) (&(const struct attempt){ __VA_ARGS__ })

/* The value of .log for a refusal that has no particular message. */
#define ANY_LOG nullptr

/* Groups named fields into one macro argument, to keep them apart from the case's needs. */
#define WITH(...) __VA_ARGS__

static inline const char *attempt_module(const struct attempt *attempt)
{
	return attempt->module ?: PLAIN;
}

static inline int attempt_load(const struct attempt *attempt)
{
	if (attempt->image)
		return module_load_image(attempt->fixture, attempt->params ?: "");
	return module_load_flags(attempt->fixture, attempt->params ?: "", attempt->flags);
}

#define EXPECT_ATTR(expected, module, attribute) \
	EXPECT_STREQ(expected, module_attr(module, attribute))
#define EXPECT_PARAM(expected, module, param) \
	EXPECT_STREQ(expected, module_param_text(module, param))

/* Checks that neither procfs nor sysfs shows the module. */
static inline void check_gone(struct __test_metadata *_metadata, const char *module)
{
	EXPECT_STREQ("", module_line(module) ?: "");
	EXPECT_STREQ("<ENOENT>", file_list(format("/sys/module/%s", module)));
}
#define EXPECT_GONE(module) check_gone(_metadata, module)

/* Checks that nothing holds a reference to the module. */
static inline void check_unused(struct __test_metadata *_metadata, const char *module)
{
	EXPECT_ATTR("0", module, "refcnt");
	EXPECT_STREQ("", file_list(format("/sys/module/%s/holders", module)));
	EXPECT_STREQ("-", proc_field(module, 3));
}
#define EXPECT_UNUSED(module) check_unused(_metadata, module)

/* LOAD() and UNLOAD() are for a case's set-up and clean-up. A failure ends the case. */
static inline void must_load(struct __test_metadata *_metadata, const char *fixture,
			     const char *params)
{
	ASSERT_RET(0, module_load(fixture, params)) TH_LOG("The fixture is %s", fixture);
}
#define LOAD(fixture) must_load(_metadata, fixture, "")
#define LOAD_WITH(fixture, params) must_load(_metadata, fixture, params)

static inline void must_unload(struct __test_metadata *_metadata, const char *module)
{
	ASSERT_RET(0, module_unload(module)) TH_LOG("The module is %s", module);
	EXPECT_FALSE(file_exists(format("/sys/module/%s", module)));
}
#define UNLOAD(module) must_unload(_metadata, module)

static inline void check_log(struct __test_metadata *_metadata, const struct attempt *attempt)
{
	if (attempt->log) {
		EXPECT_LOG("%s", attempt->log);
	}
	if (attempt->also_log) {
		EXPECT_LOG("%s", attempt->also_log);
	}
}

/* Checks that a refused load left nothing behind, and that the unedited module still loads. */
static inline void check_no_trace(struct __test_metadata *_metadata, const char *module)
{
	EXPECT_GONE(module);
	EXPECT_NO_LOG("%s: exit\n", module);
	if (!strcmp(module, CONSUMER)) {
		if (module_loaded(PROVIDER))
			EXPECT_UNUSED(PROVIDER);
		module = PLAIN;
	}
	LOAD(module);
	UNLOAD(module);
}
#define EXPECT_NO_TRACE(module) check_no_trace(_metadata, module)

/* Checks the refusal and nothing more. Use it where the unedited module cannot load either. */
static inline void check_refusal(struct __test_metadata *_metadata, const struct attempt *attempt)
{
	const char *module = attempt_module(attempt);
	int result;

	klog_mark();
	uevents_listen();
	result = attempt_load(attempt);
	if (!result && attempt->result)
		module_unload(module);
	ASSERT_RET(attempt->result, result) TH_LOG("The fixture is %s", attempt->fixture);

	/* Some of the loader's messages lack a newline, so the kernel holds them back. */
	if (attempt->log && !klog_has(attempt->log))
		klog_flush();
	check_log(_metadata, attempt);
	EXPECT_EQ(attempt->init_runs, klog_count(format("%s: init\n", module)));
	EXPECT_STREQ("", uevents_about(format("/module/%s", module)));
}
#define EXPECT_REFUSAL(error, ...) check_refusal(_metadata, ATTEMPT(.result = error, __VA_ARGS__))

/* Checks the refusal, and that it left nothing behind. */
static inline void check_refused(struct __test_metadata *_metadata, const struct attempt *attempt)
{
	check_refusal(_metadata, attempt);
	check_no_trace(_metadata, attempt_module(attempt));
}
#define EXPECT_REFUSED(error, ...) check_refused(_metadata, ATTEMPT(.result = error, __VA_ARGS__))

/* Checks a load, and leaves the module loaded. Unless .log is set, the loader must log nothing. */
static inline void check_loaded(struct __test_metadata *_metadata, const struct attempt *attempt)
{
	const char *module = attempt_module(attempt);

	klog_mark();
	ASSERT_RET(0, attempt_load(attempt));
	check_log(_metadata, attempt);
	if (attempt->log) {
		EXPECT_EQ(1, klog_count(format("%s: init\n", module)));
	} else {
		EXPECT_STREQ(format("%s: init\n", module), log_about(module));
	}
	EXPECT_ATTR("live", module, "initstate");
	EXPECT_ATTR(taint_letters(attempt->taint ?: USUAL_TAINT), module, "taint");
}
#define EXPECT_LOADED(...) check_loaded(_metadata, ATTEMPT(__VA_ARGS__))

/* Checks a load, and then unloads the module. */
static inline void check_loads(struct __test_metadata *_metadata, const struct attempt *attempt)
{
	check_loaded(_metadata, attempt);
	UNLOAD(attempt_module(attempt));
}
#define EXPECT_LOADS(...) check_loads(_metadata, ATTEMPT(__VA_ARGS__))

/* These define a case that loads the fixture @name. Any further arguments are the case's needs. */
#define REFUSED(name, error, message, ...)                               \
	CASE(name, __VA_ARGS__)                                          \
	{                                                                \
		EXPECT_REFUSED(error, .fixture = #name, .log = message); \
	}

#define LOADS(name, ...)                        \
	CASE(name, __VA_ARGS__)                 \
	{                                       \
		EXPECT_LOADS(.fixture = #name); \
	}

/* Defines a case that runs with probe_watch loaded, so that it can use watch_call(). */
#define WATCHED(name, ...)                                             \
	static void watched_##name(struct __test_metadata *_metadata); \
	CASE(name, __VA_ARGS__)                                        \
	{                                                              \
		watch_start();                                         \
		watched_##name(_metadata);                             \
		watch_stop();                                          \
	}                                                              \
	static void watched_##name(struct __test_metadata *_metadata)

/*
 * Tells whether a section's memory has been freed. If the kernel takes code memory from a cache of
 * huge pages, freed code stays mapped and is filled with trap instructions.
 */
static inline bool is_freed(const char *module, const char *section)
{
	constexpr __u64 x86_traps = 0xcccccccccccccccc;
	const struct probe_call peek =
		watch_call(PROBE_PEEK, section_address(module, section), NULL);

	return peek.result || (kernel_config("ARCH_HAS_EXECMEM_ROX") && peek.number == x86_traps);
}

/*
 * If modlab has no key that the kernel trusts, marks the case as skipped and returns false. The
 * case must then return.
 */
static inline bool have_key(struct __test_metadata *_metadata)
{
	if (!fixture_exists("signed_trusted"))
		SKIP(return false, "needs a signing key that the kernel trusts");
	return true;
}
#define HAVE_KEY() have_key(_metadata)

/*
 * A gate is a place in a probe module, such as its init function, where the parameter "hold" makes
 * the module wait. This function waits until the module logs that it has reached a gate.
 */
static inline void await_gate(struct __test_metadata *_metadata, const char *module)
{
	ASSERT_EVENTUALLY(klog_has(format("%s: held\n", module)));
}

/* Starts a load in another thread, and returns when the module waits in its init function. */
static inline struct job *hold_in_init(struct __test_metadata *_metadata, const char *fixture,
				       const char *module, const char *params)
{
	struct job *job = job_load(fixture, format("hold=%d %s", PROBE_HOLD_INIT, params));

	await_gate(_metadata, module);
	return job;
}
#define HOLD_IN_INIT(module, params) hold_in_init(_metadata, module, module, params)

/* Starts an unload in another thread, and returns when the module waits in its exit function. */
static inline struct job *hold_in_exit(struct __test_metadata *_metadata, const char *module)
{
	struct job *job;

	ASSERT_RET(0, module_param_write(module, "hold", format("%d", PROBE_HOLD_EXIT)));
	job = job_unload(module, 0);
	await_gate(_metadata, module);
	return job;
}
#define HOLD_IN_EXIT(module) hold_in_exit(_metadata, module)

/* Lets the waiting module go on, and checks that its load or unload returns @result. */
static inline void release(struct __test_metadata *_metadata, const char *module, struct job *job,
			   int result)
{
	ASSERT_RET(0, module_param_write(module, "hold", "0"));
	ASSERT_RET(result, job_result(job));
}
#define RELEASE(module, job, result) release(_metadata, module, job, result)

#endif
