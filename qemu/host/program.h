/* SPDX-License-Identifier: GPL-2.0 */
/* Compiles the programs in qemu/guest for a guest's architecture, and caches them. */
#ifndef MODLAB_HOST_PROGRAM_H
#define MODLAB_HOST_PROGRAM_H

#include "scripts/lib/base/arch.h"
#include "scripts/lib/base/fileset.h"

/*
 * Compiles the C files in qemu/guest/@name into one static program, and adds it to @files as @path.
 * The C files may include only system headers and the headers in their own folder.
 */
[[nodiscard]] bool vm_program_add(const struct arch *arch, const char *name, const char *path,
				  struct fileset *files, GError **error);

#endif
