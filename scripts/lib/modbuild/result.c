// SPDX-License-Identifier: GPL-2.0
/*
 * A build has three cache entries. Its workspace, one for each kernel and source path, is where make
 * finds its earlier objects. Its result never changes, and is named after its own content. Its
 * memo, named after the source's content, says which result that gave and which other files went
 * into it, so that an unchanged source needs no make. A build that may depend on anything leaves
 * no memo.
 */
#include "scripts/lib/modbuild/result.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/key.h"
#include "scripts/lib/base/progress.h"
#include "scripts/lib/modbuild/blame.h"
#include "scripts/lib/modbuild/log.h"
#include "scripts/lib/modbuild/watch.h"
#include "scripts/lib/modsource/copy.h"

/* Part of a memo's key. Raise it when the same source would now build differently. */
constexpr int RECIPE_VERSION = 5;

/* Part of a workspace's key. Raise it when make must not find what an earlier modlab left. */
constexpr int WORKSPACE_VERSION = 3;

constexpr unsigned int KEPT_WORKSPACES = 100;
constexpr unsigned int KEPT_RESULTS = 1000;

#define WORK_KIND "module-work"
#define MEMO_KIND "module-memo"
#define RESULT_KIND "modules"

/* In a workspace, a record from modbuild_watch_record(). In a memo, the result's name comes first. */
#define RECORD_FILE "record"

struct job {
	struct module_make *make;
	const char *work;
	struct module_made made;
	char *log;
	char *record;
};

static bool write_text(const char *dir, const char *name, const char *text, GError **error)
{
	g_autofree char *path = g_build_filename(dir, name, NULL);

	return !*text || g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT,
						  0644, error);
}

static char *read_record(const char *dir)
{
	g_autofree char *path = g_build_filename(dir, RECORD_FILE, NULL);

	return fs_read_text(path, NULL);
}

/* Runs make once. Its own failure is no error yet. */
static bool attempt(struct job *job, GError **error)
{
	const struct module_source *source = job->make->source;
	g_autofree char *tree = g_build_filename(job->work, MODULE_TREE, NULL);
	g_autofree char *exports = NULL;
	g_autofree char *undefined = NULL;
	gint64 start = g_get_real_time();
	const char *raw;

	if (!modbuild_make(job->make, job->work, &job->made, error))
		return false;
	raw = job->made.make.out->str;
	g_free(job->log);
	job->log = modbuild_log_tidy(source, job->work, raw);
	/* The kernel's list of exports may be damaged, and the verdict must not outlast its repair. */
	undefined = modbuild_log_undefined(raw);
	if (*undefined)
		exports = g_build_filename(job->make->kernel->build_dir, "Module.symvers", NULL);
	g_free(job->record);
	job->record = modbuild_watch_record(tree, exports, start);
	if (!write_text(job->work, RECORD_FILE, job->record, error))
		return false;
	return modbuild_log_remember(source, job->work, raw, error);
}

static bool fail_to_build(const struct job *job, GError **error)
{
	const struct process_result *result = &job->made.make;
	g_autofree char *left_out = modbuild_log_left_out(job->make->source);
	g_autofree char *quote = modbuild_log_quote(job->log);
	const char *how = "";

	if (result->timed_out)
		how = " in the time allowed";
	else if (result->flooded || result->status == 128 + SIGPIPE)
		how = " without flooding its output";
	return fail(error, STATUS_FAILED, "%s does not build for %s%s:%s%s%s",
		    job->make->source->path, job->make->kernel->release, how, quote,
		    left_out ? "\n" : "", left_out ?: "");
}

static bool build(struct job *job, GError **error)
{
	g_autofree char *record = read_record(job->work);
	bool is_update = record && modbuild_watch_is_current(record);

	if (!is_update)
		modsource_unsettle(job->work);
	if (!modbuild_make_redirect(job->make, job->work, error))
		return false;
	if (!attempt(job, error))
		return false;
	/* What an earlier build left may be the cause. */
	if (job->made.make.status && is_update && !modbuild_blame_is_plain(job->log) &&
	    !job->make->options.sandbox) {
		modsource_unsettle(job->work);
		if (!attempt(job, error))
			return false;
	}
	if (!job->made.make.status)
		return true;
	if (modbuild_blame_rule_out_host(job->make, &job->made, job->log, error))
		return fail_to_build(job, error);
	modsource_unsettle(job->work);
	return false;
}

