# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# Checking a prebuilt module, an edited source, and a class whose sources are all new.

cp "$TOP/modules/demo/demo_misc.c" .
echo 'obj-m := demo_misc.o' >Kbuild
make -s -C "$("$MODLAB" kernel path build)" M="$PWD" CONFIG_DEBUG_INFO_BTF_MODULES= modules
for student in 1 2 3 4; do
	mkdir -p class/$student
	cp demo_misc.c Kbuild class/$student
done

measure "check, prebuilt module" '$MODLAB check demo_misc.ko' plain-boot 1
RUNS=2 measure "check, 4 new submissions" \
	'for f in class/*/*.c; do echo "// $f $(date +%N)" >>"$f"; done; $MODLAB check class/*' plain-boot 0.33
