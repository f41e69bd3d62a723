// SPDX-License-Identifier: GPL-2.0
/* The agent's frames are untrusted, so each is checked. QMP has one JSON object on each line. */
#include "qemu/host/internal.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* A guest can cause any number of QMP events, so only the newest ones are kept. */
#define EVENT_LIMIT 1024

static void append_bounded(GString *text, const char *bytes, size_t size)
{
	if (text->len + size > (size_t)2 * VM_TEXT_LIMIT)
		g_string_erase(text, 0, (gssize)text->len - VM_TEXT_LIMIT);
	g_string_append_len(text, bytes, (gssize)size);
}

void vm_frame_queue(struct vm *vm, enum frame_type type, const void *payload, size_t size)
{
	const struct frame_header header = { .type = type, .size = size };

	g_string_append_len(vm->output, (const char *)&header, sizeof(header));
	g_string_append_len(vm->output, payload, (gssize)size);
}

static void take_output(struct vm_task *task, int fd, const char *bytes, size_t size)
{
	if (task->command->on_output)
		task->command->on_output(fd, bytes, size, task->command->data);
	else
		append_bounded(fd == STDOUT_FILENO ? task->result->out : task->result->err, bytes,
			       size);
}

static bool take_request(struct vm_task *task, const char *words, size_t size)
{
	if (task->has_request || (size && words[size - 1]))
		return false;
	for (const char *word = words; word < words + size; word += strlen(word) + 1)
		args_add(&task->request, word);
	task->has_request = true;
	return true;
}

static bool take_exit(struct vm_task *task, const char *payload, size_t size)
{
	struct frame_exit report;

	if (size != sizeof(report))
		return false;
	memcpy(&report, payload, size);
	if (report.token != task->token || report.status > UINT8_MAX)
		return false;
	task->result->status = (int)report.status;
	task->exited = true;
	return true;
}

/* Handles one frame. Returns false if the real agent would not have sent it now. */
static bool take_frame(struct vm *vm, enum frame_type type, const char *payload, size_t size)
{
	struct vm_task *task = vm->task;

	if (type == FRAME_DONE && type == vm->awaited) {
		vm->awaited = 0;
		g_free(vm->agent_error);
		vm->agent_error = size ? g_strndup(payload, size) : NULL;
		return true;
	}
	if (type == FRAME_TIME && type == vm->awaited && size == sizeof(vm->time)) {
		vm->awaited = 0;
		memcpy(&vm->time, payload, size);
		return true;
	}
	if (!task || task->exited)
		return false;
	switch (type) {
	case FRAME_STDOUT:
		take_output(task, STDOUT_FILENO, payload, size);
		return true;
	case FRAME_STDERR:
		take_output(task, STDERR_FILENO, payload, size);
		return true;
	case FRAME_LOG:
		append_bounded(task->result->log, payload, size);
		return true;
	case FRAME_STDIN_TAKEN:
		task->wants_input = task->command->forward_stdin || task->command->terminal;
		return task->wants_input;
	case FRAME_REQUEST:
		return take_request(task, payload, size);
	case FRAME_HEARTBEAT:
		return true;
	case FRAME_EXIT:
		return take_exit(task, payload, size);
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

static void parse_qmp(struct vm *vm)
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

bool vm_qmp_send(struct vm *vm, const char *command, json_t *arguments, int fd)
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

void vm_messages_receive(struct vm *vm, enum vm_channel channel, char *bytes, size_t size)
{
	if (channel == CHANNEL_CONSOLE) {
		/* The console is read as a string, so a NUL would hide the text after it. */
		for (char *nul = bytes; (nul = memchr(nul, '\0', bytes + size - nul));)
			*nul = ' ';
		if (vm->task)
			append_bounded(vm->task->result->console, bytes, size);
	}
	append_bounded(vm->input[channel], bytes, size);
	if (channel == CHANNEL_QMP)
		parse_qmp(vm);
	if (channel == CHANNEL_LINK)
		parse_frames(vm);
}
