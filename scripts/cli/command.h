/* SPDX-License-Identifier: GPL-2.0 */
/* What a subcommand declares. */
#ifndef MODLAB_CLI_COMMAND_H
#define MODLAB_CLI_COMMAND_H

#include "scripts/lib/lab/options.h"

enum output_format {
	FORMAT_TEXT = 1 << 0,
	FORMAT_KTAP = 1 << 1,
	FORMAT_JSON = 1 << 2,
	FORMAT_JUNIT = 1 << 3,
	FORMAT_HTML = 1 << 4,
};

/* Returns the format that --format has chosen. */
enum output_format cli_output_format(void);

enum shared_options {
	OPTIONS_KERNEL = 1 << 0, /* --kernel --profile --config --arch -j */
	OPTIONS_GUEST = 1 << 1, /* --accel --append --timeout --cold */
	OPTIONS_MODULES = 1 << 2, /* -m */
	OPTIONS_BUILTIN = 1 << 3, /* --builtin */
	OPTIONS_USERSPACE = 1 << 4, /* --with --udev-rules --modprobe-conf --firmware */
};

struct command {
	const char *name;
	unsigned int order; /* its place in --help */
	const char *arguments;
	const char *summary; /* one line */
	const char *examples; /* for --help; each line is indented by two spaces */
	unsigned int shared; /* the bits of enum shared_options that the command takes */
	unsigned int formats; /* the bits of enum output_format; 0 if there is no --format */
	bool takes_command; /* the arguments are a guest command, so options must come before it */

	/* The command's own options, of the types G_OPTION_ARG_NONE, _FILENAME and _FILENAME_ARRAY. */
	const GOptionEntry *options;

	/* Returns the exit status. If it sets @error, the error is printed and gives the status. */
	int (*run)(const struct options *options, char **args, GError **error);
};

/* Registers a command through a linker section, much as module_init() does when built in. */
#define COMMAND(record)                                   \
	static const struct command *const record##_entry \
		__attribute__((used, section("modlab_commands"))) = &(record)

#endif
