// SPDX-License-Identifier: GPL-2.0
/* Runs a command in the guest, and connects it to modlab's input and terminal. */
#include "qemu/host/internal.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "scripts/lib/base/text.h"

#define SHELL_TIMEOUT_S 120
#define END_OF_FILE_KEY "\x04"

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

static void start_task(struct vm *vm, struct vm_task *task, const struct winsize *window)
{
	const struct vm_command *command = task->command;
	g_autoptr(GString) payload = g_string_new(NULL);
	struct frame_exec request = {
		.token = task->token,
		.flags = (command->forward_stdin ? EXEC_STDIN : 0) |
			 (command->terminal ? EXEC_TERMINAL : 0) |
			 (command->collect_log ? EXEC_LOG : 0),
		.rows = window->ws_row,
		.columns = window->ws_col,
	};

	append_strings(payload, ARGV(command->cwd ?: "/root"));
	request.argc = append_strings(payload, command->argv);
	request.envc =
		append_strings(payload, ARGV("PATH=/sbin:/usr/sbin:/bin:/usr/bin", "HOME=/root"));
	request.envc += append_strings(payload, command->env);
	g_string_prepend_len(payload, (const char *)&request, sizeof(request));
	vm_frame_queue(vm, FRAME_EXEC, payload->str, payload->len);
	vm->task = task;
	vm->silent_since_us = NOT_SILENT;
}

static void forward_input(struct vm *vm, struct vm_task *task)
{
	char bytes[FRAME_CHUNK];
	ssize_t size = read(STDIN_FILENO, bytes, sizeof(bytes));

	if (size < 0 && (errno == EAGAIN || errno == EINTR))
		return;
	task->wants_input = false;
	if (size > 0) {
		vm_frame_queue(vm, FRAME_STDIN, bytes, size);
	} else if (task->command->terminal) {
		/* The input of a pty cannot be closed without closing its output too. */
		vm_frame_queue(vm, FRAME_STDIN, END_OF_FILE_KEY, 1);
	} else {
		vm_frame_queue(vm, FRAME_STDIN, NULL, 0);
	}
}

static void answer_request(struct vm *vm, struct vm_task *task)
{
	const struct vm_command *command = task->command;
	g_auto(GStrv) words = args_finish(&task->request);
	g_autoptr(GString) reply = g_string_new(NULL);
	int status = STATUS_USAGE;

	task->has_request = false;
	if (command->on_request && words[0])
		status = command->on_request(vm, words, reply, command->data);
	else
		g_string_append(reply, "ask-host: this modlab command accepts no requests\n");
	g_string_prepend_c(reply, (char)status);
	vm_frame_queue(vm, FRAME_REPLY, reply->str, MIN(reply->len, FRAME_MAX));
}

static void follow_window(struct vm *vm, struct winsize *known)
{
	struct winsize window = vm_tty_window();

	if (window.ws_row != known->ws_row || window.ws_col != known->ws_col)
		vm_frame_queue(vm, FRAME_WINDOW, &window, sizeof(window));
	*known = window;
}

static void run_task(struct vm *vm, struct vm_task *task)
{
	const struct vm_command *command = task->command;
	gint64 deadline = vm_time_us(vm) + (gint64)command->timeout_s * G_USEC_PER_SEC;
	struct winsize window = vm_tty_window();

	start_task(vm, task, &window);
	while (!task->exited && !vm->end) {
		bool listen = task->wants_input && vm_tty_may_read();

		if (command->timeout_s && vm_time_us(vm) >= deadline)
			vm->end = VM_TIMEOUT;
		else if (vm_loop_once(vm, listen ? STDIN_FILENO : -1, STOPWATCH_TICK_MS))
			forward_input(vm, task);
		if (task->has_request)
			answer_request(vm, task);
		if (command->terminal)
			follow_window(vm, &window);
	}
	/* Console lines from just before the exit belong to this command. */
	vm_loop_once(vm, -1, 0);
	vm->task = NULL;
}

bool vm_exec(struct vm *vm, const struct vm_command *command, struct vm_result *result)
{
	struct vm_task task = {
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
	run_task(vm, &task);
	if (command->terminal)
		vm_tty_restore();
	args_clear(&task.request);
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
