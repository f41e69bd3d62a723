/* SPDX-License-Identifier: GPL-2.0 */
/* Running the user's script as its #! line asks. */
#ifndef MODLAB_CHECK_SCRIPT_H
#define MODLAB_CHECK_SCRIPT_H

#include "scripts/tools/check/run.h"

/*
 * The interpreter of @script and its options: {"sh", "-e"} for "#!/bin/sh -e". It is known by its
 * name alone, since a guest's folders are not the host's.
 */
GStrv check_script_interpreter(const char *script);

/* Fails with STATUS_USAGE unless the guest, in which nothing has run yet, has that interpreter. */
[[nodiscard]] bool check_script_can_run(struct run *run);

/* Returns whether the guest is fit to go on. A script that fails is a finding. */
[[nodiscard]] bool check_script_run(struct run *run);

#endif
