// SPDX-License-Identifier: GPL-2.0
#include "scripts/kernel/kernel.h"

#include <string.h>
#include <unistd.h>

#include "scripts/kernel/config.h"
#include "scripts/kernel/private.h"
#include "scripts/kernel/tree.h"

const char *kernel_hold(struct kernel *kernel, struct cache_entry *entry)
{
	if (!entry)
		return NULL;
	g_ptr_array_add(kernel->private->held, entry);
	return entry->path;
}

char *existing_path(const char *format, ...)
{
	g_autofree char *path = NULL;
	va_list args;

	va_start(args, format);
	path = g_strdup_vprintf(format, args);
	va_end(args);
	return access(path, F_OK) ? NULL : g_steal_pointer(&path);
}

static bool load_config(struct kernel *kernel, GError **error)
{
	GHashTableIter options;
	char *value;

	if (!config_read(kernel->private->config, kernel->config_path, error))
		return false;
	g_hash_table_iter_init(&options, kernel->private->config);
	while (g_hash_table_iter_next(&options, NULL, (void **)&value)) {
		if (g_str_equal(value, "n"))
			g_hash_table_iter_remove(&options);
		else if (*value == '"')
			g_hash_table_iter_replace(&options, g_shell_unquote(value, NULL));
	}
	return true;
}

const char *kernel_config(const struct kernel *kernel, const char *option)
{
	return g_hash_table_lookup(kernel->private->config, option);
}

static bool find_kernel(struct kernel *kernel, const struct kernel_request *request, GError **error)
{
	g_auto(GStrv) parts = g_strsplit(kernel->name, ":", 2);

	if (!g_strcmp0(parts[0], "distro"))
		return distro_open(kernel, request, parts[1], error);
	if (!g_strcmp0(parts[0], "lab"))
		return build_lab(kernel, request, parts[1], error);
	if (tree_is_kernel_source(kernel->name))
		return build_tree(kernel, request, kernel->name, error);
	return fail(error, STATUS_USAGE, "there is no kernel '%s'", kernel->name);
}

struct kernel *kernel_open(const struct kernel_request *request, GError **error)
{
	g_autoptr(kernel) kernel = g_new0(struct kernel, 1);

	kernel->name = g_strdup(request->spec ?: "distro");
	kernel->arch = request->arch;
	kernel->private = g_new(struct kernel_private, 1);
	kernel->private->config = config_new();
	kernel->private->held = g_ptr_array_new_with_free_func((GDestroyNotify)cache_release);
	if (!find_kernel(kernel, request, error) || !load_config(kernel, error))
		return NULL;
	if (!kernel->headers_id)
		kernel->headers_id = g_strdup(kernel->id);
	if (!kernel->make_args)
		kernel->make_args = g_new0(char *, 1);
	if (kernel->arch->boots_elf && kernel->vmlinux && kernel_config(kernel, "PVH"))
		kernel->fast_image = g_strdup(kernel->vmlinux);
	else
		kernel->fast_image = g_strdup(kernel->image);
	return g_steal_pointer(&kernel);
}

void kernel_close(struct kernel *kernel)
{
	if (!kernel)
		return;
	g_free(kernel->name);
	g_free(kernel->id);
	g_free(kernel->headers_id);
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
	g_free(kernel->private);
	g_free(kernel);
}

/* What the guest's agent cannot do without. Its link to the host may come as modules. */
static const struct {
	const char *option;
	bool may_be_module;
} harness_needs[] = {
	{ .option = "BINFMT_ELF" },
	{ .option = "BLK_DEV_INITRD" },
	{ .option = "DEVTMPFS" },
	{ .option = "MODULES" },
	{ .option = "PCI" },
	{ .option = "PRINTK" },
	{ .option = "PROC_FS" },
	{ .option = "SYSFS" },
	{ .option = "TTY" },
	{ .option = "VIRTIO_CONSOLE", .may_be_module = true },
	{ .option = "VIRTIO_PCI", .may_be_module = true },
};

bool kernel_check_bootable(const struct kernel *kernel, GError **error)
{
	g_autoptr(GString) missing = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(harness_needs); i++) {
		const char *value = kernel_config(kernel, harness_needs[i].option);

		if (!value || (*value == 'm' && !harness_needs[i].may_be_module))
			g_string_append_printf(missing, "  CONFIG_%s=y\n", harness_needs[i].option);
	}
	if (missing->len)
		return fail(error, STATUS_UNTESTABLE,
			    "%s lacks options that a guest needs:\n%sRebuild it with them.",
			    kernel->name, missing->str);
	return true;
}
