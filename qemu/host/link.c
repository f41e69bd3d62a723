// SPDX-License-Identifier: GPL-2.0
/* The event loop: moves bytes on all channels, checks the agent's frames, and notices the end. */
#include "qemu/host/machine.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "qemu/host/crash.h"

#define NOT_SILENT (-1)
#define READ_SIZE (256 << 10)
#define BACKTRACE_WAIT_US (2 * G_USEC_PER_SEC)

static void append_bounded(GString *text, const char *bytes, size_t size)
{
	if (text->len + size > (size_t)2 * VM_TEXT_LIMIT)
		g_string_erase(text, 0, (gssize)text->len - VM_TEXT_LIMIT);
	g_string_append_len(text, bytes, (gssize)size);
}

void vm_link_queue(struct vm *vm, enum frame_type type, const void *payload, size_t size)
{
	const struct frame_header header = { .type = type, .size = size };

	g_string_append_len(vm->output, (const char *)&header, sizeof(header));
	g_string_append_len(vm->output, payload, (gssize)size);
}

void vm_link_reset_silence(struct vm *vm)
{
	vm->silent_since_us = NOT_SILENT;
}

static void take_output(struct job *job, int fd, const char *bytes, size_t size)
{
	if (job->command->on_output)
		job->command->on_output(fd, bytes, size, job->command->data);
	else
		append_bounded(fd == STDOUT_FILENO ? job->result->out : job->result->err, bytes,
			       size);
}

static bool take_request(struct job *job, const char *words, size_t size)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

	if (job->request || (size && words[size - 1]))
		return false;
	for (const char *word = words; word < words + size; word += strlen(word) + 1)
		g_strv_builder_add(builder, word);
	job->request = g_strv_builder_end(builder);
	return true;
}

static bool take_verdict(struct job *job, const char *payload, size_t size)
{
	struct frame_exit verdict;

	if (size != sizeof(verdict))
		return false;
	memcpy(&verdict, payload, size);
	if (verdict.token != job->token || verdict.status > UINT8_MAX)
		return false;
	job->result->status = (int)verdict.status;
	job->exited = true;
	return true;
}

/* Returns whether the agent could have sent this frame now. */
static bool take_frame(struct vm *vm, enum frame_type type, const char *payload, size_t size)
{
	struct job *job = vm->job;

	if (type == FRAME_DONE && vm->expects_done) {
		vm->expects_done = false;
		vm->complaint = size ? g_strndup(payload, size) : NULL;
		return true;
	}
	if (type == FRAME_TIME && vm->expects_time && size == sizeof(vm->time)) {
		vm->expects_time = false;
		memcpy(&vm->time, payload, size);
		return true;
	}
	if (!job || job->exited)
		return false;
	switch (type) {
	case FRAME_STDOUT:
		take_output(job, STDOUT_FILENO, payload, size);
		return true;
	case FRAME_STDERR:
		take_output(job, STDERR_FILENO, payload, size);
		return true;
	case FRAME_LOG:
		append_bounded(job->result->log, payload, size);
		return true;
	case FRAME_STDIN_TAKEN:
		job->wants_input = job->command->forward_stdin || job->command->terminal;
		return job->wants_input;
	case FRAME_REQUEST:
		return take_request(job, payload, size);
	case FRAME_HEARTBEAT:
		return true;
	case FRAME_EXIT:
		return take_verdict(job, payload, size);
	default:
		return false;
	}
}

static void parse_frames(struct vm *vm)
{
	GString *input = vm->input[CHANNEL_LINK];
	struct frame_header header;
	size_t done = 0;

	while (!vm->end && input->len - done >= sizeof(header)) {
		const char *payload = input->str + done + sizeof(header);

		memcpy(&header, input->str + done, sizeof(header));
		if (header.size <= FRAME_CHUNK && input->len - done - sizeof(header) < header.size)
			break;
		if (header.size > FRAME_CHUNK || !take_frame(vm, header.type, payload, header.size))
			vm->end = VM_GARBLED;
		done += sizeof(header) + header.size;
	}
	g_string_erase(input, 0, vm->end ? -1 : (gssize)done);
}

static void take_console(struct vm *vm, char *bytes, size_t size)
{
	/* A NUL would hide the rest from all who read the console as a string. */
	for (char *nul = bytes; (nul = memchr(nul, '\0', bytes + size - nul));)
		*nul = ' ';
	append_bounded(vm->input[CHANNEL_CONSOLE], bytes, size);
	if (vm->job)
		append_bounded(vm->job->result->console, bytes, size);
}

/* Returns whether there was anything. */
static bool receive(struct vm *vm, enum channel channel)
{
	char bytes[READ_SIZE];
	ssize_t size;

	if (vm->fds[channel] < 0)
		return false;
	size = recv(vm->fds[channel], bytes, sizeof(bytes), MSG_DONTWAIT);
	if (size <= 0) {
		if (!size || errno != EAGAIN) {
			close(vm->fds[channel]);
			vm->fds[channel] = -1;
		}
		return false;
	}

	if (channel == CHANNEL_CONSOLE)
		take_console(vm, bytes, size);
	else
		append_bounded(vm->input[channel], bytes, size);
	if (channel == CHANNEL_QMP)
		vm_qmp_parse(vm);
	if (channel == CHANNEL_LINK) {
		vm_link_reset_silence(vm);
		parse_frames(vm);
	}
	return true;
}

static void transmit(struct vm *vm)
{
	ssize_t sent = send(vm->fds[CHANNEL_LINK], vm->output->str, vm->output->len,
			    MSG_DONTWAIT | MSG_NOSIGNAL);

	if (sent > 0) {
		g_string_erase(vm->output, 0, sent);
		vm_link_reset_silence(vm);
	}
}

