// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/gdb/session.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/ko/edit.h"
#include "scripts/lib/modbuild/module.h"
#include "scripts/lib/staging/stage.h"
#include "scripts/tools/gdb/script.h"

#define CACHE_KIND "gdb"

/* Removes the folder of each session that has ended, however it ended. */
static void sweep(void)
{
	g_autofree char *dir = g_build_filename(cache_root(), CACHE_KIND, NULL);
	g_autoptr(GPtrArray) names = fs_list_dir(dir, NULL);

	for (guint i = 0; names && i < names->len; i++)
		if (!strchr(names->pdata[i], '.'))
			(void)cache_evict(CACHE_KIND, names->pdata[i], NULL);
}

struct gdb_session *gdb_session_new(GError **error)
{
	g_autoptr(debug_session) session = g_new0(struct gdb_session, 1);
	g_autofree char *name = g_strdup_printf("%d", getpid());

	sweep();
	session->folder = cache_workspace(CACHE_KIND, name, error);
	if (!session->folder)
		return NULL;
	session->socket = g_build_filename(session->folder->path, "socket", NULL);
	session->script = g_build_filename(session->folder->path, "init", NULL);
	if (strlen(session->socket) >= sizeof((struct sockaddr_un){}.sun_path) ||
	    strchr(session->socket, '\n')) {
		fail(error, STATUS_UNTESTABLE,
		     "%s cannot be a socket's path\nSet XDG_CACHE_HOME to a shorter one.",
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
	sweep();
	g_free(session->socket);
	g_free(session->script);
	g_free(session);
}

/* The address in the line of /proc/kallsyms that ends in @name, or 0. */
static guint64 find_address(const char *kallsyms, const char *name)
{
	g_autofree char *ending = g_strdup_printf(" %s\n", name);
	const char *line = strstr(kallsyms, ending);

	if (!line)
		return 0;
	while (line > kallsyms && line[-1] != '\n')
		line--;
	return g_ascii_strtoull(line, NULL, 16);
}

static bool find_hooks(struct vm *guest, struct gdb_facts *facts, GError **error)
{
	g_autofree char *lines = NULL;

	if (!vm_shell(
		    guest,
		    "grep -m 3 -E ' (parse_args|do_init_module|free_module)$' /proc/kallsyms || true",
		    &lines, error))
		return false;
	facts->parse_args = find_address(lines, "parse_args");
	facts->do_init_module = find_address(lines, "do_init_module");
	facts->free_module = find_address(lines, "free_module");
	return (facts->parse_args && facts->do_init_module && facts->free_module) ||
	       fail(error, STATUS_UNTESTABLE,
		    "/proc/kallsyms does not tell where parse_args, do_init_module and free_module are\n--gdb needs a kernel with CONFIG_KALLSYMS and CONFIG_MODULES.");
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
 * gdb takes a file in which any section has an address for one that is linked, and then finds no
 * source lines outside .text. Kbuild leaves such addresses, which the loader ignores.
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

/* Staging strips these, and so renumbers their symbols. */
static bool add_demo_modules(const struct gdb_session *session, const struct kernel *target,
			     const struct module_build *demo, GPtrArray *modules, GError **error)
{
	const char *const *paths = (const char *const *)demo->files->pdata;
	const struct stage_request request = { .lab_files = paths };
	g_autoptr(fileset) staged = fileset_new();

	if (!staging_add_modules(target, &request, NULL, staged, error))
		return false;
	for (; *paths; paths++) {
		for (guint i = 0; i < staged->files->len; i++) {
			const struct fileset_file *file = staged->files->pdata[i];

			if (file->source && g_str_has_suffix(file->path, strrchr(*paths, '/')) &&
			    !add_module(session, modules, *paths, file->source, error))
				return false;
		}
	}
	return true;
}

static GPtrArray *list_source_dirs(const char *const *sources, const struct module_build *demo)
{
	GPtrArray *dirs = g_ptr_array_new_with_free_func(g_free);

	for (; sources && *sources; sources++) {
		g_autofree char *path = g_canonicalize_filename(*sources, NULL);

		if (g_file_test(path, G_FILE_TEST_IS_DIR))
			g_ptr_array_add(dirs, g_steal_pointer(&path));
		else if (g_file_test(path, G_FILE_TEST_EXISTS))
			g_ptr_array_add(dirs, g_path_get_dirname(path));
	}
	g_ptr_array_add(dirs, g_strdup(demo->source_dir));
	return dirs;
}

bool gdb_session_prepare(struct gdb_session *session, const struct kernel *target, struct vm *guest,
			 const char *const *files, const char *const *sources, GError **error)
{
	g_autoptr(GPtrArray) modules = g_ptr_array_new_with_free_func(module_free);
	g_autoptr(built_modules) demo = modbuild_lab_set(target, "demo", error);
	g_autoptr(GPtrArray) source_dirs = demo ? list_source_dirs(sources, demo) : NULL;
	struct gdb_facts facts = {
		.socket = session->socket,
		.first_argument = target->arch->first_argument,
		.modules = modules,
		.source_dirs = source_dirs,
	};
	g_autofree char *script = NULL;

	if (!demo || !find_hooks(guest, &facts, error))
		return false;
	find_kernel_symbols(target, &facts);
	for (; files && *files; files++)
		if (!add_module(session, modules, *files, *files, error))
			return false;
	if (!add_demo_modules(session, target, demo, modules, error))
		return false;
	facts.reference = ((struct gdb_module *)modules->pdata[modules->len - 1])->path;
	script = gdb_script(&facts);
	return g_file_set_contents(session->script, script, -1, error);
}
