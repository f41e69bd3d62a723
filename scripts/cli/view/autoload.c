// SPDX-License-Identifier: GPL-2.0
#include "scripts/cli/view/autoload.h"

#include <string.h>

#include "scripts/lib/base/text.h"
#include "scripts/lib/kernel/differences.h"
#include "scripts/tools/autoload/table.h"

/* The column at which the text of a step starts. */
#define STEP_INDENT 20
#define JSON_FORM DIAGNOSTIC_JSON_DETAILS

static const struct diagnostic_layout layout = { .id_style = STYLE_BAD,
						 .before_evidence = "  ",
						 .before_fix = "fix: " };

char *cli_autoload_title(const struct autoload_request *request,
			 const struct autoload_result *result)
{
	return g_strdup_printf("%s on %s (%s), under %s and %s's modprobe", request->device->type,
			       request->kernel->name, request->kernel->release,
			       result->userspace->name, result->userspace->modprobe);
}

char *cli_autoload_success(const struct autoload_result *result)
{
	if (!result->device)
		return NULL;
	if (!result->driver)
		return g_strdup_printf("%s was loaded for this machine", result->module);
	return g_strdup_printf("%s got the driver %s%s%s", result->device, result->driver,
			       result->module ? ", of the module " : "", result->module ?: "");
}

void cli_autoload_add_fields(const char *text, struct args *lines)
{
	g_autoptr(parsed_modalias) modalias = autoload_modalias_parse(text);
	int width = 0;

	for (guint i = 0; i < modalias->fields->len; i++)
		width = MAX(width,
			    (int)strlen(autoload_modalias_label(modalias_field(modalias, i))));
	for (guint i = 0; i < modalias->fields->len; i++) {
		const struct modalias_field *field = modalias_field(modalias, i);

		args_add_printf(lines, "  %-*s  %s", width, autoload_modalias_label(field),
				field->value);
	}
}

static void print_lines(const struct args *lines, enum style style, int indent)
{
	for (size_t i = 0; i < lines->count; i++)
		text_for_each_line(line, lines->words[i])
			terminal_print(stdout, style, "%*s%s\n", indent, "", line);
}

static enum style style_of(const struct trace_step *step)
{
	if (step->failed)
		return STYLE_BAD;
	if (step->kind == STEP_BIND)
		return STYLE_GOOD;
	return step->kind == STEP_LOG ? STYLE_DIM : STYLE_PLAIN;
}

static void print_step(const struct trace_step *step)
{
	g_auto(args) fields = {};

	if (step->kind == STEP_UNPLUG)
		putchar('\n');
	terminal_print(stdout, STYLE_DIM, "%8.1f  ", step->ms);
	terminal_print(stdout, STYLE_BOLD, "%-10s", autoload_step_kind_name(step->kind));
	terminal_print(stdout, style_of(step), "%s\n", step->text);
	if (step->modalias) {
		terminal_print(stdout, STYLE_PLAIN, "%*sMODALIAS=%s\n", STEP_INDENT, "",
			       step->modalias);
		cli_autoload_add_fields(step->modalias, &fields);
	}
	print_lines(&fields, STYLE_DIM, STEP_INDENT);
	print_lines(&step->details, STYLE_PLAIN, STEP_INDENT);
}

static void print_config_faults(const GPtrArray *faults)
{
	for (guint i = 0; i < faults->len; i++) {
		putchar('\n');
		diagnostic_print_text(stdout, faults->pdata[i], &layout);
	}
}

