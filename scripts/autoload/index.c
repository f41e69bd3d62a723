// SPDX-License-Identifier: GPL-2.0
/*
 * libkmod would give the modules but not the lines that chose them, and it needs binary indexes,
 * which a board that runs busybox's depmod lacks.
 */
#include "scripts/autoload/index.h"

#include <string.h>

#include "scripts/autoload/modalias.h"

#define BLANKS " \t\r"

struct module_index *module_index_new(void)
{
	struct module_index *index = g_new0(struct module_index, 1);

	index->aliases = g_ptr_array_new();
	index->directives = g_ptr_array_new_with_free_func(g_free);
	index->modules = g_hash_table_new(g_str_hash, g_str_equal);
	index->by_start = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	index->strings = g_string_chunk_new(1 << 16);
	index->owned = g_ptr_array_new_with_free_func(g_free);
	return index;
}

void module_index_free(struct module_index *index)
{
	if (!index)
		return;
	g_ptr_array_unref(index->aliases);
	g_ptr_array_unref(index->directives);
	g_hash_table_unref(index->modules);
	g_hash_table_unref(index->by_start);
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
	char *start = modalias_normalize(wish.pattern);
	size_t length = strcspn(start, "*?[\\");

	start[length] = '\0';
	alias->pattern = keep(index, wish.pattern);
	alias->module = keep_name(index, wish.module);
	alias->next = g_hash_table_lookup(index->by_start, start);
	g_hash_table_insert(index->by_start, start, alias);
	index->longest_start = MAX(index->longest_start, length);
	if (!alias_is_name(alias))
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
	wish.module = keep_name(index, wish.module);
	wish.text = keep(index, wish.text);
	g_ptr_array_add(index->directives, g_memdup2(&wish, sizeof(wish)));
}

/* modules.alias has the syntax of modprobe.d. Changes @text. */
static void read_config(struct module_index *index, enum alias_source source, const char *file,
			char *text)
{
	unsigned int number = 0, continued = 0;

	for (char *line = text, *end; line; line = end ? end + 1 : NULL, continued = 0) {
		g_autofree char *whole = NULL;
		char *verb, *subject, *rest;

		number++;
		while ((end = strchr(line, '\n')) && end > line && end[-1] == '\\') {
			end[-1] = end[0] = ' ';
			continued++;
		}
		if (end)
			*end = '\0';
		whole = source == ALIAS_CONFIG ? g_strstrip(g_strdup(line)) : NULL;
		verb = strtok_r(line, BLANKS, &rest);
		subject = verb && *verb != '#' ? strtok_r(NULL, BLANKS, &rest) : NULL;
		if (subject && g_str_equal(verb, "alias")) {
			const char *module = strtok_r(NULL, BLANKS, &rest);

			if (module)
				add_alias(index, (struct alias){ .source = source,
								 .pattern = subject,
								 .module = module,
								 .file = file,
								 .line = number });
		} else if (subject && whole) {
			add_directive(index,
				      (struct directive){ verb, subject, whole, file, number });
		}
		number += continued;
	}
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
		read_config(index, ALIAS_MODULE, "modules.alias", text);
	else if (g_str_equal(name, "modules.dep"))
		read_dependencies(index, dir, text);
	else if (g_str_equal(name, "modules.builtin"))
		read_builtin_names(index, text);
	else
		read_builtin(index, text, size);
}

static const char *const index_names[] = { "modules.alias", "modules.dep", "modules.builtin",
					   "modules.builtin.modinfo", NULL };

void module_index_add_dir(struct module_index *index, const char *dir)
{
	for (const char *const *name = index_names; dir && *name; name++) {
		g_autofree char *path = g_build_filename(dir, *name, NULL);

		add_index_file(index, dir, *name, path);
	}
}

static void add_config_file(struct module_index *index, const struct fileset_file *file)
{
	g_autoptr(GBytes) content = fileset_content(file, NULL);
	g_autofree char *text = NULL;

	if (!content || !g_bytes_get_size(content))
		return;
	text = g_strndup(g_bytes_get_data(content, NULL), g_bytes_get_size(content));
	read_config(index, ALIAS_CONFIG, keep(index, file->path), text);
}

