/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A stopwatch that stops while QEMU waits for a host CPU or for the disk. A time limit that is
 * measured with it means the same on a busy host as on an idle one.
 */
#ifndef MODLAB_HOST_STOPWATCH_H
#define MODLAB_HOST_STOPWATCH_H

#include <glib.h>

/* The stopwatch asks the scheduler about QEMU at most this often. Each such update is a tick. */
constexpr int STOPWATCH_TICK_MS = 100;

struct vm_stopwatch {
	gint64 elapsed_us; /* the time counted up to the last tick */
	gint64 uncounted_us; /* the real time since the last tick */
	gint64 ran_us; /* the CPU time of all of QEMU's threads at the last tick */
	gint64 waited_us; /* how long those threads had waited for a CPU at the last tick */
	unsigned int cpus; /* how many CPUs the guest has */
};

/* Adds @real_us, minus the part of that time in which the host kept the process @qemu waiting. */
void vm_stopwatch_add(struct vm_stopwatch *stopwatch, GPid qemu, gint64 real_us);

#endif
