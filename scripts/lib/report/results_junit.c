// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "scripts/lib/report/results.h"

/* Frees @text later, together with @strings. */
static const char *keep(GPtrArray *strings, char *text)
{
	g_ptr_array_add(strings, text);
	return text;
}

/* With @name_kernel, the name of each JUnit suite includes the kernel. */
static void add_run(GArray *cases, const struct results *results, bool name_kernel,
		    GPtrArray *strings)
{
	g_autofree char *kernel = results_kernel_text(results);

	for (guint i = 0; i < results->cases->len; i++) {
		const struct case_result *result = results->cases->pdata[i];
		const char *collection = keep(strings, case_collection(result));
		g_autofree char *rerun = results_rerun(results, result);
		const char *slash = strchr(result->name, '/');
		struct junit_case test = {
			.suite = collection,
			.name = slash ? slash + 1 : result->name,
			.result = status_infos[result->status].junit,
			.type = status_infos[result->status].name,
			.message = result->reason,
			.output = result->log,
			.seconds = result->seconds,
		};

		if (name_kernel)
			test.suite = keep(strings, g_strconcat(collection, " on ", kernel, NULL));
		if (case_failed(result))
			test.details =
				keep(strings, g_strconcat(result->output ?: "",
							  rerun ? "rerun: " : NULL, rerun, NULL));
		g_array_append_val(cases, test);
	}
}

void results_print_junit(FILE *stream, const GPtrArray *runs)
{
	g_autoptr(GArray) cases = g_array_new(FALSE, FALSE, sizeof(struct junit_case));
	g_autoptr(GPtrArray) strings = g_ptr_array_new_with_free_func(g_free);

	for (guint i = 0; i < runs->len; i++)
		add_run(cases, runs->pdata[i], runs->len > 1, strings);
	junit_print(stream, "modlab test", (const struct junit_case *)cases->data, cases->len);
}
