// SPDX-License-Identifier: GPL-2.0
/* BTF is the kernel's description of its own types. It covers functions that no header declares. */
#include <linux/btf.h>
#include <sys/stat.h>

#include "lifecycle.h"

#define BTF_FILE "/sys/kernel/btf/vmlinux"

/* How many 32-bit words follow a type of each kind: a fixed number, and some for each member. */
static const struct {
	unsigned char fixed;
	unsigned char per_member;
} extra_words[NR_BTF_KINDS] = {
	[BTF_KIND_INT] = { .fixed = 1 },	 [BTF_KIND_ARRAY] = { .fixed = 3 },
	[BTF_KIND_STRUCT] = { .per_member = 3 }, [BTF_KIND_UNION] = { .per_member = 3 },
	[BTF_KIND_ENUM] = { .per_member = 2 },	 [BTF_KIND_FUNC_PROTO] = { .per_member = 2 },
	[BTF_KIND_VAR] = { .fixed = 1 },	 [BTF_KIND_DATASEC] = { .per_member = 3 },
	[BTF_KIND_DECL_TAG] = { .fixed = 1 },	 [BTF_KIND_ENUM64] = { .per_member = 3 },
};

static const struct btf_type **types; /* indexed by id */
static const char *strings;

/* Qualifiers such as const are left out, because they do not change how a value is passed. */
static const char *type_name(__u32 id)
{
	const struct btf_type *type = types[id];

	if (!type)
		return "void";
	if (BTF_INFO_KIND(type->info) == BTF_KIND_PTR)
		return xasprintf("%s*", type_name(type->type));
	if (BTF_INFO_KIND(type->info) == BTF_KIND_CONST)
		return type_name(type->type);
	return strings + type->name_off;
}

static char *prototype_name(const struct btf_type *prototype)
{
	const struct btf_param *params = (const void *)(prototype + 1);
	const char *list = "";

	for (unsigned int i = 0; i < BTF_INFO_VLEN(prototype->info); i++)
		list = xasprintf("%s%s%s", list, i ? "," : "", type_name(params[i].type));
	return xasprintf("%s(%s)", type_name(prototype->type), list);
}

static const struct btf_header *read_btf(void)
{
	FILE *file = fopen(BTF_FILE, "re");
	struct stat info;
	void *data;

	if (!file)
		return NULL;
	data = fstat(fileno(file), &info) ? NULL : malloc(info.st_size);
	if (!data || fread(data, info.st_size, 1, file) != 1)
		err(EXIT_FAILURE, BTF_FILE);
	fclose(file);
	return data;
}

char *btf_function_type(const char *name)
{
	const struct btf_header *header = read_btf();
	const char *next, *end;
	__u32 prototype = 0;

	if (!header)
		return NULL;
	strings = (const char *)header + header->hdr_len + header->str_off;
	next = (const char *)header + header->hdr_len + header->type_off;
	end = next + header->type_len;
	types = calloc(header->type_len / sizeof(struct btf_type) + 1, sizeof(*types));
	for (__u32 id = 1; next < end; id++) {
		const struct btf_type *type = (const void *)next;
		unsigned int kind = BTF_INFO_KIND(type->info);

		if (!types || kind >= NR_BTF_KINDS)
			return NULL;
		types[id] = type;
		if (kind == BTF_KIND_FUNC && !strcmp(strings + type->name_off, name))
			prototype = type->type;
		next += sizeof(*type) + sizeof(__u32) * extra_words[kind].fixed +
			sizeof(__u32) * extra_words[kind].per_member * BTF_INFO_VLEN(type->info);
	}
	return prototype ? prototype_name(types[prototype]) : NULL;
}
