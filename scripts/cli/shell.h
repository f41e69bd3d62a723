/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MODLAB_CLI_SHELL_H
#define MODLAB_CLI_SHELL_H

#include "qemu/host/vm.h"

/* Whether the shell will be interactive, rather than read a script. */
bool cli_shell_has_terminal(void);

/*
 * Hands modlab's standard input to a shell in @guest, and returns the shell's exit status. If the
 * guest is lost first, sets @error.
 */
[[nodiscard]] int cli_shell_interact(struct vm *guest, unsigned int timeout_s, GError **error);

#endif
