// SPDX-License-Identifier: GPL-2.0
/* Running out of memory: each allocation of a call is made to fail in turn. */
#include "helper.h"
#include "loader.h"

#define FAILSLAB "/sys/kernel/debug/failslab/"
#define FAIL_PAGES "/sys/kernel/debug/fail_page_alloc/"

LOADER_NEEDS("FAILSLAB FAIL_PAGE_ALLOC FAULT_INJECTION_DEBUG_FS", .own_boot = true,
	     .timeout_s = 300);

/* No tested call makes this many allocations. */
#define ALLOCATION_LIMIT 2000

static int fail_nth_fd = -1;

static void set_up_injection(struct __test_metadata *_metadata)
{
	ASSERT_RET(0, file_write(FAILSLAB "ignore-gfp-wait", "N"));
	ASSERT_RET(0, file_write(FAILSLAB "verbose", "0"));
	ASSERT_RET(0, file_write(FAIL_PAGES "ignore-gfp-wait", "N"));
	ASSERT_RET(0, file_write(FAIL_PAGES "ignore-gfp-highmem", "N"));
	ASSERT_RET(0, file_write(FAIL_PAGES "min-order", "0"));
	ASSERT_RET(0, file_write(FAIL_PAGES "verbose", "0"));
	fail_nth_fd = open("/proc/thread-self/fail-nth", O_RDWR);
	ASSERT_LE(0, fail_nth_fd);
}

static void fail_nth(int nth)
{
	char text[16];

	if (pwrite(fail_nth_fd, text, sprintf(text, "%d", nth), 0) < 0)
		case_broken("cannot write fail-nth: %m");
}

/* Ends the injection, and tells whether an allocation was made to fail. */
static bool fault_was_injected(void)
{
	char text[16] = "";

	if (pread(fail_nth_fd, text, sizeof(text) - 1, 0) < 0)
		case_broken("cannot read fail-nth: %m");
	fail_nth(0);
	return text[0] == '0';
}

/*
 * A load may survive a failed allocation. Otherwise it must fail with -ENOMEM or with the attempt's
 * own result, and leave nothing behind.
 */
static void check_load(struct __test_metadata *_metadata, const struct attempt *attempt)
{
	const char *module = attempt_module(attempt);
	const int fd = module_open(attempt->fixture);
	int nth = 0, failures = 0;
	bool injected = true;
	size_t size;
	const char *image = module_read(attempt->fixture, &size);

	set_up_injection(_metadata);
	while (injected) {
		int result;

		ASSERT_GT(ALLOCATION_LIMIT, ++nth);
		fail_nth(nth);
		result = attempt->image ? sys_init_module(image, size, attempt->params) :
					  sys_finit_module(fd, attempt->params, attempt->flags);
		injected = fault_was_injected();

		if (result) {
			ASSERT_TRUE(injected);
			if (result != attempt->result) {
				ASSERT_RET(-ENOMEM, result) TH_LOG("At allocation %d", nth);
			}
			failures++;
		} else {
			UNLOAD(module);
		}
		EXPECT_GONE(module);
		if (module_loaded(PROVIDER))
			EXPECT_UNUSED(PROVIDER);
	}
	EXPECT_LT(10, failures);
}

CASE(in_a_load)
{
	LOAD(PROVIDER);
	check_load(_metadata, ATTEMPT(.fixture = CONSUMER, .module = CONSUMER, .params = ""));
	UNLOAD(PROVIDER);
}

CASE(in_a_load_of_an_image)
{
	check_load(_metadata, ATTEMPT(.fixture = "version_tags", .image = true, .params = ""));
}

/* The signature code reports some of its own failures as a bad signature. */
CASE(in_a_load_of_a_signed_compressed_file, .config = "MODULE_DECOMPRESS MODULE_SIG")
{
	if (!HAVE_KEY())
		return;
	check_load(_metadata, ATTEMPT(.fixture = "signed_then_compressed", .result = -EKEYREJECTED,
				      .params = "", .flags = MODULE_INIT_COMPRESSED_FILE));
}

/* Repeats @call, failing each of its allocations in turn. It must return @usual or -ENOMEM. */
#define FOR_EACH_FAULT(usual, call, afterwards)               \
	do {                                                  \
		int failures = 0;                             \
		bool injected = true;                         \
                                                              \
		set_up_injection(_metadata);                  \
		for (int nth = 1; injected; nth++) {          \
			int result;                           \
                                                              \
			fail_nth(nth);                        \
			result = (call);                      \
			injected = fault_was_injected();      \
			if (result != -ENOMEM || !injected) { \
				ASSERT_RET(usual, result);    \
			}                                     \
			failures += result == -ENOMEM;        \
			afterwards;                           \
		}                                             \
		EXPECT_LT(0, failures);                       \
	} while (0)

CASE(in_a_string_write, .since = LINUX_WITH_CHARP_KEPT_ON_FAILURE)
{
	int fd;

	LOAD_WITH(PARAMS, "charp_value=same");
	fd = open("/sys/module/" PARAMS "/parameters/charp_value", O_WRONLY);
	FOR_EACH_FAULT(0, pwrite(fd, "same", 4, 0) < 0 ? -errno : 0,
		       EXPECT_PARAM("same", PARAMS, "charp_value"));
	close(fd);
	UNLOAD(PARAMS);
}

WATCHED(in_a_request, .config = "!STATIC_USERMODEHELPER !MODULE_DEBUG_AUTOLOAD_DUPS")
{
	ASSERT_RET(0, file_write(MODPROBE_FILE, "/absent"));
	FOR_EACH_FAULT(-ENOENT, watch_call(PROBE_REQUEST, 0, "starved").result, );
}

/* Loads the intact module under another name of the same length. */
static int load_as(const char *name)
{
	size_t size;
	char *image = module_read(PLAIN, &size), *old;

	while ((old = memmem(image, size, PLAIN, sizeof(PLAIN))))
		memcpy(old, name, sizeof(PLAIN));
	return sys_init_module(image, size, "");
}

/* The kernel allocates a record only the first time that a name is unloaded. */
CASE(in_the_record_of_an_unload, .config = "MODULE_UNLOAD_TAINT_TRACKING")
{
	set_up_injection(_metadata);
	for (int nth = 1; !klog_has("to the unloaded tainted modules list failed"); nth++) {
		const char *name = format("probe_%05d", nth);

		ASSERT_RET(0, load_as(name));
		fail_nth(nth);
		EXPECT_RET(0, module_unload(name));
		ASSERT_TRUE(fault_was_injected());
		EXPECT_GONE(name);
	}
}

CASES_MAIN
