#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# matrix.sh MODLAB DIR [CELL]...
#
# Runs the suite on each kernel that modlab is said to support, or on the cells named. Leaves
# DIR/CELL.json for each and DIR/index.html for all. A cell that fails does not stop the others.
set -u

cells='
distro		--arch x86_64 --kernel distro
distro-6.1	--arch x86_64 --kernel distro:6.1
distro-latest	--arch x86_64 --kernel distro:latest
lab		--arch x86_64 --kernel lab
lab-6.1		--arch x86_64 --kernel lab:6.1
lab-latest	--arch x86_64 --kernel lab:latest
strict		--arch x86_64 --kernel lab:latest --profile strict
debug		--arch x86_64 --kernel lab:latest --profile debug
coverage	--arch x86_64 --kernel lab:latest --profile coverage --lcov build/coverage.info
cfi		--arch x86_64 --kernel lab:latest --profile cfi
arm64-distro	--arch arm64 --kernel distro
arm64-latest	--arch arm64 --kernel distro:latest
arm64-lab	--arch arm64 --kernel lab:latest
'

modlab=$1
dir=$2
shift 2

names=()
declare -A options
while read -r name rest; do
	[[ $name ]] || continue
	names+=("$name")
	options[$name]=$rest
done <<<"$cells"

for name; do
	if [[ ! ${options[$name]-} ]]; then
		echo "there is no cell '$name'; the cells are: ${names[*]}" >&2
		exit 2
	fi
done
[[ $# -gt 0 ]] || set -- "${names[@]}"

# An earlier run's results must not pass for this one's.
mkdir -p "$dir" && rm -f "$dir"/*.json "$dir/index.html" || exit 125

results=()
failed=()
for name; do
	read -ra args <<<"${options[$name]}"
	echo "== $name: modlab test ${args[*]}" >&2
	"$modlab" test "${args[@]}" --format json >"$dir/$name.json" || failed+=("$name")
	[[ -s $dir/$name.json ]] && results+=("$dir/$name.json")
done

if [[ ${#results[@]} -gt 0 ]]; then
	"$modlab" report "${results[@]}"
	"$modlab" report --format html "${results[@]}" >"$dir/index.html"
	if [[ -s $dir/index.html ]]; then
		echo "The comparison is in $dir/index.html" >&2
	else
		failed+=(report)
	fi
fi

if [[ ${#failed[@]} -gt 0 ]]; then
	echo "Failed: ${failed[*]}" >&2
	exit 1
fi
