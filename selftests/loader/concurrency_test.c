// SPDX-License-Identifier: GPL-2.0
/* Overlapping calls. The first call waits at a gate (see loader.h), so the order is fixed. */
#include "loader.h"

LOADER_NEEDS("");

#define FAILING "result=-5"

/* Cases with this need really race, and their checks hold for any order. */
#define RACING .cpus = 2
#define RACERS 4

CASE(live_name_is_taken)
{
	LOAD_WITH(PLAIN, "word=1");
	EXPECT_REFUSAL(-EEXIST, .fixture = PLAIN, .params = "word=2");
	EXPECT_REFUSAL(-EEXIST, .fixture = "version_tags", .image = true);
	EXPECT_STREQ("", log_about(PLAIN));
	EXPECT_PARAM("1", PLAIN, "word");
	EXPECT_UNUSED(PLAIN);
	UNLOAD(PLAIN);
}

/* Defines a case in which a load is refused while probe_plain is live. */
#define REFUSED_BESIDE_PLAIN(name, fields, ...)            \
	CASE(name, __VA_ARGS__)                            \
	{                                                  \
		LOAD(PLAIN);                               \
		check_refusal(_metadata, ATTEMPT(fields)); \
		UNLOAD(PLAIN);                             \
	}

REFUSED_BESIDE_PLAIN(vermagic_comes_before_the_name,
		     WITH(.fixture = "vermagic_longer", .result = -ENOEXEC))
REFUSED_BESIDE_PLAIN(name_comes_before_symbols,
		     WITH(.fixture = "imports_absent", .result = -EEXIST))
REFUSED_BESIDE_PLAIN(name_and_writable_code,
		     WITH(.fixture = "writable_code",
			  .result = kernel_since(LINUX_WITH_EARLY_CHECKS) ? -EEXIST : -ENOEXEC),
		     .config = "STRICT_MODULE_RWX")

/* Two more loads of probe_plain start while the first one is in its init, and wait for it. */
struct second_load {
	int init_result; /* the first load returns this */
	struct job *(*start)(const char *fixture, const char *params);
	const char *fixture;
	int second_result; /* both later loads must return this */
};

static void check_second_load(struct __test_metadata *_metadata, struct second_load load)
{
	struct job *first = HOLD_IN_INIT(PLAIN, load.init_result ? FAILING : "word=1");
	struct job *second = load.start(load.fixture, "word=2");
	struct job *third = load.start(load.fixture, "word=3");

	ASSERT_TRUE(job_blocks(second));
	ASSERT_TRUE(job_blocks(third));
	RELEASE(PLAIN, first, load.init_result);
	EXPECT_RET(load.second_result, job_result(second));
	EXPECT_RET(load.second_result, job_result(third));
	EXPECT_EQ(1, klog_count(PLAIN ": init\n"));
	if (!load.init_result) {
		EXPECT_PARAM("1", PLAIN, "word");
		UNLOAD(PLAIN);
		klog_mark();
	}
	EXPECT_NO_TRACE(PLAIN);
}

#define SECOND_LOAD_WAITS(name, ...)                                               \
	CASE(name, .since = LINUX_WITH_NO_WAIT_FOR_GOING)                          \
	{                                                                          \
		check_second_load(_metadata, (struct second_load){ __VA_ARGS__ }); \
	}

SECOND_LOAD_WAITS(same_file_meets_success, .init_result = 0, .start = job_load, .fixture = PLAIN,
		  .second_result = kernel_since(LINUX_WITH_SHARED_FILE_LOADS) ? 0 : -EEXIST)
SECOND_LOAD_WAITS(same_file_meets_failure, .init_result = -EIO, .start = job_load, .fixture = PLAIN,
		  .second_result = kernel_since(LINUX_WITH_SHARED_FILE_LOADS) ? -EIO : -EBUSY)
SECOND_LOAD_WAITS(other_file_meets_success, .init_result = 0, .start = job_load,
		  .fixture = "version_tags", .second_result = -EEXIST)
