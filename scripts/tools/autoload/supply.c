// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/autoload/supply.h"

#include "scripts/lib/base/key.h"
#include "scripts/lib/base/text.h"

#define MEMO_KIND "supply"

/* They only bring a device to another bus, so they are no rivals of a user's driver. */
static const char *const transports[] = { "usbhid", "virtio_pci", NULL };

static GPtrArray *list_new(void)
{
	return g_ptr_array_new_null_terminated(1, g_free, TRUE);
}

static char *memo_path(const struct cache_entry *memo)
{
	return g_build_filename(memo->path, "files", NULL);
}

void autoload_supply_init(struct supply *supply, const struct kernel *kernel,
			  const char *experiment)
{
	g_autoptr(GChecksum) key = key_new();
	g_autoptr(cache_entry) memo = NULL;
	g_autofree char *path = NULL;
	g_autofree char *text = NULL;
	g_auto(GStrv) lines = NULL;

	key_add(key, "%s %s %s", kernel->id, kernel->modules_dir ?: "", experiment);
	*supply = (struct supply){ .kernel = kernel, .files = list_new(), .key = key_finish(key) };
	if (!cache_last_used(MEMO_KIND, supply->key))
		return;
	memo = cache_workspace(MEMO_KIND, supply->key, NULL);
	path = memo ? memo_path(memo) : NULL;
	if (!path || !g_file_get_contents(path, &text, NULL, NULL))
		return;
	lines = g_strsplit(text, "\n", -1);
	for (char **line = lines; *line; line++)
		if (g_file_test(*line, G_FILE_TEST_IS_REGULAR))
			g_ptr_array_add(supply->files, g_strdup(*line));
}

static void remember(const struct supply *supply)
{
	g_autoptr(cache_entry) memo = cache_workspace(MEMO_KIND, supply->key, NULL);
	g_autofree char *text = g_strjoinv("\n", (char **)supply->files->pdata);
	g_autofree char *path = memo ? memo_path(memo) : NULL;

	if (path)
		g_file_set_contents(path, text, -1, NULL);
}

void autoload_supply_clear(struct supply *supply)
{
	g_clear_pointer(&supply->files, g_ptr_array_unref);
	g_clear_pointer(&supply->index, autoload_index_free);
	g_clear_pointer(&supply->key, g_free);
}

struct module_index *autoload_supply_index(struct supply *supply)
{
	if (!supply->index) {
		supply->index = autoload_index_new();
		autoload_index_add_dir(supply->index, supply->kernel->modules_dir);
	}
	return supply->index;
}

/* Whether a module that is not the kernel's answers to @modalias. */
static bool is_taken(const struct evidence *evidence, const char *modalias)
{
	const struct lookup lookup = { modalias, NULL, evidence->index, evidence->expected };
	g_autoptr(GPtrArray) matches = autoload_lookup_matches(&lookup);

	for (guint i = 0; i < matches->len; i++) {
		const struct alias *alias = matches->pdata[i];
		const struct indexed_module *module =
			g_hash_table_lookup(evidence->index->modules, alias->module);

		if (evidence->expected->len || (module && module->out_of_tree))
			return true;
	}
	return false;
}

static void add_modules(const struct supply *supply, const struct evidence *evidence,
			const GPtrArray *matches, const char *const *only, GPtrArray *files)
{
	const struct lookup lookup = { .expected = evidence->expected };

	for (guint i = 0; i < matches->len; i++) {
		const char *name = ((struct alias *)matches->pdata[i])->module;
		const struct indexed_module *module =
			g_hash_table_lookup(supply->index->modules, name);

		if (module && (!only || g_strv_contains(only, name)) &&
		    !autoload_lookup_expected(&lookup, name) &&
		    !g_ptr_array_find_with_equal_func(files, module->path, g_str_equal, NULL))
			g_ptr_array_add(files, g_strdup(module->path));
	}
}

static void add_matches(struct supply *supply, const struct evidence *evidence,
			const char *modalias, const char *const *only, GPtrArray *files)
{
	g_autoptr(GPtrArray) in_guest = NULL;
	g_autoptr(GPtrArray) in_kernel = NULL;

	if (is_taken(evidence, modalias))
		return;
	autoload_index_prepare(autoload_supply_index(supply), modalias);
	in_guest = autoload_index_lookup(evidence->index, modalias);
	/* An alias in the guest's modprobe.d comes before those of the kernel's modules. */
	if (in_guest->len && ((struct alias *)in_guest->pdata[0])->source == ALIAS_CONFIG) {
		add_modules(supply, evidence, in_guest, only, files);
		if (evidence->index->kind == MODPROBE_KMOD ||
		    autoload_index_has_all(supply->index, in_guest))
			return;
	}
	in_kernel = autoload_index_lookup(supply->index, modalias);
	add_modules(supply, evidence, in_kernel, only, files);
}

bool autoload_supply_update(struct supply *supply, const struct evidence *evidence)
{
	const struct trace *trace = evidence->trace;
	g_autoptr(GPtrArray) files = list_new();

	for (guint i = 0; i < trace->devices->len; i++) {
		const struct device *device = trace->devices->pdata[i];

		if (device->in_chain && device->modalias)
			add_matches(supply, evidence, device->modalias,
				    evidence->expected->len ? transports : NULL, files);
	}
	for (guint i = 0; i < trace->requests->len; i++)
		add_matches(supply, evidence, trace->requests->pdata[i], NULL, files);
	g_ptr_array_sort(files, text_compare);
	if (g_strv_equal((const char **)files->pdata, (const char **)supply->files->pdata))
		return false;
	g_ptr_array_unref(supply->files);
	supply->files = g_steal_pointer(&files);
	remember(supply);
	return true;
}
