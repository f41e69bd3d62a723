#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# usage: full-disk.sh SNAPSHOT_FOLDER
# The folder is a small tmpfs that lasts only as long as this script, so all runs are made here.
set -e
fallocate -l 128M "$1/ballast"
"$MODLAB" run --kernel lab --cold true
"$MODLAB" run --kernel lab true || echo "on a full disk: status $?"
rm "$1/ballast"
"$MODLAB" run --kernel lab echo "with room again: fine"
