// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/base/process.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scripts/lib/base/text.h"

#define QUOTED_LINES 20

void process_result_clear(struct process_result *result)
{
	if (result->out)
		g_string_free(result->out, TRUE);
	if (result->err)
		g_string_free(result->err, TRUE);
	*result = (struct process_result){};
}

char *process_find(const char *program, GError **error)
{
	static const char *const system_dirs[] = { "/usr/sbin", "/sbin" };
	char *path = g_find_program_in_path(program);

	for (size_t i = 0; !path && i < G_N_ELEMENTS(system_dirs); i++) {
		g_autofree char *candidate = g_build_filename(system_dirs[i], program, NULL);

		path = g_find_program_in_path(candidate);
	}
	if (!path)
		fail(error, STATUS_UNTESTABLE,
		     "%s is not installed\nInstall it; `make setup` in modlab's source does so.",
		     program);
	return path;
}

void process_die_with_parent(void *signal_number)
{
	prctl(PR_SET_PDEATHSIG, GPOINTER_TO_INT(signal_number));
	signal(SIGPIPE, SIG_DFL);
}

int process_status(int wait_status)
{
	return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

/* A program with limits gets a process group, so that all of it can be stopped. */
static bool is_limited(const struct process *process)
{
	return process->timeout_s || process->output_limit;
}

static void set_up_child(void *data)
{
	const struct process *process = data;

	/* make passes SIGTERM on to its jobs, which it could not do with SIGKILL. */
	process_die_with_parent(GINT_TO_POINTER(SIGTERM));
	if (is_limited(process))
		setpgid(0, 0);
	if (process->merge_stderr)
		dup2(STDOUT_FILENO, STDERR_FILENO);
}

static char **environment_with(const char *const *changes)
{
	/* If make started us, its options and variables are not meant for a make that we start. */
	char **env = g_environ_unsetenv(g_get_environ(), "MAKEFLAGS");

	for (; changes && *changes; changes++) {
		g_auto(GStrv) parts = g_strsplit(*changes, "=", 2);

		env = parts[1] ? g_environ_setenv(env, parts[0], parts[1], TRUE) :
				 g_environ_unsetenv(env, parts[0]);
	}
	return env;
}

/* Appends what @stream has ready to @text, and closes the stream at its end. */
static void drain(struct pollfd *stream, GString *text)
{
	char buffer[65536];
	ssize_t size;

	if (!stream->revents)
		return;
	size = TEMP_FAILURE_RETRY(read(stream->fd, buffer, sizeof(buffer)));
	if (size > 0) {
		g_string_append_len(text, buffer, size);
	} else {
		close(stream->fd);
		stream->fd = -1;
	}
}

/* Reports the complete lines from offset @start on, and returns where the next one starts. */
static size_t report_lines(const struct process *process, GString *out, size_t start)
{
	char *end;

	while (process->on_line && (end = memchr(out->str + start, '\n', out->len - start))) {
		*end = '\0';
		process->on_line(out->str + start, process->data);
		*end = '\n';
		start = end + 1 - out->str;
	}
	return start;
}

static bool has_ended(GPid pid)
{
	siginfo_t info = {};

	return waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) || info.si_pid;
}

static void collect(const struct process *process, GPid pid, struct pollfd streams[2],
		    struct process_result *result)
{
	gint64 deadline = g_get_monotonic_time() + (gint64)process->timeout_s * G_USEC_PER_SEC;
	size_t limit = process->output_limit ?: PROCESS_OUTPUT_LIMIT;
	size_t next_line = 0;

	while (!result->flooded) {
		gint64 left_ms = (deadline - g_get_monotonic_time()) / 1000;
		bool mute = streams[0].fd < 0 && streams[1].fd < 0;

		/* The time limit still holds after a program has closed its output. */
		if (mute && (!process->timeout_s || has_ended(pid)))
			return;
		result->timed_out = process->timeout_s && left_ms <= 0;
		if (result->timed_out)
			return;
		if (poll(streams, 2,
			 process->timeout_s ? (int)MIN(left_ms, mute ? 1 : INT_MAX) : -1) <= 0)
			continue;
		drain(&streams[0], result->out);
		drain(&streams[1], result->err);
		next_line = report_lines(process, result->out, next_line);
		result->flooded = MAX(result->out->len, result->err->len) > limit;
	}
}

bool process_run(const struct process *process, struct process_result *result, GError **error)
{
	struct pollfd streams[] = { { .events = POLLIN }, { .events = POLLIN } };
	g_autofree char *program = process_find(process->argv[0], error);
	g_auto(GStrv) argv = g_strdupv((char **)process->argv);
	g_auto(GStrv) env = environment_with(process->env);
	int wait_status = 0;
	GPid pid;

	process_result_clear(result);
	if (!program)
		return false;
	g_free(argv[0]);
	argv[0] = g_steal_pointer(&program);
	if (!g_spawn_async_with_pipes(process->cwd, argv, env,
				      G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES,
				      set_up_child, (void *)process, &pid, NULL, &streams[0].fd,
				      &streams[1].fd, error))
		return false;

	result->out = g_string_new(NULL);
	result->err = g_string_new(NULL);
	collect(process, pid, streams, result);
	if (result->timed_out || result->flooded)
		kill(is_limited(process) ? -pid : pid, SIGKILL);
	for (size_t i = 0; i < G_N_ELEMENTS(streams); i++)
		if (streams[i].fd >= 0)
			close(streams[i].fd);
	TEMP_FAILURE_RETRY(waitpid(pid, &wait_status, 0));
	result->status = process_status(wait_status);
	return true;
}

bool process_check(const struct process *process, char **out, GError **error)
{
	g_auto(process_result) result = {};

	if (!process_run(process, &result, error))
		return false;
	if (result.status)
		return fail(error, STATUS_UNTESTABLE, "%s failed with status %d:\n%s",
			    process->argv[0], result.status,
			    text_last_lines(result.err->len ? result.err->str : result.out->str,
					    QUOTED_LINES));
	if (out)
		*out = g_string_free(g_steal_pointer(&result.out), FALSE);
	return true;
}
