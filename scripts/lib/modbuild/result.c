// SPDX-License-Identifier: GPL-2.0
/*
 * A build has three cache entries:
 * - The workspace holds make's earlier objects. There is one for each kernel and source path.
 * - The result holds the .ko files. It never changes, and is named after its own content.
 * - The memo is named after the source's content. It names the result and the outside headers that
 *   were used, so that an unchanged source needs no make. A build that varies writes no memo.
 */
#include "scripts/lib/modbuild/result.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/key.h"
#include "scripts/lib/base/progress.h"
#include "scripts/lib/modbuild/blame.h"
#include "scripts/lib/modbuild/log.h"
#include "scripts/lib/modbuild/watch.h"
#include "scripts/lib/modsource/copy.h"

/* This is part of a memo's key. Raise it when the same source would now build differently. */
static constexpr int RECIPE_VERSION = 5;

/* This is part of a workspace's key. Raise it when old workspaces must not be reused. */
static constexpr int WORKSPACE_VERSION = 3;

static constexpr unsigned int KEPT_WORKSPACES = 100;
static constexpr unsigned int KEPT_RESULTS = 1000;

#define WORK_KIND "module-work"
#define MEMO_KIND "module-memo"
#define RESULT_KIND "modules"

/* This file holds the text from modbuild_watch_record(). A memo has the result's name before it. */
#define RECORD_FILE "record"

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

/* Runs make once, and saves what the next build needs to know. A failure of make is no error. */
static bool attempt(struct module_make *make, GError **error)
{
	g_autofree char *tree = g_build_filename(make->work, MODULE_TREE, NULL);
	g_autofree char *exports =
		g_build_filename(make->kernel->build_dir, "Module.symvers", NULL);
	g_autofree char *undefined = NULL;
	g_autofree char *record = NULL;
	gint64 start = g_get_real_time();

	if (!modbuild_make(make, error))
		return false;
	/* A damaged Module.symvers also leaves symbols undefined, so its repair must be noticed. */
	undefined = modbuild_log_undefined(make);
	record = modbuild_watch_record(tree, *undefined ? exports : NULL, start);
	if (!write_text(make->work, RECORD_FILE, record, error))
		return false;
	return modbuild_log_remember(make, error);
}

static bool fail_to_build(const struct module_make *make, GError **error)
{
	g_autofree char *left_out = modbuild_log_left_out(make->source);
	g_autofree char *quote = modbuild_log_quote(make);
	const char *how = "";

	if (make->result.timed_out)
		how = " in the time allowed";
	else if (make->result.flooded || make->result.status == 128 + SIGPIPE)
		how = " without flooding its output";
	return fail(error, STATUS_FAILED, "%s does not build for %s%s:%s%s", make->source->path,
		    make->kernel->release, how, quote, left_out);
}

static bool build(struct module_make *make, const char *workspace, GError **error)
{
	g_autofree char *record = read_record(workspace);
	bool is_update = record && modbuild_watch_is_current(record);

	if (!is_update)
		modsource_copy_invalidate(workspace);
	if (!modbuild_make_prepare(make, workspace, error))
		return false;
	if (!attempt(make, error))
		return false;
	/* A file from an earlier build may have caused the failure, so try a clean copy. */
	if (make->result.status && is_update && !modbuild_blame_is_source_error(make->log) &&
	    !make->options.sandbox) {
		modsource_copy_invalidate(workspace);
		if (!attempt(make, error))
			return false;
	}
	if (!make->result.status)
		return true;
	if (modbuild_blame_rule_out_host(make, error))
		return fail_to_build(make, error);
	modsource_copy_invalidate(workspace);
	return false;
}

static bool keep_module(const struct module_make *make, const char *path, const char *const *all,
			const char *out, GError **error)
{
	g_autofree char *messages = modbuild_log_about(make, path, all);
	g_autofree char *name = g_path_get_basename(path);
	g_autofree char *messages_name = g_strconcat(name, MODULE_RESULT_MESSAGES, NULL);
	g_autofree char *to = g_build_filename(out, name, NULL);

	if (!fs_copy_file(path, to, error))
		return false;
	return write_text(out, messages_name, messages, error);
}

