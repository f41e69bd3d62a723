/* SPDX-License-Identifier: GPL-2.0 */
/* `modlab autoload --device` plugs a device, traces it to its driver, and unplugs it. */
#ifndef MODLAB_AUTOLOAD_SESSION_H
#define MODLAB_AUTOLOAD_SESSION_H

#include "scripts/lib/lab/plug.h"
#include "scripts/tools/autoload/judge.h"

/* The step that --skip leaves out, to show how autoloading then fails. */
enum omitted_step {
	OMIT_NOTHING,
	OMIT_LISTENER, /* starting the device manager */
	OMIT_REPLAY, /* replaying the uevents that were sent before the device manager started */
	OMIT_DEPMOD,
};

struct autoload_request {
	const struct kernel *kernel;
	const struct options *options; /* options->with must be set */
	const struct device_spec *device;
	bool coldplug; /* plug the device before the device manager starts */
	enum omitted_step omit;
};

struct autoload_result {
	const struct userspace *userspace;
	struct device_trace *trace;
	char **supplied; /* the names of the kernel's own modules that the guest was given */
	struct diagnostic *diagnosis; /* NULL if a driver bound, and unplugging succeeded */
	GPtrArray *config_faults; /* the diagnostics of lab_config_find_faults() */

	/*
	 * These are NULL unless the device is bound. Even then, a DMI device has no driver, and a
	 * built-in driver might have no module.
	 */
	char *device;
	char *driver;
	char *module;
};

[[nodiscard]] struct autoload_result *autoload_run(const struct autoload_request *request,
						   GError **error);
void autoload_result_free(struct autoload_result *result);

typedef struct autoload_result autoload_result;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(autoload_result, autoload_result_free)

#endif
