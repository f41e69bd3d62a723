// SPDX-License-Identifier: GPL-2.0
/* The cache, keys, child processes and text. */
#include "selftests/host/lib/testing.h"

#include <unistd.h>

#include "scripts/lib/base/cache.h"
#include "scripts/lib/base/key.h"
#include "scripts/lib/base/pool.h"
#include "scripts/lib/base/text.h"

static bool fill(const char *dir, void *fills, GError **error)
{
	g_autofree char *path = g_build_filename(dir, "file", NULL);

	g_atomic_int_inc((int *)fills);
	return g_file_set_contents(path, "content", -1, error);
}

static bool fill_halfway(const char *dir, void *fills, GError **error)
{
	return fill(dir, fills, error) && fail(error, STATUS_FAILED, "gave up");
}

static void *get_entry(void *fills)
{
	return cache_get("kind", "name", fill, fills, NULL);
}

static void test_cache_fills_once(void)
{
	GThread *threads[8];
	int fills = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
		threads[i] = g_thread_new("getter", get_entry, &fills);
	for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
		g_autoptr(cache_entry) entry = g_thread_join(threads[i]);

		g_assert_nonnull(entry);
	}
	g_assert_cmpint(fills, ==, 1);
}

static void test_cache_mends_itself(void)
{
	g_autofree char *file = g_build_filename(cache_root(), "kind/name/file", NULL);
	g_autoptr(GError) error = NULL;
	int fills = 0;

	g_assert_true(cache_evict("kind", "name", NULL));
	g_assert_null(cache_get("kind", "name", fill_halfway, &fills, &error));
	g_assert_error(error, MODLAB_ERROR, STATUS_FAILED);
	g_assert_null(cache_get("kind", "name", NULL, NULL, NULL));
	cache_release(get_entry(&fills));
	g_assert_no_errno(truncate(file, 1));
	cache_release(get_entry(&fills));
	g_assert_no_errno(unlink(file));
	cache_release(get_entry(&fills));
	cache_release(get_entry(&fills));
	g_assert_cmpint(fills, ==, 4);
}

static void test_cache_keeps_what_is_held(void)
{
	int fills = 0;
	struct cache_entry *entry = get_entry(&fills);
	g_autofree char *path = g_strdup(entry->path);

	g_assert_false(cache_evict("kind", "name", NULL));
	cache_keep_newest("kind", 0);
	cache_release(entry);
	cache_keep_newest("kind", 1);
	g_assert_true(g_file_test(path, G_FILE_TEST_IS_DIR));
	cache_keep_newest("kind", 0);
	g_assert_false(g_file_test(path, G_FILE_TEST_EXISTS));
}

static void test_cache_forgets_failures(void)
{
	int fills = 0;

	cache_release(get_entry(&fills));
	g_assert_null(cache_get("kind", "failure", fill_halfway, &fills, NULL));
	cache_keep_newest("kind", 1);
	g_assert_cmpint(cache_last_used("kind", "failure"), ==, 0);
	g_assert_cmpint(cache_last_used("kind", "name"), !=, 0);
}

static char *content_key(const char *name)
{
	g_autoptr(GChecksum) key = key_new();
	char *digest;

	g_assert_true(key_add_content(key, scratch_path(name), NULL));
	digest = key_finish(key);
	g_test_queue_free(digest);
	return digest;
}

static void test_key_follows_content_not_place(void)
{
	scratch_file("a/x.c", "1");
	scratch_file("b/x.c", "1");
	scratch_file("b/x.o", "built");
	scratch_file("c/x.c", "2");
	scratch_file("d/y.c", "1");
	g_assert_cmpstr(content_key("a"), ==, content_key("b"));
	g_assert_cmpstr(content_key("a"), !=, content_key("c"));
	g_assert_cmpstr(content_key("a"), !=, content_key("d"));
}

static void test_removal_does_not_follow_links(void)
{
	const char *precious = scratch_file("keep/precious", "");

	scratch_file("tree/file", "");
	g_assert_no_errno(symlink("../keep", scratch_path("tree/link")));
	g_assert_true(fs_remove_tree(scratch_path("tree"), NULL));
	g_assert_false(g_file_test(scratch_path("tree"), G_FILE_TEST_EXISTS));
	g_assert_true(g_file_test(precious, G_FILE_TEST_EXISTS));
}

static void test_process_limits(void)
{
	const struct process endless = { .argv = ARGV("yes"), .output_limit = 1000 };
	const struct process mute = {
		.argv = ARGV("sh", "-c", "exec >&- 2>&-; sleep 1000"),
		.timeout_s = 1,
	};
	g_auto(process_result) result = {};

	g_assert_true(process_run(&endless, &result, NULL));
	g_assert_true(result.flooded);
	g_assert_true(process_run(&mute, &result, NULL));
	g_assert_true(result.timed_out);
}

