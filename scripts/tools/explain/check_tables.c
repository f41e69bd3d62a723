// SPDX-License-Identifier: GPL-2.0
/*
 * Checks data that the loader uses without validating it: struct module, and the tables of pointers
 * that it follows before init runs. A fault here makes the verdict "not known".
 */
#include "scripts/tools/explain/check.h"

#include "scripts/lib/ko/elf.h"

/* An entry of .orc_unwind describes the place that one of .orc_unwind_ip points to. */
#define ORC_ENTRY_SIZE 6

/* The top bit of a CPU feature's number is a flag. No architecture has FEATURE_LIMIT features. */
#define FEATURE_MASK 0x7fff
#define FEATURE_LIMIT 1024

/* What a pointer must point to. */
enum pointee {
	TO_NONE,
	TO_MEMORY, /* into the module's memory, or to an import */
	TO_VARIABLE, /* like TO_MEMORY, but the memory must be writable */
	TO_STRING,
	TO_THIS_MODULE,
	TO_CODE,
	TO_JUMP, /* to an instruction that a static key switches */
	TO_CALL, /* to an instruction that a static call replaces */
};

struct table_pointer {
	enum pointee pointee;
	guint8 offset;
	guint8 width;
	bool relative;
};

#define ADDRESS(at, to) { .pointee = (to), .offset = (at), .width = 8 }
#define DISTANCE(at, to) { .pointee = (to), .offset = (at), .width = 4, .relative = true }
#define ADDRESSES(section, to)                                                     \
	{                                                                          \
		.name = (section), .entry_size = 8, .pointers = { ADDRESS(0, to) } \
	}
#define DISTANCES(section, to)                                                      \
	{                                                                           \
		.name = (section), .entry_size = 4, .pointers = { DISTANCE(0, to) } \
	}
#define EXPORTS(section)                                           \
	{                                                          \
		.name = (section), .entry_size = 12, .pointers = { \
			DISTANCE(0, TO_MEMORY),                    \
			DISTANCE(4, TO_STRING),                    \
			DISTANCE(8, TO_STRING)                     \
		}                                                  \
	}

/* The section that is being checked. */
struct section_walk {
	const struct examined_module *module;
	const struct ko_section *section;
	GArray *relocations;
};

static bool alternative_is_sound(const struct section_walk *walk, size_t offset, size_t size);

/* x86-64 and arm64 use the same layouts for these tables. */
static const struct pointer_table {
	const char *name;
	size_t entry_size; /* 0 if it differs between kernels */
	struct table_pointer pointers[3];
	bool (*entry_is_sound)(const struct section_walk *walk, size_t offset, size_t size);
	bool counted; /* the kernel divides by the size of an entry, and so ignores a partial one */
	bool written; /* the kernel writes to it once its permissions are set */
	unsigned int alignment; /* the kernel keeps flags in the low bits of a pointer to it */
} tables[] = {
	{
		.name = "__param",
		.entry_size = 40,
		.counted = true,
		.pointers = { ADDRESS(0, TO_STRING), ADDRESS(8, TO_THIS_MODULE),
			      ADDRESS(16, TO_MEMORY) },
	},
	{
		.name = "__jump_table",
		.entry_size = 16,
		.counted = true,
		.pointers = { DISTANCE(0, TO_JUMP),
			      DISTANCE(4, TO_CODE),
			      { .pointee = TO_VARIABLE,
				.offset = 8,
				.width = 8,
				.relative = true } },
		.written = true,
		.alignment = 4,
	},
	{
		.name = ".static_call_sites",
		.entry_size = 8,
		.counted = true,
		.pointers = { DISTANCE(0, TO_CALL), DISTANCE(4, TO_MEMORY) },
		.written = true,
	},
	{
		.name = ".altinstructions",
		.pointers = { DISTANCE(0, TO_CODE), DISTANCE(4, TO_MEMORY) },
		.entry_is_sound = alternative_is_sound,
	},
	{ .name = ".parainstructions", .pointers = { ADDRESS(0, TO_CODE) }, .entry_size = 16 },
	EXPORTS("__ksymtab"),
	EXPORTS("__ksymtab_gpl"),
	DISTANCES(".call_sites", TO_CODE),
	DISTANCES(".cfi_sites", TO_CODE),
	DISTANCES(".ibt_endbr_seal", TO_CODE),
	DISTANCES(".retpoline_sites", TO_CODE),
	DISTANCES(".return_sites", TO_CODE),
	DISTANCES(".smp_locks", TO_CODE),
	DISTANCES("__tracepoints_ptrs", TO_VARIABLE),
	ADDRESSES(".ctors", TO_CODE),
	ADDRESSES(".init_array", TO_CODE),
	ADDRESSES("___srcu_struct_ptrs", TO_VARIABLE),
	ADDRESSES("__mcount_loc", TO_CODE),
	ADDRESSES("__patchable_function_entries", TO_CODE),
	ADDRESSES("__trace_printk_fmt", TO_STRING),
	ADDRESSES("_ftrace_eval_map", TO_MEMORY),
	ADDRESSES("_ftrace_events", TO_VARIABLE),
};

