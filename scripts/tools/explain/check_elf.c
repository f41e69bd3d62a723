// SPDX-License-Identifier: GPL-2.0
/* Checks the ELF structure of the file, as far as the loader validates it. */
#include "scripts/tools/explain/check.h"

#include "scripts/lib/ko/elf.h"

#define damaged(module, ...) verdict_refuse((module)->verdict, CAUSE_DAMAGED_ELF, __VA_ARGS__)

const char *explain_module_tag(const struct examined_module *module, const char *key)
{
	const char *value = ko_modinfo(module->ko, key);

	if (value && !target_has(module->target, DIFFERENCE_EARLY_CHECKS) &&
	    !ko_allocated_section(module->ko, ".modinfo"))
		return NULL;
	return value;
}

static bool report_unchecked(const struct examined_module *module, const char *what)
{
	return verdict_doubt(module->verdict, CAUSE_UNCHECKED,
			     "%s; this kernel does not check that, and may crash", what);
}

/* Reports a fault that only kernels with @check look for. Other kernels may crash on it. */
static bool report_if_checked(const struct examined_module *module, enum difference check,
			      enum cause_id cause, const char *what)
{
	if (!target_has(module->target, check))
		return report_unchecked(module, what);
	return verdict_refuse(module->verdict, cause, "%s", what);
}

static bool check_header(const struct examined_module *module)
{
	const struct ko_machine *wanted = module->target->machine;
	const struct ko *ko = module->ko;
	const Elf64_Ehdr *header = &ko->header;

	if (!ko->is_elf)
		return verdict_refuse(module->verdict,
				      ko->size && ko->data[0] == ELFMAG0 ? CAUSE_DAMAGED_ELF :
									   CAUSE_NOT_A_MODULE,
				      "%s", ko->damage);
	if (header->e_type != ET_REL)
		return verdict_refuse(module->verdict, CAUSE_NOT_A_MODULE,
				      "its ELF type is %u, and a module's is %u (relocatable)",
				      header->e_type, ET_REL);
	if (header->e_machine != wanted->number || !ko->is_64 || ko->big_endian)
		return verdict_refuse(
			module->verdict, CAUSE_ARCHITECTURE,
			"it is built for %s (machine %u, %d-bit, %s-endian), and the kernel for %s",
			ko_machine(header->e_machine)->name, header->e_machine, ko->is_64 ? 64 : 32,
			ko->big_endian ? "big" : "little", wanted->name);
	if (header->e_shentsize != sizeof(Elf64_Shdr))
		return damaged(module, "its section headers are declared to have %u bytes, not %zu",
			       header->e_shentsize, sizeof(Elf64_Shdr));
	if (!header->e_shnum)
		return damaged(module, "it has no section table");
	if (!ko->sections->len)
		return damaged(
			module,
			"it is cut short: it has %zu bytes, and its table of %u sections starts at %" G_GUINT64_FORMAT,
			ko->size, header->e_shnum, header->e_shoff);
	return true;
}

static bool check_bounds(const struct examined_module *module)
{
	const struct ko_section *section;

	ko_for_each(section, module->ko->sections) {
		const Elf64_Shdr *header = &section->header;

		if (!section->index && (header->sh_type || header->sh_size || header->sh_addr))
			return damaged(module, "its section 0 is not empty");
		if (!section->data && header->sh_type != SHT_NULL && header->sh_type != SHT_NOBITS)
			return damaged(module,
				       "its section %u (%s) lies beyond the end of the file",
				       section->index, section->name);
	}
	return true;
}

static bool name_is_checked(const struct examined_module *module, const struct ko_section *section)
{
	if (target_has(module->target, DIFFERENCE_ALL_BOUNDS_BEFORE_NAMES))
		return section->header.sh_type != SHT_NULL;
	return section->data && section->header.sh_flags & SHF_ALLOC;
}

