// SPDX-License-Identifier: GPL-2.0
/* Laying the sections out in memory, and relocating them. */
#include "scripts/explain/check.h"

#include "scripts/ko/elf.h"

#define PERCPU_SECTION ".data..percpu"
#define PERCPU_RESERVE (8 << 10)
#define PERCPU_RESERVE_PROFILING (64 << 10)

/* The least and the most that per-CPU data is aligned to. */
#define PERCPU_UNIT 4
#define PERCPU_PAGE 4096

/* No two places in a kernel and its modules are further apart. */
#define FARTHEST (1LL << 31)

static bool is_percpu(const struct subject *subject, const struct ko_section *section)
{
	return g_str_equal(section->name, PERCPU_SECTION) && target_config(subject->target, "SMP");
}

/* Whether it gets a place in the module's memory. */
static bool is_loaded(const struct subject *subject, const struct ko_section *section)
{
	return section->header.sh_flags & SHF_ALLOC && !is_percpu(subject, section) &&
	       !ko_is_read_once(section->name);
}

static bool is_relocated(const struct subject *subject, const struct ko_section *section)
{
	if (section->header.sh_flags & SHF_ALLOC && is_percpu(subject, section))
		return target_has(subject->target, DIFFERENCE_PERCPU_RELOCATED);
	return is_loaded(subject, section);
}

/* The reserve starts wherever the kernel's own data ends, so alignment may cost some of it. */
static void check_percpu(const struct subject *subject, const Elf64_Shdr *header)
{
	bool enlarged = target_config(subject->target, "MEM_ALLOC_PROFILING") &&
			!target_has(subject->target, DIFFERENCE_PERCPU_RESERVE_FIXED);
	unsigned int reserve = enlarged ? PERCPU_RESERVE_PROFILING : PERCPU_RESERVE;
	guint64 padding = CLAMP(header->sh_addralign, PERCPU_UNIT, PERCPU_PAGE) - PERCPU_UNIT;

	if (header->sh_size > reserve - padding)
		verdict_add(
			subject->verdict,
			header->sh_size > reserve ? SEVERITY_REFUSED : SEVERITY_UNKNOWN,
			CAUSE_PERCPU, NULL,
			"it has %" G_GUINT64_FORMAT
			" bytes of per-CPU data, and all modules share %u, less what alignment costs",
			header->sh_size, reserve);
}

static void check_section(const struct subject *subject, const struct ko_section *section)
{
	const struct explain_target *target = subject->target;
	const Elf64_Shdr *header = &section->header;

	if (header->sh_flags & SHF_WRITE && header->sh_flags & SHF_EXECINSTR &&
	    target_config(target, "STRICT_MODULE_RWX"))
		verdict_refuse(
			subject->verdict, CAUSE_WRITABLE_CODE,
			"its section %s is both writable and executable, which CONFIG_STRICT_MODULE_RWX forbids",
			section->name);
	if (is_percpu(subject, section) && header->sh_flags & SHF_ALLOC)
		check_percpu(subject, header);
}

static void check_total_size(const struct subject *subject)
{
	guint64 space = subject->target->machine->module_space, total = 0;
	const struct ko_section *section, *largest = NULL;

	ko_for_each(section, subject->ko->sections) {
		if (!is_loaded(subject, section))
			continue;
		total += MIN(section->header.sh_size, space + 1);
		if (!largest || section->header.sh_size > largest->header.sh_size)
			largest = section;
	}
	if (largest && total > space)
		verdict_refuse(subject->verdict, CAUSE_TOO_MUCH_MEMORY,
			       "it takes more than the %" G_GUINT64_FORMAT
			       " MiB that all modules share; its section %s has %" G_GUINT64_FORMAT
			       " bytes",
			       space >> 20, largest->name, largest->header.sh_size);
}

