/* SPDX-License-Identifier: GPL-2.0 */
/* Running a module's own build, whatever its kind, against the guest's kernel. */
#ifndef MODLAB_KERNEL_MODULE_MAKE_H
#define MODLAB_KERNEL_MODULE_MAKE_H

#include "scripts/kernel/module.h"
#include "scripts/kernel/module_source.h"

struct module_make {
	const struct kernel *kernel;
	struct module_source *source;
	struct module_options options;
	const char *symvers; /* the text of a Module.symvers with other modules' exports, or NULL */
	bool is_users; /* built for debugging, and with Kbuild's .NAME.o.cmd files as results */
};

/*
 * Builds in the folder @work, which may hold an earlier build, and leaves the .ko files in @out.
 * An undefined symbol is only a warning in @log.
 */
[[nodiscard]] bool module_make(const struct module_make *make, const char *work, const char *out,
			       char **log, GError **error);

#endif
