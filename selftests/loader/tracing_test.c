// SPDX-License-Identifier: GPL-2.0
/* The loader's tracepoints and statistics, and finding a module's symbols by name for a kprobe. */
#include <sys/stat.h>

#include "loader.h"

LOADER_NEEDS("", .guest_only = true);

static const char *tracefs(const char *file)
{
	return format("%s/%s", mounted("tracefs", "/sys/kernel/tracing"), file);
}

WATCHED(tracepoints_follow_a_whole_life, .config = "EVENT_TRACING", .own_boot = true)
{
	struct job *load;
	const char *trace;

	ASSERT_RET(0, file_write(tracefs("buffer_size_kb"), "16"));
	ASSERT_RET(0, file_write(tracefs("events/module/enable"), "1"));
	load = HOLD_IN_INIT(PLAIN, "");
	EXPECT_HAS(taint_letters("module_load: " PLAIN " OE"), file_text(tracefs("trace")));
	RELEASE(PLAIN, load, 0);
	watch_call(PROBE_MODULE_TRY_GET, 0, NULL);
	watch_call(PROBE_MODULE_GET, 0, NULL);
	watch_call(PROBE_MODULE_PUT, 0, NULL);
	watch_call(PROBE_MODULE_PUT, 0, NULL);
	UNLOAD(PLAIN);
	ASSERT_RET(0, file_write("/proc/sys/kernel/modprobe", "/absent"));
	watch_call(PROBE_REQUEST, 0, "wanted");

	trace = file_text(tracefs("trace"));
	EXPECT_EQ(2, text_count(trace, "module_get: " PLAIN " "));
	EXPECT_EQ(3, text_count(trace, "module_put: " PLAIN " "));
	EXPECT_HAS("module_free: " PLAIN, trace);
	EXPECT_HAS("module_request: wanted wait=1", trace);
}

CASE(modules_events_come_and_go_with_it, .config = "EVENT_TRACING")
{
	LOAD("probe_busy");
	EXPECT_HAS("REC->state == 2", file_text(tracefs("events/probe/probe_exit/format")));
	UNLOAD("probe_busy");
	EXPECT_FALSE(file_exists(tracefs("events/probe/probe_exit")));
}

#define PLACED 1
#define KPROBES .config = "KPROBE_EVENTS KALLSYMS DEBUG_FS !LTO"

/* Defines a kprobe without arming it, and removes it. Returns PLACED if it was in @module. */
static int try_kprobe_in(const char *module, const char *place)
{
	int fd = open(tracefs("kprobe_events"), O_WRONLY | O_APPEND);
	int result = dprintf(fd, "p:modlab_probe %s\n", place) < 0 ? -errno : 0;

	if (!result && strstr(file_text("/sys/kernel/debug/kprobes/list"), module))
		result = PLACED;
	dprintf(fd, "-:modlab_probe\n");
	close(fd);
	return result;
}

static int try_kprobe(const char *place)
{
	return try_kprobe_in(PROVIDER, place);
}

CASE(symbols_are_found_by_name, KPROBES)
{
	struct job *load;

	LOAD("probe_other");
	LOAD(PROVIDER);

	/* Until its init ends, a module's table has its imports too. */
	load = HOLD_IN_INIT(CONSUMER, "");
	EXPECT_RET(PLACED, try_kprobe("probe_export_plain"));
	RELEASE(CONSUMER, load, 0);

	EXPECT_RET(PLACED, try_kprobe("probe_unexported"));
	EXPECT_RET(PLACED, try_kprobe(PROVIDER ":probe_unexported"));
	EXPECT_RET(PLACED, try_kprobe(PROVIDER ":hold_set"));
	EXPECT_GT(0, try_kprobe("probe_other:probe_unexported"));
	EXPECT_GT(0, try_kprobe(PROVIDER ":probe_unexporte"));
	EXPECT_GT(0, try_kprobe("probe_unexported2"));

	/* A kprobe in a module that is not loaded stays pending until that module loads. */
	EXPECT_RET(0, try_kprobe("probe_provide:probe_unexported"));
	if (kernel_since(LINUX_WITH_KPROBES_COUNT_NAMESAKES)) {
		EXPECT_GT(0, try_kprobe("hold_set"));
		EXPECT_HAS("The symbol is not unique", file_text(tracefs("error_log")));
	}
	UNLOAD(CONSUMER);
	UNLOAD(PROVIDER);
	UNLOAD("probe_other");
}

