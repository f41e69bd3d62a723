/* SPDX-License-Identifier: GPL-2.0 */
/* What the probe modules and the loader tests agree on. */
#ifndef MODLAB_PROBE_ABI_H
#define MODLAB_PROBE_ABI_H

#include <linux/ioctl.h>
#include <linux/types.h>

/* Values of the "hold" parameter: the gate at which a module stops until 0 is written there. */
#define PROBE_HOLD_INIT 1
#define PROBE_HOLD_EXIT 2
#define PROBE_HOLD_ASYNC 3
#define PROBE_HOLD_FREE 4 /* as parameters are freed; sysfs has gone, so it takes a signal */

/* What probe_provider's functions return. Each is a bit, so that a sum tells which were called. */
#define PROBE_PLAIN_VALUE 1
#define PROBE_GPL_VALUE 2
#define PROBE_NS_VALUE 4

#define PROBE_WATCH_DEVICE "/dev/probe_watch"

/* The argument of every ioctl. @result is apart from errno, which tells only of a failed ioctl. */
struct probe_call {
	__u64 number;
	__s64 result;
	char text[240];
};

/* The modules and the tests are built by different compilers, in different dialects of C. */
_Static_assert(sizeof(struct probe_call) == 256, "struct probe_call has no padding");
_Static_assert(__builtin_offsetof(struct probe_call, text) == 16, "the text follows two numbers");

enum probe_operation {
	/* On the symbol named in text, or at the address in number. A get gives the address. */
	PROBE_SYMBOL_GET,
	PROBE_SYMBOL_REQUEST,
	PROBE_SYMBOL_PUT,
	PROBE_SYMBOL_PUT_ADDR,

	/* On the module that came last. */
	PROBE_MODULE_TRY_GET,
	PROBE_MODULE_GET,
	PROBE_MODULE_PUT,
	PROBE_MODULE_PUT_IN_THREAD,

	/* Of the name in text. */
	PROBE_REQUEST,
	PROBE_REQUEST_NOWAIT,

	/* Of the name in text, which the content replaces. The result is the size or an error. */
	PROBE_FIRMWARE,
	PROBE_FIRMWARE_NULL,
	PROBE_FIRMWARE_NOWARN,
	PROBE_FIRMWARE_DIRECT,
	PROBE_FIRMWARE_INTO_BUFFER, /* of number bytes */
	PROBE_FIRMWARE_PARTIAL, /* from offset number */
	PROBE_FIRMWARE_NOWAIT, /* the callback logs; number is whether to send a uevent */

	/* Of the address in number. */
	PROBE_DESCRIBE, /* as %pS, into text */
	PROBE_PEEK, /* eight bytes, into number */
	PROBE_ACCESS, /* "r-x" and the like, into text; "?" where that cannot be told */

	/* Of the calling task's kmalloc() calls. */
	PROBE_TRACK_START,
	PROBE_TRACK_COUNT, /* those not yet freed; text names the caller of one */

	PROBE_OPERATIONS
};

#define PROBE_IOCTL(operation) _IOWR('p', operation, struct probe_call)

#endif