static bool check_section_names(const struct examined_module *module)
{
	const struct ko *ko = module->ko;
	const struct ko_section *names = ko_section_at(ko, ko->header.e_shstrndx), *section;

	if (!names)
		return damaged(
			module,
			"its section names are in section %u, but there are only %u sections",
			ko->header.e_shstrndx, ko->header.e_shnum);
	if (names->header.sh_type != SHT_STRTAB)
		return report_if_checked(module, DIFFERENCE_STRING_TABLE_TYPES_CHECKED,
					 CAUSE_DAMAGED_ELF,
					 "its section names are not in a string table");
	if (!names->size || names->data[names->size - 1])
		return damaged(module,
			       "its table of section names is empty, or does not end with a NUL");

	ko_for_each(section, ko->sections) {
		const Elf64_Shdr *header = &section->header;

		if (header->sh_name < names->size)
			continue;
		if (name_is_checked(module, section))
			return damaged(module, "the name of its section %u lies outside the table",
				       section->index);
		if (names->header.sh_offset + header->sh_name >= ko->size)
			return report_unchecked(module, "a section's name lies outside the file");
	}
	return true;
}

/* Older kernels accept duplicates, and use the first section of each kind. */
static void check_unique_sections(const struct examined_module *module)
{
	unsigned int modules = 0, infos = 0, tables = 0;
	const struct ko_section *section;

	ko_for_each(section, module->ko->sections) {
		modules += g_str_equal(section->name, KO_THIS_MODULE);
		infos += g_str_equal(section->name, ".modinfo");
		tables += section->header.sh_type == SHT_SYMTAB;
	}
	if (MAX(MAX(modules, infos), tables) > 1 &&
	    target_has(module->target, DIFFERENCE_EARLY_CHECKS))
		verdict_refuse(module->verdict, CAUSE_DAMAGED_ELF,
			       "it has %u .modinfo, %u " KO_THIS_MODULE
			       " and %u symbol table sections, and may have one of each",
			       infos, modules, tables);
}

static void check_module_size(const struct examined_module *module, size_t size)
{
	const char *vermagic = ko_modinfo(module->ko, "vermagic") ?: "";
	g_autofree char *release = g_strndup(vermagic, strcspn(vermagic, " "));
	bool foreign = *release && !g_str_equal(release, module->target->kernel->release);
	bool checked = target_has(module->target, DIFFERENCE_EARLY_CHECKS);
	size_t wanted = module->target->index.module_size;

	if (!wanted)
		explain_verdict_add(
			module->verdict, SEVERITY_UNKNOWN, CAUSE_MODULE_SIZE,
			"Install the kernel's modules or headers.",
			"no available file gives the size of the kernel's struct module");
	else if (size != wanted)
		explain_verdict_add(
			module->verdict, checked ? SEVERITY_REFUSED : SEVERITY_UNKNOWN,
			checked ? CAUSE_MODULE_SIZE : CAUSE_MODULE_SIZE_UNCHECKED,
			foreign ? explain_cause_types[CAUSE_VERMAGIC].fix : NULL,
			"its struct module has %zu bytes, and the kernel's has %zu%s%s%s", size,
			wanted, foreign ? "; it was built for " : "", foreign ? release : "",
			checked ? "" : "; this kernel does not check that, and may crash");
}

static bool check_this_module(const struct examined_module *module)
{
	const struct ko_section *section = ko_allocated_section(module->ko, KO_THIS_MODULE);

	if (!section)
		return verdict_refuse(module->verdict, CAUSE_NOT_A_MODULE,
				      "it has no allocated " KO_THIS_MODULE
				      " section, which modpost adds");
	if (!section->data)
		return report_if_checked(module, DIFFERENCE_EARLY_CHECKS, CAUSE_DAMAGED_ELF,
					 "its struct module has no content");
	check_module_size(module, section->size);
	return true;
}

