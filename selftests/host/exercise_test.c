// SPDX-License-Identifier: GPL-2.0
/* Grading: each exercise's solution passes, and each wrong answer fails with a helpful hint. */
#include "scripts/lib/report/json.h"
#include "scripts/tools/lesson/lesson.h"
#include "selftests/host/lib/kbuild.h"

/* All of the answers take minutes, so by default the test's seed chooses some. */
static constexpr unsigned int SAMPLED_EXERCISES = 3;
static constexpr unsigned int SAMPLED_ANSWERS = 2;

static constexpr unsigned int FEWEST_WRONG_ANSWERS = 3;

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

/* Makes the folder @name from @lesson's solution, with that wrong answer's edit applied. */
static void write_answer(const char *lesson, const char *name)
{
	g_autofree char *edit = g_key_file_get_value(wrong_answers, name, "edit", NULL);
	g_autofree char *only = g_key_file_get_value(wrong_answers, name, "only", NULL);
	g_autofree char *solution = g_build_filename(lesson, "solution", NULL);
	const struct process diff = { .argv = ARGV("diff", "-r", solution, name),
				      .cwd = scratch_dir() };
	g_auto(process_result) difference = {};

	RUN_IN_SCRATCH("cp", "-r", solution, name);
	RUN_IN_SCRATCH("find", name, "-name", only ?: "*.c", "-exec", "sed", "-E", "-i", edit, "{}",
		       "+");
	/* An edit that no longer matches anything would leave the solution as it is. */
	g_assert_true(process_run(&diff, &difference, NULL));
	assert_status(&difference, 1);
}

/*
 * Returns the message and fix of each finding about @folder in @report, one finding on each line.
 */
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

/* @folder must fail with @hint, or pass if @hint is NULL. A mismatch does not end the test. */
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
	g_autoptr(GPtrArray) answers = list_answers(lesson);
	struct process grading = { .cwd = scratch_dir() };
	g_auto(process_result) result = {};
	g_auto(args) argv = {};
	g_autoptr(json_t) report = NULL;

	keep_sample(answers, most);
	assert_status(MODLAB("lesson", lesson, "--solution", scratch_path(solution)), STATUS_OK);
	assert_status(MODLAB("lesson", lesson, "--start", scratch_path(skeleton)), STATUS_OK);
	args_add(&argv, modlab_path(), "lesson", lesson, "--kernel", kernel, "--format", "json",
		 "--grade", solution, skeleton);
	for (guint i = 0; i < answers->len; i++) {
		write_answer(lesson, answers->pdata[i]);
		args_add(&argv, answers->pdata[i]);
	}

	grading.argv = argv.words;
	g_assert_true(process_run(&grading, &result, NULL));
	assert_status(&result, STATUS_FAILED);
	assert_contains(result.out->str, solution);
	report = json_loads(result.out->str, 0, NULL);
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
	return lesson_host_command_value(lesson->exercise.test_options, "--kernel");
}

static void test_sample(void)
{
	g_autoptr(GPtrArray) chosen = g_ptr_array_new();

	if (skip_unless_full())
		return;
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

	if (skip_slow())
		return;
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

static void add_slow_tests(const struct lesson *lesson)
{
	for (size_t i = 0; i < G_N_ELEMENTS(kernels); i++) {
		const struct exercise_case which = { .lesson = lesson->name, .kernel = kernels[i] };
		g_autofree char *path =
			g_strdup_printf("/exercise/%s/%s", kernels[i], lesson->name);

		/* Each series would need a kernel to be compiled for this one exercise. */
		if (!needs_own_kernel(lesson) || g_str_has_suffix(kernels[i], ":latest"))
			test_add_with_copy(path, &which, sizeof(which), test_all_answers);
	}
}

int main(int argc, char **argv)
{
	g_autofree char *path = fs_data_path("selftests/host/data/wrong-answers.ini");

	g_test_init(&argc, &argv, NULL);
	wrong_answers = g_key_file_new();
	g_assert_true(g_key_file_load_from_file(wrong_answers, path, G_KEY_FILE_NONE, NULL));
	lessons = lesson_collect(ARGV(), NULL);
	g_assert_nonnull(lessons);

	g_test_add_func("/exercise/each-has-wrong-answers", test_each_has_wrong_answers);
	g_test_add_func("/exercise/sample", test_sample);
	for (guint i = 0; i < lessons->len; i++)
		add_slow_tests(lessons->pdata[i]);
	return g_test_run();
}
