// SPDX-License-Identifier: GPL-2.0
/*
 * What the loader takes on trust: the module's struct module, and the tables of pointers that it
 * follows before init runs. No kernel checks them, so a fault here makes the verdict "not known".
 */
#include "scripts/tools/explain/check.h"

#include "scripts/lib/ko/elf.h"

/* The room for a name in struct module, with its NUL. */
#define MODULE_NAME_SIZE 56

/* An entry of .orc_unwind describes the place that one of .orc_unwind_ip points to. */
#define ORC_ENTRY_SIZE 6

/* The number of a CPU feature; its top bit has another meaning. No architecture has this many. */
#define FEATURE_MASK 0x7fff
#define FEATURE_LIMIT 1024

/* Where a pointer has to lead. */
enum aim {
	AIM_NONE,
	AIM_MEMORY, /* into the module's memory, or to an import */
	AIM_VARIABLE, /* the same, but writable */
	AIM_STRING,
	AIM_THIS_MODULE,
	AIM_CODE,
	AIM_JUMP, /* to an instruction that a static key switches */
	AIM_CALL, /* to one that a static call replaces */
};

struct pointer {
	enum aim aim;
	guint8 offset;
	guint8 width;
	bool relative;
};

#define ADDRESS(at, to) { .aim = (to), .offset = (at), .width = 8 }
#define DISTANCE(at, to) { .aim = (to), .offset = (at), .width = 4, .relative = true }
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
			DISTANCE(0, AIM_MEMORY),                   \
			DISTANCE(4, AIM_STRING),                   \
			DISTANCE(8, AIM_STRING)                    \
		}                                                  \
	}

/* One section on its way through the checks. */
struct walk {
	const struct subject *subject;
	const struct ko_section *section;
	GArray *relocations;
};

static bool alternative_is_sound(const struct walk *walk, size_t offset, size_t size);

/* The layouts are those of x86-64 and arm64, which agree. */
static const struct table {
	const char *name;
	size_t entry_size; /* 0 if it differs between kernels */
	struct pointer pointers[3];
	bool (*entry_is_sound)(const struct walk *walk, size_t offset, size_t size);
	bool counted; /* the kernel divides by the size of an entry, and so ignores a partial one */
	bool written; /* the kernel writes to it once its permissions are set */
	unsigned int alignment; /* the kernel keeps flags in the low bits of a pointer to it */
} tables[] = {
	{
		.name = "__param",
		.entry_size = 40,
		.counted = true,
		.pointers = { ADDRESS(0, AIM_STRING), ADDRESS(8, AIM_THIS_MODULE),
			      ADDRESS(16, AIM_MEMORY) },
	},
	{
		.name = "__jump_table",
		.entry_size = 16,
		.counted = true,
		.pointers = { DISTANCE(0, AIM_JUMP),
			      DISTANCE(4, AIM_CODE),
			      { .aim = AIM_VARIABLE, .offset = 8, .width = 8, .relative = true } },
		.written = true,
		.alignment = 4,
	},
	{
		.name = ".static_call_sites",
		.entry_size = 8,
		.counted = true,
		.pointers = { DISTANCE(0, AIM_CALL), DISTANCE(4, AIM_MEMORY) },
		.written = true,
	},
	{
		.name = ".altinstructions",
		.pointers = { DISTANCE(0, AIM_CODE), DISTANCE(4, AIM_MEMORY) },
		.entry_is_sound = alternative_is_sound,
	},
	{ .name = ".parainstructions", .pointers = { ADDRESS(0, AIM_CODE) }, .entry_size = 16 },
	EXPORTS("__ksymtab"),
	EXPORTS("__ksymtab_gpl"),
	DISTANCES(".call_sites", AIM_CODE),
	DISTANCES(".cfi_sites", AIM_CODE),
	DISTANCES(".ibt_endbr_seal", AIM_CODE),
	DISTANCES(".retpoline_sites", AIM_CODE),
	DISTANCES(".return_sites", AIM_CODE),
	DISTANCES(".smp_locks", AIM_CODE),
	DISTANCES("__tracepoints_ptrs", AIM_VARIABLE),
	ADDRESSES(".ctors", AIM_CODE),
	ADDRESSES(".init_array", AIM_CODE),
	ADDRESSES("___srcu_struct_ptrs", AIM_VARIABLE),
	ADDRESSES("__mcount_loc", AIM_CODE),
	ADDRESSES("__patchable_function_entries", AIM_CODE),
	ADDRESSES("__trace_printk_fmt", AIM_STRING),
	ADDRESSES("_ftrace_eval_map", AIM_MEMORY),
	ADDRESSES("_ftrace_events", AIM_VARIABLE),
};