static bool keep_module(const struct job *job, const char *path, const char *const *all,
			const char *out, GError **error)
{
	g_autofree char *messages = modbuild_log_about(job->make->source, job->work,
						       job->made.make.out->str, path, all);
	g_autofree char *name = g_path_get_basename(path);
	g_autofree char *messages_name = g_strconcat(name, MODULE_RESULT_MESSAGES, NULL);
	g_autofree char *to = g_build_filename(out, name, NULL);

	if (!fs_copy_file(path, to, error))
		return false;
	return write_text(out, messages_name, messages, error);
}

static bool keep_command(const struct job *job, const char *path, const char *out, GError **error)
{
	g_autofree char *dir = g_build_filename(job->work, job->make->source->place, NULL);
	g_autoptr(GString) portable = NULL;
	g_autofree char *text = NULL;

	if (!g_file_get_contents(path, &text, NULL, error))
		return false;
	portable = g_string_new(text);
	g_string_replace(portable, dir, "/" MODULE_SOURCE_DIR, 0);
	return write_text(out, strrchr(path, '/') + 1, portable->str, error);
}

/* Puts all that belongs in the result into the folder @out. */
static bool collect(const struct job *job, const char *out, GError **error)
{
	const struct module_source *source = job->make->source;
	const char *raw = job->made.make.out->str;
	g_autofree char *dir = g_build_filename(job->work, source->place, NULL);
	g_autofree char *lists = modbuild_log_symbol_lists(source, job->work, raw);
	g_autofree char *undefined = modbuild_log_undefined(raw);
	g_autofree char *left_out = modbuild_log_left_out(source);
	g_autoptr(GPtrArray) modules = g_ptr_array_new_null_terminated(1, g_free, TRUE);
	g_autoptr(GPtrArray) names = fs_list_tree(dir, error);
	bool ok = names && fs_remove_tree(out, error) && fs_make_dir(out, error);

	for (guint i = 0; ok && i < names->len; i++) {
		g_autofree char *path = g_build_filename(dir, names->pdata[i], NULL);

		if (g_file_test(path, G_FILE_TEST_IS_SYMLINK))
			continue;
		if (g_str_has_suffix(path, ".ko"))
			g_ptr_array_add(modules, g_steal_pointer(&path));
		else if (job->make->is_users && g_str_has_suffix(path, ".o.cmd") &&
			 !g_str_has_suffix(path, ".mod.o.cmd"))
			ok = keep_command(job, path, out, error);
	}
	for (guint i = 0; ok && i < modules->len; i++)
		ok = keep_module(job, modules->pdata[i], (const char *const *)modules->pdata, out,
				 error);
	if (ok && !modules->len)
		return kernel_verify(job->make->kernel, error) &&
		       fail(error, STATUS_FAILED,
			    "building %s made no module\nList one in its Kbuild file or Makefile, as in `obj-m += name.o`.%s%s",
			    source->path, left_out ? "\n" : "", left_out ?: "");
	if (!ok || !write_text(out, MODULE_RESULT_UNDEFINED, undefined, error))
		return false;
	return write_text(out, MODULE_RESULT_SYMBOL_LISTS, lists, error);
}

static char *name_after_content(const char *dir, GError **error)
{
	g_autoptr(GPtrArray) names = fs_list_dir(dir, error);
	g_autoptr(GChecksum) key = key_new();

	for (guint i = 0; names && i < names->len; i++) {
		g_autofree char *path = g_build_filename(dir, names->pdata[i], NULL);

		key_add(key, "%s", (char *)names->pdata[i]);
		if (!key_add_content(key, path, error))
			return NULL;
	}
	return names ? key_finish(key) : NULL;
}

