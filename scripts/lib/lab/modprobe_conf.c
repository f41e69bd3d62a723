// SPDX-License-Identifier: GPL-2.0
/* The rules are those of kmod's libkmod-config.c and busybox's modprobe.c. */
#include "scripts/lib/lab/modprobe_conf.h"

#include <string.h>

#include "scripts/lib/base/args.h"
#include "scripts/lib/base/text.h"

#define BLANKS " \t"
#define SHOWN_WORD_LIMIT 40

static const char *const verbs[] = { "alias",  "blacklist", "options", "install",
				     "remove", "softdep",   "weakdep", NULL };
static const char *const busybox_verbs[] = { "alias", "blacklist", "options", NULL };

struct conf_reader {
	const char *next;
	const char *end;
	enum modprobe_kind kind;
	unsigned int lines_read;
};

bool lab_modprobe_normalize(char *name)
{
	for (char *c = name; (c = strpbrk(c, "-[]")); c++) {
		if (*c == ']')
			return false;
		if (*c == '-')
			*c = '_';
		else
			c = strchr(c, ']');
		if (!c)
			return false;
	}
	return true;
}

/* busybox treats every name as a file name, and drops everything from the first dot. */
static void normalize_for_busybox(char *name)
{
	name[strcspn(name, ".")] = '\0';
	g_strdelimit(name, "-", '_');
}

char **lab_modprobe_cmdline_blacklist(const char *cmdline, enum modprobe_kind kind)
{
	static const char option[] = "modprobe.blacklist=";
	g_auto(GStrv) words = g_strsplit_set(cmdline ?: "", BLANKS "\n", -1);
	g_auto(args) all = {};

	for (char **word = words; *word; word++) {
		g_auto(GStrv) names = NULL;

		if (!g_str_has_prefix(*word, option))
			continue;
		names = g_strsplit(*word + strlen(option), ",", -1);
		/* Only in this option, kmod does not treat a dash as an underscore. */
		for (char **name = names; kind == MODPROBE_BUSYBOX && *name; name++)
			normalize_for_busybox(*name);
		args_add_all(&all, ARGV_OF(names));
	}
	return args_finish(&all);
}

/* A backslash at the end of a line joins it to the next. kmod also drops any other backslash. */
static char *read_joined_line(struct conf_reader *reader)
{
	GString *line = g_string_new(NULL);

	while (reader->next < reader->end) {
		char c = *reader->next++;

		if (c == '\n')
			break;
		if (c != '\\') {
			g_string_append_c(line, c);
		} else if (reader->next == reader->end) {
			break;
		} else if (*reader->next == '\n') {
			reader->next++;
			reader->lines_read++;
		} else {
			g_string_append_c(line,
					  reader->kind == MODPROBE_KMOD ? *reader->next++ : c);
		}
	}
	reader->lines_read++;
	return g_string_free(line, FALSE);
}

/* Returns NULL at the end of the line. Only one blank after the word is consumed. */
static char *take_word(const char **cursor)
{
	const char *word = *cursor + strspn(*cursor, BLANKS);
	size_t length = strcspn(word, BLANKS);

	*cursor = word + length + !!word[length];
	return length ? g_strndup(word, length) : NULL;
}

/* Only the first fault of a line is kept. */
G_GNUC_PRINTF(3, 4)
static void set_fault(struct modprobe_line *line, const char *fix, const char *format, ...)
{
	va_list args;

	if (line->fault)
		return;
	va_start(args, format);
	line->fault = g_strdup_vprintf(format, args);
	va_end(args);
	line->fix = g_strdup(fix);
}

static void set_carriage_return_fault(struct modprobe_line *line)
{
	set_fault(
		line, "Save the file with Unix line ends (LF), for example with dos2unix.",
		"modprobe treats a carriage return (CR) as part of a word, and not as the end of a line");
}

static bool is_comment_or_blank(const char *text)
{
	text += strspn(text, BLANKS "\r");
	return !*text || *text == '#';
}

static void check_unknown_command(struct modprobe_line *line, const char *word)
{
	g_autofree char *shown = g_strndup(word, SHOWN_WORD_LIMIT);
	g_autofree char *fix = NULL;

	if (g_str_has_prefix(word, UTF8_BOM)) {
		if (!is_comment_or_blank(strstr(line->text, UTF8_BOM) + strlen(UTF8_BOM)))
			set_fault(
				line, "Save the file as UTF-8 without a BOM.",
				"modprobe ignores this line, because it starts with a byte order mark (BOM)");
	} else if (!g_str_is_ascii(word)) {
		set_fault(
			line, "Type the line again, with ordinary spaces.",
			"modprobe ignores this line, because its first word has a character that is not ASCII");
	} else if (!is_comment_or_blank(line->text)) {
		fix = g_strdup_printf("The nearest is %s.", text_nearest(shown, verbs));
		set_fault(line, fix, "modprobe ignores this line, because '%s' is not a command",
			  shown);
	}
}