void cli_autoload_print_text(const struct autoload_request *request,
			     const struct autoload_result *result)
{
	g_autofree char *supplied = g_strjoinv(", ", result->supplied);
	g_autofree char *title = cli_autoload_title(request, result);
	g_autofree char *success = cli_autoload_success(result);

	terminal_print(stdout, STYLE_BOLD, "%s\n", title);
	if (*supplied)
		terminal_print(stdout, STYLE_PLAIN, "with the kernel's own %s\n", supplied);
	terminal_print(stdout, STYLE_DIM, "\n%8s\n", "ms");
	for (guint i = 0; i < result->trace->steps->len; i++)
		print_step(result->trace->steps->pdata[i]);
	putchar('\n');
	if (success) {
		terminal_print(stdout, STYLE_GOOD, "%s: ", result->driver ? "bound" : "loaded");
		terminal_print(stdout, STYLE_BOLD, "%s\n", success);
	}
	if (result->diagnosis)
		diagnostic_print_text(stdout, result->diagnosis, &layout);
	print_config_faults(result->config_faults);
}

static void print_module(const struct offline_lookup *offline, const struct module_alias *alias)
{
	g_autofree char *line = autoload_alias_describe(alias);
	g_auto(args) details = {};

	args_add(&details, line);
	autoload_alias_add_details(offline->index, alias, &details);
	terminal_print(stdout, STYLE_GOOD, "module: ");
	terminal_print(stdout, STYLE_BOLD, "%s\n", alias->module);
	print_lines(&details, STYLE_PLAIN, 2);
}

static void print_partial(const struct partial_match *partial)
{
	for (guint i = 0; i < partial->candidates->len; i++) {
		const struct possible_module *candidate = partial->candidates->pdata[i];

		terminal_print(stdout, STYLE_PLAIN, "maybe: %s, if %s\n", candidate->alias->module,
			       candidate->condition);
	}
	terminal_print(stdout, STYLE_PLAIN, "not known from this line: %s%s\n", partial->unknown,
		       partial->generic.count ? "; other modules may match those fields" : "");
}

static void print_answer(const struct offline_lookup *offline, const struct offline_answer *answer)
{
	g_auto(args) fields = {};

	if (answer->query->line)
		terminal_print(stdout, STYLE_BOLD, "%s\n", answer->query->line);
	terminal_print(stdout, STYLE_BOLD, "%s\n", answer->query->modalias);
	cli_autoload_add_fields(answer->query->modalias, &fields);
	print_lines(&fields, STYLE_DIM, 0);
	for (guint i = 0; i < answer->modules->len; i++)
		print_module(offline, answer->modules->pdata[i]);
	for (guint i = 0; i < answer->obstacles->len; i++) {
		const struct diagnostic *obstacle = answer->obstacles->pdata[i];

		terminal_print(stdout, STYLE_PLAIN, "passed over: %s\n", obstacle->message);
		print_lines(&obstacle->evidence, STYLE_PLAIN, 2);
	}
	if (answer->partial)
		print_partial(answer->partial);
	if (answer->diagnosis)
		diagnostic_print_text(stdout, answer->diagnosis, &layout);
}

void cli_answers_print_text(const struct offline_lookup *offline, const GPtrArray *answers)
{
	g_autofree char *note = kernel_newer_than_known_note(offline->kernel);

	for (guint i = 0; i < answers->len; i++) {
		if (i)
			putchar('\n');
		print_answer(offline, answers->pdata[i]);
	}
	print_config_faults(offline->config_faults);
	if (note)
		terminal_print(stdout, STYLE_PLAIN, "\nnote: %s\n", note);
}

static json_t *fields_json(const char *text)
{
	g_autoptr(parsed_modalias) modalias = autoload_modalias_parse(text);
	json_t *fields = json_array();

	for (guint i = 0; i < modalias->fields->len; i++) {
		const struct modalias_field *field = modalias_field(modalias, i);

		json_array_append_new(fields, json_pack("{soso}", "name",
							json_text(autoload_modalias_label(field)),
							"value", json_text(field->value)));
	}
	return fields;
}

