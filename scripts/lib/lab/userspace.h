/* SPDX-License-Identifier: GPL-2.0 */
/* The guest's device manager, and the files that a user gives it. */
#ifndef MODLAB_LAB_USERSPACE_H
#define MODLAB_LAB_USERSPACE_H

#include "scripts/lib/lab/config_files.h"

struct userspace {
	const char *name; /* for --with */
	const char *modprobe; /* whose it is */
	enum modprobe_kind modprobe_kind;
	bool reads_once; /* it must be told when rules or indexes have changed */
	bool (*add_files)(const struct arch *arch, struct fileset *files, GError **error);
};

/* The one called @name. */
[[nodiscard]] const struct userspace *lab_userspace_find(const char *name, GError **error);

/* Adds the commands that plug devices and, unless it is NULL, @userspace. */
[[nodiscard]] bool lab_userspace_add(const struct userspace *userspace, const struct arch *arch,
				     struct fileset *files, GError **error);

/* Adds the files of --udev-rules, --modprobe-conf and --firmware. */
[[nodiscard]] bool lab_userspace_add_user_files(const struct userspace *userspace,
						const struct options *options,
						struct fileset *files, GError **error);

/*
 * Adds a folder of modlab's own, if it exists, at @path. Its files go in by content, so that every
 * copy of modlab finds the same snapshot.
 */
[[nodiscard]] bool lab_userspace_add_data(const char *relative, const char *path,
					  mode_t permissions, struct fileset *files,
					  GError **error);

/* systemd-udevd with its stock rules, and kmod, from the distribution's packages. */
[[nodiscard]] bool lab_udev_add_files(const struct arch *arch, struct fileset *files,
				      GError **error);

#endif
