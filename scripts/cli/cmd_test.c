// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "scripts/cli/command.h"
#include "scripts/cli/options.h"
#include "scripts/cli/view/runs.h"
#include "scripts/lib/base/args.h"
#include "scripts/lib/base/progress.h"
#include "scripts/tools/suite/install.h"
#include "scripts/tools/suite/listing.h"
#include "scripts/tools/suite/run.h"

#define REPEAT_LIMIT 1000000
#define DEFAULT_LCOV "coverage.info"

static struct {
	gboolean list, slow, keep_going, verbose;
	char *repeat, *shard, *install, *lcov;
	char **collections;
} typed;

static const GOptionEntry test_options[] = {
	{ "list", 0, 0, G_OPTION_ARG_NONE, &typed.list,
	  "Show the cases and their needs, and run nothing", NULL },
	{ "repeat", 0, 0, G_OPTION_ARG_FILENAME, &typed.repeat,
	  "Run each case N times; its worst run counts", "N" },
	{ "shard", 0, 0, G_OPTION_ARG_FILENAME, &typed.shard, "Run the Kth of N equal parts",
	  "K/N" },
	{ "slow", 0, 0, G_OPTION_ARG_NONE, &typed.slow, "Also run the cases that take long", NULL },
	{ "keep-going", 0, 0, G_OPTION_ARG_NONE, &typed.keep_going,
	  "Continue even after failing cases have taken minutes", NULL },
	{ "verbose", 'v', 0, G_OPTION_ARG_NONE, &typed.verbose,
	  "Show every case, with its kernel log", NULL },
	{ "collection", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &typed.collections,
	  "Use a folder of tests in place of modlab's own", "DIR" },
	{ "lcov", 0, 0, G_OPTION_ARG_FILENAME, &typed.lcov,
	  "Where --profile coverage puts its data (default: " DEFAULT_LCOV ")", "FILE" },
	{ "install", 0, 0, G_OPTION_ARG_FILENAME, &typed.install,
	  "Write a tree for run_kselftest.sh, and run nothing", "DIR" },
	{},
};

/* Returns 0 unless @text is a number from 1 to @limit. */
static unsigned int parse_count(const char *text, guint64 limit)
{
	guint64 number;

	return g_ascii_string_to_unsigned(text, 10, 1, limit, &number, NULL) ? number : 0;
}

static bool parse_shard(const char *text, struct catalog_request *request, GError **error)
{
	g_auto(GStrv) parts = g_strsplit(text, "/", -1);

	if (g_strv_length(parts) == 2) {
		request->shard_count = parse_count(parts[1], G_MAXINT);
		request->shard = parse_count(parts[0], G_MAXINT);
	}
	if (request->shard && request->shard <= request->shard_count)
		return true;
	return fail(error, STATUS_USAGE,
		    "--shard takes K/N with K from 1 to N, such as 2/4, not '%s'", text);
}

static bool wants_coverage(const struct options *options)
{
	return !g_strcmp0(options->kernel.profile, COVERAGE_PROFILE);
}

static bool check_options(const struct options *options, unsigned int repeat, GError **error)
{
	if (!repeat)
		return fail(error, STATUS_USAGE,
			    "--repeat takes a whole number from 1 to %d, not '%s'", REPEAT_LIMIT,
			    typed.repeat);
	if (typed.lcov && !wants_coverage(options))
		return fail(error, STATUS_USAGE, "--lcov needs --profile " COVERAGE_PROFILE);
	if (typed.list && typed.install)
		return fail(error, STATUS_USAGE, "give either --list or --install");
	if (typed.list && !(cli_output_format() & (FORMAT_TEXT | FORMAT_JSON)))
		return fail(error, STATUS_USAGE, "--list takes --format text or json");
	return !typed.install || suite_install_check_dir(typed.install, error);
}

static void add_option(struct args *words, const char *option, const char *value)
{
	if (value)
		args_add(words, option, value);
}

/* Returns "modlab test" with each given option that can change a verdict. */
static char *rerun_command(const struct options *options)
{
	g_auto(GStrv) guest_words = cli_options_guest_words(options);
	const struct kernel_request *kernel = &options->kernel;
	GString *command = g_string_new("modlab test");
	g_auto(args) words = {};

	add_option(&words, "--kernel", kernel->spec);
	add_option(&words, "--profile", kernel->profile);
	for_each_fragment(fragment, kernel->fragments)
		args_add(&words, "--config", fragment->path);
	add_option(&words, "--arch", arch_is_host(kernel->arch) ? NULL : kernel->arch->name);
	for (const char *const *module = options->modules; module && *module; module++)
		args_add(&words, "-m", *module);
	for (char **dir = typed.collections; dir && *dir; dir++)
		args_add(&words, "--collection", *dir);
	args_add_all(&words, ARGV_OF(guest_words));
	for (size_t i = 0; i < words.count; i++) {
		g_autofree char *quoted = shell_word(words.words[i]);

		g_string_append_printf(command, " %s", quoted);
	}
	return g_string_free(command, FALSE);
}