static const struct table *find_table(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
		if (g_str_equal(name, tables[i].name))
			return &tables[i];
	return NULL;
}

static bool distrust(const struct walk *walk, const char *what, size_t offset)
{
	verdict_doubt(walk->subject->verdict, CAUSE_UNCHECKED_LATE, "%s+0x%zx %s" MAY_CRASH,
		      walk->section->name, offset, what);
	return false;
}

/* x86 stops with a BUG if it finds another instruction than it is about to replace. */
static bool has_opcode(const struct walk *walk, struct ko_target target, enum aim aim)
{
	static const char *const jumps[] = { "\xeb", "\xe9", "\x66\x90", "\x0f\x1f\x44", NULL };
	static const char *const calls[] = { "\xe8", "\xe9", "\x0f", NULL };

	if (walk->subject->target->machine->number != EM_X86_64)
		return true;
	for (const char *const *code = aim == AIM_JUMP ? jumps : calls; *code; code++)
		if (elf_fits(target.offset, strlen(*code), target.section->size) &&
		    !memcmp(target.section->data + target.offset, *code, strlen(*code)))
			return true;
	return false;
}

static bool hits(const struct walk *walk, struct ko_target target, enum aim aim)
{
	const struct ko_section *section = target.section;

	if (!section)
		return target.symbol && target.symbol->section == SHN_UNDEF &&
		       *target.symbol->name && (aim == AIM_MEMORY || aim == AIM_VARIABLE);
	if (!ko_section_is_kept(section) || target.offset > section->header.sh_size)
		return false;
	switch (aim) {
	case AIM_VARIABLE:
		return section->header.sh_flags & SHF_WRITE;
	case AIM_STRING:
		return ko_string(section, target.offset);
	case AIM_THIS_MODULE:
		return g_str_equal(section->name, KO_THIS_MODULE) && !target.offset;
	case AIM_CODE:
		return section->header.sh_flags & SHF_EXECINSTR;
	case AIM_JUMP:
	case AIM_CALL:
		return section->header.sh_flags & SHF_EXECINSTR && has_opcode(walk, target, aim);
	default:
		return true;
	}
}

static bool check_pointer(const struct walk *walk, size_t entry, const struct pointer *pointer)
{
	const struct ko_machine *machine = walk->subject->target->machine;
	size_t offset = entry + pointer->offset;
	const struct ko_relocation *relocation = ko_relocation_at(walk->relocations, offset);
	const struct ko_relocation_rule *rule =
		relocation ? ko_relocation_rule(machine, relocation->type) : NULL;
	struct ko_target target =
		ko_follow(walk->subject->ko, walk->section, walk->relocations, offset);

	if (!rule || rule->width != pointer->width || rule->relative != pointer->relative)
		return distrust(walk, "lacks the relocation that makes it a pointer", offset);
	if (!hits(walk, target, pointer->aim))
		return distrust(walk, "points to the wrong place", offset);
	/* A few bytes from an import there may be flags, or a member; further off is anything. */
	if (!target.section && (relocation->addend < 0 || relocation->addend > G_MAXUINT16))
		return distrust(walk, "points far from the symbol that it names", offset);
	return true;
}

/* After its two pointers come a CPU feature and, last, the lengths of the old and the new code. */
static bool alternative_is_sound(const struct walk *walk, size_t offset, size_t size)
{
	const struct ko *ko = walk->subject->ko;
	const guint8 *entry = walk->section->data + offset;
	struct ko_target site = ko_follow(ko, walk->section, walk->relocations, offset);

	return size >= 12 && (ko_integer(ko, entry + 8, 2) & FEATURE_MASK) < FEATURE_LIMIT &&
	       entry[size - 1] <= entry[size - 2] &&
	       elf_fits(site.offset, entry[size - 2], site.section->size);
}

static bool check_entry(const struct walk *walk, const struct table *table, size_t offset,
			size_t size)
{
	for (size_t i = 0; i < G_N_ELEMENTS(table->pointers) && table->pointers[i].aim; i++)
		if (!check_pointer(walk, offset, &table->pointers[i]))
			return false;
	if (table->entry_is_sound && !table->entry_is_sound(walk, offset, size))
		return distrust(walk, "has a number that is out of range", offset);
	return true;
}

/* Where the size of an entry is not fixed, each has two pointers, so the third starts the next. */
static size_t entry_size(const struct walk *walk, const struct table *table)
{
	if (table->entry_size)
		return table->entry_size;
	if (walk->relocations->len <= 2)
		return walk->section->size;
	return g_array_index(walk->relocations, struct ko_relocation, 2).offset;
}