static bool check_symbol_table(const struct examined_module *module)
{
	const struct ko_section *table = ko_section_of_type(module->ko, SHT_SYMTAB), *names;
	const struct ko_symbol *symbol;
	size_t i = 0;

	if (!table)
		return verdict_refuse(module->verdict, CAUSE_STRIPPED,
				      "it has no symbol table: it was stripped like a program");
	names = ko_section_at(module->ko, table->header.sh_link);
	if (!names)
		return damaged(
			module,
			"its symbols' names are in section %u, but there are only %u sections",
			table->header.sh_link, module->ko->sections->len);
	if (names->header.sh_type != SHT_STRTAB)
		return report_if_checked(module, DIFFERENCE_STRING_TABLE_TYPES_CHECKED,
					 CAUSE_DAMAGED_ELF,
					 "its symbols' names are not in a string table");
	if (!names->size || names->data[0] || names->data[names->size - 1])
		return report_if_checked(
			module, DIFFERENCE_SYMBOL_STRINGS_CHECKED, CAUSE_DAMAGED_ELF,
			"its table of symbol names does not start and end with a NUL");
	ko_for_each(symbol, module->ko->symbols)
		if (elf_get(module->ko, table->data + i++ * sizeof(Elf64_Sym),
			    ELF_FIELD(Sym, st_name)) >= names->size)
			return report_if_checked(module, DIFFERENCE_SYMBOL_STRINGS_CHECKED,
						 CAUSE_DAMAGED_ELF,
						 "a symbol's name lies outside the table");
	return true;
}

static void check_extended_versions(const struct examined_module *module)
{
	const struct ko_section *crcs = ko_allocated_section(module->ko, KO_EXTENDED_CRCS);
	const struct ko_section *names = ko_allocated_section(module->ko, KO_EXTENDED_NAMES);
	size_t count = crcs ? crcs->size / sizeof(guint32) : 0, name_count = 0;

	for (size_t i = 0; names && i < names->size; i++)
		name_count += !names->data[i];
	if (!crcs != !names)
		verdict_refuse(module->verdict, CAUSE_DAMAGED_ELF, "it has %s, but no %s",
			       crcs ? KO_EXTENDED_CRCS : KO_EXTENDED_NAMES,
			       crcs ? KO_EXTENDED_NAMES : KO_EXTENDED_CRCS);
	else if (crcs && (!crcs->data || !names->data))
		report_unchecked(module, "a table of its extended symbol versions has no content");
	else if (name_count < count)
		verdict_refuse(module->verdict, CAUSE_DAMAGED_ELF,
			       "its extended symbol versions have %zu CRCs, but only %zu names",
			       count, name_count);
}

static void check_symbol_sections(const struct examined_module *module)
{
	const struct ko_symbol *symbol;

	ko_for_each(symbol, module->ko->symbols) {
		/* The loader skips ELF's null symbol, but kallsyms reads it. */
		if ((const char *)symbol == module->ko->symbols->data) {
			if (symbol->section != SHN_UNDEF)
				report_unchecked(module, "its symbol 0 is not empty");
		} else if (symbol->section == SHN_COMMON) {
			if (!g_str_has_prefix(symbol->name, "__gnu_lto"))
				verdict_refuse(module->verdict, CAUSE_BAD_SYMBOL,
					       "%s is a common symbol", symbol->name);
		} else if (symbol->section >= module->ko->sections->len &&
			   symbol->section != SHN_ABS && symbol->section != SHN_LIVEPATCH) {
			g_autofree char *what =
				g_strdup_printf("%s is in section %u, which does not exist",
						symbol->name, symbol->section);

			report_if_checked(module, DIFFERENCE_SYMBOL_SECTION_CHECKED,
					  CAUSE_BAD_SYMBOL, what);
		}
	}
}

bool explain_check_elf(const struct examined_module *module)
{
	const struct ko_section *tags = ko_section(module->ko, ".modinfo");
	const struct ko_section *versions = ko_allocated_section(module->ko, "__versions");
	bool has_module, has_symbols;

	if (!check_header(module))
		return false;
	if (!check_bounds(module))
		return false;
	if (!check_section_names(module))
		return false;
	check_unique_sections(module);
	has_module = check_this_module(module);
	has_symbols = check_symbol_table(module);
	if (has_symbols)
		check_symbol_sections(module);
	if (target_has(module->target, DIFFERENCE_EXTENDED_VERSIONS))
		check_extended_versions(module);
	if (versions && versions->header.sh_size && !versions->data)
		return report_unchecked(module, "its __versions section has no content");
	if (tags && !tags->data)
		return report_unchecked(module, "its .modinfo section has no content");
	/* The other checks work on a stripped file, but not on one with damaged symbols. */
	return has_module && (has_symbols || !module->ko->symbols->len);
}
