// SPDX-License-Identifier: GPL-2.0
/* The rules that the kernel's btf_check_meta() has for each kind of type, except for spelling. */
#include "scripts/lib/ko/btf.h"

#define WORD(btf, bytes, index) ((guint32)ko_integer((btf)->ko, (bytes) + 4 * (index), 4))

#define LARGEST_INT_BITS 128

enum naming {
	NAME_OPTIONAL,
	NAME_REQUIRED,
	NAME_FORBIDDEN,
};

static const struct {
	enum naming naming;
	bool refers; /* the size field holds the ID of another type */
	bool has_members;
	bool has_flag;
} rules[NR_BTF_KINDS] = {
	[BTF_KIND_PTR] = { .naming = NAME_FORBIDDEN, .refers = true },
	[BTF_KIND_ARRAY] = { .naming = NAME_FORBIDDEN },
	[BTF_KIND_STRUCT] = { .has_members = true, .has_flag = true },
	[BTF_KIND_UNION] = { .has_members = true, .has_flag = true },
	[BTF_KIND_ENUM] = { .has_members = true, .has_flag = true },
	[BTF_KIND_FWD] = { .naming = NAME_REQUIRED, .has_flag = true },
	[BTF_KIND_TYPEDEF] = { .naming = NAME_REQUIRED, .refers = true },
	[BTF_KIND_VOLATILE] = { .naming = NAME_FORBIDDEN, .refers = true },
	[BTF_KIND_CONST] = { .naming = NAME_FORBIDDEN, .refers = true },
	[BTF_KIND_RESTRICT] = { .naming = NAME_FORBIDDEN, .refers = true },
	[BTF_KIND_FUNC] = { .naming = NAME_REQUIRED, .refers = true, .has_members = true },
	[BTF_KIND_FUNC_PROTO] = { .naming = NAME_FORBIDDEN, .refers = true, .has_members = true },
	[BTF_KIND_VAR] = { .naming = NAME_REQUIRED, .refers = true },
	[BTF_KIND_DATASEC] = { .naming = NAME_REQUIRED, .has_members = true },
	[BTF_KIND_DECL_TAG] = { .naming = NAME_REQUIRED, .refers = true, .has_flag = true },
	[BTF_KIND_TYPE_TAG] = { .naming = NAME_REQUIRED, .refers = true, .has_flag = true },
	[BTF_KIND_ENUM64] = { .has_members = true, .has_flag = true },
};

static bool is_type(guint32 id, guint32 last_id)
{
	return id && id <= last_id;
}

static bool is_power_of_two(guint32 number)
{
	return number && !(number & (number - 1));
}

static bool int_is_sound(guint32 word, guint32 size)
{
	guint32 bits = BTF_INT_BITS(word) + BTF_INT_OFFSET(word), encoding = word >> 24;

	return bits <= LARGEST_INT_BITS && (bits + 7) / 8 <= size && encoding <= BTF_INT_BOOL &&
	       (!encoding || is_power_of_two(encoding));
}

static bool fields_are_sound(const struct ko_btf *btf, const struct ko_btf_type *type,
			     guint32 last_id)
{
	guint32 previous = 0;

	for (size_t i = 0; i < type->count; i++) {
		const guint8 *field = type->members + i * type->member_size;
		guint32 word = WORD(btf, field, 2);
		guint32 offset = type->flag ? BTF_MEMBER_BIT_OFFSET(word) : word;

		if (!is_type(WORD(btf, field, 1), last_id) || offset < previous ||
		    (offset + 7ULL) / 8 > type->size || (type->kind == BTF_KIND_UNION && offset))
			return false;
		previous = offset;
	}
	return true;
}

static bool variables_are_sound(const struct ko_btf *btf, const struct ko_btf_type *type,
				guint32 last_id)
{
	guint64 end = 0;

	for (size_t i = 0; i < type->count; i++) {
		const guint8 *variable = type->members + i * type->member_size;
		guint64 offset = WORD(btf, variable, 1), size = WORD(btf, variable, 2);

		if (!is_type(WORD(btf, variable, 0), last_id) || offset < end || !size)
			return false;
		end = offset + size;
	}
	return type->size && end <= type->size;
}

static bool arguments_are_sound(const struct ko_btf *btf, const struct ko_btf_type *type,
				guint32 last_id)
{
	for (size_t i = 0; i < type->count; i++)
		if (WORD(btf, type->members + i * type->member_size, 1) > last_id)
			return false;
	return true;
}

static bool content_is_sound(const struct ko_btf *btf, const struct ko_btf_type *type,
			     guint32 last_id)
{
	switch (type->kind) {
	case BTF_KIND_INT:
		return int_is_sound(WORD(btf, type->members, 0), type->size);
	case BTF_KIND_ARRAY:
		return !type->size && is_type(WORD(btf, type->members, 0), last_id) &&
		       is_type(WORD(btf, type->members, 1), last_id);
	case BTF_KIND_STRUCT:
	case BTF_KIND_UNION:
		return fields_are_sound(btf, type, last_id);
	case BTF_KIND_ENUM:
	case BTF_KIND_ENUM64:
		return is_power_of_two(type->size) && type->size <= sizeof(guint64);
	case BTF_KIND_FWD:
		return !type->size;
	case BTF_KIND_FUNC:
		return type->count <= BTF_FUNC_GLOBAL;
	case BTF_KIND_FUNC_PROTO:
		return arguments_are_sound(btf, type, last_id);
	case BTF_KIND_VAR:
		return type->size && WORD(btf, type->members, 0) <= BTF_VAR_GLOBAL_ALLOCATED;
	case BTF_KIND_DATASEC:
		return variables_are_sound(btf, type, last_id);
	case BTF_KIND_FLOAT:
		return type->size == 12 ||
		       (is_power_of_two(type->size) && type->size >= 2 && type->size <= 16);
	case BTF_KIND_DECL_TAG:
		return (gint32)WORD(btf, type->members, 0) >= -1;
	default:
		return true;
	}
}

bool ko_btf_type_is_sound(const struct ko_btf *btf, const struct ko_btf_type *type, guint32 id,
			  guint32 last_id)
{
	enum naming naming = rules[type->kind].naming;

	if (naming == (type->name ? NAME_FORBIDDEN : NAME_REQUIRED))
		return false;
	if ((type->count && !rules[type->kind].has_members) ||
	    (type->flag && !rules[type->kind].has_flag))
		return false;
	if (rules[type->kind].refers && (type->size > last_id || type->size == id))
		return false;
	return content_is_sound(btf, type, last_id);
}
