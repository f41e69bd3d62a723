# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# Measures the check of a prebuilt module, and of a class's submissions that are not in the cache.

cp "$TOP/modules/demo/demo_misc.c" .
echo 'obj-m := demo_misc.o' >Kbuild
make -s -C "$("$MODLAB" kernel path build)" M="$PWD" CONFIG_DEBUG_INFO_BTF_MODULES= modules

# Writes $1 submissions that no cache has seen.
new_class() {
	rm -rf class
	for student in $(seq "$1"); do
		install -D -m 644 -t "class/$student" demo_misc.c Kbuild
		echo "// $student $(date +%s%N)" >>"class/$student/demo_misc.c"
	done
}
export -f new_class

measure "check, prebuilt module" '$MODLAB check demo_misc.ko' plain-boot 1
# The target is three minutes for 60 submissions.
for count in 60 600; do
	ONCE=1 BOOTS=$count PREPARE="new_class $count" measure "check, $count new submissions" \
		'$MODLAB check class/*' plain-boot 1.37
done
