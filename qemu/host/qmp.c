// SPDX-License-Identifier: GPL-2.0
/* The QEMU Machine Protocol: one JSON object a line, with replies in the order asked. */
#include "qemu/host/machine.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#define REPLY_TIMEOUT_S 60

/* A guest can cause events at will. */
#define EVENT_LIMIT 1024

void vm_qmp_parse(struct vm *vm)
{
	GString *input = vm->input[CHANNEL_QMP];
	char *line = input->str;

	for (char *end; (end = strchr(line, '\n')); line = end + 1) {
		json_auto_t *message = json_loadb(line, end - line, 0, NULL);

		if (json_object_get(message, "event"))
			g_queue_push_tail(&vm->qmp_events, json_incref(message));
		else if (json_object_get(message, "return") || json_object_get(message, "error"))
			g_queue_push_tail(&vm->qmp_replies, json_incref(message));
		if (vm->qmp_events.length > EVENT_LIMIT)
			json_decref(g_queue_pop_head(&vm->qmp_events));
	}
	g_string_erase(input, 0, line - input->str);
}

json_t *vm_qmp_take_event(struct vm *vm, const char *name)
{
	for (GList *item = vm->qmp_events.head; item; item = item->next) {
		json_t *event = item->data;

		if (!g_strcmp0(json_string_value(json_object_get(event, "event")), name)) {
			g_queue_delete_link(&vm->qmp_events, item);
			return event;
		}
	}
	return NULL;
}

bool vm_qmp_post(struct vm *vm, const char *command, json_t *arguments, int fd)
{
	json_auto_t *request = json_pack("{s:s, s:o*}", "execute", command, "arguments", arguments);
	g_autofree char *text = json_dumps(request, JSON_COMPACT);
	struct iovec part = { .iov_base = text, .iov_len = text ? strlen(text) : 0 };
	struct msghdr message = { .msg_iov = &part, .msg_iovlen = 1 };
	union {
		struct cmsghdr header;
		char space[CMSG_SPACE(sizeof(fd))];
	} control = {};

	if (fd >= 0) {
		control.header.cmsg_len = CMSG_LEN(sizeof(fd));
		control.header.cmsg_level = SOL_SOCKET;
		control.header.cmsg_type = SCM_RIGHTS;
		memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
		message.msg_control = &control;
		message.msg_controllen = sizeof(control);
	}
	return text && sendmsg(vm->fds[CHANNEL_QMP], &message, MSG_NOSIGNAL) > 0;
}

static json_t *take_reply(struct vm *vm, const char *command)
{
	return g_queue_pop_head(&vm->qmp_replies);
}

/* The agent owes us nothing meanwhile, so its silence does not count. */
static json_t *wait_for(struct vm *vm, json_t *(*take)(struct vm *vm, const char *name),
			const char *name, unsigned int timeout_s, GError **error)
{
	gint64 deadline = vm_time_us(vm) + (gint64)timeout_s * G_USEC_PER_SEC;
	json_t *message;

	while (!(message = take(vm, name))) {
		if (vm->end) {
			vm_fail(vm, NULL, error);
			break;
		}
		if (vm_time_us(vm) >= deadline) {
			fail(error, STATUS_UNTESTABLE, "QEMU did not report %s within %u s", name,
			     timeout_s);
			break;
		}
		vm_link_reset_silence(vm);
		vm_link_step(vm, -1, HEARTBEAT_MS);
	}
	return message;
}

static json_t *call(struct vm *vm, const char *command, json_t *arguments, int fd, GError **error)
{
	const char *reason = "no reason given";
	json_auto_t *reply = NULL;

	/* If this fails, QEMU is on its way out, which the wait finds and explains. */
	vm_qmp_post(vm, command, arguments, fd);
	reply = wait_for(vm, take_reply, command, REPLY_TIMEOUT_S, error);
	if (!reply) {
		/* A late reply would be taken for the next command's. */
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

bool vm_qmp_run(struct vm *vm, const char *command, json_t *arguments, GError **error)
{
	json_auto_t *answer = vm_qmp(vm, command, arguments, error);

	return answer;
}

bool vm_qmp_give_file(struct vm *vm, const char *name, int fd, GError **error)
{
	json_auto_t *answer = call(vm, "getfd", json_pack("{s:s}", "fdname", name), fd, error);

	return answer;
}

json_t *vm_qmp_wait_event(struct vm *vm, const char *name, unsigned int timeout_s, GError **error)
{
	return wait_for(vm, vm_qmp_take_event, name, timeout_s, error);
}
