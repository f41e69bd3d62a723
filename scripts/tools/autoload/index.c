// SPDX-License-Identifier: GPL-2.0
/*
 * This file does not use libkmod, for two reasons. libkmod does not tell which line matched. It
 * also needs binary indexes, and busybox's depmod writes none.
 */
#include "scripts/tools/autoload/index.h"

#include <fnmatch.h>
#include <string.h>

#include "scripts/lib/ko/depmod.h"
#include "scripts/tools/autoload/modalias.h"

#define SOFTDEP_INDEX "modules.softdep"

struct module_index *autoload_index_new(void)
{
	struct module_index *index = g_new0(struct module_index, 1);

	index->aliases = g_ptr_array_new();
	index->directives = g_ptr_array_new_with_free_func(g_free);
	index->modules = g_hash_table_new(g_str_hash, g_str_equal);
	index->by_start = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	index->builtin = g_hash_table_new(g_str_hash, g_str_equal);
	index->replaced = g_hash_table_new(g_str_hash, g_str_equal);
	index->strings = g_string_chunk_new(1 << 16);
	index->owned = g_ptr_array_new_with_free_func(g_free);
	return index;
}

void autoload_index_free(struct module_index *index)
{
	if (!index)
		return;
	g_ptr_array_unref(index->aliases);
	g_ptr_array_unref(index->directives);
	g_hash_table_unref(index->modules);
	g_hash_table_unref(index->by_start);
	g_hash_table_unref(index->builtin);
	g_hash_table_unref(index->replaced);
	g_free(index->unread_symbols);
	g_string_chunk_free(index->strings);
	g_ptr_array_unref(index->owned);
	g_free(index);
}

static void *own(struct module_index *index, void *memory)
{
	g_ptr_array_add(index->owned, memory);
	return memory;
}

static const char *keep(struct module_index *index, const char *text)
{
	return g_string_chunk_insert(index->strings, text);
}

static const char *keep_name(struct module_index *index, const char *name)
{
	return g_strdelimit(g_string_chunk_insert(index->strings, name), "-", '_');
}

static void add_alias(struct module_index *index, struct module_alias given)
{
	struct module_alias *alias = own(index, g_memdup2(&given, sizeof(given)));
	char *start = g_strdup(given.pattern);
	size_t length = strcspn(start, "*?[\\");

	lab_modprobe_normalize(start);
	start[length] = '\0';
	alias->pattern = keep(index, given.pattern);
	alias->module = keep_name(index, given.module);
	alias->next = g_hash_table_lookup(index->by_start, start);
	g_hash_table_insert(index->by_start, start, alias);
	index->longest_start = MAX(index->longest_start, length);
	if (!alias_is_name(alias) && alias->source != ALIAS_SYMBOL)
		g_ptr_array_add(index->aliases, alias);
}

static void add_name(struct module_index *index, enum alias_source source, const char *file,
		     const char *name)
{
	add_alias(index, (struct module_alias){ source, name, name, .file = file });
}

/* @needs holds the names or the paths of the module's dependencies. */
static void add_module(struct module_index *index, const char *name, struct indexed_module module,
		       const char *const *needs)
{
	size_t count = 0;

	while (needs[count])
		count++;
	module.needs = own(index, g_new0(char *, count + 1));
	while (count--)
		module.needs[count] = own(index, ko_name_from_path(needs[count]));
	g_hash_table_insert(index->modules, (char *)keep_name(index, name),
			    own(index, g_memdup2(&module, sizeof(module))));
	add_name(index, ALIAS_NAME, "modules.dep", name);
}

static void add_directive(struct module_index *index, struct modprobe_directive given)
{
	given.verb = keep(index, given.verb);
	given.module = keep(index, given.module);
	given.arguments = keep(index, given.arguments ?: "");
	given.text = keep(index, given.text);
	g_ptr_array_add(index->directives, g_memdup2(&given, sizeof(given)));
}

static void read_aliases(struct module_index *index, enum alias_source source, const char *file,
			 struct ko_depmod *reader)
{
	for (struct ko_depmod_alias alias; ko_depmod_next_alias(reader, &alias);)
		if (!g_hash_table_contains(index->replaced, alias.module))
			add_alias(index,
				  (struct module_alias){ source, alias.pattern, alias.module,
							 .file = file, .line = reader->line });
}

