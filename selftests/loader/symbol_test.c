// SPDX-License-Identifier: GPL-2.0
/* Imports, exports, namespaces, and the module references that an import takes. */
#include "imports.h"

LOADER_NEEDS("");

RESOLVES(probe_consumer, WITH(.sum = ALL_EXPORTS))
RESOLVES(imports_plain, WITH(.sum = PLAIN_ONLY))
RESOLVES(imports_gpl, WITH(.sum = PROBE_GPL_VALUE))

CASE(each_importer_counts_once)
{
	LOAD(PROVIDER);
	LOAD(CONSUMER);
	LOAD("probe_consumer2");
	EXPECT_ATTR("2", PROVIDER, "refcnt");
	EXPECT_STREQ(CONSUMER " probe_consumer2", file_list("/sys/module/" PROVIDER "/holders"));
	EXPECT_STREQ("probe_consumer2," CONSUMER ",", proc_field(PROVIDER, 3));
	EXPECT_STREQ(CONSUMER, file_link_name("/sys/module/" PROVIDER "/holders/" CONSUMER));

	UNLOAD(CONSUMER);
	EXPECT_ATTR("1", PROVIDER, "refcnt");
	EXPECT_STREQ("probe_consumer2", file_list("/sys/module/" PROVIDER "/holders"));
	UNLOAD("probe_consumer2");
	UNLOAD(PROVIDER);
}

CASE(each_provider_is_held)
{
	LOAD(PROVIDER);
	LOAD("twin_with_other_exports");
	EXPECT_LOADED(.fixture = "imports_from_two", .module = CONSUMER, .log = "imports sum to");
	EXPECT_ATTR("1", PROVIDER, "refcnt");
	EXPECT_ATTR("1", "probe_twin", "refcnt");
	EXPECT_STREQ(CONSUMER, file_list("/sys/module/" PROVIDER "/holders"));
	EXPECT_STREQ(CONSUMER, file_list("/sys/module/probe_twin/holders"));

	UNLOAD(CONSUMER);
	EXPECT_UNUSED(PROVIDER);
	EXPECT_UNUSED("probe_twin");
	UNLOAD("probe_twin");
	UNLOAD(PROVIDER);
}

CASE(provider_is_not_loaded_for_us)
{
	EXPECT_REFUSAL(-ENOENT, .fixture = CONSUMER, .module = CONSUMER);
	EXPECT_LOG(CONSUMER UNKNOWN("probe_export_plain", -2));
	EXPECT_LOG(CONSUMER UNKNOWN("probe_export_gpl", -2));
	EXPECT_LOG(CONSUMER UNKNOWN("probe_export_ns", -2));
	EXPECT_GONE(PROVIDER);
	EXPECT_NO_TRACE(CONSUMER);
}

CASE(exports_go_with_their_module)
{
	EXPECT_LOADS(.fixture = PROVIDER, .module = PROVIDER);
	EXPECT_REFUSED(-ENOENT, .fixture = CONSUMER, .module = CONSUMER);
}

REFUSED(imports_absent, -ENOENT, PLAIN UNKNOWN("probe_absent", -2))
REFUSED(imports_kernel_internal, -ENOENT, UNKNOWN("module_mutex", -2))
UNRESOLVED(imports_unexported, WITH(.result = -ENOENT, .log = UNKNOWN("probe_unexported", -2)))
UNRESOLVED(imports_shorter_name, WITH(.result = -ENOENT, .log = UNKNOWN("probe_export_plai", -2)))
UNRESOLVED(imports_longer_name, WITH(.result = -ENOENT, .log = UNKNOWN("probe_export_plain2", -2)))
UNRESOLVED(imports_absent_first, WITH(.result = -ENOENT, .log = UNKNOWN("probe_absent", -2)))

/* The loader logs every failed import, and returns the errno of the last one. */
UNRESOLVED(imports_absent_then_denied,
	   WITH(.result = -EINVAL, .log = UNKNOWN("probe_absent", -2), .also_log = NOT_IMPORTED),
	   NAMESPACES_ENFORCED)
UNRESOLVED(imports_denied_then_absent,
	   WITH(.result = -ENOENT, .log = UNKNOWN("probe_absent", -2), .also_log = NOT_IMPORTED),
	   NAMESPACES_ENFORCED)