static bool move_in(const char *dir, void *out, GError **error)
{
	g_autoptr(GPtrArray) names = fs_list_dir(out, error);
	bool ok = names;

	for (guint i = 0; ok && i < names->len; i++) {
		g_autofree char *from = g_build_filename(out, names->pdata[i], NULL);
		g_autofree char *to = g_build_filename(dir, names->pdata[i], NULL);

		ok = !rename(from, to) || fs_copy_file(from, to, error);
	}
	return ok;
}

static struct cache_entry *keep_result(const struct job *job, const char *memo, GError **error)
{
	g_autofree char *out = g_build_filename(job->work, "out", NULL);
	g_autofree char *name = collect(job, out, error) ? name_after_content(out, error) : NULL;
	g_autoptr(cache_entry) result = name ? cache_get(RESULT_KIND, name, move_in, out, error) :
					       NULL;
	g_autofree char *text = NULL;

	if (!result || job->made.varies)
		return g_steal_pointer(&result);
	text = g_strjoin("\n", name, job->record, NULL);
	return write_text(memo, RECORD_FILE, text, error) ? g_steal_pointer(&result) : NULL;
}

static struct cache_entry *make_result(struct module_make *make, const char *set, const char *memo,
				       char **log, GError **error)
{
	g_autofree char *path = g_canonicalize_filename(make->source->path, NULL);
	g_autoptr(GChecksum) key = key_new();
	struct cache_entry *result = NULL;
	struct job job = { .make = make };
	g_autofree char *name = NULL;
	g_autofree char *real_work = NULL;
	struct cache_entry *work;

	key_add(key, "%d %s %d %s", WORKSPACE_VERSION, kernel_headers_id(make->kernel),
		make->options.sandbox, set ?: path);
	name = key_finish(key);
	work = cache_workspace(WORK_KIND, name, error);
	if (!work)
		return NULL;
	/* make and Kbuild resolve links, and their paths must be recognised as the copy's. */
	real_work = realpath(work->path, NULL);
	job.work = real_work ?: work->path;
	if (set)
		progress_note("building the %s modules for %s", set, make->kernel->release);
	if (build(&job, error))
		result = keep_result(&job, memo, error);
	*log = job.log;
	g_free(job.record);
	modbuild_made_clear(&job.made);
	cache_release(work);
	/* A sandbox leaves no objects that the next build could use. */
	if (make->options.sandbox)
		(void)cache_evict(WORK_KIND, name, NULL);
	cache_keep_newest(WORK_KIND, KEPT_WORKSPACES);
	cache_keep_newest(MEMO_KIND, KEPT_RESULTS);
	cache_keep_newest(RESULT_KIND, KEPT_RESULTS);
	return result;
}

static struct cache_entry *recall(const char *memo)
{
	g_autofree char *text = read_record(memo);
	char *record = text ? strchr(text, '\n') : NULL;

	if (!record)
		return NULL;
	*record++ = '\0';
	if (!*text || text[strspn(text, "0123456789abcdef")] || !modbuild_watch_is_current(record))
		return NULL;
	return cache_get(RESULT_KIND, text, NULL, NULL, NULL);
}

struct cache_entry *modbuild_result_get(struct module_make *make, const char *set, char **log,
					GError **error)
{
	g_autoptr(GChecksum) key = key_new();
	g_autoptr(cache_entry) memo = NULL;
	g_autofree char *name = NULL;

	key_add(key, "%d %s %d %d %s", RECIPE_VERSION, kernel_headers_id(make->kernel),
		make->options.sandbox, make->is_users, make->symvers ?: "");
	key_add_strings(key, ARGV_OF(make->kernel->make_args));
	key_add_strings(key, make->variables);
	modsource_add_to_key(make->source, key);
	name = key_finish(key);
	memo = cache_workspace(MEMO_KIND, name, error);
	if (!memo)
		return NULL;
	return recall(memo->path) ?: make_result(make, set, memo->path, log, error);
}
