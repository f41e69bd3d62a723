// SPDX-License-Identifier: GPL-2.0
#include "scripts/cli/view/verdicts.h"

#include <errno.h>
#include <string.h>

#include "scripts/lib/klog/errnos.h"
#include "scripts/lib/klog/record.h"
#include "scripts/lib/report/terminal.h"

#define LINES_SHOWN 8
#define MANY_MODULES 20

static const struct {
	const char *name;
	const char *label;
	enum style style;
} severities[] = {
	[SEVERITY_REFUSED] = { .name = "refused", .label = "  ", .style = STYLE_BAD },
	[SEVERITY_UNKNOWN] = { .name = "unknown",
			       .label = "  not known: ",
			       .style = STYLE_WARNING },
	[SEVERITY_TOOL] = { .name = "tool",
			    .label = "  depends on the tool: ",
			    .style = STYLE_WARNING },
	[SEVERITY_WARNING] = { .name = "warning", .label = "  warning: ", .style = STYLE_WARNING },
};

static const char *const taint_names[] = {
	['P'] = "proprietary", ['F'] = "forced",     ['C'] = "staging", ['O'] = "out of tree",
	['E'] = "unsigned",    ['K'] = "live patch", ['N'] = "test",
};

static const char *errno_name(int value)
{
	return klog_errno_name(value) ?: "an unknown errno";
}

/* These are the texts of kmod's insmod, which users will recognise. */
static const char *errno_text(int value)
{
	switch (value) {
	case ENOEXEC:
		return "Invalid module format";
	case ENOENT:
		return "Unknown symbol in module";
	case EINVAL:
		return "Invalid parameters";
	default:
		return g_strerror(value);
	}
}

static void print_cause(FILE *stream, const struct cause *cause, bool all)
{
	const struct diagnostic_layout layout = {
		.before_id = severities[cause->severity].label,
		.id_style = severities[cause->severity].style,
		.before_evidence = "    ",
		.before_fix = "    Fix: ",
		.max_lines = all ? 0 : LINES_SHOWN,
	};

	diagnostic_print_text(stream, cause->diagnostic, &layout);
}

static void print_prediction(FILE *stream, const struct verdict *verdict)
{
	int value = verdict->errno_value;

	if (verdict->source)
		terminal_print(stream, STYLE_BOLD, "%s, built from %s: ", verdict->name,
			       verdict->source);
	else
		terminal_print(stream, STYLE_BOLD, "%s: ", verdict->file);
	if (verdict->loads == LOADS_YES)
		terminal_print(stream, STYLE_GOOD, "would load");
	else if (verdict->loads == LOADS_UNKNOWN)
		terminal_print(stream, STYLE_WARNING, "cannot be judged offline");
	else if (value)
		terminal_print(stream, STYLE_BAD, "would be refused with %s (%s)",
			       errno_name(value), errno_text(value));
	else
		terminal_print(stream, STYLE_BAD, "would be refused, with %s if it gets that far",
			       errno_name(verdict->decisive->errno_value));
	fputc('\n', stream);
}

static void print_logged(FILE *stream, const struct verdict *verdict)
{
	terminal_print(stream, STYLE_BOLD, "%s",
		       verdict->name ?: "A module that the log does not name");
	if (verdict->build_failed)
		terminal_print(stream, STYLE_BAD, ": not built");
	else if (verdict->decisive)
		terminal_print(stream, STYLE_BAD, ": %s",
			       verdict->loads == LOADS_NO ? "not loaded" : "not unloaded");
	if (verdict->errno_value)
		terminal_print(stream, STYLE_BAD, " (%s)", errno_name(verdict->errno_value));
	fputc('\n', stream);
}

static void print_effects(FILE *stream, const struct verdict *verdict)
{
	for (unsigned int i = 0; i < verdict->needs->len; i++) {
		const struct needed_module *need = verdict->needs->pdata[i];

		terminal_print(stream, STYLE_PLAIN, "%s %s%s", i ? "," : "  after:", need->name,
			       i + 1 == verdict->needs->len ? "\n" : "");
	}
	for (const char *letter = verdict->taints; *letter; letter++)
		fprintf(stream, "%s %c (%s)%s", letter == verdict->taints ? "  taints:" : ",",
			*letter, taint_names[(int)*letter], letter[1] ? "" : "\n");
}

/* Debug messages are left out, because the trial's own initcall_debug causes them. */
static void read_log_lines(const struct load_trial *trial, struct args *lines)
{
	klog_for_each_record(record, trial->log)
		if (*record.text && *record.text != ' ' && record.level != LOG_DEBUG)
			args_add(lines, record.text);
}

static void print_trial(FILE *stream, const struct verdict *verdict)
{
	const struct load_trial *trial = verdict->trial;
	g_auto(args) lines = {};

	read_log_lines(trial, &lines);
	terminal_print(stream, STYLE_BOLD, "  the real kernel: ");
	if (trial->lost)
		terminal_print(stream, STYLE_PLAIN, "no answer, because %s", trial->lost);
	else if (!trial->errno_value)
		fputs("loaded it", stream);
	else
		fprintf(stream, "%s %s",
			trial->reached_init ? "accepted it, then its init returned" :
					      "refused it with",
			errno_name(trial->errno_value));
	if (!explain_verdict_agrees(verdict))
		terminal_print(stream, STYLE_BAD, ", which is NOT what was predicted");
	else if (!trial->lost && verdict->loads != LOADS_UNKNOWN)
		terminal_print(stream, STYLE_GOOD,
			       trial->reached_init && trial->errno_value ? "" : ", as predicted");
	fputc('\n', stream);
	for (size_t i = 0; i < MIN(lines.count, LINES_SHOWN); i++)
		terminal_print(stream, STYLE_DIM, "    %s\n", lines.words[i]);
}

