/* SPDX-License-Identifier: GPL-2.0 */
/* What a subcommand declares, and the shared options that it is handed. */
#ifndef MODLAB_MODLAB_COMMAND_H
#define MODLAB_MODLAB_COMMAND_H

#include "qemu/host/vm.h"
#include "scripts/kernel/kernel.h"

enum format {
	FORMAT_TEXT = 1 << 0,
	FORMAT_KTAP = 1 << 1,
	FORMAT_JSON = 1 << 2,
	FORMAT_JUNIT = 1 << 3,
	FORMAT_HTML = 1 << 4,
};

enum shared_options {
	OPTIONS_KERNEL = 1 << 0, /* --kernel --profile --config --arch -j */
	OPTIONS_GUEST = 1 << 1, /* --accel --append --timeout --cold */
	OPTIONS_MODULES = 1 << 2, /* -m */
	OPTIONS_BUILTIN = 1 << 3, /* --builtin */
	OPTIONS_USERSPACE = 1 << 4, /* --with --udev-rules --modprobe-conf --firmware */
};

/* Lists are NULL-terminated, or NULL. */
struct options {
	struct kernel_request kernel; /* arch and jobs are always set */
	enum format format;
	enum vm_accel accel;
	const char *append;
	int timeout_s; /* negative if not given; see options_timeout() */
	bool cold;
	const char *const *modules;
	const char *with;
	const char *const *udev_rules;
	const char *const *modprobe_confs;
	const char *const *firmware;
};

/* --timeout, where 0 means none, or else @usual. */
unsigned int options_timeout(const struct options *options, unsigned int usual);

struct command {
	const char *name;
	unsigned int order; /* its place in --help */
	const char *arguments;
	const char *summary; /* one line */
	const char *examples; /* lines, indented by two spaces */
	unsigned int shared; /* enum shared_options */
	unsigned int formats; /* enum format; 0 if there is no --format */
	bool takes_command; /* options end at the first argument */

	/* Its own. Take text as G_OPTION_ARG_FILENAME, which leaves the bytes alone. */
	const GOptionEntry *options;

	/* Returns the exit status. If it sets @error, that is printed and decides the status. */
	int (*run)(const struct options *options, char **args, GError **error);
};

/* Registers a command through a linker section, much as module_init() does when built in. */
#define COMMAND(record)                                   \
	static const struct command *const record##_entry \
		__attribute__((used, section("modlab_commands"))) = &(record)

#endif
