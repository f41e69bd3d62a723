// SPDX-License-Identifier: GPL-2.0
/* The event loop moves bytes on all channels, and notices when the guest is lost. */
#include "qemu/host/internal.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define READ_SIZE (256 << 10)
#define BACKTRACE_WAIT_US (2 * G_USEC_PER_SEC)

/* Returns whether any bytes have arrived. */
static bool receive(struct vm *vm, enum vm_channel channel)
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

	if (channel == CHANNEL_LINK)
		vm->silent_since_us = NOT_SILENT;
	vm_messages_receive(vm, channel, bytes, size);
	return true;
}

static void transmit(struct vm *vm)
{
	ssize_t sent = send(vm->fds[CHANNEL_LINK], vm->output->str, vm->output->len,
			    MSG_DONTWAIT | MSG_NOSIGNAL);

	if (sent > 0) {
		g_string_erase(vm->output, 0, sent);
		vm->silent_since_us = NOT_SILENT;
	}
}

static bool qemu_is_gone(const struct vm *vm)
{
	return vm->fds[CHANNEL_QMP] < 0 && vm->fds[CHANNEL_STDERR] < 0;
}

/* @reason comes from QEMU's SHUTDOWN event. It is empty if there was no such event. */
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

static bool move_bytes_timed(struct vm *vm, int extra_fd, int timeout_ms)
{
	gint64 start = g_get_monotonic_time();
	bool readable = move_bytes(vm, extra_fd, MIN(timeout_ms, HEARTBEAT_MS));

	/* A longer time means that modlab itself was stopped, or that its output was blocked. */
	vm_stopwatch_add(&vm->stopwatch, vm->pid,
			 MIN(g_get_monotonic_time() - start, (gint64)HEARTBEAT_MS * 1000));
	return readable;
}

/* A non-maskable interrupt makes an x86 kernel panic, with a backtrace of where it is stuck. */
static void note_hang(struct vm *vm)
{
	gint64 deadline = vm_time_us(vm) + BACKTRACE_WAIT_US;

	vm->end = vm_crash_kind(vm_console(vm), VM_HANG);
	if (vm->end != VM_HANG)
		return;
	vm_qmp_send(vm, "inject-nmi", NULL, -1);
	while (!qemu_is_gone(vm) && vm_time_us(vm) < deadline)
		move_bytes_timed(vm, -1, 100);
}

static bool heartbeat_timed_out(const struct vm *vm)
{
	return vm->silence_limit_s &&
	       vm_time_us(vm) - vm->silent_since_us >= (gint64)vm->silence_limit_s * G_USEC_PER_SEC;
}

bool vm_loop_once(struct vm *vm, int extra_fd, int timeout_ms)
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
	vm_loop_once(vm, -1, ms);
}
