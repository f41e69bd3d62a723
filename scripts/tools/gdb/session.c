// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/gdb/session.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "scripts/lib/base/text.h"
#include "scripts/lib/ko/edit.h"
#include "scripts/lib/modbuild/module.h"
#include "scripts/lib/staging/stage.h"
#include "scripts/tools/gdb/script.h"

#define CACHE_KIND "gdb"

struct gdb_session *gdb_session_new(GError **error)
{
	g_autoptr(gdb_session) session = g_new0(struct gdb_session, 1);
	g_autofree char *name = g_strdup_printf("%d", getpid());

	/* This removes the folders of killed sessions. A running session holds its folder. */
	cache_keep_newest(CACHE_KIND, 0);
	session->folder = cache_workspace(CACHE_KIND, name, error);
	if (!session->folder)
		return NULL;
	session->socket = g_build_filename(session->folder->path, "socket", NULL);
	session->script = g_build_filename(session->folder->path, "init", NULL);
	if (strlen(session->socket) >= sizeof((struct sockaddr_un){}.sun_path) ||
	    strchr(session->socket, '\n')) {
		fail(error, STATUS_UNTESTABLE,
		     "%s cannot be the path of a socket\nSet XDG_CACHE_HOME to a shorter path.",
		     session->socket);
		return NULL;
	}
	/* Whoever can connect can make QEMU do anything, with its `monitor` commands. */
	if (chmod(session->folder->path, 0700)) {
		fail_errno(error, STATUS_UNTESTABLE, "cannot make %s private",
			   session->folder->path);
		return NULL;
	}
	return g_steal_pointer(&session);
}

void gdb_session_free(struct gdb_session *session)
{
	g_clear_pointer(&session->folder, cache_release);
	cache_keep_newest(CACHE_KIND, 0);
	g_free(session->socket);
	g_free(session->script);
	g_free(session);
}

/* Returns the address of @name in the text of /proc/kallsyms, or 0. */
static guint64 find_address(const char *kallsyms, const char *name)
{
	g_autofree char *pattern = g_strdup_printf("(\\w+) . %s\n", name);
	g_autofree char *address = text_capture(pattern, kallsyms);

	return g_ascii_strtoull(address ?: "0", NULL, 16);
}

static bool find_hooks(struct vm *guest, struct gdb_facts *facts, GError **error)
{
	const char *grep =
		"grep -m 3 -E ' (parse_args|do_init_module|free_module)$' /proc/kallsyms || true";
	g_autofree char *lines = NULL;

	if (!vm_shell(guest, grep, &lines, error))
		return false;
	facts->parse_args = find_address(lines, "parse_args");
	facts->do_init_module = find_address(lines, "do_init_module");
	facts->free_module = find_address(lines, "free_module");
	return (facts->parse_args && facts->do_init_module && facts->free_module) ||
	       fail(error, STATUS_UNTESTABLE,
		    "/proc/kallsyms lacks the address of parse_args, do_init_module or free_module\n--gdb needs a kernel with CONFIG_KALLSYMS and CONFIG_MODULES.");
}

static void find_kernel_symbols(const struct kernel *target, struct gdb_facts *facts)
{
	g_autoptr(ko_file) vmlinux = target->vmlinux ? ko_open(target->vmlinux, NULL) : NULL;
	const struct ko_symbol *symbol = vmlinux ? ko_symbol(vmlinux, "do_init_module") : NULL;

	if (symbol) {
		facts->vmlinux = target->vmlinux;
		facts->slide = facts->do_init_module - symbol->value;
	}
}

static void module_free(void *data)
{
	struct gdb_module *module = data;

	ko_close(module->loaded);
	g_free(module->path);
	g_free(module);
}

/*
 * Kbuild leaves addresses in some section headers, which the loader ignores. gdb would mistake such
 * a module for a linked program, and would then find no source lines outside .text.
 */
static bool write_for_gdb(const char *from, const char *to, GError **error)
{
	g_autoptr(ko_file) original = ko_open(from, error);
	g_autoptr(ko_edit) edit = original ? ko_edit_new(original, error) : NULL;
	g_autoptr(GByteArray) copy = NULL;

	if (!edit)
		return false;
	for (guint i = 0; i < edit->sections->len; i++)
		((struct ko_edit_section *)edit->sections->pdata[i])->header.sh_addr = 0;
	copy = ko_edit_write(edit, error);
	return copy && g_file_set_contents(to, (const char *)copy->data, copy->len, error);
}

static bool add_module(const struct gdb_session *session, GPtrArray *modules, const char *path,
		       const char *loaded_path, GError **error)
{
	struct gdb_module *module = g_new0(struct gdb_module, 1);

	module->path = g_strdup_printf("%s/%u.ko", session->folder->path, modules->len);
	g_ptr_array_add(modules, module);
	module->loaded = ko_open(loaded_path, error);
	if (!module->loaded || !ko_check_module(module->loaded, error))
		return false;
	return write_for_gdb(path, module->path, error);
}

/* The guest has stripped copies of the demo modules, in which the symbols have other numbers. */
static bool add_demo_modules(const struct gdb_session *session, const struct kernel *target,
			     const struct module_build *demo, GPtrArray *modules, GError **error)
{
	g_autoptr(fileset) staged = fileset_new();
	struct stage_request request = {};
	g_auto(args) files = {};

	for (guint i = 0; i < demo->files->len; i++)
		args_add(&files, demo->files->pdata[i]);
	request.lab_files = files.words;
	if (!staging_add_modules(target, &request, NULL, staged, error))
		return false;
	for (const char **paths = files.words; paths && *paths; paths++) {
		for (guint i = 0; i < staged->files->len; i++) {
			const struct fileset_file *file = staged->files->pdata[i];

			if (file->source && g_str_has_suffix(file->path, strrchr(*paths, '/')) &&
			    !add_module(session, modules, *paths, file->source, error))
				return false;
		}
	}
	return true;
}

static void add_source_dirs(struct args *dirs, const char *const *sources)
{
	for (; sources && *sources; sources++) {
		g_autofree char *path = g_canonicalize_filename(*sources, NULL);
		g_autofree char *parent = g_path_get_dirname(path);

		if (g_file_test(path, G_FILE_TEST_EXISTS))
			args_add(dirs, g_file_test(path, G_FILE_TEST_IS_DIR) ? path : parent);
	}
}

bool gdb_session_prepare(struct gdb_session *session, const struct kernel *target, struct vm *guest,
			 const char *const *files, const char *const *sources, GError **error)
{
	g_autoptr(GPtrArray) modules = g_ptr_array_new_with_free_func(module_free);
	g_autoptr(built_modules) demo = modbuild_lab_set(target, "demo", error);
	g_auto(args) source_dirs = {};
	struct gdb_facts facts = {
		.socket = session->socket,
		.first_argument = target->arch->first_argument,
		.modules = modules,
		.source_dirs = &source_dirs,
	};
	g_autofree char *script = NULL;

	if (!demo || !find_hooks(guest, &facts, error))
		return false;
	find_kernel_symbols(target, &facts);
	add_source_dirs(&source_dirs, sources);
	args_add(&source_dirs, demo->source_dir);
	for (; files && *files; files++)
		if (!add_module(session, modules, *files, *files, error))
			return false;
	if (!add_demo_modules(session, target, demo, modules, error))
		return false;
	facts.reference = ((struct gdb_module *)modules->pdata[modules->len - 1])->path;
	script = gdb_script(&facts);
	return g_file_set_contents(session->script, script, -1, error);
}
