/* SPDX-License-Identifier: GPL-2.0 */
/* Looking up modaliases in a kernel's files, with no guest. */
#ifndef MODLAB_AUTOLOAD_OFFLINE_H
#define MODLAB_AUTOLOAD_OFFLINE_H

#include "scripts/tools/autoload/partial.h"
#include "scripts/tools/autoload/query.h"

struct offline;

/* Reads @kernel's indexes and modprobe.d, and the user's modules and settings in @options. */
[[nodiscard]] struct offline *autoload_offline_new(const struct kernel *kernel,
						   const struct options *options, GError **error);
void autoload_offline_free(struct offline *offline);

typedef struct offline offline_lookup;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(offline_lookup, autoload_offline_free)

struct answer {
	const struct query *query;
	GPtrArray *modules; /* the struct alias of each that modprobe would load, or is built in */
	GPtrArray *obstacles; /* a struct diagnosis for each further module that matches */
	struct partial *partial; /* NULL if the whole modalias is known */
	struct diagnosis *diagnosis; /* NULL if modprobe would load a module, or the user's */
};

/* Fails if @query is no modalias. The answer is valid as long as @offline and @query. */
[[nodiscard]] struct answer *autoload_offline_answer(struct offline *offline,
						     const struct query *query, GError **error);
void autoload_answer_free(struct answer *answer);

const struct module_index *autoload_offline_index(const struct offline *offline);

/* A struct diagnosis for each file or line of modprobe.d that does not do what it seems to say. */
const GPtrArray *autoload_offline_config_faults(const struct offline *offline);

#endif
