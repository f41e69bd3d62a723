/* SPDX-License-Identifier: GPL-2.0 */
/* Taking a test's output back out of a saved log. */
#ifndef MODLAB_REPORT_LOG_PREFIX_H
#define MODLAB_REPORT_LOG_PREFIX_H

#include <glib.h>

/*
 * Removes from each line of @text what dmesg, the console, /dev/kmsg, syslog, the journal or a CI
 * runner has put before the message, and any colours. The message keeps its indentation.
 */
void log_prefixes_remove(GString *text);

#endif
