// SPDX-License-Identifier: GPL-2.0
/* Grading: each exercise's solution passes, and each wrong answer fails with a helpful hint. */
#include "scripts/lib/report/json.h"
#include "scripts/tools/lesson/lesson.h"
#include "selftests/host/lib/testing.h"

/* All of the answers take minutes, so by default the test's seed chooses some. */
constexpr unsigned int SAMPLED_EXERCISES = 3;
constexpr unsigned int SAMPLED_ANSWERS = 2;

constexpr unsigned int FEWEST_WRONG_ANSWERS = 3;

static const char *const kernels[] = { "distro", "distro:6.1", "distro:latest" };

static GKeyFile *wrong_answers;
static GPtrArray *lessons;

struct exercise_case {
	const char *lesson;
	const char *kernel;
};

/* The names of the groups that hold the wrong answers to @lesson. */
static GPtrArray *list_answers(const char *lesson)
{
	g_auto(GStrv) groups = g_key_file_get_groups(wrong_answers, NULL);
	g_autofree char *prefix = g_strconcat(lesson, "/", NULL);
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

	for (char **group = groups; *group; group++)
		if (g_str_has_prefix(*group, prefix))
			g_ptr_array_add(names, g_strdup(*group));
	return names;
}

static void keep_sample(GPtrArray *items, unsigned int count)
{
	while (items->len > count)
		g_ptr_array_remove_index(items, g_test_rand_int_range(0, (int)items->len));
}

static void write_answer(const char *lesson, const char *name)
{
	g_autofree char *edit = g_key_file_get_value(wrong_answers, name, "edit", NULL);
	g_autofree char *only = g_key_file_get_value(wrong_answers, name, "only", NULL);
	g_autofree char *quoted = g_shell_quote(edit);
	/* An edit that no longer changes anything would leave the solution. */
	g_autofree char *script = g_strdup_printf("cp -r %s/solution %s && sed -E -i %s %s/%s &&\n"
						  "! diff -r %s/solution %s",
						  lesson, name, quoted, name, only ?: "*.c", lesson,
						  name);

	assert_status(shell_run(script), 0);
}

/* What @report tells the author of @folder, as a line for each finding. */
static char *findings_of(const json_t *report, const char *folder)
{
	GString *text = g_string_new(NULL);
	const json_t *module, *finding;
	size_t i, j;

	json_array_foreach(json_object_get(report, "modules"), i, module) {
		if (g_strcmp0(json_string_value(json_object_get(module, "file")), folder))
			continue;
		json_array_foreach(json_object_get(module, "findings"), j, finding)
			g_string_append_printf(text, "%s / %s\n",
					       json_string_value(
						       json_object_get(finding, "message")),
					       json_string_value(json_object_get(finding, "fix")));
	}
	return g_string_free(text, FALSE);
}

/* A NULL @hint demands a pass. A wrong verdict does not end the test, as the rest are paid for. */
static void expect_verdict(const json_t *report, const char *folder, const char *hint)
{
	g_autofree char *told = findings_of(report, folder);

	g_test_message("%s: %s", folder, *told ? told : "passes");
	if (hint ? !*told || !strstr(told, hint) : *told) {
		g_printerr("%s should %s%s, but gets:\n%s\n", folder, hint ? "fail with: " : "pass",
			   hint ?: "", *told ? told : "a pass");
		g_test_fail();
	}
}

/* Grades the solution, the skeleton and at most @most wrong answers, as one class. */
static void grade_class(const char *lesson, const char *kernel, unsigned int most)
{
	g_autofree char *solution = g_build_filename(lesson, "solution", NULL);
	g_autofree char *skeleton = g_build_filename(lesson, "skeleton", NULL);
	g_autofree char *script =
		g_strdup_printf("$MODLAB lesson %s --kernel %s --format json --grade %s/*", lesson,
				kernel, lesson);
	g_autoptr(GPtrArray) answers = list_answers(lesson);
	const struct process_result *result;
	g_autoptr(json_t) report = NULL;

	keep_sample(answers, most);
	assert_status(MODLAB("lesson", lesson, "--solution", scratch_path(solution)), STATUS_OK);
	assert_status(MODLAB("lesson", lesson, "--start", scratch_path(skeleton)), STATUS_OK);
	for (guint i = 0; i < answers->len; i++)
		write_answer(lesson, answers->pdata[i]);

	result = shell_run(script);
	assert_status(result, STATUS_FAILED);
	assert_contains(result->out->str, solution);
	report = json_loads(result->out->str, 0, NULL);
	expect_verdict(report, solution, NULL);
	expect_verdict(report, skeleton, "");
	for (guint i = 0; i < answers->len; i++) {
		const char *name = answers->pdata[i];
		g_autofree char *hint = g_key_file_get_value(wrong_answers, name, "hint", NULL);

		expect_verdict(report, name, hint);
	}
}

