/* SPDX-License-Identifier: GPL-2.0 */
/* Running a module's own build, whatever its kind, against the guest's kernel. */
#ifndef MODLAB_MODBUILD_MAKE_H
#define MODLAB_MODBUILD_MAKE_H

#include "scripts/lib/base/process.h"
#include "scripts/lib/modbuild/module.h"
#include "scripts/lib/modsource/source.h"

struct module_make {
	const struct kernel *kernel;
	struct module_source *source;
	struct module_options options;
	const char *symvers; /* the text of a Module.symvers with other modules' exports, or NULL */
	const char *const *variables; /* from modbuild_env_named(), or NULL */
	bool is_users; /* built for debugging, and with Kbuild's .NAME.o.cmd files as results */
	bool looks_outside; /* set by modbuild_make_redirect() */
};

struct module_made {
	struct process_result make; /* with all messages in out */
	bool ran_own_rules; /* rather than Kbuild alone */
	bool varies; /* the same source and variables may give another result next time */
};

void modbuild_made_clear(struct module_made *made);

typedef struct module_made module_made;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(module_made, modbuild_made_clear)

/* Edits the makefiles of the source so that they build in @work, for the guest's kernel. Call once. */
[[nodiscard]] bool modbuild_make_redirect(struct module_make *make, const char *work,
					  GError **error);

/*
 * Builds in the folder @work, which may hold an earlier build. Fails only if make cannot be run.
 * An undefined symbol is only a warning. @made must be zeroed, or hold an earlier result.
 */
[[nodiscard]] bool modbuild_make(const struct module_make *make, const char *work,
				 struct module_made *made, GError **error);

#endif
