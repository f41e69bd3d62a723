// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading for a while, under readers, with real grace periods and two CPUs. */
#include "loader.h"

LOADER_NEEDS("", .slow = true, .cpus = 2, .stock_rcu = true, .timeout_s = 180);

#define STRESS_MS 10000

static _Atomic bool stopping;

static int keep_reading(void *path)
{
	int reads = 0;

	while (!stopping) {
		char *text = file_read(path, NULL);

		reads += !!text;
		free(text);
	}
	return reads;
}

/* Gives the number of rounds, or the first error that the race does not explain. */
static int keep_cycling(void *fixture)
{
	int rounds = 0;

	while (!stopping) {
		int result = module_load(fixture, "");

		if (result == -ENOENT && !strcmp(fixture, CONSUMER))
			continue;
		while (!result && (result = module_unload(fixture)) == -EAGAIN)
			result = 0;
		if (result)
			return result;
		rounds++;
	}
	return rounds;
}

static long long vmalloc_kib(void)
{
	return strtoll(strchr(strstr(file_text("/proc/meminfo"), "VmallocUsed"), ' '), NULL, 10);
}

CASE(load_and_unload_under_readers)
{
	const long long slack_kib = 512, before = vmalloc_kib();
	struct job *cyclers[] = {
		job_start(keep_cycling, PROVIDER),
		job_start(keep_cycling, CONSUMER),
		job_start(keep_cycling, "probe_params"),
		job_start(keep_cycling, "probe_memory"),
	};
	struct job *readers[] = {
		job_start(keep_reading, "/proc/modules"),
		job_start(keep_reading, "/proc/kallsyms"),
		job_start(keep_reading, "/sys/module/probe_params/parameters/array_stored"),
		job_start(keep_reading, "/sys/module/probe_memory/parameters/fixups"),
	};

	usleep(STRESS_MS * 1000);
	stopping = true;
	for (size_t i = 0; i < ARRAY_LENGTH(cyclers); i++) {
		EXPECT_LE(0, job_result_within(cyclers[i], 60));
	}
	for (size_t i = 0; i < ARRAY_LENGTH(readers); i++) {
		EXPECT_LE(0, job_result_within(readers[i], 60));
	}
	EXPECT_LOG("probe_params: exit");
	ASSERT_EVENTUALLY(vmalloc_kib() <= before + slack_kib);
}

CASES_MAIN
