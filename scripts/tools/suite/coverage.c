// SPDX-License-Identifier: GPL-2.0
/* gcov reads each guest's .gcda files with the build's .gcno files. This file sums the counts. */
#include "scripts/tools/suite/coverage.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>

#include "scripts/lib/base/compiler.h"
#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/base/progress.h"
#include "scripts/lib/base/text.h"

#define COLLECT_TIMEOUT_S 60
#define LINE_LIMIT (1 << 20)

/* The files are copied first, because debugfs shows their size as 0 and tar would believe it. */
static const char collect_script[] =
	"set -e; cd /tmp; mkdir gcov.debugfs gcov.out; mount -t debugfs none gcov.debugfs\n"
	"find gcov.debugfs/gcov -name '*.gcda' | while read -r file; do\n"
	"	cat \"$file\" > \"gcov.out/${file##*/}\"\n"
	"done\n"
	"cd gcov.out; tar -c *.gcda";

struct source_line {
	bool is_code;
	guint64 count;
	const char *function; /* the interned name of the function that starts here, or NULL */
	guint64 calls;
};

/* One instrumented source file of the kernel. */
struct source_unit {
	char *source; /* "kernel/module/main.c" */
	char *counters; /* "main.gcda" */
	char *notes; /* the path of its .gcno */
	GArray *lines; /* of struct source_line, indexed by line number */
};

struct coverage {
	const struct kernel *kernel;
	char *gcov;
	GPtrArray *units;

	GMutex lock; /* protects the units' lines and the members below */
	unsigned int guests;
	unsigned int guests_missed;
	GError *first_error;
};

static void free_unit(void *data)
{
	struct source_unit *unit = data;

	g_free(unit->source);
	g_free(unit->counters);
	g_free(unit->notes);
	g_array_unref(unit->lines);
	g_free(unit);
}

void suite_coverage_free(struct coverage *coverage)
{
	if (!coverage)
		return;
	g_free(coverage->gcov);
	g_ptr_array_unref(coverage->units);
	g_mutex_clear(&coverage->lock);
	g_clear_error(&coverage->first_error);
	g_free(coverage);
}

static void add_unit(struct coverage *coverage, const char *notes)
{
	g_autofree char *base = g_strndup(notes, strlen(notes) - strlen(".gcno"));
	g_autofree char *stem = g_path_get_basename(base);
	struct source_unit *unit = g_new(struct source_unit, 1);

	unit->source = g_strconcat("kernel/", base, ".c", NULL);
	unit->counters = g_strconcat(stem, ".gcda", NULL);
	unit->notes = g_build_filename(coverage->kernel->output_dir, "kernel", notes, NULL);
	unit->lines = g_array_new(FALSE, TRUE, sizeof(struct source_line));
	g_ptr_array_add(coverage->units, unit);
}

/* Only the gcov that came with the kernel's compiler is sure to read its files. */
static char *find_gcov(const struct kernel *kernel, GError **error)
{
	const char *driver = compiler_find(kernel->compiler)->driver;
	g_autofree char *real = driver ? g_find_program_in_path(driver) : NULL;
	g_autofree char *dir = real ? g_path_get_dirname(real) : NULL;
	g_autofree char *name = real ? g_path_get_basename(real) : NULL;
	g_autoptr(GString) gcov = g_string_new(name);
	g_autofree char *path = NULL;

	if (!g_string_replace(gcov, "gcc", "gcov", 1)) {
		fail(error, STATUS_USAGE, "coverage needs a kernel built with GCC\nUnset LLVM.");
		return NULL;
	}
	path = g_build_filename(dir, gcov->str, NULL);
	return process_find(path, error);
}

struct coverage *suite_coverage_new(const struct kernel *kernel, GError **error)
{
	g_autofree char *dir = g_build_filename(kernel->output_dir, "kernel", NULL);
	g_autoptr(coverage) coverage = g_new0(struct coverage, 1);
	g_autoptr(GPtrArray) names = NULL;

