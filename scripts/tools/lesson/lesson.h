/* SPDX-License-Identifier: GPL-2.0 */
/* A lesson: one Markdown file with prose, source files, steps to play and an exercise. */
#ifndef MODLAB_LESSON_LESSON_H
#define MODLAB_LESSON_LESSON_H

#include <cmark.h>

#include "scripts/tools/lesson/expect.h"
#include "scripts/tools/lesson/host_command.h"

#define HOST_PROMPT "host$ "
#define GUEST_PROMPT "guest# "

struct lesson_file {
	char *name; /* relative, at most one folder deep */
	char *text;
};

struct lesson_step {
	int line;
	char *command; /* as written after the prompt */
	struct host_command *host; /* NULL if it runs in the guest */
	struct expectation expected;
	const char *condition; /* a guest command, shared by the steps of a block; or NULL */
};

/* Advice for an answer that has a finding in which @symptom occurs. */
struct lesson_hint {
	char *symptom;
	char *advice; /* one line */
};

/* What a reader meets, in order. Exactly one member is set. */
struct lesson_item {
	cmark_node *prose;
	struct lesson_file *file; /* replaces an earlier one of the same name */
	struct lesson_step *step;
};

struct lesson_exercise {
	char *task; /* Markdown: the heading before the skeleton, and all between them */
	GPtrArray *skeleton; /* of struct lesson_file; empty if there is no exercise */
	GPtrArray *solution; /* those that differ from the skeleton */
	char *test; /* a guest script */
	GPtrArray *hints; /* of struct lesson_hint */
	struct host_command *setting; /* names the kernel and devices to grade with; or NULL */
};

struct lesson {
	char *path;
	char *name; /* the file's, without a leading number and ".md" */
	unsigned int number; /* that number, or 0 */
	char *title;
	GArray *items; /* of struct lesson_item */
	unsigned int steps;
	struct lesson_exercise exercise;
	cmark_node *document;
};

/* A mistake in the file is STATUS_USAGE, and its message gives the line. */
[[nodiscard]] struct lesson *lesson_load(const char *path, GError **error);
void lesson_free(struct lesson *lesson);

typedef struct lesson lesson_text;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lesson_text, lesson_free)

/* Finds one of modlab's lessons by name or number, or else reads the file that @word names. */
[[nodiscard]] struct lesson *lesson_find(const char *word, GError **error);

/* The lessons that @words name, each as for lesson_find() or a folder; by default, modlab's. */
[[nodiscard]] GPtrArray *lesson_collect(char **words, GError **error);

#endif