static json_t *step_json(const struct trace_step *step)
{
	json_t *object = json_pack("{sfsssosbso}", "ms", step->ms, "kind",
				   autoload_step_kind_name(step->kind), "text",
				   json_text(step->text), "failed", step->failed, "details",
				   json_texts(step->details.words));

	if (step->modalias) {
		json_object_set_new(object, "modalias", json_text(step->modalias));
		json_object_set_new(object, "fields", fields_json(step->modalias));
	}
	return object;
}

void cli_autoload_print_json(const struct autoload_request *request,
			     const struct autoload_result *result)
{
	json_t *object = json_object(), *steps = json_array();

	for (guint i = 0; i < result->trace->steps->len; i++)
		json_array_append_new(steps, step_json(result->trace->steps->pdata[i]));
	json_object_set_new(object, "kernel", json_text(request->kernel->release));
	json_object_set_new(object, "with", json_text(result->userspace->name));
	json_object_set_new(object, "type", json_text(request->device->type));
	json_object_set_new(object, "bound", json_boolean(result->device));
	json_object_set_new(object, "device", json_text(result->device));
	json_object_set_new(object, "driver", json_text(result->driver));
	json_object_set_new(object, "module", json_text(result->module));
	json_object_set_new(object, "supplied", json_texts(ARGV_OF(result->supplied)));
	json_object_set_new(object, "diagnosis", diagnostic_json(result->diagnosis, JSON_FORM));
	json_object_set_new(object, "config_faults",
			    diagnostic_array_json(result->config_faults, JSON_FORM));
	json_object_set_new(object, "steps", steps);
	json_print(stdout, object);
}

static json_t *modules_json(const struct offline_lookup *offline, const GPtrArray *aliases)
{
	json_t *modules = json_array();

	for (guint i = 0; i < aliases->len; i++) {
		const struct module_alias *alias = aliases->pdata[i];
		bool is_builtin = autoload_index_is_builtin(offline->index, alias);

		json_array_append_new(modules,
				      json_pack("{sososb}", "name", json_text(alias->module),
						"alias", json_text(alias->pattern), "builtin",
						is_builtin));
	}
	return modules;
}

static json_t *candidates_json(const struct partial_match *partial)
{
	json_t *candidates = json_array();

	for (guint i = 0; partial && i < partial->candidates->len; i++) {
		const struct possible_module *candidate = partial->candidates->pdata[i];

		json_array_append_new(candidates,
				      json_pack("{sososo}", "name",
						json_text(candidate->alias->module), "alias",
						json_text(candidate->alias->pattern), "condition",
						json_text(candidate->condition)));
	}
	return candidates;
}

static json_t *answer_json(const struct offline_lookup *offline,
			   const struct offline_answer *answer)
{
	json_t *object = json_pack("{so}", "modalias", json_text(answer->query->modalias));

	json_object_set_new(object, "line", json_text(answer->query->line));
	json_object_set_new(object, "fields", fields_json(answer->query->modalias));
	json_object_set_new(object, "modules", modules_json(offline, answer->modules));
	json_object_set_new(object, "maybe", candidates_json(answer->partial));
	json_object_set_new(object, "passed_over",
			    diagnostic_array_json(answer->obstacles, JSON_FORM));
	json_object_set_new(object, "diagnosis", diagnostic_json(answer->diagnosis, JSON_FORM));
	return object;
}

void cli_answers_print_json(const struct offline_lookup *offline, const GPtrArray *answers)
{
	g_autofree char *note = kernel_newer_than_known_note(offline->kernel);
	json_t *object = json_object(), *lookups = json_array();

	for (guint i = 0; i < answers->len; i++)
		json_array_append_new(lookups, answer_json(offline, answers->pdata[i]));
	json_object_set_new(object, "kernel", json_text(offline->kernel->release));
	if (note)
		json_object_set_new(object, "newer_than_known", json_text(note));
	json_object_set_new(object, "lookups", lookups);
	json_object_set_new(object, "config_faults",
			    diagnostic_array_json(offline->config_faults, JSON_FORM));
	json_print(stdout, object);
}
