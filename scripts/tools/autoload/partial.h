/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the possible modules for a modalias with unknown fields, such as one from lsusb. */
#ifndef MODLAB_AUTOLOAD_PARTIAL_H
#define MODLAB_AUTOLOAD_PARTIAL_H

#include "scripts/tools/autoload/lookup.h"

/* The id of the diagnostic that says that too little of the modalias is known. */
#define DIAGNOSIS_UNDECIDED "undecided"

/* A module that modprobe would load if the unknown fields had certain values. */
struct possible_module {
	const struct module_alias *alias;
	char *condition; /* for example "its interface class is 02" */
};

struct partial_match {
	char *unknown; /* the labels of the unknown fields, separated by commas */
	GPtrArray *candidates; /* the possible modules that also match a known field */
	struct args generic; /* the names of the modules whose aliases test only unknown fields */
};

/* Returns NULL if the whole modalias is known. Leaves out the modules that match for certain. */
struct partial_match *autoload_partial_find(const struct alias_lookup *lookup);
void autoload_partial_free(struct partial_match *partial);

/* Call this if no module matches for certain. Returns NULL if no module could match at all. */
struct diagnostic *autoload_diagnose_partial(const struct partial_match *partial,
					     const char *modalias);

#endif
