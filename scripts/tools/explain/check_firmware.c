// SPDX-License-Identifier: GPL-2.0
/* The firmware that a module declares, which the loader itself never looks for. */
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

/* Where the kernel's firmware loader looks, then what the request adds. */
static GPtrArray *firmware_places(const struct subject *subject)
{
	const struct explain_target *target = subject->target;
	GPtrArray *places = g_ptr_array_new_with_free_func(g_free);

	if (target->kernel->modules_dir) {
		char *top = g_canonicalize_filename("../../firmware", target->kernel->modules_dir);

		g_ptr_array_add(places, top);
		g_ptr_array_add(places, g_build_filename(top, target->kernel->release, NULL));
		g_ptr_array_add(places, g_build_filename(top, "updates", NULL));
		g_ptr_array_add(places,
				g_build_filename(top, "updates", target->kernel->release, NULL));
	}
	for (const char *const *path = subject->request->firmware; path && *path; path++)
		g_ptr_array_add(places, g_strdup(*path));
	return places;
}

void explain_check_firmware(const struct subject *subject)
{
	const char *built_in = target_config(subject->target, "EXTRA_FIRMWARE") ?: "";
	g_autoptr(GPtrArray) places = NULL;
	const struct ko_tag *tag;

	ko_for_each(tag, subject->ko->tags) {
		bool found;

		/* A pattern names files for some boards only. */
		if (!g_str_equal(tag->key, "firmware") || strchr(tag->value, '*'))
			continue;
		if (!places)
			places = firmware_places(subject);
		found = strstr(built_in, tag->value);
		for (unsigned int i = 0; !found && i < places->len; i++)
			found = firmware_in(subject->target, places->pdata[i], tag->value);
		if (!found)
			verdict_warn(
				subject->verdict, CAUSE_FIRMWARE,
				"it declares the firmware %s, which this kernel's /lib/firmware lacks",
				tag->value);
	}
}
