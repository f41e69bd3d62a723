// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/klog/record.h"

#include <string.h>

/* "PRIORITY,SEQUENCE,MICROSECONDS,FLAGS;" */
#define KMSG_HEADER "\\d+,\\d+,(\\d+),[^;\\s]*;"

/* "[    1.250000] ", with the ID of a task or CPU if CONFIG_PRINTK_CALLER is set. */
#define TIME_STAMP "\\[ *[\\d.]+\\](?:\\[ *[TC]\\d+\\])? ?"

#define TIME_OF_DAY "\\d\\d:\\d\\d:\\d\\d(?:[.,]\\d+)?"
#define ISO_TIME "\\d{4}-\\d\\d-\\d\\d[T ]" TIME_OF_DAY "(?:Z|[+-]\\d\\d:?\\d\\d)?"
#define SYSLOG_TIME "[A-Z][a-z]{2} [ \\d]\\d " TIME_OF_DAY

/* dmesg has many formats for the time in brackets, but all of them contain a digit. */
#define BRACKETS "(?:\\[[^\\]\\d]{0,40}\\d[^\\]]{0,60}\\]){1,2}"

/* The names of the host and the program, as in "box kernel: " and "box sh[12]: ". */
#define SENDER "[\\w.-]+ (?:kernel|[\\w.-]+\\[\\d+\\]): "

/* Each part is optional, and includes the one space that follows it. */
/* clang-format off */
static const char saved_prefix[] =
	"^(?:" KMSG_HEADER ")?"
	"(?:<\\d+>)?"						/* dmesg -r */
	"(?:[a-z0-9]+ *:[a-z]+ *: )?"				/* dmesg -x */
	"(?:(?:" SYSLOG_TIME "|" ISO_TIME "|" BRACKETS ") " SENDER ")?"	/* the journal */
	"(?:" ISO_TIME " )?"					/* a CI runner, dmesg */
	"(?:" BRACKETS " ?)?";					/* dmesg, the console */
/* clang-format on */

/* Compiles @pattern into *@regex on the first call. Any thread may call this. */
static GRegex *compile_once(GRegex **regex, const char *pattern)
{
	if (g_once_init_enter(regex))
		g_once_init_leave(regex,
				  g_regex_new(pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL));
	return *regex;
}

static size_t match_length(const GMatchInfo *match)
{
	int end = 0;

	g_match_info_fetch_pos(match, 0, NULL, &end);
	return end;
}

static bool is_continuation(const char *line)
{
	size_t key_length = *line == ' ' ? strspn(line + 1, G_CSET_A_2_Z "_") : 0;

	return key_length && line[1 + key_length] == '=';
}

static void parse_record(char *line, struct klog_record *record)
{
	static GRegex *prefix;
	g_autoptr(GMatchInfo) match = NULL;
	int time_start;

	*record = (struct klog_record){ .text = line, .level = LOG_INFO };
	if (!g_regex_match(compile_once(&prefix, "^(?:" KMSG_HEADER "|" TIME_STAMP ")"), line, 0,
			   &match))
		return;

	record->text += match_length(match);
	record->is_kmsg = g_ascii_isdigit(*line);
	if (record->is_kmsg) {
		guint64 priority = g_ascii_strtoull(line, NULL, 10);

		record->level = LOG_PRI(priority);
		record->is_from_user_space = LOG_FAC(priority) != LOG_FAC(LOG_KERN);
		g_match_info_fetch_pos(match, 1, &time_start, NULL);
		record->time_us = g_ascii_strtoll(line + time_start, NULL, 10);
	}
}

bool klog_next_record(struct text_lines *lines, struct klog_record *record)
{
	for (char *line; (line = text_lines_next(lines));) {
		if (!is_continuation(line)) {
			parse_record(line, record);
			return true;
		}
	}
	return false;
}

void klog_unescape(char *text)
{
	for (const char *in = text; *in; in++) {
		if (in[0] == '\\' && in[1] == 'x' && g_ascii_isxdigit(in[2]) &&
		    g_ascii_isxdigit(in[3])) {
			*text++ = (char)(g_ascii_xdigit_value(in[2]) << 4 |
					 g_ascii_xdigit_value(in[3]));
			in += 3;
		} else {
			*text++ = *in;
		}
	}
	*text = '\0';
}

size_t klog_saved_prefix_length(const char *line, size_t length)
{
	static GRegex *prefix;
	g_autoptr(GMatchInfo) match = NULL;

	g_regex_match_full(compile_once(&prefix, saved_prefix), line, (gssize)length, 0, 0, &match,
			   NULL);
	return match_length(match);
}
