// SPDX-License-Identifier: GPL-2.0
/* A trace as a sequence diagram. It is a CSS grid, so that its text wraps and can be searched. */
#include "scripts/cli/view/autoload.h"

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

/* After the column of times, each actor has two, with its lifeline between them. */
#define LIFELINE(actor) (3 + 2 * (int)(actor))
#define LAST_LINE (LIFELINE(ACTOR_COUNT) - 1)

static const char css[] =
	".verdict { padding: .6rem 1rem; border-radius: 6px; background: var(--good-fill); }\n"
	".verdict.broken { background: var(--bad-fill); }\n"
	".verdict p, .verdict pre { margin: .4rem 0; }\n"
	".diagram { min-width: 46rem; margin-top: 1.5rem; }\n"
	".row { display: grid; grid-template-columns: 4.5rem repeat(10, minmax(0, 1fr));\n"
	"  position: relative; }\n"
	".row > * { grid-row: 1; }\n"
	".row:not(.actors)::before { content: ''; grid-area: 1 / 2 / 2 / 12; margin: -1px 0;\n"
	"  background: linear-gradient(90deg, transparent calc(50% - 1px), var(--line) 0,\n"
	"  var(--line) calc(50% + 1px), transparent 0) 0 / 20% 100%; }\n"
	".actors { position: sticky; top: 0; z-index: 1; background: var(--page); }\n"
	".actor { margin: 0 1rem; padding: .4rem; text-align: center; font-weight: 600;\n"
	"  border: 1px solid var(--line); border-radius: 6px; background: var(--panel); }\n"
	".time { grid-column: 1; align-self: end; text-align: right; color: var(--muted);\n"
	"  font: 12px/1 ui-monospace, monospace; }\n"
	".label { justify-self: start; margin: .55rem .5rem .25rem; padding: 0 .25rem;\n"
	"  overflow-wrap: anywhere; font-size: 14px; }\n"
	".label b { margin-right: .4em; }\n"
	".label code { display: block; color: var(--muted); }\n"
	".label td { padding: 0 1rem 0 0; border: 0; font-size: 13px; color: var(--muted); }\n"
	".note { padding: .2rem .5rem; margin-left: -1rem; border: 1px solid var(--line);\n"
	"  border-radius: 4px; background: var(--panel); }\n"
	".arrow { align-self: end; position: relative; color: var(--accent);\n"
	"  border-top: 2px solid; }\n"
	".arrow.back { border-top-style: dashed; }\n"
	".arrow::after { content: ''; position: absolute; top: -7px; right: 0;\n"
	"  border: 6px solid transparent; border-left: 10px solid; border-right: 0; }\n"
	".arrow.left::after { right: auto; left: 0; transform: scaleX(-1); }\n"
	".good .arrow, .bad .arrow { color: inherit; }\n";

static void print_diagnosis(const struct diagnosis *diagnosis)
{
	g_autofree char *details = g_strjoinv("\n", (char **)diagnosis->details->pdata);

	markup_print(stdout, "<div class=\"verdict broken\"><p><b>%s</b>: %s</p>\n", diagnosis->id,
		     diagnosis->message);
	if (*details)
		markup_print(stdout, "<pre>%s</pre>\n", details);
	markup_print(stdout, "<p><b>Fix</b>: %s</p></div>\n", diagnosis->fix);
}

static void print_verdict(const struct autoload_result *result)
{
	g_autofree char *success = cli_autoload_success(result);

	if (success)
		markup_print(stdout, "<p class=\"verdict\">%s</p>\n", success);
	if (result->diagnosis)
		print_diagnosis(result->diagnosis);
	for (guint i = 0; i < result->config_faults->len; i++)
		print_diagnosis(result->config_faults->pdata[i]);
}

static void print_actors(const struct autoload_result *result)
{
	const char *const names[ACTOR_COUNT] = { "device", "kernel", result->userspace->name,
						 "modprobe", "module" };

	markup_print(stdout, "<div class=\"row actors\"><div class=\"time\">ms</div>");
	for (int i = 0; i < ACTOR_COUNT; i++)
		markup_print(stdout,
			     "<div class=\"actor\" style=\"grid-column: %d / span 2\">%s</div>",
			     LIFELINE(i) - 1, names[i]);
	markup_print(stdout, "</div>\n");
}

static void print_modalias(const char *text)
{
	g_autoptr(parsed_modalias) modalias = autoload_modalias_parse(text);

	markup_print(stdout, "<code>MODALIAS=%s</code><table>", text);
	for (guint i = 0; i < modalias->fields->len; i++) {
		const struct modalias_field *field = modalias_field(modalias, i);

		markup_print(stdout, "<tr><td>%s<td>%s", autoload_modalias_label(field),
			     field->value);
	}
	markup_print(stdout, "</table>");
}

static const char *tone_of(const struct step *step)
{
	if (step->failed)
		return "bad";
	if (step->kind == STEP_BIND)
		return "good";
	return step->kind == STEP_LOG ? "muted" : "";
}

static void print_step(const struct step *step)
{
	int from = LIFELINE(arrows[step->kind].from), to = LIFELINE(arrows[step->kind].to);
	g_autofree char *time = g_strdup_printf("%.1f", step->ms);
	bool leftwards = (to < from) != step->is_return;

	markup_print(stdout, "<div class=\"row %s\"><div class=\"time\">%s</div>", tone_of(step),
		     time);
	markup_print(stdout, "<div class=\"label%s\" style=\"grid-column: %d / %d\"><b>%s</b> %s",
		     from == to ? " note" : "", MIN(from, to), LAST_LINE,
		     autoload_step_kind_name(step->kind), step->text);
	if (step->modalias)
		print_modalias(step->modalias);
	for (guint i = 0; i < step->details->len; i++)
		markup_print(stdout, "<code>%s</code>", (char *)step->details->pdata[i]);
	markup_print(stdout, "</div>");
	if (from != to)
		markup_print(stdout,
			     "<div class=\"arrow%s%s\" style=\"grid-column: %d / %d\"></div>",
			     leftwards ? " left" : "", step->is_return ? " back" : "",
			     MIN(from, to), MAX(from, to));
	markup_print(stdout, "</div>\n");
}

void cli_autoload_print_html(const struct autoload_request *request,
			     const struct autoload_result *result)
{
	g_autofree char *title = cli_autoload_title(request, result);

	html_begin(stdout, title, css);
	print_verdict(result);
	markup_print(stdout, "<div class=\"diagram\">\n");
	print_actors(result);
	for (guint i = 0; i < result->trace->steps->len; i++)
		print_step(result->trace->steps->pdata[i]);
	markup_print(stdout, "</div>\n");
	html_end(stdout);
}
