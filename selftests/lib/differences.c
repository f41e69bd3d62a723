// SPDX-License-Identifier: GPL-2.0
#include <stddef.h>
#include <string.h>

#include "selftests/lib/differences.h"
#include "selftests/lib/needs.h"

const struct difference_row difference_rows[DIFFERENCE_COUNT] = {
#define DIFFERENCE(row, since, ...) { .name = #row, .releases = since, __VA_ARGS__ },
#include "selftests/lib/differences_table.h"
#undef DIFFERENCE
};

static const struct {
	const char *old_name;
	const char *new_name;
} renamed_options[] = {
	{ .old_name = "CFI_CLANG", .new_name = "CFI" },
	{ .old_name = "CRYPTO_SM3_GENERIC", .new_name = "CRYPTO_SM3" },
	{ .old_name = "PROC_SYSCTL", .new_name = "SYSCTL" },
};

bool differences_series_is_unknown(const char *version)
{
	/* No stable update has such a high number, so only a later series compares as newer. */
	return needs_version_has(version, NEWEST_KNOWN_SERIES ".1000000");
}

const char *differences_other_option_name(const char *option)
{
	for (size_t i = 0; i < sizeof(renamed_options) / sizeof(*renamed_options); i++) {
		if (!strcmp(option, renamed_options[i].old_name))
			return renamed_options[i].new_name;
		if (!strcmp(option, renamed_options[i].new_name))
			return renamed_options[i].old_name;
	}
	return NULL;
}
