/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A stopwatch that runs only while the host lets QEMU run. A time limit on it means the same on a
 * busy host as on an idle one. Private to qemu/host.
 */
#ifndef MODLAB_HOST_STOPWATCH_H
#define MODLAB_HOST_STOPWATCH_H

#include <glib.h>

/* The stopwatch takes out the waits after at least this much real time. */
constexpr int STOPWATCH_TICK_MS = 100;

struct stopwatch {
	gint64 elapsed_us; /* up to the last tick */
	unsigned int cpus; /* the guest's */

	gint64 uncounted_us; /* real time since then */
	gint64 ran_us; /* by all of QEMU's threads, up to the last tick */
	gint64 waited_us; /* for a processor, likewise */
};

/* Counts the part of @real_us in which the process @qemu was running, or was idle by choice. */
void vm_stopwatch_add(struct stopwatch *stopwatch, GPid qemu, gint64 real_us);

#endif
