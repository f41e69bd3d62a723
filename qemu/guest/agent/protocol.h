/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What host and agent say to each other over a virtio serial port: frames of a header and a
 * payload, in the byte order that all supported architectures share.
 */
#ifndef MODLAB_GUEST_AGENT_PROTOCOL_H
#define MODLAB_GUEST_AGENT_PROTOCOL_H

#include <stdint.h>

#define LINK_PORT_NAME "modlab"
#define FRAME_MAX (4 << 20)
#define FRAME_CHUNK (64 << 10) /* how much of a stream goes into one frame */
#define HEARTBEAT_MS 1000

enum frame_type {
	/* From the host. */
	FRAME_WAKE = 0x6d6c0001, /* struct frame_wake; answered by FRAME_DONE */
	FRAME_SAVE_PCI, /* for the next FRAME_WAKE to restore; answered by FRAME_DONE */
	FRAME_FILE, /* uint32_t mode, a path and NUL, and for a link its target and NUL */
	FRAME_FILE_DATA, /* appended to the last file */
	FRAME_FILES_END, /* answered by FRAME_DONE */
	FRAME_EXEC, /* struct frame_exec; answered by FRAME_EXIT */
	FRAME_STDIN, /* empty at the end; the next one waits for FRAME_STDIN_TAKEN */
	FRAME_WINDOW, /* struct winsize */
	FRAME_REPLY, /* a status byte and text, for the last FRAME_REQUEST */

	/* From the guest. */
	FRAME_DONE, /* empty, or what went wrong; also sent once the guest has booted */
	FRAME_STDOUT,
	FRAME_STDERR,
	FRAME_LOG, /* /dev/kmsg records */
	FRAME_STDIN_TAKEN,
	FRAME_REQUEST, /* NUL-terminated words */
	FRAME_HEARTBEAT, /* while a command runs in silence */
	FRAME_EXIT, /* struct frame_exit, after all of the command's output */
};

struct frame_header {
	uint32_t type;
	uint32_t size;
};

/* What a restored guest cannot know by itself. */
struct frame_wake {
	int64_t time_us;
	uint32_t entropy[8];
};

#define EXEC_STDIN 1
#define EXEC_TERMINAL 2
#define EXEC_LOG 4

/* Followed by NUL-terminated strings: the folder, the arguments, the environment. */
struct frame_exec {
	uint64_t token;
	uint32_t flags;
	uint32_t argc;
	uint32_t envc;
	uint16_t rows;
	uint16_t columns;
};

struct frame_exit {
	uint64_t token; /* a verdict counts only for the command that was given this */
	uint64_t status;
};

#endif
