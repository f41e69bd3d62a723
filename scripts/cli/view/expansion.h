/* SPDX-License-Identifier: GPL-2.0 */
/* The text view of what expand_unfold() returns. */
#ifndef MODLAB_CLI_VIEW_EXPANSION_H
#define MODLAB_CLI_VIEW_EXPANSION_H

#include <jansson.h>
#include <stdio.h>

/* "layers", "code" and "symbols", then NULL. */
extern const char *const cli_expansion_parts[];

/* Prints those of the @parts that are named. Two forms go side by side if @width allows. */
void cli_expansion_print(FILE *stream, const json_t *expansion, const char *const *parts,
			 unsigned int width);

#endif
