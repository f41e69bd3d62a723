/* SPDX-License-Identifier: GPL-2.0 */
/* Recovers a test's output from a log that a user has saved. */
#ifndef MODLAB_REPORT_LOG_PREFIX_H
#define MODLAB_REPORT_LOG_PREFIX_H

#include <glib.h>

/*
 * Removes colour codes from @text, and the prefix that dmesg, the console, /dev/kmsg, syslog, the
 * journal or a CI runner has put on each line. Each message keeps its indentation.
 */
void log_prefixes_remove(GString *text);

#endif
