/* SPDX-License-Identifier: GPL-2.0 */
/* One QEMU process and the streams to it. Private to qemu/host. */
#ifndef MODLAB_HOST_MACHINE_H
#define MODLAB_HOST_MACHINE_H

#include "qemu/guest/agent/protocol.h"
#include "qemu/host/stopwatch.h"
#include "qemu/host/vm.h"

#define DEFAULT_MEMORY_MB 512

enum channel {
	CHANNEL_CONSOLE,
	CHANNEL_STDERR, /* QEMU's own */
	CHANNEL_QMP,
	CHANNEL_LINK, /* the agent */
	CHANNEL_COUNT,
};

/* The command that is running. */
struct job {
	const struct vm_command *command;
	struct vm_result *result;
	uint64_t token;
	bool exited;
	bool wants_input;
	char **request; /* not answered yet */
};

struct vm {
	GPid pid; /* 0 once reaped */
	int wait_status;
	int fds[CHANNEL_COUNT]; /* -1 once closed */
	GString *input[CHANNEL_COUNT]; /* console and stderr so far; the others' unparsed rest */
	GString *output; /* frames that the link has not taken yet */
	struct cache_entry *snapshot;

	GQueue qmp_replies;
	GQueue qmp_events;

	bool expects_done;
	char *complaint; /* what came with FRAME_DONE */
	bool expects_time;
	struct frame_time time; /* what came with FRAME_TIME */
	struct job *job;

	struct stopwatch stopwatch; /* for every time limit */
	unsigned int patience_s; /* of silence, before the guest counts as hung; 0 is for ever */
	gint64 silent_since_us;
	enum vm_end end; /* VM_EXITED until the guest is lost */
};

/* How a machine comes to life. */
struct launch {
	const struct vm_config *config;
	const char *qemu;
	bool kvm;
	const struct fileset *files; /* boot with these; NULL to wait for a saved state */
	const char *ram_file; /* written through when booting, copied on write otherwise */
};

/* machine.c */

/* The QEMU options that a snapshot depends on. */
char **vm_machine_options(const struct vm_config *config, bool kvm);

/* One with no process and no channels yet. */
struct vm *vm_machine_new(void);

/* Starts QEMU, without waiting for anything. */
[[nodiscard]] struct vm *vm_machine_launch(const struct launch *launch, GError **error);

/* Ends QEMU if it has not ended, and collects its status. */
void vm_machine_kill(struct vm *vm);

/* link.c */

void vm_link_queue(struct vm *vm, enum frame_type type, const void *payload, size_t size);

/*
 * Waits a moment for something to happen, on @extra_fd too unless that is negative, and deals
 * with all that did. Returns whether @extra_fd is readable. Sets vm->end if the guest is lost.
 */
bool vm_link_step(struct vm *vm, int extra_fd, int timeout_ms);

/* Waits for FRAME_DONE. On failure, @error says how the guest was lost or what it complained of. */
[[nodiscard]] bool vm_link_wait_done(struct vm *vm, GError **error);

/* Asks the agent for the time on the guest's clock. */
[[nodiscard]] bool vm_link_read_clock(struct vm *vm, uint64_t *uptime_ns, GError **error);

/* Starts the count towards vm->patience_s afresh. */
void vm_link_reset_silence(struct vm *vm);

/* qmp.c */

/* Moves the complete messages from vm->input[CHANNEL_QMP] to the queues. */
void vm_qmp_parse(struct vm *vm);

/* The oldest queued event called @name, or NULL. */
json_t *vm_qmp_take_event(struct vm *vm, const char *name);

/* The same, but waits for one if need be. */
[[nodiscard]] json_t *vm_qmp_wait_event(struct vm *vm, const char *name, unsigned int timeout_s,
					GError **error);

/* Sends a command, with @fd unless that is negative, and does not wait. @arguments is stolen. */
bool vm_qmp_post(struct vm *vm, const char *command, json_t *arguments, int fd);

/* Hands QEMU an open file, which commands then know as "fd:NAME". */
[[nodiscard]] bool vm_qmp_give_file(struct vm *vm, const char *name, int fd, GError **error);

/* Runs a command whose answer does not matter. @arguments is stolen. */
[[nodiscard]] bool vm_qmp_run(struct vm *vm, const char *command, json_t *arguments,
			      GError **error);

#endif
