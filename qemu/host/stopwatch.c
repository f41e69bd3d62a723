// SPDX-License-Identifier: GPL-2.0
/* /proc/PID/schedstat tells how long each thread has waited. Without that file, waits count too. */
#include "qemu/host/stopwatch.h"

#include <string.h>

#include "scripts/lib/base/fs.h"

/* Sums over the threads of a process. */
struct usage {
	gint64 ran_us;
	gint64 waited_us;
	bool is_runnable; /* at least one thread can run now */
	bool waits_for_disk; /* at least one thread waits for the disk now */
};

static char *read_thread_file(const char *tasks, const char *thread, const char *name)
{
	g_autofree char *path = g_build_filename(tasks, thread, name, NULL);

	return fs_read_text(path, NULL) ?: g_strdup("");
}

static struct usage read_usage(GPid pid)
{
	g_autofree char *tasks = g_strdup_printf("/proc/%d/task", pid);
	g_autoptr(GDir) dir = g_dir_open(tasks, 0, NULL);
	struct usage usage = {};

	for (const char *thread; dir && (thread = g_dir_read_name(dir));) {
		g_autofree char *times_ns = read_thread_file(tasks, thread, "schedstat");
		g_autofree char *status = read_thread_file(tasks, thread, "stat");
		char *next;

		usage.ran_us += g_ascii_strtoll(times_ns, &next, 10) / 1000;
		usage.waited_us += g_ascii_strtoll(next, NULL, 10) / 1000;
		usage.is_runnable |= (bool)strstr(status, ") R ");
		usage.waits_for_disk |= (bool)strstr(status, ") D ");
	}
	return usage;
}

void vm_stopwatch_add(struct vm_stopwatch *stopwatch, GPid qemu, gint64 real_us)
{
	gint64 span_us = stopwatch->uncounted_us + real_us;
	gint64 ran_us, waited_us;
	struct usage usage;

	stopwatch->uncounted_us = span_us;
	if (span_us < (gint64)STOPWATCH_TICK_MS * 1000)
		return;
	usage = read_usage(qemu);
	/* The sums get smaller when a thread ends. */
	ran_us = MAX(usage.ran_us - stopwatch->ran_us, 0);
	waited_us = MAX(usage.waited_us - stopwatch->waited_us, 0);
	/* The sums include a wait for a CPU only after it ends, and never a wait for the disk. */
	if ((usage.is_runnable && !ran_us) || usage.waits_for_disk)
		waited_us = span_us;

	/* The waits of several threads can add up to more than the span. CPU time still counts. */
	stopwatch->elapsed_us +=
		MAX(span_us - waited_us, MIN(ran_us / MAX(stopwatch->cpus, 1), span_us));
	stopwatch->uncounted_us = 0;
	stopwatch->ran_us = usage.ran_us;
	stopwatch->waited_us = usage.waited_us;
}
