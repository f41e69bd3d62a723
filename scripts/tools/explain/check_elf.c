// SPDX-License-Identifier: GPL-2.0
/* The structure of the file, as far as the loader validates it. */
#include "scripts/tools/explain/check.h"

#include "scripts/lib/ko/elf.h"

#define damaged(subject, ...) \
	(verdict_refuse((subject)->verdict, CAUSE_DAMAGED_ELF, __VA_ARGS__), false)

const struct ko_section *explain_subject_section(const struct subject *subject, const char *name)
{
	return ko_allocated_section(subject->ko, name);
}

const char *explain_subject_tag(const struct subject *subject, const char *key)
{
	const char *value = ko_modinfo(subject->ko, key);

	if (value && !target_has(subject->target, DIFFERENCE_EARLY_CHECKS) &&
	    !explain_subject_section(subject, ".modinfo"))
		return NULL;
	return value;
}

static bool unchecked(const struct subject *subject, const char *what)
{
	verdict_doubt(subject->verdict, CAUSE_UNCHECKED,
		      "%s; this kernel does not check that, and may crash", what);
	return false;
}

/* A fault that only some kernels look for; the others read whatever lies there. */
static bool fault(const struct subject *subject, enum difference check, enum cause_id cause,
		  const char *what)
{
	if (!target_has(subject->target, check))
		return unchecked(subject, what);
	verdict_refuse(subject->verdict, cause, "%s", what);
	return false;
}

static bool check_header(const struct subject *subject)
{
	const struct ko_machine *wanted = subject->target->machine;
	const struct ko *ko = subject->ko;
	const Elf64_Ehdr *header = &ko->header;

	if (!ko->is_elf) {
		verdict_refuse(subject->verdict,
			       ko->size && ko->data[0] == ELFMAG0 ? CAUSE_DAMAGED_ELF :
								    CAUSE_NOT_A_MODULE,
			       "%s", ko->damage);
		return false;
	}
	if (header->e_type != ET_REL) {
		verdict_refuse(subject->verdict, CAUSE_NOT_A_MODULE,
			       "its ELF type is %u, and a module's is %u (relocatable)",
			       header->e_type, ET_REL);
		return false;
	}
	if (header->e_machine != wanted->number || !ko->is_64 || ko->big_endian) {
		verdict_refuse(
			subject->verdict, CAUSE_ARCHITECTURE,
			"it is built for %s (machine %u, %d-bit, %s-endian), and the kernel for %s",
			ko_machine(header->e_machine)->name, header->e_machine, ko->is_64 ? 64 : 32,
			ko->big_endian ? "big" : "little", wanted->name);
		return false;
	}
	if (header->e_shentsize != sizeof(Elf64_Shdr))
		return damaged(subject, "its section headers are said to have %u bytes, not %zu",
			       header->e_shentsize, sizeof(Elf64_Shdr));
	if (!header->e_shnum)
		return damaged(subject, "it has no section table");
	if (!ko->sections->len)
		return damaged(
			subject,
			"it is cut short: it has %zu bytes, and its table of %u sections starts at %" G_GUINT64_FORMAT,
			ko->size, header->e_shnum, header->e_shoff);
	return true;
}

static bool check_bounds(const struct subject *subject)
{
	const struct ko_section *section;

	ko_for_each(section, subject->ko->sections) {
		const Elf64_Shdr *header = &section->header;

		if (!section->index && (header->sh_type || header->sh_size || header->sh_addr))
			return damaged(subject, "its section 0 is not empty");
		if (!section->data && header->sh_type != SHT_NULL && header->sh_type != SHT_NOBITS)
			return damaged(subject,
				       "its section %u (%s) lies beyond the end of the file",
				       section->index, section->name);
	}
	return true;
}

static bool name_is_checked(const struct subject *subject, const struct ko_section *section)
{
	if (target_has(subject->target, DIFFERENCE_ALL_BOUNDS_BEFORE_NAMES))
		return section->header.sh_type != SHT_NULL;
	return section->data && section->header.sh_flags & SHF_ALLOC;
}

