// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/suite/run.h"

#include "scripts/lib/base/pool.h"
#include "scripts/lib/base/progress.h"
#include "scripts/tools/suite/batch.h"
#include "scripts/tools/suite/plan.h"
#include "selftests/lib/layout.h"

struct run_state {
	const struct suite_request *request;
	const struct suite_plan *plan;
	size_t case_count;
	_Atomic bool any_booted;

	GMutex lock; /* protects the members below */
	size_t cases_done;
	size_t cases_failed;
	double failing_s; /* the total time of the failed cases */
	struct results *results;
};

static void record(struct run_state *run, struct case_result *result)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&run->lock);

	run->cases_done++;
	run->cases_failed += case_failed(result);
	run->failing_s += case_failed(result) ? result->seconds : 0;
	results_add(run->results, result);
	progress_update("%zu of %zu cases, %zu failed", run->cases_done, run->case_count,
			run->cases_failed);
}

/* The programs are sent to a running guest, so that editing a test does not need a new snapshot. */
static bool send_programs(struct vm *vm, const struct run_state *run, const GPtrArray *cases,
			  GError **error)
{
	g_autoptr(fileset) files = fileset_new();
	const struct test_program *last = NULL;

	fileset_add_file(files, GUEST_SUITE_DIR "/" LAYOUT_CONFIG, 0644,
			 run->plan->kernel->config_path);
	for (guint i = 0; i < cases->len; i++) {
		const struct test_program *program = ((struct test_case *)cases->pdata[i])->program;
		g_autofree char *path = NULL;

		if (program == last)
			continue;
		path = g_build_filename(GUEST_SUITE_DIR, program->collection, program->file, NULL);
		fileset_add_file(files, path, 0755, program->host_path);
		last = program;
	}
	return vm_send(vm, files, error);
}

/* On failure, the setup's boot_error says why. A setup that has failed once is not tried again. */
static struct vm *start_guest(struct run_state *run, struct guest_setup *setup,
			      const GPtrArray *cases)
{
	GError *error = NULL;
	g_autoptr(vm_handle) vm = NULL;

	if (g_atomic_pointer_get(&setup->boot_error))
		return NULL;
	vm = lab_boot(setup->lab, &error);
	if (vm && send_programs(vm, run, cases, &error)) {
		run->any_booted = true;
		return g_steal_pointer(&vm);
	}
	if (!g_atomic_pointer_compare_and_exchange(&setup->boot_error, NULL, error))
		g_error_free(error);
	return NULL;
}

static bool fail_to_boot(const struct guest_setup *setup, GError **error)
{
	return fail(error, STATUS_UNTESTABLE, "%s", setup->boot_error->message);
}

static bool failure_limit_reached(struct run_state *run)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&run->lock);
	double limit_s = (double)run->request->failure_limit_s * run->request->repeat;

	return limit_s > 0 && run->failing_s >= limit_s;
}

static void record_not_run(struct run_state *run, const GPtrArray *cases, enum case_status status,
			   const char *reason, const char *details)
{
	for (guint i = 0; i < cases->len; i++) {
		const struct test_case *test = cases->pdata[i];
		struct case_result *result = case_result_new(test->name, status, reason);

		result->output = g_strdup(details);
		record(run, result);
	}
}

/* Runs one batch, and removes its judged cases from @pending. Returns as suite_batch_run() does. */
static bool run_next_program(struct run_state *run, struct vm *vm, GPtrArray *pending,
			     GError **error)
{
	const struct test_case *const *cases = (const struct test_case *const *)pending->pdata;
	g_autofree struct case_result **verdicts = g_new0(struct case_result *, pending->len);
	struct case_batch batch = {
		.cases = cases,
		.kernel = &run->plan->facts,
		.timeout_s = run->request->options->timeout_s,
		.results = verdicts,
	};
	bool reusable;

	while (batch.count < pending->len && cases[batch.count]->program == cases[0]->program)
		batch.count++;
	reusable = suite_batch_run(vm, &batch, error);
	for (guint i = batch.count; i--;) {
		if (!verdicts[i])
			continue;
		record(run, verdicts[i]);
		g_ptr_array_remove_index(pending, i);
	}
	return reusable;
}

/* After a case has damaged the guest, the job's remaining cases run in a fresh one. */
static bool run_job(size_t task, void *data, GError **error)
{
	struct run_state *run = data;
	const struct guest_job *job = run->plan->jobs->pdata[task % run->plan->jobs->len];
	g_autoptr(GPtrArray) pending = g_ptr_array_copy(job->cases, NULL, NULL);

	while (pending->len) {
		g_autoptr(vm_handle) vm = NULL;
		bool reusable = true;

		if (failure_limit_reached(run)) {
			g_autofree char *reason =
				g_strdup_printf("needs --keep-going: the failures so far took %u s",
						run->request->failure_limit_s);

			record_not_run(run, pending, CASE_SKIP, reason, NULL);
			break;
		}
		vm = start_guest(run, job->setup, pending);
		if (!vm && job->setup->plain && !run->any_booted)
			return fail_to_boot(job->setup, error);
		if (!vm) {
			record_not_run(run, pending, CASE_ERROR, "its guest did not start",
				       job->setup->boot_error->message);
			break;
		}
		while (reusable && pending->len)
			reusable = run_next_program(run, vm, pending, error);
		if (*error)
			return fail_as(error, STATUS_UNTESTABLE);
		if (run->request->coverage)
			suite_coverage_collect(run->request->coverage, vm);
	}
	return true;
}

static bool run_jobs(struct run_state *run, GError **error)
{
	const GPtrArray *jobs = run->plan->jobs;
	const struct guest_job *first = jobs->len ? jobs->pdata[0] : NULL;
	const struct pool pool = {
		.tasks = (size_t)jobs->len * run->request->repeat,
		.threads = run->request->options->kernel.jobs,
		.run = run_job,
		.data = run,
	};
	bool finished = pool_run(&pool, error);

	progress_done();
	return finished && first && !run->any_booted ? fail_to_boot(first->setup, error) : finished;
}

struct results *suite_run(const struct suite_request *request, GError **error)
{
	const struct kernel *kernel = request->kernel;
	g_autoptr(results) results = results_new();
	g_autoptr(suite_plan) plan = suite_plan_new(request->catalog, kernel, request->options,
						    request->slow, results, error);
	struct run_state run = { .request = request, .plan = plan, .results = results };

	if (!plan)
		return NULL;
	run.case_count =
		(size_t)(request->catalog->cases->len - results->cases->len) * request->repeat;
	if (!run_jobs(&run, error))
		return NULL;
	results->kernel = (struct kernel_identity){
		.name = g_strdup(kernel->name),
		.release = g_strdup(kernel->release),
		.arch = g_strdup(kernel->arch->name),
		.profile = g_strdup(kernel->profile),
		.id = g_strdup(kernel->id),
		.config_sha256 =
			g_compute_checksum_for_string(G_CHECKSUM_SHA256, plan->config_text, -1),
	};
	results_sort(results);
	return g_steal_pointer(&results);
}
