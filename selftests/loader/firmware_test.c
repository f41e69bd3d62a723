// SPDX-License-Identifier: GPL-2.0
/* A module's requests for firmware. The kernel's own selftests cover the rest of that subsystem. */
#include "loader.h"

LOADER_NEEDS("FW_LOADER=y", .guest_only = true);

#define NAME "modlab-probe.bin"
#define FIRMWARE_DIR "/lib/firmware"
#define CUSTOM_DIR "/tmp/modlab-firmware"
#define CUSTOM_PATH "/sys/module/firmware_class/parameters/path"
#define FORCE_FALLBACK "/proc/sys/kernel/firmware_config/force_sysfs_fallback"
#define FALLBACK_TIMEOUT "/sys/class/firmware/timeout"
#define FALLBACK_DIR "/sys/class/firmware/" NAME

#define NOT_FOUND "Direct firmware load for " NAME " failed with error -2"

/* A kernel that always falls back waits a minute for each file that is missing. */
#define DIRECT_ONLY .config = "!FW_LOADER_USER_HELPER_FALLBACK"

static const char *put_data(const char *dir, const char *name, const void *data, size_t size)
{
	const char *path = format("%s/%s", dir, name);

	if (file_make_dir(dir))
		case_broken("cannot make %s", dir);
	if (file_write_data(path, data, size))
		case_broken("cannot write %s", path);
	return path;
}

static const char *put(const char *dir, const char *name, const char *text)
{
	return put_data(dir, name, text, strlen(text));
}

/* Requests firmware, and returns its content or the name of the error. */
static const char *fetch_with(enum probe_operation how, __u64 number, const char *name)
{
	struct probe_call call = watch_call(how, number, name);

	return call.result < 0 ? result_name(call.result) : format("%s", call.text);
}

static const char *fetch(const char *name)
{
	return fetch_with(PROBE_FIRMWARE, 0, name);
}

/* Defines a case in which the firmware file exists. Its body must not ASSERT, or the file stays. */
#define PRESENT(name, content, ...)                                    \
	static void present_##name(struct __test_metadata *_metadata); \
	WATCHED(name, __VA_ARGS__)                                     \
	{                                                              \
		const char *path = put(FIRMWARE_DIR, NAME, content);   \
                                                                       \
		present_##name(_metadata);                             \
		unlink(path);                                          \
	}                                                              \
	static void present_##name(struct __test_metadata *_metadata)

/* probe_watch declares another file, which does not exist. */
PRESENT(undeclared_file_is_found, "content")
{
	EXPECT_STREQ("content", fetch(NAME));
	EXPECT_STREQ("content", fetch_with(PROBE_FIRMWARE_DIRECT, 0, NAME));
}

WATCHED(search_order, .restores = CUSTOM_PATH)
{
	const char *const dirs[] = {
		CUSTOM_DIR,
		format(FIRMWARE_DIR "/updates/%s", kernel_release()),
		FIRMWARE_DIR "/updates",
		format(FIRMWARE_DIR "/%s", kernel_release()),
		FIRMWARE_DIR,
	};

	ASSERT_RET(0, file_write(CUSTOM_PATH, CUSTOM_DIR));
	for (size_t i = 0; i < ARRAY_LENGTH(dirs); i++)
		put(dirs[i], NAME, dirs[i]);
	for (size_t i = 0; i < ARRAY_LENGTH(dirs); i++) {
		EXPECT_STREQ(dirs[i], fetch(NAME));
		unlink(format("%s/" NAME, dirs[i]));
	}
}

PRESENT(custom_path_with_a_newline, "standard", .restores = CUSTOM_PATH)
{
	const char *path = put(CUSTOM_DIR, NAME, "custom");

	EXPECT_RET(0, file_write(CUSTOM_PATH, CUSTOM_DIR "\n"));
	EXPECT_STREQ(kernel_since(LINUX_WITH_FIRMWARE_PATH_TRIMMED) ? "custom" : "standard",
		     fetch(NAME));
	unlink(path);
}

WATCHED(absent_file, DIRECT_ONLY)
{
	EXPECT_STREQ("-ENOENT", fetch(NAME));
	EXPECT_LOG(NOT_FOUND);
}

WATCHED(absent_file_without_a_warning, DIRECT_ONLY)
{
	EXPECT_STREQ("-ENOENT", fetch_with(PROBE_FIRMWARE_NOWARN, 0, NAME));
	EXPECT_STREQ("-ENOENT", fetch_with(PROBE_FIRMWARE_DIRECT, 0, NAME));
	EXPECT_NO_LOG(NOT_FOUND);
}

WATCHED(no_name)
{
	EXPECT_STREQ("-EINVAL", fetch(""));
	EXPECT_STREQ("-EINVAL", fetch_with(PROBE_FIRMWARE_NULL, 0, NULL));
}

PRESENT(name_may_not_climb, "content", .since = LINUX_WITH_FIRMWARE_NO_DOT_DOT)
{
	EXPECT_STREQ("-EINVAL", fetch("../firmware/" NAME));
	EXPECT_LOG("path contains '..' component");
	EXPECT_STREQ("-EINVAL", fetch("./../firmware/" NAME));
}