static void print_list(const struct catalog *catalog, enum output_format format)
{
	g_autoptr(json_t) listing = suite_listing_json(catalog);
	json_t *test;
	size_t i;

	if (format == FORMAT_JSON) {
		json_print(stdout, json_incref(listing));
		return;
	}
	json_array_foreach(json_object_get(listing, "cases"), i, test) {
		g_autofree char *needs = suite_listing_needs_text(json_object_get(test, "needs"));

		terminal_print(stdout, STYLE_PLAIN, "%s",
			       json_string_value(json_object_get(test, "name")));
		terminal_print(stdout, STYLE_DIM, "%s%s\n", *needs ? "  " : "", needs);
	}
}

static int run_and_print(struct suite_request *request, const struct catalog_request *selection,
			 GError **error)
{
	const struct options *options = request->options;
	gint64 start = g_get_monotonic_time();
	g_autoptr(coverage) coverage = NULL;
	g_autoptr(results) results = NULL;
	g_autoptr(GPtrArray) runs = g_ptr_array_new();

	if (wants_coverage(options)) {
		coverage = suite_coverage_new(request->kernel, error);
		request->coverage = coverage;
		if (!coverage)
			return STATUS_UNTESTABLE;
	}
	results = suite_run(request, error);
	if (!results)
		return STATUS_UNTESTABLE;
	results->command = rerun_command(options);
	results->shard = selection->shard;
	results->shard_count = selection->shard_count;
	results->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;

	/* Even if this fails, the verdicts are printed and a failed case decides the status. */
	if (coverage &&
	    !suite_coverage_finish(coverage, results, typed.lcov ?: DEFAULT_LCOV, error) &&
	    results_status(results) == STATUS_FAILED)
		fail_as(error, STATUS_FAILED);
	if (results_status(results) == STATUS_UNTESTABLE)
		progress_note("every case was skipped, so nothing was tested");
	g_ptr_array_add(runs, results);
	cli_runs_print(runs, cli_output_format(), typed.verbose);
	return results_status(results);
}

static int run_test(const struct options *options, char **args, GError **error)
{
	struct catalog_request selection = {
		.arch = options->kernel.arch,
		.jobs = options->kernel.jobs,
		.dirs = ARGV_OF(typed.collections),
		.globs = ARGV_OF(args),
	};
	struct suite_request request = {
		.options = options,
		.slow = typed.slow,
		.failure_limit_s = typed.keep_going ? 0 : DEFAULT_FAILURE_LIMIT_S,
		.repeat = parse_count(typed.repeat ?: "1", REPEAT_LIMIT),
	};
	g_autoptr(catalog) catalog = NULL;
	g_autoptr(kernel) kernel = NULL;

	if (!check_options(options, request.repeat, error))
		return STATUS_USAGE;
	if (typed.shard && !parse_shard(typed.shard, &selection, error))
		return STATUS_USAGE;

	/* Select the cases first, so that a misspelt name does not cost a kernel build. */
	catalog = suite_catalog_open(&selection, error);
	if (!catalog && (typed.list || error_status(*error) == STATUS_USAGE))
		return STATUS_USAGE;
	if (typed.list) {
		print_list(catalog, cli_output_format());
		return STATUS_OK;
	}
	g_clear_error(error);

	kernel = kernel_open(&options->kernel, error);
	if (!kernel)
		return STATUS_UNTESTABLE;

	/* Try again if the kernel has another architecture, or can supply kselftest's files. */
	if (!catalog || kernel->arch != selection.arch) {
		selection.arch = kernel->arch;
		selection.kernel = kernel;
		suite_catalog_free(catalog);
		catalog = suite_catalog_open(&selection, error);
		if (!catalog)
			return STATUS_UNTESTABLE;
	}
	request.kernel = kernel;
	request.catalog = catalog;
	if (!typed.install)
		return run_and_print(&request, &selection, error);
	if (!suite_install(catalog, kernel, typed.install, error))
		return STATUS_UNTESTABLE;
	progress_note("on a system that runs %s, start %s/run_kselftest.sh as root",
		      kernel->release, typed.install);
	return STATUS_OK;
}

static const struct command test_command = {
	.name = "test",
	.order = 100,
	.arguments = "[GLOB]...",
	.summary = "Run the kselftests of the module loader in parallel guests",
	.examples = "  modlab test 'demo/*'\n"
		    "  modlab test --list 'loader/*'\n"
		    "  modlab test --kernel lab --format json > lab.json\n"
		    "  modlab test --kernel lab --profile coverage 'loader/*'\n"
		    "  git bisect run modlab test --kernel . 'loader/*'\n",
	.shared = OPTIONS_KERNEL | OPTIONS_GUEST | OPTIONS_MODULES,
	.formats = FORMAT_TEXT | FORMAT_KTAP | FORMAT_JSON | FORMAT_JUNIT | FORMAT_HTML,
	.options = test_options,
	.run = run_test,
};
COMMAND(test_command);