CASE(kprobes_keep_out_of_data_and_marked_code, KPROBES, .arch = "x86_64")
{
	static const char *const marked[] = { "text_not_instrumented", "text_of_kprobes" };

	LOAD("probe_memory");
	EXPECT_RET(PLACED, try_kprobe_in("probe_memory", "probe_memory:srcu_get"));
	EXPECT_RET(-EINVAL, try_kprobe("probe_memory:key_branch"));
	EXPECT_GT(0, try_kprobe("probe_memory:probe_rodata"));
	UNLOAD("probe_memory");

	for (size_t i = 0; i < ARRAY_LENGTH(marked); i++) {
		LOAD(marked[i]);
		EXPECT_RET(-EINVAL, try_kprobe(PROVIDER ":probe_unexported"));
		UNLOAD(PROVIDER);
	}
}

#define STATS(options) .config = "MODULE_STATS " options

enum counter {
	LOADED,
	BYTES,
	TEXT_BYTES,
	READS,
	READ_BYTES,
	UNPACKS,
	UNPACK_BYTES,
	EARLY,
	EARLY_BYTES,
	LATE,
	LATE_BYTES,
	COUNTERS
};

static const struct {
	const char *file;
	const char *label;
} counters[COUNTERS] = {
	[LOADED] = { "modcount", "Mods ever loaded" },
	[BYTES] = { "total_mod_size", "Total module size" },
	[TEXT_BYTES] = { "total_text_size", "Total mod text size" },
	[READS] = { "failed_kreads", "Mods failed on kread" },
	[READ_BYTES] = { "invalid_kread_bytes", "Failed kread bytes" },
	[UNPACKS] = { "failed_decompress", "Mods failed on decompress" },
	[UNPACK_BYTES] = { "invalid_decompress_bytes", "Failed decompress bytes" },
	[EARLY] = { "failed_becoming", "Mods failed on becoming" },
	[EARLY_BYTES] = { "invalid_becoming_bytes", "Failed becoming bytes" },
	[LATE] = { "failed_load_modules", "Mods failed on load" },
	[LATE_BYTES] = { "invalid_mod_bytes", "Failed kmod bytes" },
};

static long long counter(enum counter which)
{
	return number_in(file_text(format(DEBUGFS_MODULES "/%s", counters[which].file)));
}

struct counts {
	long long of[COUNTERS];
};

static struct counts read_counters(void)
{
	struct counts counts;

	for (int i = 0; i < COUNTERS; i++)
		counts.of[i] = counter(i);
	return counts;
}

static void check_growth(struct __test_metadata *_metadata, const long long *before,
			 const long long *growth)
{
	for (int i = 0; i < COUNTERS; i++) {
		EXPECT_EQ(growth[i], counter(i) - before[i]) TH_LOG("In %s", counters[i].file);
	}
}

static long long size_of(const char *fixture)
{
	struct stat status;

	return stat(module_path(fixture), &status) ? -1 : status.st_size;
}

/* Takes the growth as in "[READS] = 1". The other counters must not change. */
#define EXPECT_GROWTH(before, ...) \
	check_growth(_metadata, (before).of, (const long long[COUNTERS]){ __VA_ARGS__ })

#define UNPACK(fixture) module_load_flags(fixture, "", MODULE_INIT_COMPRESSED_FILE)

CASE(failed_read_is_counted, STATS(""))
{
	const struct counts before = read_counters();

	ASSERT_RET(-EINVAL, module_load("empty", ""));
	EXPECT_GROWTH(before, [READS] = 1);
}

CASE(failed_copy_is_counted, STATS(""))
{
	const struct counts before = read_counters();

	ASSERT_RET(-EFAULT, sys_init_module(NULL, 100, ""));
	EXPECT_GROWTH(before, [READS] = 1, [READ_BYTES] = 100);
}

CASE(failed_unpacking_is_counted, STATS("MODULE_DECOMPRESS"))
{
	const struct counts before = read_counters();

	ASSERT_RET(-EINVAL, UNPACK(PLAIN));
	EXPECT_GROWTH(before, [UNPACKS] = 1, [UNPACK_BYTES] = size_of(PLAIN));
}

