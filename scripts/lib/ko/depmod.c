// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/ko/depmod.h"

#include <string.h>

bool ko_depmod_open(struct ko_depmod *reader, const char *path, GError **error)
{
	ko_depmod_clear(reader);
	return g_file_get_contents(path, &reader->text, &reader->size, error);
}

void ko_depmod_open_optional(struct ko_depmod *reader, const char *dir, const char *name)
{
	g_autofree char *path = dir ? g_build_filename(dir, name, NULL) : NULL;

	if (!path || !ko_depmod_open(reader, path, NULL))
		ko_depmod_clear(reader);
}

void ko_depmod_clear(struct ko_depmod *reader)
{
	g_free(reader->text);
	g_clear_pointer(&reader->needs, g_ptr_array_unref);
	*reader = (struct ko_depmod){};
}

/* Returns the text up to the next @separator, or NULL at the end of the file. */
static char *next_record(struct ko_depmod *reader, char separator)
{
	char *start, *end;

	if (reader->offset >= reader->size)
		return NULL;
	start = reader->text + reader->offset;
	end = strchrnul(start, separator);
	*end = '\0';
	reader->offset += end - start + 1;
	reader->line++;
	return start;
}

static char *next_line(struct ko_depmod *reader)
{
	for (char *line; (line = next_record(reader, '\n'));)
		if (*g_strchomp(line) && *line != '#')
			return line;
	return NULL;
}

bool ko_depmod_next_module(struct ko_depmod *reader, struct ko_depmod_module *module)
{
	for (char *line; (line = next_line(reader));) {
		const char *path = strsep(&line, ":");

		if (!line || !*path)
			continue;
		if (!reader->needs)
			reader->needs = g_ptr_array_new_null_terminated(1, NULL, TRUE);
		g_ptr_array_set_size(reader->needs, 0);
		/* The file lists the dependencies in the reverse of their load order. */
		for (char *need; (need = strsep(&line, " \t"));)
			if (*need)
				g_ptr_array_insert(reader->needs, 0, need);
		*module = (struct ko_depmod_module){
			.path = path,
			.in_tree = g_str_has_prefix(path, "kernel/"),
			.needs = (const void *)reader->needs->pdata,
			.need_count = reader->needs->len,
		};
		return true;
	}
	return false;
}

bool ko_depmod_next_alias(struct ko_depmod *reader, struct ko_depmod_alias *alias)
{
	static const char keyword[] = "alias ";

	for (char *line; (line = next_line(reader));) {
		char *space = strrchr(line, ' ');

		if (!g_str_has_prefix(line, keyword) || space < line + strlen(keyword))
			continue;
		*space = '\0';
		*alias = (struct ko_depmod_alias){ line + strlen(keyword), space + 1 };
		return true;
	}
	return false;
}

bool ko_depmod_next_path(struct ko_depmod *reader, const char **path)
{
	*path = next_line(reader);
	return *path;
}

bool ko_depmod_next_tag(struct ko_depmod *reader, struct ko_depmod_tag *tag)
{
	for (char *record; (record = next_record(reader, '\0'));) {
		char *dot = record + strcspn(record, ".=");
		char *equals = strchr(dot, '=');

		if (dot == record || *dot != '.' || !equals)
			continue;
		*dot = *equals = '\0';
		*tag = (struct ko_depmod_tag){ record, dot + 1, equals + 1 };
		return true;
	}
	return false;
}
