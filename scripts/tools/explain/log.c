// SPDX-License-Identifier: GPL-2.0
/*
 * Explains a log. The kernel's line gives the cause, and often only the tool's line names the
 * module.
 */
#include "scripts/tools/explain/explain.h"

#include <errno.h>

#include "scripts/tools/explain/log_patterns.h"
#include "scripts/tools/explain/origin.h"
#include "scripts/tools/explain/vermagic.h"

/* This is twice the kernel's longest record. The rest of a longer line is ignored. */
#define LINE_LIMIT 2048

/* A line without a module name is matched with a tool's line at most this many findings away. */
#define NEARBY 8

/* Marks a finding that explains any errno that a tool reports. */
#define ANY_ERRNO (-1)

/* Web pages and word processors replace spaces and quotes with these characters. */
static const struct {
	const char *typeset;
	const char *typed;
} typography[] = {
	{ .typeset = "\u00a0", .typed = " " },
	{ .typeset = "\u2018", .typed = "'" },
	{ .typeset = "\u2019", .typed = "'" },
};

struct log_finding {
	const struct log_pattern *pattern;
	char *module; /* NULL if the line names no module */
	char *symbol; /* NULL if the line names no symbol */
	char *message;
	char *fix;
	char *vermagic[2]; /* the module's and the kernel's */
	bool confirmed; /* another line shows that the load failed, so this is not just a warning */
	bool redundant; /* another finding says the same, more exactly */
	int errno_value;
};

struct log_reader {
	GRegex **regexes; /* one for each pattern, compiled when it is first needed */
	GArray *findings;
};

static void finding_clear(void *data)
{
	struct log_finding *finding = data;

	g_free(finding->module);
	g_free(finding->symbol);
	g_free(finding->message);
	g_free(finding->fix);
	g_free(finding->vermagic[0]);
	g_free(finding->vermagic[1]);
}

static char *group(const GMatchInfo *match, const char *name)
{
	char *text = g_match_info_fetch_named(match, name);

	if (text && !*text)
		g_clear_pointer(&text, g_free);
	return text;
}

/* If the line has the C library's text for an errno, this returns that errno. */
static int errno_of(const struct log_pattern *pattern, const GMatchInfo *match)
{
	g_autofree char *text = group(match, "text");

	for (int value = 1; text && value <= EHWPOISON; value++)
		if (!g_strcmp0(text, strerrordesc_np(value)))
			return value;
	return pattern->errno_value ?: explain_cause_types[pattern->cause].errno_value;
}

static void add_finding(struct log_reader *reader, const struct log_pattern *pattern,
			const GMatchInfo *match)
{
	g_autofree char *module = group(match, "module");
	const struct log_finding finding = {
		.pattern = pattern,
		.module = module ? ko_name_from_path(module) : NULL,
		.symbol = group(match, "symbol"),
		.message = g_match_info_expand_references(match, pattern->message, NULL),
		.fix = pattern->fix ? g_match_info_expand_references(match, pattern->fix, NULL) :
				      NULL,
		.vermagic = { group(match, "ours"), group(match, "theirs") },
		.errno_value = errno_of(pattern, match),
	};

	g_array_append_val(reader->findings, finding);
}

/*
 * Copies the next line of @text to @line, and returns the rest. It removes colour codes, which may
 * lie between a name and its colon. A CR alone also ends a line, as in some serial terminals' logs.
 */
static const char *take_line(GString *line, const char *text, const char *end)
{
	bool in_escape = false;

	g_string_truncate(line, 0);
	for (; text < end && *text != '\n' && *text != '\r'; text++) {
		if (in_escape || *text == '\033')
			in_escape = !g_ascii_isalpha(*text);
		else if (*text && line->len < LINE_LIMIT)
			g_string_append_c(line, *text);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(typography); i++)
		g_string_replace(line, typography[i].typeset, typography[i].typed, 0);
	g_strchomp(line->str);
	return text + (text < end);
}

