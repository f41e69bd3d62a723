// SPDX-License-Identifier: GPL-2.0
/* ELF validation, from both sides of each limit. scripts/tools/fixtures/table_elf.c has the files. */
#include "loader.h"

LOADER_NEEDS("");

#define INVALID(name, piece, ...) REFUSED(name, -ENOEXEC, piece, __VA_ARGS__)

/* A kernel without the check may crash on the file, or be silently corrupted by it. */
#define FATAL_BEFORE(releases) .since = releases, .guest_only = true, .own_boot = true

#define TABLE_OVERFLOW "Invalid ELF section header overflow"
#define SECTION_OUTSIDE "Invalid ELF section in module (section "
#define NAME_OUTSIDE "Invalid ELF section name in module (section "
#define NO_SYMBOLS PLAIN ": module has no symbols (stripped?)"
#define NOT_ONE_MODULE PLAIN ": Exactly one .gnu.linkonce.this_module section must exist"
#define NO_MODULE PLAIN ": No module found in object"

INVALID(one_byte, "Invalid ELF header len 1\n")
INVALID(header_cut, "Invalid ELF header len 63\n")
INVALID(header_alone, TABLE_OVERFLOW)
INVALID(magic_first_byte, "Invalid ELF header magic")
INVALID(magic_last_byte, "Invalid ELF header magic")
INVALID(type_none, "Invalid ELF header type: 0 != 1")
INVALID(type_executable, "Invalid ELF header type: 2 != 1")
INVALID(type_shared, "Invalid ELF header type: 3 != 1")
INVALID(machine_foreign, "Invalid architecture in ELF header: 243")
INVALID(machine_32_bit, "Invalid architecture in ELF header: 3\n")

INVALID(entry_size_small, "Invalid ELF section header size")
INVALID(entry_size_large, "Invalid ELF section header size")
INVALID(table_cut, TABLE_OVERFLOW)
LOADS(table_followed_by_a_byte)
INVALID(table_one_entry_long, TABLE_OVERFLOW)
INVALID(table_empty_at_end, TABLE_OVERFLOW)
INVALID(table_past_end, TABLE_OVERFLOW)
INVALID(table_offset_wraps, TABLE_OVERFLOW)

INVALID(section_0_typed, "ELF Spec violation: section 0 type(1)")
INVALID(section_0_sized, "ELF Spec violation: section 0 type(0)")
INVALID(section_0_placed, "ELF Spec violation: section 0 type(0)")

LOADS(section_reaches_end)
INVALID(section_passes_end, SECTION_OUTSIDE)
INVALID(section_starts_past_end, SECTION_OUTSIDE)
INVALID(section_size_wraps, SECTION_OUTSIDE)
INVALID(section_size_past_32_bits, SECTION_OUTSIDE)
INVALID(first_section_passes_end, SECTION_OUTSIDE "1 type 1)")
INVALID(note_passes_end, " type 7)")
INVALID(symbols_pass_end, " type 2)")
LOADS(nobits_outside_file)

/* An SHT_NULL header is inactive: none of its other fields has a meaning. */
LOADS(inactive_outside_file)
LOADS(inactive_name_past_table)
LOADS(inactive_named_modinfo, .since = LINUX_WITH_ALL_BOUNDS_BEFORE_NAMES,
      BUG_INACTIVE_SECTION_NAME)

INVALID(names_index_zero, "Invalid ELF section name index: 0 ")
LOADS(names_index_last)
INVALID(names_index_past, "Invalid ELF section name index")
INVALID(names_wrong_type, "Invalid ELF section name table type: 1",
	FATAL_BEFORE(LINUX_WITH_STRING_TABLE_TYPES_CHECKED))
INVALID(names_pass_end, kernel_since(LINUX_WITH_ALL_BOUNDS_BEFORE_NAMES) ?
				SECTION_OUTSIDE :
				"Invalid ELF section hdr(type 3)")
INVALID(names_empty, "empty section name table")
INVALID(names_unterminated, "section name table isn't null terminated")
LOADS(name_at_table_end)
INVALID(name_past_table, NAME_OUTSIDE)
INVALID(unloaded_name_past_table, NAME_OUTSIDE, FATAL_BEFORE(LINUX_WITH_ALL_BOUNDS_BEFORE_NAMES))
INVALID(nobits_name_past_table, NAME_OUTSIDE, FATAL_BEFORE(LINUX_WITH_ALL_BOUNDS_BEFORE_NAMES))

INVALID(no_symbol_table, NO_SYMBOLS)
INVALID(no_symbol_table_or_name, "(missing .modinfo section or name field): module has no symbols")
INVALID(two_symbol_tables, NO_SYMBOLS, .since = LINUX_WITH_EARLY_CHECKS)
INVALID(strings_index_zero, "Invalid ELF sh_link!=SHN_UNDEF(0)")
LOADS(strings_index_last)
INVALID(strings_index_past, "Invalid ELF sh_link")
INVALID(strings_wrong_type, "Invalid ELF symbol string table type: 1",
	FATAL_BEFORE(LINUX_WITH_STRING_TABLE_TYPES_CHECKED))

