/* SPDX-License-Identifier: GPL-2.0 */
/* The facts about a kernel that explain needs. They are read from its files once, and cached. */
#ifndef MODLAB_EXPLAIN_INDEX_H
#define MODLAB_EXPLAIN_INDEX_H

#include "scripts/lib/kernel/kernel.h"

struct explain_index {
	struct cache_entry *entry;
	const char *vermagic; /* NULL if it is not known */
	size_t module_size; /* the size of struct module; 0 if it is not known */
	size_t init_offset; /* the offset of init in struct module; 0 if it is not known */
	size_t exit_offset;
	guint32 btf_type_count;
	bool has_image; /* the kernel image could be read */
	bool has_exports; /* the kernel's exported symbols are known */
	bool stale_symvers; /* Module.symvers and the image come from different builds */
	bool keys_in_doubt; /* the kernel might have revoked some of @keys */

	GPtrArray *mappings; /* owns the files below */
	GMappedFile *facts;
	GMappedFile *exports;
	GMappedFile *modules;
	GMappedFile *built_in;
	GMappedFile *functions; /* all functions in the image, whether or not they are exported */
	GMappedFile *keys; /* the trusted certificates, for ko_keyring_find() */
	GMappedFile *revoked_keys; /* the certificates on the kernel's revocation list */
	GMappedFile *btf_strings; /* empty if the image has no BTF */
	GMappedFile *btf_types; /* the kernel's types, by name and by ko_btf_type_key() */
};

[[nodiscard]] bool explain_index_open(struct explain_index *index, const struct kernel *kernel,
				      GError **error);
void explain_index_close(struct explain_index *index);

/* Describes an exported symbol. */
struct provided_symbol {
	const char *owner; /* a module's name, or NULL for the kernel itself */
	const char *namespace;
	bool gpl_only;
	bool has_crc;
	bool terms_unknown; /* the namespace, the license and the CRC are not known */
	guint32 crc;
};

bool explain_index_find_export(const struct explain_index *index, const char *symbol,
			       struct provided_symbol *provided);

struct installed_module {
	const char *path; /* relative to modules_dir */
	const char *needs; /* its dependencies in load order, separated by spaces */
	bool proprietary;
};

bool explain_index_find_module(const struct explain_index *index, const char *name,
			       struct installed_module *found);

/* Whether built-in code has a folder of this name in /sys/module. */
enum sysfs_presence {
	PRESENCE_NO,
	PRESENCE_YES,
	PRESENCE_MAYBE, /* the folder exists if the code registers a driver at run time */
};

enum sysfs_presence explain_index_find_built_in(const struct explain_index *index,
						const char *name);

/* The functions below are only for index.c and index_fill.c. */

/* Returns the path of the kernel's Module.symvers, or NULL. */
char *explain_index_symvers(const struct kernel *kernel);

[[nodiscard]] bool explain_index_fill(const char *dir, void *kernel, GError **error);

#endif
