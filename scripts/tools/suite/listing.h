/* SPDX-License-Identifier: GPL-2.0 */
/* Describes the cases and their needs for `modlab test --list`. */
#ifndef MODLAB_SUITE_LISTING_H
#define MODLAB_SUITE_LISTING_H

#include "scripts/lib/report/json.h"
#include "scripts/tools/suite/catalog.h"

/* Returns {"cases": [{"name", "needs"}]}. Each "needs" has only the needs that were declared. */
json_t *suite_listing_json(const struct catalog *catalog);

/* Turns a "needs" object of that list into a text like 'config="SMP" cpus=2 own_boot'. */
char *suite_listing_needs_text(json_t *needs);

#endif
