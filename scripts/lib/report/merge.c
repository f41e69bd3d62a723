// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/report/compare.h"

#define SHARD_LIMIT 100000

/* A run, and the numbers of the shards that are in it so far. */
struct whole {
	struct results *results;
	GHashTable *shards;
};

static void clear_whole(void *data)
{
	struct whole *whole = data;

	results_free(whole->results);
	g_hash_table_unref(whole->shards);
}

static bool fit_together(const struct whole *a, const struct whole *b, bool same_build)
{
	const struct kernel_identity *left = &a->results->kernel, *right = &b->results->kernel;
	GHashTableIter iter;
	void *shard;

	if (!a->results->shard || a->results->shard_count != b->results->shard_count ||
	    g_strcmp0(left->release, right->release) || g_strcmp0(left->arch, right->arch) ||
	    g_strcmp0(left->config_sha256, right->config_sha256) ||
	    (same_build && g_strcmp0(left->id, right->id)))
		return false;
	g_hash_table_iter_init(&iter, b->shards);
	while (g_hash_table_iter_next(&iter, &shard, NULL)) {
		if (g_hash_table_contains(a->shards, shard))
			return false;
	}
	return true;
}

static void absorb(struct whole *whole, struct whole *part)
{
	GPtrArray *cases = part->results->cases;
	GHashTableIter iter;
	void *shard;

	g_hash_table_iter_init(&iter, part->shards);
	while (g_hash_table_iter_next(&iter, &shard, NULL))
		g_hash_table_add(whole->shards, shard);
	for (guint i = 0; i < cases->len; i++)
		results_add(whole->results, g_steal_pointer(&cases->pdata[i]));
	whole->results->seconds = MAX(whole->results->seconds, part->results->seconds);

	/* Totals do not add up, since shards run many of the same lines. */
	g_array_set_size(whole->results->coverage, 0);
}

static void merge(GArray *wholes, bool same_build)
{
	for (guint i = 0; i < wholes->len; i++) {
		struct whole *whole = &g_array_index(wholes, struct whole, i);

		for (guint j = i + 1; j < wholes->len; j++) {
			struct whole *part = &g_array_index(wholes, struct whole, j);

			if (!fit_together(whole, part, same_build))
				continue;
			absorb(whole, part);
			g_array_remove_index(wholes, j--);
		}
	}
}

static struct results *finish(struct whole *whole)
{
	struct results *results = g_steal_pointer(&whole->results);

	for (unsigned int shard = 1; shard <= MIN(results->shard_count, SHARD_LIMIT); shard++) {
		g_autofree char *name =
			g_strdup_printf("shards/%u_of_%u", shard, results->shard_count);
		struct case_result *missing;

		if (g_hash_table_contains(whole->shards, GUINT_TO_POINTER(shard)))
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
	g_autoptr(GArray) wholes = g_array_new(FALSE, FALSE, sizeof(struct whole));
	GPtrArray *runs;

	g_array_set_clear_func(wholes, clear_whole);
	for (; *paths; paths++) {
		struct whole file = { .results = results_load(*paths, error) };

		if (!file.results)
			return NULL;
		file.shards = g_hash_table_new(NULL, NULL);
		g_hash_table_add(file.shards, GUINT_TO_POINTER(file.results->shard));
		g_array_append_val(wholes, file);
	}

	/*
	 * Two commits often have the same release and config, so shards of the very same build pair
	 * up first. The rest come from machines that each built the kernel for themselves.
	 */
	merge(wholes, true);
	merge(wholes, false);

	runs = g_ptr_array_new_with_free_func((GDestroyNotify)results_free);
	for (guint i = 0; i < wholes->len; i++)
		g_ptr_array_add(runs, finish(&g_array_index(wholes, struct whole, i)));
	return runs;
}
