/* SPDX-License-Identifier: GPL-2.0 */
/* Running a module's build for the guest's kernel: by Kbuild, by its own makefile, or as DKMS. */
#ifndef MODLAB_MODBUILD_MAKE_H
#define MODLAB_MODBUILD_MAKE_H

#include "scripts/lib/base/process.h"
#include "scripts/lib/modbuild/module.h"
#include "scripts/lib/modsource/source.h"

/* One build of one source. modbuild_make_clear() frees all members that are not const. */
struct module_make {
	const struct kernel *kernel;
	struct module_source *source;
	struct module_options options;
	const char *set; /* the name of a set of modlab's own modules; NULL for a user's source */
	const char *symvers; /* the text of a Module.symvers with other modules' exports, or NULL */
	char **variables; /* from modbuild_env_named(), or NULL */

	/* modbuild_make_prepare() sets these. */
	char *work; /* the workspace, which might hold an earlier build */
	char *dir; /* the copy of the source's folder, inside the workspace */
	bool looks_outside; /* see modsource_plan_looks_outside() */

	/* modbuild_make() sets these. */
	struct process_result result; /* result.out holds both of make's output streams */
	char *log; /* that output, as modbuild_log_tidy() returns it */
	bool ran_own_rules; /* the makefile's recipes or dkms.conf were run, and not only Kbuild */
	bool varies; /* the same source and variables might give another result next time */
};

void modbuild_make_clear(struct module_make *make);

typedef struct module_make module_make;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(module_make, modbuild_make_clear)

/* Edits the makefiles so that they build in @workspace, for the guest's kernel. Call it once. */
[[nodiscard]] bool modbuild_make_prepare(struct module_make *make, const char *workspace,
					 GError **error);

/*
 * Copies the source and builds it. A failed build does not set @error: see make->result.status. An
 * undefined symbol does not fail the build.
 */
[[nodiscard]] bool modbuild_make(struct module_make *make, GError **error);

#endif
