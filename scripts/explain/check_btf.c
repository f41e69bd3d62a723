// SPDX-License-Identifier: GPL-2.0
/*
 * A module's BTF continues that of the vmlinux that it was built beside: its names are offsets
 * into both string tables, end to end. Against another vmlinux they land in the wrong places.
 */
#include "scripts/explain/check.h"

#include "scripts/ko/btf.h"

#define IDENTIFIER_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_."

/* From best to worst. */
enum fit {
	FIT_GOOD,
	FIT_SHIFTED, /* a name starts in the middle of a string, which the kernel may not notice */
	FIT_INVALID,
};

struct strings {
	struct ko_section base;
	const struct ko_section *own;
};

static enum fit judge_name(const struct strings *strings, guint32 offset, bool identifier)
{
	const struct ko_section *table = offset < strings->base.size ? &strings->base :
								       strings->own;
	const char *name;

	if (!offset)
		return FIT_GOOD;
	if (table == strings->own)
		offset -= strings->base.size;
	name = ko_string(table, offset);
	if (!name)
		return FIT_INVALID;
	if (*name && (!offset || !name[-1]))
		return FIT_GOOD;
	if (identifier &&
	    (!*name || g_ascii_isdigit(*name) || name[strspn(name, IDENTIFIER_CHARACTERS)]))
		return FIT_INVALID;
	return FIT_SHIFTED;
}

static enum fit judge_type(const struct ko_btf *btf, const struct strings *strings,
			   const struct ko_btf_type *type)
{
	const unsigned int free_text = 1 << BTF_KIND_INT | 1 << BTF_KIND_FLOAT |
				       1 << BTF_KIND_DATASEC | 1 << BTF_KIND_DECL_TAG |
				       1 << BTF_KIND_TYPE_TAG;
	enum fit worst = judge_name(strings, type->name, !(free_text & 1U << type->kind));

	/* The names of a prototype's arguments are not checked for a module. */
	for (size_t i = 0; type->kind != BTF_KIND_FUNC_PROTO && i < type->named_members; i++) {
		enum fit fit = judge_name(strings, ko_btf_member_name(btf, type, i), true);

		worst = MAX(worst, fit);
	}
	return worst;
}

/* Returns what is wrong, or NULL. */
static const char *find_fault(const struct subject *subject, const struct ko_section *section,
			      enum fit *worst)
{
	const struct ko_section *distilled = ko_section(subject->ko, ".BTF.base");
	GMappedFile *kernels = subject->target->index.btf_strings;
	struct ko_btf btf, base;
	struct strings strings = {
		.base.data = (const guint8 *)g_mapped_file_get_contents(kernels),
		.base.size = g_mapped_file_get_length(kernels),
		.own = &btf.strings,
	};
	const char *fault = ko_btf_open(&btf, subject->ko, section);
	struct ko_btf_type type;
	size_t offset = 0;

	/* Newer external modules carry the part of the kernel's BTF that they build on. */
	if (!fault && distilled) {
		fault = ko_btf_open(&base, subject->ko, distilled);
		strings.base = base.strings;
	}
	*worst = fault ? FIT_INVALID : FIT_GOOD;
	if (fault || !strings.base.size)
		return fault;
	while (*worst != FIT_INVALID && ko_btf_next(&btf, &offset, &type)) {
		enum fit fit = judge_type(&btf, &strings, &type);

		*worst = MAX(*worst, fit);
	}
	if (*worst != FIT_GOOD)
		return "it was made against another build of vmlinux, whose names lie elsewhere";
	*worst = offset < btf.types.size ? FIT_INVALID : FIT_GOOD;
	return *worst == FIT_INVALID ? "one of its types is malformed" : NULL;
}

void check_btf(const struct subject *subject)
{
	const struct ko_section *section = ko_section(subject->ko, ".BTF");
	const char *fault;
	enum fit fit;

	if (!section || !section->size || !target_config(subject->target, "DEBUG_INFO_BTF_MODULES"))
		return;
	fault = find_fault(subject, section, &fit);
	if (!fault)
		return;
	if (target_config(subject->target, "MODULE_ALLOW_BTF_MISMATCH"))
		verdict_warn(
			subject->verdict, CAUSE_BTF,
			"its BTF is of no use to BPF tools: %s; CONFIG_MODULE_ALLOW_BTF_MISMATCH lets that pass",
			fault);
	else
		verdict_add(subject->verdict,
			    fit == FIT_INVALID ? SEVERITY_REFUSED : SEVERITY_UNKNOWN, CAUSE_BTF,
			    NULL, "its BTF does not fit this kernel: %s", fault);
}