/* Each loaded section gets a file in /sys/module/NAME/sections. */
static void check_duplicate_names(const struct subject *subject)
{
	const struct explain_target *target = subject->target;
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	const struct ko_section *section;

	if (!target_config(target, "SYSFS") || !target_config(target, "KALLSYMS"))
		return;
	ko_for_each(section, subject->ko->sections)
		if (section->header.sh_size && is_loaded(subject, section) &&
		    !g_hash_table_add(seen, (char *)section->name))
			verdict_add(
				subject->verdict,
				target_has(target, DIFFERENCE_SYSFS_ERRORS_FATAL) ?
					SEVERITY_REFUSED :
					SEVERITY_WARNING,
				CAUSE_DUPLICATE_SECTION, NULL,
				"two of its sections are called %s, and sysfs can list only one",
				section->name);
}

/* One table's relocations on their way into @section. */
struct patching {
	const struct subject *subject;
	const struct ko_section *section;
	guint8 *written; /* what those so far have put there */
};

static const struct ko_symbol *symbol_of(const struct patching *patching,
					 const struct ko_relocation *relocation)
{
	return &g_array_index(patching->subject->ko->symbols, struct ko_symbol, relocation->symbol);
}

/* Whether its value is a number, not a place; ELF's null symbol is 0. */
static bool is_fixed(const struct ko_symbol *symbol)
{
	return symbol->section == SHN_ABS || (symbol->section == SHN_UNDEF && !*symbol->name);
}

/* The values that a relocation can come to, before its addend, wherever the module is placed. */
static struct ko_range possible_values(const struct patching *patching,
				       const struct ko_relocation_rule *rule,
				       const struct ko_relocation *relocation)
{
	const struct subject *subject = patching->subject;
	const struct ko_symbol *symbol = symbol_of(patching, relocation);
	gint64 distance = (gint64)(symbol->value - relocation->offset);
	const struct ko_section *home = ko_section_at(subject->ko, symbol->section);
	struct ko_range addresses = subject->target->machine->addresses;
	gint64 value = (gint32)symbol->value;
	bool fixed = is_fixed(symbol);

	if (rule->relative && home == patching->section)
		return (struct ko_range){ distance, distance };
	if (fixed && !rule->relative)
		return (struct ko_range){ (gint64)symbol->value, (gint64)symbol->value };
	if (fixed && value == (gint64)symbol->value)
		return (struct ko_range){ value - addresses.max, value - addresses.min };
	/* A per-CPU variable's address is a small offset, and an absent weak symbol's is 0. */
	if (rule->relative || (home ? is_percpu(subject, home) : symbol->bind == STB_WEAK))
		return (struct ko_range){ -FARTHEST * rule->relative, FARTHEST };
	return addresses;
}

static bool overflows(const struct patching *patching, const struct ko_relocation_rule *rule,
		      const struct ko_relocation *relocation)
{
	struct ko_range values;

	if (!rule->fits.max)
		return false;
	values = possible_values(patching, rule, relocation);
	if (ckd_add(&values.min, values.min, relocation->addend) ||
	    ckd_add(&values.max, values.max, relocation->addend))
		return true;
	return values.max < rule->fits.min || values.min > rule->fits.max;
}

/* Returns whether the bytes were zero. An address counts as all ones. */
static bool patch(struct patching *patching, const struct ko_relocation *relocation, size_t width)
{
	const struct ko *ko = patching->subject->ko;
	const struct ko_symbol *symbol = symbol_of(patching, relocation);
	guint64 value = is_fixed(symbol) ? GUINT64_TO_LE(symbol->value + relocation->addend) :
					   G_MAXUINT64;
	guint8 *written = patching->written + relocation->offset;
	bool zero = !ko_integer(ko, written, width) &&
		    !ko_integer(ko, patching->section->data + relocation->offset, width);

	memcpy(written, &value, width);
	return zero;
}

