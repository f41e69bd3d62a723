// SPDX-License-Identifier: GPL-2.0
/*
 * libkmod would give the modules but not the lines that chose them, and it needs binary indexes,
 * which a board that runs busybox's depmod lacks.
 */
#include "scripts/tools/autoload/index.h"

#include <fnmatch.h>
#include <string.h>

#include "scripts/lib/base/process.h"
#include "scripts/tools/autoload/modalias.h"

#define BLANKS " \t\r"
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

static void add_alias(struct module_index *index, struct alias wish)
{
	struct alias *alias = own(index, g_memdup2(&wish, sizeof(wish)));
	char *start = g_strdup(wish.pattern);
	size_t length = strcspn(start, "*?[\\");

	lab_modprobe_normalize(start);
	start[length] = '\0';
	alias->pattern = keep(index, wish.pattern);
	alias->module = keep_name(index, wish.module);
	alias->next = g_hash_table_lookup(index->by_start, start);
	g_hash_table_insert(index->by_start, start, alias);
	index->longest_start = MAX(index->longest_start, length);
	if (!alias_is_name(alias) && alias->source != ALIAS_SYMBOL)
		g_ptr_array_add(index->aliases, alias);
}

static struct indexed_module *add_module(struct module_index *index, const char *name,
					 const char *path, const char *const *needs)
{
	struct indexed_module *module = own(index, g_new0(struct indexed_module, 1));

	module->path = path;
	module->needs = needs;
	g_hash_table_insert(index->modules, (char *)keep_name(index, name), module);
	add_alias(index, (struct alias){ .source = ALIAS_NAME,
					 .pattern = name,
					 .module = name,
					 .file = "modules.dep" });
	return module;
}

static void add_directive(struct module_index *index, struct directive wish)
{
	wish.verb = keep(index, wish.verb);
	wish.module = keep(index, wish.module);
	wish.arguments = keep(index, wish.arguments ?: "");
	wish.text = keep(index, wish.text);
	g_ptr_array_add(index->directives, g_memdup2(&wish, sizeof(wish)));
}

/* Each line is "alias PATTERN MODULE", and the pattern may have spaces. Changes @text. */
static void read_aliases(struct module_index *index, enum alias_source source, const char *file,
			 char *text)
{
	static const char start[] = "alias ";
	struct alias alias = { .source = source, .file = file };

	for (char *line; (line = strsep(&text, "\n"));) {
		char *space = strrchr(g_strchomp(line), ' ');

		alias.line++;
		if (!g_str_has_prefix(line, start) || space < line + strlen(start))
			continue;
		*space = '\0';
		alias.pattern = line + strlen(start);
		alias.module = space + 1;
		if (!g_hash_table_contains(index->replaced, alias.module))
			add_alias(index, alias);
	}
}

