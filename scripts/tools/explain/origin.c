// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/explain/origin.h"

#include "scripts/lib/base/fs.h"
#include "scripts/tools/explain/lookup.h"

/* Of the files beside a module that are searched for its providers. */
#define NEIGHBOUR_LIMIT 64

struct origins {
	const struct explain_target *target;
	GHashTable *searched; /* folders, and the files that are being judged */
	GHashTable *neighbours; /* symbol to the file that exports it */
	bool tried_source;
	struct source_exports *source;
};

/* Symbols that no source names: an option makes the compiler or an inline function use them. */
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

struct origins *explain_origins_new(const struct explain_target *target,
				    const struct explain_request *request)
{
	struct origins *origins = g_new0(struct origins, 1);

	origins->target = target;
	origins->searched = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	origins->neighbours = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	for (const char *const *file = request->files; file && *file; file++)
		g_hash_table_add(origins->searched, g_canonicalize_filename(*file, NULL));
	return origins;
}

void explain_origins_free(struct origins *origins)
{
	explain_source_exports_close(origins->source);
	g_hash_table_unref(origins->neighbours);
	g_hash_table_unref(origins->searched);
	g_free(origins);
}

static void search_folder(struct origins *origins, const char *dir)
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

/* Each of these says why the symbol is missing and what to do, or returns false. */

static bool in_own_module(struct origins *origins, const char *symbol, GString *why, GString *fix)
{
	struct installed_module module;
	struct offer offer;

	if (!explain_index_find_export(&origins->target->index, symbol, &offer) || !offer.owner)
		return false;
	if (explain_index_find_module(&origins->target->index, offer.owner, &module)) {
		g_string_printf(
			why, "comes from the kernel's %s, but not from the file that replaces that",
			offer.owner);
		g_string_printf(fix, "Use a build of %s that exports it.", offer.owner);
	} else {
		g_string_printf(why, "comes from the kernel's module %s, which is not installed",
				offer.owner);
		g_string_printf(fix, "Install %s, and run depmod.", offer.owner);
	}
	return true;
}

static bool in_neighbour(struct origins *origins, const char *file, const char *symbol,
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

static bool in_source(struct origins *origins, const char *symbol, GString *why, GString *fix)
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

static bool is_internal(struct origins *origins, const char *symbol, GString *why, GString *fix)
{
	if (!explain_lookup_find(origins->target->index.functions, symbol))
		return false;
	g_string_assign(why, "is in the kernel, but is not exported to modules");
	g_string_assign(fix,
			"Use an exported interface instead, or build the code into the kernel.");
	return true;
}

/* These reasons presume that the kernel lacks the export, which takes a list of them to know. */
static bool left_out(struct origins *origins, const char *symbol, GString *why, GString *fix)
{
	return origins->target->index.has_exports &&
	       (from_build_option(symbol, why, fix) || in_source(origins, symbol, why, fix) ||
		is_internal(origins, symbol, why, fix));
}

void explain_origins_report(struct origins *origins, struct verdict *verdict, const char *symbol)
{
	g_autoptr(GString) why = g_string_new(NULL), fix = g_string_new(NULL);

	if (in_own_module(origins, symbol, why, fix) ||
	    in_neighbour(origins, verdict->file, symbol, why, fix) ||
	    left_out(origins, symbol, why, fix))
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
			"%s may or may not be exported: nothing at hand lists the kernel's exports",
			symbol);
}