static const struct pointer_table *find_table(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
		if (g_str_equal(name, tables[i].name))
			return &tables[i];
	return NULL;
}

static bool report_entry(const struct section_walk *walk, const char *what, size_t offset)
{
	return verdict_doubt(walk->module->verdict, CAUSE_UNCHECKED_LATE, "%s+0x%zx %s" MAY_CRASH,
			     walk->section->name, offset, what);
}

/* On x86 the kernel hits a BUG if the instruction to replace is not the one that it expects. */
static bool has_opcode(const struct section_walk *walk, struct ko_target target,
		       enum pointee pointee)
{
	static const char *const jumps[] = { "\xeb", "\xe9", "\x66\x90", "\x0f\x1f\x44", NULL };
	static const char *const calls[] = { "\xe8", "\xe9", "\x0f", NULL };

	if (walk->module->target->machine->number != EM_X86_64)
		return true;
	for (const char *const *code = pointee == TO_JUMP ? jumps : calls; *code; code++)
		if (elf_fits(target.offset, strlen(*code), target.section->size) &&
		    !memcmp(target.section->data + target.offset, *code, strlen(*code)))
			return true;
	return false;
}

static bool points_to(const struct section_walk *walk, struct ko_target target,
		      enum pointee pointee)
{
	const struct ko_section *section = target.section;

	if (!section)
		return target.symbol && target.symbol->section == SHN_UNDEF &&
		       *target.symbol->name && (pointee == TO_MEMORY || pointee == TO_VARIABLE);
	if (!ko_section_is_kept(section) || target.offset > section->header.sh_size)
		return false;
	switch (pointee) {
	case TO_VARIABLE:
		return section->header.sh_flags & SHF_WRITE;
	case TO_STRING:
		return ko_string(section, target.offset);
	case TO_THIS_MODULE:
		return g_str_equal(section->name, KO_THIS_MODULE) && !target.offset;
	case TO_CODE:
		return section->header.sh_flags & SHF_EXECINSTR;
	case TO_JUMP:
	case TO_CALL:
		return section->header.sh_flags & SHF_EXECINSTR &&
		       has_opcode(walk, target, pointee);
	default:
		return true;
	}
}

static bool check_pointer(const struct section_walk *walk, size_t entry,
			  const struct table_pointer *pointer)
{
	const struct ko_machine *machine = walk->module->target->machine;
	size_t offset = entry + pointer->offset;
	const struct ko_relocation *relocation = ko_relocation_at(walk->relocations, offset);
	const struct ko_relocation_rule *rule =
		relocation ? ko_relocation_rule(machine, relocation->type) : NULL;
	struct ko_target target =
		ko_follow(walk->module->ko, walk->section, walk->relocations, offset);

	if (!rule || rule->width != pointer->width || rule->relative != pointer->relative)
		return report_entry(walk, "lacks the relocation that makes it a pointer", offset);
	if (!points_to(walk, target, pointer->pointee))
		return report_entry(walk, "points to the wrong place", offset);
	/* A small offset from an import may be flags or a struct member. A large one is wrong. */
	if (!target.section && (relocation->addend < 0 || relocation->addend > G_MAXUINT16))
		return report_entry(walk, "points far from the symbol that it names", offset);
	return true;
}

/* An entry has two pointers, a CPU feature, and at its end the lengths of the old and new code. */
static bool alternative_is_sound(const struct section_walk *walk, size_t offset, size_t size)
{
	const struct ko *ko = walk->module->ko;
	const guint8 *entry = walk->section->data + offset;
	struct ko_target site = ko_follow(ko, walk->section, walk->relocations, offset);

	return size >= 12 && (ko_integer(ko, entry + 8, 2) & FEATURE_MASK) < FEATURE_LIMIT &&
	       entry[size - 1] <= entry[size - 2] &&
	       elf_fits(site.offset, entry[size - 2], site.section->size);
}

static bool check_entry(const struct section_walk *walk, const struct pointer_table *table,
			size_t offset, size_t size)
{
	for (size_t i = 0; i < G_N_ELEMENTS(table->pointers) && table->pointers[i].pointee; i++)
		if (!check_pointer(walk, offset, &table->pointers[i]))
			return false;
	if (table->entry_is_sound && !table->entry_is_sound(walk, offset, size))
		return report_entry(walk, "has a number that is out of range", offset);
	return true;
}

/* An entry of variable size has two pointers, so the third relocation starts the second entry. */
static size_t entry_size(const struct section_walk *walk, const struct pointer_table *table)
{
	if (table->entry_size)
		return table->entry_size;
	if (walk->relocations->len <= 2)
		return walk->section->size;
	return g_array_index(walk->relocations, struct ko_relocation, 2).offset;
}

