// SPDX-License-Identifier: GPL-2.0
/* Writes results as JSON, and loads them from JSON or from a TAP log. */
#include <string.h>

#include "scripts/lib/ko/compression.h"
#include "scripts/lib/report/log_prefix.h"
#include "scripts/lib/report/results.h"
#include "scripts/lib/report/tap.h"

/* A whole suite with all its logs takes about a megabyte. */
#define FILE_LIMIT (256 << 20)

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static const struct {
	const char *key;
	size_t offset;
} identity_fields[] = {
	{ "name", offsetof(struct kernel_identity, name) },
	{ "release", offsetof(struct kernel_identity, release) },
	{ "arch", offsetof(struct kernel_identity, arch) },
	{ "profile", offsetof(struct kernel_identity, profile) },
	{ "id", offsetof(struct kernel_identity, id) },
	{ "config_sha256", offsetof(struct kernel_identity, config_sha256) },
};

static void set_text(json_t *object, const char *key, const char *text)
{
	if (text)
		json_object_set_new(object, key, json_text(text));
}

static json_t *case_to_json(const struct results *results, const struct case_result *result)
{
	g_autofree char *rerun = results_rerun(results, result);
	json_t *object = json_pack("{s:o, s:s, s:f, s:I, s:I}", "name", json_text(result->name),
				   "status", status_infos[result->status].name, "seconds",
				   result->seconds, "runs", (json_int_t)result->runs, "failed_runs",
				   (json_int_t)result->failed_runs);

	set_text(object, "reason", result->reason);
	set_text(object, "output", result->output);
	set_text(object, "log", result->log);
	set_text(object, "rerun", rerun);
	return object;
}

static json_t *coverage_to_json(const GArray *coverage)
{
	json_t *files = json_array();

	for (guint i = 0; i < coverage->len; i++) {
		const struct file_coverage *file =
			&g_array_index(coverage, struct file_coverage, i);

		json_array_append_new(files, json_pack("{s:o, s:i, s:i}", "file",
						       json_text(file->path), "lines", file->lines,
						       "lines_hit", file->lines_hit));
	}
	return files;
}

json_t *results_to_json(const struct results *results)
{
	json_t *kernel = json_object(), *totals = json_object(), *cases = json_array();
	struct tally tally = results_tally(results);
	json_t *root;

	for (size_t i = 0; i < G_N_ELEMENTS(identity_fields); i++)
		json_object_set_new(kernel, identity_fields[i].key,
				    json_text(G_STRUCT_MEMBER(char *, &results->kernel,
							      identity_fields[i].offset)));
	for (enum case_status status = 0; status < CASE_STATUS_COUNT; status++)
		json_object_set_new(totals, status_infos[status].name,
				    json_integer(tally.of[status]));
	for (guint i = 0; i < results->cases->len; i++)
		json_array_append_new(cases, case_to_json(results, results->cases->pdata[i]));

	root = json_pack("{s:i, s:o, s:o, s:f, s:o}", "format_version", RESULTS_FORMAT_VERSION,
			 "kernel", kernel, "command", json_text(results->command), "seconds",
			 results->seconds, "totals", totals);
	if (results->shard)
		json_object_set_new(root, "shard",
				    json_pack("{s:i, s:i}", "index", results->shard, "count",
					      results->shard_count));
	if (results->coverage->len)
		json_object_set_new(root, "coverage", coverage_to_json(results->coverage));
	json_object_set_new(root, "cases", cases);
	return root;
}

static char *get_text(const json_t *object, const char *key)
{
	return g_strdup(json_string_value(json_object_get(object, key)));
}

static unsigned int get_count(const json_t *object, const char *key, unsigned int otherwise)
{
	const json_t *value = json_object_get(object, key);
	json_int_t count = json_integer_value(value);

	return json_is_integer(value) && count >= 0 && count <= G_MAXINT ? count : otherwise;
}

static struct case_result *case_from_json(const json_t *object, GError **error)
{
	const char *name = json_string_value(json_object_get(object, "name"));
	const char *status_name = json_string_value(json_object_get(object, "status"));
	struct case_result *result;
	enum case_status status = 0;

	if (!name || !status_name) {
		fail(error, STATUS_USAGE, "a case lacks its \"name\" or its \"status\"");
		return NULL;
	}
	while (status < CASE_STATUS_COUNT && !g_str_equal(status_name, status_infos[status].name))
		status++;
	if (status == CASE_STATUS_COUNT) {
		fail(error, STATUS_USAGE, "%s has the unknown status '%s'", name, status_name);
		return NULL;
	}

