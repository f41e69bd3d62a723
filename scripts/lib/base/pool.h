/* SPDX-License-Identifier: GPL-2.0 */
/* Running numbered tasks in several threads. */
#ifndef MODLAB_BASE_POOL_H
#define MODLAB_BASE_POOL_H

#include "scripts/lib/base/error.h"

struct pool {
	size_t tasks; /* they are numbered from 0, and start in that order */
	unsigned int threads; /* at most this many, including the calling thread */

	/* Does one task. Once a task has failed, no further task starts. */
	bool (*run)(size_t task, void *data, GError **error);
	void *data;

	/* If set, the terminal shows this text and how many tasks are done. */
	const char *activity;
};

/*
 * Returns when all tasks have ended, with the error of the failed task that has the lowest number.
 * A child process ends with the thread that started it, so a task must not leave a process running.
 */
[[nodiscard]] bool pool_run(const struct pool *pool, GError **error);

#endif
