/* SPDX-License-Identifier: GPL-2.0 */
/* The text view of what inspect has found. */
#ifndef MODLAB_CLI_VIEW_INSPECTION_H
#define MODLAB_CLI_VIEW_INSPECTION_H

#include <stdbool.h>

#include "scripts/lib/report/json.h"

enum part {
	PART_MODINFO,
	PART_ENTRY,
	PART_DEVICES,
	PART_EXPORTS,
	PART_IMPORTS,
	PART_PARAMS,
	PART_SECTIONS,
	PART_SIGNATURE,
	PART_INITCALLS, /* this and the next are a kernel's */
	PART_BUILTIN,
	PART_COUNT,
};

/* @chosen has a bit for each part to show in full. With none, all that are not empty are shown. */
void cli_inspection_print(FILE *stream, json_t *inspection, unsigned int chosen);

#endif
