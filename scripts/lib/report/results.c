// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/report/results.h"

#include <string.h>

const struct status_info status_infos[] = {
	[CASE_SKIP] = { .name = "skip",
			.directive = "SKIP",
			.junit = JUNIT_SKIPPED,
			.style = STYLE_DIM },
	[CASE_PASS] = { .name = "pass", .junit = JUNIT_PASSED, .style = STYLE_GOOD },
	[CASE_XPASS] = { .name = "xpass",
			 .directive = "XPASS",
			 .junit = JUNIT_PASSED,
			 .style = STYLE_WARNING },
	[CASE_XFAIL] = { .name = "xfail",
			 .directive = "XFAIL",
			 .junit = JUNIT_SKIPPED,
			 .style = STYLE_WARNING },
	[CASE_FAIL] = { .name = "fail", .failed = true, .junit = JUNIT_FAILED, .style = STYLE_BAD },
	[CASE_ERROR] = { .name = "error",
			 .directive = "ERROR",
			 .failed = true,
			 .junit = JUNIT_ERROR,
			 .style = STYLE_BAD },
	[CASE_TIMEOUT] = { .name = "timeout",
			   .directive = "TIMEOUT",
			   .failed = true,
			   .junit = JUNIT_FAILED,
			   .style = STYLE_BAD },
	[CASE_CRASH] = { .name = "crash",
			 .directive = "CRASH",
			 .failed = true,
			 .junit = JUNIT_FAILED,
			 .style = STYLE_BAD },
};

struct case_result *case_result_new(const char *name, enum case_status status, const char *reason)
{
	struct case_result *result = g_new0(struct case_result, 1);

	result->name = g_strdup(name);
	result->status = status;
	result->reason = reason && *reason ? g_strndup(reason, strcspn(reason, "\n")) : NULL;
	result->runs = 1;
	result->failed_runs = case_failed(result);
	return result;
}

void case_result_free(struct case_result *result)
{
	if (!result)
		return;
	g_free(result->name);
	g_free(result->reason);
	g_free(result->output);
	g_free(result->log);
	g_free(result);
}

char *case_collection(const struct case_result *result)
{
	return g_strndup(result->name, strcspn(result->name, "/"));
}

static void clear_coverage(void *file)
{
	g_free(((struct file_coverage *)file)->path);
}

struct results *results_new(void)
{
	struct results *results = g_new0(struct results, 1);

	results->cases = g_ptr_array_new_with_free_func((GDestroyNotify)case_result_free);
	results->by_name = g_hash_table_new(g_str_hash, g_str_equal);
	results->coverage = g_array_new(FALSE, TRUE, sizeof(struct file_coverage));
	g_array_set_clear_func(results->coverage, clear_coverage);
	return results;
}

void results_free(struct results *results)
{
	if (!results)
		return;
	g_free(results->kernel.name);
	g_free(results->kernel.release);
	g_free(results->kernel.arch);
	g_free(results->kernel.profile);
	g_free(results->kernel.id);
	g_free(results->kernel.config_sha256);
	g_free(results->command);
	g_hash_table_unref(results->by_name);
	g_ptr_array_unref(results->cases);
	g_array_unref(results->coverage);
	g_free(results);
}

void results_add(struct results *results, struct case_result *result)
{
	struct case_result *known = g_hash_table_lookup(results->by_name, result->name);

	if (!known) {
		g_ptr_array_add(results->cases, result);
		g_hash_table_insert(results->by_name, result->name, result);
		return;
	}
	if (result->status > known->status) {
		struct case_result better = *known;

		*known = *result;
		*result = better;
		g_hash_table_replace(results->by_name, known->name, known);
	}
	known->runs += result->runs;
	known->failed_runs += result->failed_runs;
	case_result_free(result);
}

const struct case_result *results_find(const struct results *results, const char *name)
{
	return g_hash_table_lookup(results->by_name, name);
}

static int compare_names(const void *a, const void *b)
{
	const struct case_result *const *left = a, *const *right = b;

	return strcmp((*left)->name, (*right)->name);
}

void results_sort(struct results *results)
{
	g_ptr_array_sort(results->cases, compare_names);
}

void tally_add(struct tally *tally, enum case_status status)
{
	tally->of[status]++;
	tally->failed += status_infos[status].failed;
	tally->total++;
}

struct tally results_tally(const struct results *results)
{
	struct tally tally = {};

	for (guint i = 0; i < results->cases->len; i++) {
		const struct case_result *result = results->cases->pdata[i];

		tally_add(&tally, result->status);
	}
	return tally;
}

char *results_tally_text(const struct results *results)
{
	struct tally tally = results_tally(results);
	GString *text = g_string_new(NULL);

	g_string_printf(text, "%u passed, %u failed", tally.of[CASE_PASS], tally.failed);
	if (tally.of[CASE_SKIP])
		g_string_append_printf(text, ", %u skipped", tally.of[CASE_SKIP]);
	if (tally.of[CASE_XFAIL])
		g_string_append_printf(text, ", %u failed as known", tally.of[CASE_XFAIL]);
	if (tally.of[CASE_XPASS])
		g_string_append_printf(text, ", %u passed unexpectedly", tally.of[CASE_XPASS]);
	return g_string_free(text, FALSE);
}

enum status results_status(const struct results *results)
{
	struct tally tally = results_tally(results);

	if (tally.failed)
		return STATUS_FAILED;
	return tally.of[CASE_SKIP] == tally.total ? STATUS_UNTESTABLE : STATUS_OK;
}

char *results_kernel_text(const struct results *results)
{
	const struct kernel_identity *identity = &results->kernel;
	g_autofree char *details =
		g_strjoin(", ", identity->release, identity->arch, identity->profile, NULL);

	return *details ? g_strdup_printf("%s (%s)", identity->name, details) :
			  g_strdup(identity->name);
}

char *shell_word(const char *text)
{
	const char *plain = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-+=.,:/";

	return *text && !text[strspn(text, plain)] ? g_strdup(text) : g_shell_quote(text);
}

char *results_rerun(const struct results *results, const struct case_result *result)
{
	g_autofree char *name = shell_word(result->name);

	if (!results->command || !result->runs || !case_failed(result))
		return NULL;
	return g_strjoin(" ", results->command, name, NULL);
}
