// SPDX-License-Identifier: GPL-2.0
/* Many lessons, as a test. */
#include "scripts/cli/options.h"
#include "scripts/cli/playing.h"
#include "scripts/cli/view/transcript.h"
#include "scripts/lib/base/progress.h"
#include "scripts/lib/report/json.h"
#include "scripts/lib/report/terminal.h"
#include "scripts/tools/lesson/player.h"

/* Measured for the lab kernel. */
#define KERNEL_BUILD_CPU_MINUTES 16

enum verdict {
	VERDICT_PASS,
	VERDICT_FAIL,
	VERDICT_SKIP,
	VERDICT_ERROR,
	VERDICT_COUNT
};

static const struct {
	const char *name;
	enum style style;
} verdicts[VERDICT_COUNT] = {
	[VERDICT_PASS] = { .name = "pass", .style = STYLE_GOOD },
	[VERDICT_FAIL] = { .name = "fail", .style = STYLE_BAD },
	[VERDICT_SKIP] = { .name = "skip", .style = STYLE_WARNING },
	[VERDICT_ERROR] = { .name = "error", .style = STYLE_BAD },
};

struct outcome {
	const struct lesson *lesson;
	enum verdict verdict;
	char *message;
	unsigned int unplayed; /* steps that are meant for other kernels */
	const struct lesson_step *step; /* the one that failed, with what it did */
	struct observation seen;
	GAsyncQueue *finished; /* gets the outcome when it is complete */
	bool complete;
};

static char *describe_kernel(const struct kernel_request *request)
{
	return g_strdup_printf("--kernel %s%s%s", request->spec,
			       request->profile ? " --profile " : "", request->profile ?: "");
}

bool cli_announce_build(const struct lesson *lesson, const struct options *options)
{
	unsigned int jobs = MIN(options->kernel.jobs, g_get_num_processors());
	struct kernel_request request;
	g_autofree char *name = NULL;

	if (!lesson_player_needs_build(lesson, options, &request))
		return false;
	name = describe_kernel(&request);
	progress_note(
		"lesson %s needs a kernel that is not built yet (%s).\nBuilding it takes about %u minutes here, once.",
		lesson->name, name, MAX(KERNEL_BUILD_CPU_MINUTES / jobs, 2));
	return true;
}

/* Nobody who asks for all lessons expects a build for each special profile. */
static bool is_skipped(struct outcome *outcome, const struct options *options)
{
	struct kernel_request request;
	g_autofree char *name = NULL;

	if (!lesson_player_needs_build(outcome->lesson, options, &request) || !request.profile ||
	    g_str_equal(request.profile, "permissive"))
		return false;
	name = describe_kernel(&request);
	outcome->verdict = VERDICT_SKIP;
	outcome->message = g_strdup_printf("needs `modlab kernel build %s`", name);
	return true;
}

static void play_step(struct player *player, const struct lesson_step *step,
		      struct outcome *outcome)
{
	g_autofree char *difference = NULL;
	g_autoptr(GError) error = NULL;
	bool applies = false;

	lesson_observation_clear(&outcome->seen);
	outcome->seen.ending = 0;
	if (lesson_player_test_condition(player, step, &applies, &error) && !applies)
		outcome->unplayed++;
	if (applies && lesson_player_run(player, step, &outcome->seen, &error))
		difference = lesson_expectation_check(&step->expected, &outcome->seen);
	if (!difference && !error)
		return;
	outcome->verdict = error && error_status(error) == STATUS_UNTESTABLE ? VERDICT_ERROR :
									       VERDICT_FAIL;
	outcome->step = step;
	outcome->message = g_strdup_printf("%s:%d: %s", outcome->lesson->path, step->line,
					   difference ?: g_strchomp(error->message));
}

