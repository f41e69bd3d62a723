/* SPDX-License-Identifier: GPL-2.0 */
/* What can be said of a device whose modalias is known only in part, as from a line of lsusb. */
#ifndef MODLAB_AUTOLOAD_PARTIAL_H
#define MODLAB_AUTOLOAD_PARTIAL_H

#include "scripts/tools/autoload/diagnosis.h"

/* A module that modprobe would load if the unknown fields had certain values. */
struct candidate {
	const struct alias *alias;
	char *condition; /* "its interface class is 02" */
};

struct partial {
	char *unknown; /* the labels of those fields */
	GPtrArray *candidates; /* those that agree with a known field, such as the vendor */
	GPtrArray *blind; /* the names of the modules that go by unknown fields alone */
};

/* NULL if the whole modalias is known. Modules that match in any case are left out. */
struct partial *autoload_partial_find(const struct lookup *lookup);
void autoload_partial_free(struct partial *partial);

/* For a device that no module is sure to match: NULL if none can, whatever the unknown fields. */
struct diagnosis *autoload_diagnose_partial(const struct partial *partial, const char *modalias);

#endif
