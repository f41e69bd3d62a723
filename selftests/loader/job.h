/* SPDX-License-Identifier: GPL-2.0 */
/* One system call in a thread of its own, so that a case can look on while it is blocked. */
#ifndef MODLAB_LOADER_JOB_H
#define MODLAB_LOADER_JOB_H

#include <limits.h>
#include <stdbool.h>

/* No system call gives this. */
#define JOB_STUCK INT_MIN

struct job;

struct job *job_start(int (*call)(void *data), void *data);

/* finit_module(), init_module() and delete_module(). */
struct job *job_load(const char *fixture, const char *params);
struct job *job_load_image(const char *fixture, const char *params);
struct job *job_unload(const char *name, int flags);

/* Jobs that are started between these two make their calls all at once. */
void jobs_hold(void);
void jobs_release(void);

/* Waits until the call sleeps interruptibly, or has returned. Tells whether it sleeps. */
bool job_blocks(struct job *job);

/* The same for any sleep in a kernel function whose name has @function in it. */
bool job_blocks_in(struct job *job, const char *function);

/* The text of one of the thread's files in /proc. */
const char *job_proc(const struct job *job, const char *file);

/* Sends a signal that does nothing but interrupt. */
void job_interrupt(struct job *job);

/* Waits for the call's result, and gives JOB_STUCK if that does not come in time. */
int job_result(struct job *job);
int job_result_within(struct job *job, unsigned int seconds);

/* Whether the task whose folder in /proc is @dir sleeps interruptibly. */
bool task_sleeps(const char *dir);

#endif
