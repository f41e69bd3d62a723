// SPDX-License-Identifier: GPL-2.0
/*
 * gdb must learn a module's section addresses after the loader has chosen them, but before any of
 * the module's code runs. So the script stops the kernel twice: in parse_args(mod->name), which
 * calls the parameters' setters, and in do_init_module(mod).
 *
 * The kernel needs no debug information for this. Until init ends, mod->kallsyms is the module's own
 * symbol table with final addresses, so any symbol in a section gives that section's address.
 */
#include "scripts/tools/gdb/script.h"

#include <string.h>

#include "scripts/lib/ko/elf.h"

/* This excludes sections that the loader drops or moves, and names that gdb could misread. */
#define LOADED_SECTION "^(?!\\.modinfo$|__version|\\.data\\.\\.percpu$)[\\w.]+\\z"

/* Quotes @path as one gdb argument. With @in_format, escapes it again for the format of an eval. */
static char *quote(const char *path, bool in_format)
{
	GString *text = g_string_new(path);

	g_string_replace(text, "\\", "\\\\", 0);
	g_string_replace(text, "\"", "\\\"", 0);
	g_strdelimit(text->str, "\r\n", '?');
	g_string_prepend_c(g_string_append_c(text, '"'), '"');
	if (in_format) {
		g_string_replace(text, "\\", "\\\\", 0);
		g_string_replace(text, "\"", "\\\"", 0);
		g_string_replace(text, "%", "%%", 0);
	}
	return g_string_free(text, FALSE);
}

/* Returns an array that holds the first symbol of each section, or NULL for a section with none. */
static const struct ko_symbol **find_anchors(const struct ko *ko)
{
	const struct ko_symbol **anchors = g_new0(const struct ko_symbol *, ko->sections->len);
	const struct ko_symbol *symbol;

	ko_for_each(symbol, ko->symbols)
		if (symbol->section && symbol->section < ko->sections->len &&
		    !anchors[symbol->section])
			anchors[symbol->section] = symbol;
	return anchors;
}

/* Defines modlab-add-N, which reads the addresses, and modlab-add-core-N, which reuses them. */
static void add_module_commands(GString *script, const struct gdb_module *module, guint n)
{
	const struct ko *ko = module->loaded;
	g_autoptr(GRegex) loaded = g_regex_new(LOADED_SECTION, G_REGEX_RAW, 0, NULL);
	g_autofree const struct ko_symbol **anchors = find_anchors(ko);
	g_autofree char *file = quote(module->path, true);
	const struct ko_section *section;
	g_autoptr(GString) core_options = g_string_new(NULL), core_values = g_string_new(NULL);
	g_autoptr(GString) init_options = g_string_new(NULL), init_values = g_string_new(NULL);

	g_string_append_printf(script, "set $modlab_module%u = 0\ndefine modlab-add-%u\n", n, n);
	ko_for_each(section, ko->sections) {
		const struct ko_symbol *anchor = anchors[section->index];
		bool init = g_str_has_prefix(section->name, ".init");

		if (!anchor || !(section->header.sh_flags & SHF_ALLOC) ||
		    !section->header.sh_size || !g_regex_match(loaded, section->name, 0, NULL))
			continue;
		g_string_append_printf(
			script,
			"  set $modlab_at%u_%u = *(unsigned long *)($modlab_symtab + %zu) - %" G_GUINT64_FORMAT
			"\n",
			n, section->index,
			(anchor - (const struct ko_symbol *)ko->symbols->data) * sizeof(Elf64_Sym) +
				offsetof(Elf64_Sym, st_value),
			anchor->value);
		g_string_append_printf(init ? init_options : core_options, " -s %s 0x%%lx",
				       section->name);
		g_string_append_printf(init ? init_values : core_values, ", $modlab_at%u_%u", n,
				       section->index);
	}
	g_string_append_printf(
		script,
		"  eval \"pipe -d @@ add-symbol-file %s%s%s @@ cat >/dev/null\"%s%s\n"
		"  set $modlab_module%u = $modlab_module\n"
		"  set $modlab_init%u = 1\nend\n",
		file, core_options->str, init_options->str, core_values->str, init_values->str, n,
		n);
	g_string_append_printf(script,
			       "define modlab-add-core-%u\n"
			       "  eval \"pipe -d @@ add-symbol-file %s%s @@ cat >/dev/null\"%s\n"
			       "  set $modlab_init%u = 0\nend\n",
			       n, file, core_options->str, core_values->str, n);
}

/* Compares byte by byte, since gdb's $_streq() needs Python. */
static void add_name_test(GString *script, const struct gdb_module *module)
{
	const struct ko *ko = module->loaded;

	for (size_t i = 0; i <= strlen(ko->name); i++)
		g_string_append_printf(script, " && $modlab_name[%zu] == %u", i,
				       (unsigned char)ko->name[i]);
}

