/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What differs between the kernels that modlab supports. The commands and the selftests share
 * this table, so this file and differences.c are compiled for both the host and the guest.
 */
#ifndef MODLAB_SELFTESTS_DIFFERENCES_H
#define MODLAB_SELFTESTS_DIFFERENCES_H

/* The newest series whose loader has been compared with this table. */
#define NEWEST_KNOWN_SERIES "7.3"

enum difference : unsigned int {
#define DIFFERENCE(name, ...) DIFFERENCE_##name,
#include "selftests/lib/differences_table.h"
#undef DIFFERENCE
	DIFFERENCE_COUNT,
};

/*
 * How to tell whether a kernel has a difference. Stable kernels take changes from newer ones, so
 * the commands look at the source first, then at the image, and only then at the version. The
 * selftests go by the version alone, or a kernel that had lost a check would be excused from it.
 */
struct difference_row {
	const char *name;
	const char *releases; /* as for the need .since; empty if no release of Linux has it */
	const char *file; /* a path in the source */
	const char *code; /* text that this file has */
	const char *message; /* text that the image has, such as the format of a log message */
	bool inverted; /* the difference came when @code or @message went */
};

extern const struct difference_row difference_rows[DIFFERENCE_COUNT];

/* Whether @version, such as "7.4.0-rc1", is of a series after NEWEST_KNOWN_SERIES. */
bool differences_series_is_unknown(const char *version);

/* The other name of a config option that was renamed, without "CONFIG_"; NULL for any other. */
const char *differences_other_option_name(const char *option);

#endif
