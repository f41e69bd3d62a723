/* SPDX-License-Identifier: GPL-2.0 */
/* Detecting changes to the header files that a build used from outside the module's source. */
#ifndef MODLAB_MODBUILD_WATCH_H
#define MODLAB_MODBUILD_WATCH_H

#include "scripts/lib/base/error.h"

/*
 * Returns a record of the headers and include folders that the build in @tree used, except for
 * those in the cache. The list comes from Kbuild's .NAME.o.cmd files. The file @also is recorded
 * too, unless it is NULL. @start is g_get_real_time() at the start of the build: if a file has
 * changed since then, the new record already counts as out of date.
 */
char *modbuild_watch_record(const char *tree, const char *also, gint64 start);

/* Whether all files and folders in @record are unchanged. */
bool modbuild_watch_is_current(const char *record);

#endif
