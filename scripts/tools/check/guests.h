/* SPDX-License-Identifier: GPL-2.0 */
/* The guests in which modules are checked. They differ only in what is sent after the restore. */
#ifndef MODLAB_CHECK_GUESTS_H
#define MODLAB_CHECK_GUESTS_H

#include "scripts/lib/lab/lab.h"
#include "scripts/tools/check/check.h"
#include "scripts/tools/check/life.h"

/* What all have in common. Threads can share it. */
struct guests;

[[nodiscard]] struct guests *check_guests_new(const struct kernel *kernel,
					      const struct options *options,
					      const char *const *devices, GError **error);
void check_guests_free(struct guests *guests);

typedef struct guests check_guests;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(check_guests, check_guests_free)

/* A lab for guests of one @kind, with the NULL-terminated @files staged. */
[[nodiscard]] struct lab *check_guests_lab(const struct guests *guests, enum life_guest kind,
					   const char *const *files, GError **error);

/* QEMU's IDs of the devices that the user has given, NULL-terminated. */
const char *const *check_guests_device_ids(const struct guests *guests);

#endif