INVALID(strings_empty, "empty symbol string table", FATAL_BEFORE(LINUX_WITH_SYMBOL_STRINGS_CHECKED))
INVALID(strings_without_leading_nul, "missing leading NUL",
	FATAL_BEFORE(LINUX_WITH_SYMBOL_STRINGS_CHECKED))
INVALID(strings_unterminated, "isn't NUL terminated",
	FATAL_BEFORE(LINUX_WITH_SYMBOL_STRINGS_CHECKED))
INVALID(symbol_name_past_strings, "symbol name out of bounds",
	FATAL_BEFORE(LINUX_WITH_SYMBOL_STRINGS_CHECKED))

INVALID(no_module_section, kernel_since(LINUX_WITH_EARLY_CHECKS) ? NOT_ONE_MODULE : NO_MODULE)
INVALID(two_module_sections, NOT_ONE_MODULE, .since = LINUX_WITH_EARLY_CHECKS)
INVALID(module_section_small, "section size must match the kernel's",
	FATAL_BEFORE(LINUX_WITH_EARLY_CHECKS))
INVALID(module_section_large, "section size must match the kernel's",
	FATAL_BEFORE(LINUX_WITH_EARLY_CHECKS))
INVALID(module_section_nobits, "section must have a size set",
	FATAL_BEFORE(LINUX_WITH_EARLY_CHECKS))
INVALID(module_section_unloaded,
	kernel_since(LINUX_WITH_EARLY_CHECKS) ? "must occupy memory" : NO_MODULE)

INVALID(two_modinfos, "Only one .modinfo section must exist", .since = LINUX_WITH_EARLY_CHECKS)
LOADS(modinfo_unloaded, .since = LINUX_WITH_EARLY_CHECKS)

CASE(older_kernels_take_the_first_of_two, .before = LINUX_WITH_EARLY_CHECKS)
{
	EXPECT_LOADS(.fixture = "two_symbol_tables");
	EXPECT_LOADS(.fixture = "two_module_sections");
	EXPECT_LOADS(.fixture = "two_modinfos");
}

/* These two read far outside the file. */
CASE(inactive_name_far_away, .since = LINUX_WITH_EARLY_CHECKS, .crashes = "strcmp", .slow = true,
     BUG_INACTIVE_SECTION_NAME)
{
	EXPECT_LOADS(.fixture = "inactive_name_far_away");
}

CASE(modinfo_nobits_far_away, .crashes = "get_next_modinfo", .slow = true, BUG_NOBITS_MODINFO)
{
	EXPECT_REFUSED(-ENOEXEC, .fixture = "modinfo_nobits_far_away");
}

INVALID(common_symbol, PLAIN ": please compile with -fno-common")
LOADS(common_lto_marker)
INVALID(common_near_lto_marker, PLAIN ": please compile with -fno-common")
LOADS(symbol_in_last_section)
INVALID(symbol_past_last_section, PLAIN ": Symbol probe_stray has an invalid section index",
	FATAL_BEFORE(LINUX_WITH_SYMBOL_SECTION_CHECKED))
INVALID(symbol_in_reserved_section, "has an invalid section index 65535",
	FATAL_BEFORE(LINUX_WITH_SYMBOL_SECTION_CHECKED))

#define DUPLICATE_FILE "cannot create duplicate filename"

CASE(twin_sections, .config = "KALLSYMS", .since = LINUX_WITH_SYSFS_ERRORS_FATAL,
     .warns = DUPLICATE_FILE)
{
	EXPECT_REFUSED(-EEXIST, .fixture = "twin_sections", .log = DUPLICATE_FILE);
}

CASE(twin_sections_cost_older_kernels_their_files, .config = "KALLSYMS",
     .before = LINUX_WITH_SYSFS_ERRORS_FATAL, .warns = DUPLICATE_FILE)
{
	EXPECT_LOADED(.fixture = "twin_sections", .log = DUPLICATE_FILE);
	EXPECT_FALSE(file_exists("/sys/module/" PLAIN "/sections"));
	EXPECT_FALSE(file_exists("/sys/module/" PLAIN "/notes"));
	UNLOAD(PLAIN);
}

LOADS(twin_sections_one_empty)

CASE(obsolete_parameters)
{
	EXPECT_LOADS(.fixture = "obsolete_parameters",
		     .log = PLAIN ": Ignoring obsolete parameters");
}

CASE(two_constructor_tables, .config = "CONSTRUCTORS")
{
	EXPECT_REFUSED(-EINVAL, .fixture = "two_constructor_tables", .module = "probe_memory",
		       .log = "probe_memory: has both .ctors and .init_array");
}

REFUSED(invalid_btf, -EINVAL, "failed to validate module [" PLAIN "] BTF",
	.config = "DEBUG_INFO_BTF_MODULES !MODULE_ALLOW_BTF_MISMATCH")

CASE(invalid_btf_is_tolerated, .config = "DEBUG_INFO_BTF_MODULES MODULE_ALLOW_BTF_MISMATCH")
{
	EXPECT_LOADS(.fixture = "invalid_btf", .log = PLAIN ": init");
}

CASES_MAIN
