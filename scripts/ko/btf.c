// SPDX-License-Identifier: GPL-2.0
#include "scripts/ko/btf.h"

#include "scripts/ko/elf.h"

#define MEMBER(btf, record, type, member) \
	ko_integer((btf)->ko, (record) + offsetof(type, member), sizeof(((type *)0)->member))
#define HEADER(member) MEMBER(btf, section->data, struct btf_header, member)

/* What follows a struct btf_type. */
static const struct {
	guint8 fixed;
	guint8 per_member;
	bool named; /* each member starts with a name */
} tails[NR_BTF_KINDS] = {
	[BTF_KIND_INT] = { .fixed = sizeof(guint32) },
	[BTF_KIND_ARRAY] = { .fixed = sizeof(struct btf_array) },
	[BTF_KIND_STRUCT] = { .per_member = sizeof(struct btf_member), .named = true },
	[BTF_KIND_UNION] = { .per_member = sizeof(struct btf_member), .named = true },
	[BTF_KIND_ENUM] = { .per_member = sizeof(struct btf_enum), .named = true },
	[BTF_KIND_FUNC_PROTO] = { .per_member = sizeof(struct btf_param), .named = true },
	[BTF_KIND_VAR] = { .fixed = sizeof(struct btf_var) },
	[BTF_KIND_DATASEC] = { .per_member = sizeof(struct btf_var_secinfo) },
	[BTF_KIND_DECL_TAG] = { .fixed = sizeof(struct btf_decl_tag) },
	[BTF_KIND_ENUM64] = { .per_member = 3 * sizeof(guint32), .named = true },
};

const char *ko_btf_open(struct ko_btf *btf, const struct ko *ko, const struct ko_section *section)
{
	guint64 start;

	*btf = (struct ko_btf){ .ko = ko };
	if (section->size < sizeof(struct btf_header) || HEADER(hdr_len) > section->size)
		return "its header is cut short";
	if (HEADER(magic) != BTF_MAGIC)
		return "its magic number is wrong";
	start = HEADER(hdr_len);
	if (HEADER(type_off) || HEADER(str_off) != HEADER(type_len) ||
	    start + HEADER(type_len) + HEADER(str_len) != section->size)
		return "its parts do not add up to its size";
	if (HEADER(str_len) && section->data[section->size - 1])
		return "its last string does not end";
	btf->types.data = section->data + start;
	btf->types.size = HEADER(type_len);
	btf->strings.data = btf->types.data + btf->types.size;
	btf->strings.size = HEADER(str_len);
	return NULL;
}

bool ko_btf_next(const struct ko_btf *btf, size_t *offset, struct ko_btf_type *type)
{
	const guint8 *record;
	guint32 info;
	size_t size;

	if (!elf_fits(*offset, sizeof(struct btf_type), btf->types.size))
		return false;
	record = btf->types.data + *offset;
	info = MEMBER(btf, record, struct btf_type, info);
	type->kind = BTF_INFO_KIND(info);
	if (type->kind == BTF_KIND_UNKN || type->kind >= NR_BTF_KINDS)
		return false;

	type->name = MEMBER(btf, record, struct btf_type, name_off);
	type->size = MEMBER(btf, record, struct btf_type, size);
	type->named_members = tails[type->kind].named ? BTF_INFO_VLEN(info) : 0;
	type->member_size = tails[type->kind].per_member;
	type->members = record + sizeof(struct btf_type);
	size = sizeof(struct btf_type) + tails[type->kind].fixed +
	       BTF_INFO_VLEN(info) * type->member_size;
	if (!elf_fits(*offset, size, btf->types.size))
		return false;
	*offset += size;
	return true;
}

guint32 ko_btf_member_name(const struct ko_btf *btf, const struct ko_btf_type *type, size_t i)
{
	return ko_integer(btf->ko, type->members + i * type->member_size, sizeof(guint32));
}
