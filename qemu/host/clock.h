/* SPDX-License-Identifier: GPL-2.0 */
/* Giving a guest true clocks, and checking that it has them. Private to qemu/host. */
#ifndef MODLAB_HOST_CLOCK_H
#define MODLAB_HOST_CLOCK_H

#include "qemu/host/machine.h"

/* Boot options, each followed by a space, that tell the kernel how fast its clocks run. */
char *vm_clock_boot_options(const struct vm_config *config);

/* Sets @flaw if a clock or a timer runs at a wrong rate. Fails only if the guest is lost. */
[[nodiscard]] bool vm_clock_find_flaw(struct vm *vm, const struct vm_config *config, char **flaw,
				      GError **error);

/* Notes in the snapshot's folder @dir which rate vm_clock_boot_options() gave the kernel. */
[[nodiscard]] bool vm_clock_save_rate(const struct vm_config *config, const char *dir,
				      GError **error);

/* Fails if that rate is not this host's, as when a cache has moved to another machine. */
[[nodiscard]] bool vm_clock_check_saved_rate(const struct vm_config *config, const char *dir,
					     GError **error);

#endif
