// SPDX-License-Identifier: GPL-2.0
/* Explaining pasted output. The kernel's line tells why, and the tool's line often which module. */
#include "scripts/explain/explain.h"

#include "scripts/explain/log_patterns.h"
#include "scripts/explain/origin.h"
#include "scripts/explain/vermagic.h"

/* Twice the longest record of the kernel's. The rest of a line is not looked at. */
#define LINE_LIMIT 2048

/* A nameless line is matched with a tool's that is at most this many findings away. */
#define NEARBY 8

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
		.errno_value = pattern->errno_value ?: cause_types[pattern->cause].errno_value,
	};

	g_array_append_val(reader->findings, finding);
}

/* Copies a line without its colours, which may lie between a name and its colon. */
static void copy_line(char *line, const char *text, const char *end)
{
	for (end = MIN(end, text + LINE_LIMIT - 1); text < end; text++) {
		if (*text == '\033')
			while (text < end - 1 && !g_ascii_isalpha(*text))
				text++;
		else if (*text && *text != '\r')
			*line++ = *text;
	}
	*line = '\0';
}

static void read_line(struct reader *reader, const char *line)
{
	for (size_t i = 0; i < log_pattern_count; i++) {
		g_autoptr(GMatchInfo) match = NULL;

		if (!strstr(line, log_patterns[i].clue))
			continue;
		if (!reader->regexes[i])
			reader->regexes[i] =
				g_regex_new(log_patterns[i].regex, G_REGEX_RAW, 0, NULL);
		if (g_regex_match(reader->regexes[i], line, 0, &match)) {
			add_finding(reader, &log_patterns[i], match);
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

/* Names the nameless finding of the kernel's that is nearest to a tool's, and has its errno. */
static bool claim_nameless(GArray *findings, unsigned int at)
{
	const struct finding *tool = &g_array_index(findings, struct finding, at);
	struct finding *best = NULL;

	for (unsigned int step = 1; step <= 2 * NEARBY; step++) {
		unsigned int i = step % 2 ? at - (step + 1) / 2 : at + step / 2;
		struct finding *other =
			i < findings->len ? &g_array_index(findings, struct finding, i) : NULL;

		if (other && !other->module && other->errno_value == tool->errno_value &&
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

/* A tool's line adds only the errno to a module whose refusal the kernel has explained. */
static void match_tools(GArray *findings, GHashTable *errnos)
{
	g_autoptr(GHashTable) explained = g_hash_table_new(g_str_hash, g_str_equal);
	const struct finding *finding;

	ko_for_each(finding, findings)
		if (finding->module && !finding->pattern->by_tool && is_refusal(finding) &&
		    cause_types[finding->pattern->cause].stage != STAGE_NONE)
			g_hash_table_add(explained, finding->module);
	for (unsigned int i = 0; i < findings->len; i++) {
		struct finding *tool = &g_array_index(findings, struct finding, i);

		if (!tool->pattern->by_tool || !tool->module)
			continue;
		tool->redundant = g_hash_table_contains(explained, tool->module) ||
				  claim_nameless(findings, i);
		if (tool->redundant)
			g_hash_table_add(explained, tool->module);
		g_hash_table_insert(errnos, tool->module, &tool->errno_value);
	}
}

static void add_to_verdict(struct verdict *verdict, const struct finding *finding)
{
	enum cause_id cause = finding->pattern->cause;
	const char *option = cause == CAUSE_UNKNOWN_SYMBOL && finding->symbol ?
				     origin_build_option(finding->symbol) :
				     NULL;

	if (finding->vermagic[0] && finding->vermagic[1])
		vermagic_refuse(verdict, finding->vermagic[0], finding->vermagic[1]);
	else if (option)
		verdict_add(verdict, SEVERITY_REFUSED, cause, cause_types[CAUSE_CRC_MISMATCH].fix,
			    "%s is used by code built with CONFIG_%s, and the kernel lacks it",
			    finding->symbol, option);
	else
		verdict_add(verdict, is_refusal(finding) ? SEVERITY_REFUSED : SEVERITY_WARNING,
			    cause, finding->fix, "%s", finding->message);
}

static void conclude(struct verdict *verdict, const int *reported)
{
	verdict_conclude(verdict);
	if (reported && *reported)
		verdict->errno_value = *reported;
	/* A log does not say that a load worked, nor does a refused unload say that one failed. */
	if (!verdict->decisive || verdict->decisive >= &cause_types[CAUSE_UNLOAD_HOLDERS])
		verdict->loads = LOADS_UNKNOWN;
}

static GPtrArray *group_by_module(const GArray *findings, GHashTable *errnos)
{
	GPtrArray *verdicts = g_ptr_array_new_with_free_func((GDestroyNotify)verdict_free);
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
			verdict = verdict_new(NULL, finding->module);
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
	g_autofree GRegex **regexes = g_new0(GRegex *, log_pattern_count);
	struct reader reader = { .regexes = regexes, .findings = findings };
	char line[LINE_LIMIT];

	g_array_set_clear_func(findings, finding_clear);
	for (size_t offset = 0; offset < size;) {
		const char *start = text + offset;
		const char *end = memchr(start, '\n', size - offset) ?: text + size;

		copy_line(line, start, end);
		read_line(&reader, line);
		offset += end - start + 1;
	}
	for (size_t i = 0; i < log_pattern_count; i++)
		g_clear_pointer(&regexes[i], g_regex_unref);

	drop_echoes(findings);
	match_tools(findings, errnos);
	return group_by_module(findings, errnos);
}
