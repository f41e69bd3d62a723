/* SPDX-License-Identifier: GPL-2.0 */
/* The cases and their needs, for --list. */
#ifndef MODLAB_SUITE_LISTING_H
#define MODLAB_SUITE_LISTING_H

#include "scripts/lib/report/json.h"
#include "scripts/tools/suite/catalog.h"

/* {"cases": [{"name", "needs"}]}, with only the needs that were declared. */
json_t *suite_listing_json(const struct catalog *catalog);

/* 'config="SMP" cpus=2 own_boot', of one of those "needs". */
char *suite_listing_needs_text(json_t *needs);

#endif
