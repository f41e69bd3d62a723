/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The protocol between the host and the agent, which is the guest's init process. They exchange
 * frames over a virtio serial port. A frame is a header and a payload. Numbers are little-endian.
 */
#ifndef MODLAB_GUEST_AGENT_PROTOCOL_H
#define MODLAB_GUEST_AGENT_PROTOCOL_H

#include <stdint.h>
#include <sys/ioctl.h>

#define LINK_PORT_NAME "modlab"

constexpr uint32_t FRAME_MAX = 4 << 20; /* the largest payload that the host may send */
constexpr uint32_t FRAME_CHUNK = 64 << 10; /* the largest payload of file or stream data */
constexpr int HEARTBEAT_MS = 1000;

enum frame_type : uint32_t {
	/* The host sends these frames. Each comment starts with the payload, if there is one. */
	FRAME_WAKE = 0x6d6c0001, /* struct frame_wake; answered by FRAME_DONE */
	FRAME_SAVE_PCI, /* saves what FRAME_WAKE restores (see pci.c); answered by FRAME_DONE */
	FRAME_GET_TIME, /* answered by FRAME_TIME */
	/*
	 * A uint32_t mode and a path. If the mode is that of a symbolic link, the link's target
	 * comes after the path. Each string ends with a NUL.
	 */
	FRAME_FILE,
	FRAME_FILE_DATA, /* bytes to append to the file that FRAME_FILE has started */
	FRAME_FILES_END, /* answered by FRAME_DONE */
	FRAME_EXEC, /* struct frame_exec; answered by FRAME_EXIT */
	FRAME_STDIN, /* input, or nothing at the end of the input; answered by FRAME_STDIN_TAKEN */
	FRAME_WINDOW, /* struct winsize */
	FRAME_REPLY, /* a status byte and text; answers the last FRAME_REQUEST */

	/* The agent sends these frames. */
	FRAME_DONE, /* an error message, or nothing on success; also sent once after the boot */
	FRAME_TIME, /* struct frame_time */
	FRAME_STDOUT,
	FRAME_STDERR,
	FRAME_LOG, /* /dev/kmsg records */
	FRAME_STDIN_TAKEN, /* the command has received the input, so the host may send more */
	FRAME_REQUEST, /* the arguments of ask-host, each followed by a NUL */
	FRAME_HEARTBEAT, /* sent every HEARTBEAT_MS while a command runs and prints nothing */
	FRAME_EXIT, /* struct frame_exit; sent after all of the command's output */
};

struct frame_header {
	enum frame_type type;
	uint32_t size; /* of the payload that follows, in bytes */
};

/* A restored guest needs these values, or it would reuse the snapshot's time and entropy. */
struct frame_wake {
	int64_t time_us;
	uint32_t entropy[8];
};

struct frame_time {
	uint64_t uptime_ns; /* CLOCK_MONOTONIC_RAW */
};

enum exec_flags : uint32_t {
	EXEC_STDIN = 1 << 0, /* the host sends input; otherwise the command reads /dev/null */
	EXEC_TERMINAL = 1 << 1, /* the command runs on a pseudo-terminal */
	EXEC_LOG = 1 << 2, /* the agent sends the kernel's log in FRAME_LOG frames */
};

/* NUL-terminated strings come next: the working folder, @argc arguments and @envc variables. */
struct frame_exec {
	uint64_t token;
	enum exec_flags flags;
	uint32_t argc;
	uint32_t envc;
	uint16_t rows;
	uint16_t columns;
};

struct frame_exit {
	uint64_t token; /* must equal the random token in the command's struct frame_exec */
	uint64_t status;
};

/*
 * The host and the agent might be built for different architectures, so the structs must have no
 * padding. Each size below is the sum of the members' sizes.
 */
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
static_assert(sizeof(struct frame_header) == 8);
static_assert(sizeof(struct frame_wake) == 40);
static_assert(sizeof(struct frame_time) == 8);
static_assert(sizeof(struct frame_exec) == 24);
static_assert(sizeof(struct frame_exit) == 16);
static_assert(sizeof(struct winsize) == 8);

#endif
