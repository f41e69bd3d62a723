// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/report/tap.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"

/* Lines that are nested more deeply count as comments. */
#define TAP_DEPTH_LIMIT 8

/* One level of nesting, while it is being read. */
struct tap_reader {
	struct tap_block *block;
	unsigned int depth;
	struct tap_reader *child;
	char *child_prefix;
	GString *output;
	GString *log;
	double seconds;

	/* A block may hold several documents, each with its own plan and numbers. */
	long document_plan; /* negative until it is read */
	guint document_start; /* the index of its first test */
};

static void free_test(void *data)
{
	struct tap_test *test = data;

	case_result_free(test->result);
	tap_block_free(test->children);
	g_free(test);
}

void tap_block_free(struct tap_block *block)
{
	if (!block)
		return;
	g_ptr_array_unref(block->tests);
	tap_block_free(block->unfinished);
	g_free(block->bailed_out);
	g_free(block);
}

static struct tap_reader *reader_new(unsigned int depth)
{
	struct tap_reader *reader = g_new0(struct tap_reader, 1);

	reader->block = g_new0(struct tap_block, 1);
	reader->block->planned = -1;
	reader->block->tests = g_ptr_array_new_with_free_func(free_test);
	reader->document_plan = -1;
	reader->depth = depth;
	reader->output = g_string_new(NULL);
	reader->log = g_string_new(NULL);
	return reader;
}

/* Checks the test numbers, because a repeated result could hide a missing one. */
static void end_document(struct tap_reader *reader)
{
	const GPtrArray *tests = reader->block->tests;
	g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);

	for (guint i = reader->document_start; reader->document_plan >= 0 && i < tests->len; i++) {
		const struct tap_test *test = tests->pdata[i];
		bool is_new = g_hash_table_add(numbers, GSIZE_TO_POINTER(test->number));

		if (!is_new || test->number > (unsigned long)reader->document_plan)
			reader->block->misnumbered = true;
	}
	reader->document_plan = -1;
	reader->document_start = tests->len;
}

static struct tap_block *reader_finish(struct tap_reader *reader)
{
	struct tap_block *block;

	if (!reader)
		return NULL;
	end_document(reader);
	block = reader->block;
	block->unfinished = reader_finish(reader->child);
	g_free(reader->child_prefix);
	g_string_free(reader->output, TRUE);
	g_string_free(reader->log, TRUE);
	g_free(reader);
	return block;
}

/* Returns the text after @prefix, or NULL if @text does not start with it. */
static const char *after(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return strncmp(text, prefix, length) ? NULL : text + length;
}

static bool is_version(const char *line)
{
	return after(line, "TAP version ") || after(line, "KTAP version ");
}

/* Returns the N of "1..N", which a comment may follow. Returns -1 for any other line. */
static long read_plan(const char *line)
{
	const char *number = after(line, "1..");
	unsigned long count;
	char *end;

	if (!number || !g_ascii_isdigit(*number))
		return -1;
	count = strtoul(number, &end, 10);
	end += strspn(end, BLANKS);
	return *end && *end != '#' ? -1 : (long)MIN(count, G_MAXINT32);
}

static char *take_text(GString *text)
{
	char *copy = text->len ? g_strdup(text->str) : NULL;

	g_string_truncate(text, 0);
	return copy;
}

/* Moves @comment past @keyword, if that is its first word. */
static bool take_keyword(const char **comment, const char *keyword, bool any_case)
{
	size_t length = strcspn(*comment, BLANKS ":");

	if (length != strlen(keyword) ||
	    (any_case ? g_ascii_strncasecmp : strncmp)(*comment, keyword, length))
		return false;
	*comment += length + strspn(*comment + length, BLANKS ":");
	return true;
}

static enum case_status read_directive(bool ok, const char **comment)
{
	if (take_keyword(comment, "TODO", true))
		return ok ? CASE_XPASS : CASE_XFAIL;
	for (enum case_status status = 0; status < CASE_STATUS_COUNT; status++) {
		const struct status_info *info = &status_infos[status];

		/* A comment such as "error count 0" must not fail a test. */
		if (info->directive && take_keyword(comment, info->directive, !info->failed))
			return status == CASE_XPASS && !ok ? CASE_FAIL : status;
	}
	return ok ? CASE_PASS : CASE_FAIL;
}

/* Parses "[not ]ok NUMBER [- ][NAME] [# [DIRECTIVE] [REASON]]". Ignores any other line. */
static void read_result(struct tap_reader *reader, const char *line)
{
	const char *rest = after(line, "ok ") ?: after(line, "not ok ");
	g_autofree char *name = NULL;
	enum case_status status;
	struct tap_test *test;
	const char *comment;
	char *end;

	if (!rest || !g_ascii_isdigit(*rest))
		return;
	test = g_new0(struct tap_test, 1);
	test->number = strtoul(rest, &end, 10);
	rest = after(end, " - ") ?: end;
	comment = strchrnul(rest, '#');
	name = g_strstrip(g_strndup(rest, comment - rest));
	comment += strspn(comment, "#" BLANKS);
	status = read_directive(line[0] == 'o', &comment);

	test->result = case_result_new(name, status, comment);
	test->result->output = take_text(reader->output);
	test->result->log = take_text(reader->log);
	test->result->seconds = reader->seconds;
	test->children = reader_finish(g_steal_pointer(&reader->child));
	reader->seconds = 0;
	g_ptr_array_add(reader->block->tests, test);
}

