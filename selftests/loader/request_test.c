// SPDX-License-Identifier: GPL-2.0
/* request_module(). This program stands in for modprobe; see helper.h. */
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "helper.h"
#include "loader.h"

LOADER_NEEDS("FILE_LOCKING !STATIC_USERMODEHELPER", .restores = MODPROBE_FILE, .guest_only = true);

/* The kernel runs this many helpers at once. */
#define SLOTS 50

#define ASKED(name) "helper: -q -- " name " |"

static int request(const char *name)
{
	return watch_call(PROBE_REQUEST, 0, name).result;
}

static int request_in_job(void *name)
{
	return request(name);
}

WATCHED(helper_gets_the_name_and_a_bare_environment)
{
	helper_install();
	EXPECT_RET(0, request("a b%s"));
	EXPECT_LOG("helper: -q -- a b%%s | HOME=/ TERM=linux PATH=/sbin:/usr/sbin:/bin:/usr/bin\n");
	EXPECT_EQ(1, klog_count("helper: "));
}

WATCHED(result_is_the_wait_status)
{
	helper_install();
	EXPECT_RET(256, request("fail"));
}

WATCHED(helper_loads_before_the_request_returns)
{
	helper_install();
	EXPECT_RET(0, request("load-" PLAIN));
	EXPECT_ATTR("live", PLAIN, "initstate");
	UNLOAD(PLAIN);
}

WATCHED(empty_path_turns_requests_off)
{
	ASSERT_RET(0, file_write(MODPROBE_FILE, "\n"));
	EXPECT_RET(-ENOENT, request("off"));
	EXPECT_RET(-ENOENT, watch_call(PROBE_REQUEST_NOWAIT, 0, "off").result);
	EXPECT_RET(-ENOENT, request(format("%056d", 0)));
}

/* The case makes one request more than there are slots, to show that each slot is released. */
WATCHED(missing_helper)
{
	ASSERT_RET(0, file_write(MODPROBE_FILE, "/absent"));
	for (int i = 0; i <= SLOTS; i++) {
		ASSERT_RET(-ENOENT, request(format("missing-%d", i)));
	}
}

WATCHED(longest_name)
{
	helper_install();
	EXPECT_RET(0, request(format("%055d", 0)));
	EXPECT_LOG(ASKED("%055d"), 0);
}

WATCHED(name_too_long)
{
	helper_install();
	EXPECT_RET(-ENAMETOOLONG, request(format("%056d", 0)));
	EXPECT_NO_LOG("helper: ");
}

static int request_nowait_in_job(void *name)
{
	return watch_call(PROBE_REQUEST_NOWAIT, 0, name).result;
}

WATCHED(nowait_returns_while_the_helper_runs)
{
	helper_install();
	helpers_hold();
	EXPECT_RET(0, job_result(job_start(request_nowait_in_job, "wait")));
	helpers_release();
	ASSERT_EVENTUALLY(klog_has(ASKED("wait")));
}

WATCHED(nowait_reports_a_missing_helper)
{
	ASSERT_RET(0, file_write(MODPROBE_FILE, "/absent"));
	EXPECT_RET(-ENOENT, request_nowait_in_job("nowhere"));
}

WATCHED(requests_run_side_by_side)
{
	struct job *slow;

	helper_install();
	helpers_hold();
	slow = job_start(request_in_job, "wait-first");
	ASSERT_EVENTUALLY(klog_has(ASKED("wait-first")));
	EXPECT_RET(0, request("second"));
	helpers_release();
	EXPECT_RET(0, job_result(slow));
}

WATCHED(waiting_requester_can_be_killed)
{
	pid_t requester;

	helper_install();
	helpers_hold();
	requester = fork();
	if (!requester)
		_exit(request("wait-killed"));
	ASSERT_EVENTUALLY(klog_has(ASKED("wait-killed")));
	kill(requester, SIGKILL);
	ASSERT_EVENTUALLY(waitpid(requester, NULL, WNOHANG) == requester);
	helpers_release();
}

static void fill_slots(struct __test_metadata *_metadata, struct job **jobs)
{
	helper_install();
	helpers_hold();

	/* Start the helpers one by one, so that no single wait has to cover all of them. */
	for (int i = 0; i < SLOTS; i++) {
		jobs[i] = job_start(request_in_job, format("wait-%d", i));
		ASSERT_EVENTUALLY(klog_has(format(ASKED("wait-%d"), i)));
	}
}

static void free_slots(struct __test_metadata *_metadata, struct job **jobs)
{
	helpers_release();
	for (int i = 0; i < SLOTS; i++) {
		EXPECT_RET(0, job_result(jobs[i]));
	}
}

