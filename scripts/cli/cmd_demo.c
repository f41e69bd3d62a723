// SPDX-License-Identifier: GPL-2.0
/* The tour is a lesson that plays without pauses. */
#include "scripts/cli/command.h"
#include "scripts/cli/playing.h"
#include "scripts/lib/base/fs.h"

static int run_demo(const struct options *options, char **args, GError **error)
{
	g_autofree char *path = fs_data_path("Documentation/tour.md");
	g_autoptr(lesson_text) tour = NULL;

	if (args[0])
		return fail(error, STATUS_USAGE, "demo takes no arguments, but got '%s'", args[0]);
	tour = lesson_load(path, error);
	return tour ? cli_play_lesson(tour, options, false, error) : STATUS_UNTESTABLE;
}

static const struct command demo_command = {
	.name = "demo",
	.order = 10,
	.arguments = "",
	.summary = "Take a guided tour of kernel modules in a real guest",
	.examples = "  modlab demo\n"
		    "  modlab demo --kernel distro:6.1\n",
	.shared = OPTIONS_KERNEL | OPTIONS_GUEST,
	.run = run_demo,
};
COMMAND(demo_command);
