// SPDX-License-Identifier: GPL-2.0
#include <stddef.h>
#include <stdio.h>

#include "scripts/cli/command.h"
#include "scripts/lib/base/cache_usage.h"
#include "scripts/lib/kernel/available.h"
#include "scripts/lib/report/json.h"
#include "scripts/lib/report/terminal.h"

static gboolean wants_available;

static const GOptionEntry kernel_options[] = {
	{ "available", 0, 0, G_OPTION_ARG_NONE, &wants_available,
	  "With list: show the kernels that can be fetched, not the cache", NULL },
	{},
};

/* The kinds of cache entry that are listed one by one. The many small ones are summed up. */
static const char *const large_kinds[] = {
	"distro", "kernel", "adopted", "build", "source", "tarball", NULL,
};

static const struct {
	const char *name;
	size_t offset;
} parts[] = {
	{ .name = "build", .offset = offsetof(struct kernel, build_dir) },
	{ .name = "config", .offset = offsetof(struct kernel, config_path) },
	{ .name = "image", .offset = offsetof(struct kernel, image) },
	{ .name = "modules", .offset = offsetof(struct kernel, modules_dir) },
	{ .name = "source", .offset = offsetof(struct kernel, source_dir) },
	{ .name = "vmlinux", .offset = offsetof(struct kernel, vmlinux) },
};

static bool print_tools_path(const struct options *options, GError **error)
{
	g_autoptr(kernel) kernel = options->kernel.spec ? kernel_open(&options->kernel, error) :
							  NULL;
	g_autoptr(cache_entry) tools = NULL;

	if (options->kernel.spec && !kernel)
		return false;
	tools = kernel ? kernel_tools_for(kernel, error) : kernel_tools(error);
	if (tools)
		puts(tools->path);
	return tools;
}

static bool print_path(const struct options *options, const char *part, GError **error)
{
	if (!g_strcmp0(part, "tools"))
		return print_tools_path(options, error);
	for (size_t i = 0; part && i < G_N_ELEMENTS(parts); i++) {
		g_autoptr(kernel) kernel = NULL;
		const char *path;

		if (!g_str_equal(part, parts[i].name))
			continue;
		kernel = kernel_open(&options->kernel, error);
		if (!kernel)
			return false;
		path = G_STRUCT_MEMBER(const char *, kernel, parts[i].offset);
		if (!path)
			return fail(error, STATUS_UNTESTABLE, "%s comes with no %s", kernel->name,
				    part);
		puts(path);
		return true;
	}
	return fail(
		error, STATUS_USAGE,
		"kernel path takes one of build, config, image, modules, source, tools and vmlinux");
}

static bool build(const struct options *options, GError **error)
{
	g_autoptr(kernel) kernel = kernel_open(&options->kernel, error);

	if (!kernel || !kernel_check_bootable(kernel, error))
		return false;
	terminal_print(stdout, STYLE_PLAIN, "%s is ready: %s for %s\n", kernel->name,
		       kernel->release, kernel->arch->name);
	return true;
}

static void print_row(const char *kind, guint64 bytes, gint64 last_used, const char *label)
{
	g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(last_used);
	g_autofree char *date = g_date_time_format(time, "%F %R");

	terminal_print(stdout, STYLE_PLAIN, "%-10s %8.1f  %s  %s\n", kind, (double)bytes / 1e6,
		       date, label);
}

static void print_kind(const GPtrArray *entries, const char *kind)
{
	bool one_by_one = g_strv_contains(large_kinds, kind);
	g_autofree char *summary = NULL;
	struct usage_entry sum = {};
	unsigned int count = 0;

	for (guint i = 0; i < entries->len; i++) {
		const struct usage_entry *entry = entries->pdata[i];

		if (!g_str_equal(entry->kind, kind) || !entry->bytes)
			continue;
		if (one_by_one)
			print_row(kind, entry->bytes, entry->last_used, entry->label);
		sum.bytes += entry->bytes;
		sum.last_used = entry->last_used;
		count++;
	}
	summary = g_strdup_printf("%u %s", count, count == 1 ? "entry" : "entries");
	if (count && !one_by_one)
		print_row(kind, sum.bytes, sum.last_used, summary);
}

static void list_text(const GPtrArray *entries, guint64 total, guint64 limit)
{
	g_autoptr(GPtrArray) kinds = g_ptr_array_new();

	for (const char *const *kind = large_kinds; *kind; kind++)
		g_ptr_array_add(kinds, (char *)*kind);
	for (guint i = 0; i < entries->len; i++) {
		const struct usage_entry *entry = entries->pdata[i];

		if (!g_ptr_array_find_with_equal_func(kinds, entry->kind, g_str_equal, NULL))
			g_ptr_array_add(kinds, entry->kind);
	}
	terminal_print(stdout, STYLE_BOLD, "%-10s %8s  %-16s  %s\n", "KIND", "MB", "LAST USED",
		       "WHAT");
	for (guint i = 0; i < kinds->len; i++)
		print_kind(entries, kinds->pdata[i]);
	terminal_print(stdout, STYLE_PLAIN, "%.1f MB of at most %.0f MB in %s\n",
		       (double)total / 1e6, (double)limit / 1e6, cache_root());
}