static bool check_placement(const struct section_walk *walk, bool written, unsigned int alignment)
{
	const Elf64_Shdr *header = &walk->section->header;
	const struct ko_section *table;

	ko_for_each(table, walk->module->ko->sections)
		if (table->header.sh_flags & SHF_RELA_LIVEPATCH &&
		    table->header.sh_info == walk->section->index &&
		    !g_str_has_prefix(table->name, ".klp.rela."))
			return report_entry(walk, "has relocations that will not be applied", 0);
	if (!walk->section->data)
		return report_entry(walk, "has no content", 0);
	if (written && !(header->sh_flags & SHF_WRITE))
		return report_entry(walk, "is read-only, and will be written to", 0);
	if (header->sh_addralign < alignment)
		return report_entry(walk, "is not aligned", 0);
	return true;
}

static void check_table(const struct examined_module *module, const struct pointer_table *table,
			const struct ko_section *section)
{
	g_autoptr(GArray) relocations = ko_relocations_of(module->ko, section);
	const struct section_walk walk = { .module = module,
					   .section = section,
					   .relocations = relocations };
	size_t size = entry_size(&walk, table);

	if (!check_placement(&walk, table->written, table->alignment))
		return;
	if (!size) {
		report_entry(&walk, "is not a whole entry", 0);
		return;
	}
	/* The last entry of .parainstructions lacks its padding. */
	for (size_t offset = 0; offset < section->size; offset += size) {
		bool whole = elf_fits(offset, size, section->size);

		if (!whole && table->counted)
			return;
		if (!whole && table->entry_is_sound)
			report_entry(&walk, "is not a whole entry", offset);
		else if (!check_entry(&walk, table, offset, size))
			return;
	}
}

/* Only the name may be nonzero. With RANDSTRUCT its offset varies, so this searches for it. */
static void check_module_content(const struct section_walk *walk)
{
	const struct ko_section *section = walk->section;
	bool shuffled = target_config(walk->module->target, "RANDSTRUCT");
	size_t name = shuffled ? 0 : ko_name_offset(walk->module->ko);

	while (shuffled && name < section->size && !section->data[name])
		name++;
	if (!elf_fits(name, KO_MODULE_NAME_SIZE, section->size) || !section->data[name] ||
	    !memchr(section->data + name, 0, KO_MODULE_NAME_SIZE)) {
		report_entry(walk, "is not a name with a terminating NUL", name);
		return;
	}
	for (size_t i = 0; i < section->size; i++) {
		if (section->data[i] && (i < name || i >= name + KO_MODULE_NAME_SIZE)) {
			report_entry(walk, "is not zero, as it would be in a new struct module", i);
			return;
		}
	}
}

static void check_module_pointers(const struct section_walk *walk)
{
	const struct explain_index *index = &walk->module->target->index;
	const struct table_pointer function = ADDRESS(0, TO_CODE);
	const struct ko_relocation *relocation;

	ko_for_each(relocation, walk->relocations) {
		bool expected = !index->init_offset || !index->exit_offset ||
				relocation->offset == index->init_offset ||
				relocation->offset == index->exit_offset;

		if (!relocation->type)
			continue;
		if (expected)
			check_pointer(walk, relocation->offset, &function);
		else
			report_entry(
				walk,
				"is given a pointer, but is neither init nor exit in this kernel's struct module",
				relocation->offset);
	}
}

static void check_struct_module(const struct examined_module *module)
{
	const struct ko_section *section = ko_allocated_section(module->ko, KO_THIS_MODULE);
	g_autoptr(GArray) relocations = ko_relocations_of(module->ko, section);
	const struct section_walk walk = { .module = module,
					   .section = section,
					   .relocations = relocations };

	if (!check_placement(&walk, true, sizeof(guint64)))
		return;
	check_module_content(&walk);
	check_module_pointers(&walk);
}

/* The kernel sorts the two tables together, by the length of the first. */
static void check_unwind_tables(const struct examined_module *module)
{
	const struct ko_section *places = ko_section(module->ko, ".orc_unwind_ip");
	const struct section_walk walk = { .module = module,
					   .section = ko_section(module->ko, ".orc_unwind") };

	if (!places || !walk.section || !target_config(module->target, "UNWINDER_ORC"))
		return;
	if (!places->data || !walk.section->data ||
	    places->size / sizeof(gint32) > walk.section->size / ORC_ENTRY_SIZE)
		report_entry(&walk, "ends before .orc_unwind_ip does", walk.section->size);
}

void explain_check_tables(const struct examined_module *module)
{
	const struct ko_section *section;

	/* The loader would refuse the module earlier, and the tables may be for another kernel. */
	if (module->verdict->decisive && module->verdict->decisive->step < LOADER_STEP_FINALIZE)
		return;
	check_struct_module(module);
	check_unwind_tables(module);
	ko_for_each(section, module->ko->sections) {
		const struct pointer_table *table =
			ko_section_is_kept(section) ? find_table(section->name) : NULL;

		if (table && section->header.sh_size)
			check_table(module, table, section);
	}
}
