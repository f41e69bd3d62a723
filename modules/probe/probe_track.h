/* SPDX-License-Identifier: GPL-2.0 */
/*
 * This part of probe_watch uses the kmem tracepoints to record one task's kmalloc() calls, and
 * finds objects that are never freed. Slab statistics are too coarse to show one lost object.
 */
#ifndef MODLAB_PROBE_TRACK_H
#define MODLAB_PROBE_TRACK_H

#include <linux/slab.h>
#include <trace/events/kmem.h>

static struct {
	const void *object;
	unsigned long caller;
} tracked[512];
static unsigned int tracked_count;
static bool track_overflowed;
static struct task_struct *tracked_task;
static DEFINE_RAW_SPINLOCK(track_lock);

static void track_kfree(void *data, unsigned long caller, const void *object)
{
	unsigned long flags;
	unsigned int i;

	raw_spin_lock_irqsave(&track_lock, flags);
	for (i = tracked_count; i-- > 0;) {
		if (tracked[i].object == object) {
			tracked[i] = tracked[--tracked_count];
			break;
		}
	}
	raw_spin_unlock_irqrestore(&track_lock, flags);
}

static void track_kmalloc(void *data, unsigned long caller, const void *object, size_t wanted,
			  size_t given, gfp_t gfp, int node)
{
	unsigned long flags;

	/* Bulk frees have no tracepoint, but an object that is allocated again has been freed. */
	track_kfree(data, caller, object);
	if (current != tracked_task || !in_task() || ZERO_OR_NULL_PTR(object))
		return;

	raw_spin_lock_irqsave(&track_lock, flags);
	if (tracked_count < ARRAY_SIZE(tracked)) {
		tracked[tracked_count].object = object;
		tracked[tracked_count++].caller = caller;
	} else {
		track_overflowed = true;
	}
	raw_spin_unlock_irqrestore(&track_lock, flags);
}

static void track_stop(void)
{
	if (!tracked_task)
		return;
	unregister_trace_kmalloc(track_kmalloc, NULL);
	unregister_trace_kfree(track_kfree, NULL);
	tracepoint_synchronize_unregister();
	tracked_task = NULL;
}

static int track_start(void)
{
	int err;

	if (tracked_task)
		return -EBUSY;
	err = register_trace_kfree(track_kfree, NULL);
	if (err)
		return err;
	err = register_trace_kmalloc(track_kmalloc, NULL);
	if (err) {
		unregister_trace_kfree(track_kfree, NULL);
		return err;
	}
	tracked_task = current;
	return 0;
}

static int track_count(char *example, size_t size)
{
	unsigned long flags, caller;
	int count;

	raw_spin_lock_irqsave(&track_lock, flags);
	count = track_overflowed ? -EOVERFLOW : tracked_count;
	caller = tracked_count ? tracked[tracked_count - 1].caller : 0;
	raw_spin_unlock_irqrestore(&track_lock, flags);

	snprintf(example, size, "%pS", (void *)caller);
	return count;
}

#endif
