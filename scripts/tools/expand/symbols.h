/* SPDX-License-Identifier: GPL-2.0 */
/* Describing the symbols that a macro has added to an object file. */
#ifndef MODLAB_EXPAND_SYMBOLS_H
#define MODLAB_EXPAND_SYMBOLS_H

#include <jansson.h>

#include "scripts/lib/ko/ko.h"

/*
 * Returns a description of each symbol of @object whose name appears in @code. A defined symbol is
 * left out if its name also appears in @before, the code that comes before @code.
 */
json_t *expand_symbols_find(const struct ko *object, const char *code, const char *before);

#endif
