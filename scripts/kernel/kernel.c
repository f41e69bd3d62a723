// SPDX-License-Identifier: GPL-2.0
#include "scripts/kernel/kernel.h"

#include <string.h>
#include <unistd.h>

#include "scripts/base/compiler.h"
#include "scripts/base/key.h"
#include "scripts/base/progress.h"
#include "scripts/kernel/config.h"
#include "scripts/kernel/private.h"
#include "scripts/kernel/profile.h"
#include "scripts/kernel/toolchain.h"
#include "scripts/kernel/usage.h"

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

/* Each architecture has an option that is its name in capitals. */
static bool is_for(const struct kernel *kernel, const struct arch *arch)
{
	g_autofree char *option = g_ascii_strup(arch->name, -1);

	return kernel_config(kernel, option);
}

bool kernel_load_config(struct kernel *kernel, GError **error)
{
	GHashTable *config = kernel->private->config;
	GHashTableIter options;
	char *name, *value;

	if (g_hash_table_size(config))
		return true;
	if (!config_read(config, kernel->config_path, error))
		return false;
	g_hash_table_iter_init(&options, config);
	while (g_hash_table_iter_next(&options, NULL, (void **)&value)) {
		if (g_str_equal(value, "n"))
			g_hash_table_iter_remove(&options);
		else if (*value == '"')
			g_hash_table_iter_replace(&options, g_shell_unquote(value, NULL));
	}
	g_hash_table_iter_init(&options, config);
	while (!is_for(kernel, kernel->arch) &&
	       g_hash_table_iter_next(&options, (void **)&name, NULL)) {
		g_autofree char *lower = g_ascii_strdown(name, -1);

		kernel->arch = arch_find(lower, NULL) ?: kernel->arch;
	}
	return true;
}

const char *kernel_config(const struct kernel *kernel, const char *option)
{
	return config_lookup(kernel->private->config, option);
}

/* The value of LLVM= with which to build modules for a kernel that came ready made. */
static char *llvm_for(const struct kernel *kernel)
{
	const char *version = kernel_config(kernel, "CLANG_VERSION");
	g_autofree char *clang = NULL;
	g_autofree char *found = NULL;

	if (!kernel_config(kernel, "CC_IS_CLANG"))
		return NULL;
	clang = g_strdup_printf("clang-%d", (int)g_ascii_strtoll(version ?: "", NULL, 10) / 10000);
	found = g_find_program_in_path(clang);
	return g_strdup(g_getenv("LLVM") ?: found ? strchr(clang, '-') : "1");
}

static char **ready_made_make_args(const struct kernel *kernel)
{
	g_autofree char *usual = arch_tool_prefix(kernel->arch);
	g_autofree char *llvm = llvm_for(kernel);
	const char *prefix = g_getenv("CROSS_COMPILE");

	if (!is_for(kernel, kernel->arch))
		return g_new0(char *, 1);
	return toolchain_make_args(kernel->arch, prefix && *prefix ? prefix : usual, llvm);
}

/* Debian's headers call the compiler that built the kernel. All others call the usual one. */
static char *compiler_for_modules(const struct kernel *kernel)
{
	g_autofree char *variables = existing_path("%s/" DEBIAN_VARIABLES, kernel->build_dir ?: "");
	const char *version = kernel_config(kernel, "CC_VERSION_TEXT");

	if (variables && version)
		return g_strndup(version, strcspn(version, " "));
	return toolchain_compiler(kernel->make_args);
}

static void fill_in_the_rest(struct kernel *kernel)
{
	/* Entered through PVH, a kernel with KASAN resets before it has a console. */
	bool enters_elf = kernel->arch->boots_elf && kernel->vmlinux &&
			  kernel_config(kernel, "PVH") && !kernel_config(kernel, "KASAN");

	kernel->fast_image = g_strdup(enters_elf ? kernel->vmlinux : kernel->image);
	if (!kernel->image)
		kernel->image = g_strdup(kernel->fast_image);
	if (!kernel->make_args)
		kernel->make_args = ready_made_make_args(kernel);
	if (!kernel->compiler)
		kernel->compiler = compiler_for_modules(kernel);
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

static bool needs_building(const struct kernel_request *request)
{
	return request->profile || request->fragments || request->builtin_dirs ||
	       request->builtin_lab;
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

/* Sets *@was_damaged if it failed with a damaged cache entry, which is then discarded. */
static struct kernel *try_to_open(const struct kernel_request *request, bool *was_damaged,
				  GError **error)
{
	g_autoptr(kernel) kernel = g_new0(struct kernel, 1);

	kernel->name = g_strdup(request->spec ?: needs_building(request) ? "lab" : "distro");
	kernel->arch = request->arch;
	kernel->private = g_new0(struct kernel_private, 1);
	kernel->private->config = config_new();
	kernel->private->held = g_ptr_array_new_with_free_func((GDestroyNotify)cache_release);
	if (!spec_open(kernel, request, error) || !kernel_load_config(kernel, error)) {
		*was_damaged = !request->cached_only && !kernel_verify(kernel, NULL);
		return NULL;
	}
	fill_in_the_rest(kernel);
	return usage_keep_to_limit(error) ? g_steal_pointer(&kernel) : NULL;
}

struct kernel *kernel_open(const struct kernel_request *request, GError **error)
{
	bool was_damaged = false;
	struct kernel *kernel = try_to_open(request, &was_damaged, error);

	if (!was_damaged)
		return kernel;
	progress_note("Part of the cache is damaged, so it is made afresh");
	g_clear_error(error);
	return try_to_open(request, &was_damaged, error);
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

/* The link to the host is all that the guest can load before it has one. */
static gboolean is_met(void *option, void *wanted, void *data)
{
	const struct kernel *kernel = data;
	const char *value = kernel_config(kernel, option);

	return value &&
	       (*value == 'y' || (g_str_has_prefix(option, "VIRTIO_") && kernel->modules_dir));
}

bool kernel_check_bootable(const struct kernel *kernel, GError **error)
{
	g_autoptr(GHashTable) needs = NULL;
	g_autofree char *missing = NULL;

	if (!is_for(kernel, kernel->arch))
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
	needs = harness_needs(kernel->arch, error);
	if (!needs)
		return false;
	g_hash_table_foreach_remove(needs, is_met, (void *)kernel);
	missing = config_format(needs);
	return !*missing ||
	       fail(error, STATUS_UNTESTABLE,
		    "%s lacks options that a guest needs:\n%sRebuild it with them, or give --kernel its source tree.",
		    kernel->name, missing);
}
