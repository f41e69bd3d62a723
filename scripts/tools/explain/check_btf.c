// SPDX-License-Identifier: GPL-2.0
/*
 * A module's BTF extends the BTF of the vmlinux that it was built with. Its names are offsets into
 * the kernel's string table, followed by its own. With another vmlinux, these offsets are wrong.
 */
#include "scripts/tools/explain/check.h"

#include "scripts/lib/ko/btf.h"
#include "scripts/tools/explain/lookup.h"

#define IDENTIFIER_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_."

/* How well the BTF matches the kernel, from best to worst. */
enum btf_fit {
	FIT_GOOD,
	FIT_DOUBTFUL, /* the BTF is wrong, but the kernel may not notice */
	FIT_INVALID,
};

struct btf_strings {
	struct ko_section base;
	const struct ko_section *own;
	bool distilled; /* the base is the module's own .BTF.base */
};

static enum btf_fit judge_name(const struct btf_strings *strings, guint32 offset, bool identifier)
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
	/* Most of a module's names come from the kernel, which has already checked them. */
	if (starts_string && table != strings->own && !strings->distilled)
		return FIT_GOOD;
	if (identifier &&
	    (!*name || g_ascii_isdigit(*name) || name[strspn(name, IDENTIFIER_CHARACTERS)]))
		return FIT_INVALID;
	return starts_string ? FIT_GOOD : FIT_DOUBTFUL;
}

static enum btf_fit judge_type(const struct ko_btf *btf, const struct btf_strings *strings,
			       const struct ko_btf_type *type)
{
	const unsigned int free_text = 1 << BTF_KIND_INT | 1 << BTF_KIND_FLOAT |
				       1 << BTF_KIND_DATASEC | 1 << BTF_KIND_DECL_TAG |
				       1 << BTF_KIND_TYPE_TAG;
	enum btf_fit worst = judge_name(strings, type->name, !(free_text & 1U << type->kind));

	/* The names of a prototype's arguments are not checked for a module. */
	for (size_t i = 0; type->kind != BTF_KIND_FUNC_PROTO && i < type->named_members; i++) {
		guint32 name = ko_btf_member_name(btf, type, i);
		bool is_field = type->kind == BTF_KIND_STRUCT || type->kind == BTF_KIND_UNION;
		enum btf_fit fit = name || is_field ? judge_name(strings, name, true) : FIT_INVALID;

		if (fit > worst)
			worst = fit;
	}
	return worst;
}

/* The worst result so far, and the first fault that gave it. */
struct btf_judgement {
	enum btf_fit fit;
	const char *fault;
};

static void note(struct btf_judgement *judgement, enum btf_fit fit, const char *fault)
{
	if (fit > judgement->fit)
		*judgement = (struct btf_judgement){ .fit = fit, .fault = fault };
}

static bool open_btf(const struct examined_module *module, const struct ko_section *section,
		     struct ko_btf *btf, struct btf_judgement *judgement)
{
	const char *fault = ko_btf_open(btf, module->ko, section);

	if (fault)
		note(judgement, FIT_INVALID, fault);
	else if (btf->unsupported ||
		 (btf->has_layout && !target_has(module->target, DIFFERENCE_BTF_LAYOUT)))
		note(judgement, FIT_DOUBTFUL, "it is in a format that this kernel does not know");
	return !fault;
}

/* The type IDs continue after the @base_count types of the base. */
static void judge_types(const struct ko_btf *btf, const struct btf_strings *strings,
			guint32 base_count, struct btf_judgement *judgement)
{
	guint32 id = base_count, last_id = base_count + ko_btf_count(btf);
	struct ko_btf_type type;
	size_t offset = 0;

	while (judgement->fit != FIT_INVALID && ko_btf_next(btf, &offset, &type)) {
		note(judgement, judge_type(btf, strings, &type),
		     "it is damaged, or was made against another build of vmlinux, whose names are at other offsets");
		if (!ko_btf_type_is_sound(btf, &type, ++id, last_id))
			note(judgement, FIT_DOUBTFUL, "one of its types breaks the format's rules");
	}
	if (offset < btf->types.size)
		note(judgement, FIT_INVALID, "one of its types is malformed");
}

/* The kernel looks up each type of the base in its own BTF, by name and usually also by size. */
static void judge_base(const struct explain_index *index, const struct ko_btf *base,
		       struct btf_judgement *judgement)
{
	const struct btf_strings strings = { .own = &base->strings };
	struct ko_btf_type type;

	judge_types(base, &strings, 0, judgement);
	for (size_t offset = 0; index->btf_type_count && ko_btf_next(base, &offset, &type);) {
		const char *name = ko_string(&base->strings, type.name) ?: "";
		g_autofree char *key = ko_btf_type_key(name, type.kind, type.size);

		if (!explain_lookup_find(index->btf_types, name))
			note(judgement, FIT_INVALID, "it builds on a type that the kernel lacks");
		else if (type.kind != BTF_KIND_FWD && !explain_lookup_find(index->btf_types, key))
			note(judgement, FIT_DOUBTFUL,
			     "it builds on a type that has another size in the kernel");
	}
}

static struct btf_judgement judge(const struct examined_module *module,
				  const struct ko_section *section)
{
	const struct ko_section *distilled = ko_section(module->ko, ".BTF.base");
	const struct explain_index *index = &module->target->index;
	struct btf_judgement judgement = {};
	struct ko_btf btf, base;
	struct btf_strings strings = {
		.base.data = (const guint8 *)g_mapped_file_get_contents(index->btf_strings),
		.base.size = g_mapped_file_get_length(index->btf_strings),
		.own = &btf.strings,
		.distilled = distilled,
	};

	if (!open_btf(module, section, &btf, &judgement))
		return judgement;
	/* With newer kernels, an external module has a copy of the kernel's types that it uses. */
	if (distilled) {
		if (!open_btf(module, distilled, &base, &judgement))
			return judgement;
		judge_base(index, &base, &judgement);
		strings.base = base.strings;
	}
	if (strings.base.size)
		judge_types(&btf, &strings, distilled ? ko_btf_count(&base) : index->btf_type_count,
			    &judgement);
	return judgement;
}

void explain_check_btf(const struct examined_module *module)
{
	const struct ko_section *section = ko_section(module->ko, ".BTF");
	struct btf_judgement judgement;

	if (!section || !section->header.sh_size ||
	    !target_config(module->target, "DEBUG_INFO_BTF_MODULES"))
		return;
	judgement = judge(module, section);
	if (judgement.fit == FIT_GOOD)
		return;
	if (target_config(module->target, "MODULE_ALLOW_BTF_MISMATCH"))
		verdict_warn(
			module->verdict, CAUSE_BTF,
			"BPF tools cannot use its BTF: %s; CONFIG_MODULE_ALLOW_BTF_MISMATCH lets it load anyway",
			judgement.fault);
	else
		explain_verdict_add(module->verdict,
				    judgement.fit == FIT_INVALID ? SEVERITY_REFUSED :
								   SEVERITY_UNKNOWN,
				    CAUSE_BTF, NULL, "its BTF does not fit this kernel: %s",
				    judgement.fault);
}
