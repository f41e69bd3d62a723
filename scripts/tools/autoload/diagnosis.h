/* SPDX-License-Identifier: GPL-2.0 */
/* The first broken link between a device and its driver, and the cure. */
#ifndef MODLAB_AUTOLOAD_DIAGNOSIS_H
#define MODLAB_AUTOLOAD_DIAGNOSIS_H

#include "scripts/tools/autoload/index.h"
#include "scripts/tools/autoload/modalias.h"

/* The id for a device of which too little is known to say. */
#define DIAGNOSIS_UNDECIDED "undecided"

struct diagnosis {
	const char *id;
	char *message;
	GPtrArray *details; /* lines of evidence, NULL-terminated */
	char *fix;
};

struct diagnosis *autoload_diagnosis_new(const char *id, const char *format, ...)
	G_GNUC_PRINTF(2, 3);
void autoload_diagnosis_free(struct diagnosis *diagnosis);

void autoload_diagnosis_detail(struct diagnosis *diagnosis, const char *format, ...)
	G_GNUC_PRINTF(2, 3);

/* Sets the cure, and returns @diagnosis. */
struct diagnosis *autoload_diagnosis_fix(struct diagnosis *diagnosis, const char *format, ...)
	G_GNUC_PRINTF(2, 3);

/* A struct diagnosis for each file or line among @files that does not do what it seems to say. */
GPtrArray *autoload_diagnose_config(const struct fileset *files, const char *cmdline,
				    enum modprobe_kind kind);

/* A device in search of a module. */
struct lookup {
	const char *modalias;
	const char *const *compatibles; /* of its device tree node; NULL-terminated, or NULL */
	const struct module_index *index;
	const GPtrArray *expected; /* of struct ko: if there are any, one of them is to match */
};

/* The struct alias of each module that answers and, if some are expected, is one of those. */
GPtrArray *autoload_lookup_matches(const struct lookup *lookup);

/* The expected module of this name, or NULL. */
const struct ko *autoload_lookup_expected(const struct lookup *lookup, const char *name);

/* How near the expected modules come to the device. All zero if they have no aliases. */
struct modalias_gap autoload_lookup_gap(const struct lookup *lookup);

/* NULL if modprobe would try to load a module. */
struct diagnosis *autoload_diagnose_lookup(const struct lookup *lookup);

/* NULL unless one of @ko's own aliases matches, which the index is then known to lack. */
struct diagnosis *autoload_diagnose_stale_index(const struct ko *ko, const char *modalias);

#endif
