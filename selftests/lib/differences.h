/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The differences between the kernels that modlab supports. modlab's commands and the selftests
 * share one table, so this file and differences.c are compiled for both the host and the guest.
 */
#ifndef MODLAB_SELFTESTS_DIFFERENCES_H
#define MODLAB_SELFTESTS_DIFFERENCES_H

/* The table has been checked against the module loader of each kernel series up to this one. */
#define NEWEST_KNOWN_SERIES "7.3"

enum difference : unsigned int {
#define DIFFERENCE(name, ...) DIFFERENCE_##name,
#include "selftests/lib/differences_table.h"
#undef DIFFERENCE
	DIFFERENCE_COUNT,
};

/* LINUX_WITH_NAME holds the releases of row NAME, as in ".since = LINUX_WITH_EARLY_CHECKS". */
[[maybe_unused]] static const char
#define DIFFERENCE(name, releases, ...) LINUX_WITH_##name[] = releases,
#include "selftests/lib/differences_table.h"
#undef DIFFERENCE
	LINUX_WITH_END_OF_TABLE[] = "";

/*
 * Says how to tell whether a kernel has a difference. Stable kernels get changes backported from
 * newer ones, so modlab's commands look at the kernel's source code first, then at its image, and
 * only then at its version. The selftests use only the version. Otherwise, if a bug removed a check
 * from a kernel, the test for that check would be skipped instead of failing.
 */
struct difference_row {
	const char *name;
	const char *releases; /* the first releases that have it, as in .since; may be empty */
	const char *file; /* the path of a file in the kernel's source */
	const char *code; /* that file contains this text if the kernel has the difference */
	const char *message; /* such a kernel's image contains this text, often a log message */
	bool inverted; /* the kernel has the difference if @code or @message is absent */
};

extern const struct difference_row difference_rows[DIFFERENCE_COUNT];

/* Tells whether @version, such as "7.4.0-rc1", belongs to a series after NEWEST_KNOWN_SERIES. */
bool differences_series_is_unknown(const char *version);

/* If @option was renamed, returns its other name, else NULL. Names have no "CONFIG_" prefix. */
const char *differences_other_option_name(const char *option);

#endif