static bool qemu_is_gone(const struct vm *vm)
{
	return vm->fds[CHANNEL_QMP] < 0 && vm->fds[CHANNEL_STDERR] < 0;
}

/* @reason is that of QEMU's SHUTDOWN event, or empty. */
static enum vm_end classify_exit(const char *reason, int wait_status)
{
	int signal_number = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;

	if (g_str_has_prefix(reason, "guest-"))
		return VM_POWEROFF;
	/* A host that is out of memory sends SIGKILL, and one whose disk is full sends SIGBUS. */
	if (g_str_equal(reason, "host-signal") || signal_number == SIGKILL ||
	    signal_number == SIGBUS)
		return VM_KILLED;
	/* A driver can make QEMU abort, by misusing a device. */
	return VM_DIED;
}

static void note_qemu_gone(struct vm *vm)
{
	json_auto_t *event = NULL;
	const char *reason = "";

	vm_machine_kill(vm);
	for (int i = 0; i < CHANNEL_COUNT; i++)
		while (receive(vm, i))
			;
	event = vm_qmp_take_event(vm, "SHUTDOWN");
	json_unpack(event, "{s:{s:s}}", "data", "reason", &reason);
	vm->end = vm_crash_kind(vm_console(vm), classify_exit(reason, vm->wait_status));
}

/* Returns whether @extra_fd is readable. */
static bool move_bytes(struct vm *vm, int extra_fd, int timeout_ms)
{
	struct pollfd watches[CHANNEL_COUNT + 1] = {
		[CHANNEL_COUNT] = { .fd = extra_fd, .events = POLLIN },
	};

	for (int i = 0; i < CHANNEL_COUNT; i++)
		watches[i] = (struct pollfd){ .fd = vm->fds[i], .events = POLLIN };
	if (vm->output->len)
		watches[CHANNEL_LINK].events |= POLLOUT;
	if (poll(watches, G_N_ELEMENTS(watches), timeout_ms) <= 0)
		return false;

	if (watches[CHANNEL_LINK].revents & POLLOUT)
		transmit(vm);
	for (int i = 0; i < CHANNEL_COUNT; i++)
		if (watches[i].revents & ~POLLOUT)
			receive(vm, i);
	if (watches[CHANNEL_CONSOLE].revents && !vm->end && vm_crash_is_final(vm_console(vm)))
		vm->end = vm_crash_kind(vm_console(vm), VM_PANIC);
	return watches[CHANNEL_COUNT].revents;
}

/* The same, with the stopwatch running. */
static bool move_bytes_timed(struct vm *vm, int extra_fd, int timeout_ms)
{
	gint64 start = g_get_monotonic_time();
	bool readable = move_bytes(vm, extra_fd, MIN(timeout_ms, HEARTBEAT_MS));

	/* If it took longer than a heartbeat, modlab itself was stopped or its output was blocked. */
	vm_stopwatch_add(&vm->stopwatch, vm->pid,
			 MIN(g_get_monotonic_time() - start, (gint64)HEARTBEAT_MS * 1000));
	return readable;
}

gint64 vm_time_us(const struct vm *vm)
{
	return vm->stopwatch.elapsed_us + vm->stopwatch.uncounted_us;
}

/* An NMI makes the kernel panic with a backtrace of where it is stuck, if it has NMIs. */
static void note_hang(struct vm *vm)
{
	gint64 deadline = vm_time_us(vm) + BACKTRACE_WAIT_US;

	vm->end = vm_crash_kind(vm_console(vm), VM_HANG);
	if (vm->end != VM_HANG || !vm_qmp_post(vm, "inject-nmi", NULL, -1))
		return;
	while (!qemu_is_gone(vm) && vm_time_us(vm) < deadline)
		move_bytes_timed(vm, -1, 100);
}

static bool heartbeat_timed_out(const struct vm *vm)
{
	return vm->patience_s &&
	       vm_time_us(vm) - vm->silent_since_us >= (gint64)vm->patience_s * G_USEC_PER_SEC;
}

bool vm_link_step(struct vm *vm, int extra_fd, int timeout_ms)
{
	bool readable;

	if (vm->end)
		return false;
	readable = move_bytes_timed(vm, extra_fd, timeout_ms);
	if (vm->silent_since_us == NOT_SILENT)
		vm->silent_since_us = vm_time_us(vm);

	if (!vm->end && qemu_is_gone(vm))
		note_qemu_gone(vm);
	else if (!vm->end && heartbeat_timed_out(vm))
		note_hang(vm);
	return readable;
}

void vm_pause(struct vm *vm, int ms)
{
	vm_link_step(vm, -1, ms);
}

bool vm_link_wait_done(struct vm *vm, GError **error)
{
	g_autofree char *complaint = NULL;

	vm->expects_done = true;
	while (vm->expects_done && !vm->end)
		vm_link_step(vm, -1, HEARTBEAT_MS);
	if (vm->end)
		return vm_fail(vm, NULL, error);
	complaint = g_steal_pointer(&vm->complaint);
	if (complaint)
		return fail(error, STATUS_UNTESTABLE, "the guest could not store %s", complaint);
	return true;
}

bool vm_link_read_clock(struct vm *vm, uint64_t *uptime_ns, GError **error)
{
	vm_link_queue(vm, FRAME_GET_TIME, NULL, 0);
	vm->expects_time = true;
	while (vm->expects_time && !vm->end)
		vm_link_step(vm, -1, HEARTBEAT_MS);
	if (vm->end)
		return vm_fail(vm, NULL, error);
	*uptime_ns = vm->time.uptime_ns;
	return true;
}

const char *vm_console(struct vm *vm)
{
	return vm->input[CHANNEL_CONSOLE]->str;
}
