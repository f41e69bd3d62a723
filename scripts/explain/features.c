// SPDX-License-Identifier: GPL-2.0
/* Stable kernels take checks from newer ones, so each is looked for, by the message that it logs. */
#include "scripts/explain/index.h"

#include "scripts/ko/ko.h"

/* Every loader has this one, unless the kernel was built without printk. */
#define ANY_LOADER "Invalid ELF header magic"

#define STRUCT_SIZE_CHECK "section size must match the kernel's built struct module size"

/* The source counts first, then the image, and last the version. */
static const struct probe {
	const char *file;
	const char *code;
	const char *message;
	bool message_gone; /* the feature came when the message went */
	const char *since;
} probes[FEATURE_COUNT] = {
	[FEATURE_MODULE_SECTIONS] = { .message = STRUCT_SIZE_CHECK, .since = "6.4" },
	[FEATURE_EARLY_NAME] = {
		.file = "kernel/module/main.c",
		.code = "early_mod_check(",
		.message = STRUCT_SIZE_CHECK,
		.since = "6.4",
	},
	[FEATURE_ALL_SECTION_NAMES] = {
		.message = "Invalid ELF section hdr(type",
		.message_gone = true,
		.since = "6.13",
	},
	[FEATURE_STRING_TABLE_TYPES] = { .message = "Invalid ELF section name table type" },
	[FEATURE_SYMBOL_SECTIONS] = { .message = "has an invalid section index" },
	[FEATURE_SYMBOL_NAMES] = { .message = "symbol name out of bounds", .since = "6.13" },
	[FEATURE_SYSFS_ERRORS] = {
		.file = "kernel/module/sysfs.c",
		.code = "= add_sect_attrs(",
		.since = "6.12",
	},
	[FEATURE_CRC_REQUIRED] = {
		.file = "kernel/module/version.c",
		.code = "pr_warn(\"%s: no symbol version",
		.message = "(debian-kernel@lists.debian.org)",
	},
	[FEATURE_CRC_OPTIONAL] = {
		.file = "kernel/module/version.c",
		.code = "pr_warn_once(\"%s: no symbol version",
	},
};

static bool image_has(const struct ko *image, const char *text)
{
	return memmem(image->data, image->size, text, strlen(text));
}

static bool has_feature(const struct probe *probe, const struct kernel *kernel,
			const struct ko *image)
{
	if (probe->file && kernel->source_dir) {
		g_autofree char *path = g_build_filename(kernel->source_dir, probe->file, NULL);
		g_autofree char *code = NULL;

		if (g_file_get_contents(path, &code, NULL, NULL))
			return strstr(code, probe->code);
	}
	if (probe->message && image)
		return image_has(image, probe->message) != probe->message_gone;
	return probe->since && strverscmp(kernel->release, probe->since) >= 0;
}

unsigned int features_probe(const struct kernel *kernel, const struct ko *image)
{
	unsigned int features = 0;

	if (image && !image_has(image, ANY_LOADER))
		image = NULL;
	for (int i = 0; i < FEATURE_COUNT; i++)
		if (has_feature(&probes[i], kernel, image))
			features |= 1U << i;
	return features;
}