CASE(early_refusal_is_counted, STATS(""))
{
	const struct counts before = read_counters();

	ASSERT_RET(-ENOEXEC, module_load("type_shared", ""));
	EXPECT_GROWTH(before, [EARLY] = 1, [EARLY_BYTES] = size_of("type_shared"));
}

CASE(late_refusal_is_counted, STATS(""))
{
	const struct counts before = read_counters();

	ASSERT_RET(-ENOENT, module_load("imports_absent", ""));
	EXPECT_GROWTH(before, [LATE] = 1, [LATE_BYTES] = 2 * size_of("imports_absent"));
}

CASE(early_refusal_when_compressed_is_counted, STATS("MODULE_DECOMPRESS"))
{
	const struct counts before = read_counters();

	ASSERT_RET(-ENOEXEC, UNPACK("compressed_table_cut"));
	EXPECT_GROWTH(before, [EARLY] = 1,
		      [EARLY_BYTES] = size_of("table_cut") + size_of("compressed_table_cut"));
}

CASE(late_refusal_when_compressed_is_counted, STATS("MODULE_DECOMPRESS"))
{
	const struct counts before = read_counters();

	ASSERT_RET(-ENOENT, UNPACK("compressed_imports_absent"));
	EXPECT_GROWTH(before, [LATE] = 1,
		      [LATE_BYTES] =
			      2 * size_of("imports_absent") + size_of("compressed_imports_absent"));
}

CASE(load_is_counted, STATS(""))
{
	const struct counts before = read_counters();
	long long growth[COUNTERS] = { [LOADED] = 1 };
	struct job *load;

	load = HOLD_IN_INIT(PLAIN, "");
	growth[BYTES] = number_in(proc_field(PLAIN, 1));
	growth[TEXT_BYTES] = 2 * getpagesize();
	RELEASE(PLAIN, load, 0);
	UNLOAD(PLAIN);
	check_growth(_metadata, before.of, growth);
}

static const char *stats(void)
{
	return file_read(DEBUGFS_MODULES "/stats", NULL) ?: "";
}

static void check_average(struct __test_metadata *_metadata, const char *label, enum counter bytes,
			  enum counter count)
{
	EXPECT_HAS(format("%s\t%lld\n", label,
			  (counter(bytes) + counter(count) - 1) / counter(count)),
		   stats());
}

CASE(summary_agrees_with_the_counters, STATS(""))
{
	EXPECT_LOADS(.fixture = PLAIN);
	EXPECT_RET(-EFAULT, sys_init_module(NULL, 100, ""));
	EXPECT_RET(-ENOEXEC, module_load("type_shared", ""));
	EXPECT_RET(-ENOENT, module_load("imports_absent", ""));
	EXPECT_GT(0, UNPACK(PLAIN));

	for (int i = 0; i < COUNTERS; i++) {
		EXPECT_HAS(format("%s\t%lld\n", counters[i].label, counter(i)), stats());
	}
	EXPECT_HAS(format("wasted bytes\t%lld\n", counter(READ_BYTES) + counter(UNPACK_BYTES) +
							  counter(EARLY_BYTES) +
							  counter(LATE_BYTES)),
		   stats());
	check_average(_metadata, "Average mod size", BYTES, LOADED);
	check_average(_metadata, "Average mod text size", TEXT_BYTES, LOADED);
	check_average(_metadata, "Avg fail kread bytes", READ_BYTES, READS);
	check_average(_metadata, "Avg fail decomp bytes", UNPACK_BYTES, UNPACKS);
	check_average(_metadata, "Avg fail becoming bytes", EARLY_BYTES, EARLY);
	check_average(_metadata, "Average fail load bytes", LATE_BYTES, LATE);
}

CASE(duplicates_are_listed, STATS(""))
{
	const char *line = strstr(stats(), " probe_last\t");
	const long before = line ? strtol(strchr(line, '\t'), NULL, 10) : 0;

	LOAD("probe_last");
	for (long count = before + 1; count <= before + 2; count++) {
		EXPECT_RET(-EEXIST, module_load("probe_last", ""));
		EXPECT_HAS(format(" probe_last\t%15ld\t%25s\n", count, "Becoming"), stats());
	}
	UNLOAD("probe_last");
}

CASES_MAIN
