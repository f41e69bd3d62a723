// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/autoload/supply.h"

#include <stdlib.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/key.h"
#include "scripts/lib/base/text.h"

#define MEMO_KIND "supply"

/* These modules only connect a device to another bus, so a user's driver may need them. */
static const char *const transports[] = { "usbhid", "virtio_pci", NULL };

/* Sets *@memo to the cache entry with the list, and returns the path of the list, or NULL. */
static char *open_memo(const struct module_supply *supply, struct cache_entry **memo)
{
	*memo = cache_workspace(MEMO_KIND, supply->key, NULL);
	return *memo ? g_build_filename((*memo)->path, "files", NULL) : NULL;
}

/* A list that is wrong or missing only costs one more guest, so errors are ignored. */
void autoload_supply_init(struct module_supply *supply, const struct kernel *kernel, GChecksum *key)
{
	g_autoptr(cache_entry) memo = NULL;
	g_autofree char *path = NULL;
	g_autofree char *text = NULL;
	g_auto(args) files = {};

	key_add(key, "%s %s", kernel->id, kernel->modules_dir ?: "");
	*supply = (struct module_supply){ .kernel = kernel, .key = key_finish(key) };
	path = cache_last_used(MEMO_KIND, supply->key) ? open_memo(supply, &memo) : NULL;
	text = path ? fs_read_text(path, NULL) : NULL;
	text_for_each_line(line, text)
		if (g_file_test(line, G_FILE_TEST_IS_REGULAR))
			args_add(&files, line);
	supply->files = args_finish(&files);
}

static void remember(const struct module_supply *supply)
{
	g_autoptr(cache_entry) memo = NULL;
	g_autofree char *path = open_memo(supply, &memo);
	g_autofree char *text = g_strjoinv("\n", supply->files);

	if (path)
		g_file_set_contents(path, text, -1, NULL);
}

void autoload_supply_clear(struct module_supply *supply)
{
	g_clear_pointer(&supply->files, g_strfreev);
	g_clear_pointer(&supply->index, autoload_index_free);
	g_clear_pointer(&supply->key, g_free);
}

void autoload_supply_add_names(const struct module_supply *supply, struct args *names)
{
	for (char **file = supply->files; *file; file++) {
		g_autofree char *name = ko_name_from_path(*file);

		args_add(names, name);
	}
}

struct module_index *autoload_supply_index(struct module_supply *supply)
{
	if (!supply->index) {
		supply->index = autoload_index_new();
		autoload_index_add_dir(supply->index, supply->kernel->modules_dir);
	}
	return supply->index;
}

/* Returns whether one of the user's modules or a demo module matches @modalias. */
static bool is_taken(const struct trace_evidence *evidence, const char *modalias)
{
	const struct alias_lookup lookup = { modalias, NULL, evidence->index, evidence->expected };
	g_autoptr(GPtrArray) matches = autoload_lookup_matches(&lookup);

	for (guint i = 0; i < matches->len; i++) {
		const struct module_alias *alias = matches->pdata[i];
		const struct indexed_module *module =
			g_hash_table_lookup(evidence->index->modules, alias->module);

		if (evidence->expected->len || (module && module->out_of_tree))
			return true;
	}
	return false;
}

static void add_modules(const struct module_supply *supply, const struct trace_evidence *evidence,
			const GPtrArray *matches, const char *const *only, struct args *files)
{
	for (guint i = 0; i < matches->len; i++) {
		const char *name = alias_at(matches, i)->module;
		const struct indexed_module *module =
			g_hash_table_lookup(supply->index->modules, name);

		if (module && (!only || g_strv_contains(only, name)) &&
		    !autoload_find_expected(evidence->expected, name) &&
		    !g_strv_contains(files->words ?: ARGV(), module->path))
			args_add(files, module->path);
	}
}

static void add_matches(struct module_supply *supply, const struct trace_evidence *evidence,
			const char *modalias, const char *const *only, struct args *files)
{
	g_autoptr(GPtrArray) in_guest = NULL;
	g_autoptr(GPtrArray) in_kernel = NULL;

	if (is_taken(evidence, modalias))
		return;
	autoload_index_prepare(autoload_supply_index(supply), modalias);
	in_guest = autoload_index_lookup(evidence->index, modalias);
	/* An alias in the guest's modprobe.d overrides the aliases of the kernel's modules. */
	if (in_guest->len && alias_at(in_guest, 0)->source == ALIAS_CONFIG) {
		add_modules(supply, evidence, in_guest, only, files);
		if (evidence->index->kind == MODPROBE_KMOD ||
		    autoload_index_has_all(supply->index, in_guest))
			return;
	}
	in_kernel = autoload_index_lookup(supply->index, modalias);
	add_modules(supply, evidence, in_kernel, only, files);
}

bool autoload_supply_update(struct module_supply *supply, const struct trace_evidence *evidence)
{
	const struct device_trace *trace = evidence->trace;
	g_auto(args) files = {};

	for (guint i = 0; i < trace->devices->len; i++) {
		const struct traced_device *device = trace->devices->pdata[i];

		if (device->in_chain && device->modalias)
			add_matches(supply, evidence, device->modalias,
				    evidence->expected->len ? transports : NULL, &files);
	}
	for (size_t i = 0; i < trace->requests.count; i++)
		add_matches(supply, evidence, trace->requests.words[i], NULL, &files);
	if (files.count)
		qsort(files.words, files.count, sizeof(*files.words), text_compare);
	if (g_strv_equal(files.words ?: ARGV(), ARGV_OF(supply->files)))
		return false;
	g_strfreev(supply->files);
	supply->files = args_finish(&files);
	remember(supply);
	return true;
}
