# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# Lessons, grading and expand.

# One guest and twenty steps: a twentieth of the time bounds that of a step.
{
	printf '# Steps\n\n```console\n'
	for _ in $(seq 10); do
		printf 'guest# insmod hello.ko\nkernel: hello: Hello, world\nguest# rmmod hello\n'
	done
	printf '```\n'
} >steps.md

# expand never caches the result for a user's file, so each run compiles.
mkdir one
cp "$TOP/modules/demo/hello.c" .
cp hello.c one
echo 'obj-m += hello.o' >one/Kbuild
LINE=$(grep -n '^module_init' hello.c | cut -d: -f1)
KDIR=$("$MODLAB" kernel path build)
export LINE KDIR
"$MODLAB" lesson 1 --solution first >/dev/null

measure "demo" '$MODLAB demo' plain-boot
measure "lesson of 20 guest steps" '$MODLAB lesson ./steps.md' plain-boot
measure "lesson 1, whole" '$MODLAB lesson 1' plain-boot
measure "lesson 1 --grade" '$MODLAB lesson 1 --grade first' plain-boot
measure "expand module_init" '$MODLAB expand module_init'
measure "expand hello.c:LINE, both forms" '$MODLAB expand hello.c:$LINE' \
	"make hello.o" 'touch one/hello.c && make -s -C "$KDIR" M=$PWD/one hello.o' 0.5
