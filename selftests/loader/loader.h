/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What every loader test includes: the checks that go with any load, refusal or unload. Most cases
 * are one line, and load the fixture that they are named after:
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

#define LOADER_NEEDS(options, ...) \
	PROGRAM_NEEDS(.sets = "fixtures", .config = "MODULE_UNLOAD " options, __VA_ARGS__)

/* Each command line costs a boot, so the options that can share one do. */
#define BLACKLIST "probe_first,,probe_middle,probe-dashed,probe_last"
#define OPTIONS_BOOT                                                                        \
	"module_blacklist=" BLACKLIST " modprobe.blacklist=probe_other probe_plain.word=5 " \
	"module.async_probe=1 rodata=off"

/* Cases that declare the same taints share a guest. Each checks its own module's letters. */
#define TAINTING .taints = "PFC"

/* The compiled modules. Most fixtures keep the name of the one that they were made from. */
#define PLAIN "probe_plain"
#define PROVIDER "probe_provider"
#define CONSUMER "probe_consumer"
#define PARAMS "probe_params"
#define MEMORY "probe_memory"
#define BUSY "probe_busy"

/* That of an intact one. */
#define USUAL_TAINT "OEN"

#define ALL_CAPABILITIES (~0ULL)
#define ARRAY_LENGTH(array) (sizeof(array) / sizeof(*(array)))

/* One call of the loader, and what must come of it. */
struct attempt {
	const char *fixture;
	const char *module; /* its name, which is that of the intact fixture; PLAIN unless given */
	const char *params;
	int flags;
	bool image; /* by init_module() */

	int result;
	const char *log; /* a piece of it */
	const char *also_log;
	const char *taint; /* of a module that loads; USUAL_TAINT unless given */
	bool init_runs; /* in one that is refused */
};

#define ATTEMPT(...) (&(const struct attempt){ __VA_ARGS__ })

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

static inline void check_gone(struct __test_metadata *_metadata, const char *module)
{
	EXPECT_STREQ("", module_line(module) ?: "");
	EXPECT_STREQ("<ENOENT>", file_list(format("/sys/module/%s", module)));
}
#define EXPECT_GONE(module) check_gone(_metadata, module)

static inline void check_unused(struct __test_metadata *_metadata, const char *module)
{
	EXPECT_ATTR("0", module, "refcnt");
	EXPECT_STREQ("", file_list(format("/sys/module/%s/holders", module)));
	EXPECT_STREQ("-", proc_field(module, 3));
}
#define EXPECT_UNUSED(module) check_unused(_metadata, module)

/* Steps on the way to what a case is about. They must work, or the case ends. */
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

/* What holds after any refusal: nothing is left, and nothing stands in the intact module's way. */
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

/* The refusal alone, for when the intact module cannot load either. */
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

	/* Several of the loader's messages lack their newline. */
	if (attempt->log && !klog_has(attempt->log))
		klog_flush();
	check_log(_metadata, attempt);
	EXPECT_EQ(attempt->init_runs, klog_count(format("%s: init\n", module)));
	EXPECT_STREQ("", uevents_about(format("/module/%s", module)));
}
#define EXPECT_REFUSAL(error, ...) check_refusal(_metadata, ATTEMPT(.result = error, __VA_ARGS__))

static inline void check_refused(struct __test_metadata *_metadata, const struct attempt *attempt)
{
	check_refusal(_metadata, attempt);
	check_no_trace(_metadata, attempt_module(attempt));
}
#define EXPECT_REFUSED(error, ...) check_refused(_metadata, ATTEMPT(.result = error, __VA_ARGS__))

/* Leaves the module loaded. Unless a piece of the log is expected, the loader must be silent. */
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

static inline void check_loads(struct __test_metadata *_metadata, const struct attempt *attempt)
{
	check_loaded(_metadata, attempt);
	UNLOAD(attempt_module(attempt));
}
#define EXPECT_LOADS(...) check_loads(_metadata, ATTEMPT(__VA_ARGS__))

/* Whole cases. The arguments that are left over are needs. */
#define REFUSED(name, error, piece, ...)                               \
	CASE(name, __VA_ARGS__)                                        \
	{                                                              \
		EXPECT_REFUSED(error, .fixture = #name, .log = piece); \
	}

#define LOADS(name, ...)                        \
	CASE(name, __VA_ARGS__)                 \
	{                                       \
		EXPECT_LOADS(.fixture = #name); \
	}

/* A case that has probe_watch at hand. */
#define WATCHED(name, ...)                                             \
	static void watched_##name(struct __test_metadata *_metadata); \
	CASE(name, __VA_ARGS__)                                        \
	{                                                              \
		watch_start();                                         \
		watched_##name(_metadata);                             \
		watch_stop();                                          \
	}                                                              \
	static void watched_##name(struct __test_metadata *_metadata)

/* Where code comes from a cache of huge pages, freed code stays mapped and is filled with traps. */
static inline bool is_freed(const char *module, const char *section)
{
	constexpr __u64 x86_traps = 0xcccccccccccccccc;
	const struct probe_call peek =
		watch_call(PROBE_PEEK, section_address(module, section), NULL);

	return peek.result || (kernel_config("ARCH_HAS_EXECMEM_ROX") && peek.number == x86_traps);
}

/* A need that no config shows. Without the key, this skips the case, which must then return. */
static inline bool have_key(struct __test_metadata *_metadata)
{
	if (!fixture_exists("signed_trusted"))
		SKIP(return false, "needs a signing key that the kernel trusts");
	return true;
}
#define HAVE_KEY() have_key(_metadata)

/* Gates. A module that stops at one says "held". */
static inline void await_gate(struct __test_metadata *_metadata, const char *module)
{
	ASSERT_EVENTUALLY(klog_has(format("%s: held\n", module)));
}

static inline struct job *hold_in_init(struct __test_metadata *_metadata, const char *fixture,
				       const char *module, const char *params)
{
	struct job *job = job_load(fixture, format("hold=%d %s", PROBE_HOLD_INIT, params));

	await_gate(_metadata, module);
	return job;
}
#define HOLD_IN_INIT(module, params) hold_in_init(_metadata, module, module, params)

static inline struct job *hold_in_exit(struct __test_metadata *_metadata, const char *module)
{
	struct job *job;

	ASSERT_RET(0, module_param_write(module, "hold", format("%d", PROBE_HOLD_EXIT)));
	job = job_unload(module, 0);
	await_gate(_metadata, module);
	return job;
}
#define HOLD_IN_EXIT(module) hold_in_exit(_metadata, module)

/* Opens the gate, and checks what the call that was held gives. */
static inline void release(struct __test_metadata *_metadata, const char *module, struct job *job,
			   int result)
{
	ASSERT_RET(0, module_param_write(module, "hold", "0"));
	ASSERT_RET(result, job_result(job));
}
#define RELEASE(module, job, result) release(_metadata, module, job, result)

#endif
