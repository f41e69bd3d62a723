// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/report/compare.h"

#define SHARD_LIMIT 100000

/* A run that is being put together, and the numbers of the shards that it has so far. */
struct merged_run {
	struct results *results;
	GPtrArray *shards;
};

static void clear_merged_run(void *data)
{
	struct merged_run *run = data;

	results_free(run->results);
	g_ptr_array_unref(run->shards);
}

static bool can_merge(const struct merged_run *a, const struct merged_run *b, bool same_build)
{
	const struct kernel_identity *left = &a->results->kernel, *right = &b->results->kernel;

	if (!a->results->shard || a->results->shard_count != b->results->shard_count ||
	    g_strcmp0(left->release, right->release) || g_strcmp0(left->arch, right->arch) ||
	    g_strcmp0(left->config_sha256, right->config_sha256) ||
	    (same_build && g_strcmp0(left->id, right->id)))
		return false;
	for (guint i = 0; i < b->shards->len; i++) {
		if (g_ptr_array_find(a->shards, b->shards->pdata[i], NULL))
			return false;
	}
	return true;
}

static void add_shards(struct merged_run *run, struct merged_run *part)
{
	GPtrArray *cases = part->results->cases;

	g_ptr_array_extend(run->shards, part->shards, NULL, NULL);
	for (guint i = 0; i < cases->len; i++)
		results_add(run->results, g_steal_pointer(&cases->pdata[i]));
	run->results->seconds = MAX(run->results->seconds, part->results->seconds);

	/* The coverage of shards cannot be summed, because they run many of the same lines. */
	g_array_set_size(run->results->coverage, 0);
}

static void merge(GArray *merged, bool same_build)
{
	for (guint i = 0; i < merged->len; i++) {
		struct merged_run *run = &g_array_index(merged, struct merged_run, i);

		for (guint j = i + 1; j < merged->len; j++) {
			struct merged_run *part = &g_array_index(merged, struct merged_run, j);

			if (!can_merge(run, part, same_build))
				continue;
			add_shards(run, part);
			g_array_remove_index(merged, j--);
		}
	}
}

static struct results *finish(struct merged_run *run)
{
	struct results *results = g_steal_pointer(&run->results);

	for (unsigned int shard = 1; shard <= MIN(results->shard_count, SHARD_LIMIT); shard++) {
		g_autofree char *name =
			g_strdup_printf("shards/%u_of_%u", shard, results->shard_count);
		struct case_result *missing;

		if (g_ptr_array_find(run->shards, GUINT_TO_POINTER(shard), NULL))
			continue;
		missing = case_result_new(name, CASE_ERROR, "its file is missing");
		missing->runs = 0;
		missing->failed_runs = 0;
		results_add(results, missing);
	}
	results->shard = 0;
	results->shard_count = 0;
	results_sort(results);
	return results;
}

GPtrArray *runs_load(const char *const *paths, GError **error)
{
	g_autoptr(GArray) merged = g_array_new(FALSE, FALSE, sizeof(struct merged_run));
	GPtrArray *runs;

	g_array_set_clear_func(merged, clear_merged_run);
	for (; *paths; paths++) {
		struct merged_run file = { .results = results_load(*paths, error) };

		if (!file.results)
			return NULL;
		file.shards = g_ptr_array_new();
		g_ptr_array_add(file.shards, GUINT_TO_POINTER(file.results->shard));
		g_array_append_val(merged, file);
	}

	/*
	 * Two commits often have the same release and config, so shards with the same build ID are
	 * merged first. The other shards come from machines that each built their own kernel.
	 */
	merge(merged, true);
	merge(merged, false);

	runs = g_ptr_array_new_with_free_func((GDestroyNotify)results_free);
	for (guint i = 0; i < merged->len; i++)
		g_ptr_array_add(runs, finish(&g_array_index(merged, struct merged_run, i)));
	return runs;
}
