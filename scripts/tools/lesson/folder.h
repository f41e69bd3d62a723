/* SPDX-License-Identifier: GPL-2.0 */
/* The folder in which a host step runs: of the lesson's files, it holds those that the step names. */
#ifndef MODLAB_LESSON_FOLDER_H
#define MODLAB_LESSON_FOLDER_H

#include "scripts/lib/base/cache.h"
#include "scripts/lib/kernel/kernel.h"

/*
 * @files maps the names of the lesson's files to their text. Each of @names may be one of those, a
 * folder of them, or NAME.ko: that is built from the lesson's NAME.c, or else is a demo module.
 * Headers come along unasked. Other names are ignored, as they may be a macro's or a module's.
 */
[[nodiscard]] struct cache_entry *lesson_step_folder(const struct kernel_request *request,
						     GTree *files, const GPtrArray *names,
						     GError **error);

/* Where that folder has a copy of one of the fragments of @request, relative to it. */
char *lesson_step_fragment_path(const struct kernel_request *request,
				const struct kernel_fragment *fragment);

#endif