static bool needs_own_kernel(const struct lesson *lesson)
{
	return lesson_host_command_value(lesson->exercise.setting, "--kernel");
}

static void test_sample(void)
{
	g_autoptr(GPtrArray) chosen = g_ptr_array_new();

	for (guint i = 0; i < lessons->len; i++)
		if (!needs_own_kernel(lessons->pdata[i]))
			g_ptr_array_add(chosen, ((struct lesson *)lessons->pdata[i])->name);
	keep_sample(chosen, SAMPLED_EXERCISES);
	for (guint i = 0; i < chosen->len; i++)
		grade_class(chosen->pdata[i], kernels[i % G_N_ELEMENTS(kernels)], SAMPLED_ANSWERS);
}

static void test_all_answers(const void *data)
{
	const struct exercise_case *which = data;

	grade_class(which->lesson, which->kernel, G_MAXUINT);
}

static void test_each_has_wrong_answers(void)
{
	gsize groups, claimed = 0;

	g_strfreev(g_key_file_get_groups(wrong_answers, &groups));
	for (guint i = 0; i < lessons->len; i++) {
		const struct lesson *own = lessons->pdata[i];
		g_autoptr(GPtrArray) answers = list_answers(own->name);

		g_assert_cmpuint(answers->len, >=, FEWEST_WRONG_ANSWERS);
		for (guint j = 0; j < answers->len; j++)
			g_assert_true(
				g_key_file_has_key(wrong_answers, answers->pdata[j], "hint", NULL));
		claimed += answers->len;
	}
	g_assert_cmpuint(claimed, ==, groups);
}

/* The test is content, but the driver has no device, so its probe function never runs. */
static void test_not_exercised_fails(void)
{
	const struct process_result *result = shell_run(
		"$MODLAB lesson autoload --solution answer >/dev/null &&\n"
		"sed 's/^```sh test.*/```sh test\\nexit 0/' \"$TOP\"/Documentation/lessons/*-autoload.md >lax.md\n"
		"$MODLAB lesson ./lax.md --grade answer");

	assert_status(result, STATUS_FAILED);
	assert_contains(result->out->str, "its code was not exercised, so it cannot pass");
}

static void add_slow_tests(const struct lesson *lesson)
{
	for (size_t i = 0; i < G_N_ELEMENTS(kernels); i++) {
		const struct exercise_case which = { .lesson = lesson->name, .kernel = kernels[i] };
		g_autofree char *path =
			g_strdup_printf("/exercise/%s/%s", kernels[i], lesson->name);

		/* Each series would need a kernel to be compiled for this one exercise. */
		if (!needs_own_kernel(lesson) || g_str_has_suffix(kernels[i], ":latest"))
			g_test_add_data_func_full(path, g_memdup2(&which, sizeof(which)),
						  test_all_answers, g_free);
	}
}

int main(int argc, char **argv)
{
	g_autofree char *path = fs_data_path("selftests/host/data/wrong-answers.ini");

	g_test_init(&argc, &argv, NULL);
	wrong_answers = g_key_file_new();
	g_assert_true(g_key_file_load_from_file(wrong_answers, path, G_KEY_FILE_NONE, NULL));
	lessons = lesson_collect((char *[]){ NULL }, NULL);
	g_assert_nonnull(lessons);

	g_test_add_func("/exercise/each-has-wrong-answers", test_each_has_wrong_answers);
	g_test_add_func("/exercise/not-exercised-fails", test_not_exercised_fails);
	if (!g_test_slow())
		g_test_add_func("/exercise/sample", test_sample);
	for (guint i = 0; g_test_slow() && i < lessons->len; i++)
		add_slow_tests(lessons->pdata[i]);
	return g_test_run();
}
