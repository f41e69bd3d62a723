/* SPDX-License-Identifier: GPL-2.0 */
/* What people give to --modalias: modaliases, uevents, and the output of lsusb and lspci. */
#ifndef MODLAB_AUTOLOAD_QUERY_H
#define MODLAB_AUTOLOAD_QUERY_H

#include "scripts/tools/autoload/modalias.h"

/* A whole uevent has no more. */
#define QUERY_LIMIT 2048

struct query {
	char *modalias; /* with MODALIAS_UNKNOWN for each digit that the line does not give */
	char *line; /* that this was made of; NULL if it is the modalias itself */
	bool is_announced; /* it was the value of MODALIAS=, so it is one whatever its form */
};

/* An empty array of struct query. */
GPtrArray *autoload_query_list_new(void);

/* Adds what @text asks. A line that only adds to the one before, or is blank, adds no query. */
[[nodiscard]] bool autoload_query_read(GPtrArray *queries, const char *text, GError **error);

/* For a query that matched nothing: fails unless the kernel could have asked for it. */
[[nodiscard]] bool autoload_query_check_form(const struct query *query, const GPtrArray *aliases,
					     GError **error);

#endif
