/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Handles the files of modprobe.d and of udev's rules.d. A guest gets the user's files unchanged,
 * because a file that modprobe or udev ignores might be the fault that the user is looking for.
 */
#ifndef MODLAB_LAB_CONFIG_FILES_H
#define MODLAB_LAB_CONFIG_FILES_H

#include "scripts/lib/lab/modprobe_conf.h"
#include "scripts/lib/lab/options.h"
#include "scripts/lib/report/diagnostic.h"

/* The folders that kmod reads, from the highest precedence to the lowest, followed by NULL. */
extern const char *const lab_config_modprobe_dirs[];

/* Adds the files of --udev-rules and --modprobe-conf. */
[[nodiscard]] bool lab_config_add_user_files(const struct options *options, struct fileset *files,
					     GError **error);

/* Returns each struct fileset_file of @files that modprobe reads, in the order of reading. */
GPtrArray *lab_config_modprobe_files(const struct fileset *files);

/*
 * Finds the files and lines in @files, and the options in @cmdline, that modprobe or udev ignores
 * or misreads. Returns a struct diagnostic for each, up to ten for a file. The only evidence of
 * each diagnostic is "FILE[:LINE][: TEXT]".
 */
GPtrArray *lab_config_find_faults(const struct fileset *files, const char *cmdline,
				  enum modprobe_kind kind);

#endif
