/* SPDX-License-Identifier: GPL-2.0 */
/* Running a lesson's steps, on the host and in a guest. */
#ifndef MODLAB_LESSON_PLAYER_H
#define MODLAB_LESSON_PLAYER_H

#include "scripts/lib/lab/options.h"
#include "scripts/tools/lesson/lesson.h"

/* Only one thread may use a player, because its guest belongs to that thread. */
struct lesson_player;

/*
 * A step that names no kernel uses the kernel of @options. @guest_words are the user's options for
 * guests, such as --append; they are passed to the steps that run modlab. Both arguments must
 * outlive the player.
 */
struct lesson_player *lesson_player_new(const struct options *options,
					const char *const *guest_words);
void lesson_player_free(struct lesson_player *player);

typedef struct lesson_player lesson_player;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lesson_player, lesson_player_free)

/* Lets later steps name @file, which must outlive the player. */
void lesson_player_add_file(struct lesson_player *player, const struct lesson_file *file);

/*
 * Sets *@holds to whether @step is meant for this kernel, which is so if it has no condition or its
 * condition succeeds. The condition runs only once for all steps of a block.
 */
[[nodiscard]] bool lesson_player_test_condition(struct lesson_player *player,
						const struct lesson_step *step, bool *holds,
						GError **error);

/* Fails only if the step could not be run, or if the guest stopped without a kernel crash. */
[[nodiscard]] bool lesson_player_run(struct lesson_player *player, const struct lesson_step *step,
				     struct observation *seen, GError **error);

/* Returns the guest in which the earlier steps ran, or boots a new one if there is none. */
[[nodiscard]] struct vm *lesson_player_guest(struct lesson_player *player, GError **error);

/*
 * Returns the kernel for @command. If @command is NULL or names no kernel, returns the kernel of
 * @options. If @command names a kernel but no version, the version comes from @options: with
 * --kernel distro:6.1, "lab" becomes "lab:6.1".
 */
struct kernel_request lesson_player_kernel(const struct host_command *command,
					   const struct options *options);

/* Stops the guest, so that the next step gets a new one. */
void lesson_player_drop_guest(struct lesson_player *player);

/* Finds a kernel that @lesson names and that is not built yet. Returns false if there is none. */
bool lesson_player_needs_build(const struct lesson *lesson, const struct options *options,
			       struct kernel_request *request);

/* If @lesson is going to build a kernel, tells the user how long that takes and returns true. */
bool lesson_player_announce_build(const struct lesson *lesson, const struct options *options);

#endif
