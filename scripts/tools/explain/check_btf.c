// SPDX-License-Identifier: GPL-2.0
/*
 * A module's BTF continues that of the vmlinux that it was built beside: its names are offsets
 * into both string tables, end to end. Against another vmlinux they land in the wrong places.
 */
#include "scripts/tools/explain/check.h"

#include "scripts/lib/ko/btf.h"
#include "scripts/tools/explain/lookup.h"

#define IDENTIFIER_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_."

/* From best to worst. */
enum fit {
	FIT_GOOD,
	FIT_DOUBTFUL, /* as when a name starts in the middle of a string: the kernel may not notice */
	FIT_INVALID,
};

struct strings {
	struct ko_section base;
	const struct ko_section *own;
	bool distilled; /* the base is the module's own .BTF.base */
};

static enum fit judge_name(const struct strings *strings, guint32 offset, bool identifier)
{
	const struct ko_section *table = offset < strings->base.size ? &strings->base :
								       strings->own;
	bool starts_string;
	const char *name;

	if (!offset)
		return FIT_GOOD;
	if (table == strings->own)
		offset -= strings->base.size;
	name = ko_string(table, offset);
	if (!name)
		return FIT_INVALID;
	starts_string = *name && (!offset || !name[-1]);
	/* The kernel has checked its own names, and they are most of a module's. */
	if (starts_string && table != strings->own && !strings->distilled)
		return FIT_GOOD;
	if (identifier &&
	    (!*name || g_ascii_isdigit(*name) || name[strspn(name, IDENTIFIER_CHARACTERS)]))
		return FIT_INVALID;
	return starts_string ? FIT_GOOD : FIT_DOUBTFUL;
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
		guint32 name = ko_btf_member_name(btf, type, i);
		bool is_field = type->kind == BTF_KIND_STRUCT || type->kind == BTF_KIND_UNION;
		enum fit fit = name || is_field ? judge_name(strings, name, true) : FIT_INVALID;

		if (fit > worst)
			worst = fit;
	}
	return worst;
}

/* The worst that was found, and the first finding of that weight. */
struct judgement {
	enum fit fit;
	const char *fault;
};

static void note(struct judgement *judgement, enum fit fit, const char *fault)
{
	if (fit > judgement->fit)
		*judgement = (struct judgement){ .fit = fit, .fault = fault };
}

static bool open_btf(const struct subject *subject, const struct ko_section *section,
		     struct ko_btf *btf, struct judgement *judgement)
{
	const char *fault = ko_btf_open(btf, subject->ko, section);

	if (fault)
		note(judgement, FIT_INVALID, fault);
	else if (btf->unsupported ||
		 (btf->has_layout && !target_has(subject->target, DIFFERENCE_BTF_LAYOUT)))
		note(judgement, FIT_DOUBTFUL, "it is in a format that this kernel does not know");
	return !fault;
}

/* The types are numbered on from the @base_count that they build on. */
static void judge_types(const struct ko_btf *btf, const struct strings *strings, guint32 base_count,
			struct judgement *judgement)
{
	guint32 id = base_count, last_id = base_count + ko_btf_count(btf);
	struct ko_btf_type type;
	size_t offset = 0;

	while (judgement->fit != FIT_INVALID && ko_btf_next(btf, &offset, &type)) {
		note(judgement, judge_type(btf, strings, &type),
		     "it is damaged, or was made against another build of vmlinux, whose names lie elsewhere");
		if (!ko_btf_type_is_sound(btf, &type, ++id, last_id))
			note(judgement, FIT_DOUBTFUL, "one of its types breaks the format's rules");
	}
	if (offset < btf->types.size)
		note(judgement, FIT_INVALID, "one of its types is malformed");
}

/* The kernel looks for each type of the base among its own, by name and mostly by size too. */
static void judge_base(const struct index *index, const struct ko_btf *base,
		       struct judgement *judgement)
{
	const struct strings strings = { .own = &base->strings };
	struct ko_btf_type type;

	judge_types(base, &strings, 0, judgement);
	for (size_t offset = 0; index->btf_type_count && ko_btf_next(base, &offset, &type);) {
		const char *name = ko_string(&base->strings, type.name) ?: "";
		g_autofree char *key = explain_index_btf_type_key(name, type.kind, type.size);

		if (!explain_lookup_find(index->btf_types, name))
			note(judgement, FIT_INVALID, "it builds on a type that the kernel lacks");
		else if (type.kind != BTF_KIND_FWD && !explain_lookup_find(index->btf_types, key))
			note(judgement, FIT_DOUBTFUL,
			     "it builds on a type that has another size in the kernel");
	}
}

static struct judgement judge(const struct subject *subject, const struct ko_section *section)
{
	const struct ko_section *distilled = ko_section(subject->ko, ".BTF.base");
	const struct index *index = &subject->target->index;
	struct judgement judgement = {};
	struct ko_btf btf, base;
	struct strings strings = {
		.base.data = (const guint8 *)g_mapped_file_get_contents(index->btf_strings),
		.base.size = g_mapped_file_get_length(index->btf_strings),
		.own = &btf.strings,
		.distilled = distilled,
	};

	if (!open_btf(subject, section, &btf, &judgement))
		return judgement;
	/* Newer external modules carry the part of the kernel's BTF that they build on. */
	if (distilled) {
		if (!open_btf(subject, distilled, &base, &judgement))
			return judgement;
		judge_base(index, &base, &judgement);
		strings.base = base.strings;
	}
	if (strings.base.size)
		judge_types(&btf, &strings, distilled ? ko_btf_count(&base) : index->btf_type_count,
			    &judgement);
	return judgement;
}

void explain_check_btf(const struct subject *subject)
{
	const struct ko_section *section = ko_section(subject->ko, ".BTF");
	struct judgement judgement;

	if (!section || !section->header.sh_size ||
	    !target_config(subject->target, "DEBUG_INFO_BTF_MODULES"))
		return;
	judgement = judge(subject, section);
	if (judgement.fit == FIT_GOOD)
		return;
	if (target_config(subject->target, "MODULE_ALLOW_BTF_MISMATCH"))
		verdict_warn(
			subject->verdict, CAUSE_BTF,
			"its BTF is of no use to BPF tools: %s; CONFIG_MODULE_ALLOW_BTF_MISMATCH lets that pass",
			judgement.fault);
	else
		explain_verdict_add(subject->verdict,
				    judgement.fit == FIT_INVALID ? SEVERITY_REFUSED :
								   SEVERITY_UNKNOWN,
				    CAUSE_BTF, NULL, "its BTF does not fit this kernel: %s",
				    judgement.fault);
}