static void read_diagnostic(struct tap_reader *reader, const char *text)
{
	const char *log = after(text, TAP_LOG_PREFIX);
	const char *time = after(text, TAP_TIME_PREFIX);

	if (time)
		reader->seconds = (guint32)strtoul(time, NULL, 10) / 1000.0;
	else if (log)
		g_string_append_printf(reader->log, "%s\n", log);
	else
		g_string_append_printf(reader->output, "%s\n",
				       after(text, TAP_OUTPUT_PREFIX) ?: text);
}

/*
 * Starts a nested block if @line is its first line. An indented block, of any depth, may start with
 * its plan. A block after "# " needs its version line, because a plan there could be a comment.
 */
static void start_child(struct tap_reader *reader, const char *line)
{
	const char *comment = after(line, "# ");
	const char *start = comment ?: line + strspn(line, " ");

	if (reader->child || reader->depth == TAP_DEPTH_LIMIT || start == line ||
	    !(is_version(start) || (!comment && read_plan(start) >= 0)))
		return;
	g_free(reader->child_prefix);
	reader->child_prefix = g_strndup(line, start - line);
	reader->child = reader_new(reader->depth + 1);
}

/* An older run_kselftest.sh starts a new document for each collection. */
static void add_plan(struct tap_reader *reader, long count)
{
	if (reader->document_plan >= 0)
		end_document(reader);
	reader->document_plan = count;
	reader->block->planned = MAX(reader->block->planned, 0) + count;
}

static void read_line(struct tap_reader *reader, const char *line)
{
	struct tap_block *block = reader->block;
	const char *rest;

	start_child(reader, line);
	rest = reader->child ? after(line, reader->child_prefix) : NULL;
	if (rest)
		read_line(reader->child, rest);
	else if (after(line, "# "))
		read_diagnostic(reader, after(line, "# "));
	else if (read_plan(line) >= 0)
		add_plan(reader, read_plan(line));
	else if (is_version(line))
		end_document(reader);
	else if (!after(line, "Bail out!"))
		read_result(reader, line);
	else if (!block->bailed_out)
		block->bailed_out = g_strstrip(g_strdup(after(line, "Bail out!")));
}

struct tap_block *tap_parse(const char *text, size_t size)
{
	struct tap_reader *reader = reader_new(0);
	const char *end = text + size;

	for (const char *newline; (newline = memchr(text, '\n', end - text)); text = newline + 1) {
		size_t length = newline - text - (newline > text && newline[-1] == '\r');
		g_autofree char *line = g_strndup(text, length);

		read_line(reader, line);
	}
	return reader_finish(reader);
}

/* Turns run_kselftest.sh's "selftests: loader: elf_test" into "loader/elf". */
static char *full_name(const char *parent, const char *name)
{
	const char *collection = parent ? NULL : after(name, "selftests: ");
	const char *colon = collection ? strstr(collection, ": ") : NULL;

	if (colon) {
		int length = (int)strlen(colon + 2);

		if (g_str_has_suffix(colon + 2, TAP_PROGRAM_SUFFIX))
			length -= (int)strlen(TAP_PROGRAM_SUFFIX);
		return g_strdup_printf("%.*s/%.*s", (int)(colon - collection), collection, length,
				       colon + 2);
	}
	if (!parent)
		return g_strdup(name);
	return g_strconcat(parent, strchr(parent, '/') ? "." : "/", name, NULL);
}

static const char *block_fault(const struct tap_block *block)
{
	if (block->bailed_out)
		return *block->bailed_out ? block->bailed_out : "the test program bailed out";
	if (block->unfinished)
		return "the output ends in the middle of a test";
	if (block->planned >= 0 && (unsigned long)block->planned != block->tests->len)
		return "the number of results differs from the plan";
	if (block->misnumbered)
		return "a test number is repeated or is higher than the plan allows, so a result is missing";
	return NULL;
}

/* A time-out or a crash is kept, because it explains why the subtests are incomplete. */
static void mark_incomplete(struct case_result *parent, const char *fault)
{
	if (parent->status > CASE_ERROR)
		return;
	parent->status = CASE_ERROR;
	parent->failed_runs = 1;
	g_free(parent->reason);
	parent->reason = g_strdup(fault);
}

/* Returns whether a failure was added. */
static bool flatten(struct tap_block *block, const char *parent, struct results *results)
{
	bool any_failed = false;

	for (guint i = 0; i < block->tests->len; i++) {
		struct tap_test *test = block->tests->pdata[i];
		struct case_result *result = test->result;
		g_autofree char *number = g_strdup_printf("%lu", test->number);
		char *name = full_name(parent, *result->name ? result->name : number);
		const char *fault = test->children ? block_fault(test->children) : NULL;
		bool has_children = test->children && test->children->tests->len;
		bool child_failed = has_children && flatten(test->children, name, results);

		g_free(result->name);
		result->name = name;
		if (fault)
			mark_incomplete(result, fault);
		any_failed |= child_failed || case_failed(result);
		if (fault || !has_children || (case_failed(result) && !child_failed))
			results_add(results, g_steal_pointer(&test->result));
	}
	return any_failed;
}

void tap_flatten(struct tap_block *block, struct results *results)
{
	const char *fault = block_fault(block);

	/* Subtests need no plan, because their parent's result shows where they end. */
	if (!fault && block->planned < 0)
		fault = "there is no plan, so results may be missing";
	flatten(block, NULL, results);
	if (fault)
		results_add(results, case_result_new("(the run)", CASE_ERROR, fault));
}
