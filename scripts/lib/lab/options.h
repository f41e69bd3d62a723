/* SPDX-License-Identifier: GPL-2.0 */
/* The options that commands share, once parsed. */
#ifndef MODLAB_LAB_OPTIONS_H
#define MODLAB_LAB_OPTIONS_H

#include "qemu/host/vm.h"
#include "scripts/lib/kernel/kernel.h"

enum format {
	FORMAT_TEXT = 1 << 0,
	FORMAT_KTAP = 1 << 1,
	FORMAT_JSON = 1 << 2,
	FORMAT_JUNIT = 1 << 3,
	FORMAT_HTML = 1 << 4,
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
	bool reports_config_faults; /* the command does, so they need no note */
};

/* --timeout, where 0 means none, or else @usual. */
static inline unsigned int options_timeout(const struct options *options, unsigned int usual)
{
	return options->timeout_s < 0 ? usual : (unsigned int)options->timeout_s;
}

#endif
