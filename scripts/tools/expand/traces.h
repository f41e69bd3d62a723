/* SPDX-License-Identifier: GPL-2.0 */
/* What a macro has left in an object file. */
#ifndef MODLAB_EXPAND_TRACES_H
#define MODLAB_EXPAND_TRACES_H

#include <jansson.h>

#include "scripts/lib/ko/ko.h"

/* Describes the symbols of @object that @code names, and that the code @before it does not. */
json_t *expand_traces_find(const struct ko *object, const char *code, const char *before);

#endif
