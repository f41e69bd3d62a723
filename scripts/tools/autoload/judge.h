/* SPDX-License-Identifier: GPL-2.0 */
/* Decides from a trace whether the device got its driver, and if it did not, finds the reason. */
#ifndef MODLAB_AUTOLOAD_JUDGE_H
#define MODLAB_AUTOLOAD_JUDGE_H

#include "scripts/lib/lab/userspace.h"
#include "scripts/tools/autoload/lookup.h"
#include "scripts/tools/autoload/trace.h"

struct trace_evidence {
	const struct kernel *kernel;
	const struct options *options;
	const struct userspace *userspace;
	const struct device_trace *trace;
	const struct module_index *index; /* the modules that the guest has */
	const struct module_index *whole_index; /* the guest's modules and all of the kernel's */
	const GPtrArray *expected; /* the user's modules (-m), as struct ko */
	const struct fileset *files; /* all files of the guest */
	const char *deferred; /* the text of devices_deferred in debugfs, or NULL */
};

/*
 * Returns the device that got its driver, or NULL. Sets *@module to the name of the driver's
 * module, or to NULL if there is no such module. A DMI device never has a driver, so it counts as
 * bound if a module was loaded for it.
 */
const struct traced_device *autoload_judge_bound(const struct trace_evidence *evidence,
						 const char **module);

/* Explains why the device got no driver. Call it only if autoload_judge_bound() returned NULL. */
struct diagnostic *autoload_judge_diagnose(const struct trace_evidence *evidence);

#endif