static void play_steps(struct outcome *outcome, const struct options *options)
{
	g_autoptr(lesson_player)
		player = lesson_player_new(options, cli_options_guest_words(options));
	const GArray *items = outcome->lesson->items;

	cli_announce_build(outcome->lesson, options);
	for (guint i = 0; i < items->len && outcome->verdict == VERDICT_PASS; i++) {
		const struct lesson_item *item = &g_array_index(items, struct lesson_item, i);

		if (item->file)
			lesson_player_add_file(player, item->file);
		else if (item->step)
			play_step(player, item->step, outcome);
	}
	if (outcome->unplayed == outcome->lesson->steps) {
		outcome->verdict = VERDICT_SKIP;
		outcome->message = g_strdup("all of its steps are for other kernels");
	}
}

static void play_one(void *data, void *options)
{
	struct outcome *outcome = data;

	if (!is_skipped(outcome, options))
		play_steps(outcome, options);
	g_async_queue_push(outcome->finished, outcome);
}

static void print_text(const struct outcome *outcome)
{
	terminal_print(stdout, verdicts[outcome->verdict].style, "%-6s",
		       verdicts[outcome->verdict].name);
	if (outcome->message)
		terminal_print(stdout, STYLE_PLAIN, "%s: %s\n", outcome->lesson->name,
			       outcome->message);
	else if (outcome->unplayed)
		terminal_print(stdout, STYLE_PLAIN, "%s: %u steps, and %u for other kernels\n",
			       outcome->lesson->name, outcome->lesson->steps - outcome->unplayed,
			       outcome->unplayed);
	else
		terminal_print(stdout, STYLE_PLAIN, "%s: %u steps\n", outcome->lesson->name,
			       outcome->lesson->steps);
	if (outcome->step) {
		cli_transcript_print_command(stdout, outcome->step);
		cli_transcript_print_result(stdout, &outcome->seen);
	}
	fflush(stdout);
}

static void print_json(const struct outcome *outcomes, guint count)
{
	json_t *lessons = json_array();

	for (const struct outcome *outcome = outcomes; outcome < outcomes + count; outcome++)
		json_array_append_new(lessons, json_pack("{s:o, s:s, s:i, s:i, s:o}", "name",
							 json_text(outcome->lesson->name), "status",
							 verdicts[outcome->verdict].name, "steps",
							 outcome->lesson->steps, "not_run",
							 outcome->unplayed, "message",
							 json_text(outcome->message)));
	json_print(stdout, json_pack("{s:o}", "lessons", lessons));
}

int cli_play_unattended(const GPtrArray *lessons, const struct options *options, GError **error)
{
	g_autofree struct outcome *outcomes = g_new0(struct outcome, lessons->len);
	GThreadPool *pool = g_thread_pool_new(play_one, (void *)options,
					      (int)MIN(options->kernel.jobs, lessons->len), TRUE,
					      error);
	g_autoptr(GAsyncQueue) finished = g_async_queue_new();
	guint totals[VERDICT_COUNT] = {};

	if (!pool)
		return STATUS_UNTESTABLE;
	for (guint i = 0; i < lessons->len; i++) {
		outcomes[i].lesson = lessons->pdata[i];
		outcomes[i].finished = finished;
		g_thread_pool_push(pool, &outcomes[i], NULL);
	}
	for (guint i = 0; i < lessons->len; i++) {
		while (!outcomes[i].complete)
			((struct outcome *)g_async_queue_pop(finished))->complete = true;
		totals[outcomes[i].verdict]++;
		if (options->format == FORMAT_TEXT)
			print_text(&outcomes[i]);
	}
	g_thread_pool_free(pool, FALSE, TRUE);

	if (options->format == FORMAT_JSON)
		print_json(outcomes, lessons->len);
	else
		printf("%u passed, %u failed, %u skipped\n", totals[VERDICT_PASS],
		       totals[VERDICT_FAIL] + totals[VERDICT_ERROR], totals[VERDICT_SKIP]);
	for (guint i = 0; i < lessons->len; i++) {
		g_free(outcomes[i].message);
		lesson_observation_clear(&outcomes[i].seen);
	}
	if (totals[VERDICT_FAIL])
		return STATUS_FAILED;
	return totals[VERDICT_ERROR] || !totals[VERDICT_PASS] ? STATUS_UNTESTABLE : STATUS_OK;
}