static void add_config_line(struct module_index *index, const char *file,
			    const struct modprobe_line *line)
{
	struct module_alias alias = {
		.pattern = line->subject,
		.text = keep(index, line->text),
		.file = file,
		.line = line->number,
	};

	if (g_str_equal(line->verb, "alias")) {
		alias.source = ALIAS_CONFIG;
		alias.module = line->rest;
		add_alias(index, alias);
		return;
	}
	if (g_strv_contains(ARGV("install", "remove"), line->verb)) {
		alias.source = ALIAS_COMMAND;
		alias.module = line->subject;
		add_alias(index, alias);
	}
	add_directive(index, (struct modprobe_directive){ .verb = line->verb,
							  .module = line->subject,
							  .arguments = line->rest,
							  .text = line->text,
							  .file = file,
							  .line = line->number });
}

static void read_config(struct module_index *index, const char *file, GBytes *content,
			enum modprobe_kind kind)
{
	g_autoptr(GPtrArray) lines = lab_modprobe_conf_parse(content, kind);

	for (guint i = 0; i < lines->len; i++)
		if (((struct modprobe_line *)lines->pdata[i])->verb)
			add_config_line(index, file, lines->pdata[i]);
}

static void read_softdeps(struct module_index *index, const char *text)
{
	g_autoptr(GBytes) content = g_bytes_new_static(text, strlen(text));

	read_config(index, SOFTDEP_INDEX, content, MODPROBE_KMOD);
}

static void read_dependencies(struct module_index *index, const char *dir, struct ko_depmod *reader)
{
	for (struct ko_depmod_module line; ko_depmod_next_module(reader, &line);) {
		g_autofree char *name = ko_name_from_path(line.path);
		const char *path = own(index, g_build_filename(dir, line.path, NULL));

		add_module(index, name,
			   (struct indexed_module){ .path = path, .out_of_tree = !line.in_tree },
			   line.needs);
	}
}

static void read_builtin_names(struct module_index *index, struct ko_depmod *reader)
{
	for (const char *path; ko_depmod_next_path(reader, &path);) {
		char *name = own(index, ko_name_from_path(path));

		g_hash_table_add(index->builtin, name);
		add_name(index, ALIAS_BUILTIN_NAME, "modules.builtin", name);
	}
}

static void read_builtin_aliases(struct module_index *index, struct ko_depmod *reader)
{
	for (struct ko_depmod_tag tag; ko_depmod_next_tag(reader, &tag);)
		if (g_str_equal(tag.key, "alias"))
			add_alias(index,
				  (struct module_alias){ ALIAS_BUILTIN, tag.value, tag.module,
							 .file = "modules.builtin.modinfo" });
}

static void add_index_file(struct module_index *index, const char *dir, const char *name,
			   const char *path)
{
	g_auto(ko_depmod) reader = {};

	if (!ko_depmod_open(&reader, path, NULL))
		return;
	if (g_str_equal(name, "modules.alias"))
		read_aliases(index, ALIAS_MODULE, "modules.alias", &reader);
	else if (g_str_equal(name, "modules.symbols"))
		read_aliases(index, ALIAS_SYMBOL, "modules.symbols", &reader);
	else if (g_str_equal(name, SOFTDEP_INDEX))
		read_softdeps(index, reader.text);
	else if (g_str_equal(name, "modules.dep"))
		read_dependencies(index, dir, &reader);
	else if (g_str_equal(name, "modules.builtin"))
		read_builtin_names(index, &reader);
	else
		read_builtin_aliases(index, &reader);
}

static const char *const *const index_names = ARGV("modules.alias", "modules.dep",
						   "modules.builtin", "modules.builtin.modinfo",
						   SOFTDEP_INDEX);

void autoload_index_add_dir(struct module_index *index, const char *dir)
{
	for (const char *const *name = index_names; dir && *name; name++) {
		g_autofree char *path = g_build_filename(dir, *name, NULL);

		add_index_file(index, dir, *name, path);
	}
	g_free(index->unread_symbols);
	index->unread_symbols = dir ? g_build_filename(dir, "modules.symbols", NULL) : NULL;
}

