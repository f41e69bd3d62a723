// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/explain/target.h"

#include "scripts/lib/base/args.h"
#include "scripts/tools/explain/arguments.h"

static GHashTable *string_table_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void explain_target_free(struct explain_target *target)
{
	if (!target)
		return;
	ko_keyring_free(target->keyring);
	explain_index_close(&target->index);
	g_hash_table_unref(target->modprobe_blacklist);
	g_hash_table_unref(target->initcall_blacklist);
	g_hash_table_unref(target->loaded);
	g_strfreev(target->blacklist);
	g_free(target->root);
	g_free(target);
}

static void add_names(GHashTable *set, const char *list)
{
	g_auto(GStrv) names = g_strsplit(list, ",", -1);

	for (char **name = names; *name; name++)
		g_hash_table_insert(set, g_strdup(*name), NULL);
}

int explain_target_bool(const struct explain_target *target, const char *value)
{
	return explain_argument_bool(value, target_has(target, DIFFERENCE_BOOLEAN_ENABLE_DISABLE));
}

static void apply_argument(struct explain_target *target, const struct kernel_argument *argument)
{
	const char *value = argument->value;

	if (explain_argument_is(argument, "nomodule") && explain_target_bool(target, value) >= 0) {
		target->modules_disabled = explain_target_bool(target, value) ? "nomodule" : NULL;
	} else if (explain_argument_is(argument, "module.sig_enforce") &&
		   explain_target_bool(target, value) > 0) {
		target->enforcement = "module.sig_enforce";
	} else if (explain_argument_is(argument, "lockdown") && value &&
		   g_strv_contains(ARGV("integrity", "confidentiality"), value)) {
		target->lockdown = "lockdown= on the command line";
	} else if (explain_argument_is(argument, "module_blacklist") && value) {
		g_strfreev(target->blacklist);
		target->blacklist = g_strsplit(value, ",", -1);
	} else if (explain_argument_is(argument, "modprobe.blacklist") && value) {
		g_autofree char *names = g_strdelimit(g_strdup(value), "-", '_');

		add_names(target->modprobe_blacklist, names);
	} else if (explain_argument_is(argument, "initcall_blacklist") && value &&
		   target_config(target, "KALLSYMS")) {
		add_names(target->initcall_blacklist, value);
	} else if (explain_argument_is(argument, "sysctl.kernel.modules_disabled") &&
		   !g_strcmp0(value, "1") && target_config(target, "PROC_SYSCTL")) {
		target->modules_disabled = "sysctl.kernel.modules_disabled";
	}
}

/* Unless it starts early, lockdown works only if it is on the list of security modules. */
static bool can_lock_down(const struct explain_target *target, const char *security_modules)
{
	return target_config(target, "SECURITY_LOCKDOWN_LSM") &&
	       (target_config(target, "SECURITY_LOCKDOWN_LSM_EARLY") ||
		strstr(security_modules ?: "", "lockdown"));
}

void explain_target_boot(struct explain_target *target, const char *cmdline)
{
	const char *security_modules = target_config(target, "LSM");
	g_autofree char *copy = g_strdup(cmdline);
	struct kernel_argument argument;

	if (target_config(target, "MODULE_SIG_FORCE"))
		target->enforcement = "CONFIG_MODULE_SIG_FORCE";
	if (target_config(target, "LOCK_DOWN_KERNEL_FORCE_INTEGRITY") ||
	    target_config(target, "LOCK_DOWN_KERNEL_FORCE_CONFIDENTIALITY"))
		target->lockdown = "its configuration";
	for (char *rest = copy; explain_argument_next(&rest, &argument);) {
		apply_argument(target, &argument);
		if (explain_argument_is(&argument, "lsm") && argument.value)
			security_modules = argument.value;
	}
	if (!can_lock_down(target, security_modules))
		target->lockdown = NULL;
}

struct explain_target *explain_target_new(const struct kernel *kernel, const char *append,
					  GError **error)
{
	g_autoptr(explain_target) target = g_new0(struct explain_target, 1);
	g_autofree char *cmdline =
		g_strjoin(" ", kernel_option(kernel, "CMDLINE") ?: "", append, NULL);

	target->kernel = kernel;
	target->machine = ko_machine(kernel->arch->elf_machine);
	target->loaded = string_table_new();
	target->modprobe_blacklist = string_table_new();
	target->initcall_blacklist = string_table_new();
	target->blacklist = g_new0(char *, 1);
	explain_target_boot(target, cmdline);
	return explain_index_open(&target->index, kernel, error) ? g_steal_pointer(&target) : NULL;
}

static struct ko_keyring *open_keyring(const struct explain_index *index)
{
	g_autofree char *journal = g_build_filename(index->entry->path, "verified", NULL);
	struct ko_keyring *keyring =
		ko_keyring_find((void *)g_mapped_file_get_contents(index->keys),
				g_mapped_file_get_length(index->keys));

	ko_keyring_keep_journal(keyring, journal);
	return keyring;
}

/* The keyring is made on demand, because parsing it takes longer than checking a module. */
const struct ko_keyring *explain_target_keyring(const struct explain_target *target)
{
	struct ko_keyring **keyring = (struct ko_keyring **)&target->keyring;

	if (g_once_init_enter(keyring))
		g_once_init_leave(keyring, open_keyring(&target->index));
	return *keyring;
}

const char *explain_exporter(const struct explain_target *target, const char *symbol)
{
	struct provided_symbol provided;

	if (!explain_index_find_export(&target->index, symbol, &provided))
		return NULL;
	return provided.owner ?: "vmlinux";
}
