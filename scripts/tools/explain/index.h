/* SPDX-License-Identifier: GPL-2.0 */
/* What a kernel's files say about its loader, worked out once and kept in the cache. */
#ifndef MODLAB_EXPLAIN_INDEX_H
#define MODLAB_EXPLAIN_INDEX_H

#include "scripts/lib/kernel/kernel.h"

struct index {
	struct cache_entry *entry;
	const char *vermagic; /* NULL if it is not known */
	size_t module_size; /* 0 likewise */
	size_t init_offset; /* of that member of struct module; 0 likewise */
	size_t exit_offset;
	guint32 btf_type_count;
	bool has_image;
	bool has_exports;
	bool stale_symvers; /* it is not the image's */

	GMappedFile *facts;
	GMappedFile *exports;
	GMappedFile *modules;
	GMappedFile *built_in;
	GMappedFile *functions; /* all of the image's, exported or not */
	GMappedFile *keys; /* for ko_keyring_find() */
	GMappedFile *btf_strings; /* empty if the image has no BTF */
	GMappedFile *btf_types; /* by name, and by explain_index_btf_type_key() */
};

[[nodiscard]] bool explain_index_open(struct index *index, const struct kernel *kernel,
				      GError **error);
void explain_index_close(struct index *index);

/* Who exports a symbol, and on which terms. */
struct offer {
	const char *owner; /* a module's name, or NULL for the kernel itself */
	const char *namespace;
	bool gpl_only;
	bool has_crc;
	bool terms_unknown; /* only the name and owner are known */
	guint32 crc;
};

bool explain_index_find_export(const struct index *index, const char *symbol, struct offer *offer);

struct installed_module {
	const char *path; /* relative to modules_dir */
	const char *needs; /* names, separated by spaces, in the order to load them */
	bool proprietary;
};

bool explain_index_find_module(const struct index *index, const char *name,
			       struct installed_module *found);

/* Whether built-in code has a folder of this name in /sys/module. */
enum presence {
	PRESENCE_NO,
	PRESENCE_YES,
	PRESENCE_MAYBE, /* if it registers a driver, which only running it tells */
};

enum presence explain_index_find_built_in(const struct index *index, const char *name);

/* The key of a struct, union, enum or number type, for a module's BTF to be matched against. */
char *explain_index_btf_type_key(const char *name, unsigned int kind, guint32 size);

/* The rest is shared by the files that fill an index. */

/* The path of its Module.symvers, or NULL. */
char *explain_index_symvers(const struct kernel *kernel);

[[nodiscard]] bool explain_index_fill(const char *dir, void *kernel, GError **error);

/* Whether the kernel counts @license, which may be NULL, as compatible with its own. */
bool explain_license_is_free(const char *license);

#endif
