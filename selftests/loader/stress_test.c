// SPDX-License-Identifier: GPL-2.0
/* Loads and unloads modules on two CPUs while other threads read about them in procfs and sysfs. */
#include "loader.h"

LOADER_NEEDS("", .slow = true, .cpus = 2, .stock_rcu = true, .timeout_s = 180);

#define STRESS_MS 10000

struct worker {
	/* Returns 1 on success, 0 if it lost a race, or a negative errno. */
	int (*round)(const char *subject);
	const char *subject;
	bool may_starve;
	struct job *job;
	_Atomic unsigned int rounds;
};

static _Atomic bool stopping;

static int read_once(const char *path)
{
	char *text = file_read(path, NULL);
	bool got = text;

	free(text);
	return got;
}

static int cycle_once(const char *fixture)
{
	int result = module_load(fixture, "");

	if (result)
		return result == -ENOENT && !strcmp(fixture, CONSUMER) ? 0 : result;
	do {
		result = module_unload(fixture);
	} while (result == -EAGAIN);
	return result ?: 1;
}

/* Returns the first error that a race does not explain. */
static int work(void *data)
{
	struct worker *worker = data;

	while (!stopping) {
		int result = worker->round(worker->subject);

		if (result < 0)
			return result;
		worker->rounds += result;
	}
	return 0;
}

/* A worker may starve if it needs a module that another worker keeps loaded only briefly. */
static struct worker workers[] = {
	{ .round = cycle_once, .subject = PROVIDER },
	{ .round = cycle_once, .subject = CONSUMER, .may_starve = true },
	{ .round = cycle_once, .subject = PARAMS },
	{ .round = cycle_once, .subject = MEMORY },
	{ .round = read_once, .subject = "/proc/modules" },
	{ .round = read_once, .subject = "/proc/kallsyms" },
	{ .round = read_once,
	  .subject = "/sys/module/" PARAMS "/parameters/array_stored",
	  .may_starve = true },
	{ .round = read_once,
	  .subject = "/sys/module/" MEMORY "/parameters/fixups",
	  .may_starve = true },
};

static long long vmalloc_kib(void)
{
	return strtoll(strchr(strstr(file_text("/proc/meminfo"), "VmallocUsed"), ' '), NULL, 10);
}

CASE(load_and_unload_under_readers)
{
	const long long slack_kib = 512, before = vmalloc_kib();

	for (size_t i = 0; i < ARRAY_LENGTH(workers); i++)
		workers[i].job = job_start(work, &workers[i]);
	usleep(STRESS_MS * 1000);
	stopping = true;

	for (size_t i = 0; i < ARRAY_LENGTH(workers); i++) {
		const struct worker *worker = &workers[i];

		EXPECT_RET(0, job_result(worker->job));
		TH_LOG("%s: %u rounds", worker->subject, worker->rounds);
		EXPECT_TRUE(worker->rounds || worker->may_starve);
	}
	ASSERT_EVENTUALLY(vmalloc_kib() <= before + slack_kib);
}

CASES_MAIN
