/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the input of --modalias: modaliases, uevents, and the output of lsusb and lspci. */
#ifndef MODLAB_AUTOLOAD_QUERY_H
#define MODLAB_AUTOLOAD_QUERY_H

#include "scripts/tools/autoload/modalias.h"

/* The length limit of a modalias. The kernel limits a whole uevent to this many bytes. */
#define QUERY_LIMIT 2048

struct modalias_query {
	char *modalias; /* has "?" for each digit that the input does not give */
	char *line; /* the input line, or NULL if the line was a complete modalias */
	bool is_announced; /* the modalias came after "MODALIAS=", so any form is accepted */
};

/* Returns an empty array that frees the queries that are added to it. */
GPtrArray *autoload_query_list_new(void);

/* Adds a query for each line of @text that describes a device or names a module. */
[[nodiscard]] bool autoload_query_read(GPtrArray *queries, const char *text, GError **error);

/*
 * Call this if @query matched nothing. It fails unless the text looks like a modalias, or like a
 * name that the kernel requests, such as "fs-ext4".
 */
[[nodiscard]] bool autoload_query_check_form(const struct modalias_query *query,
					     const GPtrArray *aliases, GError **error);

#endif