	coverage->kernel = kernel;
	coverage->units = g_ptr_array_new_with_free_func(free_unit);
	g_mutex_init(&coverage->lock);
	coverage->gcov = find_gcov(kernel, error);
	names = coverage->gcov ? fs_list_tree(dir, error) : NULL;
	if (!names)
		return NULL;
	for (guint i = 0; i < names->len; i++) {
		if (g_str_has_suffix(names->pdata[i], ".gcno"))
			add_unit(coverage, names->pdata[i]);
	}
	return g_steal_pointer(&coverage);
}

/* A guest is not trusted, so the name of a tar member only selects a unit. It is never a path. */
static const struct source_unit *unit_of_member(const struct coverage *coverage, const char *member)
{
	for (guint i = 0; i < coverage->units->len; i++) {
		const struct source_unit *unit = coverage->units->pdata[i];

		if (!g_strcmp0(member, unit->counters))
			return unit;
	}
	return NULL;
}

static bool unpack_counters(const struct coverage *coverage, const GString *tar, const char *dir,
			    GError **error)
{
	struct archive *archive = archive_read_new();
	g_autofree char *data = g_malloc(tar->len + 1);
	struct archive_entry *member;
	bool written = true;
	int status;

	archive_read_support_format_tar(archive);
	status = archive_read_open_memory(archive, tar->str, tar->len);
	while (written && !status && !(status = archive_read_next_header(archive, &member))) {
		const struct source_unit *unit =
			unit_of_member(coverage, archive_entry_pathname(member));
		la_ssize_t size = archive_read_data(archive, data, tar->len);
		g_autofree char *path = unit ? g_build_filename(dir, unit->counters, NULL) : NULL;

		if (path && size >= 0)
			written = g_file_set_contents_full(path, data, size,
							   G_FILE_SET_CONTENTS_CONSISTENT, 0600,
							   error);
	}
	if (written && status != ARCHIVE_EOF)
		written = fail(error, STATUS_UNTESTABLE, "a guest's counters are damaged: %s",
			       archive_error_string(archive));
	archive_read_free(archive);
	return written;
}

/* Stores the output of gcov, which has one JSON document on each line, in @out. */
static bool run_gcov(const struct coverage *coverage, const char *dir, char **out, GError **error)
{
	g_auto(args) argv = {};

	args_add(&argv, coverage->gcov, "--json-format", "--stdout");
	for (guint i = 0; i < coverage->units->len; i++) {
		const struct source_unit *unit = coverage->units->pdata[i];
		g_autofree char *link = g_build_filename(dir, strrchr(unit->notes, '/'), NULL);

		if (!fs_make_link(unit->notes, link, error))
			return false;
		args_add(&argv, link);
	}
	return process_check(&(struct process){ .argv = argv.words, .cwd = dir }, out, error);
}

static struct source_line *line_at(struct source_unit *unit, const json_t *object, const char *key)
{
	json_int_t number = CLAMP(json_integer_value(json_object_get(object, key)), 0, LINE_LIMIT);

	if (number >= unit->lines->len)
		g_array_set_size(unit->lines, number + 1);
	return &g_array_index(unit->lines, struct source_line, number);
}

static void add_file(struct source_unit *unit, const json_t *file)
{
	const json_t *object;
	size_t i;

	json_array_foreach(json_object_get(file, "lines"), i, object) {
		struct source_line *line = line_at(unit, object, "line_number");

		line->is_code = true;
		line->count += json_integer_value(json_object_get(object, "count"));
	}
	json_array_foreach(json_object_get(file, "functions"), i, object) {
		struct source_line *line = line_at(unit, object, "start_line");

		if (!line->function)
			line->function =
				g_intern_string(json_string_value(json_object_get(object, "name")));
		line->calls += json_integer_value(json_object_get(object, "execution_count"));
	}
}

