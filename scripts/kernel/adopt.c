// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <unistd.h>

#include "scripts/base/fs.h"
#include "scripts/base/key.h"
#include "scripts/base/process.h"
#include "scripts/base/progress.h"
#include "scripts/kernel/image.h"
#include "scripts/kernel/private.h"
#include "scripts/kernel/usage.h"

struct adoption {
	const struct kernel *kernel;
	GPtrArray *modules; /* of an output folder: the .ko files, relative to it */
	char *makefile; /* the text that the headers' Makefile needs to have; NULL if it has it */
};

bool index_modules(const char *base, const char *release, GError **error)
{
	const struct process depmod = {
		.argv = ARGV("depmod", "--config", "/dev/null", "--basedir", base, release),
	};

	return process_check(&depmod, NULL, error);
}

/* Links @to/@prefix/NAME to @from/NAME for each of @names. */
static bool link_files(const char *from, const GPtrArray *names, const char *to, const char *prefix,
		       GError **error)
{
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *target = g_build_filename(from, names->pdata[i], NULL);
		g_autofree char *link = g_build_filename(to, prefix, names->pdata[i], NULL);
		g_autofree char *parent = g_path_get_dirname(link);

		if (!fs_make_dir(parent, error))
			return false;
		if (symlink(target, link))
			return fail_errno(error, STATUS_UNTESTABLE, "cannot create %s", link);
	}
	return true;
}

/* Links those entries of @from that match the regular expression @pattern. */
static bool link_entries(const char *from, const char *pattern, const char *to, GError **error)
{
	g_autoptr(GPtrArray) names = fs_list_dir(from, error);

	for (guint i = names ? names->len : 0; i--;)
		if (!g_regex_match_simple(pattern, names->pdata[i], G_REGEX_RAW, 0))
			g_ptr_array_remove_index(names, i);
	return names && fs_make_dir(to, error) && link_files(from, names, to, "", error);
}

/* modules.order names them as .o files since 6.2, and as .ko files before. */
static GPtrArray *built_modules_of(const char *output_dir)
{
	g_autofree char *path = g_build_filename(output_dir, "modules.order", NULL);
	GPtrArray *modules = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *text = NULL;
	char *rest, *line;

	g_file_get_contents(path, &text, NULL, NULL);
	for (rest = text; (line = strsep(&rest, "\n"));)
		if (strrchr(line, '.'))
			g_ptr_array_add(modules,
					g_strdup_printf("%.*s.ko", (int)(strrchr(line, '.') - line),
							line));
	return modules;
}

static bool lacks_indexes(const struct kernel *kernel)
{
	g_autofree char *index = existing_path("%s/modules.dep.bin", kernel->modules_dir ?: "");

	return kernel->output_dir || (kernel->modules_dir && !index);
}

static bool lay_out_modules(const struct adoption *adoption, const char *dir, GError **error)
{
	const struct kernel *kernel = adoption->kernel;
	g_autofree char *to = g_build_filename(dir, "lib/modules", kernel->release, NULL);
	bool ok;

	progress_update("indexing the modules of %s", kernel->release);
	/* depmod would write through a link to an index, so none of those is linked. */
	if (kernel->output_dir)
		ok = link_entries(kernel->output_dir, "^modules\\.builtin(\\.modinfo)?$", to,
				  error) &&
		     link_files(kernel->output_dir, adoption->modules, to, "kernel", error);
	else
		ok = link_entries(
			kernel->modules_dir,
			"^(?!modules\\.|build$|source$)|^modules\\.(order|builtin(\\.modinfo)?)$",
			to, error);
	ok = ok && index_modules(dir, kernel->release, error);
	progress_done();
	return ok;
}

/*
 * The Makefile of an output folder, and that of Debian's headers, includes the source's by an
 * absolute path. Returns it with the path that holds now, or NULL if nothing has moved.
 */
