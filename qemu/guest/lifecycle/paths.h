/* SPDX-License-Identifier: GPL-2.0 */
/* Where things are in a guest of `modlab check`. The host includes this too. */
#ifndef MODLAB_LIFECYCLE_PATHS_H
#define MODLAB_LIFECYCLE_PATHS_H

#define LIFECYCLE_PROGRAM "/sbin/lifecycle"
#define SCRIPT_FILE "/run/check-script"
#define WATCH_FILE "/proc/modlab_watch"

#endif
