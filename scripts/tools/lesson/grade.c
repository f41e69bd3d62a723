// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/lesson/grade.h"

#include <string.h>

#include "scripts/lib/base/text.h"
#include "scripts/lib/staging/stage.h"

#define FAILURE_MARK "FAIL: "

#define USUAL_ADVICE "Fix that, and grade again. The folder's README.md has the task and its test."
#define INIT_ADVICE "Find the step that returns this error. With no parameters, init must succeed."

/* These shell functions are for a lesson's test. Documentation/recipes/course.md describes them. */
static const char test_functions[] =
	"fail() { printf '\\n" FAILURE_MARK "%s\\n' \"$*\"; exit 1; }\n"
	"logged() { dmesg | sed -n \"s/^\\(\\[[^]]*\\]\\)* *\\($1: \\)\\+//p\"; }\n"
	"reload() {\n"
	"	local name=$1\n"
	"	shift\n"
	"	[ ! -d /sys/module/$name ] || rmmod $name ||\n"
	"		fail \"$name cannot be removed. Is there a module_exit()?\"\n"
	"	dmesg -c > /dev/null\n"
	"	insmod " STAGE_DIR "/$name.ko \"$@\"\n"
	"}\n";

char *lesson_grade_script(const struct lesson_exercise *exercise)
{
	/* The seed comes from the host, because every guest starts from the same snapshot. */
	return g_strdup_printf("cd " STAGE_DIR "\nRANDOM=%d\n%s%s",
			       g_random_int_range(1, G_MAXINT32), test_functions,
			       exercise->test ?: "");
}

/* The text that the test passed to fail() becomes the message, in place of the exit status. */
static void promote_failure(struct diagnostic *finding)
{
	g_autofree char *evidence = diagnostic_evidence_text(finding);
	char *reason = text_capture("(?m)^" FAILURE_MARK "(.+)", evidence);
	g_autofree char *line = g_strconcat(FAILURE_MARK, reason, NULL);
	g_autoptr(GString) rest = g_string_new(evidence);

	if (!reason)
		return;
	g_string_replace(rest, line, "", 1);
	args_clear(&finding->evidence);
	check_finding_add_evidence(finding, "%s", g_strstrip(rest->str));
	g_free(finding->message);
	finding->message = reason;
	diagnostic_set_fix(finding, USUAL_ADVICE);
}

/* The test's own message is the most helpful one, so the student reads it first. */
static void move_to_front(GPtrArray *findings, struct diagnostic *finding)
{
	guint index;

	if (g_ptr_array_find(findings, finding, &index))
		g_ptr_array_insert(findings, 0, g_ptr_array_steal_index(findings, index));
}

static void add_hint(const GPtrArray *hints, struct diagnostic *finding)
{
	g_autofree char *evidence = diagnostic_evidence_text(finding);
	g_autofree char *text =
		g_strdup_printf("%s: %s\n%s", finding->id, finding->message, evidence);

	for (guint i = 0; i < hints->len; i++) {
		const struct lesson_hint *hint = hints->pdata[i];

		if (strstr(text, hint->symptom)) {
			diagnostic_set_fix(finding, "%s", hint->advice);
			return;
		}
	}
}

void lesson_grade_judge(const struct lesson_exercise *exercise, struct check_result *result)
{
	struct diagnostic *failure = check_result_find(result, BUG_SCRIPT_FAILS);
	struct diagnostic *refusal = check_result_find(result, BUG_INIT_FAILS);

	if (failure) {
		promote_failure(failure);
		move_to_front(result->findings, failure);
	}
	/* The usual fix names options that only `modlab check` has. */
	if (refusal)
		diagnostic_set_fix(refusal, INIT_ADVICE);
	if (check_result_status(result) == CHECK_NOT_EXERCISED)
		diagnostic_set_fix(
			check_result_add(result, BUG_SCRIPT_FAILS,
					 "its code was not exercised, so it cannot pass"),
			USUAL_ADVICE);
	for (guint i = 0; i < result->findings->len; i++)
		add_hint(exercise->hints, result->findings->pdata[i]);
}
