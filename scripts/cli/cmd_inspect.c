// SPDX-License-Identifier: GPL-2.0
#include "scripts/cli/command.h"
#include "scripts/cli/view/inspection.h"
#include "scripts/lib/base/process.h"
#include "scripts/tools/inspect/inspect.h"

static gboolean wanted[PART_COUNT];

#define PART(name, part, help) { name, 0, 0, G_OPTION_ARG_NONE, &wanted[part], help, NULL }

/* These are in the order of enum inspection_part. */
static const GOptionEntry inspect_options[PART_COUNT + 1] = {
	PART("modinfo", PART_MODINFO, "Show all tags, with their writers and readers"),
	PART("entry", PART_ENTRY, "Show init_module, cleanup_module and __this_module"),
	PART("devices", PART_DEVICES, "Show the device tables and their aliases"),
	PART("exports", PART_EXPORTS, "Show the exported symbols"),
	PART("imports", PART_IMPORTS, "Show the imported symbols"),
	PART("params", PART_PARAMS, "Show the parameters"),
	PART("sections", PART_SECTIONS, "Show all sections, and whether they stay in memory"),
	PART("signature", PART_SIGNATURE, "Show the signature"),
	PART("initcalls", PART_INITCALLS, "Show a kernel's initcall table"),
	PART("builtin", PART_BUILTIN, "Show a kernel's built-in modules, with their tags"),
};

/* Looks for the kernel that @ko was built for, in the cache and on the host. It fetches nothing. */
static struct kernel *find_own_kernel(const struct options *options, const struct ko *ko)
{
	const char *vermagic = ko_modinfo(ko, "vermagic") ?: "";
	g_autofree char *release = g_strndup(vermagic, strcspn(vermagic, " "));
	g_auto(GStrv) numbers = g_strsplit(release, ".", 3);
	g_autofree char *packaged = NULL;
	struct kernel_request request = options->kernel;

	if (g_strv_length(numbers) < 3)
		return NULL;
	packaged = g_strdup_printf("distro:%s.%s", numbers[0], numbers[1]);
	request.cached_only = true;
	for (const char *const *spec = ARGV("distro", packaged, "host"); *spec; spec++) {
		g_autoptr(kernel) kernel = NULL;

		request.spec = *spec;
		kernel = kernel_open(&request, NULL);
		if (kernel && g_str_equal(kernel->release, release))
			return g_steal_pointer(&kernel);
	}
	return NULL;
}

static json_t *describe_module(const struct options *options, const struct ko *ko, GError **error)
{
	bool named = options->kernel.spec || options->kernel.profile || options->kernel.fragments;
	g_autoptr(kernel) kernel = NULL;
	g_autoptr(explain_target) target = NULL;

	if (!ko_check_module(ko, error))
		return NULL;
	kernel = named ? kernel_open(&options->kernel, error) : find_own_kernel(options, ko);
	if (kernel)
		target = explain_target_new(kernel, NULL, named ? error : NULL);
	return target || !named ? inspect_module(ko, target) : NULL;
}

static json_t *describe(const struct options *options, const char *path, GError **error)
{
	bool is_dir = g_file_test(path, G_FILE_TEST_IS_DIR);
	g_autofree char *dir = is_dir ? g_strdup(path) : g_path_get_dirname(path);
	g_autofree char *file = g_build_filename(path, is_dir ? "vmlinux" : NULL, NULL);
	g_autoptr(ko_file) ko = NULL;

	if (is_dir && !g_file_test(file, G_FILE_TEST_EXISTS))
		return inspect_kernel(NULL, dir, error);
	ko = ko_open(file, error);
	if (!ko)
		return NULL;
	if (ko->header.e_type == ET_EXEC || ko->header.e_type == ET_DYN)
		return inspect_kernel(ko, dir, error);
	return describe_module(options, ko, error);
}

static int inspect(const struct options *options, char **args, GError **error)
{
	g_autoptr(json_t) inspection = NULL;
	unsigned int chosen = 0;
	bool is_module;

	if (g_strv_length(args) != 1)
		return fail(
			error, STATUS_USAGE,
			"inspect takes one .ko file, vmlinux or build folder\nFor example: modlab inspect hello.ko");
	inspection = describe(options, args[0], error);
	if (!inspection)
		return STATUS_USAGE;
	is_module = json_object_get(inspection, "modinfo");
	for (int part = 0; part < PART_COUNT; part++) {
		bool for_module = part < PART_INITCALLS;

		if (wanted[part] && for_module != is_module)
			return fail(error, STATUS_USAGE, "--%s is for a %s, and %s is not one",
				    inspect_options[part].long_name,
				    is_module ? "kernel" : "module", args[0]);
		chosen |= (unsigned int)wanted[part] << part;
	}
	if (cli_output_format() == FORMAT_JSON)
		json_print(stdout, g_steal_pointer(&inspection));
	else
		cli_inspection_print(stdout, inspection, chosen);
	return STATUS_OK;
}

static const struct command inspect_command = {
	.name = "inspect",
	.order = 60,
	.arguments = "FILE",
	.summary = "Show what the macros left in a .ko or a vmlinux",
	.examples = "  modlab inspect hello.ko\n"
		    "  modlab inspect --imports --kernel host driver.ko.zst\n"
		    "  modlab inspect --initcalls ~/linux/build\n",
	.shared = OPTIONS_KERNEL,
	.formats = FORMAT_TEXT | FORMAT_JSON,
	.options = inspect_options,
	.run = inspect,
};
COMMAND(inspect_command);
