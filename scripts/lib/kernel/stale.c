// SPDX-License-Identifier: GPL-2.0
/*
 * Once Kbuild has made a file, it records the command and the prerequisites in .NAME.cmd beside
 * it. Without that record it makes the file again, so removing records is all that is needed.
 */
#include "scripts/lib/kernel/stale.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/progress.h"

#define LISTING "listing"
#define RUNNING "running"

#define JOB_LIMIT_S 120
#define POLLS_PER_S 20

/* A step may go on to change a file, or add to its record, for this long after writing that. */
#define SETTLING_NS (5 * G_GINT64_CONSTANT(1000000000))

/* Returns 0 if there is no such file. */
static gint64 modified_ns(const char *path)
{
	struct stat info;

	return lstat(path, &info) ? 0 : info.st_mtim.tv_sec * 1000000000LL + info.st_mtim.tv_nsec;
}

static GPtrArray *list_records(const char *output, GError **error)
{
	g_autoptr(GPtrArray) names = fs_list_tree(output, error);
	GPtrArray *records = names ? g_ptr_array_new_with_free_func(g_free) : NULL;

	for (guint i = 0; names && i < names->len; i++) {
		g_autofree char *name = g_path_get_basename(names->pdata[i]);

		if (name[0] == '.' && g_str_has_suffix(name, ".cmd"))
			g_ptr_array_add(records, g_build_filename(output, names->pdata[i], NULL));
	}
	return records;
}

static char *product_of(const char *record)
{
	const char *name = strrchr(record, '/') + 1;

	return g_strdup_printf("%.*s%.*s", (int)(name - record), record,
			       (int)(strlen(name) - strlen("..cmd")), name + 1);
}

/* The jobs of a killed make run to their end, and then delete what they were making. */
static bool await_jobs(const char *running, GError **error)
{
	int fd = open(running, O_RDONLY | O_CLOEXEC);
	unsigned int polls = 0;

	if (fd < 0)
		return fail_errno(error, STATUS_UNTESTABLE, "cannot open %s", running);
	/* A process that outlasts the limit is a server that a compiler wrapper started, not a job. */
	while (flock(fd, LOCK_EX | LOCK_NB) && polls < JOB_LIMIT_S * POLLS_PER_S) {
		if (!polls++)
			progress_note("Waiting for the jobs of an interrupted build to end");
		g_usleep(G_USEC_PER_SEC / POLLS_PER_S);
	}
	close(fd);
	return true;
}

static void forget_unfinished(const GPtrArray *records, gint64 start)
{
	gint64 end = start;

	for (guint i = 0; i < records->len; i++)
		end = MAX(end, modified_ns(records->pdata[i]));
	for (guint i = 0; i < records->len; i++) {
		g_autofree char *product = product_of(records->pdata[i]);
		gint64 recorded = modified_ns(records->pdata[i]);

		if (recorded < start ? modified_ns(product) >= start : recorded > end - SETTLING_NS)
			unlink(records->pdata[i]);
	}
}

/* Returns the paths of the lines that only @now has. Both texts are split in place, for speed. */
static GHashTable *changed_paths(char *before, char *now)
{
	g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
	GHashTable *changed = g_hash_table_new(g_str_hash, g_str_equal);
	char *line;

	while ((line = strsep(&before, "\n")))
		g_hash_table_add(known, line);
	while ((line = strsep(&now, "\n")))
		if (strchr(line, '\t') && !g_hash_table_contains(known, line))
			g_hash_table_add(changed, strchr(line, '\t') + 1);
	return changed;
}

/* A record names sources as "../kernel/fork.c". */
static bool mentions_any(const char *record, GHashTable *paths)
{
	g_autofree char *text = NULL;
	char *rest, *word;

	g_file_get_contents(record, &text, NULL, NULL);
	for (rest = text; (word = strsep(&rest, "\n "));) {
		g_autofree char *plain = NULL;

		if (!g_str_has_prefix(word, "../"))
			continue;
		word += strlen("../");
		if (strstr(word, "./"))
			plain = g_canonicalize_filename(word, "/");
		if (g_hash_table_contains(paths, plain ? plain + 1 : word))
			return true;
	}
	return false;
}

static void forget_changed(const GPtrArray *records, char *before, const GString *listing)
{
	g_autofree char *now = g_strdup(listing->str);
	g_autoptr(GHashTable) changed = changed_paths(before, now);

	for (guint i = 0; i < records->len; i++)
		if (mentions_any(records->pdata[i], changed))
			unlink(records->pdata[i]);
}

bool kernel_stale_forget(const char *state, const char *output, const GString *listing,
			 bool can_change, GError **error)
{
	g_autofree char *listing_path = g_build_filename(state, LISTING, NULL);
	g_autofree char *running = g_build_filename(state, RUNNING, NULL);
	g_autoptr(GPtrArray) records = NULL;
	gint64 start = modified_ns(running);
	g_autofree char *before = NULL;

	if (start && !await_jobs(running, error))
		return false;
	records = list_records(output, error);
	if (!records)
		return false;
	if (start)
		forget_unfinished(records, start);
	kernel_stale_end(state);
	g_file_get_contents(listing_path, &before, NULL, NULL);
	if (!g_strcmp0(before, listing->str))
		return true;
	if (can_change)
		forget_changed(records, before, listing);
	return g_file_set_contents(listing_path, listing->str, (gssize)listing->len, error);
}

char *kernel_stale_begin(const char *state, GError **error)
{
	g_autofree char *running = g_build_filename(state, RUNNING, NULL);

	return g_file_set_contents(running, "", 0, error) ? g_steal_pointer(&running) : NULL;
}

void kernel_stale_end(const char *state)
{
	g_autofree char *running = g_build_filename(state, RUNNING, NULL);

	unlink(running);
}

bool kernel_stale_is_settled(const char *state)
{
	g_autofree char *running = g_build_filename(state, RUNNING, NULL);

	return access(running, F_OK);
}

bool kernel_stale_copy(const char *from_state, const char *to_state, GError **error)
{
	g_autofree char *from = g_build_filename(from_state, LISTING, NULL);
	g_autofree char *to = g_build_filename(to_state, LISTING, NULL);

	return fs_copy_file(from, to, error);
}
