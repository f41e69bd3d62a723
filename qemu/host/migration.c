// SPDX-License-Identifier: GPL-2.0
/*
 * The state passes through a socket, because no other way works with every QEMU. "file:" needs
 * QEMU 8.2, and QEMU 9.1 and later deprecate or refuse an "fd:" that refers to a file.
 */
#include "qemu/host/internal.h"

#include <sys/socket.h>
#include <unistd.h>

#define MIGRATION_TIMEOUT_S 60
#define READ_SIZE (64 << 10)

/* @command is "migrate" or "migrate-incoming". Returns our end of the stream, or -1. */
static int start(struct vm *vm, const char *command, GError **error)
{
	const struct timeval limit = { .tv_sec = MIGRATION_TIMEOUT_S };
	int ends[2];
	bool ok;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) {
		fail_errno(error, STATUS_UNTESTABLE, "cannot connect to QEMU");
		return -1;
	}
	setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit));
	setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit));
	ok = vm_qmp_run(vm, "getfd", json_pack("{s:s}", "fdname", "state"), ends[1], error);
	close(ends[1]);
	if (ok)
		ok = vm_qmp_run(vm, "migrate-set-capabilities",
				json_pack("{s:[{s:s, s:b}, {s:s, s:b}]}", "capabilities",
					  "capability", "x-ignore-shared", "state", true,
					  "capability", "events", "state", true),
				-1, error);
	if (ok)
		ok = vm_qmp_run(vm, command, json_pack("{s:s}", "uri", "fd:state"), -1, error);
	if (ok)
		return ends[0];
	close(ends[0]);
	return -1;
}

static bool wait_for_end(struct vm *vm, GError **error)
{
	for (;;) {
		json_auto_t *event = vm_qmp_wait_event(vm, "MIGRATION", error);
		json_auto_t *details = NULL;
		const char *text = "";

		if (!event)
			return false;
		json_unpack(event, "{s:{s:s}}", "data", "status", &text);
		if (g_str_equal(text, "completed"))
			return true;
		if (!g_str_equal(text, "failed"))
			continue;
		details = vm_qmp(vm, "query-migrate", NULL, NULL);
		json_unpack(details, "{s:s}", "error-desc", &text);
		return fail(error, STATUS_UNTESTABLE, "QEMU's migration failed: %s", text);
	}
}

bool vm_migration_save(struct vm *vm, const char *path, GError **error)
{
	g_autoptr(GString) state = g_string_new(NULL);
	int fd = start(vm, "migrate", error);
	char bytes[READ_SIZE];
	ssize_t size;

	if (fd < 0)
		return false;
	while ((size = TEMP_FAILURE_RETRY(read(fd, bytes, sizeof(bytes)))) > 0)
		g_string_append_len(state, bytes, size);
	if (size < 0)
		fail_errno(error, STATUS_UNTESTABLE, "QEMU's migration failed");
	close(fd);
	if (size || !wait_for_end(vm, error))
		return false;
	return g_file_set_contents(path, state->str, (gssize)state->len, error);
}

bool vm_migration_load(struct vm *vm, const char *path, GError **error)
{
	g_autofree char *state = NULL;
	size_t size, done = 0;
	ssize_t sent;
	int fd;

	if (!g_file_get_contents(path, &state, &size, error))
		return false;
	fd = start(vm, "migrate-incoming", error);
	if (fd < 0)
		return false;
	/* If QEMU stops reading, wait_for_end() reports why. */
	while ((sent = TEMP_FAILURE_RETRY(send(fd, state + done, size - done, MSG_NOSIGNAL))) > 0)
		done += sent;
	close(fd);
	return wait_for_end(vm, error);
}
