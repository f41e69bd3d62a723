/* SPDX-License-Identifier: GPL-2.0 */
/* A job is one system call in a thread of its own, so that a case can go on while it blocks. */
#ifndef MODLAB_LOADER_JOB_H
#define MODLAB_LOADER_JOB_H

#include <limits.h>
#include <stdbool.h>

/* The result of a job that did not end in time. No system call returns this value. */
#define JOB_STUCK INT_MIN

struct job;

struct job *job_start(int (*call)(void *data), void *data);

/* These start a job that calls finit_module(), init_module() or delete_module(). */
struct job *job_load(const char *fixture, const char *params);
struct job *job_load_image(const char *fixture, const char *params);
struct job *job_unload(const char *name, int flags);

/* A job that starts after jobs_hold() waits. At jobs_release(), all such jobs make their calls. */
void jobs_hold(void);
void jobs_release(void);

/* Waits until the call sleeps interruptibly or returns. Returns true if it sleeps. */
bool job_blocks(struct job *job);

/* Like job_blocks(), but for any kind of sleep in a kernel function with @function in its name. */
bool job_blocks_in(struct job *job, const char *function);

/* Returns the text of @file in the thread's folder in /proc. */
const char *job_proc(const struct job *job, const char *file);

/* Interrupts the call with a signal whose handler does nothing. */
void job_interrupt(struct job *job);

/* Waits for the call to return, and returns its result. Returns JOB_STUCK after a time-out. */
int job_result(struct job *job);
int job_result_within(struct job *job, unsigned int seconds);

/* Tells whether a task sleeps interruptibly. @dir is the task's folder in /proc. */
bool task_sleeps(const char *dir);

#endif
