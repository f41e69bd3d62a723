// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/kernel/seed.h"

#include <stdio.h>
#include <unistd.h>

#include "scripts/lib/base/cache.h"
#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/kernel/stale.h"
#include "scripts/lib/kernel/tree.h"

#define OUTPUT WORKSPACE_LINKS "/" TREE_OUTPUT

static bool has(const char *dir, const char *name)
{
	g_autofree char *path = g_build_filename(dir, name, NULL);

	return !access(path, F_OK);
}

/* Only objtool's .cmd files hold absolute paths. Rebuilding objtool would rebuild every object. */
static bool readdress_tools(const char *output, const char *from, const char *to, GError **error)
{
	g_autofree char *tools = g_build_filename(output, "tools", NULL);
	g_autoptr(GPtrArray) names = fs_list_tree(tools, NULL);

	for (guint i = 0; names && i < names->len; i++) {
		g_autofree char *path = g_build_filename(tools, names->pdata[i], NULL);
		g_autoptr(GString) record = NULL;
		g_autofree char *text = NULL;

		if (!g_str_has_suffix(path, ".cmd"))
			continue;
		if (!g_file_get_contents(path, &text, NULL, error))
			return false;
		record = g_string_new(text);
		g_string_replace(record, from, to, 0);
		if (!g_file_set_contents(path, record->str, -1, error))
			return false;
	}
	return true;
}

/* The tree is moved into place last, so that a copy which was cut short counts for nothing. */
static bool copy_workspace(const char *from, const char *to, GError **error)
{
	g_autofree char *copy = g_build_filename(to, "seed", NULL);
	g_autofree char *output = g_build_filename(copy, TREE_OUTPUT, NULL);
	g_autofree char *links = g_build_filename(to, WORKSPACE_LINKS, NULL);
	const struct process copy_tree = {
		.argv = ARGV("cp", "--archive", "--reflink=auto", WORKSPACE_LINKS, copy),
		.cwd = from,
	};

	if (!fs_remove_tree(copy, error))
		return false;
	if (!process_check(&copy_tree, NULL, error))
		return false;
	if (!readdress_tools(output, from, to, error))
		return false;
	if (!kernel_stale_copy(from, to, error))
		return false;
	return !rename(copy, links) ||
	       fail_errno(error, STATUS_UNTESTABLE, "cannot create %s", links);
}

bool kernel_seed_workspace(const char *dir, const char *const *names, GError **error)
{
	for (const char *const *name = names + 1; *name && !has(dir, WORKSPACE_LINKS); name++) {
		g_autoptr(cache_entry) seed = NULL;

		if (g_str_equal(*name, names[0]) || !cache_last_used(WORKSPACE_KIND, *name))
			continue;
		seed = cache_workspace(WORKSPACE_KIND, *name, error);
		if (!seed)
			return false;
		if (has(seed->path, OUTPUT "/vmlinux") && kernel_stale_is_settled(seed->path))
			return copy_workspace(seed->path, dir, error);
	}
	return true;
}