static char *relocated_makefile(const struct kernel *kernel, const char *root)
{
	g_autoptr(GRegex) regex =
		g_regex_new("^include (/.*)/Makefile$", G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
	g_autofree char *path = g_build_filename(kernel->build_dir, "Makefile", NULL);
	g_autoptr(GMatchInfo) match = NULL;
	g_autofree char *text = NULL;
	g_autofree char *old = NULL;
	g_autofree char *now = NULL;
	GString *makefile;

	if (!g_file_get_contents(path, &text, NULL, NULL) || !g_regex_match(regex, text, 0, &match))
		return NULL;
	old = g_match_info_fetch(match, 1);
	now = kernel->source_dir ? g_strdup(kernel->source_dir) : g_build_filename(root, old, NULL);
	if (g_str_equal(old, now) || access(now, F_OK))
		return NULL;
	makefile = g_string_new(text);
	g_string_replace(makefile, old, now, 0);
	return g_string_free(makefile, FALSE);
}

static bool shadow_headers(const struct adoption *adoption, const char *dir, GError **error)
{
	g_autofree char *shadow = g_build_filename(dir, "headers", NULL);
	g_autofree char *makefile = g_build_filename(shadow, "Makefile", NULL);

	return link_entries(adoption->kernel->build_dir, "^(?!Makefile$)", shadow, error) &&
	       g_file_set_contents(makefile, adoption->makefile, -1, error);
}

static bool find_config(const struct kernel *kernel, const char *dir, GError **error)
{
	g_autofree char *unpacked = existing_path("%s/vmlinux", dir);
	g_autofree char *config = g_build_filename(dir, "config", NULL);
	const char *carrier = kernel->private->is_running ? "/proc/config.gz" :
			      unpacked			  ?:
							    kernel->image;

	return (carrier && image_extract_config(carrier, config)) ||
	       fail(error, STATUS_UNTESTABLE,
		    "cannot find the configuration of the kernel %s\nPut it in boot/config-%s, or give --kernel another kernel.",
		    kernel->release, kernel->release);
}

static bool fill(const char *dir, void *data, GError **error)
{
	const struct adoption *adoption = data;
	const struct kernel *kernel = adoption->kernel;
	g_autofree char *vmlinux = g_build_filename(dir, "vmlinux", NULL);

	return usage_label(dir, kernel->name, error) &&
	       (kernel->vmlinux || !kernel->image || image_unpack(kernel->image, vmlinux, error)) &&
	       (kernel->config_path || find_config(kernel, dir, error)) &&
	       (!lacks_indexes(kernel) || lay_out_modules(adoption, dir, error)) &&
	       (!adoption->makefile || shadow_headers(adoption, dir, error));
}

static void add_file_in(GChecksum *key, const char *dir, const char *name)
{
	g_autofree char *path = dir ? g_build_filename(dir, name, NULL) : NULL;

	key_add_stat(key, path ?: "");
}

static char *entry_name(const struct adoption *adoption)
{
	const struct kernel *kernel = adoption->kernel;
	g_autoptr(GChecksum) key = key_new();

	key_add(key, "%s %s", kernel->release, adoption->makefile ?: "");
	add_file_in(key, kernel->image, NULL);
	add_file_in(key, kernel->vmlinux, NULL);
	add_file_in(key, kernel->config_path, NULL);
	add_file_in(key, kernel->modules_dir, NULL);
	add_file_in(key, kernel->build_dir, "Module.symvers");
	for (guint i = 0; adoption->modules && i < adoption->modules->len; i++)
		add_file_in(key, kernel->output_dir, adoption->modules->pdata[i]);
	return key_finish(key);
}

/* Replaces @path by @dir/@name if there is such a thing. */
static void prefer(char **path, const char *dir, const char *name)
{
	char *ours = existing_path("%s/%s", dir, name);

	if (ours) {
		g_free(*path);
		*path = ours;
	}
}

bool adopt_kernel(struct kernel *kernel, const char *root, GError **error)
{
	g_autoptr(GPtrArray) modules = kernel->output_dir ? built_modules_of(kernel->output_dir) :
							    NULL;
	g_autofree char *makefile = kernel->build_dir ? relocated_makefile(kernel, root) : NULL;
	struct adoption adoption = { .kernel = kernel, .modules = modules, .makefile = makefile };
	g_autofree char *modules_dir = g_build_filename("lib/modules", kernel->release, NULL);
	const char *dir;

	kernel->id = entry_name(&adoption);
	dir = kernel_hold(kernel, cache_get("adopted", kernel->id, fill, &adoption, error));
	if (!dir)
		return false;
	prefer(&kernel->vmlinux, dir, "vmlinux");
	prefer(&kernel->config_path, dir, "config");
	prefer(&kernel->modules_dir, dir, modules_dir);
	prefer(&kernel->build_dir, dir, "headers");
	return true;
}