void autoload_index_prepare(struct module_index *index, const char *modalias)
{
	if (!index->unread_symbols || !g_str_has_prefix(modalias, SYMBOL_PREFIX))
		return;
	add_index_file(index, NULL, "modules.symbols", index->unread_symbols);
	g_clear_pointer(&index->unread_symbols, g_free);
}

static void add_settings(struct module_index *index, const struct fileset *files,
			 const char *cmdline, enum modprobe_kind kind)
{
	g_autoptr(GPtrArray) configs = lab_config_modprobe_files(files);
	g_auto(GStrv) blacklist = lab_modprobe_cmdline_blacklist(cmdline, kind);

	for (guint i = 0; i < configs->len; i++) {
		const struct fileset_file *file = configs->pdata[i];
		g_autoptr(GBytes) content = fileset_content(file, NULL);

		if (content)
			read_config(index, keep(index, file->path), content, kind);
	}
	for (char **name = blacklist; *name; name++) {
		g_autofree char *text = g_strconcat("modprobe.blacklist=", *name, NULL);

		add_directive(index,
			      (struct modprobe_directive){ .verb = "blacklist",
							   .module = *name,
							   .text = text,
							   .file = "the kernel's command line" });
	}
}

void autoload_index_add_guest(struct module_index *index, const struct fileset *files,
			      const char *cmdline, enum modprobe_kind kind)
{
	g_autoptr(GHashTable) newest = g_hash_table_new(g_str_hash, g_str_equal);
	struct indexed_module *module;
	GHashTableIter modules;

	for (guint i = 0; i < files->files->len; i++) {
		struct fileset_file *file = files->files->pdata[i];

		g_hash_table_insert(newest, file->path, file);
	}
	for (guint i = 0; i < files->files->len; i++) {
		const struct fileset_file *file = files->files->pdata[i];
		g_autofree char *dir = g_path_get_dirname(file->path);
		const char *name = basename(file->path);

		if (!file->source || g_hash_table_lookup(newest, file->path) != file ||
		    !g_str_has_prefix(dir, "/lib/modules/"))
			continue;
		if (g_str_equal(name, SOFTDEP_INDEX) && kind == MODPROBE_BUSYBOX)
			continue;
		if (g_strv_contains(index_names, name) || g_str_equal(name, "modules.symbols"))
			add_index_file(index, dir, name, file->source);
	}
	index->kind = kind;
	add_settings(index, files, cmdline, kind);
	g_hash_table_iter_init(&modules, index->modules);
	while (g_hash_table_iter_next(&modules, NULL, (void **)&module)) {
		const struct fileset_file *file = g_hash_table_lookup(newest, module->path);

		if (file && file->source)
			module->path = keep(index, file->source);
	}
}

static void shadow_aliases(struct module_index *index, const char *module)
{
	g_hash_table_add(index->replaced, (char *)keep(index, module));
	for (guint i = index->aliases->len; i--;) {
		struct module_alias *alias = index->aliases->pdata[i];

		if (alias->source == ALIAS_MODULE && g_str_equal(alias->module, module)) {
			alias->source = ALIAS_SHADOWED;
			g_ptr_array_remove_index(index->aliases, i);
		}
	}
}

void autoload_index_add_module(struct module_index *index, const struct ko *ko)
{
	g_auto(GStrv) names = g_strsplit(ko_modinfo(ko, "depends") ?: "", ",", -1);
	const char *path = keep(index, ko->path);
	struct module_alias alias = { .module = ko->name, .file = basename(path) };
	const struct ko_export *export;
	const struct ko_tag *tag;

	shadow_aliases(index, ko->name);
	ko_for_each(tag, ko->tags) {
		if (g_str_equal(tag->key, "alias")) {
			alias.source = ALIAS_MODULE;
			alias.pattern = tag->value;
			add_alias(index, alias);
		} else if (g_str_equal(tag->key, "softdep")) {
			read_softdeps(index, own(index, g_strjoin(" ", tag->key, ko->name,
								  tag->value, NULL)));
		}
	}
	ko_for_each(export, ko->exports) {
		alias.source = ALIAS_SYMBOL;
		alias.pattern = own(index, g_strconcat(SYMBOL_PREFIX, export->name, NULL));
		add_alias(index, alias);
	}
	add_module(index, ko->name, (struct indexed_module){ .path = path, .out_of_tree = true },
		   ARGV_OF(names));
}

