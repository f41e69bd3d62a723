/* SPDX-License-Identifier: GPL-2.0 */
/* The version magic: a kernel's release, then a word for each option that changes its ABI. */
#ifndef MODLAB_EXPLAIN_VERMAGIC_H
#define MODLAB_EXPLAIN_VERMAGIC_H

#include "scripts/tools/explain/verdict.h"

/* Returns the config option for the word at the start of @text, or NULL for an unknown word. */
const char *explain_vermagic_option(const char *text);

/* Adds a refusal to @verdict that lists how the version magics @module and @kernel differ. */
void explain_vermagic_refuse(struct verdict *verdict, const char *module, const char *kernel);

#endif
