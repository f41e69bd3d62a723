// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "selftests/lib/file.h"
#include "selftests/lib/module.h"
#include "selftests/lib/system.h"
#include "job.h"

struct job {
	pthread_t thread;
	int (*call)(void *data);
	void *data;
	_Atomic pid_t tid; /* set once the thread can sleep only inside the call */
	_Atomic bool done;
	int result;
};

/* These arguments are prepared in advance, so that the thread makes only the system call. */
struct load {
	int fd;
	const void *image;
	size_t size;
	const char *params;
};

struct unload {
	const char *name;
	int flags;
};

static pthread_rwlock_t starting_gate = PTHREAD_RWLOCK_INITIALIZER;

void jobs_hold(void)
{
	pthread_rwlock_wrlock(&starting_gate);
}

void jobs_release(void)
{
	pthread_rwlock_unlock(&starting_gate);
}

static void *run(void *data)
{
	struct job *job = data;

	pthread_rwlock_rdlock(&starting_gate);
	pthread_rwlock_unlock(&starting_gate);
	job->tid = gettid();
	job->result = job->call(job->data);
	job->done = true;
	return NULL;
}

static void *allocate(size_t size)
{
	void *memory = calloc(1, size);

	if (!memory)
		case_broken("out of memory");
	return memory;
}

struct job *job_start(int (*call)(void *data), void *data)
{
	struct job *job = allocate(sizeof(*job));

	job->call = call;
	job->data = data;
	errno = pthread_create(&job->thread, NULL, run, job);
	if (errno)
		case_broken("cannot start a thread: %m");
	return job;
}

static int call_load(void *data)
{
	const struct load *load = data;

	return load->image ? sys_init_module(load->image, load->size, load->params) :
			     sys_finit_module(load->fd, load->params, 0);
}

struct job *job_load(const char *fixture, const char *params)
{
	struct load *load = allocate(sizeof(*load));

	load->fd = module_open(fixture);
	load->params = params;
	return job_start(call_load, load);
}

struct job *job_load_image(const char *fixture, const char *params)
{
	struct load *load = allocate(sizeof(*load));

	load->image = module_read(fixture, &load->size);
	load->params = params;
	return job_start(call_load, load);
}

static int call_unload(void *data)
{
	const struct unload *unload = data;

	return sys_delete_module(unload->name, unload->flags);
}

struct job *job_unload(const char *name, int flags)
{
	struct unload *unload = allocate(sizeof(*unload));

	*unload = (struct unload){ .name = name, .flags = flags };
	return job_start(call_unload, unload);
}

static const char *job_dir(const struct job *job)
{
	return format("/proc/self/task/%d", job->tid);
}

const char *job_proc(const struct job *job, const char *file)
{
	return file_text(format("%s/%s", job_dir(job), file));
}

/* The state changes too early to rely on. A task has a wchan only once it has left the CPU. */
bool task_sleeps(const char *dir)
{
	return strstr(file_text(format("%s/stat", dir)), ") S ") &&
	       strcmp(file_text(format("%s/wchan", dir)), "0");
}

bool job_blocks(struct job *job)
{
	return EVENTUALLY(job->done || (job->tid && task_sleeps(job_dir(job)))) && !job->done;
}

bool job_blocks_in(struct job *job, const char *function)
{
	return EVENTUALLY(job->done || strstr(job_proc(job, "wchan"), function)) && !job->done;
}

static void ignore(int signal)
{
}

void job_interrupt(struct job *job)
{
	const struct sigaction without_restart = { .sa_handler = ignore };

	sigaction(SIGUSR1, &without_restart, NULL);
	pthread_kill(job->thread, SIGUSR1);
}

int job_result_within(struct job *job, unsigned int seconds)
{
	const long long deadline_ms = watchdog_now_ms() + seconds * 1000LL;

	/* The deadline moves while the host is busy, so check it once a second. */
	do {
		struct timespec wake;

		clock_gettime(CLOCK_MONOTONIC, &wake);
		wake.tv_sec++;
		if (!pthread_clockjoin_np(job->thread, NULL, CLOCK_MONOTONIC, &wake))
			return job->result;
	} while (watchdog_now_ms() < deadline_ms);
	return JOB_STUCK;
}

int job_result(struct job *job)
{
	return job_result_within(job, poll_limit_ms() / 1000);
}
