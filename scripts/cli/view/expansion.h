/* SPDX-License-Identifier: GPL-2.0 */
/* Printing the result of expand_macro() as text. */
#ifndef MODLAB_CLI_VIEW_EXPANSION_H
#define MODLAB_CLI_VIEW_EXPANSION_H

#include <jansson.h>
#include <stdio.h>

/* The names of the parts of the output: "layers", "code" and "symbols", followed by NULL. */
extern const char *const cli_expansion_parts[];

/*
 * Prints the named @parts, or all parts if @parts is empty. The module form and the built-in form
 * are printed side by side if @width allows.
 */
void cli_expansion_print(FILE *stream, const json_t *expansion, const char *const *parts,
			 unsigned int width);

#endif
