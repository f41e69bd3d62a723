/* SPDX-License-Identifier: GPL-2.0 */
/* What modprobe goes by: depmod's text indexes, and the lines of modprobe.d. */
#ifndef MODLAB_AUTOLOAD_INDEX_H
#define MODLAB_AUTOLOAD_INDEX_H

#include "scripts/lib/ko/ko.h"
#include "scripts/lib/lab/config_files.h"

/* With this, the kernel asks for the module that exports a symbol. */
#define SYMBOL_PREFIX "symbol:"

/* In the order in which modprobe tries them. It stops at the first that has a match. */
enum alias_source {
	ALIAS_CONFIG,
	ALIAS_NAME, /* the module's own */
	ALIAS_SYMBOL,
	ALIAS_COMMAND, /* the subject of an install or remove line */
	ALIAS_MODULE,
	ALIAS_BUILTIN_NAME,
	ALIAS_BUILTIN,
	ALIAS_SHADOWED, /* of a module that another has replaced */
};

struct alias {
	enum alias_source source;
	const char *pattern;
	const char *module;
	const char *text; /* the line as it is written, if that is in modprobe.d */
	const char *file;
	unsigned int line; /* 0 if the file has none */
	struct alias *next; /* with the same fixed start */
};

static inline bool alias_is_name(const struct alias *alias)
{
	return alias->source == ALIAS_NAME || alias->source == ALIAS_COMMAND ||
	       alias->source == ALIAS_BUILTIN_NAME;
}

/* A line of modprobe.d, other than an alias. */
struct directive {
	const char *verb; /* "blacklist", "options", "install", "softdep" and so on */
	const char *module; /* a pattern, in an install or softdep line */
	const char *arguments;
	const char *text; /* all of it */
	const char *file;
	unsigned int line;
};

struct indexed_module {
	const char *path; /* on the host */
	bool out_of_tree; /* it is not below kernel/ */
	const char *const *needs; /* the names of its dependencies, in the order of loading */
};

struct module_index {
	GPtrArray *aliases; /* of struct alias, without the modules' own names and symbols */
	GPtrArray *directives;
	GHashTable *modules; /* struct indexed_module by name */

	GHashTable *by_start; /* aliases by what comes before their first wildcard */
	size_t longest_start;
	enum modprobe_kind kind; /* whose rules a lookup follows */
	GHashTable *builtin; /* names */
	GHashTable *replaced; /* the names of the modules that were added one by one */
	char *unread_symbols; /* the path of a modules.symbols */
	GStringChunk *strings;
	GPtrArray *owned;
};

struct module_index *autoload_index_new(void);
void autoload_index_free(struct module_index *index);

typedef struct module_index module_index;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(module_index, autoload_index_free)

/* Adds the indexes in a folder such as /lib/modules/RELEASE. One that is missing is empty. */
void autoload_index_add_dir(struct module_index *index, const char *dir);

/* The exports of that folder are many and seldom wanted. This adds them if @modalias names one. */
void autoload_index_prepare(struct module_index *index, const char *modalias);

/* Adds the indexes of a guest that has @files, and what its modprobe reads of its settings. */
void autoload_index_add_guest(struct module_index *index, const struct fileset *files,
			      const char *cmdline, enum modprobe_kind kind);

/* Adds a module as depmod would, in place of any of its name. */
void autoload_index_add_module(struct module_index *index, const struct ko *ko);

/* What `modprobe -R` gives: a struct alias for each module, which belongs to @index. */
GPtrArray *autoload_index_lookup(const struct module_index *index, const char *modalias);

/* Whether modules.dep lists the module of each struct alias in @aliases. */
bool autoload_index_has_all(const struct module_index *index, const GPtrArray *aliases);

bool autoload_index_is_builtin(const struct module_index *index, const struct alias *alias);

/* The first line with @verb for @module, or NULL. */
const struct directive *autoload_index_directive(const struct module_index *index, const char *verb,
						 const char *module);

/* "modules.alias:12: alias PATTERN MODULE" */
char *autoload_alias_describe(const struct alias *alias);
char *autoload_directive_describe(const struct directive *directive);

#endif
