# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# Measures the whole suite, one program of it, and reports on saved runs.

"$MODLAB" test --kernel lab --format json 'loader/*' 'builtin/*' >lab.json

RUNS=2 measure "test loader/* builtin/* on lab" '$MODLAB test --kernel lab "loader/*" "builtin/*"' plain-boot 0.33
measure "test, one program" '$MODLAB test demo/symbols' plain-boot
measure "test --list" '$MODLAB test --list'
measure "report, HTML of 10 runs" '$MODLAB report --format html $(yes lab.json | head -10)'
measure "report, HTML of 100 runs" '$MODLAB report --format html $(yes lab.json | head -100)'

# These collections are about as large as the suite, and ten times as large.
for count in 900 9000; do
	mkdir "$count"
	for ((i = 0; i < count; i++)); do
		echo "CASE(c$i) { ASSERT_RET(0, module_load(\"hello\", \"\"));
			ASSERT_RET(0, module_unload(\"hello\")); }" >>"$count/p$((i / 30))_test.c"
	done
	sed -i -e '1i #include "selftests/lib/case.h"\nPROGRAM_NEEDS(.sets = "demo");' \
		-e '$a CASES_MAIN' "$count"/*.c
	RUNS=1 measure "test, $count loads and unloads" "\$MODLAB test --collection $count" plain-boot
done
