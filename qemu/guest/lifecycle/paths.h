/* SPDX-License-Identifier: GPL-2.0 */
/* Paths in a guest of `modlab check`. Both the host and the lifecycle program include this file. */
#ifndef MODLAB_LIFECYCLE_PATHS_H
#define MODLAB_LIFECYCLE_PATHS_H

#define LIFECYCLE_PROGRAM "/sbin/lifecycle"
#define SCRIPT_FILE "/run/check-script"
#define WATCH_FILE "/proc/modlab_watch"

#endif
