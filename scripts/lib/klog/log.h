/* SPDX-License-Identifier: GPL-2.0 */
/* Making a guest's kernel log fit to read. */
#ifndef MODLAB_KLOG_LOG_H
#define MODLAB_KLOG_LOG_H

#include <glib.h>

#include "selftests/lib/splat.h"

/* The messages in @log, which is /dev/kmsg records or console output, without their prefixes. */
char *klog_plain(const char *log);

/* Whether there are so many @records that the kernel may have overwritten some unread. */
bool klog_is_flood(const char *records);

/*
 * klog_plain() of the @records, unless the @console shows more reports. Records have all messages,
 * whatever was done with dmesg, but a flood or a crash can cost some of them.
 */
char *klog_fullest(const char *records, const char *console);

unsigned int klog_count_reports(const char *log, enum splat_kind kinds);

/* The lines of a report in a plain log that tell what happened: no registers or guessed frames. */
GPtrArray *klog_brief(const struct splat *splat);

#endif
