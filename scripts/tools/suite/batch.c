// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/suite/batch.h"

#include <string.h>

#include "scripts/lib/base/args.h"
#include "scripts/lib/base/text.h"
#include "scripts/lib/lab/plug.h"
#include "scripts/lib/report/tap.h"
#include "scripts/tools/suite/setup.h"
#include "selftests/lib/layout.h"
#include "selftests/lib/splat.h"

/* The guest enforces each time limit. The host waits this much longer, in case the guest hangs. */
#define GRACE_S 5

/* The test programs print these prefixes, and the TAP parser must look for the same ones. */
static_assert(
	!__builtin_strcmp(LOG_PREFIX OUTPUT_PREFIX TIME_PREFIX PROGRAM_SUFFIX,
			  TAP_LOG_PREFIX TAP_OUTPUT_PREFIX TAP_TIME_PREFIX TAP_PROGRAM_SUFFIX));

static unsigned int case_limit(const struct case_batch *batch, unsigned int index)
{
	return batch->timeout_s < 0 ? needs_timeout(&batch->cases[index]->needs, batch->kernel) :
				      (unsigned int)batch->timeout_s;
}

/* Replaces the verdict of a case, keeping what it printed. */
static struct case_result *replace_result(const struct case_batch *batch, unsigned int index,
					  enum case_status status, const char *reason)
{
	struct case_result *result = case_result_new(batch->cases[index]->name, status, reason);
	struct case_result *old = batch->results[index];

	if (old) {
		result->output = g_steal_pointer(&old->output);
		result->log = g_steal_pointer(&old->log);
		result->seconds = old->seconds;
		case_result_free(old);
	}
	batch->results[index] = result;
	return result;
}

/* Returns the message of the first failed check, or else the last line of @output. */
static char *reason_from_output(const char *output)
{
	const char *line = strstr(output, "Expected ") ?: text_last_lines(output, 1);

	line += strspn(line, "# ");
	return g_strndup(line, strcspn(line, "\n"));
}

static struct case_result *take_result(const struct test_case *test, struct tap_test *reported)
{
	struct case_result *result = g_steal_pointer(&reported->result);
	g_autofree char *marker = g_strconcat(CASE_MARKER, test->needs.name, "\n", NULL);
	char *marked = result->log ? strstr(result->log, marker) : NULL;

	g_free(result->name);
	result->name = g_strdup(test->name);
	if (marked)
		memmove(marked, marked + strlen(marker), strlen(marked + strlen(marker)) + 1);
	if (result->log && !*result->log)
		g_clear_pointer(&result->log, g_free);
	if (!result->reason && result->output && case_failed(result))
		result->reason = reason_from_output(result->output);
	return result;
}

/* Takes results from @tap for as long as they match the batch's cases. Returns how many it took. */
static unsigned int take_results(const struct case_batch *batch, struct tap_block *tap)
{
	unsigned int count = 0;

	for (; tap->planned == batch->count && count < MIN(tap->tests->len, batch->count);
	     count++) {
		struct tap_test *reported = tap->tests->pdata[count];

		if (reported->number != count + 1 ||
		    !g_str_equal(reported->result->name, batch->cases[count]->needs.name))
			break;
		batch->results[count] = take_result(batch->cases[count], reported);
	}
	return count;
}

/*
 * Returns the index of the case that was running last, and moves @console past its marker. The
 * results cannot tell, because the program buffers them and loses them when it dies.
 */
static unsigned int find_last_started(const struct case_batch *batch, unsigned int answered,
				      const char **console)
{
	for (int i = (int)batch->count - 1; i >= MAX((int)answered - 1, 0); i--) {
		g_autofree char *marker =
			g_strconcat(CASE_MARKER, batch->cases[i]->needs.name, NULL);

		for (const char *at = *console; (at = strstr(at, marker));) {
			at += strlen(marker);
			if (*at == '\r' || *at == '\n') {
				*console = at + strspn(at, "\r\n");
				return i;
			}
		}
	}
	return MIN(answered, batch->count - 1);
}