SECOND_LOAD_WAITS(other_file_meets_failure, .init_result = -EIO, .start = job_load,
		  .fixture = "version_tags", .second_result = -EBUSY)
SECOND_LOAD_WAITS(image_meets_success, .init_result = 0, .start = job_load_image, .fixture = PLAIN,
		  .second_result = -EEXIST)
SECOND_LOAD_WAITS(image_meets_failure, .init_result = -EIO, .start = job_load_image,
		  .fixture = PLAIN, .second_result = -EBUSY)

#define INTERRUPTED(name, start)                             \
	CASE(name)                                           \
	{                                                    \
		struct job *first = HOLD_IN_INIT(PLAIN, ""); \
		struct job *second = start(PLAIN, "");       \
                                                             \
		ASSERT_TRUE(job_blocks(second));             \
		job_interrupt(second);                       \
		EXPECT_RET(-EINTR, job_result(second));      \
		EXPECT_ATTR("coming", PLAIN, "initstate");   \
		RELEASE(PLAIN, first, 0);                    \
		UNLOAD(PLAIN);                               \
		EXPECT_LOADS(.fixture = PLAIN);              \
	}

INTERRUPTED(wait_for_the_same_file_is_interruptible, job_load)
INTERRUPTED(wait_for_the_same_name_is_interruptible, job_load_image)

CASE(waiter_sleeps_through_other_loads)
{
	struct job *first = HOLD_IN_INIT(PLAIN, "");
	struct job *second = job_load_image(PLAIN, "");

	ASSERT_TRUE(job_blocks(second));
	EXPECT_LOADS(.fixture = "probe_other", .module = "probe_other");
	EXPECT_TRUE(job_blocks(second));
	RELEASE(PLAIN, first, 0);
	EXPECT_RET(-EEXIST, job_result(second));
	UNLOAD(PLAIN);
}

static int offer_empty_files(void *unused)
{
	/* Each file stays open, so that the next one gets another inode. */
	for (int i = 0; i < 600; i++) {
		int result = sys_finit_module(memfd_create("empty", 0), "", 0);

		if (result != -ETXTBSY && result != -EINVAL)
			return result ?: -EEXIST;
	}
	return 0;
}

/* Loads in progress are hashed by inode into 256 lists, so some files share the first's list. */
CASE(other_files_do_not_share_a_result, .config = "MEMFD_CREATE",
     .since = LINUX_WITH_SHARED_FILE_LOADS)
{
	struct job *first = HOLD_IN_INIT(PLAIN, "");
	struct job *second = job_load(PLAIN, "");

	ASSERT_TRUE(job_blocks(second));
	EXPECT_RET(0, job_result(job_start(offer_empty_files, NULL)));
	EXPECT_TRUE(job_blocks(second));
	RELEASE(PLAIN, first, 0);
	EXPECT_RET(0, job_result(second));
	UNLOAD(PLAIN);
}

CASE(load_does_not_wait_for_exit, .since = LINUX_WITH_NO_WAIT_FOR_GOING)
{
	struct job *unload;

	LOAD(PLAIN);
	unload = HOLD_IN_EXIT(PLAIN);
	EXPECT_RET(-EBUSY, job_result(job_load(PLAIN, "")));
	RELEASE(PLAIN, unload, 0);
	EXPECT_LOADS(.fixture = PLAIN);
}

/* A module that is being freed is unformed again: it is invisible, but its name is still taken. */
WATCHED(load_waits_for_a_module_that_is_being_freed, .since = LINUX_WITH_NO_WAIT_FOR_GOING)
{
	struct job *unload, *load;
	__u64 code;

	LOAD_WITH(PLAIN, format("hold=%d", PROBE_HOLD_FREE));
	code = number_in(proc_field(PLAIN, 5));
	unload = job_unload(PLAIN, 0);
	await_gate(_metadata, PLAIN);
	EXPECT_GONE(PLAIN);
	EXPECT_LACKS(PLAIN, watch_text(PROBE_DESCRIBE, code));
	EXPECT_RET(-ENOENT, module_unload(PLAIN));

	load = job_load(PLAIN, "");
	ASSERT_TRUE(job_blocks(load));
	job_interrupt(unload);
	EXPECT_RET(0, job_result(unload));
	EXPECT_RET(-EBUSY, job_result(load));
}