/* `modlab expand` reads the compiler's command from Kbuild's .NAME.o.cmd file. */
static bool keep_command(const struct module_make *make, const char *path, const char *out,
			 GError **error)
{
	g_autofree char *text = fs_read_text(path, error);
	g_autoptr(GString) portable = g_string_new(text);

	g_string_replace(portable, make->dir, MODULE_SOURCE_DIR, 0);
	return text && write_text(out, strrchr(path, '/') + 1, portable->str, error);
}

static bool fail_without_module(const struct module_make *make, GError **error)
{
	g_autofree char *left_out = modbuild_log_left_out(make->source);

	if (!kernel_verify(make->kernel, error))
		return false;
	return fail(
		error, STATUS_FAILED,
		"building %s made no module\nList one in its Kbuild file or Makefile, as in `obj-m += name.o`.%s",
		make->source->path, left_out);
}

/* Puts the files of the result into the empty folder @out. */
static bool collect(const struct module_make *make, const char *out, GError **error)
{
	g_autofree char *lists = modbuild_log_symbol_lists(make);
	g_autofree char *undefined = modbuild_log_undefined(make);
	g_autoptr(GPtrArray) names = fs_list_tree(make->dir, error);
	g_auto(args) modules = {};
	bool ok = names;

	for (guint i = 0; ok && i < names->len; i++) {
		g_autofree char *path = g_build_filename(make->dir, names->pdata[i], NULL);

		if (g_file_test(path, G_FILE_TEST_IS_SYMLINK))
			continue;
		if (g_str_has_suffix(path, ".ko"))
			args_add(&modules, path);
		else if (!make->set && g_str_has_suffix(path, ".o.cmd") &&
			 !g_str_has_suffix(path, ".mod.o.cmd"))
			ok = keep_command(make, path, out, error);
	}
	if (ok && !modules.count)
		return fail_without_module(make, error);
	for (size_t i = 0; ok && i < modules.count; i++)
		ok = keep_module(make, modules.words[i], modules.words, out, error);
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

static struct cache_entry *keep_result(const struct module_make *make, const char *memo,
				       GError **error)
{
	g_autofree char *out = g_build_filename(make->work, "out", NULL);
	g_autofree char *record = read_record(make->work);
	g_autoptr(cache_entry) result = NULL;
	g_autofree char *name = NULL;
	g_autofree char *text = NULL;

	if (!fs_remove_tree(out, error))
		return NULL;
	if (!fs_make_dir(out, error))
		return NULL;
	name = collect(make, out, error) ? name_after_content(out, error) : NULL;
	result = name ? cache_get(RESULT_KIND, name, move_in, out, error) : NULL;
	if (!result || make->varies)
		return g_steal_pointer(&result);
	text = g_strjoin("\n", name, record, NULL);
	return write_text(memo, RECORD_FILE, text, error) ? g_steal_pointer(&result) : NULL;
}

static struct cache_entry *make_result(struct module_make *make, const char *memo, GError **error)
{
	g_autofree char *path = g_canonicalize_filename(make->source->path, NULL);
	g_autoptr(GChecksum) key = key_new();
	g_autofree char *name = NULL;
	struct cache_entry *work, *result;

	key_add(key, "%d %s %d %s", WORKSPACE_VERSION, kernel_headers_id(make->kernel),
		make->options.sandbox, make->set ?: path);
	name = key_finish(key);
	work = cache_workspace(WORK_KIND, name, error);
	if (!work)
		return NULL;
	if (make->set)
		progress_note("building the %s modules for %s", make->set, make->kernel->release);
	result = build(make, work->path, error) ? keep_result(make, memo, error) : NULL;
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

struct cache_entry *modbuild_result_get(struct module_make *make, GError **error)
{
	g_autoptr(GChecksum) key = key_new();
	g_autoptr(cache_entry) memo = NULL;
	g_autofree char *name = NULL;

	key_add(key, "%d %s %d %d %s", RECIPE_VERSION, kernel_headers_id(make->kernel),
		make->options.sandbox, !make->set, make->symvers ?: "");
	key_add_strings(key, ARGV_OF(make->kernel->make_args));
	key_add_strings(key, ARGV_OF(make->variables));
	modsource_add_to_key(make->source, key);
	name = key_finish(key);
	memo = cache_workspace(MEMO_KIND, name, error);
	if (!memo)
		return NULL;
	return recall(memo->path) ?: make_result(make, memo->path, error);
}
