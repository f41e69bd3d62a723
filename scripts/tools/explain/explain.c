// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/explain/explain.h"

#include "scripts/lib/base/pool.h"
#include "scripts/tools/explain/candidate.h"

struct file_batch {
	const struct explain_target *target;
	const struct explain_request *request;
	struct args paths; /* the request's @loaded, and then its @files */
	unsigned int loaded_count;
	GPtrArray *candidates; /* has the same order as @paths */
};

static bool examine_file(size_t i, void *data, GError **error)
{
	const struct file_batch *batch = data;
	const char *params = i < batch->loaded_count ? NULL : batch->request->params;
	g_autoptr(ko_file) ko = ko_open(batch->paths.words[i], error);

	if (!ko)
		return false;
	batch->candidates->pdata[i] =
		explain_candidate_new(batch->target, batch->request, ko, params);
	return true;
}

GPtrArray *explain_files(const struct explain_target *target, const struct explain_request *request,
			 GError **error)
{
	g_autoptr(GPtrArray)
		candidates = g_ptr_array_new_with_free_func((GDestroyNotify)explain_candidate_free);
	struct file_batch batch = { .target = target,
				    .request = request,
				    .candidates = candidates };
	struct pool pool = { .threads = request->jobs, .run = examine_file, .data = &batch };
	GPtrArray *verdicts;
	bool ok;

	args_add_all(&batch.paths, request->loaded);
	batch.loaded_count = batch.paths.count;
	args_add_all(&batch.paths, request->files);
	pool.tasks = batch.paths.count;
	g_ptr_array_set_size(candidates, (int)pool.tasks);
	ok = pool_run(&pool, error);
	args_clear(&batch.paths);
	if (!ok)
		return NULL;
	explain_candidates_link(target, request, candidates, batch.loaded_count);

	verdicts = g_ptr_array_new_with_free_func((GDestroyNotify)explain_verdict_free);
	for (unsigned int i = batch.loaded_count; i < pool.tasks; i++) {
		struct load_candidate *candidate = candidates->pdata[i];

		g_ptr_array_add(verdicts, g_steal_pointer(&candidate->verdict));
	}
	return verdicts;
}

struct verdict *explain_ko(const struct explain_target *target,
			   const struct explain_request *request, const struct ko *ko)
{
	g_autoptr(GPtrArray)
		candidates = g_ptr_array_new_with_free_func((GDestroyNotify)explain_candidate_free);
	struct load_candidate *candidate =
		explain_candidate_new(target, request, ko, request->params);

	g_ptr_array_add(candidates, candidate);
	explain_candidates_link(target, request, candidates, 0);
	return g_steal_pointer(&candidate->verdict);
}
