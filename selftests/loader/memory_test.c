// SPDX-License-Identifier: GPL-2.0
/* Where sections are placed, their page permissions, and the tables that the kernel registers. */
#include "loader.h"

LOADER_NEEDS("");

#define STRICT .config = "STRICT_MODULE_RWX KALLSYMS"
#define WRITE_AND_EXECUTE "has invalid WRITE|EXEC flags"

/* Reading @param of probe_memory uses the feature of that name, and must give @value. */
struct reading {
	const char *param;
	const char *value;
};

#define REPORTS(name, fields, ...)                                    \
	CASE(name, __VA_ARGS__)                                       \
	{                                                             \
		const struct reading expected = { fields };           \
                                                                      \
		LOAD(MEMORY);                                         \
		EXPECT_PARAM(expected.value, MEMORY, expected.param); \
		UNLOAD(MEMORY);                                       \
	}

CASE(data_and_bss_start_fresh)
{
	for (int i = 0; i < 3; i++)
		EXPECT_LOADS(.fixture = MEMORY, .module = MEMORY, .log = "data 1, bss clean");
}

CASE(sections_keep_their_alignment, .config = "KALLSYMS")
{
	__u64 first;

	LOAD("aligned_sections");
	first = section_address(PLAIN, ".byte");
	EXPECT_EQ(0, first % 8);
	EXPECT_EQ(first + 1, section_address(PLAIN, ".next"));
	EXPECT_EQ((first + 2 + 1023) & ~1023ULL, section_address(PLAIN, ".aligned"));
	UNLOAD(PLAIN);
}

LOADS(large_bss)
REFUSED(bss_past_module_space, -ENOMEM, ANY_LOG)
REFUSED(bss_of_4_gib, -ENOMEM, ANY_LOG, BUG_SECTION_SIZE_WRAPS, .own_boot = true)

REPORTS(per_cpu_data_is_on_every_cpu,
	WITH(.param = "percpu", .value = format("%ld", sysconf(_SC_NPROCESSORS_CONF))), .cpus = 2)
REPORTS(per_cpu_pointer_is_relocated, WITH(.param = "percpu_pointer", .value = "1"),
	.config = "SMP", BUG_PERCPU_RELOCATION)

/* On a system that is in use, other modules have taken part of the per-CPU reserve. */
#define RESERVE .config = "SMP !MEM_ALLOC_PROFILING", .guest_only = true

REFUSED(per_cpu_past_reserve, -ENOMEM, PLAIN ": Could not allocate 24576 bytes percpu data",
	RESERVE)

/*
 * The reserve cannot hold this fixture twice, so a later load shows that an earlier one freed it.
 */
CASE(per_cpu_data_is_freed, RESERVE)
{
	EXPECT_LOADS(.fixture = "per_cpu");
	EXPECT_REFUSAL(-EIO, .fixture = "per_cpu", .params = "result=-5", .init_runs = true);
	EXPECT_REFUSAL(-ENOENT, .fixture = "per_cpu_imports_absent");
	EXPECT_LOADS(.fixture = "per_cpu");
}

CASE(duplicate_name_comes_before_per_cpu_data, RESERVE)
{
	LOAD("per_cpu");
	EXPECT_REFUSAL(-EEXIST, .fixture = "per_cpu");
	UNLOAD(PLAIN);
}

LOADS(per_cpu_page_aligned, RESERVE)

CASE(per_cpu_alignment_is_capped, RESERVE)
{
	EXPECT_LOADS(.fixture = "per_cpu_overaligned",
		     .log = format(PLAIN ": per-cpu alignment 131072 > %d", getpagesize()));
}

REPORTS(faults_are_fixed_up, WITH(.param = "fixups", .value = "4"))

CASE(exception_table_is_sorted)
{
	EXPECT_LOADED(.fixture = "fixups_reversed", .module = MEMORY, .log = ", 1 of ");
	EXPECT_PARAM("4", MEMORY, "fixups");
	UNLOAD(MEMORY);
}

CASE(exception_table_loses_its_init_entries)
{
	EXPECT_LOADED(.fixture = MEMORY, .module = MEMORY, .log = "1 of 5 fixups in init");
	EXPECT_PARAM("4", MEMORY, "fixup_entries");
	UNLOAD(MEMORY);
}

REPORTS(static_key_is_patched, WITH(.param = "static_key", .value = "1"))
REPORTS(alternative_is_patched, WITH(.param = "alternative", .value = "1"))
REPORTS(srcu_is_set_up, WITH(.param = "srcu", .value = "1"))

CASE(constructor_runs_before_init, .config = "CONSTRUCTORS")
{
	EXPECT_LOADED(.fixture = MEMORY, .module = MEMORY, .log = MEMORY ": constructor\n");
	EXPECT_LOG_ORDER(MEMORY ": constructor\n", MEMORY ": data 1");
	EXPECT_PARAM("1", MEMORY, "constructor_calls");
	UNLOAD(MEMORY);
}

