// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <unistd.h>

#include "scripts/lib/base/cache_usage.h"
#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/key.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/base/progress.h"
#include "scripts/lib/base/text.h"
#include "scripts/lib/kernel/image.h"
#include "scripts/lib/kernel/private.h"

struct adoption {
	struct kernel *kernel;
	GPtrArray *modules; /* the .ko files of a build folder, relative to that folder */
	char *included; /* the folder whose Makefile the headers include, or NULL */
	bool needs_shadow; /* make cannot use the headers where they lie */
};

/* Linux 6.13 and later find their output folder through KBUILD_OUTPUT, older ones in make's own. */
char *kernel_output_makefile(const char *source_dir)
{
	return g_strdup_printf(
		"export KBUILD_OUTPUT := $(realpath $(dir $(lastword $(MAKEFILE_LIST))))\n"
		"include $(realpath %s)/Makefile\n",
		source_dir);
}

bool kernel_index_modules(const char *base, const char *release, GError **error)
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

		if (!fs_make_link(target, link, error))
			return false;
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
	if (!names || !fs_make_dir(to, error))
		return false;
	return link_files(from, names, to, "", error);
}

/* modules.order names the modules as .o files since 6.2, and as .ko files before. */
static GPtrArray *built_modules_of(const char *output_dir)
{
	g_autofree char *path = g_build_filename(output_dir, "modules.order", NULL);
	GPtrArray *modules = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *text = fs_read_text(path, NULL);

	text_for_each_line(line, text)
		if (strrchr(line, '.'))
			g_ptr_array_add(modules,
					g_strdup_printf("%.*s.ko", (int)(strrchr(line, '.') - line),
							line));
	return modules;
}

static bool lacks_indexes(const struct kernel *kernel)
{
	g_autofree char *index =
		kernel_existing_path("%s/modules.dep.bin", kernel->modules_dir ?: "");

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
	ok = ok && kernel_index_modules(dir, kernel->release, error);
	progress_done();
	return ok;
}

/* The Makefile of an output folder, and that of Debian's headers, includes another by its path. */
static void locate_headers(struct adoption *adoption, const char *root)
{
	struct kernel *kernel = adoption->kernel;
	g_autofree char *path = g_build_filename(kernel->build_dir, "Makefile", NULL);
	g_autofree char *text = fs_read_text(path, NULL);
	g_autofree char *old = text_capture("(?m)^include (/.*)/Makefile$", text ?: "");

	if (old) {
		adoption->included = g_strdup(kernel->source_dir) ?:
					     kernel_existing_path("%s%s", root[1] ? root : "", old);
		/* The headers cannot be used without the part that they include. */
		if (!adoption->included && access(old, F_OK)) {
			g_clear_pointer(&kernel->build_dir, g_free);
			return;
		}
	}
	adoption->needs_shadow = (adoption->included && !g_str_equal(old, adoption->included)) ||
				 strpbrk(kernel->build_dir, BAD_FOR_KBUILD);
}

/* The copies are folders that hold links, because make would resolve a link to a folder. */
static bool shadow_headers(const struct adoption *adoption, const char *dir, GError **error)
{
	g_autofree char *headers = g_build_filename(dir, "headers", NULL);
	g_autofree char *included = g_build_filename(dir, "included", NULL);
	g_autofree char *makefile = g_build_filename(headers, "Makefile", NULL);
	g_autofree char *source = g_build_filename(headers, "source", NULL);
	g_autofree char *text = kernel_output_makefile(included);
	const char *original = adoption->kernel->build_dir;

	if (!link_entries(original, "^(?!source$)", headers, error))
		return false;
	if (!fs_make_link(adoption->included ?: original, source, error))
		return false;
	/* The new Makefile is renamed over the link, which leaves the original alone. */
	return !adoption->included || (link_entries(adoption->included, "", included, error) &&
				       g_file_set_contents(makefile, text, -1, error));
}

static bool find_config(const struct kernel *kernel, const char *dir, GError **error)
{
	g_autofree char *unpacked = kernel_existing_path("%s/vmlinux", dir);
	g_autofree char *config = g_build_filename(dir, "config", NULL);
	const char *carrier = kernel->private->is_running ? "/proc/config.gz" :
			      unpacked			  ?:
							    kernel->image;

	return (carrier && kernel_image_extract_config(carrier, config)) ||
	       fail(error, STATUS_UNTESTABLE,
		    "cannot find the configuration of the kernel %s\nPut it in boot/config-%s, or give --kernel another kernel.",
		    kernel->release, kernel->release);
}

static bool fill(const char *dir, void *data, GError **error)
{
	const struct adoption *adoption = data;
	const struct kernel *kernel = adoption->kernel;
	g_autofree char *vmlinux = g_build_filename(dir, "vmlinux", NULL);

	if (!cache_usage_label(dir, kernel->name, error))
		return false;
	if (!kernel->vmlinux && kernel->image &&
	    !kernel_image_unpack(kernel->image, vmlinux, error))
		return false;
	if (!kernel->config_path && !find_config(kernel, dir, error))
		return false;
	if (lacks_indexes(kernel) && !lay_out_modules(adoption, dir, error))
		return false;
	return !adoption->needs_shadow || shadow_headers(adoption, dir, error);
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

	key_add(key, "%s %s", kernel->release, adoption->included ?: "");
	add_file_in(key, kernel->image, NULL);
	add_file_in(key, kernel->vmlinux, NULL);
	add_file_in(key, kernel->config_path, NULL);
	add_file_in(key, kernel->modules_dir, NULL);
	add_file_in(key, kernel->build_dir, "Module.symvers");
	for (guint i = 0; adoption->modules && i < adoption->modules->len; i++)
		add_file_in(key, kernel->output_dir, adoption->modules->pdata[i]);
	return key_finish(key);
}

/* Replaces @path by @dir/@name if that exists. */
static void prefer(char **path, const char *dir, const char *name)
{
	char *ours = kernel_existing_path("%s/%s", dir, name);

	if (ours) {
		g_free(*path);
		*path = ours;
	}
}

bool kernel_adopt(struct kernel *kernel, const char *root, GError **error)
{
	g_autoptr(GPtrArray) modules = kernel->output_dir ? built_modules_of(kernel->output_dir) :
							    NULL;
	g_autofree char *modules_dir = g_build_filename("lib/modules", kernel->release, NULL);
	struct adoption adoption = { .kernel = kernel, .modules = modules };
	const char *dir;

	if (kernel->build_dir)
		locate_headers(&adoption, root);
	kernel->id = entry_name(&adoption);
	dir = kernel_hold(kernel, cache_get("adopted", kernel->id, fill, &adoption, error));
	g_free(adoption.included);
	if (!dir)
		return false;
	prefer(&kernel->vmlinux, dir, "vmlinux");
	prefer(&kernel->config_path, dir, "config");
	prefer(&kernel->modules_dir, dir, modules_dir);
	prefer(&kernel->build_dir, dir, "headers");
	return true;
}
