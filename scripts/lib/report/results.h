/* SPDX-License-Identifier: GPL-2.0 */
/* The results of a test run, and the functions that read and print them in each format. */
#ifndef MODLAB_REPORT_RESULTS_H
#define MODLAB_REPORT_RESULTS_H

#include "scripts/lib/base/error.h"
#include "scripts/lib/report/json.h"
#include "scripts/lib/report/junit.h"
#include "scripts/lib/report/terminal.h"

/* The version of the JSON format. It changes only if an older reader would misunderstand a file. */
#define RESULTS_FORMAT_VERSION 1

/* These are ordered from good to bad. If a case runs several times, its worst status counts. */
enum case_status {
	CASE_SKIP,
	CASE_PASS,
	CASE_XPASS, /* the case passed, although it declares a known bug */
	CASE_XFAIL, /* the case failed because of a known bug */
	CASE_FAIL,
	CASE_ERROR, /* the case could not be set up, or gave no verdict */
	CASE_TIMEOUT,
	CASE_CRASH,
	CASE_STATUS_COUNT,
};

struct status_info {
	const char *name;
	const char *directive; /* the word after "#" on a KTAP result line, or NULL */
	bool failed;
	enum junit_result junit;
	enum style style;
};

extern const struct status_info status_infos[CASE_STATUS_COUNT];

/* Every string except the name may be NULL. */
struct case_result {
	char *name; /* COLLECTION/PROGRAM.CASE */
	enum case_status status;
	char *reason; /* one line */
	char *output;
	char *log; /* the kernel log during the case */
	double seconds;
	unsigned int runs; /* 0 if this is not a case, but reports a missing shard */
	unsigned int failed_runs;
};

struct case_result *case_result_new(const char *name, enum case_status status, const char *reason);
void case_result_free(struct case_result *result);

static inline bool case_failed(const struct case_result *result)
{
	return status_infos[result->status].failed;
}

/* Returns the part of the case's name before the slash. */
char *case_collection(const struct case_result *result);

/* Every string except the name may be NULL, because a TAP log does not describe its kernel. */
struct kernel_identity {
	char *name;
	char *release;
	char *arch;
	char *profile;
	char *id;
	char *config_sha256;
};

struct file_coverage {
	char *path; /* relative to the kernel's source */
	unsigned int lines;
	unsigned int lines_hit;
};

static inline double file_coverage_percent(const struct file_coverage *file)
{
	return 100.0 * file->lines_hit / MAX(file->lines, 1);
}

struct results {
	struct kernel_identity kernel;
	char *command; /* append a case's name to get the command that reruns it; may be NULL */
	unsigned int shard; /* which part of a run this is, from 1; 0 for a whole run */
	unsigned int shard_count;
	double seconds;
	GPtrArray *cases; /* of struct case_result, in the order added */
	GHashTable *by_name;
	GArray *coverage; /* of struct file_coverage */
};

struct results *results_new(void);
void results_free(struct results *results);

typedef struct results results;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(results, results_free)

/* Takes ownership of @result. For a repeated case, sums the runs and keeps the worse result. */
void results_add(struct results *results, struct case_result *result);

const struct case_result *results_find(const struct results *results, const char *name);

/* Sorts the cases by name. */
void results_sort(struct results *results);

struct tally {
	unsigned int of[CASE_STATUS_COUNT]; /* the number of cases with each status */
	unsigned int failed; /* includes errors, time-outs and crashes */
	unsigned int total;
};

void tally_add(struct tally *tally, enum case_status status);
struct tally results_tally(const struct results *results);

/* Returns a text such as "3 passed, 0 failed, 2 skipped". */
char *results_tally_text(const struct results *results);

/* Returns the exit status. It is STATUS_UNTESTABLE if every case was skipped. */
enum status results_status(const struct results *results);

/* Returns a text such as "lab (6.12.1, x86_64, strict)". */
char *results_kernel_text(const struct results *results);

/* Returns @text as one word for a shell. It is quoted only if that is necessary. */
char *shell_word(const char *text);

/* Returns the command that reruns a case, or NULL if the case did not fail or none is known. */
char *results_rerun(const struct results *results, const struct case_result *result);

json_t *results_to_json(const struct results *results);

/* Reads the saved output of `modlab test` (--format json or ktap) or of run_kselftest.sh. */
[[nodiscard]] struct results *results_load(const char *path, GError **error);

/* With @verbose, the output and the log are shown for every case, not only for failed ones. */
void results_print_text(FILE *stream, const struct results *results, bool verbose);
void results_print_ktap(FILE *stream, const struct results *results);

/* Prints one document for all @runs, which holds pointers to struct results. */
void results_print_junit(FILE *stream, const GPtrArray *runs);

#endif
