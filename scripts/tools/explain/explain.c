// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/explain/explain.h"

#include "scripts/tools/explain/candidate.h"
#include "scripts/tools/explain/check.h"

static char **copy_tags(const struct subject *subject, const char *key)
{
	g_autoptr(GPtrArray) values = ko_modinfo_all(subject->ko, key);

	return explain_subject_tag(subject, key) ? g_strdupv((char **)values->pdata) :
						   g_new0(char *, 1);
}

static void keep_symbols(struct candidate *candidate, const struct subject *subject)
{
	bool has_flags = target_has(subject->target, DIFFERENCE_EXPORT_FLAGS);
	const struct ko_import *import;
	const struct ko_export *export;

	candidate->linkable = true;
	candidate->crc_table = explain_subject_crc_table(subject);
	candidate->license = g_strdup(explain_subject_tag(subject, "license"));
	candidate->namespaces = copy_tags(subject, "import_ns");
	candidate->depends = g_strsplit(ko_modinfo(subject->ko, "depends") ?: "", ",", -1);
	ko_for_each(import, subject->ko->imports) {
		const struct ko_version *version = candidate->crc_table == CRC_TABLE_EXTENDED ?
							   import->extended_version :
							   import->version;
		const struct import copy = {
			.name = g_string_chunk_insert(candidate->strings, import->name),
			.crc = version ? version->crc : 0,
			.has_crc = version,
			.weak = import->weak,
		};

		g_array_append_val(candidate->imports, copy);
	}
	ko_for_each(export, subject->ko->exports) {
		struct ko_export copy = *export;

		if (has_flags && export->in_gpl_table)
			continue;
		copy.name = g_string_chunk_insert(candidate->strings, export->name);
		copy.namespace = g_string_chunk_insert(candidate->strings, export->namespace);
		copy.gpl_only = has_flags ? export->gpl_only : export->in_gpl_table;
		g_array_append_val(candidate->exports, copy);
	}
}

struct candidate *explain_candidate_new(const struct explain_target *target,
					const struct explain_request *request, const struct ko *ko,
					const char *params)
{
	struct candidate *candidate = g_new0(struct candidate, 1);
	struct subject subject = {
		.target = target,
		.request = request,
		.params = params,
		.ko = ko,
		.verdict = explain_verdict_new(ko->path, ko->name),
	};
	g_autoptr(ko_file) first_stream = explain_subject_first_stream(&subject);

	subject.ko = first_stream ?: ko;
	candidate->verdict = subject.verdict;
	if (request->sources)
		subject.verdict->source = g_strdup(g_hash_table_lookup(request->sources, ko->path));
	candidate->imports =
		g_array_sized_new(FALSE, FALSE, sizeof(struct import), ko->imports->len);
	candidate->exports = g_array_new(FALSE, FALSE, sizeof(struct ko_export));
	candidate->strings = g_string_chunk_new(1024);
	if (!explain_check_file(&subject))
		return candidate;
	explain_check_signature(&subject);
	if (!explain_check_elf(&subject))
		return candidate;
	explain_check_identity(&subject);
	explain_check_sections(&subject);
	explain_check_tables(&subject);
	explain_check_btf(&subject);
	explain_check_params(&subject);
	explain_check_firmware(&subject);
	keep_symbols(candidate, &subject);
	return candidate;
}

void explain_candidate_free(struct candidate *candidate)
{
	if (!candidate)
		return;
	g_string_chunk_free(candidate->strings);
	g_array_unref(candidate->exports);
	g_array_unref(candidate->imports);
	g_strfreev(candidate->depends);
	g_strfreev(candidate->namespaces);
	g_free(candidate->license);
	explain_verdict_free(candidate->verdict);
	g_free(candidate);
}

struct batch {
	const struct explain_target *target;
	const struct explain_request *request;
	GPtrArray *paths; /* the request's loaded files, then those to judge */
	unsigned int loaded_count;
	GPtrArray *candidates; /* by the same index */
	GError *error; /* the first */
};

static void examine(struct batch *batch, unsigned int i)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(ko_file) ko = NULL;

	if (g_atomic_pointer_get(&batch->error))
		return;
	ko = ko_open(batch->paths->pdata[i], &error);
	if (ko)
		batch->candidates->pdata[i] =
			explain_candidate_new(batch->target, batch->request, ko,
					      i < batch->loaded_count ? NULL :
									batch->request->params);
	else if (g_atomic_pointer_compare_and_exchange(&batch->error, NULL, error))
		error = NULL;
}

/* A pool takes no NULL, so a task is its index plus one. */
static void run_task(void *task, void *batch)
{
	examine(batch, GPOINTER_TO_UINT(task) - 1);
}

static void examine_all(struct batch *batch)
{
	unsigned int count = batch->paths->len, jobs = MIN(batch->request->jobs, count);
	GThreadPool *pool = jobs > 1 ? g_thread_pool_new(run_task, batch, (int)jobs, TRUE, NULL) :
				       NULL;

	for (unsigned int i = 0; i < count; i++) {
		if (pool)
			g_thread_pool_push(pool, GUINT_TO_POINTER(i + 1), NULL);
		else
			examine(batch, i);
	}
	if (pool)
		g_thread_pool_free(pool, FALSE, TRUE);
}

static void add_paths(GPtrArray *all, const char *const *paths)
{
	for (; paths && *paths; paths++)
		g_ptr_array_add(all, (char *)*paths);
}

GPtrArray *explain_files(const struct explain_target *target, const struct explain_request *request,
			 GError **error)
{
	g_autoptr(GPtrArray)
		candidates = g_ptr_array_new_with_free_func((GDestroyNotify)explain_candidate_free);
	g_autoptr(GPtrArray) paths = g_ptr_array_new();
	struct batch batch = {
		.target = target, .request = request, .paths = paths, .candidates = candidates
	};
	GPtrArray *verdicts;

	add_paths(paths, request->loaded);
	batch.loaded_count = paths->len;
	add_paths(paths, request->files);
	g_ptr_array_set_size(candidates, (int)paths->len);
	examine_all(&batch);
	if (batch.error) {
		g_propagate_error(error, batch.error);
		return NULL;
	}
	explain_candidates_link(target, request, candidates, batch.loaded_count);

	verdicts = g_ptr_array_new_with_free_func((GDestroyNotify)explain_verdict_free);
	for (unsigned int i = batch.loaded_count; i < paths->len; i++) {
		struct candidate *candidate = candidates->pdata[i];

		g_ptr_array_add(verdicts, g_steal_pointer(&candidate->verdict));
	}
	return verdicts;
}

struct verdict *explain_ko(const struct explain_target *target,
			   const struct explain_request *request, const struct ko *ko)
{
	g_autoptr(GPtrArray)
		candidates = g_ptr_array_new_with_free_func((GDestroyNotify)explain_candidate_free);
	struct candidate *candidate = explain_candidate_new(target, request, ko, request->params);

	g_ptr_array_add(candidates, candidate);
	explain_candidates_link(target, request, candidates, 0);
	return g_steal_pointer(&candidate->verdict);
}