static bool check_section_names(const struct subject *subject)
{
	const struct ko *ko = subject->ko;
	const struct ko_section *names = ko_section_at(ko, ko->header.e_shstrndx), *section;

	if (!names)
		return damaged(subject, "its section names are said to be in section %u, of %u",
			       ko->header.e_shstrndx, ko->header.e_shnum);
	if (names->header.sh_type != SHT_STRTAB)
		return fault(subject, DIFFERENCE_STRING_TABLE_TYPES_CHECKED, CAUSE_DAMAGED_ELF,
			     "its section names are not in a string table");
	if (!names->size || names->data[names->size - 1])
		return damaged(subject, "its table of section names is empty, or does not end");

	ko_for_each(section, ko->sections) {
		const Elf64_Shdr *header = &section->header;

		if (header->sh_name < names->size)
			continue;
		if (name_is_checked(subject, section))
			return damaged(subject, "the name of its section %u lies outside the table",
				       section->index);
		if (names->header.sh_offset + header->sh_name >= ko->size)
			return unchecked(subject, "a section's name lies outside the file");
	}
	return true;
}

/* Older kernels take the first of each. */
static void check_unique_sections(const struct subject *subject)
{
	unsigned int modules = 0, infos = 0, tables = 0;
	const struct ko_section *section;

	ko_for_each(section, subject->ko->sections) {
		modules += g_str_equal(section->name, KO_THIS_MODULE);
		infos += g_str_equal(section->name, ".modinfo");
		tables += section->header.sh_type == SHT_SYMTAB;
	}
	if (MAX(MAX(modules, infos), tables) > 1 &&
	    target_has(subject->target, DIFFERENCE_EARLY_CHECKS))
		verdict_refuse(subject->verdict, CAUSE_DAMAGED_ELF,
			       "it has %u .modinfo, %u " KO_THIS_MODULE
			       " and %u symbol table sections, and may have one of each",
			       infos, modules, tables);
}

static void check_module_size(const struct subject *subject, size_t size)
{
	const char *vermagic = ko_modinfo(subject->ko, "vermagic") ?: "";
	g_autofree char *release = g_strndup(vermagic, strcspn(vermagic, " "));
	bool foreign = *release && !g_str_equal(release, subject->target->kernel->release);
	bool checked = target_has(subject->target, DIFFERENCE_EARLY_CHECKS);
	size_t wanted = subject->target->index.module_size;

	if (!wanted)
		explain_verdict_add(subject->verdict, SEVERITY_UNKNOWN, CAUSE_MODULE_SIZE,
				    "Install the kernel's modules or headers.",
				    "nothing at hand tells the size of the kernel's struct module");
	else if (size != wanted)
		explain_verdict_add(
			subject->verdict, checked ? SEVERITY_REFUSED : SEVERITY_UNKNOWN,
			checked ? CAUSE_MODULE_SIZE : CAUSE_MODULE_SIZE_UNCHECKED,
			foreign ? explain_cause_types[CAUSE_VERMAGIC].fix : NULL,
			"its struct module has %zu bytes, and the kernel's has %zu%s%s%s", size,
			wanted, foreign ? "; it was built for " : "", foreign ? release : "",
			checked ? "" : "; this kernel does not check that, and may crash");
}

static bool check_this_module(const struct subject *subject)
{
	const struct ko_section *section = explain_subject_section(subject, KO_THIS_MODULE);

	if (!section) {
		verdict_refuse(subject->verdict, CAUSE_NOT_A_MODULE,
			       "it has no allocated " KO_THIS_MODULE
			       " section, which modpost adds");
		return false;
	}
	if (!section->data)
		return fault(subject, DIFFERENCE_EARLY_CHECKS, CAUSE_DAMAGED_ELF,
			     "its struct module has no content");
	check_module_size(subject, section->size);
	return true;
}

