// SPDX-License-Identifier: GPL-2.0
/* Printing the results of `modlab lesson --all`. */
#include "scripts/cli/options.h"
#include "scripts/cli/playing.h"
#include "scripts/cli/view/transcript.h"
#include "scripts/lib/report/json.h"
#include "scripts/lib/report/terminal.h"
#include "scripts/tools/lesson/unattended.h"

static const struct {
	const char *name;
	enum style style;
} verdicts[] = {
	[LESSON_PASS] = { .name = "pass", .style = STYLE_GOOD },
	[LESSON_FAIL] = { .name = "fail", .style = STYLE_BAD },
	[LESSON_SKIP] = { .name = "skip", .style = STYLE_WARNING },
	[LESSON_ERROR] = { .name = "error", .style = STYLE_BAD },
};

struct lesson_summary {
	unsigned int totals[G_N_ELEMENTS(verdicts)];
	json_t *json; /* the list of results; NULL if they are printed as text */
};

static void print_text(const struct lesson_result *result)
{
	terminal_print(stdout, verdicts[result->verdict].style, "%-6s",
		       verdicts[result->verdict].name);
	terminal_print(stdout, STYLE_PLAIN, "%s: %s", result->lesson->name, result->message ?: "");
	if (!result->message)
		printf("%u steps", result->lesson->steps - result->unplayed);
	if (!result->message && result->unplayed)
		printf(", and %u for other kernels", result->unplayed);
	putchar('\n');
	if (result->failed_step) {
		cli_transcript_print_command(stdout, result->failed_step);
		cli_transcript_print_result(stdout, &result->seen);
	}
	fflush(stdout);
}

static void add_result(const struct lesson_result *result, void *data)
{
	struct lesson_summary *summary = data;

	summary->totals[result->verdict]++;
	if (summary->json)
		json_array_append_new(summary->json,
				      json_pack("{s:o, s:s, s:i, s:i, s:o}", "name",
						json_text(result->lesson->name), "status",
						verdicts[result->verdict].name, "steps",
						result->lesson->steps, "not_run", result->unplayed,
						"message", json_text(result->message)));
	else
		print_text(result);
}

int cli_play_unattended(const GPtrArray *lessons, const struct options *options)
{
	g_auto(GStrv) words = cli_options_guest_words(options);
	struct lesson_summary summary = {};
	const unsigned int *totals = summary.totals;

	if (cli_output_format() == FORMAT_JSON)
		summary.json = json_array();
	lesson_play_unattended(lessons, options, ARGV_OF(words), add_result, &summary);
	if (summary.json)
		json_print(stdout, json_pack("{s:o}", "lessons", summary.json));
	else
		printf("%u passed, %u failed, %u skipped\n", totals[LESSON_PASS],
		       totals[LESSON_FAIL] + totals[LESSON_ERROR], totals[LESSON_SKIP]);
	if (totals[LESSON_FAIL])
		return STATUS_FAILED;
	return totals[LESSON_ERROR] || !totals[LESSON_PASS] ? STATUS_UNTESTABLE : STATUS_OK;
}
