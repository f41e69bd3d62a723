// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/ko/btf.h"

#include "scripts/lib/ko/elf.h"

#define MEMBER(btf, record, type, member) \
	ko_integer((btf)->ko, (record) + offsetof(type, member), sizeof(((type *)0)->member))
#define HEADER(member) MEMBER(btf, section->data, struct btf_header, member)

/* The host's <linux/btf.h> may be too old to describe the header and the fields of new kernels. */
#define OLD_HEADER_SIZE 24
#define LAYOUT_LENGTH_AT 28
#define KIND(info) ((info) >> 24 & 0x7f)
#define COUNT(info) ((info) & 0xffffff)

/* The sizes of the data that follows a struct btf_type, for each kind. */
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
	guint64 start, layout_size = 0;

	*btf = (struct ko_btf){ .ko = ko };
	if (section->size < OLD_HEADER_SIZE || HEADER(hdr_len) > section->size)
		return "its header is cut short";
	if (HEADER(magic) != BTF_MAGIC)
		return "its magic number is wrong";
	start = HEADER(hdr_len);
	if (elf_fits(LAYOUT_LENGTH_AT, sizeof(guint32), start))
		layout_size = ko_integer(ko, section->data + LAYOUT_LENGTH_AT, sizeof(guint32));
	/* Each value has 32 bits, so the 64-bit sums cannot overflow. */
	if (HEADER(type_off) || HEADER(str_off) != HEADER(type_len) + layout_size ||
	    start + HEADER(str_off) + HEADER(str_len) != section->size)
		return "its parts do not add up to its size";
	if (HEADER(str_len) && section->data[section->size - 1])
		return "its last string has no terminating NUL";
	btf->has_layout = layout_size;
	btf->unsupported = HEADER(version) != BTF_VERSION || HEADER(flags);
	btf->types.data = section->data + start;
	btf->types.size = HEADER(type_len);
	btf->strings.data = btf->types.data + HEADER(str_off);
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
	type->kind = KIND(info);
	type->count = COUNT(info);
	type->flag = BTF_INFO_KFLAG(info);
	if (type->kind == BTF_KIND_UNKN || type->kind >= NR_BTF_KINDS)
		return false;

	type->name = MEMBER(btf, record, struct btf_type, name_off);
	type->size = MEMBER(btf, record, struct btf_type, size);
	type->named_members = tails[type->kind].named ? type->count : 0;
	type->member_size = tails[type->kind].per_member;
	type->members = record + sizeof(struct btf_type);
	size = sizeof(struct btf_type) + tails[type->kind].fixed + type->count * type->member_size;
	if (!elf_fits(*offset, size, btf->types.size))
		return false;
	*offset += size;
	return true;
}

guint32 ko_btf_count(const struct ko_btf *btf)
{
	struct ko_btf_type type;
	guint32 count = 0;

	for (size_t offset = 0; ko_btf_next(btf, &offset, &type);)
		count++;
	return count;
}

guint32 ko_btf_member_name(const struct ko_btf *btf, const struct ko_btf_type *type, size_t i)
{
	return ko_integer(btf->ko, type->members + i * type->member_size, sizeof(guint32));
}

char *ko_btf_type_key(const char *name, unsigned int kind, guint32 size)
{
	return g_strdup_printf("%s:%u:%u", name, kind == BTF_KIND_ENUM64 ? BTF_KIND_ENUM : kind,
			       size);
}
