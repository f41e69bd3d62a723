/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the modules that match a modalias, or explains why none does. No guest is needed. */
#ifndef MODLAB_AUTOLOAD_LOOKUP_H
#define MODLAB_AUTOLOAD_LOOKUP_H

#include "scripts/tools/autoload/index.h"
#include "scripts/tools/autoload/modalias.h"

struct alias_lookup {
	const char *modalias;
	const char *const *compatibles; /* the strings of the device's device tree node, or NULL */
	const struct module_index *index;

	/* The user's modules (-m), as struct ko. If there are any, one of them must match. */
	const GPtrArray *expected;
};

/* Returns a struct module_alias for each module that matches the modalias. */
GPtrArray *autoload_lookup_matches(const struct alias_lookup *lookup);

/* Returns the module named @name in @expected, or NULL. @name may be NULL. */
const struct ko *autoload_find_expected(const GPtrArray *expected, const char *name);

/* Compares the modalias with the most similar alias. Returns all zeros if there is no alias. */
struct modalias_gap autoload_lookup_gap(const struct alias_lookup *lookup);

/* Explains why modprobe would load no module. Returns NULL if it would load one. */
struct diagnostic *autoload_diagnose_lookup(const struct alias_lookup *lookup);

/*
 * Call this when the index has no match for @modalias. If an alias in the file @ko does match,
 * returns a diagnostic that says that the index is out of date. Otherwise returns NULL.
 */
struct diagnostic *autoload_diagnose_stale_index(const struct ko *ko, const char *modalias);

#endif