static void print_one(FILE *stream, const struct verdict *verdict, bool all)
{
	if (verdict->file)
		print_prediction(stream, verdict);
	else
		print_logged(stream, verdict);
	if (verdict->loads != LOADS_NO)
		print_effects(stream, verdict);
	for (unsigned int i = 0; i < verdict->causes->len; i++)
		print_cause(stream, verdict->causes->pdata[i], all);
	if (verdict->trial)
		print_trial(stream, verdict);
}

void cli_verdict_print(FILE *stream, const struct verdict *verdict)
{
	print_one(stream, verdict, false);
}

static bool may_not_load(const struct verdict *verdict)
{
	return verdict->loads != LOADS_YES ||
	       (verdict->trial && (verdict->trial->errno_value || verdict->trial->lost));
}

void cli_verdicts_print(FILE *stream, const GPtrArray *verdicts, const char *kernel, bool all)
{
	unsigned int counts[LOADS_UNKNOWN + 1] = {}, hidden = 0, tried = 0, agreed = 0;

	for (unsigned int i = 0; i < verdicts->len; i++) {
		const struct verdict *verdict = verdicts->pdata[i];

		counts[verdict->loads]++;
		tried += verdict->trial && !verdict->trial->untried;
		agreed += verdict->trial && !verdict->trial->untried &&
			  explain_verdict_agrees(verdict);
		if (all || verdicts->len <= MANY_MODULES || may_not_load(verdict)) {
			print_one(stream, verdict, all);
			fputc('\n', stream);
		} else {
			hidden += verdict->causes->len > 0;
		}
	}
	if (!kernel)
		return;
	terminal_print(stream, STYLE_PLAIN, "On %s: %u would load, %u would be refused", kernel,
		       counts[LOADS_YES], counts[LOADS_NO]);
	if (counts[LOADS_UNKNOWN])
		fprintf(stream, ", %u cannot be judged offline", counts[LOADS_UNKNOWN]);
	fputs(".\n", stream);
	if (tried)
		fprintf(stream, "The real kernel agrees on %u of %u.\n", agreed, tried);
	if (hidden)
		fprintf(stream, "%u that would load have warnings; --all shows them.\n", hidden);
	if (counts[LOADS_NO] < verdicts->len && !tried)
		terminal_print(
			stream, STYLE_DIM,
			"This does not predict what a module's own init returns; --verify runs it.\n");
}

static json_t *errno_json(int value)
{
	return value ? json_string(errno_name(value)) : json_null();
}

static json_t *trial_json(const struct verdict *verdict)
{
	const struct load_trial *trial = verdict->trial;
	g_auto(args) lines = {};

	read_log_lines(trial, &lines);
	return json_pack("{s:o,s:o,s:b,s:o,s:o,s:o}", "loads",
			 trial->lost ? json_null() : json_boolean(!trial->errno_value), "errno",
			 errno_json(trial->errno_value), "reached_init", trial->reached_init,
			 "agrees",
			 trial->untried ? json_null() :
					  json_boolean(explain_verdict_agrees(verdict)),
			 "no_answer", json_text(trial->lost), "log", json_texts(lines.words));
}

static json_t *verdict_json(const struct verdict *verdict)
{
	json_t *causes = json_array(), *warnings = json_array(), *needs = json_array(), *object;

	for (unsigned int i = 0; i < verdict->causes->len; i++) {
		const struct cause *cause = verdict->causes->pdata[i];
		json_t *item = diagnostic_json(cause->diagnostic, DIAGNOSTIC_JSON_MESSAGE);

		json_object_set_new(item, "severity",
				    json_string(severities[cause->severity].name));
		json_array_append_new(cause->severity == SEVERITY_WARNING ? warnings : causes,
				      item);
	}
	for (unsigned int i = 0; i < verdict->needs->len; i++)
		json_array_append_new(needs,
				      json_text(((struct needed_module *)verdict->needs->pdata[i])
							->name));
	object = json_pack("{s:o,s:o,s:o,s:o,s:o,s:o,s:s,s:o}", "file", json_text(verdict->file),
			   "name", json_text(verdict->name), "loads",
			   verdict->loads == LOADS_UNKNOWN ?
				   json_null() :
				   json_boolean(verdict->loads == LOADS_YES),
			   "errno", errno_json(verdict->errno_value), "causes", causes, "warnings",
			   warnings, "taints", verdict->loads == LOADS_NO ? "" : verdict->taints,
			   "needs", needs);
	if (verdict->source)
		json_object_set_new(object, "source", json_text(verdict->source));
	if (verdict->trial)
		json_object_set_new(object, "verified", trial_json(verdict));
	return object;
}

json_t *cli_verdicts_json(const GPtrArray *verdicts, const char *kernel)
{
	json_t *modules = json_array();

	for (unsigned int i = 0; i < verdicts->len; i++)
		json_array_append_new(modules, verdict_json(verdicts->pdata[i]));
	return json_pack("{s:o,s:o}", "kernel", json_text(kernel), "modules", modules);
}
