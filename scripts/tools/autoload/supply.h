/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which of the kernel's own modules a device needs. All of them would make a guest slow, and a
 * device's modalias is known only once it is plugged; so a run that finds a module missing is
 * repeated with it, and the next one starts from what this one learnt.
 */
#ifndef MODLAB_AUTOLOAD_SUPPLY_H
#define MODLAB_AUTOLOAD_SUPPLY_H

#include "scripts/tools/autoload/judge.h"

/* Lists are of paths, sorted and NULL-terminated. */
struct supply {
	const struct kernel *kernel;
	GPtrArray *files;
	struct module_index *index; /* the kernel's, read when it is first needed */
	char *key;
};

/* @experiment names all that decides the needs. A wrong guess only costs time. */
void autoload_supply_init(struct supply *supply, const struct kernel *kernel,
			  const char *experiment);
void autoload_supply_clear(struct supply *supply);

struct module_index *autoload_supply_index(struct supply *supply);

/* Sets the files to what @evidence shows to be needed. Returns whether that changed them. */
bool autoload_supply_update(struct supply *supply, const struct evidence *evidence);

#endif
