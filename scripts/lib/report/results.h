/* SPDX-License-Identifier: GPL-2.0 */
/* The results of a test run as data, and the views of them. */
#ifndef MODLAB_REPORT_RESULTS_H
#define MODLAB_REPORT_RESULTS_H

#include "scripts/lib/base/error.h"
#include "scripts/lib/report/json.h"
#include "scripts/lib/report/junit.h"
#include "scripts/lib/report/terminal.h"

/* Of the JSON form. It changes only when an older reader would misunderstand a file. */
#define RESULTS_FORMAT_VERSION 1

/* From good to bad: of several runs of one case, the last in this order stands for them all. */
enum case_status {
	CASE_SKIP,
	CASE_PASS,
	CASE_XPASS,
	CASE_XFAIL,
	CASE_FAIL,
	CASE_ERROR,
	CASE_TIMEOUT,
	CASE_CRASH,
	CASE_STATUS_COUNT,
};

struct status_info {
	const char *name;
	const char *directive; /* in KTAP, or NULL */
	bool failed;
	enum junit_result junit;
	enum style style;
};

extern const struct status_info status_infos[CASE_STATUS_COUNT];

/* Each text but the name may be NULL. */
struct case_result {
	char *name; /* COLLECTION/PROGRAM.CASE */
	enum case_status status;
	char *reason; /* one line */
	char *output;
	char *log; /* the kernel's */
	double seconds;
	unsigned int runs; /* 0 if it stands for a fault of the run, and is no case */
	unsigned int failed_runs;
};

struct case_result *case_result_new(const char *name, enum case_status status, const char *reason);
void case_result_free(struct case_result *result);

static inline bool case_failed(const struct case_result *result)
{
	return status_infos[result->status].failed;
}

/* The part of its name before the slash. */
char *case_collection(const struct case_result *result);

/* All but the name may be NULL: a log of run_kselftest.sh does not say what it ran on. */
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
	char *command; /* reruns a case when its name is added; or NULL */
	unsigned int shard; /* from 1; 0 if this is a whole run */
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

/* Takes over @result. If its case is there already, the runs add up and the worse one is kept. */
void results_add(struct results *results, struct case_result *result);

const struct case_result *results_find(const struct results *results, const char *name);

/* Puts the cases in the order of their names. */
void results_sort(struct results *results);

struct tally {
	unsigned int of[CASE_STATUS_COUNT];
	unsigned int failed; /* in any way */
	unsigned int total;
};

void tally_add(struct tally *tally, enum case_status status);
struct tally results_tally(const struct results *results);

/* "3 passed, 0 failed, 2 skipped". */
char *tally_text(const struct tally *tally);

/* A run in which no case got to a verdict has not passed. */
enum status results_status(const struct results *results);

/* "lab (6.12.1, x86_64, strict)". */
char *results_kernel_text(const struct results *results);

/* @text as a person would type it for a shell: quoted only if it must be. */
char *shell_word(const char *text);

/* The command that runs @result's case alone, or NULL. */
char *results_rerun(const struct results *results, const struct case_result *result);

json_t *results_to_json(const struct results *results);

/* Reads a file of `modlab test --format json` or `ktap`, or the output of run_kselftest.sh. */
[[nodiscard]] struct results *results_load(const char *path, GError **error);

/* With @verbose, passing cases are shown in full as well. */
void results_print_text(FILE *stream, const struct results *results, bool verbose);
void results_print_ktap(FILE *stream, const struct results *results);

/* One document for all of @runs, a list of struct results. */
void results_print_junit(FILE *stream, const GPtrArray *runs);

#endif
