// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/check/check.h"

#include <string.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/progress.h"
#include "scripts/lib/lab/plug.h"
#include "scripts/tools/check/guests.h"
#include "scripts/tools/check/submission.h"

#define USUAL_TIMEOUT_S 15
#define KASAN_TIMEOUT_S 60

struct batch {
	const struct kernel *kernel;
	const struct options *options;
	const struct check_request *request;
	struct guests *guests;
	struct module_options build_options;
	GPtrArray *companions; /* the builds of -m */

	GMutex lock; /* of the rest */
	GError *error; /* the first that stops the whole batch */
	const char *activity;
	unsigned int done;
	unsigned int total;
};

/* A submission to build. */
struct build_task {
	const char *argument;
	struct submission *submission;
	GError *error;
};

/* One of its modules to check. */
struct check_task {
	const struct batch *batch;
	const struct submission *submission;
	const struct ko *module;
	struct checked *result;
	struct lab *lab; /* of the current guest */
};

static bool is_stopped(struct batch *batch)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&batch->lock);

	return batch->error;
}

/* Takes over @error, which may be NULL. */
static void finish_task(struct batch *batch, GError *error)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&batch->lock);

	if (error)
		g_propagate_error(batch->error ? NULL : &batch->error, error);
	progress_update("%s %u of %u", batch->activity, ++batch->done, batch->total);
}

static void run_tasks(struct batch *batch, const char *activity, GFunc work, GArray *tasks)
{
	GThreadPool *pool =
		g_thread_pool_new(work, batch, (int)batch->options->kernel.jobs, TRUE, NULL);

	batch->activity = activity;
	batch->done = 0;
	batch->total = tasks->len;
	for (size_t i = 0; i < tasks->len; i++)
		g_thread_pool_push(pool, tasks->data + i * g_array_get_element_size(tasks), NULL);
	g_thread_pool_free(pool, FALSE, TRUE);
	progress_done();
}

/* Among others, a folder that is no module is one more bad submission. Alone, it is a mistake. */
static bool stops_batch(const struct batch *batch, const struct build_task *task)
{
	enum status status = error_status(task->error);

	return status == STATUS_UNTESTABLE ||
	       (status == STATUS_USAGE &&
		(batch->total == 1 || !g_file_test(task->argument, G_FILE_TEST_EXISTS)));
}

/* What only the script may load. */
static bool add_companions(const struct batch *batch, struct submission *submission, GError **error)
{
	const char *script = batch->request->script_text;

	for (guint i = 0; i < batch->companions->len; i++) {
		const struct module_build *companion = batch->companions->pdata[i];

		for (guint j = 0; j < companion->files->len; j++)
			if (!check_submission_add(submission, companion->files->pdata[j], error))
				return false;
	}
	return !script || check_submission_add_mentioned(submission, script, error);
}

static void build(void *data, void *user_data)
{
	struct build_task *task = data;
	struct batch *batch = user_data;

	if (is_stopped(batch))
		return;
	task->submission = check_submission_open(batch->kernel, task->argument,
						 &batch->build_options, &task->error);
	if (task->submission && !add_companions(batch, task->submission, &task->error))
		g_clear_pointer(&task->submission, check_submission_close);
	finish_task(batch,
		    task->error && stops_batch(batch, task) ? g_steal_pointer(&task->error) : NULL);
}

static struct vm *boot(const struct life *life, enum life_guest kind, GError **error)
{
	struct check_task *task = life->data;
	g_autofree char *demo_firmware = fs_data_path("modules/demo/firmware");
	g_autoptr(fileset) firmware = fileset_new();
	g_autoptr(vm) guest = NULL;

	lab_free(task->lab);
	task->lab = check_guests_lab(task->batch->guests, kind,
				     (const char *const *)life->files->pdata, error);
	guest = task->lab ? lab_boot(task->lab, error) : NULL;
	if (!guest || !fileset_add_tree(firmware, "/lib/firmware", demo_firmware, error))
		return NULL;
	if (!check_submission_add_firmware(task->submission, firmware, error))
		return NULL;
	if (!vm_send(guest, firmware, error))
		return NULL;
	return g_steal_pointer(&guest);
}

static GPtrArray *siblings_of(const struct check_task *task)
{
	const GPtrArray *modules = task->submission->modules;
	GPtrArray *siblings = g_ptr_array_new();

	for (guint i = 0; i < modules->len; i++)
		if (modules->pdata[i] != task->module)
			g_ptr_array_add(siblings, modules->pdata[i]);
	return siblings;
}

