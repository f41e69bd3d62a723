/* SPDX-License-Identifier: GPL-2.0 */
/* Holds the data that modprobe searches: depmod's text indexes, and the lines of modprobe.d. */
#ifndef MODLAB_AUTOLOAD_INDEX_H
#define MODLAB_AUTOLOAD_INDEX_H

#include "scripts/lib/ko/ko.h"
#include "scripts/lib/lab/config_files.h"

/* The kernel requests "symbol:NAME" to load the module that exports NAME. */
#define SYMBOL_PREFIX "symbol:"

/* The places where aliases are found. modprobe tries them in this order, until one has a match. */
enum alias_source {
	ALIAS_CONFIG, /* an alias line in modprobe.d */
	ALIAS_NAME, /* the name of a module in modules.dep */
	ALIAS_SYMBOL, /* modules.symbols */
	ALIAS_COMMAND, /* the name in an install or remove line of modprobe.d */
	ALIAS_MODULE, /* modules.alias */
	ALIAS_BUILTIN_NAME, /* modules.builtin */
	ALIAS_BUILTIN, /* modules.builtin.modinfo */
	ALIAS_SHADOWED, /* never matches: the user has replaced the module that had this alias */
};

struct module_alias {
	enum alias_source source;
	const char *pattern;
	const char *module;
	const char *text; /* the whole line if it is from modprobe.d, or else NULL */
	const char *file;
	unsigned int line; /* 0 if the line number is not known */
	struct module_alias *next; /* the next alias with the same key in module_index.by_start */
};

static inline struct module_alias *alias_at(const GPtrArray *aliases, guint i)
{
	return aliases->pdata[i];
}

static inline bool alias_is_name(const struct module_alias *alias)
{
	return alias->source == ALIAS_NAME || alias->source == ALIAS_COMMAND ||
	       alias->source == ALIAS_BUILTIN_NAME;
}

/* A line of modprobe.d that is not an alias line. */
struct modprobe_directive {
	const char *verb; /* "blacklist", "options", "install", "softdep" and so on */
	const char *module; /* may be a pattern in an install or softdep line */
	const char *arguments;
	const char *text; /* the whole line */
	const char *file;
	unsigned int line;
};

struct indexed_module {
	const char *path; /* on the host */
	bool out_of_tree; /* the file is not in the kernel/ folder */
	char **needs; /* the names of its dependencies, in load order */
};

struct module_index {
	GPtrArray *aliases; /* all aliases except module names and symbols */
	GPtrArray *directives;
	GHashTable *modules; /* struct indexed_module by name */

	GHashTable *by_start; /* the aliases, by the text before their first wildcard */
	size_t longest_start;
	enum modprobe_kind kind; /* lookups follow the rules of this modprobe */
	GHashTable *builtin; /* the names of the built-in modules */
	GHashTable *replaced; /* the names of the modules given to autoload_index_add_module() */
	char *unread_symbols; /* the path of modules.symbols until that file has been read */
	GStringChunk *strings;
	GPtrArray *owned; /* other memory that is freed with the index */
};

struct module_index *autoload_index_new(void);
void autoload_index_free(struct module_index *index);

typedef struct module_index module_index;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(module_index, autoload_index_free)

/* Adds the index files in @dir, such as /lib/modules/RELEASE. A missing file counts as empty. */
void autoload_index_add_dir(struct module_index *index, const char *dir);

/* Reads modules.symbols if @modalias is "symbol:NAME". That file is large and seldom needed. */
void autoload_index_prepare(struct module_index *index, const char *modalias);

/* Adds the index files and modprobe.d files among a guest's @files, and @cmdline's blacklist. */
void autoload_index_add_guest(struct module_index *index, const struct fileset *files,
			      const char *cmdline, enum modprobe_kind kind);

/* Adds a module as depmod would. The module replaces any other of the same name. */
void autoload_index_add_module(struct module_index *index, const struct ko *ko);

/* Works like `modprobe -R`: returns an alias for each matching module. @index owns the aliases. */
GPtrArray *autoload_index_lookup(const struct module_index *index, const char *modalias);

/* Returns whether modules.dep lists the module of every alias in @aliases. */
bool autoload_index_has_all(const struct module_index *index, const GPtrArray *aliases);

/* Returns whether the module of @alias is built into the kernel. */
bool autoload_index_is_builtin(const struct module_index *index, const struct module_alias *alias);

/* Returns the first line of modprobe.d that starts with @verb and applies to @module, or NULL. */
const struct modprobe_directive *autoload_index_directive(const struct module_index *index,
							  const char *verb, const char *module);

/* Both return "FILE:LINE: TEXT", such as "modules.alias:12: alias PATTERN MODULE". */
char *autoload_alias_describe(const struct module_alias *alias);
char *autoload_directive_describe(const struct modprobe_directive *directive);

#endif