static void check_relocation(struct patching *patching, const struct ko_relocation *relocation)
{
	const struct subject *subject = patching->subject;
	const struct ko_machine *machine = subject->target->machine;
	const struct ko_relocation_rule *rule = ko_relocation_rule(machine, relocation->type);
	const struct ko_section *section = patching->section;
	const GArray *symbols = subject->ko->symbols;

#define REPORT(severity, cause, text)                                                  \
	verdict_add(subject->verdict, severity, cause, NULL,                           \
		    "the relocation of type %u at %s+0x%" G_GINT64_MODIFIER "x " text, \
		    relocation->type, section->name, relocation->offset)

	if (!rule)
		REPORT(SEVERITY_REFUSED, CAUSE_RELOCATION_TYPE,
		       "is of a kind that the loader lacks");
	else if (!rule->width)
		return;
	else if (relocation->symbol >= symbols->len ||
		 !elf_fits(relocation->offset, rule->width, section->header.sh_size))
		REPORT(SEVERITY_UNKNOWN, CAUSE_UNCHECKED,
		       "is out of bounds; the kernel does not check that, and may crash");
	else if (overflows(patching, rule, relocation))
		REPORT(SEVERITY_REFUSED, CAUSE_RELOCATION_OVERFLOW,
		       "has a value that does not fit its field");
	else if (machine->wants_zero_targets && section->data &&
		 !patch(patching, relocation, rule->width))
		REPORT(SEVERITY_REFUSED, CAUSE_RELOCATION_TARGET,
		       "patches bytes that are not zero");
#undef REPORT
}

static void check_relocations(const struct subject *subject, const struct ko_section *table)
{
	const struct ko *ko = subject->ko;
	const struct ko_section *section = ko_section_at(ko, table->header.sh_info);
	struct patching patching = { .subject = subject, .section = section };
	size_t count = ko_relocation_count(ko, table);

	if (!section || !is_relocated(subject, section))
		return;
	/* Live patching applies these itself, to the object that the table's name says. */
	if (table->header.sh_flags & SHF_RELA_LIVEPATCH) {
		if (target_config(subject->target, "LIVEPATCH") &&
		    !g_str_has_prefix(table->name, ".klp.rela."))
			verdict_refuse(
				subject->verdict, CAUSE_LIVEPATCH_RELOCATIONS,
				"%s is marked as a live patch's, but is not named .klp.rela.OBJECT.SECTION",
				table->name);
		return;
	}
	if (table->header.sh_type == SHT_REL) {
		verdict_refuse(subject->verdict, CAUSE_RELOCATION_TYPE,
			       "%s holds REL relocations, and the loader takes only RELA",
			       table->name);
		return;
	}
	patching.written = g_malloc0(count ? section->size : 0);
	for (size_t i = 0; i < count; i++) {
		struct ko_relocation relocation = ko_relocation(ko, table, i);

		check_relocation(&patching, &relocation);
	}
	g_free(patching.written);
}

static void require_section(const struct subject *subject, enum cause_id cause, const char *name)
{
	if (name && !ko_section(subject->ko, name))
		verdict_refuse(subject->verdict, cause,
			       "it has no %s section, which the %s loader needs", name,
			       subject->target->machine->name);
}

static void check_required_sections(const struct subject *subject)
{
	const struct ko_machine *machine = subject->target->machine;

	for (size_t i = 0; i < G_N_ELEMENTS(machine->required_sections); i++)
		require_section(subject, CAUSE_MISSING_SECTION, machine->required_sections[i]);
	if (!target_config(subject->target, "DYNAMIC_FTRACE"))
		return;
	require_section(subject, CAUSE_MISSING_SECTION_LATE, machine->ftrace_section);
	if (target_has(subject->target, DIFFERENCE_INIT_FTRACE_TRAMPOLINE))
		require_section(subject, CAUSE_MISSING_SECTION_LATE, machine->init_ftrace_section);
}

void check_sections(const struct subject *subject)
{
	const struct ko_section *section;

	check_required_sections(subject);
	ko_for_each(section, subject->ko->sections) {
		check_section(subject, section);
		if (subject->ko->symbols->len &&
		    (section->header.sh_type == SHT_RELA || section->header.sh_type == SHT_REL))
			check_relocations(subject, section);
	}
	check_total_size(subject);
	check_duplicate_names(subject);
}
