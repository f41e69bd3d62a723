// SPDX-License-Identifier: GPL-2.0
/* Draws a trace as a sequence diagram. Its <svg> element also works as a file of its own. */
#include "scripts/cli/view/autoload.h"

#include <string.h>

#include "scripts/lib/base/text.h"
#include "scripts/lib/report/markup.h"

enum actor {
	ACTOR_DEVICE,
	ACTOR_KERNEL,
	ACTOR_LISTENER,
	ACTOR_MODPROBE,
	ACTOR_DRIVER,
	ACTOR_COUNT,
};

/* A step from an actor to itself is drawn as a note. */
static const struct {
	enum actor from;
	enum actor to;
} arrows[] = {
	[STEP_PLUG] = { ACTOR_DEVICE, ACTOR_KERNEL },
	[STEP_COMMAND] = { ACTOR_LISTENER, ACTOR_LISTENER },
	[STEP_UEVENT] = { ACTOR_KERNEL, ACTOR_LISTENER },
	[STEP_HANDLER] = { ACTOR_LISTENER, ACTOR_MODPROBE },
	[STEP_REQUEST] = { ACTOR_KERNEL, ACTOR_MODPROBE },
	[STEP_ALIAS] = { ACTOR_MODPROBE, ACTOR_MODPROBE },
	[STEP_LOAD] = { ACTOR_MODPROBE, ACTOR_KERNEL },
	[STEP_INIT] = { ACTOR_KERNEL, ACTOR_DRIVER },
	[STEP_PROBE] = { ACTOR_KERNEL, ACTOR_DRIVER },
	[STEP_FIRMWARE] = { ACTOR_DRIVER, ACTOR_KERNEL },
	[STEP_LOG] = { ACTOR_KERNEL, ACTOR_KERNEL },
	[STEP_BIND] = { ACTOR_KERNEL, ACTOR_LISTENER },
	[STEP_NODE] = { ACTOR_KERNEL, ACTOR_LISTENER },
	[STEP_ERROR] = { ACTOR_MODPROBE, ACTOR_MODPROBE },
	[STEP_UNPLUG] = { ACTOR_DEVICE, ACTOR_KERNEL },
	[STEP_UNBIND] = { ACTOR_KERNEL, ACTOR_DRIVER },
	[STEP_REMOVE] = { ACTOR_KERNEL, ACTOR_LISTENER },
};

/* Lengths are in pixels. The font is monospaced, so the width of a text is known. */
#define WIDTH 900
#define CHARACTER_WIDTH 8
#define LINE_HEIGHT 17
#define STEP_GAP 16
#define ACTORS_HEIGHT 48
#define LIFELINE(actor) (120 + 175 * (int)(actor))
#define MAX_COLUMNS 80

/* The diagram paints its own background, so it is readable on a page of any colour. */
static const char style[] =
	"<style>\n"
	"svg { font: 13px ui-monospace, Menlo, Consolas, monospace; color: #1c2128; }\n"
	"text { fill: currentColor; white-space: pre; } svg .muted { color: #59636e; }\n"
	"svg .good { color: #16692f; } svg .bad { color: #b3141f; } .plain path { color: #0b5cad; }\n"
	"rect { fill: #fff; } .box { fill: #f4f6f8; stroke: #c3cad2; } line { stroke: #c3cad2; }\n"
	"path { fill: none; stroke: currentColor; stroke-width: 1.5; }\n"
	"@media (prefers-color-scheme: dark) {\n"
	"svg { color: #e3e8ee; } svg .muted { color: #9aa5b1; }\n"
	"svg .good { color: #6fdc8c; } svg .bad { color: #ff9a9a; } .plain path { color: #6cb2ff; }\n"
	"rect { fill: #11151a; } .box { fill: #1b2129; stroke: #454f5b; } line { stroke: #454f5b; }\n"
	"}\n"
	"</style>\n";

/* The text of a step, broken into lines that fit the diagram. */
struct label {
	struct args lines;
	size_t headline_count; /* the lines after these are details */
	int width;
};

static void add_wrapped(struct label *label, const char *text)
{
	g_autofree char *printable = text_printable(text, -1);

	text_for_each_line(line, printable) {
		for (const char *rest = line, *end; *rest; rest = end + (*end == ' ')) {
			long columns = MIN(g_utf8_strlen(rest, -1), MAX_COLUMNS);

			end = g_utf8_offset_to_pointer(rest, columns);
			if (*end)
				end = memrchr(rest + 1, ' ', end - rest) ?: end;
			args_add_printf(&label->lines, "%.*s", (int)(end - rest), rest);
			label->width = MAX(label->width, (int)(columns + 1) * CHARACTER_WIDTH);
		}
	}
}

