// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "scripts/cli/command.h"
#include "scripts/lib/base/args.h"
#include "scripts/lib/base/fs.h"
#include "scripts/lib/modbuild/module.h"
#include "scripts/lib/report/terminal.h"

static char *output_dir;

static const GOptionEntry build_options[] = {
	{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &output_dir,
	  "Put the .ko files in this folder (default: the current one)", "DIR" },
	{},
};

/* If modlab put a .ko in the module's folder, the user's make would take it as up to date. */
static bool check_argument(const char *module, GError **error)
{
	g_autofree char *here = realpath(".", NULL);
	g_autofree char *path = realpath(module, NULL);

	if (g_file_test(module, G_FILE_TEST_IS_REGULAR) && !g_str_has_suffix(module, ".c"))
		return fail(error, STATUS_USAGE,
			    "%s is not a module's source\nName a .c file or a module's folder.",
			    module);
	if (!output_dir && path && !g_strcmp0(here, path))
		return fail(
			error, STATUS_USAGE,
			"the current folder is the module's folder, and modlab does not write there by default\nName a folder for the .ko files with -o.");
	return true;
}

/* Returns the files of all @builds, each once, or fails if two different ones have one name. */
static GPtrArray *list_files(const GPtrArray *builds, GError **error)
{
	g_autoptr(GHashTable)
		by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GPtrArray) files = g_ptr_array_new();

	for (guint i = 0; i < builds->len; i++) {
		const struct module_build *build = builds->pdata[i];

		for (guint k = 0; k < build->files->len; k++) {
			char *file = build->files->pdata[k];
			g_autofree char *name = g_path_get_basename(file);
			const char *earlier = g_hash_table_lookup(by_name, name);

			if (earlier && !g_str_equal(earlier, file)) {
				fail(error, STATUS_USAGE,
				     "two of the modules are called %s\nBuild each into a folder of its own.",
				     name);
				return NULL;
			}
			if (g_hash_table_insert(by_name, g_steal_pointer(&name), file))
				g_ptr_array_add(files, file);
		}
	}
	if (!files->len)
		fail(error, STATUS_USAGE,
		     "what you named is built into the kernel, and has no .ko");
	return files->len ? g_steal_pointer(&files) : NULL;
}

static void print_warnings(const GPtrArray *builds)
{
	for (guint i = 0; i < builds->len; i++) {
		const struct module_build *build = builds->pdata[i];

		for (guint k = 0; k < build->files->len; k++) {
			g_autofree char *messages =
				modbuild_messages(build, build->files->pdata[k]);

			if (messages)
				terminal_print(stderr, STYLE_PLAIN, "%s\n", messages);
		}
	}
}

static bool build_and_copy(const struct options *options, char **modules, GError **error)
{
	const struct module_options how = { .jobs = options->kernel.jobs };
	g_autoptr(kernel) kernel = kernel_open(&options->kernel, error);
	g_autoptr(GPtrArray) builds = NULL;
	g_autoptr(GPtrArray) files = NULL;

	if (kernel)
		builds = modbuild_all(kernel, ARGV_OF(modules), &how, error);
	if (builds)
		files = list_files(builds, error);
	if (!files)
		return false;
	print_warnings(builds);
	for (guint i = 0; i < files->len; i++) {
		g_autofree char *name = g_path_get_basename(files->pdata[i]);
		g_autofree char *path = g_build_filename(output_dir ?: "", name, NULL);

		if (!fs_copy_file(files->pdata[i], path, error))
			return false;
		terminal_print(stdout, STYLE_PLAIN, "%s\n", path);
	}
	return true;
}

static int run_build(const struct options *options, char **args, GError **error)
{
	if (!*args) {
		fail(error, STATUS_USAGE,
		     "build needs a module\nName a .c file or a module's folder.");
		return STATUS_USAGE;
	}
	if (output_dir && g_file_test(output_dir, G_FILE_TEST_IS_REGULAR)) {
		fail(error, STATUS_USAGE, "-o takes a folder, and %s is a file", output_dir);
		return STATUS_USAGE;
	}
	for (char **module = args; *module; module++)
		if (!check_argument(*module, error))
			return STATUS_USAGE;
	return build_and_copy(options, args, error) ? STATUS_OK : STATUS_FAILED;
}

static const struct command build_command = {
	.name = "build",
	.order = 35,
	.arguments = "MODULE...",
	.summary = "Compile modules for any kernel, and write their .ko files",
	.examples = "  modlab build hello.c\n"
		    "  modlab build my-driver/ --kernel distro:latest -o out\n"
		    "  modlab build my-driver/ --arch arm64 -o out/arm64\n",
	.shared = OPTIONS_KERNEL,
	.options = build_options,
	.run = run_build,
};
COMMAND(build_command);
