// SPDX-License-Identifier: GPL-2.0
/* Who may use an export: its flags, and the namespaces that list modules by name. */
#include "imports.h"

LOADER_NEEDS("");

#define FLAGS .since = EXPORT_FLAGS
#define IGNORED(module, section) module ": ignoring obsolete section " section "\n"

CASE(exports_without_flags, FLAGS)
{
	EXPECT_REFUSED(-ENOEXEC, .fixture = "exports_without_flags", .module = PROVIDER,
		       .log = PROVIDER ": no flags for exported symbols\n");
}

CASE(flags_cannot_be_forced, .config = "MODULE_FORCE_LOAD", FLAGS, TAINTING)
{
	EXPECT_REFUSED(-ENOEXEC, .fixture = "exports_without_flags", .module = PROVIDER,
		       .flags = MODULE_INIT_IGNORE_MODVERSIONS | MODULE_INIT_IGNORE_VERMAGIC,
		       .log = "no flags for exported symbols");
}

/* Bit 0 alone makes an export GPL-only. The first export has all the others set. */
RESOLVES_FROM("provider_with_flags_swapped", gpl_flag_cleared, PROBE_GPL_VALUE, "POEN", FLAGS,
	      TAINTING)
UNRESOLVED_FROM("provider_with_flags_swapped", gpl_flag_set, -ENOENT,
		UNKNOWN("probe_export_plain", -2), NULL, FLAGS, TAINTING)

CASE(gpl_table_exports_nothing, FLAGS)
{
	EXPECT_LOADED(.fixture = "provider_with_gpl_table", .module = PROVIDER,
		      .log = IGNORED(PROVIDER, "__ksymtab_gpl"));
	EXPECT_REFUSED(-ENOENT, .fixture = "imports_from_gpl_table", .module = CONSUMER,
		       .log = UNKNOWN("probe_export_plain", -2));
	UNLOAD(PROVIDER);
}

CASE(gpl_table_clashes_with_nothing, FLAGS)
{
	LOAD(PROVIDER);
	EXPECT_LOADS(.fixture = "twin_with_gpl_table", .module = "probe_twin",
		     .log = IGNORED("probe_twin", "__ksymtab_gpl"));
	UNLOAD(PROVIDER);
}

CASE(gpl_crc_table_alone, FLAGS)
{
	EXPECT_LOADS(.fixture = "gpl_crc_table_alone", .log = IGNORED(PLAIN, "__kcrctab_gpl"));
	EXPECT_NO_LOG("__ksymtab_gpl");
}

RESOLVES_FROM("provider_with_gpl_table", imports_from_gpl_table, PLAIN_ONLY, NULL,
	      .before = EXPORT_FLAGS)

/* Each of these consumers imports no namespace, and has a provider with a list of its own. */
#define BY_NAME .since = MODULE_NAMESPACES
#define NOT_LISTED CONSUMER ": module uses symbol (probe_export_ns) from namespace module:"

#define GRANTED(name) RESOLVES_FROM(#name "_provider", name, ALL_EXPORTS, NULL, BY_NAME)
#define WITHHELD(name)                                                \
	UNRESOLVED_FROM(#name "_provider", name, -EINVAL, NOT_LISTED, \
			UNKNOWN("probe_export_ns", -22), NAMESPACES_ENFORCED)

GRANTED(for_this_module)
GRANTED(for_first_of_list)
GRANTED(for_last_of_list)
GRANTED(for_dashed_name)
GRANTED(for_prefix)
GRANTED(for_whole_name_as_prefix)
GRANTED(for_any_module)
GRANTED(for_embedded_name)
WITHHELD(for_name_tag)
WITHHELD(for_shorter_name)
WITHHELD(for_longer_name)
WITHHELD(for_longer_prefix)
WITHHELD(for_star_in_the_middle)
WITHHELD(for_name_after_space)
WITHHELD(for_no_module)

#define FORBIDDEN ": module tries to import module namespace: "

UNRESOLVED_FROM("module_namespace_imported_provider", module_namespace_imported, -EPERM,
		CONSUMER FORBIDDEN "module:other\n", NULL, BY_NAME)
REFUSED(module_namespace_unused, -EPERM, PLAIN FORBIDDEN "module:probe_plain\n", BY_NAME)
LOADS(namespace_called_module)

CASE(module_namespace_was_an_ordinary_one, .before = MODULE_NAMESPACES, NAMESPACES_ENFORCED)
{
	LOAD("for_this_module_provider");
	EXPECT_REFUSED(-EINVAL, .fixture = "for_this_module", .module = CONSUMER,
		       .log = NOT_LISTED);
	UNLOAD(PROVIDER);

	LOAD("module_namespace_imported_provider");
	check_imports(_metadata, "module_namespace_imported", ALL_EXPORTS, NULL);
	UNLOAD(PROVIDER);
}

CASES_MAIN
