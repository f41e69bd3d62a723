// SPDX-License-Identifier: GPL-2.0
#include "selftests/host/lib/testing.h"

#include <unistd.h>

#include "scripts/lib/base/cache.h"

#define TIMEOUT_S 1800

static struct process_result last_result;
static char *current_scratch;

const char *modlab_path(void)
{
	g_autofree char *path = fs_data_path(MODLAB_PROGRAM);

	return g_intern_string(path);
}

static const struct process_result *run(struct process *process)
{
	g_autoptr(GError) error = NULL;

	process->timeout_s = TIMEOUT_S;
	(void)process_run(process, &last_result, &error);
	g_assert_no_error(error);
	return &last_result;
}

const struct process_result *modlab_run(const char *const *args)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_auto(GStrv) argv = NULL;

	g_strv_builder_add(builder, modlab_path());
	g_strv_builder_addv(builder, (const char **)args);
	argv = g_strv_builder_end(builder);
	return run(&(struct process){ .argv = (const char *const *)argv });
}

static void remove_link_dir(void *path)
{
	(void)fs_remove_tree(path, NULL);
	g_free(path);
}

/* Scripts need not quote the checkout's path: an awkward one is reached through a link. */
static char *top_as_one_word(void)
{
	g_autofree char *top = fs_data_path("");
	char *dir, *link;

	if (!strpbrk(top, BAD_FOR_KBUILD))
		return g_steal_pointer(&top);
	dir = g_dir_make_tmp("modlab-test-XXXXXX", NULL);
	g_assert_nonnull(dir);
	g_test_queue_destroy(remove_link_dir, dir);
	link = g_build_filename(dir, "top", NULL);
	g_assert_no_errno(symlink(top, link));
	return link;
}

const struct process_result *shell_run(const char *script)
{
	g_autofree char *top_dir = top_as_one_word();
	g_autofree char *program = g_strconcat("MODLAB=", top_dir, "/" MODLAB_PROGRAM, NULL);
	g_autofree char *top = g_strconcat("TOP=", top_dir, NULL);

	return run(&(struct process){
		.argv = ARGV("bash", "-c", script),
		.cwd = scratch_dir(),
		.env = ARGV(program, top),
	});
}

static void remove_scratch(void *path)
{
	g_assert_true(fs_remove_tree(path, NULL));
	g_clear_pointer(&current_scratch, g_free);
}

const char *scratch_dir(void)
{
	if (!current_scratch) {
		current_scratch = g_dir_make_tmp("modlab-test-XXXXXX", NULL);
		g_assert_nonnull(current_scratch);
		g_test_queue_destroy(remove_scratch, current_scratch);
	}
	return current_scratch;
}

const char *scratch_path(const char *name)
{
	char *path = g_build_filename(scratch_dir(), name, NULL);

	g_test_queue_free(path);
	return path;
}

const char *scratch_file(const char *name, const char *text)
{
	const char *path = scratch_path(name);
	g_autofree char *parent = g_path_get_dirname(path);

	g_assert_true(fs_make_dir(parent, NULL));
	g_assert_true(g_file_set_contents(path, text, -1, NULL));
	return path;
}

bool skip_slow(void)
{
	if (!g_test_slow())
		g_test_skip("needs SLOW=1");
	return !g_test_slow();
}

static bool skip_if_quick(const char *reason)
{
	bool is_quick = *(g_getenv("QUICK") ?: "");

	if (is_quick)
		g_test_skip(reason);
	return is_quick;
}

bool skip_kernel_build(void)
{
	return skip_if_quick("needs a kernel build");
}

bool skip_unless_full(void)
{
	return skip_if_quick("needs the full `make check`");
}

void check_status(const char *where, const struct process_result *result, int status)
{
	if (result->status != status)
		g_error("%s: status %d, expected %d\nstdout:\n%s\nstderr:\n%s", where,
			result->status, status, result->out->str, result->err->str);
}

void check_contains(const char *where, const char *text, const char *piece, bool wanted)
{
	if ((text && strstr(text, piece)) != wanted)
		g_error("%s: '%s' is %s:\n%s", where, piece,
			wanted ? "missing from" : "unexpected in", text ?: "(nothing)");
}
