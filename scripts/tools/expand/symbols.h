/* SPDX-License-Identifier: GPL-2.0 */
/* Describing the symbols that a macro has added to an object file. */
#ifndef MODLAB_EXPAND_SYMBOLS_H
#define MODLAB_EXPAND_SYMBOLS_H

#include <jansson.h>

#include "scripts/lib/ko/ko.h"

/* Describes each symbol of @object that @code names, unless the code @before it did so already. */
json_t *expand_symbols_find(const struct ko *object, const char *code, const char *before);

#endif
