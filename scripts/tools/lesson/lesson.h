/* SPDX-License-Identifier: GPL-2.0 */
/* A lesson is one Markdown file with prose, source files, steps to play, and an exercise. */
#ifndef MODLAB_LESSON_LESSON_H
#define MODLAB_LESSON_LESSON_H

#include <cmark.h>

#include "scripts/tools/lesson/expect.h"
#include "scripts/tools/lesson/host_command.h"

#define HOST_PROMPT "host$ "
#define GUEST_PROMPT "guest# "

struct lesson_file {
	char *name; /* a relative path, at most one folder deep */
	char *text;
};

struct lesson_step {
	int line;
	char *command; /* as written after the prompt */
	struct host_command *host; /* NULL if the step runs in the guest */
	struct expectation expected;
	const char *condition; /* the guest command after the block's "console if"; or NULL */
};

/* If a finding about an answer contains @symptom, the student gets @advice as its fix. */
struct lesson_hint {
	char *symptom;
	char *advice; /* one line */
};

/* One part of a lesson. Exactly one member is set. */
struct lesson_item {
	cmark_node *prose;
	struct lesson_file *file; /* it replaces an earlier file of the same name */
	struct lesson_step *step;
};

struct lesson_exercise {
	char *task; /* the Markdown from the last heading before the skeleton up to the skeleton */
	GPtrArray *skeleton; /* of struct lesson_file; empty if there is no exercise */
	GPtrArray *solution; /* of struct lesson_file: the files that differ from the skeleton */
	char *test; /* the guest script that grades an answer */
	GPtrArray *hints; /* of struct lesson_hint */
	struct host_command *test_options; /* holds the test's --kernel and --device; or NULL */
};

struct lesson {
	char *path;
	char *name; /* the file's name, without a leading number and without ".md" */
	unsigned int number; /* the leading number, or 0 */
	char *title;
	GArray *items; /* of struct lesson_item, in the order of the file */
	unsigned int steps;
	struct lesson_exercise exercise;
	cmark_node *document;
};

#define lesson_item_at(lesson, index) (&g_array_index((lesson)->items, struct lesson_item, index))

/* A mistake in the file gives STATUS_USAGE, and the message names its line. */
[[nodiscard]] struct lesson *lesson_load(const char *path, GError **error);
void lesson_free(struct lesson *lesson);

typedef struct lesson lesson_text;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lesson_text, lesson_free)

/* Finds one of modlab's lessons by name or number, or else reads the file that @word names. */
[[nodiscard]] struct lesson *lesson_find(const char *word, GError **error);

/* Loads the lessons or folders that @words names. If @words is empty, loads modlab's lessons. */
[[nodiscard]] GPtrArray *lesson_collect(const char *const *words, GError **error);

#endif