/* kmod accepts these names without a warning, but no module can have such a name. */
static void check_module_name(struct modprobe_line *line, const char *name, bool may_be_pattern)
{
	if (strchr(name, '\r'))
		set_carriage_return_fault(line);
	else if (strpbrk(name, "./"))
		set_fault(line, "Give the module's name, without a folder or .ko.",
			  "modprobe looks for a module that is called '%s'", name);
	else if (strpbrk(name, may_be_pattern ? ",\"'" : ",\"'*?["))
		set_fault(line, "Name one module on each line, without quotes or wildcards.",
			  "modprobe looks for one module that is called '%s'", name);
}

static void check_effect(struct modprobe_line *line)
{
	if (g_str_equal(line->verb, "alias")) {
		check_module_name(line, line->rest, false);
	} else if (g_str_equal(line->verb, "blacklist")) {
		check_module_name(line, line->subject, false);
		if (!is_comment_or_blank(line->rest))
			set_fault(line, "Give each module a blacklist line of its own.",
				  "modprobe blacklists only the first module of a line");
	} else if (g_strv_contains(ARGV("install", "remove"), line->verb)) {
		if (strchr(line->rest, '\r'))
			set_carriage_return_fault(line);
	} else if (!strchr(line->subject, ':')) {
		check_module_name(line, line->subject, true);
	}
}

/* Returns whether modprobe accepts the names. */
static bool normalize_names(struct modprobe_line *line, const char *verb, enum modprobe_kind kind)
{
	bool is_alias = g_str_equal(verb, "alias");

	if (kind == MODPROBE_BUSYBOX) {
		normalize_for_busybox(is_alias ? line->rest : line->subject);
		return true;
	}
	if (!lab_modprobe_normalize(line->subject))
		return false;
	return !is_alias || lab_modprobe_normalize(line->rest);
}

static const char *find_verb(const char *word)
{
	for (const char *const *verb = verbs; *verb; verb++)
		if (g_str_equal(*verb, word))
			return *verb;
	return NULL;
}

static void parse_line(struct modprobe_line *line, enum modprobe_kind kind)
{
	size_t length = strcspn(line->text, kind == MODPROBE_BUSYBOX ? "#" : "");
	g_autofree char *text = g_strndup(line->text, length);
	const char *cursor = text;
	g_autofree char *word = take_word(&cursor);
	const char *verb = word ? find_verb(word) : NULL;
	const char *carriage_return = strchr(line->text, '\r');

	/* If only CR separates the lines, modprobe reads them all as one line. */
	if (carriage_return && carriage_return[strspn(carriage_return, BLANKS "\r")])
		set_carriage_return_fault(line);
	if (!verb) {
		if (word)
			check_unknown_command(line, word);
		return;
	}
	if (kind == MODPROBE_BUSYBOX && !g_strv_contains(busybox_verbs, verb)) {
		set_fault(line, "Use kmod's modprobe, which comes with --with udev.",
			  "busybox's modprobe ignores %s lines", verb);
		return;
	}
	line->subject = take_word(&cursor);
	line->rest = g_str_equal(verb, "alias") ? take_word(&cursor) : g_strdup(cursor);
	if (!line->subject || !line->rest || (!*line->rest && !g_str_equal(verb, "blacklist"))) {
		set_fault(line, "See modprobe.d(5) for its form.",
			  "modprobe ignores this %s line, because it is incomplete", verb);
	} else if (!normalize_names(line, verb, kind)) {
		set_fault(line, "Add the missing bracket.",
			  "modprobe ignores this line, because its brackets do not pair up");
	} else {
		line->verb = verb;
		check_effect(line);
	}
}

static void free_line(void *data)
{
	struct modprobe_line *line = data;

	g_free(line->text);
	g_free(line->subject);
	g_free(line->rest);
	g_free(line->fault);
	g_free(line->fix);
	g_free(line);
}

/* Checks the raw text of the line, from @start to @end, before continuation lines are joined. */
static void check_continuation(struct modprobe_line *line, const char *start, const char *end)
{
	const char *newline = memchr(start, '\n', end - start);
	const char *after = newline ? newline + 1 + strspn(newline + 1, BLANKS) : end;

	if (memmem(start, end - start, "\\\r\n", 3) && *line->text != '#')
		set_carriage_return_fault(line);
	else if (*line->text == '#' && after < end && g_ascii_isalpha(*after))
		set_fault(line, "Remove that backslash.",
			  "this comment ends in a backslash, so the next line is part of it");
}

GPtrArray *lab_modprobe_conf_parse(GBytes *content, enum modprobe_kind kind)
{
	size_t size;
	const char *data = g_bytes_get_data(content, &size);
	g_autoptr(GString) text = g_string_new_len(data ?: "", (gssize)size);
	struct conf_reader reader = { .next = text->str, .end = text->str + size, .kind = kind };
	GPtrArray *lines = g_ptr_array_new_with_free_func(free_line);

	while (reader.next < reader.end) {
		struct modprobe_line *line = g_new0(struct modprobe_line, 1);
		const char *start = reader.next;

		line->number = reader.lines_read + 1;
		line->text = read_joined_line(&reader);
		check_continuation(line, start, reader.next);
		parse_line(line, kind);
		if (line->verb || line->fault)
			g_ptr_array_add(lines, line);
		else
			free_line(line);
	}
	return lines;
}
