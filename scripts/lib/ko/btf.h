/* SPDX-License-Identifier: GPL-2.0 */
/* Reads BTF, the kernel's compact type information, to predict whether the kernel accepts it. */
#ifndef MODLAB_KO_BTF_H
#define MODLAB_KO_BTF_H

#include <linux/btf.h>

#include "scripts/lib/ko/ko.h"

struct ko_btf {
	const struct ko *ko;
	struct ko_section types;
	struct ko_section strings;
	bool has_layout; /* the BTF has a layout section, which older kernels refuse */
	bool unsupported; /* no kernel knows the version or the flags in the header */
};

struct ko_btf_type {
	unsigned int kind; /* BTF_KIND_* */
	guint32 name; /* a string offset; a module's offsets continue after the kernel's */
	guint32 size; /* the size in bytes; for a pointer or a typedef, the target's type ID */
	bool flag; /* its meaning depends on the kind */
	unsigned int count; /* the number of members, for most kinds */
	unsigned int named_members; /* the number of fields, enumerators or arguments */
	size_t member_size;
	const guint8 *members;
};

/* Fills in @btf. Returns why the kernel would refuse the BTF header, or NULL if it is valid. */
const char *ko_btf_open(struct ko_btf *btf, const struct ko *ko, const struct ko_section *section);

/* Reads the type at *@offset, and advances it. Returns false at the end or at a malformed type. */
bool ko_btf_next(const struct ko_btf *btf, size_t *offset, struct ko_btf_type *type);

guint32 ko_btf_member_name(const struct ko_btf *btf, const struct ko_btf_type *type, size_t i);

/* Counts the types that come before the first malformed one. */
guint32 ko_btf_count(const struct ko_btf *btf);

/* Returns a key. Two types have the same key if and only if name, kind and size all match. */
char *ko_btf_type_key(const char *name, unsigned int kind, guint32 size);

/* Whether the kernel would accept @type. Its type ID is @id, and the highest ID is @last_id. */
bool ko_btf_type_is_sound(const struct ko_btf *btf, const struct ko_btf_type *type, guint32 id,
			  guint32 last_id);

#endif
