/* SPDX-License-Identifier: GPL-2.0 */
/* The command-line options that describe a kernel and a guest. */
#ifndef MODLAB_LAB_OPTIONS_H
#define MODLAB_LAB_OPTIONS_H

#include "qemu/host/vm.h"
#include "scripts/lib/kernel/kernel.h"

/* Each list is NULL-terminated, or NULL if its option was not given. */
struct options {
	struct kernel_request kernel; /* arch and jobs are always set */
	enum vm_accel accel;
	const char *append;
	int timeout_s; /* negative if not given; see options_timeout() */
	bool cold;
	const char *const *modules;
	const char *with;
	const char *const *udev_rules;
	const char *const *modprobe_confs;
	const char *const *firmware;
	bool reports_config_faults; /* the caller, not lab_new(), reports ignored config files */
};

/* Returns the seconds given with --timeout, or else @usual. 0 means that there is no limit. */
static inline unsigned int options_timeout(const struct options *options, unsigned int usual)
{
	return options->timeout_s < 0 ? usual : (unsigned int)options->timeout_s;
}

#endif
