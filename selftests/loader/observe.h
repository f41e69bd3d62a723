/* SPDX-License-Identifier: GPL-2.0 */
/* Helpers that observe what the loader did, in addition to those in selftests/lib. */
#ifndef MODLAB_LOADER_OBSERVE_H
#define MODLAB_LOADER_OBSERVE_H

#include <linux/types.h>
#include <stdbool.h>

#define DEBUGFS_MODULES "/sys/kernel/debug/modules"

/* Starts listening to uevents. A kernel without CONFIG_NET sends none. */
void uevents_listen(void);

/* Returns the unread uevents whose path contains @piece, as lines such as "add@/module/m". */
const char *uevents_about(const char *piece);

/* Returns the log lines that contain @piece, except the one-time notices about taint. */
const char *log_about(const char *piece);

/* Returns the address of a loaded module's section. Calls case_broken() if sysfs hides it. */
__u64 section_address(const char *module, const char *section);

/* Parses @text as a decimal number, or as a hexadecimal one after 0x. Returns -1 on failure. */
long long number_in(const char *text);

/* Returns field @index, counted from 0, of a module's line in /proc/modules, or "". */
const char *proc_field(const char *module, unsigned int index);

/* Returns @letters, but removes E (unsigned) if this kernel does not support module signatures. */
const char *taint_letters(const char *letters);

bool fixture_exists(const char *fixture);

/* Mounts a file system of @type on @path, unless one is mounted there. Returns @path. */
const char *mounted(const char *type, const char *path);

/* Sets this thread's effective capabilities to the permitted ones that are in @mask. */
void use_capabilities(__u64 mask);

#endif
