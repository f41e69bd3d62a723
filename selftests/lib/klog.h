/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's log. Text is the messages alone, one to a line, with no level or time. */
#ifndef MODLAB_SELFTESTS_KLOG_H
#define MODLAB_SELFTESTS_KLOG_H

#include <stddef.h>

/* Moves the cursor to the end of the log, which is also where each case starts. */
void klog_mark(void);

/* All that has been logged since the cursor. Valid until the next klog call. */
const char *klog_text(void);

/* How often @piece occurs in klog_text(). */
unsigned int klog_count(const char *piece);
bool klog_has(const char *piece);

/* The log holds back a message that lacks its newline until the next one. This writes one. */
void klog_flush(void);

/* Moves the cursor to the oldest message that the kernel still has: for checks on the boot. */
void klog_rewind(void);

/* A further cursor, which the calls above do not move. */
struct klog_cursor {
	int fd;
	char *text;
	size_t length;
	size_t capacity;
};

/* It starts at the end of the log. @whence is SEEK_SET or SEEK_END. */
void klog_cursor_open(struct klog_cursor *cursor);
void klog_cursor_seek(struct klog_cursor *cursor, int whence);
const char *klog_cursor_text(struct klog_cursor *cursor);

#endif
