/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the user's script with the interpreter that its #! line names. */
#ifndef MODLAB_CHECK_SCRIPT_H
#define MODLAB_CHECK_SCRIPT_H

#include "scripts/tools/check/run.h"

/*
 * Returns the interpreter of @script and its options: {"sh", "-e"} for "#!/bin/sh -e". The folder
 * is dropped, because the guest and the host keep their programs in different folders.
 */
GStrv check_script_interpreter(const char *script);

/* Sets the error STATUS_USAGE if the plan has a script whose interpreter the guest lacks. */
[[nodiscard]] bool check_script_can_run(struct check_run *run);

/* Runs the script, if any. Adds a finding if it fails. Returns whether the check can go on. */
[[nodiscard]] bool check_script_run(struct check_run *run);

#endif
