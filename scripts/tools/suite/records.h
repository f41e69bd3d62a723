/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the cases' needs from the file of a test program, without running that program. */
#ifndef MODLAB_SUITE_RECORDS_H
#define MODLAB_SUITE_RECORDS_H

#include "scripts/lib/base/error.h"
#include "selftests/lib/needs.h"

/* Returns a struct needs for each case, including its program's needs. @strings owns their text. */
[[nodiscard]] GArray *suite_records_read(const char *program, GStringChunk *strings,
					 GError **error);

#endif
