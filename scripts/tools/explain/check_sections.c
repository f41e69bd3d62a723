// SPDX-License-Identifier: GPL-2.0
/* Checks that the loader can place the sections in memory and apply their relocations. */
#include "scripts/tools/explain/check.h"

#include "scripts/lib/ko/elf.h"

#define PERCPU_SECTION ".data..percpu"
#define PERCPU_RESERVE (8 << 10)
#define PERCPU_RESERVE_PROFILING (64 << 10)

/* The smallest and the largest alignment of per-CPU data. */
#define PERCPU_UNIT 4
#define PERCPU_PAGE 4096

/* Whether a module larger than this loads depends on how much memory is free. */
#define SURELY_FREE (256ULL << 20)

/* The kernel's own flag for data that turns read-only after init. */
#define SHF_RO_AFTER_INIT 0x00200000

/* The largest distance between two addresses in the kernel and its modules. */
#define FARTHEST (1LL << 31)

static bool is_percpu(const struct examined_module *module, const struct ko_section *section)
{
	return g_str_equal(section->name, PERCPU_SECTION) && target_config(module->target, "SMP");
}

/* With kallsyms, the loader keeps the symbol table and its names, whatever their flags are. */
static bool is_for_kallsyms(const struct examined_module *module, const struct ko_section *section)
{
	const struct ko_section *symbols;

	if (section->header.sh_type != SHT_SYMTAB && section->header.sh_type != SHT_STRTAB)
		return false;
	symbols = ko_section_of_type(module->ko, SHT_SYMTAB);
	return symbols && (section == symbols || section->index == symbols->header.sh_link) &&
	       target_config(module->target, "KALLSYMS");
}

/* Whether the loader copies @section into the module's memory. */
static bool is_loaded(const struct examined_module *module, const struct ko_section *section)
{
	return (ko_section_is_kept(section) && !is_percpu(module, section)) ||
	       is_for_kallsyms(module, section);
}

static bool is_relocated(const struct examined_module *module, const struct ko_section *section)
{
	if (ko_section_is_kept(section) && is_percpu(module, section))
		return target_has(module->target, DIFFERENCE_PERCPU_RELOCATED);
	return is_loaded(module, section);
}

/* The reserve starts wherever the kernel's own data ends, so alignment may cost some of it. */
static void check_percpu(const struct examined_module *module, const Elf64_Shdr *header)
{
	bool enlarged = target_config(module->target, "MEM_ALLOC_PROFILING") &&
			!target_has(module->target, DIFFERENCE_PERCPU_RESERVE_FIXED);
	unsigned int reserve = enlarged ? PERCPU_RESERVE_PROFILING : PERCPU_RESERVE;
	guint64 padding = CLAMP(header->sh_addralign, PERCPU_UNIT, PERCPU_PAGE) - PERCPU_UNIT;

	if (header->sh_size > reserve - padding)
		explain_verdict_add(
			module->verdict,
			header->sh_size > reserve ? SEVERITY_REFUSED : SEVERITY_UNKNOWN,
			CAUSE_PERCPU, NULL,
			"it has %" G_GUINT64_FORMAT
			" bytes of per-CPU data, and all modules share %u, minus the padding for alignment",
			header->sh_size, reserve);
}

/* Returns a fault that could crash the loader while it copies @section, or NULL. */
static const char *find_hazard(const struct examined_module *module,
			       const struct ko_section *section)
{
	const Elf64_Shdr *header = &section->header;
	bool copied = header->sh_type != SHT_NOBITS || is_percpu(module, section);

	if (header->sh_addralign & (header->sh_addralign - 1))
		return "has an alignment that is not a power of two";
	if (copied && header->sh_size &&
	    !elf_fits(header->sh_offset, header->sh_size, module->ko->size))
		return "is copied from beyond the end of the file";
	if (header->sh_type == SHT_NULL && header->sh_size)
		return "is marked as unused, but is loaded";
	if (header->sh_flags & SHF_RO_AFTER_INIT && g_str_has_prefix(section->name, ".init"))
		return "is both freed and made read-only after init";
	if (!(header->sh_flags & SHF_WRITE) && header->sh_size &&
	    (g_str_equal(section->name, ".data") || g_str_equal(section->name, ".bss")))
		return "is read-only";
	return NULL;
}

