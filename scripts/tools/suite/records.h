/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the declared needs out of a test program, which may be for another architecture. */
#ifndef MODLAB_SUITE_RECORDS_H
#define MODLAB_SUITE_RECORDS_H

#include "scripts/lib/base/error.h"
#include "selftests/lib/needs.h"

/* A struct needs for each case, with its program's added. Their text is kept in @strings. */
[[nodiscard]] GArray *suite_records_read(const char *program, GStringChunk *strings,
					 GError **error);

#endif
