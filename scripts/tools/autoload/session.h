/* SPDX-License-Identifier: GPL-2.0 */
/* Plugging one device into a guest, and following it to its driver and back out. */
#ifndef MODLAB_AUTOLOAD_SESSION_H
#define MODLAB_AUTOLOAD_SESSION_H

#include "scripts/lib/lab/plug.h"
#include "scripts/tools/autoload/judge.h"

/* A step of a working system that is left out, to see the chain break. */
enum omission {
	OMIT_NOTHING,
	OMIT_LISTENER,
	OMIT_REPLAY, /* of events that came before the listener */
	OMIT_DEPMOD,
};

struct autoload_request {
	const struct kernel *kernel;
	const struct options *options; /* .with is set */
	const struct device_spec *device;
	bool coldplug;
	enum omission omit;
};

struct autoload_result {
	const struct userspace *userspace;
	struct trace *trace;
	GPtrArray *supplied; /* names of the kernel's modules that were added; NULL-terminated */
	struct diagnosis *diagnosis; /* NULL if it bound, and then left in good order */
	GPtrArray *config_faults; /* of struct diagnosis */

	/* If it bound; a DMI device has no driver, and a built-in driver may have no module. */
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
