/* SPDX-License-Identifier: GPL-2.0 */
/* The interface between the modules in modules/probe and the tests in selftests/loader. */
#ifndef MODLAB_PROBE_ABI_H
#define MODLAB_PROBE_ABI_H

#include <linux/ioctl.h>
#include <linux/types.h>

/* Values of the "hold" parameter. Each names a gate, where the module waits until hold is 0. */
#define PROBE_HOLD_INIT 1
#define PROBE_HOLD_EXIT 2
#define PROBE_HOLD_ASYNC 3
#define PROBE_HOLD_FREE 4 /* while parameters are freed; only a signal ends this wait */

/* probe_provider's functions each return a different bit, so a sum tells which were called. */
#define PROBE_PLAIN_VALUE 1
#define PROBE_GPL_VALUE 2
#define PROBE_NS_VALUE 4

#define PROBE_WATCH_DEVICE "/dev/probe_watch"

/* The argument of every ioctl. A failed operation sets @result; only a bad request sets errno. */
struct probe_call {
	__u64 number;
	__s64 result;
	char text[240];
};

/* The modules and the tests are built by different compilers, in different dialects of C. */
static_assert(sizeof(struct probe_call) == 256, "struct probe_call has no padding");
static_assert(__builtin_offsetof(struct probe_call, text) == 16, "the text follows two numbers");

enum probe_operation {
	/*
	 * These get or put the symbol that @text names; PROBE_SYMBOL_PUT_ADDR takes an address in
	 * @number instead. The first two return the address in @number.
	 */
	PROBE_SYMBOL_GET,
	PROBE_SYMBOL_REQUEST,
	PROBE_SYMBOL_PUT,
	PROBE_SYMBOL_PUT_ADDR,

	/* These take or drop a reference to the most recently loaded module. */
	PROBE_MODULE_TRY_GET,
	PROBE_MODULE_GET,
	PROBE_MODULE_PUT,
	PROBE_MODULE_PUT_IN_THREAD,

	/* These request the module that is named in @text. */
	PROBE_REQUEST,
	PROBE_REQUEST_NOWAIT,

	/* These replace the firmware name in @text with the file's content, and return its size. */
	PROBE_FIRMWARE,
	PROBE_FIRMWARE_NULL,
	PROBE_FIRMWARE_NOWARN,
	PROBE_FIRMWARE_DIRECT,
	PROBE_FIRMWARE_INTO_BUFFER, /* @number is the size of the buffer */
	PROBE_FIRMWARE_PARTIAL, /* @number is the offset to read from */
	/* A callback logs the content instead. @number says whether to send a uevent. */
	PROBE_FIRMWARE_NOWAIT,

	/* These examine the address in @number. */
	PROBE_DESCRIBE, /* prints it into @text with %pS */
	PROBE_PEEK, /* reads the eight bytes there into @number */
	PROBE_ACCESS, /* writes its permissions, such as "r-x", into @text; "?" means unknown */

	/* These track the kmalloc() calls of the calling task. */
	PROBE_TRACK_START,
	PROBE_TRACK_COUNT, /* counts the unfreed objects; @text tells where one was allocated */

	PROBE_OPERATIONS
};

#define PROBE_IOCTL(operation) _IOWR('p', operation, struct probe_call)

#endif