static void check_section(const struct examined_module *module, const struct ko_section *section)
{
	const struct explain_target *target = module->target;
	const Elf64_Shdr *header = &section->header;
	const char *hazard = ko_section_is_kept(section) || is_for_kallsyms(module, section) ?
				     find_hazard(module, section) :
				     NULL;

	if (hazard)
		verdict_doubt(module->verdict, CAUSE_UNCHECKED, "its section %s %s" MAY_CRASH,
			      section->name, hazard);
	if (header->sh_flags & SHF_WRITE && header->sh_flags & SHF_EXECINSTR &&
	    target_config(target, "STRICT_MODULE_RWX"))
		verdict_refuse(
			module->verdict, CAUSE_WRITABLE_CODE,
			"its section %s is both writable and executable, which CONFIG_STRICT_MODULE_RWX forbids",
			section->name);
	if (is_percpu(module, section) && header->sh_flags & SHF_ALLOC)
		check_percpu(module, header);
}

static guint64 saturating_add(guint64 a, guint64 b)
{
	guint64 sum;

	return ckd_add(&sum, a, b) ? G_MAXUINT64 : sum;
}

static void check_total_size(const struct examined_module *module)
{
	guint64 space = module->target->machine->module_space, total = 0, padded = 0;
	const struct ko_section *section, *largest = NULL;

	ko_for_each(section, module->ko->sections) {
		if (!is_loaded(module, section))
			continue;
		total = saturating_add(total, section->header.sh_size);
		padded = saturating_add(padded, section->header.sh_addralign);
		if (!largest || section->header.sh_size > largest->header.sh_size)
			largest = section;
	}
	padded = saturating_add(padded, total);
	if (padded > G_MAXUINT32)
		verdict_doubt(
			module->verdict, CAUSE_UNCHECKED,
			"its sections' sizes and alignments overflow the 32 bits that they are summed in" MAY_CRASH);
	else if (padded > SURELY_FREE && total <= space)
		verdict_doubt(module->verdict, CAUSE_TOO_MUCH_MEMORY,
			      "it takes up to %" G_GUINT64_FORMAT " MiB, which may not be free",
			      padded >> 20);
	else if (largest && total > space)
		verdict_refuse(module->verdict, CAUSE_TOO_MUCH_MEMORY,
			       "it takes more than the %" G_GUINT64_FORMAT
			       " MiB that all modules share; its section %s has %" G_GUINT64_FORMAT
			       " bytes",
			       space >> 20, largest->name, largest->header.sh_size);
}

/* Each loaded section gets a file in /sys/module/NAME/sections. */
static void check_duplicate_names(const struct examined_module *module)
{
	const struct explain_target *target = module->target;
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	const struct ko_section *section;

	if (!target_config(target, "SYSFS") || !target_config(target, "KALLSYMS"))
		return;
	ko_for_each(section, module->ko->sections)
		if (section->header.sh_size && is_loaded(module, section) &&
		    !g_hash_table_add(seen, (char *)section->name))
			explain_verdict_add(
				module->verdict,
				target_has(target, DIFFERENCE_SYSFS_ERRORS_FATAL) ?
					SEVERITY_REFUSED :
					SEVERITY_WARNING,
				CAUSE_DUPLICATE_SECTION, NULL,
				"two of its sections are called %s, and sysfs can list only one",
				section->name);
}

/* The state while one table of relocations is applied to @section. */
struct patching {
	const struct examined_module *module;
	const struct ko_section *section;
	guint8 *written; /* the bytes that earlier relocations have written */
};

static const struct ko_symbol *symbol_of(const struct patching *patching,
					 const struct ko_relocation *relocation)
{
	return &g_array_index(patching->module->ko->symbols, struct ko_symbol, relocation->symbol);
}

