/* SPDX-License-Identifier: GPL-2.0 */
/* Looking up modaliases in a kernel's files, with no guest. */
#ifndef MODLAB_AUTOLOAD_OFFLINE_H
#define MODLAB_AUTOLOAD_OFFLINE_H

#include "scripts/autoload/diagnosis.h"
#include "scripts/lab/options.h"

struct offline;

/* Reads @kernel's indexes and modprobe.d, and the user's modules and settings in @options. */
[[nodiscard]] struct offline *offline_new(const struct kernel *kernel,
					  const struct options *options, GError **error);
void offline_free(struct offline *offline);

typedef struct offline offline_lookup;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(offline_lookup, offline_free)

struct answer {
	char *modalias;
	GPtrArray *matches; /* of struct alias: what `modprobe -R` gives */
	struct diagnosis *diagnosis; /* NULL if modprobe would load a module, or the user's */
};

/* The answer is valid as long as @offline. */
struct answer *offline_answer(struct offline *offline, const char *modalias);
void answer_free(struct answer *answer);

const struct module_index *offline_index(const struct offline *offline);

#endif
