/* SPDX-License-Identifier: GPL-2.0 */
/* The programs in qemu/guest, compiled on demand for the guest. */
#ifndef MODLAB_HOST_PROGRAM_H
#define MODLAB_HOST_PROGRAM_H

#include "scripts/lib/base/arch.h"
#include "scripts/lib/base/fileset.h"

/*
 * Adds the C files in qemu/guest/@name to @files, as one static program at @path. They may
 * include system headers and those in their own folder.
 */
[[nodiscard]] bool vm_program_add(const struct arch *arch, const char *name, const char *path,
				  struct fileset *files, GError **error);

#endif
