// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/explain/origin.h"

#include "scripts/lib/base/fs.h"
#include "scripts/tools/explain/lookup.h"

/* At most this many files in a module's folder are searched for a missing export. */
#define NEIGHBOUR_LIMIT 64

struct origin_search {
	const struct explain_target *target;
	GHashTable *searched; /* folders, and the files that are being judged */
	GHashTable *neighbours; /* maps a symbol to the file that exports it */
	bool tried_source;
	struct source_exports *source;
};

/* A module's source does not name these symbols. A config option makes its build use them. */
static const struct {
	const char *prefix;
	const char *option;
} build_options[] = {
	{ .prefix = "__asan_", .option = "KASAN" },
	{ .prefix = "__kasan_", .option = "KASAN" },
	{ .prefix = "__tsan_", .option = "KCSAN" },
	{ .prefix = "__msan_", .option = "KMSAN" },
	{ .prefix = "__ubsan_", .option = "UBSAN" },
	{ .prefix = "__gcov_", .option = "GCOV_KERNEL" },
	{ .prefix = "__sanitizer_cov_", .option = "KCOV" },
	{ .prefix = "__stack_chk_", .option = "STACKPROTECTOR" },
	{ .prefix = "__fentry__", .option = "FUNCTION_TRACER" },
	{ .prefix = "_mcount", .option = "FUNCTION_TRACER" },
	{ .prefix = "__x86_return_thunk", .option = "MITIGATION_RETHUNK" },
	{ .prefix = "__x86_indirect_thunk_", .option = "MITIGATION_RETPOLINE" },
	{ .prefix = "__dynamic_pr_debug", .option = "DYNAMIC_DEBUG" },
	{ .prefix = "__dynamic_dev_dbg", .option = "DYNAMIC_DEBUG" },
	{ .prefix = "lock_acquire", .option = "LOCKDEP" },
	{ .prefix = "lock_release", .option = "LOCKDEP" },
	{ .prefix = "lockdep_", .option = "LOCKDEP" },
	{ .prefix = "__might_sleep", .option = "DEBUG_ATOMIC_SLEEP" },
};

const char *explain_origin_build_option(const char *symbol)
{
	for (size_t i = 0; i < G_N_ELEMENTS(build_options); i++)
		if (g_str_has_prefix(symbol, build_options[i].prefix))
			return build_options[i].option;
	return NULL;
}

struct origin_search *explain_origins_new(const struct explain_target *target,
					  const struct explain_request *request)
{
	struct origin_search *origins = g_new0(struct origin_search, 1);

	origins->target = target;
	origins->searched = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	origins->neighbours = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	for (const char *const *file = request->files; file && *file; file++)
		g_hash_table_add(origins->searched, g_canonicalize_filename(*file, NULL));
	return origins;
}

void explain_origins_free(struct origin_search *origins)
{
	explain_source_exports_close(origins->source);
	g_hash_table_unref(origins->neighbours);
	g_hash_table_unref(origins->searched);
	g_free(origins);
}

static void search_folder(struct origin_search *origins, const char *dir)
{
	g_autoptr(GPtrArray) names = fs_list_dir(dir, NULL);
	unsigned int opened = 0;

	for (unsigned int i = 0; names && i < names->len && opened < NEIGHBOUR_LIMIT; i++) {
		g_autofree char *path = g_build_filename(dir, names->pdata[i], NULL);
		g_autofree char *absolute = g_canonicalize_filename(path, NULL);
		const struct ko_export *export;
		g_autoptr(ko_file) ko = NULL;

		if (!ko_is_module_path(path) || g_hash_table_contains(origins->searched, absolute))
			continue;
		opened++;
		ko = ko_open(path, NULL);
		if (!ko)
			continue;
		ko_for_each(export, ko->exports)
			g_hash_table_insert(origins->neighbours, g_strdup(export->name),
					    g_strdup(path));
	}
}

/* Each function below fills in @why and @fix, or returns false if its reason does not apply. */