static int compare_aliases(const void *a, const void *b)
{
	const struct module_alias *first = *(struct module_alias *const *)a,
				  *second = *(struct module_alias *const *)b;

	if (first->source != second->source)
		return (int)first->source - (int)second->source;
	return (int)first->line - (int)second->line;
}

static gboolean same_module(const void *a, const void *b)
{
	return g_str_equal(((const struct module_alias *)a)->module,
			   ((const struct module_alias *)b)->module);
}

/* @name has been through lab_modprobe_normalize(). */
static bool alias_matches(const struct module_alias *alias, const char *name)
{
	if (alias->source == ALIAS_COMMAND)
		return g_str_equal(alias->pattern, name);
	return alias->source != ALIAS_SHADOWED && autoload_modalias_matches(alias->pattern, name);
}

static void choose_from(const GPtrArray *all, enum alias_source source, GPtrArray *chosen)
{
	for (guint i = 0; i < all->len; i++) {
		struct module_alias *alias = all->pdata[i];

		if (alias->source == source &&
		    !g_ptr_array_find_with_equal_func(chosen, alias, same_module, NULL))
			g_ptr_array_add(chosen, alias);
	}
}

bool autoload_index_has_all(const struct module_index *index, const GPtrArray *aliases)
{
	for (guint i = 0; i < aliases->len; i++)
		if (!g_hash_table_contains(index->modules, alias_at(aliases, i)->module))
			return false;
	return true;
}

GPtrArray *autoload_index_lookup(const struct module_index *index, const char *modalias)
{
	g_autofree char *name = g_strdup(modalias);
	g_autoptr(GPtrArray) all = g_ptr_array_new();
	GPtrArray *chosen = g_ptr_array_new();
	g_autofree char *start = NULL;

	if (!lab_modprobe_normalize(name))
		return chosen;
	start = g_strdup(name);
	for (size_t length = MIN(strlen(start), index->longest_start) + 1; length--;) {
		start[length] = '\0';
		for (struct module_alias *alias = g_hash_table_lookup(index->by_start, start);
		     alias; alias = alias->next)
			if (alias_matches(alias, name))
				g_ptr_array_add(all, alias);
	}
	g_ptr_array_sort(all, compare_aliases);
	if (all->len)
		choose_from(all, alias_at(all, 0)->source, chosen);
	/* If a module is missing, busybox also tries modules.alias. So it ignores "alias X off". */
	if (index->kind == MODPROBE_BUSYBOX && !autoload_index_has_all(index, chosen))
		choose_from(all, ALIAS_MODULE, chosen);
	return chosen;
}

bool autoload_index_is_builtin(const struct module_index *index, const struct module_alias *alias)
{
	return alias->source == ALIAS_BUILTIN ||
	       g_hash_table_contains(index->builtin, alias->module);
}

static bool applies_to(const struct modprobe_directive *directive, const char *module)
{
	bool takes_pattern = g_strv_contains(ARGV("install", "softdep"), directive->verb);

	return g_str_equal(directive->module, module) ||
	       (takes_pattern && !fnmatch(directive->module, module, 0));
}

/* modprobe sorts its files by name, and modules.softdep is sorted together with them. */
const struct modprobe_directive *autoload_index_directive(const struct module_index *index,
							  const char *verb, const char *module)
{
	const struct modprobe_directive *first = NULL;

	for (guint i = 0; i < index->directives->len; i++) {
		const struct modprobe_directive *directive = index->directives->pdata[i];

		if (g_str_equal(directive->verb, verb) && applies_to(directive, module) &&
		    (!first || strcmp(basename(directive->file), basename(first->file)) < 0))
			first = directive;
	}
	return first;
}

static char *at_line(const char *file, unsigned int line, const char *text)
{
	return line ? g_strdup_printf("%s:%u: %s", file, line, text) :
		      g_strdup_printf("%s: %s", file, text);
}

char *autoload_alias_describe(const struct module_alias *alias)
{
	g_autofree char *text =
		alias_is_name(alias) ? g_strdup(alias->module) :
				       g_strjoin(" ", "alias", alias->pattern, alias->module, NULL);

	return at_line(alias->file, alias->line, alias->text ?: text);
}

char *autoload_directive_describe(const struct modprobe_directive *directive)
{
	return at_line(directive->file, directive->line, directive->text);
}