static bool check_symbol_table(const struct subject *subject)
{
	const struct ko_section *table = ko_section_of_type(subject->ko, SHT_SYMTAB), *names;
	const struct ko_symbol *symbol;
	size_t i = 0;

	if (!table) {
		verdict_refuse(subject->verdict, CAUSE_STRIPPED,
			       "it has no symbol table: it was stripped like a program");
		return false;
	}
	names = ko_section_at(subject->ko, table->header.sh_link);
	if (!names)
		return damaged(subject, "its symbols' names are said to be in section %u, of %u",
			       table->header.sh_link, subject->ko->sections->len);
	if (names->header.sh_type != SHT_STRTAB)
		return fault(subject, DIFFERENCE_STRING_TABLE_TYPES_CHECKED, CAUSE_DAMAGED_ELF,
			     "its symbols' names are not in a string table");
	if (!names->size || names->data[0] || names->data[names->size - 1])
		return fault(subject, DIFFERENCE_SYMBOL_STRINGS_CHECKED, CAUSE_DAMAGED_ELF,
			     "its table of symbol names does not start and end with a NUL");
	ko_for_each(symbol, subject->ko->symbols)
		if (elf_get(subject->ko, table->data + i++ * sizeof(Elf64_Sym),
			    ELF_FIELD(Sym, st_name)) >= names->size)
			return fault(subject, DIFFERENCE_SYMBOL_STRINGS_CHECKED, CAUSE_DAMAGED_ELF,
				     "a symbol's name lies outside the table");
	return true;
}

static void check_extended_versions(const struct subject *subject)
{
	const struct ko_section *crcs = explain_subject_section(subject, KO_EXTENDED_CRCS);
	const struct ko_section *names = explain_subject_section(subject, KO_EXTENDED_NAMES);
	size_t count = crcs ? crcs->size / sizeof(guint32) : 0, name_count = 0;

	for (size_t i = 0; names && i < names->size; i++)
		name_count += !names->data[i];
	if (!crcs != !names)
		verdict_refuse(subject->verdict, CAUSE_DAMAGED_ELF, "it has %s, but no %s",
			       crcs ? KO_EXTENDED_CRCS : KO_EXTENDED_NAMES,
			       crcs ? KO_EXTENDED_NAMES : KO_EXTENDED_CRCS);
	else if (crcs && (!crcs->data || !names->data))
		unchecked(subject, "a table of its extended symbol versions has no content");
	else if (name_count < count)
		verdict_refuse(subject->verdict, CAUSE_DAMAGED_ELF,
			       "its extended symbol versions have %zu CRCs, but only %zu names",
			       count, name_count);
}

static void check_symbol_sections(const struct subject *subject)
{
	const struct ko_symbol *symbol;

	ko_for_each(symbol, subject->ko->symbols) {
		/* The loader's own loop starts after ELF's null symbol, but that of kallsyms does not. */
		if ((const char *)symbol == subject->ko->symbols->data) {
			if (symbol->section != SHN_UNDEF)
				unchecked(subject, "its symbol 0 is not empty");
		} else if (symbol->section == SHN_COMMON) {
			if (!g_str_has_prefix(symbol->name, "__gnu_lto"))
				verdict_refuse(subject->verdict, CAUSE_BAD_SYMBOL,
					       "%s is a common symbol", symbol->name);
		} else if (symbol->section >= subject->ko->sections->len &&
			   symbol->section != SHN_ABS && symbol->section != SHN_LIVEPATCH) {
			g_autofree char *what = g_strdup_printf(
				"%s is said to be in section %u, which does not exist",
				symbol->name, symbol->section);

			fault(subject, DIFFERENCE_SYMBOL_SECTION_CHECKED, CAUSE_BAD_SYMBOL, what);
		}
	}
}

bool explain_check_elf(const struct subject *subject)
{
	const struct ko_section *tags = ko_section(subject->ko, ".modinfo");
	const struct ko_section *versions = explain_subject_section(subject, "__versions");
	bool has_module, has_symbols;

	if (!check_header(subject) || !check_bounds(subject) || !check_section_names(subject))
		return false;
	check_unique_sections(subject);
	has_module = check_this_module(subject);
	has_symbols = check_symbol_table(subject);
	if (has_symbols)
		check_symbol_sections(subject);
	if (target_has(subject->target, DIFFERENCE_EXTENDED_VERSIONS))
		check_extended_versions(subject);
	if (versions && versions->header.sh_size && !versions->data)
		return unchecked(subject, "its __versions section has no content");
	if (tags && !tags->data)
		return unchecked(subject, "its .modinfo section has no content");
	/* Of a stripped file there is still more to say; of one with garbled symbols, only nonsense. */
	return has_module && (has_symbols || !subject->ko->symbols->len);
}