WATCHED(name_may_hold_two_dots)
{
	const char *path = put(FIRMWARE_DIR, "..modlab..probe..", "content");

	EXPECT_STREQ("content", fetch("..modlab..probe.."));
	unlink(path);
}

PRESENT(empty_file, "", DIRECT_ONLY)
{
	EXPECT_STREQ("-EINVAL", fetch(NAME));
}

PRESENT(file_must_fit_the_buffer, "content", DIRECT_ONLY)
{
	EXPECT_STREQ("content", fetch_with(PROBE_FIRMWARE_INTO_BUFFER, strlen("content"), NAME));
	EXPECT_STREQ("-EFBIG", fetch_with(PROBE_FIRMWARE_INTO_BUFFER, strlen("content") - 1, NAME));
}

PRESENT(part_of_a_file, "content")
{
	EXPECT_STREQ("tent", fetch_with(PROBE_FIRMWARE_PARTIAL, 3, NAME));
}

static const char *put_fixture(const char *fixture, const char *name)
{
	size_t size;
	const char *data = module_read(fixture, &size);

	return put_data(FIRMWARE_DIR, name, data, size);
}

WATCHED(xz_file, .config = "FW_LOADER_COMPRESS_XZ !FW_LOADER_USER_HELPER_FALLBACK")
{
	const char *path = put_fixture("firmware_xz", NAME ".xz");

	EXPECT_STREQ("-ENOENT", fetch_with(PROBE_FIRMWARE_PARTIAL, 1, NAME));
	EXPECT_STREQ("from xz", fetch(NAME));
	unlink(path);
}

PRESENT(plain_beats_zstd_beats_xz, "plain",
	.config = "FW_LOADER_COMPRESS_XZ FW_LOADER_COMPRESS_ZSTD")
{
	const char *xz = put_fixture("firmware_xz", NAME ".xz");
	const char *zstd = put_fixture("firmware_zstd", NAME ".zst");

	EXPECT_STREQ("plain", fetch(NAME));
	unlink(FIRMWARE_DIR "/" NAME);
	EXPECT_STREQ("from zstd", fetch(NAME));
	unlink(zstd);
	unlink(xz);
}

static bool only_the_open_file_pins(void)
{
	return !strcmp("1", module_attr("probe_watch", "refcnt"));
}

PRESENT(callback_pins_its_module, "content")
{
	EXPECT_RET(0, module_param_write("probe_watch", "hold", format("%d", PROBE_HOLD_ASYNC)));
	EXPECT_RET(0, watch_call(PROBE_FIRMWARE_NOWAIT, true, NAME).result);
	EXPECT_TRUE(EVENTUALLY(klog_has("probe_watch: held")));
	EXPECT_LOG("callback got 'content'");
	EXPECT_ATTR("2", "probe_watch", "refcnt");
	EXPECT_RET(0, module_param_write("probe_watch", "hold", "0"));
	EXPECT_TRUE(EVENTUALLY(only_the_open_file_pins()));
}

WATCHED(callback_learns_of_an_absent_file, DIRECT_ONLY)
{
	EXPECT_RET(0, watch_call(PROBE_FIRMWARE_NOWAIT, true, NAME).result);
	ASSERT_EVENTUALLY(klog_has("callback got nothing") && only_the_open_file_pins());
}

static int fetch_in_job(void *text)
{
	*(const char **)text = fetch(NAME);
	return 0;
}

/* Acts as the fallback helper: writes the data, and then @last to "loading". NULL does nothing. */
static void check_fallback(struct __test_metadata *_metadata, const char *last,
			   const char *expected)
{
	const char *seen = "nothing";
	struct job *job;

	ASSERT_RET(0, file_write(FORCE_FALLBACK, "1"));
	uevents_listen();
	job = job_start(fetch_in_job, &seen);
	if (last) {
		/* Wait for the event. The files appear earlier, but an abort then gives -EINTR. */
		ASSERT_EVENTUALLY(strstr(uevents_about(NAME), "add@"));
		EXPECT_RET(0, file_write(FALLBACK_DIR "/loading", "1"));
		EXPECT_RET(0, file_write(FALLBACK_DIR "/data", "fed"));
		EXPECT_RET(0, file_write(FALLBACK_DIR "/loading", last));
	}
	ASSERT_RET(0, job_result(job));
	EXPECT_STREQ(expected, seen);
	EXPECT_LOG("Falling back to sysfs fallback for: " NAME);
}

#define FALLBACK \
	.config = "FW_LOADER_USER_HELPER NET", .restores = FORCE_FALLBACK " " FALLBACK_TIMEOUT

WATCHED(fallback_is_fed, FALLBACK)
{
	check_fallback(_metadata, "0", "fed");
}

WATCHED(fallback_is_aborted, FALLBACK)
{
	check_fallback(_metadata, "-1", "-ENOENT");
}

WATCHED(fallback_times_out, FALLBACK, .slow = true)
{
	ASSERT_RET(0, file_write(FALLBACK_TIMEOUT, "1"));
	check_fallback(_metadata, NULL, "-ETIMEDOUT");
}

CASES_MAIN
