/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module under test, and the translation of its addresses into source lines. A "place" is an
 * address in the form in which the kernel prints it: "function+0x1/0x2 [module]".
 */
#ifndef MODLAB_CHECK_MODULE_H
#define MODLAB_CHECK_MODULE_H

#include "scripts/lib/kernel/kernel.h"
#include "scripts/lib/ko/ko.h"
#include "scripts/tools/check/finding.h"

struct tested_module {
	const struct kernel *kernel;
	const struct ko *ko;
	const GPtrArray *folder; /* of struct ko: all modules from its folder, including @ko */
	const char *source_dir; /* the path that the user gave; NULL for a prebuilt module */
	const char *params;
	struct check_result *result;
	bool skip_locations; /* do not look up source lines, because findings are only counted */
};

/* Returns "name" for "name.part.0+0x1/0x2 [module]". */
char *check_place_symbol(const char *place);

/* Whether @text contains a place that lies in the tested module. */
bool check_place_is_in_module(const struct tested_module *tested, const char *text);

/* Returns "name() at FILE:LINE", or only "name()" if the source line is unknown. */
char *check_place_describe(const struct tested_module *tested, const char *place);

/* Sets the location of @finding to the source line of @place, unless it has a location already. */
void check_finding_locate(const struct tested_module *tested, struct diagnostic *finding,
			  const char *place);

/* The stacks of tasks are cut off when the evidence has this many lines. */
#define MAX_STACK_LINES 40

/* Adds a backtrace @line as evidence. The first frame in the module sets @finding's location. */
void check_finding_add_frame(const struct tested_module *tested, struct diagnostic *finding,
			     const char *line);

/* Adds a finding to the module's result. check_report_at() also locates the finding at @place. */
#define check_report(tested, ...) check_result_add((tested)->result, __VA_ARGS__)
#define check_report_at(tested, place, ...) \
	check_finding_locate(tested, check_report(tested, __VA_ARGS__), place)

/* Records why the check could not make the module's code run. The arguments are printf()'s. */
#define check_not_exercised(tested, ...)          \
	(g_free((tested)->result->not_exercised), \
	 (tested)->result->not_exercised = g_strdup_printf(__VA_ARGS__))

#endif
