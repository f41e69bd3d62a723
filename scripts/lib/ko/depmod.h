/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads the text files that depmod and Kbuild write to /lib/modules/RELEASE.
 *
 * Open a file, and then call the ko_depmod_next_*() function for its format until that returns
 * false. These functions skip comments and malformed entries. They split the text in place, so the
 * strings that they return are valid until the reader is cleared.
 *
 * modules.softdep has the syntax of modprobe.d, so give the reader's @text to
 * lab_modprobe_conf_parse().
 */
#ifndef MODLAB_KO_DEPMOD_H
#define MODLAB_KO_DEPMOD_H

#include "scripts/lib/base/error.h"

/* Declare it as "g_auto(ko_depmod) reader = {};". A reader that is not open has no entries. */
struct ko_depmod {
	char *text; /* the content of the file, followed by a NUL */
	size_t size;
	size_t offset; /* where the next entry starts */
	unsigned int line; /* the line number of the entry that was returned last */
	GPtrArray *needs;
};

[[nodiscard]] bool ko_depmod_open(struct ko_depmod *reader, const char *path, GError **error);

/* Opens @dir/@name. If @dir is NULL or the file cannot be read, @reader has no entries. */
void ko_depmod_open_optional(struct ko_depmod *reader, const char *dir, const char *name);

void ko_depmod_clear(struct ko_depmod *reader);

typedef struct ko_depmod ko_depmod;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ko_depmod, ko_depmod_clear)

/* A line of modules.dep. Its paths are usually relative to the folder of that file. */
struct ko_depmod_module {
	const char *path;
	bool in_tree; /* the module was built with the kernel */

	/* The paths of all dependencies, in load order, then NULL. The next call reuses the list. */
	const char *const *needs;
	size_t need_count;
};

bool ko_depmod_next_module(struct ko_depmod *reader, struct ko_depmod_module *module);

/* A line of modules.alias or modules.symbols: "alias PATTERN MODULE". */
struct ko_depmod_alias {
	const char *pattern; /* may contain spaces */
	const char *module;
};

bool ko_depmod_next_alias(struct ko_depmod *reader, struct ko_depmod_alias *alias);

/* A line of modules.builtin or modules.order, which is the path of a module. */
bool ko_depmod_next_path(struct ko_depmod *reader, const char **path);

/* A record of modules.builtin.modinfo: "MODULE.KEY=VALUE". */
struct ko_depmod_tag {
	const char *module;
	const char *key;
	const char *value;
};

bool ko_depmod_next_tag(struct ko_depmod *reader, struct ko_depmod_tag *tag);

#endif
