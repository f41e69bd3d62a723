// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/base/pool.h"

#include <stdint.h>

#include "scripts/lib/base/progress.h"

struct pool_state {
	const struct pool *pool;
	GMutex lock; /* protects the members below */
	size_t started;
	size_t done;
	size_t failed_task; /* SIZE_MAX until a task fails */
	GError *error;
};

static void *run_tasks(void *data)
{
	struct pool_state *state = data;
	const struct pool *pool = state->pool;

	g_mutex_lock(&state->lock);
	while (state->started < pool->tasks && state->failed_task == SIZE_MAX) {
		size_t task = state->started++;
		g_autoptr(GError) error = NULL;
		bool ok;

		g_mutex_unlock(&state->lock);
		ok = pool->run(task, pool->data, &error);
		g_mutex_lock(&state->lock);
		if (!ok && task < state->failed_task) {
			g_clear_error(&state->error);
			state->error = g_steal_pointer(&error);
			state->failed_task = task;
		}
		if (pool->activity)
			progress_update("%s %zu of %zu", pool->activity, ++state->done,
					pool->tasks);
	}
	g_mutex_unlock(&state->lock);
	return NULL;
}

bool pool_run(const struct pool *pool, GError **error)
{
	struct pool_state state = { .pool = pool, .failed_task = SIZE_MAX };
	g_autoptr(GPtrArray) threads = g_ptr_array_new();

	while (threads->len + 1 < MIN(pool->threads, pool->tasks))
		g_ptr_array_add(threads, g_thread_new("worker", run_tasks, &state));
	run_tasks(&state);
	for (guint i = 0; i < threads->len; i++)
		g_thread_join(threads->pdata[i]);
	if (pool->activity)
		progress_done();
	if (state.error)
		g_propagate_error(error, state.error);
	return state.failed_task == SIZE_MAX;
}
