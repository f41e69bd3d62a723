// SPDX-License-Identifier: GPL-2.0
/*
 * The programs are linked at fixed addresses, and every supported architecture has the same layout
 * of struct needs. So a record can be copied, and only its pointers must be translated.
 */
#include "scripts/tools/suite/records.h"

#include <string.h>

#include "scripts/lib/ko/ko.h"

/* Replaces an address in the program with a copy of the string at that address. */
static bool translate(const struct ko *elf, const char **text, GStringChunk *strings)
{
	const struct ko_section *section;

	ko_for_each(section, elf->sections) {
		guint64 offset = (uintptr_t)*text - section->header.sh_addr;

		if (section->header.sh_flags & SHF_ALLOC && offset < section->size) {
			const char *start = (const char *)section->data + offset;
			size_t length = strnlen(start, section->size - offset);

			*text = g_string_chunk_insert_len(strings, start, (gssize)length);
			return true;
		}
	}
	return !*text;
}

static bool translate_record(const struct ko *elf, struct needs *needs, GStringChunk *strings)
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

static GArray *read_cases(const struct ko *elf, GStringChunk *strings)
{
	g_autoptr(GArray) cases = g_array_new(FALSE, FALSE, sizeof(struct needs));
	const struct ko_section *records = ko_section(elf, NEEDS_SECTION);
	struct needs program = {};

	if (!elf->is_64 || !records || records->size % sizeof(struct needs))
		return NULL;
	for (size_t offset = 0; offset < records->size; offset += sizeof(struct needs)) {
		struct needs needs;

		memcpy(&needs, records->data + offset, sizeof(needs));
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
	g_autoptr(ko_file) elf = ko_open(program, error);
	GArray *cases = elf ? read_cases(elf, strings) : NULL;

	if (!elf)
		fail_as(error, STATUS_UNTESTABLE);
	else if (!cases)
		fail(error, STATUS_UNTESTABLE,
		     "%s.c declares no cases\nWrite them with CASE(), from selftests/lib/case.h.",
		     strrchr(program, '/') + 1);
	return cases;
}