static bool check_life(struct check_task *task, GError **error)
{
	const struct batch *batch = task->batch;
	const struct submission *submission = task->submission;
	g_autoptr(GPtrArray) files = check_submission_files(submission);
	g_autoptr(GPtrArray) siblings = siblings_of(task);
	unsigned int usual_timeout_s = kernel_option(batch->kernel, "KASAN") ? KASAN_TIMEOUT_S :
									       USUAL_TIMEOUT_S;
	const struct subject subject = {
		.kernel = batch->kernel,
		.ko = task->module,
		.siblings = siblings,
		.source_dir = submission->build->entry ? submission->dir : NULL,
		.params = batch->request->params,
		.result = task->result,
	};
	const struct life life = {
		.subject = &subject,
		.files = files,
		/* A script is written for a folder as a whole, so its providers do without. */
		.script = check_submission_uses(submission, task->module) ?
				  NULL :
				  batch->request->script_text,
		.device_ids = check_guests_device_ids(batch->guests),
		.append = batch->options->append,
		.timeout_s = options_timeout(batch->options, usual_timeout_s),
		.boot = boot,
		.on_request = lab_plug_request,
		.data = task,
	};

	if (!check_life_check(&life, error))
		return false;
	/* Damaged headers can give a module that builds and does not load. */
	if (check_result_find(task->result, BUG_LOAD_REFUSED) ||
	    check_result_find(task->result, BUG_DEPENDENCY_FAILED))
		return kernel_verify(batch->kernel, error);
	return true;
}

/* The first group of the first match of @pattern in @text, or NULL. */
static char *find_in_lines(const char *text, const char *pattern)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* An error in one of the kernel's headers is followed by a note on where the module caused it. */
static void add_failure(struct checked *result, enum bug bug, const char *text)
{
	g_autofree char *first_error = find_in_lines(text, ":\\d+: (?:fatal )?error: (.*)");
	const char *rest = strchrnul(text, '\n');
	const char *from_error = first_error ? strstr(text, first_error) : NULL;
	g_autofree char *note = find_in_lines(text, "^note: (the sandbox .*)");
	struct finding *finding;

	/* It comes last, where long evidence would be cut off. */
	if (note)
		check_result_note(result, note);
	finding = check_result_add(result, bug, "%.*s%s%s", (int)(rest - text), text,
				   first_error ? " " : "", first_error ?: "");
	while (from_error && from_error > text && from_error[-1] != '\n')
		from_error--;
	if (from_error)
		finding->location = find_in_lines(
			from_error,
			"^(?!include/|arch/)(.+?:\\d+):\\d+: (fatal error|error|note):");
	/* After a colon comes what a program said. Otherwise the second line is the cure. */
	if (*rest && rest > text && rest[-1] == ':')
		check_finding_add_evidence(finding, "%s", rest + 1);
	else if (*rest)
		check_finding_set_fix(finding, rest + 1);
}

static void check(void *data, void *user_data)
{
	struct check_task *task = data;
	gint64 start = g_get_monotonic_time();
	GError *error = NULL;

	if (!task->module || is_stopped(user_data))
		return;
	/* Damage to the guest is that submission's fault, and must not stop the others. */
	if (!check_life(task, &error) && g_error_matches(error, MODLAB_ERROR, STATUS_FAILED)) {
		add_failure(task->result, BUG_UNCHECKABLE, error->message);
		g_clear_error(&error);
	}
	lab_free(task->lab);
	task->result->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
	finish_task(user_data, error);
}

static void plan_checks(const struct batch *batch, const struct build_task *built, GArray *tasks)
{
	const struct submission *submission = built->submission;
	struct check_task task = { .batch = batch, .submission = submission };

	if (built->error) {
		task.result = check_result_new(built->argument, NULL);
		add_failure(task.result,
			    ko_is_module_path(built->argument) ? BUG_LOAD_REFUSED :
								 BUG_BUILD_FAILED,
			    built->error->message);
		g_array_append_val(tasks, task);
	}
	for (guint i = 0; submission && i < submission->modules->len; i++) {
		task.module = submission->modules->pdata[i];
		task.result = check_result_new(built->argument, task.module->name);
		task.result->build_log = modbuild_messages(submission->build, task.module->path);
		g_array_append_val(tasks, task);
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
	g_autoptr(GArray) builds = g_array_new(FALSE, FALSE, sizeof(struct build_task));
	g_autoptr(GArray) checks = g_array_new(FALSE, FALSE, sizeof(struct check_task));
	struct batch batch = { .kernel = kernel, .options = options, .request = request };
	g_autoptr(GPtrArray) companions = NULL;
	g_autoptr(check_guests) guests = NULL;

	g_array_set_clear_func(builds, clear_build_task);
	for (const char *const *module = request->modules; *module; module++)
		g_array_append_vals(builds, &(struct build_task){ .argument = *module }, 1);
	batch.build_options.sandbox = !request->no_sandbox;
	batch.build_options.jobs = MAX(1, options->kernel.jobs / MAX(1, builds->len));
	batch.companions = companions =
		modbuild_all(kernel, options->modules, &batch.build_options, error);
	if (!companions)
		return NULL;
	run_tasks(&batch, "built", build, builds);

	if (!batch.error)
		batch.guests = guests =
			check_guests_new(kernel, options, request->devices, &batch.error);
	for (guint i = 0; guests && i < builds->len; i++)
		plan_checks(&batch, &g_array_index(builds, struct build_task, i), checks);
	for (guint i = 0; i < checks->len; i++)
		g_ptr_array_add(results, g_array_index(checks, struct check_task, i).result);
	run_tasks(&batch, "checked", check, checks);

	if (!batch.error)
		return g_steal_pointer(&results);
	g_propagate_error(error, batch.error);
	return NULL;
}