static void read_line(struct log_reader *reader, const char *line)
{
	for (size_t i = 0; i < explain_log_pattern_count; i++) {
		g_autoptr(GMatchInfo) match = NULL;

		if (!strstr(line, explain_log_patterns[i].clue))
			continue;
		if (!reader->regexes[i])
			reader->regexes[i] =
				g_regex_new(explain_log_patterns[i].regex, G_REGEX_RAW, 0, NULL);
		if (g_regex_match(reader->regexes[i], line, 0, &match)) {
			add_finding(reader, &explain_log_patterns[i], match);
			return;
		}
	}
}

/* After an error about a symbol, the kernel also logs "Unknown symbol" for the same symbol. */
static void mark_repeated_symbols(GArray *findings)
{
	for (unsigned int i = 1; i < findings->len; i++) {
		struct log_finding *finding = &g_array_index(findings, struct log_finding, i);
		struct log_finding *previous = finding - 1;

		finding->redundant = finding->symbol && finding->pattern != previous->pattern &&
				     !g_strcmp0(finding->symbol, previous->symbol) &&
				     !g_strcmp0(finding->module, previous->module) &&
				     strstr(finding->pattern->regex, "Unknown symbol");
		previous->confirmed = finding->redundant && previous->pattern->may_refuse;
	}
}

/* Other warnings, such as a missing firmware file at boot, have nothing to do with a refusal. */
static bool may_explain(const struct log_finding *finding, const struct log_finding *tool)
{
	if (finding->errno_value != tool->errno_value)
		return false;
	if (finding->module)
		return finding->pattern->may_refuse && g_str_equal(finding->module, tool->module);
	return !finding->pattern->warning || finding->pattern->cause == CAUSE_NOT_A_MODULE;
}

/*
 * Finds the nearest kernel line that explains the tool's line @at, and gives it the module's name.
 */
static bool confirm_nearest(GArray *findings, unsigned int at)
{
	const struct log_finding *tool = &g_array_index(findings, struct log_finding, at);
	struct log_finding *best = NULL;

	for (unsigned int step = 1; step <= 2 * NEARBY; step++) {
		unsigned int i = step % 2 ? at - (step + 1) / 2 : at + step / 2;
		struct log_finding *other =
			i < findings->len ? &g_array_index(findings, struct log_finding, i) : NULL;

		if (other && may_explain(other, tool) &&
		    (!best || (best->pattern->warning && !other->pattern->warning)))
			best = other;
	}
	if (!best)
		return false;
	g_free(best->module);
	best->module = g_strdup(tool->module);
	best->confirmed = true;
	return true;
}

static bool is_refusal(const struct log_finding *finding)
{
	return finding->confirmed || (!finding->pattern->warning && !finding->pattern->may_refuse);
}

/* A module may be tried more than once, and fail in another way each time. */
static char *failure_key(const char *module, int errno_value)
{
	return g_strdup_printf("%d %s", errno_value, module);
}

/* If a kernel line explains a failure, the tool's line adds only the errno. */
static void match_tools(GArray *findings, GHashTable *errnos)
{
	g_autoptr(GHashTable)
		explained = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	const struct log_finding *finding;

	ko_for_each(finding, findings) {
		enum loader_step step = explain_cause_types[finding->pattern->cause].step;
		/*
		 * A parameter's setter or the code patching may return any errno, which is not
		 * logged.
		 */
		bool any = step == LOADER_STEP_PARAMETERS || step == LOADER_STEP_FINALIZE;
		int errno_value = any ? ANY_ERRNO : finding->errno_value;

		if (finding->module && !finding->pattern->by_tool && is_refusal(finding) &&
		    step != LOADER_STEP_NONE)
			g_hash_table_add(explained, failure_key(finding->module, errno_value));
	}
	for (unsigned int i = 0; i < findings->len; i++) {
		struct log_finding *tool = &g_array_index(findings, struct log_finding, i);
		g_autofree char *exact = NULL, *any = NULL;

		if (!tool->pattern->by_tool || !tool->module)
			continue;
		exact = failure_key(tool->module, tool->errno_value);
		any = failure_key(tool->module, ANY_ERRNO);
		tool->redundant = g_hash_table_contains(explained, exact) ||
				  g_hash_table_contains(explained, any);
		if (!tool->redundant)
			tool->redundant = confirm_nearest(findings, i);
		if (tool->redundant)
			g_hash_table_add(explained, g_steal_pointer(&exact));
		g_hash_table_insert(errnos, tool->module, &tool->errno_value);
	}
}