static void list_json(const GPtrArray *entries, guint64 total, guint64 limit)
{
	g_autoptr(json_t) list = json_array();
	json_t *result;

	for (guint i = 0; i < entries->len; i++) {
		const struct usage_entry *entry = entries->pdata[i];

		json_array_append_new(list, json_pack("{so, so, so, sI, sI}", "kind",
						      json_text(entry->kind), "name",
						      json_text(entry->name), "label",
						      json_text(entry->label), "bytes",
						      (json_int_t)entry->bytes, "last_used",
						      (json_int_t)entry->last_used));
	}
	result = json_pack("{so, sI, sI, sO}", "path", json_text(cache_root()), "bytes",
			   (json_int_t)total, "limit", (json_int_t)limit, "entries", list);
	json_print(stdout, result);
}

static bool list(const struct options *options, GError **error)
{
	g_autoptr(GPtrArray) entries = cache_usage_list();
	guint64 total = 0, limit;

	if (!cache_usage_limit(&limit, error))
		return false;
	for (guint i = 0; i < entries->len; i++)
		total += ((const struct usage_entry *)entries->pdata[i])->bytes;
	(cli_output_format() == FORMAT_JSON ? list_json : list_text)(entries, total, limit);
	return true;
}

static void list_available_text(const GPtrArray *offers)
{
	terminal_print(stdout, STYLE_BOLD, "%-12s  %-24s  %s\n", "KERNEL", "PACKAGE VERSION",
		       "FROM");
	for (guint i = 0; i < offers->len; i++) {
		const struct kernel_offer *offer = offers->pdata[i];

		terminal_print(stdout, STYLE_PLAIN, "%-12s  %-24s  %s%s%s\n", offer->spec,
			       offer->version, offer->suite ? "Debian " : "the host's apt sources",
			       offer->suite ?: "", offer->is_latest ? " (latest)" : "");
	}
}

static void list_available_json(const GPtrArray *offers)
{
	g_autoptr(json_t) list = json_array();

	for (guint i = 0; i < offers->len; i++) {
		const struct kernel_offer *offer = offers->pdata[i];

		json_array_append_new(list, json_pack("{ss, so, ss?, sb}", "kernel", offer->spec,
						      "version", json_text(offer->version), "suite",
						      offer->suite, "latest", offer->is_latest));
	}
	json_print(stdout, json_pack("{sO}", "available", list));
}

static bool list_available(const struct options *options, GError **error)
{
	g_autoptr(GPtrArray) offers = kernel_list_available(options->kernel.arch, error);

	if (offers)
		(cli_output_format() == FORMAT_JSON ? list_available_json :
						      list_available_text)(offers);
	return offers;
}

static bool prune(const struct options *options, GError **error)
{
	const struct kernel_request *named = &options->kernel;
	guint64 freed, left;

	/* Someone who names a kernel does not expect to lose all the others. */
	if (named->spec || named->profile || named->fragments || named->builtin_dirs ||
	    !arch_is_host(named->arch))
		return fail(
			error, STATUS_USAGE,
			"kernel prune empties the whole cache, so it takes no options that name a kernel\nTo keep what was used last, lower MODLAB_CACHE_LIMIT instead.");
	if (!cache_usage_trim(0, &freed, &left, error))
		return false;
	terminal_print(stdout, STYLE_PLAIN, "Freed %.1f MB; %.1f MB is in use by other runs\n",
		       (double)freed / 1e6, (double)left / 1e6);
	return true;
}

static int run_kernel(const struct options *options, char **args, GError **error)
{
	const char *action = args[0] ?: "";
	bool is_path = g_str_equal(action, "path");

	if (g_strv_length(args) > (is_path ? 2U : 1U))
		fail(error, STATUS_USAGE,
		     "kernel %s takes no '%s'\nA kernel is named with --kernel.", action,
		     args[is_path ? 2 : 1]);
	else if (cli_output_format() == FORMAT_JSON && !g_str_equal(action, "list"))
		fail(error, STATUS_USAGE, "only kernel list has --format json");
	else if (wants_available && !g_str_equal(action, "list"))
		fail(error, STATUS_USAGE, "only kernel list has --available");
	else if (wants_available)
		list_available(options, error);
	else if (is_path)
		print_path(options, args[1], error);
	else if (g_str_equal(action, "build"))
		build(options, error);
	else if (g_str_equal(action, "list"))
		list(options, error);
	else if (g_str_equal(action, "prune"))
		prune(options, error);
	else
		fail(error, STATUS_USAGE,
		     "kernel takes build, list, prune or path\nSee `modlab kernel --help`.");
	return STATUS_OK;
}

static const struct command kernel_command = {
	.name = "kernel",
	.order = 120,
	.arguments = "build|list|prune|path PART",
	.summary = "Fetch, build, list and prune cached kernels",
	.examples = "  modlab kernel build --kernel lab --profile debug\n"
		    "  modlab kernel build --kernel ~/linux --config extra.config\n"
		    "  modlab kernel list\n"
		    "  modlab kernel list --available\n"
		    "  modlab kernel prune\n"
		    "  make -C \"$(modlab kernel path build)\" M=\"$PWD\"\n",
	.shared = OPTIONS_KERNEL | OPTIONS_BUILTIN,
	.formats = FORMAT_TEXT | FORMAT_JSON,
	.options = kernel_options,
	.run = run_kernel,
};
COMMAND(kernel_command);
