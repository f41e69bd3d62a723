#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: run.sh [GLOB]
#
# Tests the loader suite. Builds one kernel that holds all the faults in ./faults, each behind a
# boot parameter. Then switches on each fault that matches GLOB, and expects the suite to fail.
set -euo pipefail
cd "$(dirname "$0")/../.."

here=selftests/planted
tree=build/planted-linux
wanted=${1:-*}

# Replaces each symlinked folder on the path to a file with a real folder of symlinks.
open_path() {
	local dir=$tree part parts target

	IFS=/ read -ra parts <<<"$(dirname "$1")"
	for part in . "${parts[@]}"; do
		dir+=/$part
		dir=${dir%/.}
		[[ -L $dir ]] || continue
		target=$(readlink "$dir")
		rm "$dir"
		mkdir "$dir"
		ln -s "$target"/* "$dir"
	done
}

# A file that would not change is left alone, so that it is not compiled again.
make_tree() {
	local source file

	source=$(build/modlab kernel path --kernel lab source)
	if [[ $(readlink "$tree/Makefile") != "$source/Makefile" ]]; then
		rm -rf "$tree"
		ln -s "$source" "$tree"
	fi
	sed -n 's/^\[\(.*\)\]$/\1/p' $here/faults | while read -r file; do
		open_path "$file"
		awk -v file="$file" -f $here/plant.awk $here/faults "$source/$file" >"$tree.new"
		cmp -s "$tree.new" "$tree/$file" || mv "$tree.new" "$tree/$file"
	done
	rm -f "$tree.new"
}

# Sets $verdict, and succeeds if a case failed. --cold avoids saving a snapshot that is used once.
fails() {
	local number=$1 status=0

	shift
	verdict=$(build/modlab test --kernel $tree --cold "$@" \
		--append "no_timer_check planted_fault=$number" </dev/null) || status=$?
	((status <= 1)) || exit "$status"
	((status))
}

# The case that the list names is tried first, because that takes only one boot.
catch() {
	local number=$1 name=$2 first=$3

	if fails "$number" "loader/$first"; then
		echo "caught $name"
	elif fails "$number" 'loader/*'; then
		echo "caught $name, but by $(grep -m 1 -o 'loader/[a-z0-9_.]*$' <<<"$verdict")"
	else
		echo "MISSED $name (planted_fault=$number)"
		return 1
	fi
}

make_tree
if fails 0 'loader/*'; then
	printf '%s\nThe suite fails with no fault switched on.\n' "$verdict" >&2
	exit 1
fi

number=0 tried=0 missed=0
while IFS=$'\t' read -r name first _; do
	number=$((number + 1))
	# shellcheck disable=SC2053 # it is a glob
	[[ $name == $wanted ]] || continue
	tried=$((tried + 1))
	catch $number "$name" "$first" || missed=$((missed + 1))
done < <(awk -F '\t' '/^[a-z0-9]/ && !seen[$1]++' $here/faults)

echo "$((tried - missed)) of $tried planted faults were caught"
((tried && !missed))
