// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/ko/param.h"

#include "scripts/lib/ko/elf.h"

#define PARAM_UNSAFE (1 << 0)
#define PARAM_HARDWARE (1 << 1)
#define OPS_VALUE_OPTIONAL (1 << 0)

struct param_reader {
	const struct ko *ko;
	GHashTable *relocations; /* a cache by section, because many parameters share a section */
};

static struct ko_target follow(struct param_reader *reader, struct ko_target record, size_t member)
{
	GArray *relocations;
	guint64 offset;

	if (!record.section || ckd_add(&offset, record.offset, member))
		return (struct ko_target){};
	relocations = g_hash_table_lookup(reader->relocations, record.section);
	if (!relocations) {
		relocations = ko_relocations_of(reader->ko, record.section);
		g_hash_table_insert(reader->relocations, (void *)record.section, relocations);
	}
	return ko_follow(reader->ko, record.section, relocations, offset);
}

/* A section that has no content in the file, such as .bss, reads as zero. */
static guint64 integer(const struct ko *ko, struct ko_target record, size_t member, size_t width)
{
	guint64 offset;

	if (!record.section || ckd_add(&offset, record.offset, member) ||
	    !elf_fits(offset, width, record.section->size))
		return 0;
	return ko_integer(ko, record.section->data + offset, width);
}

/* If @target is an import whose name starts with @prefix, returns the rest of the name. */
static const char *imported(struct ko_target target, const char *prefix)
{
	if (!target.symbol || target.section ||
	    strncmp(target.symbol->name, prefix, strlen(prefix)) != 0)
		return NULL;
	return target.symbol->name + strlen(prefix);
}

/* In struct kernel_param_ops, the setter follows the flags. */
static const char *setter_type(struct param_reader *reader, struct ko_target operations)
{
	const char *type = imported(operations, "param_ops_");

	if (type)
		return g_str_equal(type, "string") ? "copystring" : type;
	return imported(follow(reader, operations, ko_pointer_size(reader->ko)), "param_set_");
}

static struct ko_param read_param(struct param_reader *reader, struct ko_target record)
{
	const struct ko *ko = reader->ko;
	size_t pointer = ko_pointer_size(ko);
	struct ko_target name = follow(reader, record, 0);
	struct ko_target operations = follow(reader, record, 2 * pointer);
	struct ko_target variable = follow(reader, record, 4 * pointer);
	unsigned int flags = integer(ko, record, KO_PARAM_MODE(ko) + 3, 1);
	struct ko_param param = {
		.name = ko_string(name.section, name.offset) ?: "",
		.mode = integer(ko, record, KO_PARAM_MODE(ko), 2),
		.unsafe = flags & PARAM_UNSAFE,
		.hardware = flags & PARAM_HARDWARE,
		.own_operations = operations.section,
		.value_optional = integer(ko, operations, 0, 4) & OPS_VALUE_OPTIONAL,
		.is_array = imported(operations, "param_array_ops"),
		.starts_nonzero = integer(ko, variable, 0, 1),
	};

	/* In struct kparam_array, the operations follow two ints and a pointer. */
	if (param.is_array)
		operations = follow(reader, variable, 8 + pointer);
	param.type = setter_type(reader, operations);
	if (param.is_array || !g_strcmp0(param.type, "copystring"))
		param.limit = integer(ko, variable, 0, 4);
	return param;
}

GArray *ko_params(const struct ko *ko)
{
	GArray *params = g_array_new(FALSE, FALSE, sizeof(struct ko_param));
	const struct ko_section *section = ko_allocated_section(ko, "__param");
	g_autoptr(GHashTable) relocations =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	struct param_reader reader = { .ko = ko, .relocations = relocations };

	for (size_t i = 0; section && i < section->size / KO_PARAM_SIZE(ko); i++) {
		const struct ko_target record = { .section = section,
						  .offset = i * KO_PARAM_SIZE(ko) };
		struct ko_param param = read_param(&reader, record);

		g_array_append_val(params, param);
	}
	return params;
}
