/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's command line, and the tuning in it. Private to qemu/host. */
#ifndef MODLAB_HOST_CMDLINE_H
#define MODLAB_HOST_CMDLINE_H

#include "qemu/host/vm.h"

/* All of it except for vm_clock_boot_options(), which depend on the host. */
char *vm_cmdline_new(const struct vm_config *config);

/* A shell script that turns on again what vm_cmdline_new() turns off for the boot alone. */
char *vm_cmdline_after_boot_script(const struct vm_config *config);

#endif
