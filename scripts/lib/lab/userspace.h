/* SPDX-License-Identifier: GPL-2.0 */
/* Gives a guest its device manager (mdev or udev), and the user's rules, settings and firmware. */
#ifndef MODLAB_LAB_USERSPACE_H
#define MODLAB_LAB_USERSPACE_H

#include "scripts/lib/lab/config_files.h"

/* A device manager, together with the modprobe that it uses. */
struct userspace {
	const char *name; /* the value of --with */
	const char *modprobe; /* the project that its modprobe comes from */
	enum modprobe_kind modprobe_kind;
	bool reads_once; /* it needs `listen reload` after rules or indexes have changed */
	const char *etc_dir; /* the folder of modlab that is copied to the guest's /etc */
	bool is_udev;
};

/* Returns the device manager whose name is @name. */
[[nodiscard]] const struct userspace *lab_userspace_find(const char *name, GError **error);

/* Adds `plug`, `settle` and the related commands. Also adds @userspace, unless that is NULL. */
[[nodiscard]] bool lab_userspace_add(const struct userspace *userspace, const struct arch *arch,
				     struct fileset *files, GError **error);

/* Adds the files of --udev-rules, --modprobe-conf and --firmware. */
[[nodiscard]] bool lab_userspace_add_user_files(const struct userspace *userspace,
						const struct options *options,
						struct fileset *files, GError **error);

/*
 * Copies modlab's own folder @relative, if it exists, to @path in the guest. The snapshot's cache
 * key then depends on the files' content and not on their host paths, so every installation of
 * modlab finds the same snapshot.
 */
[[nodiscard]] bool lab_userspace_add_data(const char *relative, const char *path,
					  mode_t permissions, struct fileset *files,
					  GError **error);

#endif
