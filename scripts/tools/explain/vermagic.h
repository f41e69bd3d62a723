/* SPDX-License-Identifier: GPL-2.0 */
/* The version magic: a kernel's release, then a word for each option that changes its ABI. */
#ifndef MODLAB_EXPLAIN_VERMAGIC_H
#define MODLAB_EXPLAIN_VERMAGIC_H

#include "scripts/tools/explain/verdict.h"

/* The option behind the word that @text starts with; NULL if it is the architecture's. */
const char *explain_vermagic_option(const char *text);

/* Refuses the module, with a line for each difference. */
void explain_vermagic_refuse(struct verdict *verdict, const char *module, const char *kernel);

#endif
