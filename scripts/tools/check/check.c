// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/check/check.h"

#include "scripts/lib/base/pool.h"
#include "scripts/tools/check/lifecycle.h"

#define USUAL_TIMEOUT_S 15
#define KASAN_TIMEOUT_S 60

/* One argument to build. Afterwards it has either a submission or an error. */
struct build_task {
	struct submission *submission;
	GError *error;
};

/* One module to check. */
struct check_task {
	const struct submission *submission;
	const struct ko *module;
	struct check_result *result;
};

struct batch {
	const struct kernel *kernel;
	const struct options *options;
	const struct check_request *request;
	struct module_options build_options;
	GPtrArray *extra_builds; /* of struct module_build: the modules that were given with -m */
	GArray *builds; /* of struct build_task, one for each of request->modules */
	GArray *checks; /* of struct check_task */
	struct check_guests *guests;
};

/* A folder without a module is a usage error, unless it is one of several submissions. */
static bool stops_batch(const struct batch *batch, const char *argument, const GError *error)
{
	if (error_status(error) == STATUS_USAGE)
		return batch->builds->len == 1 || !g_file_test(argument, G_FILE_TEST_EXISTS);
	return error_status(error) == STATUS_UNTESTABLE;
}

/* Adds the modules that are not checked themselves, but that the script may load. */
static bool add_extra_modules(const struct batch *batch, struct submission *submission,
			      GError **error)
{
	const char *script = batch->request->script_text;

	if (!check_submission_add_builds(submission, batch->extra_builds, error))
		return false;
	return !script || check_submission_add_mentioned(submission, script, error);
}

static bool build_one(size_t number, void *data, GError **error)
{
	const struct batch *batch = data;
	struct build_task *task = &g_array_index(batch->builds, struct build_task, number);
	const char *argument = batch->request->modules[number];

	task->submission =
		check_submission_open(batch->kernel, argument, &batch->build_options, &task->error);
	if (task->submission && !add_extra_modules(batch, task->submission, &task->error))
		g_clear_pointer(&task->submission, check_submission_close);
	if (!task->error || !stops_batch(batch, argument, task->error))
		return true;
	g_propagate_error(error, g_steal_pointer(&task->error));
	return false;
}

static bool check_in_guests(const struct batch *batch, const struct check_task *task,
			    GError **error)
{
	const struct submission *submission = task->submission;
	g_auto(args) files = check_submission_files(submission);
	bool has_kasan = kernel_option(batch->kernel, "KASAN");
	/* A script tests a whole folder, so it does not run for a module that another one uses. */
	bool is_provider = check_submission_uses(submission, task->module);
	const struct tested_module tested = {
		.kernel = batch->kernel,
		.ko = task->module,
		.folder = submission->modules,
		.source_dir = submission->build->entry ? submission->dir : NULL,
		.params = batch->request->params,
		.result = task->result,
	};
	const struct check_plan plan = {
		.tested = &tested,
		.submission = submission,
		.guests = batch->guests,
		.files = &files,
		.script = is_provider ? NULL : batch->request->script_text,
		.timeout_s = options_timeout(batch->options,
					     has_kasan ? KASAN_TIMEOUT_S : USUAL_TIMEOUT_S),
	};

	if (!check_lifecycle(&plan, error))
		return false;
	/* Damaged kernel headers can produce a module that builds but does not load. */
	if (check_result_find(task->result, BUG_LOAD_REFUSED) ||
	    check_result_find(task->result, BUG_DEPENDENCY_FAILED))
		return kernel_verify(batch->kernel, error);
	return true;
}

static bool check_one(size_t number, void *data, GError **error)
{
	const struct batch *batch = data;
	const struct check_task *task = &g_array_index(batch->checks, struct check_task, number);
	gint64 start = g_get_monotonic_time();
	g_autoptr(GError) failure = NULL;
	bool ok = check_in_guests(batch, task, &failure);

	task->result->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
	if (ok)
		return true;
	if (!g_error_matches(failure, MODLAB_ERROR, STATUS_FAILED)) {
		g_propagate_error(error, g_steal_pointer(&failure));
		return false;
	}
	/* The module has damaged its guest, which must not stop the check of the other modules. */
	check_result_add_error(task->result, BUG_UNCHECKABLE, failure->message);
	return true;
}

/* Adds a result and a task for each module of one argument, or a finding if it did not build. */
static void plan_checks(const struct batch *batch, size_t number, GPtrArray *results)
{
	const struct build_task *built = &g_array_index(batch->builds, struct build_task, number);
	const char *argument = batch->request->modules[number];
	struct check_task task = { .submission = built->submission };

	if (built->error) {
		task.result = check_result_new(argument, NULL);
		check_result_add_error(task.result,
				       ko_is_module_path(argument) ? BUG_LOAD_REFUSED :
								     BUG_BUILD_FAILED,
				       built->error->message);
		g_ptr_array_add(results, task.result);
		return;
	}
	for (guint i = 0; i < task.submission->modules->len; i++) {
		task.module = task.submission->modules->pdata[i];
		task.result = check_result_new(argument, task.module->name);
		task.result->build_log =
			modbuild_messages(task.submission->build, task.module->path);
		g_ptr_array_add(results, task.result);
		g_array_append_val(batch->checks, task);
	}
}

static void clear_build_task(void *data)
{
	struct build_task *task = data;

	check_submission_close(task->submission);
	g_clear_error(&task->error);
}

GPtrArray *check_modules(const struct kernel *kernel, const struct options *options,
			 const struct check_request *request, GError **error)
{
	g_autoptr(GPtrArray)
		results = g_ptr_array_new_with_free_func((GDestroyNotify)check_result_free);
	g_autoptr(GArray) builds = g_array_new(FALSE, TRUE, sizeof(struct build_task));
	g_autoptr(GArray) checks = g_array_new(FALSE, FALSE, sizeof(struct check_task));
	struct batch batch = { .kernel = kernel,
			       .options = options,
			       .request = request,
			       .builds = builds,
			       .checks = checks };
	struct pool pool = { .threads = options->kernel.jobs,
			     .run = build_one,
			     .data = &batch,
			     .activity = "built" };
	g_autoptr(GPtrArray) extra_builds = NULL;
	g_autoptr(check_guests) guests = NULL;

	while (request->modules[pool.tasks])
		pool.tasks++;
	g_array_set_clear_func(g_array_set_size(builds, pool.tasks), clear_build_task);
	batch.build_options.sandbox = !request->no_sandbox;
	batch.build_options.jobs = MAX(1, options->kernel.jobs / MAX(1, builds->len));
	batch.extra_builds = extra_builds =
		modbuild_all(kernel, options->modules, &batch.build_options, error);
	if (!extra_builds || !pool_run(&pool, error))
		return NULL;

	batch.guests = guests = check_guests_new(kernel, options, request->devices, error);
	if (!guests)
		return NULL;
	for (guint i = 0; i < builds->len; i++)
		plan_checks(&batch, i, results);
	pool.tasks = checks->len;
	pool.run = check_one;
	pool.activity = "checked";
	return pool_run(&pool, error) ? g_steal_pointer(&results) : NULL;
}
