/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a vmlinux by address. It opens with ko_open(), like a module. */
#ifndef MODLAB_KO_LINKED_H
#define MODLAB_KO_LINKED_H

#include "scripts/lib/ko/ko.h"

struct ko_linked {
	const struct ko *ko;
	GArray *relocations; /* that a relocatable kernel applies to itself */
};

void ko_linked_init(struct ko_linked *linked, const struct ko *ko);
void ko_linked_clear(struct ko_linked *linked);

typedef struct ko_linked ko_linked;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ko_linked, ko_linked_clear)

/* The @size bytes at @address, or NULL if the file does not hold them. */
const guint8 *ko_linked_bytes(const struct ko_linked *linked, guint64 address, size_t size);

/* NULL likewise. */
const char *ko_linked_string(const struct ko_linked *linked, guint64 address);

/* Where the pointer at @address leads, or 0. A @relative one is a 32-bit distance from itself. */
guint64 ko_linked_pointer(const struct ko_linked *linked, guint64 address, bool relative);

#endif
