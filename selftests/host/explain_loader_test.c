// SPDX-License-Identifier: GPL-2.0
/* explain against the real loader: on the conformance suite's fixtures, and on packaged modules. */
#include "scripts/tools/explain/verify.h"
#include "scripts/cli/view/verdicts.h"
#include "scripts/tools/fixtures/fixtures.h"
#include "selftests/host/lib/testing.h"

struct cell {
	const char *name;
	const char *spec;
	const char *profile;
	const char *fragment; /* a file of config options */
	const char *append;
	unsigned int
		stride; /* without -m slow, only every Nth fixture is tried; 0 skips the cell */
};

static const struct cell cells[] = {
	{ .name = "distro", .spec = "distro", .stride = 23 },
	{ .name = "distro-6.1", .spec = "distro:6.1", .stride = 19 },
	{ .name = "distro-latest", .spec = "distro:latest", .stride = 17 },
	{ .name = "lab", .spec = "lab", .stride = 7 },
	{ .name = "lab-latest", .spec = "lab:latest" },
	{ .name = "lab-latest-extended",
	  .spec = "lab:latest",
	  .fragment = "selftests/loader/extended.config" },
	{ .name = "strict", .spec = "lab", .profile = "strict" },
	{ .name = "lab-enforcing", .spec = "lab", .append = "module.sig_enforce=1" },
	{ .name = "lab-locked-down", .spec = "lab", .append = "lockdown=integrity" },
};

struct bench {
	struct options options;
	struct kernel *kernel;
	struct explain_target *target;
};

static void bench_close(struct bench *bench)
{
	explain_target_free(bench->target);
	kernel_close(bench->kernel);
}

static void bench_open(struct bench *bench, const struct cell *cell)
{
	g_autofree char *path = cell->fragment ? fs_data_path(cell->fragment) : NULL;
	g_autoptr(GError) error = NULL;
	g_autofree char *text = NULL;
	struct kernel_fragment fragments[2] = {};
	struct kernel_request request;

	bench->options = (struct options){
		.kernel = { .spec = cell->spec,
			    .profile = cell->profile,
			    .arch = arch_find(NULL, NULL),
			    .jobs = g_get_num_processors() },
		.append = cell->append,
		.timeout_s = -1,
	};
	request = bench->options.kernel;
	if (path) {
		g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
		fragments[0] = (struct kernel_fragment){ .path = path, .text = text };
		request.fragments = fragments;
	}
	bench->kernel = kernel_open(&request, &error);
	g_assert_no_error(error);
	bench->target = explain_target_new(bench->kernel, cell->append, &error);
	g_assert_no_error(error);
}

static GPtrArray *predict(const struct bench *bench, const struct explain_request *request)
{
	g_autoptr(GError) error = NULL;
	GPtrArray *verdicts = explain_files(bench->target, request, &error);

	g_assert_no_error(error);
	return verdicts;
}

/* Where the kernel logs a reason, reading that must lead to the same step of the loader. */
static bool log_agrees(const struct verdict *verdict)
{
	const char *log = verdict->trial->log ?: "";
	g_autoptr(GPtrArray) logged = explain_log(log, strlen(log));

	for (unsigned int i = 0; verdict->errno_value && i < logged->len; i++) {
		const struct verdict *told = logged->pdata[i];

		if (told->decisive && told->decisive->step != verdict->decisive->step)
			return false;
	}
	return true;
}

static void verify(const struct bench *bench, GPtrArray *verdicts)
{
	g_autoptr(GError) error = NULL;
	unsigned int wrong = 0, refused = 0;

	g_assert_cmpuint(verdicts->len, >, 0);
	if (!explain_verify(bench->kernel, &bench->options, NULL, verdicts, &error))
		g_error("%s", error->message);
	for (unsigned int i = 0; i < verdicts->len; i++) {
		const struct verdict *verdict = verdicts->pdata[i];
		bool exact = verdict->loads == LOADS_YES || verdict->errno_value;

		refused += verdict->loads == LOADS_NO;
		if (exact && !verdict->trial->untried && explain_verdict_agrees(verdict) &&
		    log_agrees(verdict))
			continue;
		cli_verdict_print(stderr, verdict);
		wrong++;
	}
	g_test_message("%u of %u agree; %u were refused", verdicts->len - wrong, verdicts->len,
		       refused);
	g_assert_cmpuint(wrong, ==, 0);
}

