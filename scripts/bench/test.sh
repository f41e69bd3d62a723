# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# The suite, one case of it, and reports on saved runs.

"$MODLAB" test --kernel lab --format json 'loader/*' 'builtin/*' >lab.json

RUNS=2 measure "test loader/* builtin/* on lab" '$MODLAB test --kernel lab "loader/*" "builtin/*"' plain-boot 0.33
measure "test, one program" '$MODLAB test demo/symbols' plain-boot
measure "test --list" '$MODLAB test --list'
measure "report, HTML of 10 runs" '$MODLAB report --format html $(yes lab.json | head -10)'
