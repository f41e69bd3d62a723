/* SPDX-License-Identifier: GPL-2.0 */
/* Running host programs. No shell is used, their input is /dev/null, and they end with modlab. */
#ifndef MODLAB_BASE_PROCESS_H
#define MODLAB_BASE_PROCESS_H

#include "scripts/lib/base/args.h"
#include "scripts/lib/base/error.h"

/* A program is stopped if it writes more bytes than this to one stream. See output_limit. */
#define PROCESS_OUTPUT_LIMIT (256 << 20)

struct process {
	const char *const *argv;
	const char *cwd;
	const char *const *env; /* "NAME=VALUE" sets a variable, "NAME" removes it */
	bool merge_stderr; /* standard error is collected in the result's @out as well */
	unsigned int timeout_s; /* 0 for no time limit */
	size_t output_limit; /* 0 for PROCESS_OUTPUT_LIMIT */
	void (*on_line)(const char *line, void *data); /* called for each line of output */
	void *data;
};

struct process_result {
	int status; /* the exit status, or 128 plus the signal's number */
	bool timed_out;
	bool flooded; /* the program was stopped because it exceeded its output limit */
	GString *out;
	GString *err;
};

void process_result_clear(struct process_result *result);

typedef struct process_result process_result;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(process_result, process_result_clear)

/* Fails only if the program cannot be started. @result must be zeroed or be an earlier result. */
[[nodiscard]] bool process_run(const struct process *process, struct process_result *result,
			       GError **error);

/* Like process_run(), but also fails on a nonzero status. @out, if given, gets the output. */
[[nodiscard]] bool process_check(const struct process *process, char **out, GError **error);

/* Finds a program on PATH or in the sbin folders, which a user's PATH might lack. */
[[nodiscard]] char *process_find(const char *program, GError **error);

/* A child_setup function for g_spawn_*(): the child gets @signal when its parent thread ends. */
void process_die_with_parent(void *signal);

/* Converts a wait status to an exit status, as a shell does. */
int process_status(int wait_status);

#endif
