// SPDX-License-Identifier: GPL-2.0
/* Who may use an export: its flags, and the namespaces that list modules by name. */
#include "imports.h"

LOADER_NEEDS("");

#define FLAGS .since = LINUX_WITH_EXPORT_FLAGS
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

/* Only bit 0 makes an export GPL-only. The fixture's first export has all other bits set. */
RESOLVES(gpl_flag_cleared,
	 WITH(.provider = "provider_with_flags_swapped", .sum = PROBE_GPL_VALUE, .taint = "POEN"),
	 FLAGS, TAINTING)
UNRESOLVED(gpl_flag_set,
	   WITH(.provider = "provider_with_flags_swapped", .result = -ENOENT,
		.log = UNKNOWN("probe_export_plain", -2)),
	   FLAGS, TAINTING)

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

RESOLVES(imports_from_gpl_table, WITH(.provider = "provider_with_gpl_table", .sum = PLAIN_ONLY),
	 .before = LINUX_WITH_EXPORT_FLAGS)

/* These consumers import no namespace. Each has a provider with its own list of allowed modules. */
#define BY_NAME .since = LINUX_WITH_MODULE_NAMESPACES
#define NOT_LISTED CONSUMER ": module uses symbol (probe_export_ns) from namespace module:"

/* The consumer @name loads, because it is on the list. */
#define GRANTED(name) \
	RESOLVES(name, WITH(.provider = #name "_provider", .sum = ALL_EXPORTS), BY_NAME)
#define WITHHELD(name)                                                                       \
	UNRESOLVED(name,                                                                     \
		   WITH(.provider = #name "_provider", .result = -EINVAL, .log = NOT_LISTED, \
			.also_log = UNKNOWN("probe_export_ns", -22)),                        \
		   NAMESPACES_ENFORCED)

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

UNRESOLVED(module_namespace_imported,
	   WITH(.provider = "module_namespace_imported_provider", .result = -EPERM,
		.log = CONSUMER FORBIDDEN "module:other\n"),
	   BY_NAME)
REFUSED(module_namespace_unused, -EPERM, PLAIN FORBIDDEN "module:probe_plain\n", BY_NAME)
LOADS(namespace_called_module)

CASE(module_namespace_was_an_ordinary_one, .before = LINUX_WITH_MODULE_NAMESPACES,
     NAMESPACES_ENFORCED)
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
