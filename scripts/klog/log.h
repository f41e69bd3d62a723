/* SPDX-License-Identifier: GPL-2.0 */
/* Making a guest's kernel log fit to read. */
#ifndef MODLAB_KLOG_LOG_H
#define MODLAB_KLOG_LOG_H

#include <glib.h>

#include "selftests/lib/splat.h"

/* The messages in @log, which is /dev/kmsg records or console output, without their prefixes. */
char *klog_plain(const char *log);

/* The lines of a report in a plain log that tell what happened: no registers or guessed frames. */
GPtrArray *klog_brief(const struct splat *splat);

#endif
