/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What host and agent say to each other over a virtio serial port: frames of a header and a
 * payload, in the byte order that all supported architectures share.
 */
#ifndef MODLAB_GUEST_AGENT_PROTOCOL_H
#define MODLAB_GUEST_AGENT_PROTOCOL_H

#include <stdint.h>
#include <sys/ioctl.h>

#define LINK_PORT_NAME "modlab"

constexpr uint32_t FRAME_MAX = 4 << 20;
constexpr uint32_t FRAME_CHUNK = 64 << 10; /* how much of a stream goes into one frame */
constexpr int HEARTBEAT_MS = 1000;

enum frame_type : uint32_t {
	/* From the host. */
	FRAME_WAKE = 0x6d6c0001, /* struct frame_wake; answered by FRAME_DONE */
	FRAME_SAVE_PCI, /* for the next FRAME_WAKE to restore; answered by FRAME_DONE */
	FRAME_GET_TIME, /* answered by FRAME_TIME */
	FRAME_FILE, /* uint32_t mode, a path and NUL, and for a link its target and NUL */
	FRAME_FILE_DATA, /* appended to the last file */
	FRAME_FILES_END, /* answered by FRAME_DONE */
	FRAME_EXEC, /* struct frame_exec; answered by FRAME_EXIT */
	FRAME_STDIN, /* empty at the end; the next one waits for FRAME_STDIN_TAKEN */
	FRAME_WINDOW, /* struct winsize */
	FRAME_REPLY, /* a status byte and text, for the last FRAME_REQUEST */

	/* From the guest. */
	FRAME_DONE, /* empty, or what went wrong; also sent once the guest has booted */
	FRAME_TIME, /* struct frame_time */
	FRAME_STDOUT,
	FRAME_STDERR,
	FRAME_LOG, /* /dev/kmsg records */
	FRAME_STDIN_TAKEN,
	FRAME_REQUEST, /* NUL-terminated words */
	FRAME_HEARTBEAT, /* while a command runs in silence */
	FRAME_EXIT, /* struct frame_exit, after all of the command's output */
};

struct frame_header {
	enum frame_type type;
	uint32_t size;
};

/* What a restored guest cannot know by itself. */
struct frame_wake {
	int64_t time_us;
	uint32_t entropy[8];
};

struct frame_time {
	uint64_t uptime_ns; /* CLOCK_MONOTONIC_RAW */
};

enum exec_flags : uint32_t {
	EXEC_STDIN = 1 << 0,
	EXEC_TERMINAL = 1 << 1,
	EXEC_LOG = 1 << 2,
};

/* Followed by NUL-terminated strings: the folder, the arguments, the environment. */
struct frame_exec {
	uint64_t token;
	enum exec_flags flags;
	uint32_t argc;
	uint32_t envc;
	uint16_t rows;
	uint16_t columns;
};

struct frame_exit {
	uint64_t token; /* a verdict counts only for the command that was given this */
	uint64_t status;
};

/* Host and agent may be built for different architectures. These sizes leave no room for padding. */
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
static_assert(sizeof(struct frame_header) == 8);
static_assert(sizeof(struct frame_wake) == 40);
static_assert(sizeof(struct frame_time) == 8);
static_assert(sizeof(struct frame_exec) == 24);
static_assert(sizeof(struct frame_exit) == 16);
static_assert(sizeof(struct winsize) == 8);

#endif