CASE(others_pass_an_init)
{
	struct job *load = HOLD_IN_INIT(PLAIN, "");

	EXPECT_LOADS(.fixture = "probe_plai", .module = "probe_plai");
	EXPECT_LOADS(.fixture = "probe_plain2", .module = "probe_plain2");
	RELEASE(PLAIN, load, 0);
	UNLOAD(PLAIN);
}

CASE(others_pass_an_exit)
{
	struct job *unload;

	LOAD(PLAIN);
	unload = HOLD_IN_EXIT(PLAIN);
	EXPECT_LOADS(.fixture = "probe_other", .module = "probe_other");
	RELEASE(PLAIN, unload, 0);
}

struct pair {
	struct job *provider, *consumer;
};

/* The consumer stops at its first import, and is not formed yet. */
static struct pair stall_consumer(struct __test_metadata *_metadata, const char *provider_params,
				  const char *fixture)
{
	struct pair pair = { .provider = HOLD_IN_INIT(PROVIDER, provider_params) };

	pair.consumer = job_load(fixture, "");
	ASSERT_TRUE(job_blocks(pair.consumer));
	return pair;
}

CASE(importer_waits_for_init)
{
	struct pair pair = stall_consumer(_metadata, "", CONSUMER);

	EXPECT_ATTR("1", PROVIDER, "refcnt");
	EXPECT_GONE(CONSUMER);
	EXPECT_RET(-ENOENT, module_unload(CONSUMER));

	RELEASE(PROVIDER, pair.provider, 0);
	ASSERT_RET(0, job_result(pair.consumer));
	EXPECT_LOG("imports sum to 7\n");
	EXPECT_NO_LOG("gave up");
	EXPECT_ATTR("1", PROVIDER, "refcnt");
	UNLOAD(CONSUMER);
	UNLOAD(PROVIDER);
}

CASE(importer_fails_with_the_init)
{
	struct pair pair = stall_consumer(_metadata, FAILING, CONSUMER);

	RELEASE(PROVIDER, pair.provider, -EIO);
	EXPECT_RET(-ENOENT, job_result(pair.consumer));
	EXPECT_LOG(CONSUMER ": Unknown symbol probe_export_plain (err -2)");
	EXPECT_NO_TRACE(CONSUMER);
}

CASE(importer_is_interruptible)
{
	struct pair pair = stall_consumer(_metadata, "", CONSUMER);

	job_interrupt(pair.consumer);
	EXPECT_RET(-EBUSY, job_result(pair.consumer));
	EXPECT_LOG(CONSUMER ": gave up waiting for init of module " PROVIDER ".");
	RELEASE(PROVIDER, pair.provider, 0);
	EXPECT_NO_TRACE(CONSUMER);
	UNLOAD(PROVIDER);
}

CASE(importer_gives_up_after_30_seconds, .slow = true, .timeout_s = 90)
{
	const long long start = now_ms();
	struct pair pair = stall_consumer(_metadata, "", "imports_plain");

	EXPECT_RET(-EBUSY, job_result_within(pair.consumer, 45));
	EXPECT_LE(29000, now_ms() - start);
	EXPECT_LOG("gave up waiting for init of module " PROVIDER ".");
	EXPECT_LOG("Unknown symbol probe_export_plain (err -16)");
	RELEASE(PROVIDER, pair.provider, 0);
	UNLOAD(PROVIDER);
}

