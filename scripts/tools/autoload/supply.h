/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Chooses which of the kernel's own modules a guest gets. Copying all modules into the guest would
 * be slow. But the choice depends on the device's modalias, which is known only after the device
 * has been plugged. So if a guest lacks a module for the device, the trace is repeated in a new
 * guest that has the module. The cache remembers the chosen modules.
 */
#ifndef MODLAB_AUTOLOAD_SUPPLY_H
#define MODLAB_AUTOLOAD_SUPPLY_H

#include "scripts/tools/autoload/judge.h"

struct module_supply {
	const struct kernel *kernel;
	char **files; /* the sorted paths of the chosen modules */
	struct module_index *index; /* NULL until autoload_supply_index() is called */
	char *key; /* identifies the list of files in the cache */
};

/* Starts with the cached list for @key, which must identify the device and the user's modules. */
void autoload_supply_init(struct module_supply *supply, const struct kernel *kernel,
			  GChecksum *key);
void autoload_supply_clear(struct module_supply *supply);

void autoload_supply_add_names(const struct module_supply *supply, struct args *names);

/* Returns the index of all of the kernel's modules. */
struct module_index *autoload_supply_index(struct module_supply *supply);

/* Chooses the modules that the traced device needs. Returns whether the list has changed. */
bool autoload_supply_update(struct module_supply *supply, const struct trace_evidence *evidence);

#endif
