# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# What choosing a kernel adds to a run, and what an edit of a built-in module costs.

mkdir driver
cp "$TOP/modules/demo/hello.c" driver/mine.c
echo 'obj-m += mine.o' >driver/Kbuild

measure "open the cached distro kernel" '$MODLAB kernel path image'
measure "open the unchanged lab kernel" '$MODLAB kernel path image --kernel lab'
RUNS=1 measure "edit a --builtin module, relink, run" \
	'echo "/* $(date +%s%N) */" >>driver/mine.c; $MODLAB run --builtin driver -- true'