void module_index_add_guest(struct module_index *index, const struct fileset *files)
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

		if (!S_ISREG(file->mode) || g_hash_table_lookup(newest, file->path) != file)
			continue;
		if (g_str_has_suffix(dir, "/modprobe.d") && g_str_has_suffix(name, ".conf"))
			add_config_file(index, file);
		else if (g_str_has_prefix(dir, "/lib/modules/") &&
			 g_strv_contains(index_names, name))
			add_index_file(index, dir, name, file->source);
	}
	g_hash_table_iter_init(&modules, index->modules);
	while (g_hash_table_iter_next(&modules, NULL, (void **)&module)) {
		const struct fileset_file *file = g_hash_table_lookup(newest, module->path);

		if (file && file->source)
			module->path = keep(index, file->source);
	}
}

void module_index_add_module(struct module_index *index, const struct ko *ko)
{
	g_autoptr(GPtrArray) patterns = ko_modinfo_all(ko, "alias");
	g_auto(GStrv) names = g_strsplit(ko_modinfo(ko, "depends") ?: "", ",", -1);
	const char **needs = own(index, g_new0(const char *, g_strv_length(names) + 1));
	const char *path = keep(index, ko->path);

	for (guint i = index->aliases->len; i--;) {
		struct alias *alias = index->aliases->pdata[i];

		if (alias->source == ALIAS_MODULE && g_str_equal(alias->module, ko->name)) {
			alias->source = ALIAS_SHADOWED;
			g_ptr_array_remove_index(index->aliases, i);
		}
	}
	for (char **pattern = (char **)patterns->pdata; pattern && *pattern; pattern++)
		add_alias(index, (struct alias){ .source = ALIAS_MODULE,
						 .pattern = *pattern,
						 .module = ko->name,
						 .file = basename(path) });
	for (guint i = 0; names[i]; i++)
		needs[i] = keep_name(index, names[i]);
	add_module(index, ko->name, path, needs)->out_of_tree = true;
}

void module_index_add_cmdline(struct module_index *index, const char *cmdline)
{
	static const char option[] = "modprobe.blacklist=";
	g_auto(GStrv) words = g_strsplit(cmdline ?: "", " ", -1);

	for (char **word = words; *word; word++) {
		g_auto(GStrv) names = NULL;

		if (!g_str_has_prefix(*word, option))
			continue;
		names = g_strsplit(*word + strlen(option), ",", -1);
		for (char **name = names; *name; name++)
			add_directive(index,
				      (struct directive){ .verb = "blacklist",
							  .module = *name,
							  .text = *word,
							  .file = "the kernel's command line" });
	}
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

GPtrArray *module_index_lookup(const struct module_index *index, const char *modalias)
{
	g_autofree char *start = modalias_normalize(modalias);
	g_autoptr(GPtrArray) all = g_ptr_array_new();
	GPtrArray *chosen = g_ptr_array_new();

	for (size_t length = MIN(strlen(start), index->longest_start) + 1; length--;) {
		start[length] = '\0';
		for (struct alias *alias = g_hash_table_lookup(index->by_start, start); alias;
		     alias = alias->next)
			if (alias->source != ALIAS_SHADOWED &&
			    modalias_matches(alias->pattern, modalias))
				g_ptr_array_add(all, alias);
	}
	g_ptr_array_sort(all, compare_aliases);
	for (guint i = 0; i < all->len; i++) {
		struct alias *alias = all->pdata[i];

		if (alias->source == ((struct alias *)all->pdata[0])->source &&
		    !g_ptr_array_find_with_equal_func(chosen, alias, same_module, NULL))
			g_ptr_array_add(chosen, alias);
	}
	return chosen;
}

const struct directive *module_index_directive(const struct module_index *index, const char *verb,
					       const char *module)
{
	for (guint i = 0; i < index->directives->len; i++) {
		const struct directive *directive = index->directives->pdata[i];

		if (g_str_equal(directive->verb, verb) && g_str_equal(directive->module, module))
			return directive;
	}
	return NULL;
}

static char *at_line(const char *file, unsigned int line, const char *text)
{
	return line ? g_strdup_printf("%s:%u: %s", file, line, text) :
		      g_strdup_printf("%s: %s", file, text);
}

char *alias_describe(const struct alias *alias)
{
	g_autofree char *text =
		alias_is_name(alias) ? g_strdup(alias->module) :
				       g_strjoin(" ", "alias", alias->pattern, alias->module, NULL);

	return at_line(alias->file, alias->line, text);
}

char *directive_describe(const struct directive *directive)
{
	return at_line(directive->file, directive->line, directive->text);
}
