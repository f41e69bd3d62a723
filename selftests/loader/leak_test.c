// SPDX-License-Identifier: GPL-2.0
/*
 * Every exit path of the loader must free what it allocated. probe_watch tracks the case's
 * kmalloc() calls. Each vmalloc() area has a kmalloc() record, so this covers all of a module's
 * memory.
 */
#include "helper.h"
#include "loader.h"

/* On a system that is in use, other programs allocate memory too, and need the real modprobe. */
LOADER_NEEDS("", .guest_only = true);

#define COMPRESSED .flags = MODULE_INIT_COMPRESSED_FILE

/* The first round fills caches that are meant to stay. Only a leak grows in every later round. */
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

/* The config that tracking needs, and any further @options. */
#define TRACKING(options) .config = "TRACEPOINTS " options

#define NO_LEAK_AFTER(name, fields, ...)                               \
	WATCHED(after_##name, __VA_ARGS__)                             \
	{                                                              \
		check_no_leak(_metadata, load_round, ATTEMPT(fields)); \
	}

/* Entries of the kprobe blacklist are freed in bulk, which no tracepoint shows. */
NO_LEAK_AFTER(unload, WITH(.fixture = "no_kprobe_blacklist", .module = "probe_memory"), TRACKING())
NO_LEAK_AFTER(unload_with_parameters,
	      WITH(.fixture = PARAMS, .module = PARAMS, .image = true,
		   .params = "charp_value=a charp_value=b words=c,d,e"),
	      TRACKING())
NO_LEAK_AFTER(failed_init,
	      WITH(.fixture = "no_kprobe_blacklist", .params = "result=-5", .result = -EIO),
	      TRACKING())
NO_LEAK_AFTER(bad_parameter,
	      WITH(.fixture = PARAMS, .params = "charp_value=a int_value=x", .result = -EINVAL),
	      TRACKING())
NO_LEAK_AFTER(name_of_a_built_in, WITH(.fixture = "parameters_named_printk", .result = -EINVAL),
	      TRACKING())
NO_LEAK_AFTER(duplicate_export, WITH(.fixture = "exports_kernel_symbol", .result = -ENOEXEC),
	      TRACKING())
NO_LEAK_AFTER(bad_parameter_pointer,
	      WITH(.fixture = "version_tags", .params = (const char *)8, .result = -EFAULT),
	      TRACKING())
NO_LEAK_AFTER(unknown_symbol, WITH(.fixture = "imports_absent_with_tags", .result = -ENOENT),
	      TRACKING())
NO_LEAK_AFTER(lack_of_module_space, WITH(.fixture = "bss_past_module_space", .result = -ENOMEM),
	      TRACKING())
NO_LEAK_AFTER(invalid_elf, WITH(.fixture = "type_shared", .result = -ENOEXEC), TRACKING())
NO_LEAK_AFTER(wrong_vermagic, WITH(.fixture = "vermagic_longer", .image = true, .result = -ENOEXEC),
	      TRACKING())
NO_LEAK_AFTER(bad_signature, WITH(.fixture = "signature_length_huge", .result = -EBADMSG),
	      TRACKING("MODULE_SIG"))
NO_LEAK_AFTER(unpacking, WITH(.fixture = "compressed_whole_pages", COMPRESSED),
	      TRACKING("MODULE_DECOMPRESS"))
NO_LEAK_AFTER(failed_unpacking, WITH(.fixture = PLAIN, COMPRESSED, .result = -EINVAL),
	      TRACKING("MODULE_DECOMPRESS"))
NO_LEAK_AFTER(damaged_stream, WITH(.fixture = "compressed_cut", COMPRESSED, .result = -EINVAL),
	      TRACKING("MODULE_DECOMPRESS !MODULE_COMPRESS_ZSTD"))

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

WATCHED(after_failed_section_files, .config = "TRACEPOINTS KALLSYMS",
	.since = LINUX_WITH_SYSFS_ERRORS_FATAL, .warns = "cannot create duplicate filename")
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

/* Includes the pages on the per-CPU lists, which /proc/meminfo leaves out. */
static long long free_bytes(void)
{
	const char *zones = file_text("/proc/zoneinfo");

	return (sum_after(zones, "pages free") + sum_after(zones, " count:")) * getpagesize();
}

/* Unpacking uses the page allocator, which probe_watch does not track. Each round takes 1 MiB. */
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
