// SPDX-License-Identifier: GPL-2.0
/* Reads the state of a running kernel from files that any user can read. */
#include "scripts/tools/explain/target.h"

#include <libkmod.h>
#include <unistd.h>

#include "scripts/lib/base/args.h"
#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/text.h"

/* Returns an empty string if the file cannot be read. */
static char *read_text(const char *root, const char *name)
{
	g_autofree char *path = g_build_filename(root, name, NULL);
	char *text = fs_read_text(path, NULL);

	return text ? g_strstrip(text) : g_strdup("");
}

/* A line starts with the name, and ends with any taints in brackets. */
static void read_loaded(struct explain_target *target)
{
	g_autofree char *text = read_text(target->root, "proc/modules");

	text_for_each_line(line, text)
		g_hash_table_insert(target->loaded, g_strndup(line, strcspn(line, " ")),
				    g_strdup(strrchr(line, '(') ?: ""));
}

static void read_switches(struct explain_target *target)
{
	g_autofree char *disabled = read_text(target->root, "proc/sys/kernel/modules_disabled");
	g_autofree char *enforced =
		read_text(target->root, "sys/module/module/parameters/sig_enforce");
	g_autofree char *lockdown = read_text(target->root, "sys/kernel/security/lockdown");

	if (*disabled == '1')
		target->modules_disabled = "kernel.modules_disabled";
	if (*enforced == 'Y' && !target->enforcement)
		target->enforcement = "/sys/module/module/parameters/sig_enforce";
	if (*lockdown && !strstr(lockdown, "[none]") && !target->lockdown)
		target->lockdown = "/sys/kernel/security/lockdown; Secure Boot turns that on";
}

static void read_modprobe_blacklist(struct explain_target *target)
{
	g_autofree char *etc = g_build_filename(target->root, "etc/modprobe.d", NULL);
	g_autofree char *run = g_build_filename(target->root, "run/modprobe.d", NULL);
	g_autofree char *local = g_build_filename(target->root, "usr/local/lib/modprobe.d", NULL);
	g_autofree char *lib = g_build_filename(target->root, "lib/modprobe.d", NULL);
	struct kmod_ctx *context =
		kmod_new(target->kernel->modules_dir, ARGV(etc, run, local, lib));
	struct kmod_config_iter *entries = context ? kmod_config_get_blacklists(context) : NULL;

	while (entries && kmod_config_iter_next(entries))
		g_hash_table_insert(target->modprobe_blacklist,
				    g_strdup(kmod_config_iter_get_key(entries)), NULL);
	if (entries)
		kmod_config_iter_free_iter(entries);
	kmod_unref(context);
}

struct explain_target *explain_target_live(const struct kernel *kernel, const char *root,
					   const char *append, GError **error)
{
	g_autofree char *booted = read_text(root, "proc/cmdline");
	struct explain_target *target = explain_target_new(kernel, booted, error);

	if (!target)
		return NULL;
	target->root = g_strdup(root);
	if (append)
		explain_target_boot(target, append);
	read_switches(target);
	read_loaded(target);
	read_modprobe_blacklist(target);
	return target;
}

enum sysfs_presence explain_target_has_sysfs_folder(const struct explain_target *target,
						    const char *name)
{
	g_autofree char *folder = NULL;

	if (!target->root)
		return explain_index_find_built_in(&target->index, name);
	if (g_hash_table_contains(target->loaded, name))
		return PRESENCE_NO;
	folder = g_build_filename(target->root, "sys/module", name, NULL);
	return access(folder, F_OK) ? PRESENCE_NO : PRESENCE_YES;
}

/* A line is "ADDRESS TYPE __ksymtab_NAME", then "\t[MODULE]" unless it is the kernel's own. */
GHashTable *explain_target_live_exports(const struct explain_target *target)
{
	static const char marker[] = " __ksymtab_";
	GHashTable *exports = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_autofree char *text = target->root ? read_text(target->root, "proc/kallsyms") : NULL;

	for (const char *next = text; next && (next = strstr(next, marker));) {
		const char *name = next + strlen(marker), *owner = "";

		next = name + strcspn(name, "\t\n");
		if (g_str_has_prefix(next, "\t["))
			owner = next + 2;
		g_hash_table_insert(exports, g_strndup(name, next - name),
				    g_strndup(owner, strcspn(owner, "]\n")));
	}
	return exports;
}