WATCHED(request_waits_for_a_slot, .config = "KALLSYMS", .timeout_s = 120)
{
	struct job *jobs[SLOTS], *late;
	int result;

	fill_slots(_metadata, jobs);
	late = job_start(request_in_job, "late");
	job_blocks_in(late, "request_module");
	EXPECT_NO_LOG(ASKED("late"));
	free_slots(_metadata, jobs);

	/* On a machine that stalls, the request's limit of five seconds may have run out. */
	result = job_result(late);
	EXPECT_RET(klog_has(ASKED("late")) ? 0 : -ETIME, result);
}

WATCHED(request_gives_up_after_5_seconds, .slow = true, .timeout_s = 120)
{
	struct job *jobs[SLOTS];
	long long start;

	fill_slots(_metadata, jobs);
	start = now_ms();
	EXPECT_RET(-ETIME, request("refused"));
	EXPECT_LE(4900, now_ms() - start);
	free_slots(_metadata, jobs);

	klog_flush();
	EXPECT_LOG("modprobe refused cannot be processed, kmod busy with 50 threads");
	EXPECT_RET(0, request("next"));
}

CASE(init_may_request_another_module)
{
	helper_install();
	EXPECT_LOADS(.fixture = BUSY, .module = BUSY, .params = "request=load-" PLAIN,
		     .log = BUSY ": request gave 0\n");
	UNLOAD(PLAIN);
}

/* The helper and the init function wait for each other. A signal must end that deadlock. */
CASE(init_that_requests_itself_can_be_freed)
{
	struct job *load;
	pid_t helper;

	helper_install();
	load = job_load(BUSY, "request=load-" BUSY);
	ASSERT_EVENTUALLY((helper = helper_loading()));
	ASSERT_EVENTUALLY(task_sleeps(format("/proc/%d", helper)));

	kill(helper, SIGTERM);
	ASSERT_RET(0, job_result(load));
	EXPECT_LOG(BUSY ": request gave %d\n", SIGTERM);
	EXPECT_EQ(1, klog_count(BUSY ": init\n"));
	UNLOAD(BUSY);
}

CASE(waiting_request_from_async_work_warns, .config = "BUG", .warns = "__request_module")
{
	helper_install();
	EXPECT_LOADS(.fixture = BUSY, .module = BUSY, .params = "async request=late",
		     .log = "WARNING: ", .also_log = BUSY ": request gave 0\n");
}

CASE(nowait_request_from_async_work_is_fine)
{
	ASSERT_RET(0, file_write(MODPROBE_FILE, "/absent"));
	EXPECT_LOADS(.fixture = BUSY, .module = BUSY, .params = "async nowait request=early",
		     .log = BUSY ": request gave -2\n");
}

WATCHED(symbol_request_loads_the_provider)
{
	helper_install();
	EXPECT_NE(0, watch_call(PROBE_SYMBOL_REQUEST, 0, "probe_export_gpl").number);
	EXPECT_LOG(ASKED("symbol:probe_export_gpl"));
	EXPECT_ATTR("1", PROVIDER, "refcnt");
	watch_call(PROBE_SYMBOL_PUT, 0, "probe_export_gpl");
	UNLOAD(PROVIDER);
}

CASE(unknown_file_system_is_requested)
{
	helper_install();
	EXPECT_RET(-ENODEV, call_result(mount("none", "/tmp", "probefs", 0, NULL)));
	EXPECT_LOG(ASKED("fs-probefs"));
}

static int open_character_device(dev_t number)
{
	const char *path = format("/dev/probe-%d", getpid());
	int result;

	if (mknod(path, S_IFCHR | 0600, number))
		case_broken("cannot make %s: %m", path);
	result = call_result(open(path, O_RDONLY));
	unlink(path);
	return result;
}

/* Major 60 and the misc minor 240 are set aside for local use. */
CASE(unclaimed_device_is_requested)
{
	helper_install();
	EXPECT_RET(-ENXIO, open_character_device(makedev(60, 7)));
	EXPECT_LOG(ASKED("char-major-60-7"));
	EXPECT_LOG(ASKED("char-major-60"));
}

CASE(unclaimed_misc_device_is_requested)
{
	helper_install();
	EXPECT_RET(-ENODEV, open_character_device(makedev(10, 240)));
	EXPECT_LOG(ASKED("char-major-10-240"));
}

/* No kernel has ever had this family. */
CASE(unknown_socket_family_is_requested, .config = "NET")
{
	helper_install();
	EXPECT_RET(-EAFNOSUPPORT, call_result(socket(AF_ASH, SOCK_DGRAM, 0)));
	EXPECT_LOG(ASKED("net-pf-%d"), AF_ASH);
}

CASES_MAIN
