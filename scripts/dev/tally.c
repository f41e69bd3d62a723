// SPDX-License-Identifier: GPL-2.0
/*
 * tally run LOG COMMAND...	runs a test program that prints TAP or KTAP, and logs how it ended
 * tally sum LOG...		shows the logs that hold failures, and counts all cases
 */
#include <stdio.h>
#include <string.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/base/text.h"
#include "scripts/lib/report/tap.h"

#define STATUS_LINE "\n# exit status %d\n"
#define GOOD_STATUS_LINE "\n# exit status 0\n"

struct counts {
	unsigned int passed;
	unsigned int failed;
	unsigned int skipped;
};

/* A bad exit status, a short plan and silence each count as a failure if no case reports one. */
static struct counts count(const GString *log)
{
	g_autoptr(tap_block) block = tap_parse(log->str, log->len);
	g_autoptr(results) results = results_new();
	/* The log may hold NUL bytes, so it cannot be searched as a string. */
	bool ended_well = memmem(log->str, log->len, GOOD_STATUS_LINE, strlen(GOOD_STATUS_LINE));
	struct counts counts;
	struct tally all;

	tap_flatten(block, results);
	all = results_tally(results);
	counts.failed = all.failed;
	counts.skipped = all.of[CASE_SKIP] + all.of[CASE_XFAIL];
	counts.passed = all.total - counts.failed - counts.skipped;
	if (!counts.failed && (!all.total || !ended_well))
		counts.failed = 1;
	return counts;
}

static bool run(const char *path, char **command, GError **error)
{
	const struct process program = {
		.argv = ARGV_OF(command),
		.env = ARGV("MAKELEVEL"),
		.merge_stderr = true,
	};
	g_autofree char *dir = g_path_get_dirname(path);
	g_autofree char *name = text_capture("([^/]*?)(\\.log)?$", path);
	g_autoptr(GTimer) timer = g_timer_new();
	g_auto(process_result) result = {};
	struct counts counts;

	if (!process_run(&program, &result, error))
		return false;
	g_string_append_printf(result.out, STATUS_LINE, result.status);
	counts = count(result.out);
	printf("  %-6s %-28s %4u ok %3u skipped %4.0f s\n", counts.failed ? "FAIL" : "PASS", name,
	       counts.passed, counts.skipped, g_timer_elapsed(timer, NULL));
	if (!fs_make_dir(dir, error))
		return false;
	return g_file_set_contents(path, result.out->str, (gssize)result.out->len, error);
}

static void print_failures(const char *path, const char *log)
{
	g_autoptr(GString) rest = g_string_new(NULL);

	text_for_each_line(line, log)
		if (!g_regex_match_simple("^ *ok ", line, G_REGEX_RAW, 0))
			g_string_append_printf(rest, "%s\n", line);
	printf("--- %s\n%s", path, text_last_lines(rest->str, 60));
}

static bool sum(char **paths, GError **error)
{
	struct counts all = {};

	for (; *paths; paths++) {
		g_autoptr(GMappedFile) file = g_mapped_file_new(*paths, FALSE, error);
		g_autoptr(GString) log = NULL;
		struct counts counts;

		if (!file)
			return false;
		log = g_string_new_len(g_mapped_file_get_contents(file),
				       (gssize)g_mapped_file_get_length(file));
		counts = count(log);
		if (counts.failed)
			print_failures(*paths, log->str);
		all.passed += counts.passed;
		all.failed += counts.failed;
		all.skipped += counts.skipped;
	}
	printf("Skipped, each with its reason in the log: %u\n", all.skipped);
	printf("%u passed, %u failed\n", all.passed, all.failed);
	return all.passed && !all.failed;
}

int main(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;
	bool ok;

	if (argc > 3 && g_str_equal(argv[1], "run"))
		ok = run(argv[2], argv + 3, &error);
	else if (argc > 2 && g_str_equal(argv[1], "sum"))
		ok = sum(argv + 2, &error);
	else
		ok = fail(&error, STATUS_USAGE,
			  "usage: tally run LOG COMMAND... | tally sum LOG...");
	if (error)
		g_printerr("tally: %s\n", error->message);
	return !ok;
}
