/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a traced device got its driver, and if not, why. */
#ifndef MODLAB_AUTOLOAD_JUDGE_H
#define MODLAB_AUTOLOAD_JUDGE_H

#include "scripts/lib/lab/userspace.h"
#include "scripts/tools/autoload/diagnosis.h"
#include "scripts/tools/autoload/trace.h"

struct evidence {
	const struct kernel *kernel;
	const struct options *options;
	const struct userspace *userspace;
	const struct trace *trace;
	const struct module_index *index; /* the guest's */
	const struct module_index *whole_index; /* with all of the kernel's modules besides */
	const GPtrArray *expected; /* the user's modules, as struct ko */
	const struct fileset *files; /* all that the guest has */
	const char *deferred; /* debugfs's devices_deferred, or NULL */
};

/*
 * The device that got its driver, or NULL; *@module is set to that driver's, or NULL. A DMI
 * device has no driver, so there it counts that a module was loaded for it.
 */
const struct device *autoload_judge_bound(const struct evidence *evidence, const char **module);

/* For a device that did not. */
struct diagnosis *autoload_judge_diagnose(const struct evidence *evidence);

#endif
