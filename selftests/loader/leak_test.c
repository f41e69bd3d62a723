// SPDX-License-Identifier: GPL-2.0
/*
 * Every way out of the loader gives back what it took. probe_watch follows the case's kmalloc()
 * calls, which also account for each vmalloc() area and so for all of a module's memory.
 */
#include "helper.h"
#include "loader.h"

/* On a system that is in use, others allocate too, and need modprobe. */
LOADER_NEEDS("", .guest_only = true);

#define COMPRESSED .flags = MODULE_INIT_COMPRESSED_FILE

/* The first round fills caches that are meant to stay. A leak is what every later round adds. */
#define ROUNDS 3

typedef void round_fn(struct __test_metadata *_metadata, const struct attempt *attempt);

static void load_round(struct __test_metadata *_metadata, const struct attempt *attempt)
{
	ASSERT_RET(attempt->result, attempt_load(attempt));
	if (!attempt->result) {
		ASSERT_RET(0, module_unload(attempt_module(attempt)));
	}
}

static void check_no_leak(struct __test_metadata *_metadata, round_fn *round,
			  const struct attempt *attempt)
{
	struct probe_call left;

	round(_metadata, attempt);
	ASSERT_RET(0, watch_call(PROBE_TRACK_START, 0, NULL).result);
	for (int i = 0; i < ROUNDS; i++)
		round(_metadata, attempt);

	EXPECT_TRUE(EVENTUALLY((left = watch_call(PROBE_TRACK_COUNT, 0, NULL)).result < ROUNDS))
	TH_LOG("%lld objects are left, the last from %s", left.result, left.text);
	EXPECT_LE(0, left.result);
}

#define AFTER(name, options, error, ...)                                                     \
	WATCHED(after_##name, .config = "TRACEPOINTS " options)                              \
	{                                                                                    \
		check_no_leak(_metadata, load_round, ATTEMPT(.result = error, __VA_ARGS__)); \
	}

/* Entries of the kprobe blacklist are freed in bulk, which no tracepoint shows. */
AFTER(unload, "", 0, .fixture = "no_kprobe_blacklist", .module = "probe_memory")
AFTER(unload_with_parameters, "", 0, .fixture = PARAMS, .module = PARAMS, .image = true,
      .params = "charp_value=a charp_value=b words=c,d,e")
AFTER(failed_init, "", -EIO, .fixture = "no_kprobe_blacklist", .params = "result=-5")
AFTER(bad_parameter, "", -EINVAL, .fixture = PARAMS, .params = "charp_value=a int_value=x")
AFTER(name_of_a_built_in, "", -EINVAL, .fixture = "parameters_named_printk")
AFTER(duplicate_export, "", -ENOEXEC, .fixture = "exports_kernel_symbol")
AFTER(bad_parameter_pointer, "", -EFAULT, .fixture = "version_tags", .params = (const char *)8)
AFTER(unknown_symbol, "", -ENOENT, .fixture = "imports_absent_with_tags")
AFTER(lack_of_module_space, "", -ENOMEM, .fixture = "bss_past_module_space")
AFTER(invalid_elf, "", -ENOEXEC, .fixture = "type_shared")
AFTER(wrong_vermagic, "", -ENOEXEC, .fixture = "vermagic_longer", .image = true)
AFTER(bad_signature, "MODULE_SIG", -EBADMSG, .fixture = "signature_length_huge")
AFTER(unpacking, "MODULE_DECOMPRESS", 0, .fixture = "compressed_whole_pages", COMPRESSED)
AFTER(failed_unpacking, "MODULE_DECOMPRESS", -EINVAL, .fixture = PLAIN, COMPRESSED)
AFTER(damaged_stream, "MODULE_DECOMPRESS !MODULE_COMPRESS_ZSTD", -EINVAL,
      .fixture = "compressed_cut", COMPRESSED)

static void bad_image_round(struct __test_metadata *_metadata, const struct attempt *unused)
{
	ASSERT_RET(-EFAULT, sys_init_module(NULL, 4096, ""));
}

WATCHED(after_bad_image_pointer, .config = "TRACEPOINTS")
{
	check_no_leak(_metadata, bad_image_round, NULL);
}

WATCHED(after_importing, .config = "TRACEPOINTS")
{
	LOAD(PROVIDER);
	check_no_leak(_metadata, load_round, ATTEMPT(.fixture = CONSUMER, .module = CONSUMER));
	UNLOAD(PROVIDER);
}

WATCHED(after_registering_a_driver, .config = "TRACEPOINTS")
{
	check_no_leak(_metadata, load_round,
		      ATTEMPT(.fixture = "probe_busy", .module = "probe_busy", .params = "driver"));
}

WATCHED(after_failed_section_files, .config = "TRACEPOINTS KALLSYMS", .since = SYSFS_ERRORS_FATAL,
	.warns = "cannot create duplicate filename")
{
	check_no_leak(_metadata, load_round,
		      ATTEMPT(.fixture = "twin_sections", .result = -EEXIST));
}

WATCHED(after_signature_check, .config = "TRACEPOINTS MODULE_SIG")
{
	if (!HAVE_KEY())
		return;
	check_no_leak(_metadata, load_round, ATTEMPT(.fixture = "signed_trusted"));
}

static void request_round(struct __test_metadata *_metadata, const struct attempt *unused)
{
	ASSERT_RET(-ENOENT, watch_call(PROBE_REQUEST, 0, "leak").result);
}

WATCHED(after_a_request, .config = "TRACEPOINTS !STATIC_USERMODEHELPER !MODULE_DEBUG_AUTOLOAD_DUPS",
	.restores = MODPROBE_FILE)
{
	ASSERT_RET(0, file_write(MODPROBE_FILE, "/absent"));
	check_no_leak(_metadata, request_round, NULL);
}

static long long sum_after(const char *text, const char *label)
{
	long long sum = 0;

	while ((text = strstr(text, label))) {
		text += strlen(label);
		sum += strtoll(text, NULL, 10);
	}
	return sum;
}

/* With those on the per-CPU lists, which /proc/meminfo leaves out. */
static long long free_bytes(void)
{
	const char *zones = file_text("/proc/zoneinfo");

	return (sum_after(zones, "pages free") + sum_after(zones, " count:")) * getpagesize();
}

/* These are bare pages. Each round unpacks 1 MiB. */
CASE(unpacked_pages_are_freed, .config = "MODULE_DECOMPRESS !KASAN")
{
	const struct attempt *attempt =
		ATTEMPT(.fixture = "compressed_large_refused", .result = -ENOEXEC, COMPRESSED);
	long long before;

	load_round(_metadata, attempt);
	before = free_bytes();
	for (int i = 0; i < ROUNDS; i++)
		load_round(_metadata, attempt);
	ASSERT_EVENTUALLY(before - free_bytes() < 2 << 20);
}

CASES_MAIN
