// SPDX-License-Identifier: GPL-2.0
#include "scripts/check/delay.h"

GArray *delay_threads(struct vm *vm)
{
	json_auto_t *processors = vm_qmp(vm, "query-cpus-fast", NULL, NULL);
	GArray *threads = g_array_new(FALSE, FALSE, sizeof(int));
	json_t *processor;
	size_t i;
	int id;

	json_array_foreach(processors, i, processor)
		if (!json_unpack(processor, "{s:i}", "thread-id", &id))
			g_array_append_val(threads, id);
	return threads;
}

/* The file holds nanoseconds on a processor, and then nanoseconds on its run queue. */
static gint64 delay_of(int thread)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/schedstat", thread);
	g_autofree char *text = NULL;
	char *rest;

	if (!g_file_get_contents(path, &text, NULL, NULL))
		return 0;
	g_ascii_strtoll(text, &rest, 10);
	return g_ascii_strtoll(rest, NULL, 10) / 1000;
}

gint64 delay_so_far(const GArray *threads)
{
	gint64 total = 0;

	for (guint i = 0; i < threads->len; i++)
		total += delay_of(g_array_index(threads, int, i));
	return total;
}
