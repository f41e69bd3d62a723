// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "selftests/lib/file.h"
#include "selftests/lib/klog.h"
#include "selftests/lib/system.h"
#include "selftests/lib/text.h"

/* The kernel refuses a buffer that cannot hold a whole record with its escapes. */
#define RECORD_SIZE 8192

static struct klog_cursor case_cursor = { .fd = -1 };

void klog_cursor_open(struct klog_cursor *cursor)
{
	*cursor =
		(struct klog_cursor){ .fd = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC) };
	if (cursor->fd < 0)
		case_broken("cannot read /dev/kmsg: %m");
	klog_cursor_seek(cursor, SEEK_END);
}

void klog_cursor_seek(struct klog_cursor *cursor, int whence)
{
	lseek(cursor->fd, 0, whence);
	cursor->length = 0;
}

static void reserve(struct klog_cursor *cursor, size_t more)
{
	if (cursor->length + more <= cursor->capacity)
		return;
	cursor->capacity = 2 * (cursor->length + more);
	cursor->text = realloc(cursor->text, cursor->capacity);
	if (!cursor->text)
		case_broken("out of memory");
}

/* A record is "LEVEL,SEQUENCE,TIME,FLAGS;TEXT\n", with unprintable bytes of TEXT as \xNN. */
static void append_record(struct klog_cursor *cursor, const char *record)
{
	const char *from = strchr(record, ';') + 1;

	reserve(cursor, strlen(from) + 1);
	while (*from && *from != '\n') {
		if (from[0] == '\\' && from[1] == 'x' && from[2] && from[3]) {
			char digits[] = { from[2], from[3], '\0' };

			cursor->text[cursor->length++] = (char)(strtol(digits, NULL, 16) ?: '?');
			from += strlen("\\xNN");
		} else {
			cursor->text[cursor->length++] = *from++;
		}
	}
	cursor->text[cursor->length++] = '\n';
}

const char *klog_cursor_text(struct klog_cursor *cursor)
{
	static char record[RECORD_SIZE];

	for (;;) {
		ssize_t size = read(cursor->fd, record, sizeof(record) - 1);

		/* After EPIPE, which means lost records, reading goes on at the oldest one left. */
		if (size < 0 && errno == EPIPE)
			continue;
		if (size <= 0)
			break;
		record[size] = '\0';
		append_record(cursor, record);
	}
	reserve(cursor, 1);
	cursor->text[cursor->length] = '\0';
	return cursor->text;
}

void klog_mark(void)
{
	if (case_cursor.fd < 0)
		klog_cursor_open(&case_cursor);
	else
		klog_cursor_seek(&case_cursor, SEEK_END);
}

void klog_flush(void)
{
	file_write("/dev/kmsg", "<7>(end of the message)\n");
}

void klog_rewind(void)
{
	klog_cursor_seek(&case_cursor, SEEK_SET);
}

const char *klog_text(void)
{
	return klog_cursor_text(&case_cursor);
}

unsigned int klog_count(const char *piece)
{
	return text_count(klog_text(), piece);
}

bool klog_has(const char *piece)
{
	return klog_count(piece) > 0;
}
