#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# check-compiler.sh OLDEST STAMP COMPILER...
#
# Fails unless COMPILER is GCC OLDEST or later. Describes it in the file STAMP, which is written
# only when the description changes.
set -euo pipefail

oldest=$1 stamp=$2
shift 2

description=$(LC_ALL=C "$@" -v 2>&1) || true
major=$(sed -n 's/^gcc version \([0-9]*\).*/\1/p' <<<"$description")
if ((${major:-0} < oldest)); then
	cat >&2 <<-EOF
		modlab needs GCC $oldest or later, and '$*' is ${major:+GCC }${major:-not GCC}.
		Install GCC $oldest and put it first on PATH, or name it: make CC=gcc-$oldest
	EOF
	exit 1
fi
mkdir -p "$(dirname "$stamp")"
[[ -e $stamp && $(<"$stamp") == "$description" ]] || echo "$description" >"$stamp"
