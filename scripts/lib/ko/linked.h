/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the content of a vmlinux by virtual address. Open the file with ko_open() first. */
#ifndef MODLAB_KO_LINKED_H
#define MODLAB_KO_LINKED_H

#include "scripts/lib/ko/ko.h"

struct ko_linked {
	const struct ko *ko;
	GArray *relocations; /* a relocatable kernel applies these to itself at boot */
};

void ko_linked_init(struct ko_linked *linked, const struct ko *ko);
void ko_linked_clear(struct ko_linked *linked);

typedef struct ko_linked ko_linked;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ko_linked, ko_linked_clear)

/* Returns the @size bytes at @address, or NULL if they are not in the file. */
const guint8 *ko_linked_bytes(const struct ko_linked *linked, guint64 address, size_t size);

/* Returns the string at @address, or NULL if it is not in the file. */
const char *ko_linked_string(const struct ko_linked *linked, guint64 address);

/*
 * Returns the target of the pointer at @address, or 0 if the pointer is not in the file. With
 * @relative, the pointer is stored as a 32-bit offset from @address.
 */
guint64 ko_linked_pointer(const struct ko_linked *linked, guint64 address, bool relative);

#endif