REFUSED(writable_code, -ENOEXEC, PLAIN ": section .spare (index ", STRICT)
REFUSED(writable_text, -ENOEXEC, WRITE_AND_EXECUTE, STRICT)
REFUSED(unloaded_writable_code, -ENOEXEC, WRITE_AND_EXECUTE, STRICT)

/* If the probe cannot tell whether a page is executable, only read and write are compared. */
static void check_access(struct __test_metadata *_metadata, const char *expected, __u64 address,
			 const char *what)
{
	const char *seen = watch_text(PROBE_ACCESS, address);

	EXPECT_STREQ(seen[2] == '?' ? format("%.2s?", expected) : expected, seen)
	TH_LOG("The memory is %s", what);
}
#define EXPECT_ACCESS(expected, module, section) \
	check_access(_metadata, expected, section_address(module, section), section)

WATCHED(permissions_during_init, STRICT)
{
	struct job *load = HOLD_IN_INIT(MEMORY, "");

	EXPECT_ACCESS("r-x", MEMORY, ".exit.text");
	EXPECT_ACCESS("r--", MEMORY, ".rodata");
	EXPECT_ACCESS("rw-", MEMORY, ".data..ro_after_init");
	EXPECT_ACCESS("r-x", MEMORY, ".init.text");
	EXPECT_ACCESS("r--", MEMORY, ".init.rodata");
	EXPECT_ACCESS("rw-", MEMORY, ".init.data");
	RELEASE(MEMORY, load, 0);
	UNLOAD(MEMORY);
}

WATCHED(permissions_once_live, STRICT)
{
	LOAD(MEMORY);
	EXPECT_ACCESS("r-x", MEMORY, ".exit.text");
	EXPECT_ACCESS("r--", MEMORY, ".rodata");
	EXPECT_ACCESS("r--", MEMORY, "__param");
	EXPECT_ACCESS("r--", MEMORY, ".data..ro_after_init");
	EXPECT_ACCESS("rw-", MEMORY, ".data");
	EXPECT_ACCESS("rw-", MEMORY, ".bss");
	if (kernel_config("JUMP_LABEL"))
		EXPECT_ACCESS("r--", MEMORY, "__jump_table");
	UNLOAD(MEMORY);
}

WATCHED(static_call_sites_are_sealed,
	.config = "STRICT_MODULE_RWX KALLSYMS HAVE_STATIC_CALL_INLINE",
	.since = LINUX_WITH_STATIC_CALL_SITES_SEALED)
{
	struct job *load = hold_in_init(_metadata, "static_call_sites", PLAIN, "");

	EXPECT_ACCESS("rw-", PLAIN, ".static_call_sites");
	RELEASE(PLAIN, load, 0);
	EXPECT_ACCESS("r--", PLAIN, ".static_call_sites");
	UNLOAD(PLAIN);
}

WATCHED(permissions_reach_the_last_page, STRICT)
{
	LOAD("more_of_each_kind");
	check_access(_metadata, "r-x", section_address(PLAIN, ".more_text") + (1 << 16) - 1,
		     "text");
	check_access(_metadata, "r--", section_address(PLAIN, ".more_rodata") + (2 << 16) - 1,
		     "read-only data");
	UNLOAD(PLAIN);
}

WATCHED(rodata_off_leaves_data_writable, STRICT, .boot = OPTIONS_BOOT)
{
	LOAD(MEMORY);
	EXPECT_ACCESS("rw-", MEMORY, ".rodata");
	EXPECT_ACCESS("rw-", MEMORY, ".data..ro_after_init");
	UNLOAD(MEMORY);
}

/* A work item frees the init memory after an RCU grace period. */
WATCHED(init_memory_is_freed, STRICT)
{
	static const char *const sections[] = { ".init.text", ".init.rodata", ".init.data" };
	struct job *load = HOLD_IN_INIT(MEMORY, "");

	for (size_t i = 0; i < ARRAY_LENGTH(sections); i++) {
		EXPECT_FALSE(is_freed(MEMORY, sections[i])) TH_LOG("It is %s", sections[i]);
	}
	RELEASE(MEMORY, load, 0);
	for (size_t i = 0; i < ARRAY_LENGTH(sections); i++) {
		ASSERT_EVENTUALLY(is_freed(MEMORY, sections[i])) TH_LOG("It is %s", sections[i]);
	}
	EXPECT_FALSE(is_freed(MEMORY, ".exit.text"));
	UNLOAD(MEMORY);
}

WATCHED(only_init_sections_are_freed, STRICT)
{
	LOAD("aligned_sections");
	ASSERT_EVENTUALLY(is_freed(PLAIN, ".init.text"));
	EXPECT_EQ(section_address(PLAIN, ".aligned") + 8, section_address(PLAIN, ".ini"));
	UNLOAD(PLAIN);
}

CASES_MAIN
