# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# Measures `modlab run` and `modlab shell`, with a snapshot and without.

export KDIR JOB='modprobe hello && dmesg | tail -1 && rmmod hello'
KDIR=$("$MODLAB" kernel path build)

mkdir bare
cp "$TOP/modules/demo/hello.c" .
cp hello.c bare
echo 'obj-m := hello.o' >bare/Kbuild
make -s -C "$KDIR" M="$WORK/bare" &>/dev/null
cp bare/hello.ko .

RUNS=20 measure "run, warm" '$MODLAB run -m hello.ko -- sh -c "$JOB"' plain-boot
measure "run, making its snapshot" \
	'$MODLAB run --append "new=$(date +%N)" -m hello.ko -- sh -c "$JOB"' plain-boot 1
RUNS=3 measure "run --cold" '$MODLAB run --cold -m hello.ko -- sh -c "$JOB"' plain-boot
PREPARE='sed -i "s/Hello, [a-z0-9]*/Hello, $(date +%N)/" hello.c bare/hello.c' \
	measure "edit a module and run it" '$MODLAB run -m ./hello.c -- sh -c "$JOB"' \
	'bare make M=' 'make -C "$KDIR" M="$WORK/bare"' 0.77
# script(1) gives the shell a terminal.
measure "shell, to its prompt and out" 'echo exit | script -qec "$MODLAB shell" /dev/null' plain-boot