CASE(unformed_module_holds_its_name)
{
	struct pair pair = stall_consumer(_metadata, "", CONSUMER);
	struct job *namesake = job_load("plain_named_consumer", "");

	ASSERT_TRUE(job_blocks(namesake));
	RELEASE(PROVIDER, pair.provider, 0);
	EXPECT_RET(0, job_result(pair.consumer));
	EXPECT_RET(-EEXIST, job_result(namesake));
	UNLOAD(CONSUMER);
	UNLOAD(PROVIDER);
}

CASE(failure_of_an_unformed_module_wakes_its_namesake, .since = LINUX_WITH_NO_WAIT_FOR_GOING)
{
	struct pair pair = stall_consumer(_metadata, "", CONSUMER);
	struct job *namesake = job_load("plain_named_consumer", "");

	ASSERT_TRUE(job_blocks(namesake));
	job_interrupt(pair.consumer);
	EXPECT_RET(-EBUSY, job_result(pair.consumer));
	EXPECT_RET(-EBUSY, job_result(namesake));
	RELEASE(PROVIDER, pair.provider, 0);
	UNLOAD(PROVIDER);
}

/* The fixture exports probe_c, which no other module may see while the fixture is unformed. */
CASE(unformed_module_exports_nothing)
{
	struct pair pair = stall_consumer(_metadata, "", "twin_that_imports");

	EXPECT_RET(-ENOENT, job_result(job_load("imports_from_twin", "")));
	job_interrupt(pair.consumer);
	EXPECT_RET(-EBUSY, job_result(pair.consumer));
	RELEASE(PROVIDER, pair.provider, 0);
	UNLOAD(PROVIDER);
}

CASE(importer_does_not_wait_for_exit)
{
	struct job *unload;

	LOAD(PROVIDER);
	unload = HOLD_IN_EXIT(PROVIDER);
	EXPECT_RET(-ENOENT, job_result(job_load(CONSUMER, "")));
	EXPECT_LOG(CONSUMER ": Unknown symbol probe_export_plain (err -2)");
	RELEASE(PROVIDER, unload, 0);
	EXPECT_NO_TRACE(CONSUMER);
}

static void check_one_winner(struct __test_metadata *_metadata, struct job **jobs, int lost,
			     int lost_otherwise)
{
	int winners = 0;

	jobs_release();
	for (int i = 0; i < RACERS; i++) {
		int result = job_result(jobs[i]);

		winners += !result;
		if (result && result != lost_otherwise) {
			EXPECT_RET(lost, result);
		}
	}
	EXPECT_EQ(1, winners);
}

/* Clearing a large bss keeps each load busy between the loader's two checks of the name. */
CASE(one_of_many_loads_wins, RACING)
{
	struct job *jobs[RACERS];

	jobs_hold();
	for (int i = 0; i < RACERS; i++)
		jobs[i] = job_load_image("large_bss", "");
	check_one_winner(_metadata, jobs, -EEXIST, -EEXIST);
	EXPECT_STREQ(PLAIN ": init\n", log_about(PLAIN));
	UNLOAD(PLAIN);
}

CASE(many_loads_of_one_file_run_one_init, RACING)
{
	struct job *jobs[RACERS];

	jobs_hold();
	for (int i = 0; i < RACERS; i++)
		jobs[i] = job_load(PLAIN, "");
	jobs_release();
	for (int i = 0; i < RACERS; i++) {
		int result = job_result(jobs[i]);

		EXPECT_RET(result ? -EEXIST : 0, result);
	}
	EXPECT_STREQ(PLAIN ": init\n", log_about(PLAIN));
	UNLOAD(PLAIN);
}

CASE(one_of_many_unloads_wins, RACING)
{
	struct job *jobs[RACERS];

	LOAD(PLAIN);
	jobs_hold();
	for (int i = 0; i < RACERS; i++)
		jobs[i] = job_unload(PLAIN, 0);
	check_one_winner(_metadata, jobs, -ENOENT, -EBUSY);
	EXPECT_EQ(1, klog_count(PLAIN ": exit\n"));
	EXPECT_GONE(PLAIN);
}

CASES_MAIN
