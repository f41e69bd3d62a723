/* SPDX-License-Identifier: GPL-2.0 */
/* Carrying out a lesson's steps, on the host and in a guest. */
#ifndef MODLAB_LESSON_PLAYER_H
#define MODLAB_LESSON_PLAYER_H

#include "scripts/lib/lab/options.h"
#include "scripts/tools/lesson/lesson.h"

/* It belongs to one thread, as its guest does. */
struct player;

/*
 * A step that names no kernel gets that of @options, which must outlive the player. Takes over
 * @guest_words, which pass the options for guests on to a step that runs modlab.
 */
struct player *lesson_player_new(const struct options *options, char **guest_words);
void lesson_player_free(struct player *player);

typedef struct player lesson_player;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lesson_player, lesson_player_free)

/* Lets later steps name @file, which must outlive the player. */
void lesson_player_add_file(struct player *player, const struct lesson_file *file);

/* Finds out whether @step is meant for this kernel. A block's condition is tested only once. */
[[nodiscard]] bool lesson_player_test_condition(struct player *player,
						const struct lesson_step *step, bool *holds,
						GError **error);

/* Fails only if the step could not be tried, or its guest was lost other than by a crash. */
[[nodiscard]] bool lesson_player_run(struct player *player, const struct lesson_step *step,
				     struct observation *seen, GError **error);

/* The guest as the steps have left it. If there is none, or it was lost, a fresh one. */
[[nodiscard]] struct vm *lesson_player_guest(struct player *player, GError **error);

/*
 * The kernel that @command names, in the series that @options ask for unless it names one itself.
 * If it names no kernel, or is NULL, that of @options.
 */
struct kernel_request lesson_player_kernel(const struct host_command *command,
					   const struct options *options);

/* Says that the guest is lost. */
void lesson_player_drop_guest(struct player *player);

/*
 * Finds a kernel that @lesson asks for by name and that would have to be compiled first. Its
 * strings last as long as the lesson. Returns false if there is none.
 */
bool lesson_player_needs_build(const struct lesson *lesson, const struct options *options,
			       struct kernel_request *request);

#endif