static bool check_placement(const struct walk *walk, bool written, unsigned int alignment)
{
	const Elf64_Shdr *header = &walk->section->header;
	const struct ko_section *table;

	ko_for_each(table, walk->subject->ko->sections)
		if (table->header.sh_flags & SHF_RELA_LIVEPATCH &&
		    table->header.sh_info == walk->section->index &&
		    !g_str_has_prefix(table->name, ".klp.rela."))
			return distrust(walk, "has relocations that will not be applied", 0);
	if (!walk->section->data)
		return distrust(walk, "has no content", 0);
	if (written && !(header->sh_flags & SHF_WRITE))
		return distrust(walk, "is read-only, and will be written to", 0);
	if (header->sh_addralign < alignment)
		return distrust(walk, "is not aligned", 0);
	return true;
}

static void check_table(const struct subject *subject, const struct table *table,
			const struct ko_section *section)
{
	g_autoptr(GArray) relocations = ko_relocations_of(subject->ko, section);
	const struct walk walk = { .subject = subject,
				   .section = section,
				   .relocations = relocations };
	size_t size = entry_size(&walk, table);

	if (!check_placement(&walk, table->written, table->alignment))
		return;
	if (!size) {
		distrust(&walk, "is not a whole entry", 0);
		return;
	}
	/* The last entry of .parainstructions lacks its padding. */
	for (size_t offset = 0; offset < section->size; offset += size) {
		bool whole = elf_fits(offset, size, section->size);

		if (!whole && table->counted)
			return;
		if (!whole && table->entry_is_sound)
			distrust(&walk, "is not a whole entry", offset);
		else if (!check_entry(&walk, table, offset, size))
			return;
	}
}

/* Only the name is filled in. RANDSTRUCT moves it, so it is looked for. */
static void check_module_content(const struct walk *walk)
{
	const struct ko_section *section = walk->section;
	bool shuffled = target_config(walk->subject->target, "RANDSTRUCT");
	size_t name = shuffled ? 0 : ko_name_offset(walk->subject->ko);

	while (shuffled && name < section->size && !section->data[name])
		name++;
	if (!elf_fits(name, MODULE_NAME_SIZE, section->size) || !section->data[name] ||
	    !memchr(section->data + name, 0, MODULE_NAME_SIZE)) {
		distrust(walk, "is not a name that ends", name);
		return;
	}
	for (size_t i = 0; i < section->size; i++) {
		if (section->data[i] && (i < name || i >= name + MODULE_NAME_SIZE)) {
			distrust(walk, "is not zero, as it would be in a new struct module", i);
			return;
		}
	}
}

static void check_module_pointers(const struct walk *walk)
{
	const struct index *index = &walk->subject->target->index;
	const struct pointer function = ADDRESS(0, AIM_CODE);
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
			distrust(
				walk,
				"is given a pointer, but is neither init nor exit in this kernel's struct module",
				relocation->offset);
	}
}

static void check_struct_module(const struct subject *subject)
{
	const struct ko_section *section = explain_subject_section(subject, KO_THIS_MODULE);
	g_autoptr(GArray) relocations = ko_relocations_of(subject->ko, section);
	const struct walk walk = { .subject = subject,
				   .section = section,
				   .relocations = relocations };

	if (!check_placement(&walk, true, sizeof(guint64)))
		return;
	check_module_content(&walk);
	check_module_pointers(&walk);
}

/* The kernel sorts the two tables together, by the length of the first. */
static void check_unwind_tables(const struct subject *subject)
{
	const struct ko_section *places = ko_section(subject->ko, ".orc_unwind_ip");
	const struct walk walk = { .subject = subject,
				   .section = ko_section(subject->ko, ".orc_unwind") };

	if (!places || !walk.section || !target_config(subject->target, "UNWINDER_ORC"))
		return;
	if (!places->data || !walk.section->data ||
	    places->size / sizeof(gint32) > walk.section->size / ORC_ENTRY_SIZE)
		distrust(&walk, "ends before .orc_unwind_ip does", walk.section->size);
}

void explain_check_tables(const struct subject *subject)
{
	const struct ko_section *section;

	/* The loader does not get this far, and another kernel's tables have other layouts. */
	if (subject->verdict->decisive && subject->verdict->decisive->stage < STAGE_FINALIZE)
		return;
	check_struct_module(subject);
	check_unwind_tables(subject);
	ko_for_each(section, subject->ko->sections) {
		const struct table *table =
			ko_section_is_kept(section) ? find_table(section->name) : NULL;

		if (table && section->header.sh_size)
			check_table(subject, table, section);
	}
}
