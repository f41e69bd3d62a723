/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the preprocessor's output: what a macro expanded to, and which macros that involved. */
#ifndef MODLAB_EXPAND_LAYERS_H
#define MODLAB_EXPAND_LAYERS_H

#include <jansson.h>

#include "scripts/tools/expand/subject.h"

struct preprocessed {
	GHashTable *macros; /* the macros that are defined at the point of use, by name */
	GString *before; /* the code before the use, without the code of included files */
	GString *code; /* what the use expanded to; NULL if an #if skips it */
	char *top; /* the kernel's source folder as the output names it, ending in "/"; or NULL */
};

/* Parses @text, the output of `cc -E -dD`. @text is changed, and must outlive @output. */
void expand_preprocessed_read(struct preprocessed *output, char *text);
void expand_preprocessed_clear(struct preprocessed *output);

typedef struct preprocessed preprocessed;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(preprocessed, expand_preprocessed_clear)

/* Returns the name of the defined macro that is most like @name. */
const char *expand_preprocessed_nearest(const struct preprocessed *output, const char *name);

struct layer_places {
	const char *build_dir; /* the kernel's build folder */
	const char *compiler_dir; /* the folder in which the compiler ran */
	const char *work_dir; /* a folder for a temporary file */
};

/* Returns the "layers": each macro that expanding @subject involves, the outermost first. */
[[nodiscard]] json_t *expand_layers_find(const struct preprocessed *output,
					 const struct macro_use *subject,
					 const struct layer_places *places, GError **error);

#endif
