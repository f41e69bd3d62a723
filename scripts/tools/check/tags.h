/* SPDX-License-Identifier: GPL-2.0 */
/* Compares what a module does with what the tags in its .modinfo section declare. */
#ifndef MODLAB_CHECK_TAGS_H
#define MODLAB_CHECK_TAGS_H

#include "scripts/tools/check/facts.h"
#include "scripts/tools/check/module.h"

/* Whether @ko has a tag with this @key whose value, as a shell pattern, matches @text. */
bool check_tag_matches(const struct ko *ko, const char *key, const char *text);

/* Reports a missing MODULE_DEVICE_TABLE() or MODULE_FIRMWARE(), given the facts about one load. */
void check_tags_judge(const struct tested_module *tested, const struct facts *facts);

#endif