	result =
		case_result_new(name, status, json_string_value(json_object_get(object, "reason")));
	result->output = get_text(object, "output");
	result->log = get_text(object, "log");
	result->seconds = json_number_value(json_object_get(object, "seconds"));
	result->runs = get_count(object, "runs", result->runs);
	result->failed_runs = get_count(object, "failed_runs", result->failed_runs);
	return result;
}

static void coverage_from_json(GArray *coverage, const json_t *files)
{
	const json_t *object;
	size_t i;

	json_array_foreach(files, i, object) {
		struct file_coverage file = {
			.path = get_text(object, "file"),
			.lines = get_count(object, "lines", 0),
			.lines_hit = get_count(object, "lines_hit", 0),
		};

		if (file.path)
			g_array_append_val(coverage, file);
	}
}

static bool read_object(struct results *results, const json_t *root, GError **error)
{
	const json_t *version = json_object_get(root, "format_version");
	const json_t *kernel = json_object_get(root, "kernel");
	const json_t *shard = json_object_get(root, "shard");
	const json_t *cases = json_object_get(root, "cases");
	const json_t *object;
	size_t index;

	if (version && !json_is_integer(version))
		return fail(error, STATUS_USAGE, "its \"format_version\" is not a whole number");
	if (json_integer_value(version) > RESULTS_FORMAT_VERSION)
		return fail(
			error, STATUS_USAGE,
			"its format is version %lld, and this modlab reads up to %d\nUse the modlab that wrote it.",
			(long long)json_integer_value(version), RESULTS_FORMAT_VERSION);
	if (!json_is_array(cases))
		return fail(error, STATUS_USAGE,
			    "it has no \"cases\"\nSave a run with `modlab test --format json`.");

	for (size_t i = 0; i < G_N_ELEMENTS(identity_fields); i++)
		G_STRUCT_MEMBER(char *, &results->kernel, identity_fields[i].offset) =
			get_text(kernel, identity_fields[i].key);
	results->command = get_text(root, "command");
	results->seconds = json_number_value(json_object_get(root, "seconds"));
	results->shard = get_count(shard, "index", 0);
	results->shard_count = get_count(shard, "count", 0);
	if (shard && (!results->shard || results->shard > results->shard_count))
		return fail(error, STATUS_USAGE,
			    "its \"shard\" needs an \"index\" from 1 to its \"count\"");
	coverage_from_json(results->coverage, json_object_get(root, "coverage"));

	json_array_foreach(cases, index, object) {
		struct case_result *result = case_from_json(object, error);

		if (!result)
			return false;
		results_add(results, result);
	}
	return true;
}

static bool read_json(struct results *results, const char *text, size_t size, GError **error)
{
	json_error_t cause;
	g_autoptr(json_t) root = json_loadb(text, size, 0, &cause);

	if (!root)
		return fail(error, STATUS_USAGE,
			    "line %d: %s\nWas the run that wrote it cut short?", cause.line,
			    cause.text);
	return read_object(results, root, error);
}

static bool read_tap(struct results *results, GString *text, GError **error)
{
	g_autoptr(tap_block) block = NULL;

	log_prefixes_remove(text);
	g_string_append_c(text, '\n');
	block = tap_parse(text->str, text->len);
	if (block->planned < 0 && !block->tests->len)
		return fail(
			error, STATUS_USAGE,
			"it holds no test results\nSave a run with `modlab test --format json`.");
	tap_flatten(block, results);
	return true;
}

static bool read_results(struct results *results, GBytes *file, GError **error)
{
	g_autoptr(GString) text = NULL;

	if (g_bytes_get_size(file) > FILE_LIMIT)
		return fail(error, STATUS_USAGE, "it is over %d MiB, too large for a result",
			    FILE_LIMIT >> 20);
	text = g_string_new_len(g_bytes_get_data(file, NULL), (gssize)g_bytes_get_size(file));
	if (g_str_has_prefix(text->str, BYTE_ORDER_MARK))
		g_string_erase(text, 0, strlen(BYTE_ORDER_MARK));
	if (text->str[strspn(text->str, " \t\r\n")] == '{')
		return read_json(results, text->str, text->len, error);
	return read_tap(results, text, error);
}

struct results *results_load(const char *path, GError **error)
{
	g_autoptr(GBytes) file = ko_read_unpacked(path, error);
	g_autoptr(results) loaded = results_new();

	if (!file)
		return NULL;
	if (!read_results(loaded, file, error)) {
		g_prefix_error(error, "%s: ", path);
		return NULL;
	}
	if (!loaded->kernel.name)
		loaded->kernel.name = g_strdup(path);
	return g_steal_pointer(&loaded);
}
