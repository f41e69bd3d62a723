/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The files of a finished build, kept in a cache entry that never changes. A kernel therefore
 * stays usable while its workspace builds another commit, and opening it again runs no make.
 */
#ifndef MODLAB_KERNEL_RESULT_H
#define MODLAB_KERNEL_RESULT_H

#include "scripts/lib/kernel/kbuild.h"

/* Raise this number when the content of a result changes. */
#define RESULT_REVISION 2

[[nodiscard]] bool kernel_result_keep(const struct kbuild *kbuild, const struct arch *arch,
				      const char *dir, GError **error);

/* Whether the kernel in the result @dir exports symbols of modlab's own modules. */
bool kernel_result_has_lab_exports(const char *dir);

/* Fills in @kernel from the result in @dir. Modules are compiled against the result @for_modules. */
[[nodiscard]] bool kernel_result_describe(struct kernel *kernel, const struct recipe *recipe,
					  const char *dir, const char *for_modules, GError **error);

#endif
