// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/suite/plan.h"

#include "scripts/tools/suite/sets.h"

/* A fresh guest takes as long as about fifty cases. Larger jobs would leave CPUs idle. */
#define CASES_PER_JOB 256

static void free_job(void *data)
{
	struct guest_job *job = data;

	g_ptr_array_unref(job->cases);
	g_free(job);
}

void suite_plan_free(struct suite_plan *plan)
{
	if (!plan)
		return;
	g_ptr_array_unref(plan->jobs);
	g_hash_table_unref(plan->setups);
	kernel_close(plan->builtin_kernel);
	g_free(plan->config_text);
	g_free(plan);
}

static char *skip_reason(const struct suite_plan *plan, const struct test_case *test, bool slow)
{
	char reason[256];

	if (!needs_met(&test->needs, &plan->facts, reason, sizeof(reason)))
		return g_strdup(reason);
	if (test->needs.builtin && !plan->kernel->profile)
		return g_strdup("needs a kernel that modlab builds, such as --kernel lab");
	if (test->needs.slow && !slow && !test->named)
		return g_strdup("needs --slow");
	return NULL;
}

static const struct kernel *kernel_for(struct suite_plan *plan, const struct needs *needs,
				       const struct options *options, GError **error)
{
	struct kernel_request request = options->kernel;

	if (!needs->builtin)
		return plan->kernel;
	request.builtin_lab = true;
	if (!plan->builtin_kernel)
		plan->builtin_kernel = kernel_open(&request, error);
	return plan->builtin_kernel;
}

static struct guest_job *add_job(struct suite_plan *plan, const struct needs *needs,
				 const char *key, const struct options *options, GError **error)
{
	struct guest_setup *setup = g_hash_table_lookup(plan->setups, key);
	bool is_new = !setup;
	struct guest_job *job;

	if (is_new) {
		const struct kernel *kernel = kernel_for(plan, needs, options, error);

		setup = kernel ? suite_setup_new(kernel, options, needs, error) : NULL;
		if (!setup)
			return NULL;
		g_hash_table_insert(plan->setups, g_strdup(key), setup);
	}
	job = g_new(struct guest_job, 1);
	*job = (struct guest_job){ .setup = setup,
				   .cases = g_ptr_array_new(),
				   .makes_snapshot = is_new };
	g_ptr_array_add(plan->jobs, job);
	return job;
}

/*
 * A taint cannot be cleared, so it would hide whether a later case sets the same taint. Therefore
 * cases share a guest only if they declare the same taints.
 */
static bool place_case(struct suite_plan *plan, struct test_case *test, GHashTable *open_jobs,
		       const struct options *options, GError **error)
{
	g_autofree char *key = suite_setup_key(&test->needs);
	g_autofree char *group = g_strjoin("\n", key, test->needs.taints, NULL);
	bool alone = needs_own_boot(&test->needs);
	struct guest_job *job = alone ? NULL : g_hash_table_lookup(open_jobs, group);

	if (!job || job->cases->len == CASES_PER_JOB) {
		job = add_job(plan, &test->needs, key, options, error);
		if (!job)
			return false;
		if (!alone)
			g_hash_table_insert(open_jobs, g_steal_pointer(&group), job);
	}
	g_ptr_array_add(job->cases, test);
	return true;
}

/*
 * Jobs that make snapshots come first, so that no thread waits for another's snapshot. Plain ones
 * lead, to find out early if the kernel cannot boot. After that, long jobs come before short ones.
 */
static int compare_jobs(const void *a, const void *b)
{
	const struct guest_job *left = *(struct guest_job *const *)a,
			       *right = *(struct guest_job *const *)b;

	if (left->makes_snapshot != right->makes_snapshot)
		return right->makes_snapshot - left->makes_snapshot;
	if (left->makes_snapshot && left->setup->plain != right->setup->plain)
		return right->setup->plain - left->setup->plain;
	return (int)right->cases->len - (int)left->cases->len;
}

struct suite_plan *suite_plan_new(const struct catalog *catalog, const struct kernel *kernel,
				  const struct options *options, bool slow, struct results *skipped,
				  GError **error)
{
	g_autoptr(GHashTable)
		open_jobs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(suite_plan) plan = g_new0(struct suite_plan, 1);

	plan->kernel = kernel;
	plan->jobs = g_ptr_array_new_with_free_func(free_job);
	plan->setups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
					     (GDestroyNotify)suite_setup_free);
	plan->config_text = suite_kernel_facts(kernel, &plan->facts, error);
	if (!plan->config_text)
		return NULL;

	for (guint i = 0; i < catalog->cases->len; i++) {
		struct test_case *test = catalog->cases->pdata[i];
		g_autofree char *reason = skip_reason(plan, test, slow);

		if (reason)
			results_add(skipped, case_result_new(test->name, CASE_SKIP, reason));
		else if (!place_case(plan, test, open_jobs, options, error))
			return NULL;
	}
	g_ptr_array_sort(plan->jobs, compare_jobs);
	return g_steal_pointer(&plan);
}
