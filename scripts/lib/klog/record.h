/* SPDX-License-Identifier: GPL-2.0 */
/* Splits a kernel log into messages. The log comes from /dev/kmsg, the console or dmesg. */
#ifndef MODLAB_KLOG_RECORD_H
#define MODLAB_KLOG_RECORD_H

#include <syslog.h>

#include "scripts/lib/base/text.h"

struct klog_record {
	char *text; /* the message without its prefix; valid until the next record is read */

	/* These fields come from /dev/kmsg. In other logs, level is LOG_INFO and the rest are 0. */
	bool is_kmsg;
	bool is_from_user_space; /* a program wrote the message to /dev/kmsg */
	int level; /* from LOG_EMERG (0) to LOG_DEBUG (7) */
	gint64 time_us; /* the time since boot */
};

/* Reads the next message of @lines into @record. Returns false at the end of the log. */
[[nodiscard]] bool klog_next_record(struct text_lines *lines, struct klog_record *record);

/*
 * Declares the struct klog_record @record and sets it to each message of @log in turn. It skips
 * the " KEY=value" lines that continue a /dev/kmsg record. @log may be NULL.
 */
#define klog_for_each_record(record, log)                                                      \
	for ([[gnu::cleanup(                                                                   \
		     text_lines_clear)]] struct text_lines record##_lines = { .rest = (log) }; \
	     record##_lines.rest; record##_lines.rest = NULL)                                  \
		for (struct klog_record record; klog_next_record(&record##_lines, &record);)

/* /dev/kmsg writes each byte that is not printable ASCII as \xNN. This decodes them in place. */
void klog_unescape(char *text);

/*
 * Returns the length of the prefix of a line in a log that a user has saved. The line might have
 * passed through syslog, the journal or a CI runner. @line need not end with a NUL.
 */
size_t klog_saved_prefix_length(const char *line, size_t length);

#endif
