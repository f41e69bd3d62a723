#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Bisects a history that goes through the packaged sources of 6.12 and of the two newest series,
# with a fault planted in the middle one. Prints git's log of the bisection.
set -euo pipefail

export GIT_CONFIG_GLOBAL=/dev/null
fault='s/if (flags & ~(MODULE_INIT_/if (0 \&\& flags \& ~(MODULE_INIT_/'
main=kernel/module/main.c

commit() {
	git add --all --force
	git -c user.name=test -c user.email=test@localhost commit -qm "$1"
}

# A commit holds links to the top folders of a source, and a copy of the one file that is edited.
import() {
	local source dir path

	source=$("$MODLAB" kernel path source --kernel "$1")
	git rm -rq --ignore-unmatch .
	mkdir -p kernel/module
	for dir in . kernel kernel/module; do
		for path in "$source/$dir"/*; do
			[[ -e $dir/${path##*/} ]] || ln -s "$path" "$dir"
		done
	done
	cp --remove-destination "$source/$main" $main
}

mapfile -t newest < <("$MODLAB" kernel list --available | grep -o '^lab:[0-9.]*' | tail -n 2)

# The path stays the same, so that a later run finds its builds in the cache.
tree=$TOP/build/bisect-series
rm -rf "$tree"
git init -q "$tree"
cd "$tree"

import lab:6.12 && commit 'Linux 6.12'
echo '/* remark */' >>$main && commit 'remark'
import "${newest[0]}" && commit "${newest[0]}"
sed -i "$fault" $main && commit 'accept any flag'
import "${newest[1]}" && sed -i "$fault" $main && commit "${newest[1]}"

# git tests only what lies between the ends, so the ends are tested here.
test=("$MODLAB" test --kernel . 'loader/syscall.*')
verdict() {
	local status=0

	git checkout -q "$1"
	"${test[@]}" >&2 || status=$?
	echo $status
}
last=$(git rev-parse HEAD)
[[ $(verdict "$last") == 1 ]]
[[ $(verdict "$last~4") == 0 ]]
git bisect start "$last" "$last~4"
git bisect run "${test[@]}" >&2
git bisect log
