// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/apt/toolchain.h"

#include <string.h>

#include "scripts/lib/apt/package.h"
#include "scripts/lib/apt/relocate.h"
#include "scripts/lib/base/compiler.h"
#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/process.h"

#define ROOT_DIR "toolchain"

char *apt_toolchain_package(const struct arch *arch, unsigned int major)
{
	if (arch_is_host(arch))
		return g_strdup_printf("gcc-%u", major);
	return g_strdelimit(g_strdup_printf("gcc-%u-%s", major, arch->triplet), "_", '-');
}

char *apt_toolchain_program_in(const char *entry, const char *program)
{
	return g_build_filename(entry, ROOT_DIR, "usr/bin", program, NULL);
}

char *apt_toolchain_prefix_in(const char *entry, const struct arch *arch)
{
	g_autofree char *prefix = g_strconcat(arch->triplet, "-", NULL);

	return apt_toolchain_program_in(entry, prefix);
}

/*
 * GCC looks for the assembler and the linker in its own folders first, and then on PATH, where it
 * would find the host's. A cross compiler's packages have these links already.
 */
static bool link_binutils(const char *root, const struct arch *arch, GError **error)
{
	for (const char *const *tool = ARGV("as", "ld"); *tool; tool++) {
		g_autofree char *target = g_strdup_printf("../../bin/%s-%s", arch->triplet, *tool);
		g_autofree char *link =
			g_build_filename(root, "usr", arch->triplet, "bin", *tool, NULL);

		if (!fs_remove_tree(link, error))
			return false;
		if (!fs_make_link(target, link, error))
			return false;
	}
	return true;
}

/* The script makes "gcc" take the C library from the entry, not from the host. */
static bool write_gcc_script(const char *entry, const struct arch *arch, unsigned int major,
			     GError **error)
{
	g_autofree char *prefix = apt_toolchain_prefix_in(entry, arch);
	g_autofree char *path = g_strconcat(prefix, "gcc", NULL);
	g_autofree char *script = g_strdup_printf("#!/bin/sh\nexec %s-%u --sysroot=%s/" ROOT_DIR
						  " \"$@\"\n",
						  path, major, entry);

	return g_file_set_contents_full(path, script, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0755,
					error);
}

bool apt_toolchain_install(const struct apt *apt, const char *const *packages,
			   const struct arch *arch, unsigned int major, const char *entry,
			   GError **error)
{
	g_autofree char *root = g_build_filename(entry, ROOT_DIR, NULL);

	if (!apt_unpack_with_dependencies(apt, packages, root, error))
		return false;
	if (!apt_relocate_programs(entry, root, error))
		return false;
	if (!link_binutils(root, arch, error))
		return false;
	return write_gcc_script(entry, arch, major, error);
}

/* The request's words are the guest's architecture, the compiler's package and the C library's. */
static bool install_for_guest(const struct package_request *request, struct apt *apt,
			      const GPtrArray *packages, const char *dir, GError **error)
{
	return apt_toolchain_install(apt, request->words + 1, arch_find(request->words[0], NULL),
				     TOOLCHAIN_GCC_C23, dir, error);
}

static bool choose_compiler(const struct package_request *request, struct apt *apt,
			    GPtrArray *packages, GError **error)
{
	return apt_package_add_named(apt, ARGV(request->words[1]), packages, error);
}

static struct cache_entry *fetch_for_guest(const struct arch *arch, GError **error)
{
	g_autofree char *compiler = apt_toolchain_package(arch, TOOLCHAIN_GCC_C23);
	g_autofree char *libc = arch_is_host(arch) ?
					g_strdup("libc6-dev") :
					g_strdup_printf("libc6-dev-%s-cross", arch->debian);
	const struct package_request request = {
		.cache_kind = "toolchain",
		.noun = "compiler",
		.revision = 1,
		.arch = arch_find(NULL, NULL),
		.words = ARGV(arch->name, compiler, libc),
		.in_any_suite = true,
		.choose = choose_compiler,
		.fill = install_for_guest,
	};

	return apt_package_get(&request, error);
}

const char *apt_toolchain_prefix(const struct arch *arch, unsigned int oldest_gcc, GError **error)
{
	g_autofree char *hosts = arch_tool_prefix(arch);
	g_autofree char *gcc = g_strconcat(hosts, "gcc", NULL);
	g_autofree char *installed = g_find_program_in_path(gcc);
	g_autoptr(GMutexLocker) locked = NULL;
	g_autofree char *prefix = NULL;
	struct cache_entry *entry;
	static GData *fetched; /* the entries, which stay held, by architecture */
	static GMutex lock;

	if (installed && (!oldest_gcc || compiler_find(gcc)->gcc_major >= oldest_gcc))
		return g_intern_string(hosts);
	locked = g_mutex_locker_new(&lock);
	entry = g_datalist_get_data(&fetched, arch->name) ?: fetch_for_guest(arch, error);
	if (!entry) {
		g_prefix_error(error, "there is no %s of version %u or later on PATH, and ", gcc,
			       TOOLCHAIN_GCC_C23);
		return NULL;
	}
	g_datalist_set_data(&fetched, arch->name, entry);
	prefix = apt_toolchain_prefix_in(entry->path, arch);
	return g_intern_string(prefix);
}

char **apt_toolchain_make_args(const struct arch *arch, const char *prefix, const char *llvm)
{
	const char *integrated_as = g_getenv("LLVM_IAS");
	struct args variables = {};

	args_add_printf(&variables, "ARCH=%s", arch->kbuild);
	if (*prefix)
		args_add_printf(&variables, "CROSS_COMPILE=%s", prefix);
	if (llvm && *llvm)
		args_add_printf(&variables, "LLVM=%s", llvm);
	if (integrated_as && *integrated_as)
		args_add_printf(&variables, "LLVM_IAS=%s", integrated_as);
	return args_finish(&variables);
}

/* LLVM= is 1, a folder that ends in a slash, or a suffix that starts with a dash. */
char *apt_toolchain_compiler(char **make_args)
{
	const char *prefix = g_environ_getenv(make_args, "CROSS_COMPILE");
	const char *llvm = g_environ_getenv(make_args, "LLVM");

	if (!llvm)
		return g_strconcat(prefix ?: "", "gcc", NULL);
	return g_strconcat(g_str_has_suffix(llvm, "/") ? llvm : "", "clang",
			   *llvm == '-' ? llvm : "", NULL);
}