/* Returns a text such as "the kernel oopsed: BUG: kernel NULL pointer dereference". */
static char *describe_crash(enum vm_end end, const char *console)
{
	struct splat splat;

	if ((end != VM_OOPS && end != VM_PANIC) || !splat_find(console, SPLAT_CRASH, &splat))
		return g_strdup(vm_end_text(end));
	return g_strdup_printf("%s: %.*s", vm_end_text(end), splat.title_length, splat.title);
}

/* Returns the title of the first warning that the case has not declared, or NULL. */
static char *undeclared_warning(const struct needs *needs, const char *console)
{
	splat_for_each(splat, console, SPLAT_COMPLAINT) {
		if (!needs_piece_in(needs->crashes, splat.start, splat.end) &&
		    !needs_piece_in(needs->warns, splat.start, splat.end))
			return g_strndup(splat.title, splat.title_length);
	}
	return NULL;
}

static void judge_lost_guest(const struct case_batch *batch, unsigned int answered,
			     const struct vm_result *run, double silent_s)
{
	const char *console = run->console->str;
	unsigned int index = find_last_started(batch, answered, &console);
	const struct needs *needs = &batch->cases[index]->needs;
	const char *bug = needs_known_bug(needs, batch->kernel);
	bool stuck = run->end == VM_TIMEOUT || run->end == VM_HANG;
	bool crash_declared = needs->crashes && strstr(console, needs->crashes);
	g_autofree char *warning = crash_declared ? undeclared_warning(needs, console) : NULL;
	enum case_status status = stuck ? CASE_TIMEOUT : CASE_CRASH;
	g_autofree char *description =
		warning ? g_strconcat("the kernel complained: ", warning, NULL) :
			  describe_crash(run->end, console);
	const char *reason = description;
	struct case_result *result;

	/* The whole batch reached its time limit, but this case did not. It will be run again. */
	if (run->end == VM_TIMEOUT && answered && silent_s < case_limit(batch, index))
		return;

	if (warning) {
		status = CASE_FAIL;
	} else if (crash_declared && bug) {
		status = CASE_XFAIL;
		reason = bug;
	} else if (crash_declared && !needs->known_bug) {
		status = CASE_PASS;
		reason = NULL;
	}
	result = replace_result(batch, index, status, reason);
	result->seconds = silent_s;
	g_free(result->log);
	result->log = *console ? text_printable(console, -1) : NULL;
}

/* The test program stops after such a result, because the case may have changed the kernel. */
static bool leaves_kernel_dirty(const struct case_result *result, int exit_status)
{
	return case_failed(result) || (result->status == CASE_XFAIL && exit_status == EXIT_XFAIL);
}

static bool judge_exit(const struct case_batch *batch, unsigned int answered,
		       const struct tap_block *tap, const struct vm_result *run)
{
	const char *console = run->console->str;
	g_autofree char *reason = NULL;
	struct case_result *result;

	if (answered && tap->tests->len > answered) {
		replace_result(batch, answered - 1, CASE_ERROR,
			       "its program printed results in the wrong order");
		return false;
	}
	if (answered && leaves_kernel_dirty(batch->results[answered - 1], run->status))
		return false;
	if (answered == batch->count && (!run->status || run->status == EXIT_ALL_SKIPPED))
		return true;

	reason = g_strdup_printf("its program exited with status %d and gave no verdict",
				 run->status);
	result = replace_result(batch, find_last_started(batch, answered, &console), CASE_ERROR,
				tap->bailed_out ?: reason);
	if (!result->output && run->err->len)
		result->output = g_strdup(run->err->str);
	return false;
}

