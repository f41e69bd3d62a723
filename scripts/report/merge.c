// SPDX-License-Identifier: GPL-2.0
#include "scripts/report/compare.h"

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

/* Not by id, which differs between machines that each built the same kernel. */
static bool same_kernel(const struct kernel_identity *a, const struct kernel_identity *b)
{
	return !g_strcmp0(a->release, b->release) && !g_strcmp0(a->arch, b->arch) &&
	       !g_strcmp0(a->config_sha256, b->config_sha256);
}

/*
 * Two commits often have the same release and config. A shard number that comes again therefore
 * starts another run, and a run with the very same build is preferred.
 */
static struct whole *find_whole(GArray *wholes, const struct results *shard)
{
	struct whole *found = NULL;

	for (guint i = 0; shard->shard && i < wholes->len; i++) {
		struct whole *whole = &g_array_index(wholes, struct whole, i);
		const struct results *run = whole->results;

		if (run->shard_count != shard->shard_count ||
		    !same_kernel(&run->kernel, &shard->kernel) ||
		    g_hash_table_contains(whole->shards, GUINT_TO_POINTER(shard->shard)))
			continue;
		if (!g_strcmp0(run->kernel.id, shard->kernel.id))
			return whole;
		found = found ?: whole;
	}
	return found;
}

static void add_file(GArray *wholes, struct results *file)
{
	struct whole *whole = find_whole(wholes, file);

	if (!whole) {
		struct whole first = { .results = file, .shards = g_hash_table_new(NULL, NULL) };

		g_hash_table_add(first.shards, GUINT_TO_POINTER(file->shard));
		g_array_append_val(wholes, first);
		return;
	}
	g_hash_table_add(whole->shards, GUINT_TO_POINTER(file->shard));
	for (guint i = 0; i < file->cases->len; i++)
		results_add(whole->results, g_steal_pointer(&file->cases->pdata[i]));
	whole->results->seconds = MAX(whole->results->seconds, file->seconds);

	/* Totals do not add up, since shards run many of the same lines. */
	g_array_set_size(whole->results->coverage, 0);
	results_free(file);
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
		missing->runs = missing->failed_runs = 0;
		results_add(results, missing);
	}
	results->shard = results->shard_count = 0;
	results_sort(results);
	return results;
}

GPtrArray *runs_load(const char *const *paths, GError **error)
{
	g_autoptr(GArray) wholes = g_array_new(FALSE, FALSE, sizeof(struct whole));
	GPtrArray *runs;

	g_array_set_clear_func(wholes, clear_whole);
	for (; *paths; paths++) {
		struct results *file = results_load(*paths, error);

		if (!file)
			return NULL;
		add_file(wholes, file);
	}
	runs = g_ptr_array_new_with_free_func((GDestroyNotify)results_free);
	for (guint i = 0; i < wholes->len; i++)
		g_ptr_array_add(runs, finish(&g_array_index(wholes, struct whole, i)));
	return runs;
}
