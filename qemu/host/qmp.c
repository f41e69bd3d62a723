// SPDX-License-Identifier: GPL-2.0
/* The QEMU Machine Protocol (QMP). QEMU replies to commands in the order in which it got them. */
#include "qemu/host/internal.h"

#define QMP_TIMEOUT_S 60

static json_t *take_reply(struct vm *vm, const char *command)
{
	return g_queue_pop_head(&vm->qmp_replies);
}

/* The agent has nothing to send during this wait, so its silence does not count as a hang. */
static json_t *wait_for(struct vm *vm, json_t *(*take)(struct vm *vm, const char *name),
			const char *name, GError **error)
{
	gint64 deadline = vm_time_us(vm) + (gint64)QMP_TIMEOUT_S * G_USEC_PER_SEC;
	json_t *message;

	while (!(message = take(vm, name))) {
		if (vm->end) {
			vm_fail(vm, NULL, error);
			break;
		}
		if (vm_time_us(vm) >= deadline) {
			fail(error, STATUS_UNTESTABLE, "QEMU did not report %s within %d s", name,
			     QMP_TIMEOUT_S);
			break;
		}
		vm->silent_since_us = NOT_SILENT;
		vm_loop_once(vm, -1, HEARTBEAT_MS);
	}
	return message;
}

static json_t *call(struct vm *vm, const char *command, json_t *arguments, int fd, GError **error)
{
	const char *reason = "no reason given";
	json_auto_t *reply = NULL;

	/* Sending fails only if QEMU is exiting, and wait_for() then reports why. */
	vm_qmp_send(vm, command, arguments, fd);
	reply = wait_for(vm, take_reply, command, error);
	if (!reply) {
		/* A late reply would be mistaken for the reply to the next command. */
		vm->end = vm->end ?: VM_KILLED;
		return NULL;
	}
	if (json_object_get(reply, "return"))
		return json_incref(json_object_get(reply, "return"));
	json_unpack(reply, "{s:{s:s}}", "error", "desc", &reason);
	fail(error, STATUS_UNTESTABLE, "QEMU refused %s: %s", command, reason);
	return NULL;
}

json_t *vm_qmp(struct vm *vm, const char *command, json_t *arguments, GError **error)
{
	return call(vm, command, arguments, -1, error);
}

bool vm_qmp_run(struct vm *vm, const char *command, json_t *arguments, int fd, GError **error)
{
	json_auto_t *reply = call(vm, command, arguments, fd, error);

	return reply;
}

json_t *vm_qmp_wait_event(struct vm *vm, const char *name, GError **error)
{
	return wait_for(vm, vm_qmp_take_event, name, error);
}
