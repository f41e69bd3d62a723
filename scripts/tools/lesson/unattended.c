// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/lesson/unattended.h"

#include "scripts/lib/base/pool.h"

struct unattended_run {
	const GPtrArray *lessons;
	const struct options *options;
	const char *const *guest_words;
	lesson_report_fn report;
	void *data;
	GMutex lock; /* protects the members below */
	struct lesson_result *results; /* a result's lesson is NULL until it has been played */
	size_t reported;
};

static void play_step(struct lesson_player *player, const struct lesson_step *step,
		      struct lesson_result *result)
{
	g_autofree char *difference = NULL;
	g_autoptr(GError) error = NULL;
	bool applies = false;

	lesson_observation_clear(&result->seen);
	if (lesson_player_test_condition(player, step, &applies, &error) && !applies)
		result->unplayed++;
	if (applies && lesson_player_run(player, step, &result->seen, &error))
		difference = lesson_expectation_check(&step->expected, &result->seen);
	if (!difference && !error)
		return;
	result->verdict = error && error_status(error) == STATUS_UNTESTABLE ? LESSON_ERROR :
									      LESSON_FAIL;
	result->failed_step = step;
	result->message = g_strdup_printf("%s:%d: %s", result->lesson->path, step->line,
					  difference ?: g_strchomp(error->message));
}

static void play_lesson(const struct unattended_run *run, struct lesson_result *result)
{
	g_autoptr(lesson_player) player = lesson_player_new(run->options, run->guest_words);
	const struct lesson *lesson = result->lesson;
	struct kernel_request unbuilt;

	/* Nobody who asks for all lessons expects a kernel build for each special profile. */
	if (lesson_player_needs_build(lesson, run->options, &unbuilt) && unbuilt.profile &&
	    !g_str_equal(unbuilt.profile, "permissive")) {
		result->verdict = LESSON_SKIP;
		result->message =
			g_strdup_printf("needs `modlab kernel build --kernel %s --profile %s`",
					unbuilt.spec, unbuilt.profile);
		return;
	}
	lesson_player_announce_build(lesson, run->options);
	for (guint i = 0; i < lesson->items->len && result->verdict == LESSON_PASS; i++) {
		const struct lesson_item *item = lesson_item_at(lesson, i);

		if (item->file)
			lesson_player_add_file(player, item->file);
		else if (item->step)
			play_step(player, item->step, result);
	}
	if (result->unplayed == lesson->steps) {
		result->verdict = LESSON_SKIP;
		result->message = g_strdup("all of its steps are for other kernels");
	}
}

static bool play_and_report(size_t index, void *data, GError **error)
{
	struct unattended_run *run = data;
	struct lesson_result result = { .lesson = run->lessons->pdata[index] };

	play_lesson(run, &result);
	g_mutex_lock(&run->lock);
	run->results[index] = result;
	while (run->reported < run->lessons->len && run->results[run->reported].lesson) {
		struct lesson_result *next = &run->results[run->reported++];

		run->report(next, run->data);
		g_free(next->message);
		lesson_observation_clear(&next->seen);
	}
	g_mutex_unlock(&run->lock);
	return true;
}

void lesson_play_unattended(const GPtrArray *lessons, const struct options *options,
			    const char *const *guest_words, lesson_report_fn report, void *data)
{
	g_autofree struct lesson_result *results = g_new0(struct lesson_result, lessons->len);
	struct unattended_run run = { .lessons = lessons,
				      .options = options,
				      .guest_words = guest_words,
				      .report = report,
				      .data = data,
				      .results = results };
	const struct pool pool = { .tasks = lessons->len,
				   .threads = options->kernel.jobs,
				   .run = play_and_report,
				   .data = &run };

	(void)pool_run(&pool, NULL);
}