static void add_config_line(struct module_index *index, const char *file,
			    const struct modprobe_line *line)
{
	struct alias alias = {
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
	add_directive(index, (struct directive){ .verb = line->verb,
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

/* Each line is "PATH: NEED...", with the need to be loaded first at the end. */
static void read_dependencies(struct module_index *index, const char *dir, char *text)
{
	char *rest;

	for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
		g_auto(GStrv) paths = g_strsplit_set(line, ":" BLANKS, -1);
		guint count = g_strv_length(paths), kept = 0;
		const char **needs = own(index, g_new0(const char *, count));
		g_autofree char *name = ko_name_from_path(paths[0]);
		struct indexed_module *module;

		if (!*paths[0] || *paths[0] == '#')
			continue;
		while (--count)
			if (*paths[count])
				needs[kept++] = own(index, ko_name_from_path(paths[count]));
		module = add_module(index, name, own(index, g_build_filename(dir, paths[0], NULL)),
				    needs);
		module->out_of_tree = !g_str_has_prefix(paths[0], "kernel/");
	}
}

static void read_builtin_names(struct module_index *index, char *text)
{
	char *rest;

	for (char *path = strtok_r(text, "\r\n", &rest); path;
	     path = strtok_r(NULL, "\r\n", &rest)) {
		g_autofree char *name = ko_name_from_path(path);

		g_hash_table_add(index->builtin, (char *)keep(index, name));
		add_alias(index, (struct alias){ .source = ALIAS_BUILTIN_NAME,
						 .pattern = name,
						 .module = name,
						 .file = "modules.builtin" });
	}
}

/* Each record is "MODULE.KEY=VALUE" and a NUL. */
static void read_builtin(struct module_index *index, char *text, size_t size)
{
	for (char *record = text, *next; record < text + size; record = next) {
		char *dot = strchr(record, '.');

		next = record + strlen(record) + 1;
		if (!dot || !g_str_has_prefix(dot, ".alias="))
			continue;
		*dot = '\0';
		add_alias(index, (struct alias){ .source = ALIAS_BUILTIN,
						 .pattern = dot + strlen(".alias="),
						 .module = record,
						 .file = "modules.builtin.modinfo" });
	}
}

static void add_index_file(struct module_index *index, const char *dir, const char *name,
			   const char *path)
{
	g_autofree char *text = NULL;
	size_t size;

	if (!g_file_get_contents(path, &text, &size, NULL))
		return;
	if (g_str_equal(name, "modules.alias"))
		read_aliases(index, ALIAS_MODULE, "modules.alias", text);
	else if (g_str_equal(name, "modules.symbols"))
		read_aliases(index, ALIAS_SYMBOL, "modules.symbols", text);
	else if (g_str_equal(name, SOFTDEP_INDEX))
		read_softdeps(index, text);
	else if (g_str_equal(name, "modules.dep"))
		read_dependencies(index, dir, text);
	else if (g_str_equal(name, "modules.builtin"))
		read_builtin_names(index, text);
	else
		read_builtin(index, text, size);
}

static const char *const index_names[] = { "modules.alias",   "modules.dep",
					   "modules.builtin", "modules.builtin.modinfo",
					   SOFTDEP_INDEX,     NULL };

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

		add_directive(index, (struct directive){ .verb = "blacklist",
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
		struct alias *alias = index->aliases->pdata[i];

		if (alias->source == ALIAS_MODULE && g_str_equal(alias->module, module)) {
			alias->source = ALIAS_SHADOWED;
			g_ptr_array_remove_index(index->aliases, i);
		}
	}
}

void autoload_index_add_module(struct module_index *index, const struct ko *ko)
{
	g_auto(GStrv) names = g_strsplit(ko_modinfo(ko, "depends") ?: "", ",", -1);
	const char **needs = own(index, g_new0(const char *, g_strv_length(names) + 1));
	const char *path = keep(index, ko->path);
	struct alias alias = { .module = ko->name, .file = basename(path) };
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
	for (guint i = 0; names[i]; i++)
		needs[i] = keep_name(index, names[i]);
	add_module(index, ko->name, path, needs)->out_of_tree = true;
}

static int compare_aliases(const void *a, const void *b)
{
	const struct alias *first = *(struct alias *const *)a, *second = *(struct alias *const *)b;

	if (first->source != second->source)
		return (int)first->source - (int)second->source;
	return (int)first->line - (int)second->line;
}

static gboolean same_module(const void *a, const void *b)
{
	return g_str_equal(((const struct alias *)a)->module, ((const struct alias *)b)->module);
}

/* @name is normalized. */
static bool answers_to(const struct alias *alias, const char *name)
{
	if (alias->source == ALIAS_COMMAND)
		return g_str_equal(alias->pattern, name);
	return alias->source != ALIAS_SHADOWED && autoload_modalias_matches(alias->pattern, name);
}

static void choose_from(const GPtrArray *all, enum alias_source source, GPtrArray *chosen)
{
	for (guint i = 0; i < all->len; i++) {
		struct alias *alias = all->pdata[i];

		if (alias->source == source &&
		    !g_ptr_array_find_with_equal_func(chosen, alias, same_module, NULL))
			g_ptr_array_add(chosen, alias);
	}
}

bool autoload_index_has_all(const struct module_index *index, const GPtrArray *aliases)
{
	for (guint i = 0; i < aliases->len; i++)
		if (!g_hash_table_contains(index->modules,
					   ((struct alias *)aliases->pdata[i])->module))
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
		for (struct alias *alias = g_hash_table_lookup(index->by_start, start); alias;
		     alias = alias->next)
			if (answers_to(alias, name))
				g_ptr_array_add(all, alias);
	}
	g_ptr_array_sort(all, compare_aliases);
	if (all->len)
		choose_from(all, ((struct alias *)all->pdata[0])->source, chosen);
	/* busybox goes on to modules.alias if a module is missing, so it ignores "alias X off". */
	if (index->kind == MODPROBE_BUSYBOX && !autoload_index_has_all(index, chosen))
		choose_from(all, ALIAS_MODULE, chosen);
	return chosen;
}

bool autoload_index_is_builtin(const struct module_index *index, const struct alias *alias)
{
	return alias->source == ALIAS_BUILTIN ||
	       g_hash_table_contains(index->builtin, alias->module);
}

static bool is_about(const struct directive *directive, const char *module)
{
	bool takes_pattern = g_strv_contains(ARGV("install", "softdep"), directive->verb);

	return g_str_equal(directive->module, module) ||
	       (takes_pattern && !fnmatch(directive->module, module, 0));
}

/* modprobe reads its files in the order of their names, with modules.softdep among them. */
const struct directive *autoload_index_directive(const struct module_index *index, const char *verb,
						 const char *module)
{
	const struct directive *first = NULL;

	for (guint i = 0; i < index->directives->len; i++) {
		const struct directive *directive = index->directives->pdata[i];

		if (g_str_equal(directive->verb, verb) && is_about(directive, module) &&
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

char *autoload_alias_describe(const struct alias *alias)
{
	g_autofree char *text =
		alias_is_name(alias) ? g_strdup(alias->module) :
				       g_strjoin(" ", "alias", alias->pattern, alias->module, NULL);

	return at_line(alias->file, alias->line, alias->text ?: text);
}

char *autoload_directive_describe(const struct directive *directive)
{
	return at_line(directive->file, directive->line, directive->text);
}