/* Whether the symbol's value is a constant and not an address. ELF's null symbol is 0. */
static bool is_fixed(const struct ko_symbol *symbol)
{
	return symbol->section == SHN_ABS || (symbol->section == SHN_UNDEF && !*symbol->name);
}

/* Returns the range of the relocation's value without its addend, for any load address. */
static struct ko_range possible_values(const struct patching *patching,
				       const struct ko_relocation_rule *rule,
				       const struct ko_relocation *relocation)
{
	const struct examined_module *module = patching->module;
	const struct ko_symbol *symbol = symbol_of(patching, relocation);
	gint64 distance = (gint64)(symbol->value - relocation->offset);
	const struct ko_section *home = ko_section_at(module->ko, symbol->section);
	struct ko_range addresses = module->target->machine->addresses;
	gint64 value = (gint32)symbol->value;
	bool fixed = is_fixed(symbol);

	if (rule->relative && home == patching->section)
		return (struct ko_range){ distance, distance };
	if (fixed && !rule->relative)
		return (struct ko_range){ (gint64)symbol->value, (gint64)symbol->value };
	if (fixed && value == (gint64)symbol->value)
		return (struct ko_range){ value - addresses.max, value - addresses.min };
	/* A per-CPU variable's address is a small offset, and an absent weak symbol's is 0. */
	if (rule->relative || (home ? is_percpu(module, home) : symbol->bind == STB_WEAK))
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

/* Records the write, and returns whether the bytes were zero. An address is written as all ones. */
static bool patch(struct patching *patching, const struct ko_relocation *relocation, size_t width)
{
	const struct ko *ko = patching->module->ko;
	const struct ko_symbol *symbol = symbol_of(patching, relocation);
	guint64 value = is_fixed(symbol) ? GUINT64_TO_LE(symbol->value + relocation->addend) :
					   G_MAXUINT64;
	guint8 *written = patching->written + relocation->offset;
	bool zero = !ko_integer(ko, written, width) &&
		    !ko_integer(ko, patching->section->data + relocation->offset, width);

	memcpy(written, &value, width);
	return zero;
}

/* Whether the symbol is in a section that is not loaded, or beyond the end of its section. */
static bool symbol_is_outside(const struct patching *patching,
			      const struct ko_relocation *relocation)
{
	const struct ko_symbol *symbol = symbol_of(patching, relocation);
	const struct ko_section *home = ko_section_at(patching->module->ko, symbol->section);

	return home &&
	       (!(home->header.sh_flags & SHF_ALLOC) || symbol->value > home->header.sh_size);
}

static void check_relocation(struct patching *patching, const struct ko_relocation *relocation)
{
	const struct examined_module *module = patching->module;
	const struct ko_machine *machine = module->target->machine;
	const struct ko_relocation_rule *rule = ko_relocation_rule(machine, relocation->type);
	const struct ko_section *section = patching->section;
	const GArray *symbols = module->ko->symbols;

#define REPORT(severity, cause, text)                                                          \
	explain_verdict_add(module->verdict, severity, cause, NULL,                            \
			    "the relocation of type %u at %s+0x%" G_GINT64_MODIFIER "x " text, \
			    relocation->type, section->name, relocation->offset)

	if (!rule)
		REPORT(SEVERITY_REFUSED, CAUSE_RELOCATION_TYPE, "is not supported by the loader");
	else if (!rule->width && relocation->symbol < symbols->len)
		return;
	else if (relocation->symbol >= symbols->len ||
		 !elf_fits(relocation->offset, rule->width, section->header.sh_size))
		REPORT(SEVERITY_UNKNOWN, CAUSE_UNCHECKED, "is out of bounds" MAY_CRASH);
	else if (overflows(patching, rule, relocation))
		REPORT(SEVERITY_REFUSED, CAUSE_RELOCATION_OVERFLOW,
		       "has a value that does not fit its field");
	else if (machine->wants_zero_targets && section->data &&
		 !patch(patching, relocation, rule->width))
		REPORT(SEVERITY_REFUSED, CAUSE_RELOCATION_TARGET,
		       "patches bytes that are not zero");
	else if (symbol_is_outside(patching, relocation))
		REPORT(SEVERITY_UNKNOWN, CAUSE_UNCHECKED_LATE,
		       "names a symbol that lies outside the module's memory" MAY_CRASH);
#undef REPORT
}

static void check_relocations(const struct examined_module *module, const struct ko_section *table)
{
	const struct ko *ko = module->ko;
	const struct ko_section *section = ko_section_at(ko, table->header.sh_info);
	struct patching patching = { .module = module, .section = section };
	size_t count = ko_relocation_count(ko, table);

	if (!section || !is_relocated(module, section))
		return;
	/* The live patching code applies these later, to the object that the table's name gives. */
	if (table->header.sh_flags & SHF_RELA_LIVEPATCH) {
		if (target_config(module->target, "LIVEPATCH") &&
		    !g_str_has_prefix(table->name, ".klp.rela."))
			verdict_refuse(
				module->verdict, CAUSE_LIVEPATCH_RELOCATIONS,
				"%s is marked as a live patch's, but is not named .klp.rela.OBJECT.SECTION",
				table->name);
		return;
	}
	if (table->header.sh_type == SHT_REL) {
		verdict_refuse(module->verdict, CAUSE_RELOCATION_TYPE,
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

/* A damaged section header can separate code from its relocations. */
static void check_relocations_apply(const struct examined_module *module,
				    const struct ko_section *table)
{
	const struct ko_section *patched = ko_section_at(module->ko, table->header.sh_info);
	const char *name = table->name + strlen(".rela");
	bool applied = table->header.sh_type == SHT_RELA &&
		       !(table->header.sh_flags & SHF_RELA_LIVEPATCH);
	const struct ko_section *owner;

	if (applied && patched && g_str_equal(patched->name, name))
		return;
	owner = ko_allocated_section(module->ko, name);
	if (owner && owner->header.sh_flags & SHF_EXECINSTR)
		verdict_doubt(module->verdict, CAUSE_UNCHECKED_LATE,
			      "%s will not be applied to %s" MAY_CRASH, table->name, name);
}

static void require_section(const struct examined_module *module, enum cause_id cause,
			    const char *name)
{
	if (name && !ko_section(module->ko, name))
		verdict_refuse(module->verdict, cause,
			       "it has no %s section, which the %s loader needs", name,
			       module->target->machine->name);
}

static void check_required_sections(const struct examined_module *module)
{
	const struct ko_machine *machine = module->target->machine;

	for (size_t i = 0; i < G_N_ELEMENTS(machine->required_sections); i++)
		require_section(module, CAUSE_MISSING_SECTION, machine->required_sections[i]);
	if (!target_config(module->target, "DYNAMIC_FTRACE"))
		return;
	require_section(module, CAUSE_MISSING_SECTION_LATE, machine->ftrace_section);
	if (target_has(module->target, DIFFERENCE_INIT_FTRACE_TRAMPOLINE))
		require_section(module, CAUSE_MISSING_SECTION_LATE, machine->init_ftrace_section);
}

void explain_check_sections(const struct examined_module *module)
{
	const struct ko_section *section;

	check_required_sections(module);
	ko_for_each(section, module->ko->sections) {
		check_section(module, section);
		if (g_str_has_prefix(section->name, ".rela"))
			check_relocations_apply(module, section);
		if (module->ko->symbols->len && section->index &&
		    (section->header.sh_type == SHT_RELA || section->header.sh_type == SHT_REL ||
		     section->header.sh_flags & SHF_RELA_LIVEPATCH))
			check_relocations(module, section);
	}
	if (ko_allocated_section(module->ko, ".ctors") &&
	    ko_allocated_section(module->ko, ".init_array") &&
	    target_config(module->target, "CONSTRUCTORS"))
		verdict_refuse(module->verdict, CAUSE_CONSTRUCTORS,
			       "it has both a .ctors and an .init_array section");
	check_total_size(module);
	check_duplicate_names(module);
}
