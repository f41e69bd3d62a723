// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/suite/run.h"

#include "scripts/lib/base/progress.h"
#include "scripts/tools/suite/batch.h"
#include "scripts/tools/suite/plan.h"
#include "selftests/lib/layout.h"

struct run {
	const struct run_request *request;
	const struct plan *plan;
	guint64 case_count;

	GMutex lock; /* for all below, and each setup's boot_failure */
	guint64 next_job;
	guint64 cases_done;
	guint64 cases_failed;
	double failing_s;
	struct results *results;
	bool any_booted;
	GError *first_boot_error;
	GError *fatal;
};

static void record(struct run *run, struct case_result *result)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&run->lock);

	run->cases_done++;
	run->cases_failed += case_failed(result);
	run->failing_s += case_failed(result) ? result->seconds : 0;
	results_add(run->results, result);
	progress_update("%" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT " cases, %" G_GUINT64_FORMAT
			" failed",
			run->cases_done, run->case_count, run->cases_failed);
}

/* Programs are sent after the restore, so that editing a test never costs a boot. */
static bool send_programs(struct vm *vm, const struct run *run, const GPtrArray *cases,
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

static void note_boot_failure(struct run *run, struct setup *setup, const GError *error)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&run->lock);

	if (!setup->boot_failure)
		setup->boot_failure = g_strdup(error->message);
	if (!run->first_boot_error)
		run->first_boot_error = g_error_copy(error);
	if (setup->plain && !run->any_booted && !run->fatal)
		run->fatal = g_error_copy(error);
}

static void abandon_run(struct run *run, const GError *error)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&run->lock);

	if (!run->fatal)
		run->fatal = g_error_copy(error);
}

/* On failure, the setup's boot_failure says why. */
static struct vm *start_guest(struct run *run, struct setup *setup, const GPtrArray *cases)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(vm) vm = NULL;
	bool hopeless;

	g_mutex_lock(&run->lock);
	hopeless = setup->boot_failure;
	g_mutex_unlock(&run->lock);
	if (hopeless)
		return NULL;

	vm = lab_boot(setup->lab, &error);
	if (!vm || !send_programs(vm, run, cases, &error)) {
		note_boot_failure(run, setup, error);
		return NULL;
	}
	g_mutex_lock(&run->lock);
	run->any_booted = true;
	g_mutex_unlock(&run->lock);
	return g_steal_pointer(&vm);
}

static bool out_of_patience(struct run *run)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&run->lock);

	return run->request->patience_s &&
	       run->failing_s >= (double)run->request->patience_s * run->request->repeat;
}

static void give_up(struct run *run, const GPtrArray *cases, enum case_status status,
		    const char *reason, const char *details)
{
	for (guint i = 0; i < cases->len; i++) {
		const struct test_case *test = cases->pdata[i];
		struct case_result *result = case_result_new(test->name, status, reason);

		result->output = g_strdup(details);
		record(run, result);
	}
}

/* Runs the first program's cases, and removes from @pending those that got a verdict. */
static bool run_next_program(struct run *run, struct vm *vm, GPtrArray *pending)
{
	const struct test_case *const *cases = (const struct test_case *const *)pending->pdata;
	g_autofree struct case_result **verdicts = g_new0(struct case_result *, pending->len);
	struct batch batch = {
		.cases = cases,
		.kernel = &run->plan->facts,
		.timeout_s = run->request->options->timeout_s,
		.results = verdicts,
	};
	g_autoptr(GError) error = NULL;
	bool fit;

	while (batch.count < pending->len && cases[batch.count]->program == cases[0]->program)
		batch.count++;
	fit = suite_batch_run(vm, &batch, &error);
	if (error) {
		abandon_run(run, error);
		g_ptr_array_set_size(pending, 0);
		return false;
	}
	for (guint i = batch.count; i--;) {
		if (!verdicts[i])
			continue;
		record(run, verdicts[i]);
		g_ptr_array_remove_index(pending, i);
	}
	return fit;
}

static void run_job(struct run *run, const struct job *job)
{
	g_autoptr(GPtrArray) pending = g_ptr_array_copy(job->cases, NULL, NULL);

	while (pending->len) {
		g_autoptr(vm) vm = NULL;
		bool fit = true;

		if (out_of_patience(run)) {
			g_autofree char *reason =
				g_strdup_printf("needs --keep-going: the failures so far took %u s",
						run->request->patience_s);

			give_up(run, pending, CASE_SKIP, reason, NULL);
			return;
		}
		vm = start_guest(run, job->setup, pending);
		if (!vm) {
			give_up(run, pending, CASE_ERROR, "its guest did not start",
				job->setup->boot_failure);
			return;
		}
		while (fit && pending->len)
			fit = run_next_program(run, vm, pending);
		if (run->request->coverage)
			suite_coverage_collect(run->request->coverage, vm);
	}
}

static const struct job *take_job(struct run *run)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&run->lock);
	const GPtrArray *jobs = run->plan->jobs;

	if (run->fatal || run->next_job == (guint64)jobs->len * run->request->repeat)
		return NULL;
	return jobs->pdata[run->next_job++ % jobs->len];
}

static void *work(void *data)
{
	for (const struct job *job; (job = take_job(data));)
		run_job(data, job);
	return NULL;
}

static void run_workers(struct run *run)
{
	guint64 job_count = (guint64)run->plan->jobs->len * run->request->repeat;
	unsigned int count = MIN(run->request->options->kernel.jobs, job_count);
	g_autofree GThread **workers = g_new(GThread *, count);

	for (unsigned int i = 0; i < count; i++)
		workers[i] = g_thread_new("guest", work, run);
	for (unsigned int i = 0; i < count; i++)
		g_thread_join(workers[i]);
	progress_done();
}

static void identify(struct kernel_identity *identity, const struct plan *plan)
{
	*identity = (struct kernel_identity){
		.name = g_strdup(plan->kernel->name),
		.release = g_strdup(plan->kernel->release),
		.arch = g_strdup(plan->kernel->arch->name),
		.profile = g_strdup(plan->kernel->profile),
		.id = g_strdup(plan->kernel->id),
		.config_sha256 =
			g_compute_checksum_for_string(G_CHECKSUM_SHA256, plan->config_text, -1),
	};
}

struct results *suite_run(const struct run_request *request, GError **error)
{
	g_autoptr(results) results = results_new();
	g_autoptr(plan) plan = suite_plan_new(request->catalog, request->kernel, request->options,
					      request->slow, results, error);
	struct run run = { .request = request, .plan = plan, .results = results };
	g_autoptr(GError) boot_error = NULL;

	if (!plan)
		return NULL;
	run.case_count =
		(guint64)(request->catalog->cases->len - results->cases->len) * request->repeat;
	g_mutex_init(&run.lock);
	run_workers(&run);
	g_mutex_clear(&run.lock);

	boot_error = run.first_boot_error;
	if (run.fatal || (boot_error && !run.any_booted)) {
		g_propagate_error(error, run.fatal ?: g_steal_pointer(&boot_error));
		fail_as(error, STATUS_UNTESTABLE);
		return NULL;
	}
	identify(&results->kernel, plan);
	results_sort(results);
	return g_steal_pointer(&results);
}
