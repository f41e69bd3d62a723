/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads the kernel log from a cursor onwards. The text has one message on each line, without its
 * level or time stamp.
 */
#ifndef MODLAB_SELFTESTS_KLOG_H
#define MODLAB_SELFTESTS_KLOG_H

#include <stddef.h>

/* Moves the cursor to the end of the log. The cursor is also there when a case starts. */
void klog_mark(void);

/* Returns all messages after the cursor. The text is valid until the next klog_*() call. */
const char *klog_text(void);

/* These tell how often, and whether, the string @piece occurs in klog_text(). */
unsigned int klog_count(const char *piece);
bool klog_has(const char *piece);

/* The kernel holds back a message that lacks its newline. This logs another one to release it. */
void klog_flush(void);

/* Moves the cursor to the oldest message that the kernel still has, to check boot messages. */
void klog_rewind(void);

/* An additional cursor, which the functions above do not move. */
struct klog_cursor {
	int fd;
	char *text;
	size_t length;
	size_t capacity;
};

/* A new cursor is at the end of the log. @whence is SEEK_SET or SEEK_END. */
void klog_cursor_open(struct klog_cursor *cursor);
void klog_cursor_seek(struct klog_cursor *cursor, int whence);
const char *klog_cursor_text(struct klog_cursor *cursor);

#endif