static void make_label(const struct trace_step *step, struct label *label)
{
	g_autofree char *headline =
		g_strconcat(autoload_step_kind_name(step->kind), ": ", step->text, NULL);
	g_auto(args) details = {};

	add_wrapped(label, headline);
	label->headline_count = label->lines.count;
	if (step->modalias) {
		args_add_printf(&details, "MODALIAS=%s", step->modalias);
		cli_autoload_add_fields(step->modalias, &details);
	}
	args_add_all(&details, step->details.words);
	for (size_t i = 0; i < details.count; i++)
		add_wrapped(label, details.words[i]);
}

static const char *class_of(const struct trace_step *step)
{
	if (step->failed)
		return "bad";
	if (step->kind == STEP_BIND)
		return "good";
	return step->kind == STEP_LOG ? "muted" : "plain";
}

/* Draws the step from @y downwards. */
static void print_step(const struct trace_step *step, const struct label *label, int y)
{
	int from = LIFELINE(arrows[step->kind].from), to = LIFELINE(arrows[step->kind].to);
	int x = MIN(MIN(from, to) + (from == to ? -16 : 4), WIDTH - 12 - label->width);
	int tip = step->is_return ? from : to, barb = tip == MAX(from, to) ? -8 : 8;
	int height = (int)label->lines.count * LINE_HEIGHT + 6;
	g_autofree char *time = g_strdup_printf("%7.1f", step->ms);

	markup_print(stdout, "<g class=\"%s\"><text class=\"muted\" x=\"4\" y=\"%d\">%s</text>\n",
		     class_of(step), y + LINE_HEIGHT - 1, time);
	markup_print(stdout,
		     "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"4\"/>\n",
		     from == to ? "box" : "", x, y, label->width, height);
	for (size_t i = 0; i < label->lines.count; i++)
		markup_print(stdout, "<text class=\"%s\" x=\"%d\" y=\"%d\">%s</text>\n",
			     i < label->headline_count ? "" : "muted", x + 4,
			     y + (int)(i + 1) * LINE_HEIGHT - 1, label->lines.words[i]);
	if (from != to)
		markup_print(
			stdout,
			"<path class=\"arrow\" stroke-dasharray=\"%s\" d=\"M%d %dH%d\"/><path d=\"M%d %dm%d -4l%d 4l%d 4\"/>\n",
			step->is_return ? "5 3" : "none", from, y + height + 2, to, tip,
			y + height + 2, barb, -barb, barb);
	markup_print(stdout, "</g>\n");
}

static void print_actors(const struct autoload_result *result, int height)
{
	const char *const names[ACTOR_COUNT] = { "device", "kernel", result->userspace->name,
						 "modprobe", "module" };

	markup_print(stdout, "<text class=\"muted\" x=\"43\" y=\"29\">ms</text>\n");
	for (int i = 0; i < ACTOR_COUNT; i++)
		markup_print(
			stdout,
			"<line x1=\"%d\" x2=\"%d\" y1=\"38\" y2=\"%d\"/>"
			"<rect class=\"box\" x=\"%d\" y=\"10\" width=\"96\" height=\"28\" rx=\"6\"/>"
			"<text x=\"%d\" y=\"29\" text-anchor=\"middle\" font-weight=\"bold\">%s</text>\n",
			LIFELINE(i), LIFELINE(i), height, LIFELINE(i) - 48, LIFELINE(i), names[i]);
}

static void print_diagram(const struct autoload_result *result, const char *title)
{
	const GPtrArray *steps = result->trace->steps;
	g_autofree struct label *labels = g_new0(struct label, steps->len);
	int height = ACTORS_HEIGHT, y = ACTORS_HEIGHT;

	for (guint i = 0; i < steps->len; i++) {
		make_label(steps->pdata[i], &labels[i]);
		height += (int)labels[i].lines.count * LINE_HEIGHT + STEP_GAP;
	}
	markup_print(
		stdout,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" xml:space=\"preserve\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\">\n"
		"<title>%s</title><rect width=\"100%%\" height=\"100%%\"/>\n",
		WIDTH, height, WIDTH, height, title);
	fputs(style, stdout);
	print_actors(result, height);
	for (guint i = 0; i < steps->len; i++) {
		print_step(steps->pdata[i], &labels[i], y);
		y += (int)labels[i].lines.count * LINE_HEIGHT + STEP_GAP;
		args_clear(&labels[i].lines);
	}
	markup_print(stdout, "</svg>\n");
}

void cli_autoload_print_html(const struct autoload_request *request,
			     const struct autoload_result *result)
{
	g_autofree char *title = cli_autoload_title(request, result);
	g_autofree char *success = cli_autoload_success(result);

	html_begin(stdout, title, NULL);
	if (success)
		markup_print(stdout, "<p class=\"good\">%s</p>\n", success);
	if (result->diagnosis)
		diagnostic_print_html(stdout, result->diagnosis);
	for (guint i = 0; i < result->config_faults->len; i++)
		diagnostic_print_html(stdout, result->config_faults->pdata[i]);
	print_diagram(result, title);
	html_end(stdout);
}
