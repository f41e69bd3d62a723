// SPDX-License-Identifier: GPL-2.0
/* The file holds the number of rows, the offset of each row, and then the rows as strings. */
#include "scripts/tools/explain/lookup.h"

#include <string.h>

static int compare_keys(const void *a, const void *b, void *data)
{
	return strcmp(a, b);
}

GTree *explain_lookup_rows_new(void)
{
	return g_tree_new_full(compare_keys, NULL, g_free, (GDestroyNotify)g_byte_array_unref);
}

static void append_field(GByteArray *row, const char *text)
{
	g_byte_array_append(row, (const guint8 *)text, strlen(text) + 1);
}

void explain_lookup_add(GTree *rows, const char *key, const char *const *fields)
{
	GByteArray *row;

	if (g_tree_lookup(rows, key))
		return;
	row = g_byte_array_new();
	append_field(row, key);
	for (; *fields; fields++)
		append_field(row, *fields);
	g_tree_insert(rows, g_strdup(key), row);
}

bool explain_lookup_write(GTree *rows, const char *dir, const char *name, GError **error)
{
	g_autofree char *path = g_build_filename(dir, name, NULL);
	g_autoptr(GByteArray) file = g_byte_array_new();
	guint32 count = g_tree_nnodes(rows);
	size_t slot = 0;

	g_byte_array_set_size(file, (count + 1) * sizeof(count));
	memcpy(file->data, &count, sizeof(count));
	for (GTreeNode *node = g_tree_node_first(rows); node; node = g_tree_node_next(node)) {
		const GByteArray *row = g_tree_node_value(node);
		guint32 offset = file->len;

		memcpy(file->data + ++slot * sizeof(offset), &offset, sizeof(offset));
		g_byte_array_append(file, row->data, row->len);
	}
	return g_file_set_contents(path, (const char *)file->data, file->len, error);
}

GMappedFile *explain_lookup_open(const char *dir, const char *name, GError **error)
{
	g_autofree char *path = g_build_filename(dir, name, NULL);

	return g_mapped_file_new(path, FALSE, error);
}

const char *explain_lookup_find(GMappedFile *table, const char *key)
{
	const char *file = g_mapped_file_get_contents(table);
	const guint32 *words = (const void *)file;
	guint32 low = 0, high = words[0];

	while (low < high) {
		guint32 middle = low + (high - low) / 2;
		const char *row = file + words[middle + 1];
		int order = strcmp(key, row);

		if (!order)
			return explain_lookup_field(row, 1);
		if (order < 0)
			high = middle;
		else
			low = middle + 1;
	}
	return NULL;
}

const char *explain_lookup_field(const char *field, unsigned int count)
{
	while (count--)
		field += strlen(field) + 1;
	return field;
}
