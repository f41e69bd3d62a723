/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A candidate is a module file for which explain makes a prediction, in two steps. The first step
 * checks the file alone, and can run in any thread. That step keeps only the data that the second
 * step needs. The second step resolves the imports against the kernel and the other candidates.
 */
#ifndef MODLAB_EXPLAIN_CANDIDATE_H
#define MODLAB_EXPLAIN_CANDIDATE_H

#include "scripts/tools/explain/check.h"

struct candidate_import {
	const char *name;
	guint64 crc;
	bool has_crc;
	bool weak;
};

struct load_candidate {
	struct verdict *verdict;
	bool linkable; /* the file's symbols could be read, so the members below are valid */
	enum crc_table crc_table;
	char *license; /* NULL if the module has no license tag */
	char **namespaces;
	char **depends;
	GArray *imports; /* holds struct candidate_import */
	GArray *exports; /* holds struct ko_export */
	GStringChunk *strings;

	enum {
		UNLINKED,
		LINKING,
		LINKED
	} state;
};

/* Runs the first step. @params is the module's argument string, or NULL. */
struct load_candidate *explain_candidate_new(const struct explain_target *target,
					     const struct explain_request *request,
					     const struct ko *ko, const char *params);
void explain_candidate_free(struct load_candidate *candidate);

/* Runs the second step on all @candidates. The first @loaded_count come from @request->loaded. */
void explain_candidates_link(const struct explain_target *target,
			     const struct explain_request *request, GPtrArray *candidates,
			     unsigned int loaded_count);

#endif
