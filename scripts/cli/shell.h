/* SPDX-License-Identifier: GPL-2.0 */
/* Connects the user to a shell in a guest, for `modlab shell` and for the lessons. */
#ifndef MODLAB_CLI_SHELL_H
#define MODLAB_CLI_SHELL_H

#include "qemu/host/vm.h"

/* Returns true if the shell will be interactive, and false if it will read a script. */
bool cli_shell_has_terminal(void);

/*
 * Runs a shell in @guest on modlab's standard input and output, and returns its exit status. Sets
 * @error if the guest crashes, or @timeout_s passes, before the shell exits.
 */
[[nodiscard]] int cli_shell_interact(struct vm *guest, unsigned int timeout_s, GError **error);

#endif