/* Lines that a unit inlines from a header are not counted. */
static void add_document(struct coverage *coverage, const char *text)
{
	g_autoptr(json_t) document = json_loads(text, 0, NULL);
	const json_t *file;
	size_t index;

	json_array_foreach(json_object_get(document, "files"), index, file) {
		const char *path = json_string_value(json_object_get(file, "file")) ?: "";

		for (guint i = 0; i < coverage->units->len; i++) {
			struct source_unit *unit = coverage->units->pdata[i];

			if (g_str_has_suffix(path, unit->source))
				add_file(unit, file);
		}
	}
}

static char *read_counters(const struct coverage *coverage, struct vm *vm, GError **error)
{
	const struct vm_command command = {
		.argv = ARGV("sh", "-c", collect_script),
		.timeout_s = COLLECT_TIMEOUT_S,
	};
	g_auto(vm_result) result = {};
	g_autofree char *dir = NULL;
	char *out = NULL;

	if (!vm_exec(vm, &command, &result) || result.status) {
		fail(error, STATUS_UNTESTABLE, "cannot read a guest's gcov data: %s",
		     result.end ? vm_end_text(result.end) : result.err->str);
		return NULL;
	}
	dir = g_dir_make_tmp("modlab-gcov-XXXXXX", error);
	if (!dir)
		return NULL;
	if (unpack_counters(coverage, result.out, dir, error))
		run_gcov(coverage, dir, &out, error);
	(void)fs_remove_tree(dir, NULL);
	return out;
}

void suite_coverage_collect(struct coverage *coverage, struct vm *vm)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *documents = read_counters(coverage, vm, &error);
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&coverage->lock);

	coverage->guests++;
	coverage->guests_missed += !documents;
	if (!coverage->first_error)
		coverage->first_error = g_steal_pointer(&error);
	text_for_each_line(document, documents)
		add_document(coverage, document);
}

/* Appends a record in the format of geninfo(1), and returns its totals. */
static struct file_coverage append_lcov(GString *lcov, const struct source_unit *unit,
					const char *source_dir)
{
	struct file_coverage totals = { .path = g_strdup(unit->source) };
	g_autoptr(GString) lines = g_string_new(NULL);
	unsigned int functions = 0, functions_hit = 0;

	g_string_append_printf(lcov, "TN:\nSF:%s/%s\n", source_dir, unit->source);
	for (guint number = 1; number < unit->lines->len; number++) {
		const struct source_line *line =
			&g_array_index(unit->lines, struct source_line, number);

		if (line->function) {
			g_string_append_printf(lcov, "FN:%u,%s\nFNDA:%" G_GUINT64_FORMAT ",%s\n",
					       number, line->function, line->calls, line->function);
			functions++;
			functions_hit += line->calls > 0;
		}
		if (line->is_code) {
			g_string_append_printf(lines, "DA:%u,%" G_GUINT64_FORMAT "\n", number,
					       line->count);
			totals.lines++;
			totals.lines_hit += line->count > 0;
		}
	}
	g_string_append_printf(lcov, "FNF:%u\nFNH:%u\n%sLF:%u\nLH:%u\nend_of_record\n", functions,
			       functions_hit, lines->str, totals.lines, totals.lines_hit);
	return totals;
}

bool suite_coverage_finish(struct coverage *coverage, struct results *results,
			   const char *lcov_path, GError **error)
{
	g_autoptr(GString) lcov = g_string_new(NULL);

	if (!coverage->guests)
		return true;
	if (coverage->guests_missed == coverage->guests) {
		g_propagate_error(error, g_steal_pointer(&coverage->first_error));
		return fail_as(error, STATUS_UNTESTABLE);
	}
	if (coverage->guests_missed)
		progress_note(
			"%u of %u guests crashed or were locked down, and add nothing to the coverage",
			coverage->guests_missed, coverage->guests);

	for (guint i = 0; i < coverage->units->len; i++) {
		struct file_coverage file =
			append_lcov(lcov, coverage->units->pdata[i], coverage->kernel->source_dir);

		g_array_append_val(results->coverage, file);
	}
	if (!g_file_set_contents(lcov_path, lcov->str, (gssize)lcov->len, error))
		return false;
	progress_note("the lcov data is in %s", lcov_path);
	return true;
}
