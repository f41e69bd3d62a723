/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A file is judged in two steps. The first needs the file alone, runs on any thread, and keeps
 * only the little that the second needs: linking it against the kernel and the other files.
 */
#ifndef MODLAB_EXPLAIN_CANDIDATE_H
#define MODLAB_EXPLAIN_CANDIDATE_H

#include "scripts/tools/explain/check.h"

struct import {
	const char *name;
	guint64 crc;
	bool has_crc;
	bool weak;
};

struct candidate {
	struct verdict *verdict;
	bool linkable; /* it is whole enough to have what follows */
	enum crc_table crc_table;
	char *license; /* NULL without one */
	char **namespaces;
	char **depends;
	GArray *imports; /* of struct import */
	GArray *exports; /* of struct ko_export */
	GStringChunk *strings;

	enum {
		UNLINKED,
		LINKING,
		LINKED
	} state;
};

/* The first step. @params is NULL for none. */
struct candidate *explain_candidate_new(const struct explain_target *target,
					const struct explain_request *request, const struct ko *ko,
					const char *params);
void explain_candidate_free(struct candidate *candidate);

/* The second, for all. The first @loaded_count of them are the request's loaded ones. */
void explain_candidates_link(const struct explain_target *target,
			     const struct explain_request *request, GPtrArray *candidates,
			     unsigned int loaded_count);

#endif
