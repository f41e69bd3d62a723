/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the preprocessor's output: what a use became, and through which macros. */
#ifndef MODLAB_EXPAND_LAYERS_H
#define MODLAB_EXPAND_LAYERS_H

#include <jansson.h>

#include "scripts/tools/expand/subject.h"

struct preprocessed {
	GHashTable *macros; /* those defined at the use, by name */
	GString *before; /* the code of the subject's own file up to the use */
	GString *code; /* what the use became; NULL if an #if skips it */
	const char *top; /* of the kernel's source, with a final slash, as file names start */
	size_t top_length;
};

/* Cuts up @text, the output of -E -dD for a subject, which must outlive @output. */
void expand_preprocessed_read(struct preprocessed *output, char *text);
void expand_preprocessed_clear(struct preprocessed *output);

typedef struct preprocessed preprocessed;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(preprocessed, expand_preprocessed_clear)

/* The defined macro whose name is closest to @name. */
const char *expand_preprocessed_nearest(const struct preprocessed *output, const char *name);

struct layer_places {
	const char *build_dir; /* the kernel's */
	const char *compiler_dir; /* where the compiler ran */
	const char *work_dir; /* for a temporary file */
};

/* The macros that the use goes through, in order. */
[[nodiscard]] json_t *expand_layers_find(const struct preprocessed *output,
					 const struct subject *subject,
					 const struct layer_places *places, GError **error);

#endif
