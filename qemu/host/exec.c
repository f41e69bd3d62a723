// SPDX-License-Identifier: GPL-2.0
/* What a running guest can be asked to do: take files, and run commands. */
#include "qemu/host/machine.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "qemu/host/tty.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/base/text.h"

#define SHELL_TIMEOUT_S 120
#define END_OF_FILE_KEY "\x04"

static const char *const base_environment[] = {
	"PATH=/sbin:/usr/sbin:/bin:/usr/bin",
	"HOME=/root",
	NULL,
};

static void flush(struct vm *vm)
{
	while (vm->output->len >= FRAME_CHUNK && !vm->end)
		vm_link_step(vm, -1, HEARTBEAT_MS);
}

static bool send_file(struct vm *vm, const struct fileset_file *file, GError **error)
{
	g_autoptr(GBytes) content = fileset_content(file, error);
	g_autoptr(GString) header = g_string_new(NULL);
	uint32_t mode = file->mode;
	const char *data;
	size_t size;

	if (!content)
		return false;
	data = g_bytes_get_data(content, &size);
	g_string_append_len(header, (const char *)&mode, sizeof(mode));
	g_string_append_len(header, file->path, (gssize)strlen(file->path) + 1);
	if (S_ISLNK(mode))
		g_string_append_len(header, data, (gssize)size);
	vm_link_queue(vm, FRAME_FILE, header->str, header->len + 1);

	for (size_t done = 0; S_ISREG(mode) && done < size && !vm->end; done += FRAME_CHUNK) {
		size_t chunk = MIN(size - done, FRAME_CHUNK);

		vm_link_queue(vm, FRAME_FILE_DATA, data + done, chunk);
		/* What has been sent of a large file need not stay resident. */
		if (file->source)
			madvise((void *)(data + done), chunk, MADV_DONTNEED);
		flush(vm);
	}
	return true;
}

bool vm_send(struct vm *vm, const struct fileset *files, GError **error)
{
	if (!files->files->len)
		return true;
	for (guint i = 0; i < files->files->len; i++)
		if (!send_file(vm, files->files->pdata[i], error))
			return false;
	vm_link_queue(vm, FRAME_FILES_END, NULL, 0);
	return vm_link_wait_done(vm, error);
}

void vm_result_clear(struct vm_result *result)
{
	GString *texts[] = { result->out, result->err, result->log, result->console };

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		if (texts[i])
			g_string_free(texts[i], TRUE);
	*result = (struct vm_result){};
}

static uint32_t append_strings(GString *payload, const char *const *strings)
{
	uint32_t count = 0;

	for (; strings && strings[count]; count++)
		g_string_append_len(payload, strings[count], (gssize)strlen(strings[count]) + 1);
	return count;
}

static void start_job(struct vm *vm, struct job *job, const struct winsize *window)
{
	const struct vm_command *command = job->command;
	g_autoptr(GString) payload = g_string_new(NULL);
	struct frame_exec request = {
		.token = job->token,
		.flags = (command->forward_stdin ? EXEC_STDIN : 0) |
			 (command->terminal ? EXEC_TERMINAL : 0) |
			 (command->collect_log ? EXEC_LOG : 0),
		.rows = window->ws_row,
		.columns = window->ws_col,
	};

	append_strings(payload, ARGV(command->cwd ?: "/root"));
	request.argc = append_strings(payload, command->argv);
	request.envc = append_strings(payload, base_environment);
	request.envc += append_strings(payload, command->env);
	g_string_prepend_len(payload, (const char *)&request, sizeof(request));
	vm_link_queue(vm, FRAME_EXEC, payload->str, payload->len);
	vm->job = job;
	vm_link_reset_silence(vm);
}

static void forward_input(struct vm *vm, struct job *job)
{
	char bytes[FRAME_CHUNK];
	ssize_t size = read(STDIN_FILENO, bytes, sizeof(bytes));

	if (size < 0 && (errno == EAGAIN || errno == EINTR))
		return;
	job->wants_input = false;
	if (size > 0) {
		vm_link_queue(vm, FRAME_STDIN, bytes, size);
	} else if (job->command->terminal) {
		/* A pty cannot be half closed. */
		vm_link_queue(vm, FRAME_STDIN, END_OF_FILE_KEY, 1);
	} else {
		vm_link_queue(vm, FRAME_STDIN, NULL, 0);
	}
}

static void answer_request(struct vm *vm, struct job *job)
{
	const struct vm_command *command = job->command;
	g_auto(GStrv) words = g_steal_pointer(&job->request);
	g_autoptr(GString) reply = g_string_new(NULL);
	int status = STATUS_USAGE;

	if (command->on_request && words[0])
		status = command->on_request(vm, words, reply, command->data);
	else
		g_string_append(reply, "ask-host: the host takes no such request here\n");
	g_string_prepend_c(reply, (char)status);
	vm_link_queue(vm, FRAME_REPLY, reply->str, MIN(reply->len, FRAME_MAX));
}

static void follow_window(struct vm *vm, struct winsize *known)
{
	struct winsize window = vm_tty_window();

	if (window.ws_row != known->ws_row || window.ws_col != known->ws_col)
		vm_link_queue(vm, FRAME_WINDOW, &window, sizeof(window));
	*known = window;
}

static void run_job(struct vm *vm, struct job *job)
{
	const struct vm_command *command = job->command;
	gint64 deadline = vm_time_us(vm) + (gint64)command->timeout_s * G_USEC_PER_SEC;
	struct winsize window = vm_tty_window();

	start_job(vm, job, &window);
	while (!job->exited && !vm->end) {
		bool listen = job->wants_input && vm_tty_may_read();

		if (command->timeout_s && vm_time_us(vm) >= deadline)
			vm->end = VM_TIMEOUT;
		else if (vm_link_step(vm, listen ? STDIN_FILENO : -1, STOPWATCH_TICK_MS))
			forward_input(vm, job);
		if (job->request)
			answer_request(vm, job);
		if (command->terminal)
			follow_window(vm, &window);
	}
	/* Console lines from just before the verdict belong to this command. */
	vm_link_step(vm, -1, 0);
	vm->job = NULL;
}

bool vm_exec(struct vm *vm, const struct vm_command *command, struct vm_result *result)
{
	struct job job = {
		.command = command,
		.result = result,
		.token = (uint64_t)g_random_int() << 32 | g_random_int(),
		.wants_input = command->forward_stdin || command->terminal,
	};

	vm_result_clear(result);
	result->out = g_string_new(NULL);
	result->err = g_string_new(NULL);
	result->log = g_string_new(NULL);
	result->console = g_string_new(NULL);

	if (command->terminal)
		vm_tty_make_raw();
	run_job(vm, &job);
	if (command->terminal)
		vm_tty_restore();
	g_strfreev(job.request);
	result->end = vm->end;
	return result->end == VM_EXITED;
}

bool vm_shell(struct vm *vm, const char *script, char **out, GError **error)
{
	const struct vm_command command = {
		.argv = ARGV("sh", "-c", script),
		.timeout_s = SHELL_TIMEOUT_S,
	};
	g_auto(vm_result) result = {};

	if (!vm_exec(vm, &command, &result))
		return vm_fail(vm, &result, error);
	if (result.status)
		return fail(error, STATUS_FAILED, "`%.200s` ended with status %d in the guest\n%s",
			    script, result.status, text_last_lines(result.err->str, 10));
	if (out)
		*out = g_string_free(g_steal_pointer(&result.out), FALSE);
	return true;
}