bool suite_batch_judge(const struct case_batch *batch, const struct vm_result *run, double silent_s)
{
	g_autoptr(tap_block) tap = tap_parse(run->out->str, run->out->len);
	unsigned int answered = take_results(batch, tap);

	if (run->end == VM_EXITED)
		return judge_exit(batch, answered, tap, run);
	judge_lost_guest(batch, answered, run, silent_s);
	return false;
}

/* The state of the callbacks while the test program runs. */
struct transcript {
	GString *texts[3]; /* indexed by file descriptor */
	struct vm *vm;
	bool may_plug;
	gint64 last_output_us; /* a value of vm_time_us() */
	gint64 lost_before_us;
};

/* The difference of two results is the time for which the host stalled the guest between them. */
static gint64 lost_time_us(const struct vm *vm)
{
	return g_get_monotonic_time() - vm_time_us(vm);
}

static int answer_request(struct vm *vm, char **words, GString *reply, void *data)
{
	const struct transcript *transcript = data;

	if (!g_strcmp0(words[0], REQUEST_LOST_TIME)) {
		g_string_append_printf(reply, "%" G_GINT64_FORMAT "\n",
				       MAX(lost_time_us(vm) - transcript->lost_before_us, 0) /
					       1000);
		return 0;
	}
	if (transcript->may_plug)
		return lab_plug_request(vm, words, reply, NULL);
	g_string_append(reply, "A case that plugs devices must declare .hotplug.\n");
	return STATUS_USAGE;
}

static void store_output(int fd, const char *bytes, size_t size, void *data)
{
	struct transcript *transcript = data;

	/* Drop the end of a long output, not its start: the missing results are then noticed. */
	if (transcript->texts[fd]->len < VM_TEXT_LIMIT)
		g_string_append_len(transcript->texts[fd], bytes, (gssize)size);
	transcript->last_output_us = vm_time_us(transcript->vm);
}

/* Allows twice the longest limit of a case: once for that case, and once for the earlier ones. */
static unsigned int batch_limit(const struct case_batch *batch)
{
	guint64 longest = 0;

	for (unsigned int i = 0; i < batch->count; i++)
		longest = MAX(longest, case_limit(batch, i));
	return longest ? MIN(longest * MIN(batch->count, 2) + GRACE_S, G_MAXINT) : 0;
}

bool suite_batch_run(struct vm *vm, const struct case_batch *batch, GError **error)
{
	const struct test_case *first = batch->cases[0];
	g_autofree char *cwd = g_build_filename(GUEST_SUITE_DIR, first->program->collection, NULL);
	g_autofree char *limit = g_strdup_printf(ENV_TIMEOUT "=%d", batch->timeout_s);
	g_autoptr(GString) out = g_string_new(NULL);
	g_autoptr(GString) err = g_string_new(NULL);
	struct transcript transcript = {
		.texts = { NULL, out, err },
		.vm = vm,
		.may_plug = first->needs.hotplug,
		.last_output_us = vm_time_us(vm),
		.lost_before_us = lost_time_us(vm),
	};
	struct vm_command command = {
		.env = ARGV(ENV_GUEST "=1", batch->timeout_s < 0 ? NULL : limit),
		.cwd = cwd,
		.timeout_s = batch_limit(batch),
		.on_output = store_output,
		.on_request = answer_request,
		.data = &transcript,
	};
	g_auto(vm_result) run = {};
	g_auto(args) argv = {};

	args_add_printf(&argv, "./%s", first->program->file);
	for (unsigned int i = 0; i < batch->count; i++)
		args_add(&argv, batch->cases[i]->needs.name);
	command.argv = argv.words;
	if (!vm_exec(vm, &command, &run) && run.end == VM_KILLED)
		return vm_fail(vm, &run, error);
	g_string_append_len(run.out, out->str, (gssize)out->len);
	g_string_append_len(run.err, err->str, (gssize)err->len);
	return suite_batch_judge(batch, &run,
				 (double)(vm_time_us(vm) - transcript.last_output_us) /
					 G_USEC_PER_SEC);
}
