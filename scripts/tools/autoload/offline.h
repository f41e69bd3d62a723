/* SPDX-License-Identifier: GPL-2.0 */
/* `modlab autoload --modalias` looks up modaliases in a kernel's files, without a guest. */
#ifndef MODLAB_AUTOLOAD_OFFLINE_H
#define MODLAB_AUTOLOAD_OFFLINE_H

#include "scripts/tools/autoload/partial.h"
#include "scripts/tools/autoload/query.h"

struct offline_lookup {
	const struct kernel *kernel;
	struct module_index *index;
	GPtrArray *config_faults; /* the diagnostics of lab_config_find_faults() */
	GPtrArray *builds; /* keeps the files of the user's modules in the cache */
	GPtrArray *expected; /* the user's modules, as struct ko */
	GPtrArray *unindexed; /* the modules that depmod has not seen; NULL until a lookup fails */
};

/* Reads @kernel's indexes and modprobe.d, and the user's modules and settings in @options. */
[[nodiscard]] struct offline_lookup *autoload_offline_new(const struct kernel *kernel,
							  const struct options *options,
							  GError **error);
void autoload_offline_free(struct offline_lookup *offline);

typedef struct offline_lookup offline_lookup;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(offline_lookup, autoload_offline_free)

struct offline_answer {
	const struct modalias_query *query;
	GPtrArray *modules; /* an alias for each module that would be loaded or is built in */
	GPtrArray *obstacles; /* a diagnostic for each matching module that would not load */
	struct partial_match *partial; /* NULL if the whole modalias is known */
	struct diagnostic *diagnosis; /* NULL if a module loads (with -m, one of the user's) */
};

/* Fails if @query is not a modalias. The answer points into @offline and @query. */
[[nodiscard]] struct offline_answer *autoload_offline_answer(struct offline_lookup *offline,
							     const struct modalias_query *query,
							     GError **error);
void autoload_answer_free(struct offline_answer *answer);

#endif
