// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/base/key.h"

#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

#include "scripts/lib/base/fs.h"

#define KEY_DIGITS 24

GChecksum *key_new(void)
{
	return g_checksum_new(G_CHECKSUM_SHA256);
}

void key_add_data(GChecksum *key, const void *data, size_t size)
{
	/* The length keeps "ab", "c" apart from "a", "bc". */
	g_checksum_update(key, (const guchar *)&size, sizeof(size));
	if (size)
		g_checksum_update(key, data, (gssize)size);
}

void key_add(GChecksum *key, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	key_add_data(key, text, strlen(text));
}

void key_add_strings(GChecksum *key, const char *const *strings)
{
	key_add(key, "%u", strings ? g_strv_length((char **)strings) : 0);
	for (; strings && *strings; strings++)
		key_add_data(key, *strings, strlen(*strings));
}

void key_add_stat(GChecksum *key, const char *path)
{
	struct stat info;

	if (stat(path, &info))
		key_add(key, "%s absent", path);
	else
		key_add(key, "%s %ju %jd %jd.%ld", path, (uintmax_t)info.st_ino,
			(intmax_t)info.st_size, (intmax_t)info.st_ctim.tv_sec,
			info.st_ctim.tv_nsec);
}

static bool add_file(GChecksum *key, const char *path, GError **error)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);

	if (!file)
		return false;
	key_add_data(key, g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
	return true;
}

static bool is_build_product(const char *name)
{
	static const char *const suffixes[] = { ".o", ".ko", ".mod", ".mod.c", ".cmd", ".order" };

	for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++)
		if (g_str_has_suffix(name, suffixes[i]))
			return true;
	return false;
}

bool key_add_content(GChecksum *key, const char *path, GError **error)
{
	g_autoptr(GPtrArray) names = NULL;

	if (!g_file_test(path, G_FILE_TEST_IS_DIR))
		return add_file(key, path, error);
	names = fs_list_tree(path, error);
	if (!names)
		return false;
	for (guint i = 0; i < names->len; i++) {
		const char *name = names->pdata[i];
		g_autofree char *file = g_build_filename(path, name, NULL);

		if (is_build_product(name) || !g_file_test(file, G_FILE_TEST_IS_REGULAR))
			continue;
		key_add(key, "%s", name);
		if (!add_file(key, file, error))
			return false;
	}
	return true;
}

char *key_finish(GChecksum *key)
{
	return g_strndup(g_checksum_get_string(key), KEY_DIGITS);
}
