// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/suite/batch.h"

#include <string.h>

#include "scripts/lib/base/process.h"
#include "scripts/lib/base/text.h"
#include "scripts/lib/lab/plug.h"
#include "scripts/lib/report/tap.h"
#include "scripts/tools/suite/setup.h"
#include "selftests/lib/layout.h"
#include "selftests/lib/splat.h"

/* The guest enforces each case's limit. Ours is for when it no longer can. */
#define GRACE_S 5

static unsigned int case_limit(const struct batch *batch, unsigned int index)
{
	return batch->timeout_s < 0 ? needs_timeout(&batch->cases[index]->needs, batch->kernel) :
				      (unsigned int)batch->timeout_s;
}

/* Replaces the verdict of a case, keeping what it printed. */
static struct case_result *overrule(const struct batch *batch, unsigned int index,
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

/* The first check that failed, or else the harness's last word. */
static char *reason_from_output(const char *output)
{
	const char *line = strstr(output, "Expected ") ?: text_last_lines(output, 1);

	line += strspn(line, "# ");
	return g_strndup(line, strcspn(line, "\n"));
}

static struct case_result *adopt(const struct test_case *test, struct tap_test *reported)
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

/* Takes the results that answer the cases in their order, and returns how many those are. */
static unsigned int adopt_results(const struct batch *batch, struct tap_block *tap)
{
	unsigned int count = 0;

	for (; tap->planned == batch->count && count < MIN(tap->tests->len, batch->count);
	     count++) {
		struct tap_test *reported = tap->tests->pdata[count];

		if (reported->number != count + 1 ||
		    !g_str_equal(reported->result->name, batch->cases[count]->needs.name))
			break;
		batch->results[count] = adopt(batch->cases[count], reported);
	}
	return count;
}

/*
 * Results are buffered, and may die with their program. The console does not lag, so its last
 * marker tells which case was running. Returns that case, and moves @console past the marker.
 */
static unsigned int find_culprit(const struct batch *batch, unsigned int answered,
				 const char **console)
{
	for (unsigned int i = batch->count; i-- && i + 1 >= answered;) {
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

/* "the kernel oopsed: BUG: kernel NULL pointer dereference, address: 0000000000000000" */
static char *describe_loss(enum vm_end end, const char *console)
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

static void judge_lost_guest(const struct batch *batch, unsigned int answered,
			     const struct vm_result *run, double silent_s)
{
	const char *console = run->console->str;
	unsigned int index = find_culprit(batch, answered, &console);
	const struct needs *needs = &batch->cases[index]->needs;
	const char *bug = needs_known_bug(needs, batch->kernel);
	bool stuck = run->end == VM_TIMEOUT || run->end == VM_HANG;
	bool foreseen = needs->crashes && strstr(console, needs->crashes);
	g_autofree char *warning = foreseen ? undeclared_warning(needs, console) : NULL;
	enum case_status status = stuck ? CASE_TIMEOUT : CASE_CRASH;
	g_autofree char *loss = warning ? g_strconcat("the kernel complained: ", warning, NULL) :
					  describe_loss(run->end, console);
	const char *reason = loss;
	struct case_result *result;

	/* The batch used up its time, but this case had not used up its own. */
	if (run->end == VM_TIMEOUT && answered && silent_s < case_limit(batch, index))
		return;

	if (warning) {
		status = CASE_FAIL;
	} else if (foreseen && bug) {
		status = CASE_XFAIL;
		reason = bug;
	} else if (foreseen && !needs->known_bug) {
		status = CASE_PASS;
		reason = NULL;
	}
	result = overrule(batch, index, status, reason);
	result->seconds = silent_s;
	g_free(result->log);
	result->log = *console ? text_printable(console, -1) : NULL;
}

/* After these the supervisor stops, since the kernel may not be as it was. */
static bool spoils(const struct case_result *result, int exit_status)
{
	return case_failed(result) || (result->status == CASE_XFAIL && exit_status == EXIT_XFAIL);
}

static bool judge_exit(const struct batch *batch, unsigned int answered,
		       const struct tap_block *tap, const struct vm_result *run)
{
	const char *console = run->console->str;
	g_autofree char *reason = NULL;
	struct case_result *result;

	if (answered && tap->tests->len > answered) {
		overrule(batch, answered - 1, CASE_ERROR,
			 "its program printed results out of turn");
		return false;
	}
	if (answered && spoils(batch->results[answered - 1], run->status))
		return false;
	if (answered == batch->count && (!run->status || run->status == EXIT_ALL_SKIPPED))
		return true;

	reason = g_strdup_printf("its program ended with status %d, and no verdict", run->status);
	result = overrule(batch, find_culprit(batch, answered, &console), CASE_ERROR,
			  tap->bailed_out ?: reason);
	if (!result->output && run->err->len)
		result->output = g_strdup(run->err->str);
	return false;
}

bool suite_batch_judge(const struct batch *batch, const struct vm_result *run, double silent_s)
{
	g_autoptr(tap_block) tap = tap_parse(run->out->str, run->out->len);
	unsigned int answered = adopt_results(batch, tap);

	if (run->end == VM_EXITED)
		return judge_exit(batch, answered, tap, run);
	judge_lost_guest(batch, answered, run, silent_s);
	return false;
}

struct transcript {
	GString *texts[3]; /* by file descriptor */
	struct vm *vm;
	bool may_plug;
	gint64 last_heard_us; /* by vm_time_us() */
	gint64 lost_before_us;
};

/* Only differences between its values have a meaning. */
static gint64 lost_time_us(const struct vm *vm)
{
	return g_get_monotonic_time() - vm_time_us(vm);
}

static int answer(struct vm *vm, char **words, GString *reply, void *data)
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

static void transcribe(int fd, const char *bytes, size_t size, void *data)
{
	struct transcript *transcript = data;

	/* Dropping the end loses results, which is noticed; dropping the start would not be. */
	if (transcript->texts[fd]->len < VM_TEXT_LIMIT)
		g_string_append_len(transcript->texts[fd], bytes, (gssize)size);
	transcript->last_heard_us = vm_time_us(transcript->vm);
}

/* Enough for any one case, and for as long again before it. */
static unsigned int batch_limit(const struct batch *batch)
{
	guint64 longest = 0;

	for (unsigned int i = 0; i < batch->count; i++)
		longest = MAX(longest, case_limit(batch, i));
	return longest ? MIN(longest * MIN(batch->count, 2) + GRACE_S, G_MAXINT) : 0;
}

static char **batch_argv(const struct batch *batch)
{
	g_autofree char *program = g_strconcat("./", batch->cases[0]->program->file, NULL);
	g_autoptr(GStrvBuilder) argv = g_strv_builder_new();

	g_strv_builder_add(argv, program);
	for (unsigned int i = 0; i < batch->count; i++)
		g_strv_builder_add(argv, batch->cases[i]->needs.name);
	return g_strv_builder_end(argv);
}

bool suite_batch_run(struct vm *vm, const struct batch *batch, GError **error)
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
		.last_heard_us = vm_time_us(vm),
		.lost_before_us = lost_time_us(vm),
	};
	g_auto(GStrv) argv = batch_argv(batch);
	const struct vm_command command = {
		.argv = (const char *const *)argv,
		.env = ARGV(ENV_GUEST "=1", batch->timeout_s < 0 ? NULL : limit),
		.cwd = cwd,
		.timeout_s = batch_limit(batch),
		.on_output = transcribe,
		.on_request = answer,
		.data = &transcript,
	};
	g_auto(vm_result) run = {};

	if (!vm_exec(vm, &command, &run) && run.end == VM_KILLED)
		return vm_fail(vm, &run, error);
	g_string_append_len(run.out, out->str, (gssize)out->len);
	g_string_append_len(run.err, err->str, (gssize)err->len);
	return suite_batch_judge(batch, &run,
				 (double)(vm_time_us(vm) - transcript.last_heard_us) /
					 G_USEC_PER_SEC);
}