static void test_any_bytes_become_printable(void)
{
	for (guint32 seed = 0; seed < 2000; seed++) {
		static const char *const pieces[] = { "a", "\r", "\n",	 "\033",     "é",
						      "€", "😀", "\x9b", "\xc2\x9b", "\x7f" };
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		g_autoptr(GString) streamed = g_string_new(NULL);
		g_autoptr(GString) bytes = g_string_new(NULL);
		struct text_stream stream = {};
		g_autofree char *whole = NULL;

		for (int i = 0; i < 20; i++)
			g_string_append(bytes, pieces[g_rand_int(random) % G_N_ELEMENTS(pieces)]);
		g_string_append_c(bytes, '.');
		whole = text_printable(bytes->str, bytes->len);
		g_assert_true(g_regex_match_simple("^(\\n|\\P{Cc})*$", whole, 0, 0));
		for (size_t i = 0; i < bytes->len; i++) {
			g_autofree char *piece = text_stream_printable(&stream, bytes->str + i, 1);

			g_string_append(streamed, piece);
		}
		g_assert_cmpstr(streamed->str, ==, whole);
	}
}

static void test_last_lines(void)
{
	g_assert_cmpstr(text_last_lines("a\nb\nc\n", 2), ==, "b\nc\n");
	g_assert_cmpstr(text_last_lines("a\nb", 1), ==, "b");
	g_assert_cmpstr(text_last_lines("a\n", 5), ==, "a\n");
	g_assert_cmpstr(text_last_lines("", 1), ==, "");
}

static void test_lines_join_up_again(void)
{
	for (guint32 seed = 0; seed < 2000; seed++) {
		static const char *const pieces[] = { "a", " ", "\n", "\r\n", "é" };
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		g_autoptr(GString) joined = g_string_new(NULL);
		g_autoptr(GString) text = g_string_new(NULL);

		for (guint32 i = 0; i < seed % 12; i++)
			g_string_append(text, pieces[g_rand_int(random) % G_N_ELEMENTS(pieces)]);
		text_for_each_line(line, text->str)
			g_string_append_printf(joined, "%s\n", line);
		g_string_replace(text, "\r", "", 0);
		if (text->len && !g_str_has_suffix(text->str, "\n"))
			g_string_append_c(text, '\n');
		g_assert_cmpstr(joined->str, ==, text->str);
	}
}

static void test_args_grow(void)
{
	g_auto(args) list = {};
	g_auto(GStrv) empty = args_finish(&list);

	g_assert_null(*empty);
	args_add(&list, "a", "b c");
	args_add_all(&list, NULL);
	for (int i = 0; i < 1000; i++)
		args_add_printf(&list, "%d", i);
	g_assert_cmpuint(list.count, ==, 1002);
	g_assert_cmpstr(list.words[1], ==, "b c");
	g_assert_cmpstr(list.words[1001], ==, "999");
	g_assert_null(list.words[1002]);
}

static constexpr size_t FIRST_FAILING_TASK = 100;

static bool count_run(size_t task, void *runs, GError **error)
{
	((int *)runs)[task]++;
	return task < FIRST_FAILING_TASK || fail(error, STATUS_FAILED, "task %zu", task);
}

static void test_pool_stops_at_a_failure(void)
{
	int runs[2 * FIRST_FAILING_TASK] = {};
	struct pool pool = {
		.tasks = FIRST_FAILING_TASK, .threads = 4, .run = count_run, .data = runs
	};
	g_autoptr(GError) error = NULL;

	g_assert_true(pool_run(&pool, &error));
	pool.tasks = G_N_ELEMENTS(runs);
	g_assert_false(pool_run(&pool, &error));
	g_assert_cmpstr(error->message, ==, "task 100");
	for (size_t i = 0; i < FIRST_FAILING_TASK; i++)
		g_assert_cmpint(runs[i], ==, 2);
	g_assert_cmpint(runs[FIRST_FAILING_TASK + pool.threads], ==, 0);
}

int main(int argc, char **argv)
{
	g_autofree char *cache = g_dir_make_tmp("modlab-test-XXXXXX", NULL);
	int status;

	g_setenv("XDG_CACHE_HOME", cache, TRUE);
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/cache/fills-once", test_cache_fills_once);
	g_test_add_func("/cache/mends-itself", test_cache_mends_itself);
	g_test_add_func("/cache/keeps-what-is-held", test_cache_keeps_what_is_held);
	g_test_add_func("/cache/forgets-failures", test_cache_forgets_failures);
	g_test_add_func("/key/content-not-place", test_key_follows_content_not_place);
	g_test_add_func("/fs/removal-does-not-follow-links", test_removal_does_not_follow_links);
	g_test_add_func("/process/limits", test_process_limits);
	g_test_add_func("/text/any-bytes-become-printable", test_any_bytes_become_printable);
	g_test_add_func("/text/last-lines", test_last_lines);
	g_test_add_func("/text/lines-join-up-again", test_lines_join_up_again);
	g_test_add_func("/args/grow", test_args_grow);
	g_test_add_func("/pool/stops-at-a-failure", test_pool_stops_at_a_failure);
	status = g_test_run();
	(void)fs_remove_tree(cache, NULL);
	return status;
}
