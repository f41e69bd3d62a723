#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# run.bats runs this on a terminal. It saves the terminal's modes before and after three runs.

stty -g >modes.before
# timeout(1) makes modlab a background job, which must not read from the terminal.
timeout 60 "$MODLAB" run -- printf 'a\033[2Jb\n'
"$MODLAB" run -- echo piped | cat
"$MODLAB" run --timeout 1 -- sleep 100
stty -g >modes.after
