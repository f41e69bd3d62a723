/* SPDX-License-Identifier: GPL-2.0 */
/* Ways of seeing what the loader did, beyond those of selftests/lib. */
#ifndef MODLAB_LOADER_OBSERVE_H
#define MODLAB_LOADER_OBSERVE_H

#include <linux/types.h>
#include <stdbool.h>

#define DEBUGFS_MODULES "/sys/kernel/debug/modules"

/* Starts listening to uevents. Without CONFIG_NET there are none to hear. */
void uevents_listen(void);

/* The events since the last call that have @piece in their path, as "add@/module/m" lines. */
const char *uevents_about(const char *piece);

/* The log's lines that have @piece in them, save those that only the first taint brings. */
const char *log_about(const char *piece);

/* Where a section of a loaded module lies. If sysfs does not say, the case breaks. */
__u64 section_address(const char *module, const char *section);

/* A file's text as a number, decimal or with 0x; -1 if it is none. */
long long number_in(const char *text);

/* Field @index, from 0, of a module's line in /proc/modules; "" if there is none. */
const char *proc_field(const char *module, unsigned int index);

/* Taint letters as this kernel shows them: without E, if it knows nothing of signatures. */
const char *taint_letters(const char *letters);

bool fixture_exists(const char *fixture);

/* Mounts a file system of the kernel's on @path, unless it is there. Returns @path. */
const char *mounted(const char *type, const char *path);

/* Sets this thread's effective capabilities to those of @mask that it may have. */
void use_capabilities(__u64 mask);

#endif