#define LATE_FAILURE(name, error, ...)                                                       \
	CASE(name##_lets_the_provider_go)                                                    \
	{                                                                                    \
		LOAD(PROVIDER);                                                              \
		EXPECT_REFUSED(error, .fixture = CONSUMER, .module = CONSUMER, __VA_ARGS__); \
		UNLOAD(PROVIDER);                                                            \
	}

LATE_FAILURE(bad_parameter, -EINVAL, .params = "result=x")
LATE_FAILURE(failed_init, -EIO, .params = "result=-5", .init_runs = true)

/* The links are made before the section files, which is the last step that can fail. */
CASE(sysfs_failure_lets_the_provider_go, .config = "KALLSYMS",
     .since = LINUX_WITH_SYSFS_ERRORS_FATAL, .warns = "cannot create duplicate filename")
{
	LOAD(PROVIDER);
	EXPECT_REFUSED(-EEXIST, .fixture = "consumer_with_twin_sections", .module = CONSUMER);
	UNLOAD(PROVIDER);
}

/* Assemblers for x86 leave this name behind, with nothing that refers to it. */
LOADS(imports_got, .arch = "x86_64")
REFUSED(imports_near_got, -ENOENT, UNKNOWN("_GLOBAL_OFFSET_TABLE_2", -2))

CASE(got_is_unknown_elsewhere, .arch = "aarch64")
{
	EXPECT_REFUSED(-ENOENT, .fixture = "imports_got", .log = "_GLOBAL_OFFSET_TABLE_ (err -2)");
}

CASE(weak_imports_may_be_absent)
{
	EXPECT_LOADED(.fixture = "weak_imports", .module = CONSUMER, .log = "imports sum to 0\n");
	EXPECT_NO_LOG("Unknown symbol");

	/* Weak imports are not resolved when the provider loads later. */
	LOAD(PROVIDER);
	EXPECT_UNUSED(PROVIDER);
	UNLOAD(PROVIDER);
	UNLOAD(CONSUMER);
}

RESOLVES(weak_imports, WITH(.sum = ALL_EXPORTS))
RESOLVES(weak_proprietary, WITH(.sum = ALL_EXPORTS - PROBE_GPL_VALUE, .taint = "POEN"), TAINTING)
UNRESOLVED(weak_without_namespace, WITH(.result = -EINVAL, .log = NOT_IMPORTED),
	   NAMESPACES_ENFORCED)

/* The consumer @name is refused, because it does not import the namespace PROBE. */
#define DENIED(name)                                                  \
	UNRESOLVED(name,                                              \
		   WITH(.result = -EINVAL, .log = NOT_IMPORTED,       \
			.also_log = UNKNOWN("probe_export_ns", -22)), \
		   NAMESPACES_ENFORCED)

DENIED(namespace_absent)
DENIED(namespace_shorter)
DENIED(namespace_longer)
DENIED(namespace_lower_case)
DENIED(namespace_after_section_end)
RESOLVES(namespace_second, WITH(.sum = ALL_EXPORTS))
RESOLVES(namespace_third, WITH(.sum = ALL_EXPORTS))
RESOLVES(namespace_unused, WITH(.sum = ALL_EXPORTS))
RESOLVES(namespace_not_needed, WITH(.sum = PLAIN_ONLY))

RESOLVES(proprietary_imports_plain, WITH(.sum = PLAIN_ONLY, .taint = "POEN"), TAINTING)
UNRESOLVED(proprietary_imports_gpl, WITH(.result = -ENOENT, .log = UNKNOWN("probe_export_gpl", -2)),
	   TAINTING)

CASE(proprietary_imports_kernel_gpl, TAINTING)
{
	EXPECT_REFUSED(-ENOENT, .fixture = "proprietary_imports_kernel_gpl", .module = "probe_busy",
		       .log = UNKNOWN("async_schedule_node", -2));
}

#define INHERITS " from proprietary module " PROVIDER ", inheriting taint."

CASE(taint_is_inherited_at_every_load, TAINTING)
{
	LOAD("proprietary_provider");
	for (int i = 0; i < 2; i++) {
		check_imports(_metadata, "imports_plain", PLAIN_ONLY, "POEN");
		EXPECT_LOG(CONSUMER ": module uses symbols probe_export_plain" INHERITS);
	}
	UNLOAD(PROVIDER);
}

CASE(proprietary_importer_has_nothing_to_inherit, TAINTING)
{
	LOAD("proprietary_provider");
	check_imports(_metadata, "proprietary_imports_plain", PLAIN_ONLY, "POEN");
	EXPECT_NO_LOG(INHERITS);
	UNLOAD(PROVIDER);
}

CASE(other_taints_are_not_inherited, TAINTING)
{
	LOAD("staging_provider");
	check_imports(_metadata, CONSUMER, ALL_EXPORTS, NULL);
	UNLOAD(PROVIDER);
}

CASE(inherited_taint_bars_gpl_imports, TAINTING)
{
	LOAD("proprietary_provider");
	EXPECT_REFUSED(-ENOENT, .fixture = "imports_plain_then_gpl", .module = CONSUMER,
		       .log = INHERITS, .also_log = UNKNOWN("probe_export_gpl", -2));
	UNLOAD(PROVIDER);
}

CASE(gpl_imports_bar_proprietary_ones, TAINTING)
{
	LOAD("proprietary_provider");
	EXPECT_REFUSED(-ENOENT, .fixture = "imports_gpl_then_plain", .module = CONSUMER,
		       .log = CONSUMER
		       ": module using GPL-only symbols uses symbols probe_export_plain",
		       .also_log = UNKNOWN("probe_export_plain", -2));
	UNLOAD(PROVIDER);
}

static void check_clash(struct __test_metadata *_metadata, const char *fixture, const char *params,
			const char *symbol)
{
	LOAD(PROVIDER);
	EXPECT_REFUSAL(-ENOEXEC, .fixture = fixture, .module = "probe_twin", .params = params,
		       .log = format("probe_twin: exports duplicate symbol %s (owned by " PROVIDER
				     ")",
				     symbol));
	EXPECT_GONE("probe_twin");
	check_imports(_metadata, CONSUMER, ALL_EXPORTS, NULL);
	UNLOAD(PROVIDER);
}

/* The fixture @name is refused, because a loaded module already exports @symbol. */
#define CLASHES(name, symbol)                              \
	CASE(name)                                         \
	{                                                  \
		check_clash(_metadata, #name, "", symbol); \
	}

/* The exports are checked in the order of their names, and a table of GPL-only ones comes last. */
#define FIRST_EXPORT \
	(kernel_since(LINUX_WITH_EXPORT_FLAGS) ? "probe_export_gpl" : "probe_export_ns")

CLASHES(twin_provider, FIRST_EXPORT)
CLASHES(twin_of_gpl_export, "probe_export_gpl")
CLASHES(twin_of_last_export, "probe_export_plain")

CASE(clash_comes_before_parameters)
{
	check_clash(_metadata, "twin_provider", "result=x", FIRST_EXPORT);
}

CASE(export_clashes_with_the_kernel)
{
	EXPECT_REFUSED(-ENOEXEC, .fixture = "exports_kernel_symbol", .module = PROVIDER,
		       .log = "exports duplicate symbol vfree (owned by kernel)");
}

CASE(export_clashes_with_the_kernels_gpl_symbol, .config = "KALLSYMS")
{
	EXPECT_REFUSED(-ENOEXEC, .fixture = "exports_kernel_gpl_symbol", .module = PROVIDER,
		       .log = "exports duplicate symbol sprint_symbol (owned by kernel)");
}

static __u64 symbol_get(const char *name)
{
	return watch_call(PROBE_SYMBOL_GET, 0, name).number;
}

WATCHED(symbol_get_holds_the_provider, .config = "KALLSYMS")
{
	LOAD(PROVIDER);
	EXPECT_HAS("probe_export_gpl+0x0/",
		   watch_text(PROBE_DESCRIBE, symbol_get("probe_export_gpl")));
	EXPECT_ATTR("1", PROVIDER, "refcnt");
	EXPECT_STREQ("", file_list("/sys/module/" PROVIDER "/holders"));
	EXPECT_RET(-EAGAIN, module_unload(PROVIDER));

	watch_call(PROBE_SYMBOL_PUT, 0, "probe_export_gpl");
	EXPECT_UNUSED(PROVIDER);
	UNLOAD(PROVIDER);
}

WATCHED(symbol_is_put_by_address)
{
	__u64 address;

	LOAD(PROVIDER);
	address = symbol_get("probe_export_gpl");
	ASSERT_NE(0, address);
	EXPECT_EQ(address, symbol_get("probe_export_gpl"));
	EXPECT_ATTR("2", PROVIDER, "refcnt");
	watch_call(PROBE_SYMBOL_PUT_ADDR, address, NULL);
	EXPECT_ATTR("1", PROVIDER, "refcnt");
	watch_call(PROBE_SYMBOL_PUT_ADDR, address, NULL);
	UNLOAD(PROVIDER);
}

WATCHED(symbol_get_finds_the_kernels_own)
{
	__u64 address = symbol_get("async_synchronize_full");

	ASSERT_NE(0, address);
	watch_call(PROBE_SYMBOL_PUT_ADDR, address, NULL);
	EXPECT_EQ(address, symbol_get("async_synchronize_full"));
	watch_call(PROBE_SYMBOL_PUT, 0, "async_synchronize_full");
}

WATCHED(symbol_get_is_for_gpl_exports, .since = LINUX_WITH_SYMBOL_GET_GPL_ONLY)
{
	LOAD(PROVIDER);
	EXPECT_EQ(0, symbol_get("probe_export_plain"));
	EXPECT_LOG("failing symbol_get of non-GPLONLY symbol probe_export_plain.");
	EXPECT_EQ(0, symbol_get("vfree"));
	EXPECT_UNUSED(PROVIDER);
	UNLOAD(PROVIDER);
}

WATCHED(symbol_get_of_an_absent_symbol)
{
	EXPECT_EQ(0, symbol_get("probe_export_gpl"));
	EXPECT_NO_LOG("symbol_get");
}

WATCHED(symbol_get_fails_during_init_and_exit)
{
	struct job *job = HOLD_IN_INIT(PROVIDER, "");

	EXPECT_EQ(0, symbol_get("probe_export_gpl"));
	RELEASE(PROVIDER, job, 0);
	EXPECT_UNUSED(PROVIDER);

	klog_mark();
	job = HOLD_IN_EXIT(PROVIDER);
	EXPECT_EQ(0, symbol_get("probe_export_gpl"));
	RELEASE(PROVIDER, job, 0);
}

CASES_MAIN