static void add_to_verdict(struct verdict *verdict, const struct log_finding *finding)
{
	enum cause_id cause = finding->pattern->cause;
	const char *option = cause == CAUSE_UNKNOWN_SYMBOL && finding->symbol ?
				     explain_origin_build_option(finding->symbol) :
				     NULL;

	verdict->build_failed |= finding->pattern->by_modpost;
	if (finding->vermagic[0] && finding->vermagic[1])
		explain_vermagic_refuse(verdict, finding->vermagic[0], finding->vermagic[1]);
	else if (option)
		explain_verdict_add(
			verdict, SEVERITY_REFUSED, cause,
			explain_cause_types[CAUSE_CRC_MISMATCH].fix,
			"%s is used by code built with CONFIG_%s, and the kernel lacks it",
			finding->symbol, option);
	else
		explain_verdict_add(verdict,
				    is_refusal(finding) ? SEVERITY_REFUSED : SEVERITY_WARNING,
				    cause, finding->fix, "%s", finding->message);
}

static void conclude(struct verdict *verdict, const int *reported)
{
	explain_verdict_conclude(verdict);
	if (verdict->build_failed)
		verdict->errno_value = 0;
	if (reported && *reported)
		verdict->errno_value = *reported;
	/* A log never proves that a load worked, and a refused unload is not a failed load. */
	if (!verdict->decisive || verdict->decisive >= &explain_cause_types[CAUSE_UNLOAD_HOLDERS])
		verdict->loads = LOADS_UNKNOWN;
}

static GPtrArray *group_by_module(const GArray *findings, GHashTable *errnos)
{
	GPtrArray *verdicts = g_ptr_array_new_with_free_func((GDestroyNotify)explain_verdict_free);
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
	const struct log_finding *finding;

	ko_for_each(finding, findings) {
		const char *name = finding->module ?: "";
		struct verdict *verdict = g_hash_table_lookup(by_name, name);

		if (finding->redundant ||
		    !g_hash_table_add(seen, g_strjoin("\n", name, finding->message,
						      finding->vermagic[0], NULL)))
			continue;
		if (!verdict) {
			verdict = explain_verdict_new(NULL, finding->module);
			g_hash_table_insert(by_name, (char *)name, verdict);
			g_ptr_array_add(verdicts, verdict);
		}
		add_to_verdict(verdict, finding);
	}
	for (unsigned int i = 0; i < verdicts->len; i++) {
		struct verdict *verdict = verdicts->pdata[i];

		conclude(verdict, g_hash_table_lookup(errnos, verdict->name ?: ""));
	}
	return verdicts;
}

GPtrArray *explain_log(const char *text, size_t size)
{
	g_autoptr(GArray) findings = g_array_new(FALSE, FALSE, sizeof(struct log_finding));
	g_autoptr(GHashTable) errnos = g_hash_table_new(g_str_hash, g_str_equal);
	g_autofree GRegex **regexes = g_new0(GRegex *, explain_log_pattern_count);
	struct log_reader reader = { .regexes = regexes, .findings = findings };
	g_autoptr(GString) line = g_string_new(NULL);
	const char *end = size ? text + size : text;

	g_array_set_clear_func(findings, finding_clear);
	while (text != end) {
		text = take_line(line, text, end);
		read_line(&reader, line->str);
	}
	for (size_t i = 0; i < explain_log_pattern_count; i++)
		g_clear_pointer(&regexes[i], g_regex_unref);

	mark_repeated_symbols(findings);
	match_tools(findings, errnos);
	return group_by_module(findings, errnos);
}
