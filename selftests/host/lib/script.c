// SPDX-License-Identifier: GPL-2.0
#include "selftests/host/lib/script.h"

static void run_case(const void *data)
{
	const struct script_case *test = data;
	g_autofree char *script =
		g_strconcat("exec 2>&1; . \"$TOP/selftests/host/data/kernel/helpers.sh\"\n",
			    test->script, NULL);
	const struct process_result *result = shell_run(script);
	const char *rest = result->out->str;

	assert_status(result, test->status);
	for (const char *const *piece = test->shows; piece && *piece; piece++) {
		assert_contains(result->out->str, *piece);
		assert_contains(rest, *piece);
		rest = strstr(rest, *piece) + strlen(*piece);
	}
	for (const char *const *piece = test->lacks; piece && *piece; piece++)
		assert_lacks(result->out->str, *piece);
}

void script_cases_add(const char *prefix, const struct script_case *cases, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		g_autofree char *path = g_strjoin("/", prefix, cases[i].name, NULL);

		g_test_add_data_func(path, &cases[i], run_case);
	}
}
