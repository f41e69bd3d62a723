/* SPDX-License-Identifier: GPL-2.0 */
/* Comparing what a module does with what its tags declare. */
#ifndef MODLAB_CHECK_TAGS_H
#define MODLAB_CHECK_TAGS_H

#include "scripts/tools/check/facts.h"
#include "scripts/tools/check/subject.h"

/* Finds missing aliases and firmware tags, given the facts about one load. */
void check_tags_judge(const struct subject *subject, const struct facts *facts);

#endif
