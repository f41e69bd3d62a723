// SPDX-License-Identifier: GPL-2.0
#include "qemu/host/program.h"

#include "scripts/lib/apt/toolchain.h"
#include "scripts/lib/base/compiler.h"
#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/key.h"
#include "scripts/lib/base/process.h"

#define PROGRAM_FILE "program"

static const char *const compiler_flags[] = {
	"-std=gnu23", "-D_GNU_SOURCE", "-O2", "-static", "-s", "-o", PROGRAM_FILE, NULL,
};

struct program {
	const char *compiler;
	const char *source_dir;
};

static bool compile(const char *dir, void *data, GError **error)
{
	const struct program *program = data;
	g_autoptr(GPtrArray) names = fs_list_dir(program->source_dir, error);
	g_auto(args) argv = {};

	if (!names)
		return false;
	args_add(&argv, program->compiler);
	args_add_all(&argv, compiler_flags);
	for (guint i = 0; i < names->len; i++)
		if (g_str_has_suffix(names->pdata[i], ".c"))
			args_add_printf(&argv, "%s/%s", program->source_dir,
					(char *)names->pdata[i]);
	return process_check(&(struct process){ .argv = argv.words, .cwd = dir }, NULL, error);
}

bool vm_program_add(const struct arch *arch, const char *name, const char *path,
		    struct fileset *files, GError **error)
{
	const char *prefix = apt_toolchain_prefix(arch, TOOLCHAIN_GCC_C23, error);
	g_autofree char *compiler = g_strconcat(prefix ?: "", "gcc", NULL);
	g_autofree char *relative = g_build_filename("qemu/guest", name, NULL);
	g_autofree char *source_dir = fs_data_path(relative);
	struct program program = { .compiler = compiler, .source_dir = source_dir };
	g_autoptr(GChecksum) key = key_new();
	g_autofree char *digest = NULL;
	g_autofree char *binary = NULL;
	struct cache_entry *entry;

	if (!prefix)
		return false;
	key_add(key, "%s %s", arch->name, compiler_find(compiler)->id);
	key_add_strings(key, compiler_flags);
	if (!key_add_content(key, source_dir, error))
		return false;
	digest = key_finish(key);
	entry = cache_get("program", digest, compile, &program, error);
	if (!entry)
		return false;
	binary = g_build_filename(entry->path, PROGRAM_FILE, NULL);
	fileset_add_file(files, path, 0755, binary);
	fileset_hold(files, entry);
	return true;
}
