/* SPDX-License-Identifier: GPL-2.0 */
/* Prepares a guest's kernel log for reading. A "report" is a warning, an oops or the like. */
#ifndef MODLAB_KLOG_LOG_H
#define MODLAB_KLOG_LOG_H

#include <glib.h>

#include "selftests/lib/splat.h"

/* Returns the messages of @log without prefixes. @log holds /dev/kmsg records or console output. */
char *klog_plain(const char *log);

/* Returns whether the text @records is so long that the kernel might have dropped some records. */
bool klog_is_flood(const char *records);

/*
 * Returns klog_plain() of @records, or of @console if that shows more reports. `dmesg -n` can hide
 * reports from the console, while a flood of messages or a crash can lose /dev/kmsg records.
 */
char *klog_fullest(const char *records, const char *console);

unsigned int klog_count_reports(const char *log, enum splat_kind kinds);

/* Returns the useful lines of a report, without registers and unreliable ("?") stack frames. */
GPtrArray *klog_brief(const struct splat *splat);

#endif
