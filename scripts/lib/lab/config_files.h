/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The files of modprobe.d and udev's rules.d. A guest gets the user's as they are, since a file
 * that modprobe or udev ignores may be the very fault that the user is looking for.
 */
#ifndef MODLAB_LAB_CONFIG_FILES_H
#define MODLAB_LAB_CONFIG_FILES_H

#include "scripts/lib/lab/modprobe_conf.h"
#include "scripts/lib/lab/options.h"

/* The folders that kmod reads, the one that takes precedence first. NULL-terminated. */
extern const char *const lab_config_modprobe_dirs[];

/* Adds the files of --udev-rules and --modprobe-conf. */
[[nodiscard]] bool lab_config_add_user_files(const struct options *options, struct fileset *files,
					     GError **error);

/* The struct fileset_file that modprobe reads among @files, in its order. */
GPtrArray *lab_config_modprobe_files(const struct fileset *files);

/* A file or a line that does not do what it seems to say. */
struct config_fault {
	char *where; /* "FILE" or "FILE:LINE" */
	char *text; /* of the line, or NULL */
	char *problem;
	char *fix;
};

/* The first few struct config_fault of each file among @files, and those of @cmdline. */
GPtrArray *lab_config_find_faults(const struct fileset *files, const char *cmdline,
				  enum modprobe_kind kind);

#endif
