// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/kernel/kernel.h"

#include <string.h>
#include <unistd.h>

#include "scripts/lib/base/compiler.h"
#include "scripts/lib/base/key.h"
#include "scripts/lib/kernel/config.h"
#include "scripts/lib/kernel/private.h"
#include "scripts/lib/kernel/profile.h"

const char *kernel_hold(struct kernel *kernel, struct cache_entry *entry)
{
	if (!entry)
		return NULL;
	g_ptr_array_add(kernel->private->held, entry);
	return entry->path;
}

char *kernel_existing_path(const char *format, ...)
{
	g_autofree char *path = NULL;
	va_list args;

	va_start(args, format);
	path = g_strdup_vprintf(format, args);
	va_end(args);
	return access(path, F_OK) ? NULL : g_steal_pointer(&path);
}

/* Each architecture has an option that is its name in capitals. */
bool kernel_is_for(const struct kernel *kernel, const struct arch *arch)
{
	g_autofree char *option = g_ascii_strup(arch->name, -1);

	return kernel_option(kernel, option);
}

bool kernel_load_config(struct kernel *kernel, GError **error)
{
	GHashTable *config = kernel->private->config;
	GHashTableIter options;
	char *name, *value;

	if (g_hash_table_size(config))
		return true;
	if (!kernel_config_read(config, kernel->config_path, error))
		return false;
	g_hash_table_iter_init(&options, config);
	while (g_hash_table_iter_next(&options, NULL, (void **)&value)) {
		if (g_str_equal(value, "n"))
			g_hash_table_iter_remove(&options);
		else if (*value == '"')
			g_hash_table_iter_replace(&options, g_shell_unquote(value, NULL));
	}
	g_hash_table_iter_init(&options, config);
	while (!kernel_is_for(kernel, kernel->arch) &&
	       g_hash_table_iter_next(&options, (void **)&name, NULL)) {
		g_autofree char *lower = g_ascii_strdown(name, -1);

		kernel->arch = arch_find(lower, NULL) ?: kernel->arch;
	}
	return true;
}

const char *kernel_option(const struct kernel *kernel, const char *option)
{
	return kernel_config_lookup(kernel->private->config, option);
}

const char *kernel_headers_id(const struct kernel *kernel)
{
	g_autoptr(GChecksum) key = key_new();
	g_autofree char *id = NULL;

	key_add(key, "%s %s", kernel->private->headers_id ?: kernel->id,
		compiler_find(kernel->compiler)->id);
	id = key_finish(key);
	return g_intern_string(id);
}

bool kernel_verify(const struct kernel *kernel, GError **error)
{
	const GPtrArray *held = kernel->private->held;
	g_autofree char *compiler = cache_entry_dir(kernel->compiler ?: "");
	bool ok = true;

	/* All are checked, so that the next run repairs all. */
	for (guint i = 0; i < held->len; i++) {
		const struct cache_entry *entry = held->pdata[i];

		ok &= cache_verify(entry->path, ok ? error : NULL);
		if (!g_strcmp0(entry->path, compiler))
			g_clear_pointer(&compiler, g_free);
	}
	if (compiler)
		ok &= cache_verify(compiler, ok ? error : NULL);
	return ok;
}

void kernel_close(struct kernel *kernel)
{
	if (!kernel)
		return;
	g_free(kernel->name);
	g_free(kernel->id);
	g_free(kernel->compiler);
	g_free(kernel->release);
	g_free(kernel->profile);
	g_free(kernel->image);
	g_free(kernel->fast_image);
	g_free(kernel->vmlinux);
	g_free(kernel->config_path);
	g_free(kernel->build_dir);
	g_free(kernel->output_dir);
	g_strfreev(kernel->make_args);
	g_free(kernel->source_dir);
	g_free(kernel->modules_dir);
	g_free(kernel->signing_key);
	g_hash_table_unref(kernel->private->config);
	g_ptr_array_unref(kernel->private->held);
	g_free(kernel->private->headers_id);
	g_free(kernel->private->unreadable_image);
	g_free(kernel->private);
	g_free(kernel);
}

/* Only the virtio drivers may be modules: the guest loads them before it can reach the host. */
static gboolean is_met(void *option, void *wanted, void *data)
{
	const struct kernel *kernel = data;
	const char *value = kernel_option(kernel, option);

	return value &&
	       (*value == 'y' || (g_str_has_prefix(option, "VIRTIO_") && kernel->modules_dir));
}

bool kernel_check_bootable(const struct kernel *kernel, GError **error)
{
	g_autoptr(GHashTable) needs = NULL;
	g_autofree char *missing = NULL;

	if (!kernel_is_for(kernel, kernel->arch))
		return fail(
			error, STATUS_UNTESTABLE,
			"%s is for an architecture that has no guest\nOnly `modlab explain` and `modlab inspect` work with it.",
			kernel->name);
	if (kernel->private->unreadable_image)
		return fail(
			error, STATUS_UNTESTABLE,
			"you may not read %s\nOn Debian and Ubuntu, --kernel distro unpacks a copy of the packaged kernel without root.\nElsewhere, unpack the kernel's packages into a folder and give --kernel that.",
			kernel->private->unreadable_image);
	if (!kernel->image)
		return fail(error, STATUS_UNTESTABLE,
			    "%s has no image to boot\nBuild %s, or install it as boot/vmlinuz-%s.",
			    kernel->name, kernel->arch->image, kernel->release);
	needs = kernel_options_for_guests(kernel->arch, error);
	if (!needs)
		return false;
	g_hash_table_foreach_remove(needs, is_met, (void *)kernel);
	missing = kernel_config_format(needs);
	return !*missing ||
	       fail(error, STATUS_UNTESTABLE,
		    "%s lacks options that a guest needs:\n%sRebuild it with them, or give --kernel its source tree.",
		    kernel->name, missing);
}
