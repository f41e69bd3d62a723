// SPDX-License-Identifier: GPL-2.0
/* Warns if firmware that a module declares is missing. The loader itself does not check this. */
#include "scripts/tools/explain/check.h"

static bool firmware_in(const struct explain_target *target, const char *dir, const char *name)
{
	static const struct {
		const char *suffix;
		const char *option;
	} forms[] = {
		{ .suffix = "", .option = "MODULES" },
		{ .suffix = ".xz", .option = "FW_LOADER_COMPRESS_XZ" },
		{ .suffix = ".zst", .option = "FW_LOADER_COMPRESS_ZSTD" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
		g_autofree char *path = g_strconcat(dir, "/", name, forms[i].suffix, NULL);

		if (target_config(target, forms[i].option) && g_file_test(path, G_FILE_TEST_EXISTS))
			return true;
	}
	return false;
}

/* Lists the folders that the kernel searches for firmware, and then those of the request. */
static void list_firmware_dirs(const struct examined_module *module, struct args *dirs)
{
	const struct kernel *kernel = module->target->kernel;

	if (kernel->modules_dir) {
		g_autofree char *top =
			g_canonicalize_filename("../../firmware", kernel->modules_dir);

		args_add(dirs, top);
		args_add_printf(dirs, "%s/%s", top, kernel->release);
		args_add_printf(dirs, "%s/updates", top);
		args_add_printf(dirs, "%s/updates/%s", top, kernel->release);
	}
	args_add_all(dirs, module->request->firmware);
}

void explain_check_firmware(const struct examined_module *module)
{
	const char *built_in = target_config(module->target, "EXTRA_FIRMWARE") ?: "";
	g_auto(args) dirs = {};
	const struct ko_tag *tag;

	ko_for_each(tag, module->ko->tags) {
		bool found;

		/* A name with a wildcard stands for files that only some boards need. */
		if (!g_str_equal(tag->key, "firmware") || strchr(tag->value, '*'))
			continue;
		if (!dirs.count)
			list_firmware_dirs(module, &dirs);
		found = strstr(built_in, tag->value);
		for (size_t i = 0; !found && i < dirs.count; i++)
			found = firmware_in(module->target, dirs.words[i], tag->value);
		if (!found)
			verdict_warn(
				module->verdict, CAUSE_FIRMWARE,
				"it declares the firmware %s, which this kernel's /lib/firmware lacks",
				tag->value);
	}
}
