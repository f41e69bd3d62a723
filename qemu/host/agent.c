// SPDX-License-Identifier: GPL-2.0
/* Requests that the agent answers at once: storing files, and setting and reading the clock. */
#include "qemu/host/internal.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>

/* After the boot, a guest that sends no heartbeat for this long counts as hung. */
#define HEARTBEAT_TIMEOUT_S 10

static bool wait_for_frame(struct vm *vm, enum frame_type type, GError **error)
{
	vm->awaited = type;
	while (vm->awaited && !vm->end)
		vm_loop_once(vm, -1, HEARTBEAT_MS);
	return vm->end ? vm_fail(vm, NULL, error) : true;
}

bool vm_agent_wait_done(struct vm *vm, GError **error)
{
	if (!wait_for_frame(vm, FRAME_DONE, error))
		return false;
	if (vm->agent_error)
		return fail(error, STATUS_UNTESTABLE, "the guest could not store %s",
			    vm->agent_error);
	return true;
}

bool vm_agent_read_clock(struct vm *vm, uint64_t *uptime_ns, GError **error)
{
	vm_frame_queue(vm, FRAME_GET_TIME, NULL, 0);
	if (!wait_for_frame(vm, FRAME_TIME, error))
		return false;
	*uptime_ns = vm->time.uptime_ns;
	return true;
}

bool vm_agent_wake(struct vm *vm, GError **error)
{
	struct frame_wake state = { .time_us = g_get_real_time() };

	if (getentropy(state.entropy, sizeof(state.entropy)))
		return fail_errno(error, STATUS_UNTESTABLE, "cannot get entropy for the guest");
	vm_frame_queue(vm, FRAME_WAKE, &state, sizeof(state));
	vm->silence_limit_s = HEARTBEAT_TIMEOUT_S;
	return vm_agent_wait_done(vm, error);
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
	vm_frame_queue(vm, FRAME_FILE, header->str, header->len + 1);

	for (size_t done = 0; S_ISREG(mode) && done < size && !vm->end; done += FRAME_CHUNK) {
		size_t chunk = MIN(size - done, FRAME_CHUNK);

		vm_frame_queue(vm, FRAME_FILE_DATA, data + done, chunk);
		/* The part of a mapped file that has been sent need not stay in memory. */
		if (file->source)
			madvise((void *)(data + done), chunk, MADV_DONTNEED);
		while (vm->output->len >= FRAME_CHUNK && !vm->end)
			vm_loop_once(vm, -1, HEARTBEAT_MS);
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
	vm_frame_queue(vm, FRAME_FILES_END, NULL, 0);
	return vm_agent_wait_done(vm, error);
}
