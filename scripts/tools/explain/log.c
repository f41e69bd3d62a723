// SPDX-License-Identifier: GPL-2.0
/* Explaining pasted output. The kernel's line tells why, and the tool's line often which module. */
#include "scripts/tools/explain/explain.h"

#include <errno.h>

#include "scripts/tools/explain/log_patterns.h"
#include "scripts/tools/explain/origin.h"
#include "scripts/tools/explain/vermagic.h"

/* Twice the longest record of the kernel's. The rest of a line is not looked at. */
#define LINE_LIMIT 2048

/* A nameless line is matched with a tool's that is at most this many findings away. */
#define NEARBY 8

/* Of a finding that accounts for whatever a tool reports. */
#define ANY_ERRNO (-1)

/* What web pages and word processors make of spaces and quotes. */
static const struct {
	const char *typeset;
	const char *typed;
} typography[] = {
	{ .typeset = "\u00a0", .typed = " " },
	{ .typeset = "\u2018", .typed = "'" },
	{ .typeset = "\u2019", .typed = "'" },
};

struct finding {
	const struct log_pattern *pattern;
	char *module; /* NULL if the line does not say */
	char *symbol; /* likewise */
	char *message;
	char *fix;
	char *vermagic[2]; /* the module's and the kernel's */
	bool confirmed; /* a tool failed with its errno, so it was more than a warning */
	bool redundant; /* another finding says the same, more exactly */
	int errno_value;
};

struct reader {
	GRegex **regexes; /* by pattern; compiled when first needed */
	GArray *findings;
};

static void finding_clear(void *data)
{
	struct finding *finding = data;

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

/* A line that only quotes the C library's words still tells the errno. */
static int errno_of(const struct log_pattern *pattern, const GMatchInfo *match)
{
	g_autofree char *text = group(match, "text");

	for (int value = 1; text && value <= EHWPOISON; value++)
		if (!g_strcmp0(text, strerrordesc_np(value)))
			return value;
	return pattern->errno_value ?: explain_cause_types[pattern->cause].errno_value;
}

static void add_finding(struct reader *reader, const struct log_pattern *pattern,
			const GMatchInfo *match)
{
	g_autofree char *module = group(match, "module");
	const struct finding finding = {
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
 * Takes a line off @text, and returns the rest. Its colours are left out, since they may lie
 * between a name and its colon. It may end in a CR alone, as some serial terminals save it.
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

static void read_line(struct reader *reader, const char *line)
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

/* The kernel follows its complaint about a symbol with "Unknown symbol" for the same. */
static void drop_echoes(GArray *findings)
{
	for (unsigned int i = 1; i < findings->len; i++) {
		struct finding *finding = &g_array_index(findings, struct finding, i);
		const struct finding *previous = finding - 1;

		finding->redundant = finding->symbol && finding->pattern != previous->pattern &&
				     !g_strcmp0(finding->symbol, previous->symbol) &&
				     !g_strcmp0(finding->module, previous->module) &&
				     strstr(finding->pattern->regex, "Unknown symbol");
	}
}

/* Other warnings, such as a missing firmware file at boot, have nothing to do with a refusal. */
static bool may_explain(const struct finding *finding, int errno_value)
{
	return !finding->module && finding->errno_value == errno_value &&
	       (!finding->pattern->warning || finding->pattern->cause == CAUSE_NOT_A_MODULE);
}

/* Names the nameless finding of the kernel's that is nearest to a tool's, and has its errno. */
static bool claim_nameless(GArray *findings, unsigned int at)
{
	const struct finding *tool = &g_array_index(findings, struct finding, at);
	struct finding *best = NULL;

	for (unsigned int step = 1; step <= 2 * NEARBY; step++) {
		unsigned int i = step % 2 ? at - (step + 1) / 2 : at + step / 2;
		struct finding *other =
			i < findings->len ? &g_array_index(findings, struct finding, i) : NULL;

		if (other && may_explain(other, tool->errno_value) &&
		    (!best || (best->pattern->warning && !other->pattern->warning)))
			best = other;
	}
	if (!best)
		return false;
	best->module = g_strdup(tool->module);
	best->confirmed = true;
	return true;
}

static bool is_refusal(const struct finding *finding)
{
	return !finding->pattern->warning || finding->confirmed;
}

/* A module may be tried more than once, and fail in another way each time. */
static char *failure_key(const char *module, int errno_value)
{
	return g_strdup_printf("%d %s", errno_value, module);
}

/* A tool's line adds only the errno to a failure that the kernel has explained. */
static void match_tools(GArray *findings, GHashTable *errnos)
{
	g_autoptr(GHashTable)
		explained = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	const struct finding *finding;

	ko_for_each(finding, findings) {
		enum stage stage = explain_cause_types[finding->pattern->cause].stage;
		/* A setter or a patcher may return anything, and the line does not say what. */
		bool any = stage == STAGE_PARAMETERS || stage == STAGE_FINALIZE;
		int errno_value = any ? ANY_ERRNO : finding->errno_value;

		if (finding->module && !finding->pattern->by_tool && is_refusal(finding) &&
		    stage != STAGE_NONE)
			g_hash_table_add(explained, failure_key(finding->module, errno_value));
	}
	for (unsigned int i = 0; i < findings->len; i++) {
		struct finding *tool = &g_array_index(findings, struct finding, i);
		g_autofree char *exact = NULL, *any = NULL;

		if (!tool->pattern->by_tool || !tool->module)
			continue;
		exact = failure_key(tool->module, tool->errno_value);
		any = failure_key(tool->module, ANY_ERRNO);
		tool->redundant = g_hash_table_contains(explained, exact) ||
				  g_hash_table_contains(explained, any) ||
				  claim_nameless(findings, i);
		if (tool->redundant)
			g_hash_table_add(explained, g_steal_pointer(&exact));
		g_hash_table_insert(errnos, tool->module, &tool->errno_value);
	}
}

static void add_to_verdict(struct verdict *verdict, const struct finding *finding)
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
	/* A log does not say that a load worked, nor does a refused unload say that one failed. */
	if (!verdict->decisive || verdict->decisive >= &explain_cause_types[CAUSE_UNLOAD_HOLDERS])
		verdict->loads = LOADS_UNKNOWN;
}

static GPtrArray *group_by_module(const GArray *findings, GHashTable *errnos)
{
	GPtrArray *verdicts = g_ptr_array_new_with_free_func((GDestroyNotify)explain_verdict_free);
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
	const struct finding *finding;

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
	g_autoptr(GArray) findings = g_array_new(FALSE, FALSE, sizeof(struct finding));
	g_autoptr(GHashTable) errnos = g_hash_table_new(g_str_hash, g_str_equal);
	g_autofree GRegex **regexes = g_new0(GRegex *, explain_log_pattern_count);
	struct reader reader = { .regexes = regexes, .findings = findings };
	g_autoptr(GString) line = g_string_new(NULL);
	const char *end = size ? text + size : text;

	g_array_set_clear_func(findings, finding_clear);
	while (text != end) {
		text = take_line(line, text, end);
		read_line(&reader, line->str);
	}
	for (size_t i = 0; i < explain_log_pattern_count; i++)
		g_clear_pointer(&regexes[i], g_regex_unref);

	drop_echoes(findings);
	match_tools(findings, errnos);
	return group_by_module(findings, errnos);
}