static bool in_own_module(struct origin_search *origins, const char *symbol, GString *why,
			  GString *fix)
{
	struct installed_module module;
	struct provided_symbol provided;

	if (!explain_index_find_export(&origins->target->index, symbol, &provided) ||
	    !provided.owner)
		return false;
	if (explain_index_find_module(&origins->target->index, provided.owner, &module)) {
		g_string_printf(
			why,
			"comes from the kernel's %s, but the file that replaces this module does not export it",
			provided.owner);
		g_string_printf(fix, "Use a build of %s that exports it.", provided.owner);
	} else {
		g_string_printf(why, "comes from the kernel's module %s, which is not installed",
				provided.owner);
		g_string_printf(fix, "Install %s, and run depmod.", provided.owner);
	}
	return true;
}

static bool in_neighbour(struct origin_search *origins, const char *file, const char *symbol,
			 GString *why, GString *fix)
{
	g_autofree char *dir = g_path_get_dirname(file);
	const char *neighbour;

	if (g_hash_table_add(origins->searched, g_strdup(dir)))
		search_folder(origins, dir);
	neighbour = g_hash_table_lookup(origins->neighbours, symbol);
	if (!neighbour)
		return false;
	g_string_printf(why, "is exported by %s, which was not named", neighbour);
	g_string_printf(fix, "Load %s first; name both files to have them judged together.",
			neighbour);
	return true;
}

static bool from_build_option(const char *symbol, GString *why, GString *fix)
{
	const char *option = explain_origin_build_option(symbol);

	if (!option)
		return false;
	g_string_printf(why, "is used by code built with CONFIG_%s, and this kernel lacks it",
			option);
	g_string_assign(fix, explain_cause_types[CAUSE_CRC_MISMATCH].fix);
	return true;
}

static bool in_source(struct origin_search *origins, const char *symbol, GString *why, GString *fix)
{
	const struct explain_target *target = origins->target;
	g_autoptr(GString) options = g_string_new(NULL);
	const char *file;

	if (!origins->tried_source && target->kernel->source_dir)
		origins->source = explain_source_exports_open(target->kernel->source_dir);
	origins->tried_source = true;
	file = origins->source ?
		       explain_source_exports_find(origins->source, target, symbol, options) :
		       NULL;
	if (!file)
		return false;
	g_string_printf(why, "is exported by %s, which this kernel's configuration leaves out",
			file);
	if (options->len)
		g_string_printf(fix, "Build the kernel with %s.", options->str);
	else if (target_config(target, "TRIM_UNUSED_KSYMS"))
		g_string_assign(fix, "Build the kernel without CONFIG_TRIM_UNUSED_KSYMS.");
	else
		g_string_printf(fix, "See the conditions around the export in %s.", file);
	return true;
}

static bool is_internal(struct origin_search *origins, const char *symbol, GString *why,
			GString *fix)
{
	if (!explain_lookup_find(origins->target->index.functions, symbol))
		return false;
	g_string_assign(why, "is in the kernel, but is not exported to modules");
	g_string_assign(fix,
			"Use an exported interface instead, or build the code into the kernel.");
	return true;
}

/* These reasons apply only if the kernel's list of exports is known. */
static bool left_out(struct origin_search *origins, const char *symbol, GString *why, GString *fix)
{
	if (!origins->target->index.has_exports)
		return false;
	if (from_build_option(symbol, why, fix))
		return true;
	if (in_source(origins, symbol, why, fix))
		return true;
	return is_internal(origins, symbol, why, fix);
}

void explain_origins_report(struct origin_search *origins, struct verdict *verdict,
			    const char *symbol)
{
	g_autoptr(GString) why = g_string_new(NULL), fix = g_string_new(NULL);
	bool found = in_own_module(origins, symbol, why, fix);

	if (!found)
		found = in_neighbour(origins, verdict->file, symbol, why, fix);
	if (!found)
		found = left_out(origins, symbol, why, fix);
	if (found)
		explain_verdict_add(verdict, SEVERITY_REFUSED, CAUSE_UNKNOWN_SYMBOL, fix->str,
				    "%s %s", symbol, why->str);
	else if (origins->target->index.has_exports)
		verdict_refuse(verdict, CAUSE_UNKNOWN_SYMBOL,
			       "%s is exported neither by the kernel nor by any of its modules",
			       symbol);
	else
		explain_verdict_add(
			verdict, SEVERITY_UNKNOWN, CAUSE_UNKNOWN_SYMBOL,
			"Install the kernel's headers, or make its image readable.",
			"%s may or may not be exported: no available file lists the kernel's exports",
			symbol);
}
