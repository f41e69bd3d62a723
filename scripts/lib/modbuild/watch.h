/* SPDX-License-Identifier: GPL-2.0 */
/* Noticing changes in the files outside a module's source that the compiler has used. */
#ifndef MODLAB_MODBUILD_WATCH_H
#define MODLAB_MODBUILD_WATCH_H

#include "scripts/lib/base/error.h"

/*
 * Records the state of the headers and include folders that Kbuild's .NAME.o.cmd files in @tree
 * name outside the cache, and of @also unless that is NULL. If one has changed since @start, in
 * microseconds of real time, the record is never current.
 */
char *modbuild_watch_record(const char *tree, const char *also, gint64 start);

bool modbuild_watch_is_current(const char *record);

#endif
