/* SPDX-License-Identifier: GPL-2.0 */
/* As much of BTF, the kernel's compact type information, as judging a module takes. */
#ifndef MODLAB_KO_BTF_H
#define MODLAB_KO_BTF_H

#include <linux/btf.h>

#include "scripts/lib/ko/ko.h"

struct ko_btf {
	const struct ko *ko;
	struct ko_section types;
	struct ko_section strings;
	bool has_layout; /* a part that describes the kinds, which older kernels refuse */
	bool unsupported; /* no kernel knows its version or its flags */
};

struct ko_btf_type {
	unsigned int kind; /* BTF_KIND_* */
	guint32 name; /* an offset into the strings; a module's continue the kernel's */
	guint32 size; /* of a struct; for a pointer and the like, the number of another type */
	bool flag; /* its meaning depends on the kind */
	unsigned int count; /* of members, for most kinds */
	unsigned int named_members; /* fields, enumerators or arguments */
	size_t member_size;
	const guint8 *members;
};

/* Returns what the kernel would find wrong with the header, or NULL. */
const char *ko_btf_open(struct ko_btf *btf, const struct ko *ko, const struct ko_section *section);

/* Reads the type at @offset and steps past it. False at the end, or at one that is malformed. */
bool ko_btf_next(const struct ko_btf *btf, size_t *offset, struct ko_btf_type *type);

guint32 ko_btf_member_name(const struct ko_btf *btf, const struct ko_btf_type *type, size_t i);

/* The number of types, up to the first that is malformed. */
guint32 ko_btf_count(const struct ko_btf *btf);

/* Whether the kernel would accept @type, whose number is @id, among types that end at @last_id. */
bool ko_btf_type_is_sound(const struct ko_btf *btf, const struct ko_btf_type *type, guint32 id,
			  guint32 last_id);

#endif