static struct verdict *predict_fixture(const struct bench *bench, const char *dir,
				       const struct fixture *fixture)
{
	g_autofree char *file = g_strdup_printf("%s/%s.ko", dir, fixture->name);
	g_autofree char *after = fixture->after ? g_strdup_printf("%s/%s.ko", dir, fixture->after) :
						  NULL;
	const struct explain_request request = { .files = ARGV(file),
						 .loaded = ARGV(after),
						 .no_unpack = true };
	g_autoptr(GPtrArray) verdicts = predict(bench, &request);

	return g_ptr_array_steal_index(verdicts, 0);
}

static void test_fixtures(const void *data)
{
	g_autoptr(GPtrArray)
		verdicts = g_ptr_array_new_with_free_func((GDestroyNotify)explain_verdict_free);
	const struct cell *cell = data;
	g_autoptr(cache_entry) folder = NULL;
	g_autoptr(GError) error = NULL;
	unsigned int count = 0;
	struct bench bench;

	if (cell->stride ? skip_unless_full() : skip_slow())
		return;
	bench_open(&bench, cell);
	folder = fixtures_build(bench.kernel, &error);
	g_assert_no_error(error);
	for (const struct fixture *const *fixture = fixtures_all(); *fixture; fixture++) {
		struct verdict *verdict;

		if (!fixture_applies(*fixture, bench.kernel) || (*fixture)->undecided ||
		    (!g_test_slow() && count++ % cell->stride))
			continue;
		verdict = predict_fixture(&bench, folder->path, *fixture);
		/* What a kernel does with input that it does not check is not the loader's decision. */
		if ((*fixture)->unsafe && verdict->loads == LOADS_UNKNOWN) {
			g_test_message("not checked by this kernel: %s", (*fixture)->name);
			explain_verdict_free(verdict);
		} else {
			g_ptr_array_add(verdicts, verdict);
		}
	}
	verify(&bench, verdicts);
	bench_close(&bench);
}

/* Returns about @wanted of a kernel's modules, evenly spread, or all of them if @wanted is 0. */
static char **sample_modules(const struct kernel *kernel, unsigned int wanted)
{
	struct args files = {};
	g_autoptr(GPtrArray) paths = fs_list_tree(kernel->modules_dir, NULL);
	unsigned int stride = wanted ? paths->len / wanted : 1;

	for (unsigned int i = 0; i < paths->len; i += stride)
		if (ko_is_module_path(paths->pdata[i]))
			args_add_printf(&files, "%s/%s", kernel->modules_dir,
					(char *)paths->pdata[i]);
	return args_finish(&files);
}

static void test_own_modules_load(const void *cell)
{
	g_autoptr(GPtrArray) verdicts = NULL;
	g_auto(GStrv) files = NULL;
	struct bench bench;

	if (cell != cells && skip_unless_full())
		return;
	bench_open(&bench, cell);
	files = sample_modules(bench.kernel, g_test_slow() ? 0 : 200);
	verdicts = predict(&bench, &(struct explain_request){ .files = ARGV_OF(files),
							      .jobs = bench.options.kernel.jobs });
	g_assert_cmpuint(verdicts->len, >, 150);
	for (unsigned int i = 0; i < verdicts->len; i++) {
		const struct verdict *verdict = verdicts->pdata[i];

		if (verdict->loads != LOADS_YES)
			cli_verdict_print(stderr, verdict);
		g_assert_cmpint(verdict->loads, ==, LOADS_YES);
		g_assert_null(strpbrk(verdict->taints, "PFOE"));
	}
	g_test_message("%u would load", verdicts->len);
	bench_close(&bench);
}

/* The first cells are the packaged kernels. */
static void test_foreign_modules(const void *data)
{
	const struct cell *cell = data, *other = cell == cells ? cell + 1 : cells;
	g_autoptr(GPtrArray) verdicts = NULL;
	g_auto(GStrv) files = NULL;
	struct bench bench, source;

	if (skip_unless_full())
		return;
	bench_open(&bench, cell);
	bench_open(&source, other);
	files = sample_modules(source.kernel, g_test_slow() ? 200 : 4);
	verdicts = predict(&bench,
			   &(struct explain_request){ .files = ARGV_OF(files), .no_deps = true });
	verify(&bench, verdicts);
	bench_close(&source);
	bench_close(&bench);
}

static void add(const char *group, const struct cell *cell, GTestDataFunc test)
{
	g_autofree char *path = g_strdup_printf("/explain/%s/%s", group, cell->name);

	g_test_add_data_func(path, cell, test);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(cells); i++) {
		add("fixtures", &cells[i], test_fixtures);
		if (g_str_has_prefix(cells[i].spec, "distro")) {
			add("own-modules", &cells[i], test_own_modules_load);
			add("foreign-modules", &cells[i], test_foreign_modules);
		}
	}
	return g_test_run();
}
