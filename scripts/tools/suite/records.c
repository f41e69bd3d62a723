// SPDX-License-Identifier: GPL-2.0
/*
 * The programs are static and not relocatable, and each architecture in the table lays out a
 * struct needs as the host does. So only the pointers need translating.
 */
#include "scripts/tools/suite/records.h"

#include <gelf.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

static Elf_Data *find_records(Elf *elf)
{
	size_t names;

	if (gelf_getclass(elf) != (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32) ||
	    elf_getshdrstrndx(elf, &names))
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;

		if (gelf_getshdr(section, &header) &&
		    !g_strcmp0(elf_strptr(elf, names, header.sh_name), NEEDS_SECTION))
			return elf_rawdata(section, NULL);
	}
	return NULL;
}

/* Replaces an address in the program with a copy of the string there. */
static bool translate(Elf *elf, const char **text, GStringChunk *strings)
{
	GElf_Addr address = (uintptr_t)*text;

	if (!address)
		return true;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		const char *start;
		Elf_Data *data;

		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_PROGBITS ||
		    address - header.sh_addr >= header.sh_size)
			continue;
		data = elf_rawdata(section, NULL);
		if (!data)
			return false;
		start = (const char *)data->d_buf + (address - header.sh_addr);
		*text = g_string_chunk_insert_len(strings, start,
						  (gssize)strnlen(start, header.sh_addr +
										 header.sh_size -
										 address));
		return true;
	}
	return false;
}

static bool translate_record(Elf *elf, struct needs *needs, GStringChunk *strings)
{
	for (const struct need_field *field = need_fields; field->name; field++) {
		if ((field->type == NEED_TEXT || field->type == NEED_LIST) &&
		    !translate(elf, need_member(needs, field), strings))
			return false;
	}
	return translate(elf, &needs->name, strings);
}

static const char *join_lists(const char *first, const char *second, void *strings)
{
	g_autofree char *joined = g_strjoin(" ", first, second, NULL);

	return g_string_chunk_insert(strings, joined);
}

static GArray *read_cases(Elf *elf, GStringChunk *strings)
{
	g_autoptr(GArray) cases = g_array_new(FALSE, FALSE, sizeof(struct needs));
	Elf_Data *records = find_records(elf);
	struct needs program = {};

	if (!records || records->d_size % sizeof(struct needs))
		return NULL;
	for (size_t offset = 0; offset < records->d_size; offset += sizeof(struct needs)) {
		struct needs needs;

		memcpy(&needs, (const char *)records->d_buf + offset, sizeof(needs));
		if (!translate_record(elf, &needs, strings))
			return NULL;
		if (needs.name)
			g_array_append_val(cases, needs);
		else
			program = needs;
	}
	for (guint i = 0; i < cases->len; i++)
		needs_inherit(&g_array_index(cases, struct needs, i), &program, join_lists,
			      strings);
	return cases->len ? g_steal_pointer(&cases) : NULL;
}

GArray *suite_records_read(const char *program, GStringChunk *strings, GError **error)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new(program, FALSE, error);
	g_autoptr(Elf) elf = NULL;
	GArray *found;

	if (!file)
		return NULL;
	elf_version(EV_CURRENT);
	elf = elf_memory(g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
	found = elf ? read_cases(elf, strings) : NULL;
	if (found)
		return found;
	fail(error, STATUS_UNTESTABLE,
	     "%s.c declares no cases\nWrite them with CASE(), from selftests/lib/case.h.",
	     strrchr(program, '/') + 1);
	return NULL;
}
