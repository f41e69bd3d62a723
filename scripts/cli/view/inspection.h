/* SPDX-License-Identifier: GPL-2.0 */
/* Prints the results of `modlab inspect` as text. */
#ifndef MODLAB_CLI_VIEW_INSPECTION_H
#define MODLAB_CLI_VIEW_INSPECTION_H

#include "scripts/lib/report/json.h"

enum inspection_part {
	PART_MODINFO,
	PART_ENTRY,
	PART_DEVICES,
	PART_EXPORTS,
	PART_IMPORTS,
	PART_PARAMS,
	PART_SECTIONS,
	PART_SIGNATURE,
	PART_INITCALLS, /* only a kernel has this part and the next one */
	PART_BUILTIN,
	PART_COUNT,
};

/* Bit N of @chosen selects part N. If @chosen is 0, this prints a summary of all parts. */
void cli_inspection_print(FILE *stream, json_t *inspection, unsigned int chosen);

#endif