/* Defines modlab-add, which gives gdb the symbols of the module at $modlab_module. */
static void define_add(GString *script, const GPtrArray *modules)
{
	g_string_append(
		script,
		"define modlab-add\n"
		"  set $modlab_name = (unsigned char *)$modlab_module + $modlab_name_offset\n"
		"  set $modlab_symtab = **(unsigned long **)($modlab_module + $modlab_kallsyms)\n");
	/* A live module (state 0) has freed its init memory, which this module may now have. */
	for (guint n = 0; n < modules->len; n++)
		g_string_append_printf(
			script,
			"  if $modlab_module%u && $modlab_init%u && !*(int *)$modlab_module%u\n"
			"    remove-symbol-file -a $modlab_module%u\n"
			"    modlab-add-core-%u\n  end\n",
			n, n, n, n, n);
	for (guint n = 0; n < modules->len; n++) {
		/* The first stop may have added the module, and QEMU may report a stop twice. */
		g_string_append_printf(script,
				       "  if $modlab_module && $modlab_module != $modlab_module%u",
				       n);
		add_name_test(script, modules->pdata[n]);
		g_string_append_printf(script,
				       "\n    modlab-add-%u\n    set $modlab_module = 0\n  end\n",
				       n);
	}
	g_string_append(script, "end\n");
}

/* Defines modlab-drop, which removes the symbols of the module at its argument. */
static void define_drop(GString *script, const GPtrArray *modules)
{
	g_string_append(script, "define modlab-drop\n");
	for (guint n = 0; n < modules->len; n++)
		g_string_append_printf(script,
				       "  if $modlab_module%u && $modlab_module%u == $arg0\n"
				       "    remove-symbol-file -a $modlab_module%u\n"
				       "    set $modlab_module%u = 0\n  end\n",
				       n, n, n, n);
	g_string_append(script, "end\n");
}

/*
 * A load that fails before init never reaches free_module(). So $modlab_unsure holds the module
 * whose init has not begun, and the next load removes that module's symbols.
 */
static void define_hooks(GString *script, const struct gdb_facts *facts)
{
	const struct gdb_module *any = facts->modules->pdata[0];
	const char *argument = facts->first_argument;

	g_string_append_printf(script,
			       "set $modlab_name_offset = %zu\n"
			       "set $modlab_unsure = 0\n"
			       "define modlab-on-parameters\n"
			       "  modlab-drop $modlab_unsure\n"
			       "  set $modlab_module = (unsigned long)%s - $modlab_name_offset\n"
			       "  set $modlab_unsure = $modlab_module\n"
			       "  modlab-add\nend\n"
			       "define modlab-on-init\n"
			       "  set $modlab_module = (unsigned long)%s\n"
			       "  if $modlab_unsure == $modlab_module\n"
			       "    set $modlab_unsure = 0\n  end\n"
			       "  modlab-add\nend\n"
			       "define modlab-on-unload\n"
			       "  set $modlab_module = (unsigned long)%s\n"
			       "  modlab-drop $modlab_module\nend\n",
			       ko_name_offset(any->loaded), argument, argument, argument);
}

static void add_hook(GString *script, guint64 address, const char *command)
{
	g_string_append_printf(script,
			       "break *%#" G_GINT64_MODIFIER
			       "x\ncommands\n  silent\n  %s\n  continue\nend\n",
			       address, command);
}

static void add_with_path(GString *script, const char *command, const char *path)
{
	g_autofree char *quoted = quote(path, false);

	g_string_append_printf(script, "%s %s\n", command, quoted);
}

char *gdb_script(const struct gdb_facts *facts)
{
	GString *script = g_string_new("set confirm off\nset pagination off\n"
				       "set breakpoint pending on\n");

	add_with_path(script, "symbol-file", facts->reference);
	g_string_append(script,
			"set $modlab_kallsyms = (unsigned long)&((struct module *)0)->kallsyms\n"
			"symbol-file\n");
	if (facts->vmlinux) {
		g_string_append_printf(script, "symbol-file -o %#" G_GINT64_MODIFIER "x",
				       facts->slide);
		add_with_path(script, "", facts->vmlinux);
	}
	/* gdb puts each folder at the front of its search path, so the loop runs backwards. */
	for (size_t i = facts->source_dirs->count; i--;)
		add_with_path(script, "directory", facts->source_dirs->words[i]);
	for (guint n = 0; n < facts->modules->len; n++)
		add_module_commands(script, facts->modules->pdata[n], n);
	define_add(script, facts->modules);
	define_drop(script, facts->modules);
	define_hooks(script, facts);

	g_string_append_printf(script, "target remote %s\n", facts->socket);
	add_hook(script, facts->parse_args, "modlab-on-parameters");
	add_hook(script, facts->do_init_module, "modlab-on-init");
	add_hook(script, facts->free_module, "modlab-on-unload");
	g_string_append(
		script,
		"echo \\nThe guest is stopped. Breakpoints 1 to 3 keep module symbols up to date.\\n\n"
		"echo Set yours, as in `break hello_init`, then `continue` and load the module.\\n\n");
	return g_string_free(script, FALSE);
}
