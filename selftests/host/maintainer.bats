# SPDX-License-Identifier: GPL-2.0
# What a maintainer does with `modlab test`. The slow tests build kernels or run the suite often.

load lib/common

export GIT_CONFIG_GLOBAL=/dev/null
LOADER=kernel/module/main.c
ACCEPT_ANY_FLAG='s/if (flags & ~(MODULE_INIT_/if (0 \&\& flags \& ~(MODULE_INIT_/'
TEST_TREE=("$MODLAB" test --kernel . 'loader/syscall.*')

# The repository's path stays the same, so that a later run finds its builds in the cache.
start_repository() {
	rm -rf "$TOP/build/bisect-tree"
	git init -q "$TOP/build/bisect-tree"
	cd "$TOP/build/bisect-tree" || return
}

# import_source KERNEL: links to the folders of a packaged source, and a copy of the loader's file.
import_source() {
	local source dir path

	source=$(modlab kernel path source --kernel "$1")
	git rm -rq --ignore-unmatch .
	mkdir -p kernel/module
	for dir in . kernel kernel/module; do
		for path in "$source/$dir"/*; do
			[[ -e $dir/${path##*/} ]] || ln -s "$path" "$dir"
		done
	done
	cp --remove-destination "$source/$LOADER" $LOADER
}

# commit SUBJECT [SED_SCRIPT]: edits the loader's file and commits.
commit() {
	sed -i "${2-}" $LOADER
	git add --all
	git -c user.name=test -c user.email=test@localhost commit -qm "$1"
}

# shellcheck disable=SC2016 # "$a" and "$d" are commands of sed.
@test "git bisect skips a tree that does not build, and finds the fault" {
	slow
	start_repository
	import_source lab
	commit base
	commit 'first remark' '$a /* one */'
	commit 'second remark' '$a /* two */'
	commit 'break the build' '$a #error unfinished'
	commit 'mend the build' '$d'
	commit 'accept any flag' "$ACCEPT_ANY_FLAG"
	commit 'third remark' '$a /* three */'
	git bisect start HEAD HEAD~6
	run -0 git bisect run "${TEST_TREE[@]}"
	assert_shows "#error unfinished"
	run -0 git bisect log
	assert_line --regexp '^# skip: .* break the build$'
	assert_line --regexp '^# first bad commit: .* accept any flag$'
	assert_equal "$(git status --short)" ""
}

@test "git bisect crosses from 6.12 to the newest series, and skips no step" {
	slow
	mapfile -t newest < <(modlab kernel list --available | grep -o '^lab:[0-9.]*' | tail -n 2)
	start_repository
	import_source lab:6.12
	commit 6.12
	import_source "${newest[0]}"
	commit "${newest[0]}"
	commit 'accept any flag' "$ACCEPT_ANY_FLAG"
	import_source "${newest[1]}"
	commit "${newest[1]}" "$ACCEPT_ANY_FLAG"

	# git tests only what lies between the two ends, so the ends are tested here.
	last=$(git rev-parse HEAD)
	run -1 "${TEST_TREE[@]}"
	git checkout -q "$last~3"
	run -0 "${TEST_TREE[@]}"
	git bisect start "$last" "$last~3"
	run -0 git bisect run "${TEST_TREE[@]}"
	run -0 git bisect log
	refute_shows "# skip: "
	assert_line --regexp '^# first bad commit: .* accept any flag$'
}

@test "a mistake in the command stops a bisection, and marks no commit" {
	git init -q .
	for subject in one two three; do
		git -c user.name=test -c user.email=test@localhost commit -q --allow-empty -m $subject
	done
	git bisect start HEAD HEAD~2
	before=$(git bisect log)
	run ! git bisect run "$MODLAB" test --kernle .
	assert_shows "no option --kernle"
	assert_equal "$(git bisect log)" "$before"
	run -2 modlab test --kernle .
}

# A new compiler can emit relocations that the loader lacks, and only a real load shows that.
@test "a tree is built with Clang if LLVM is set" {
	slow
	tree=(--kernel "$(modlab kernel path source --kernel lab:latest)" --profile cfi)
	export LLVM=-22
	run -0 modlab test "${tree[@]}" loader/relocation
	assert grep -q CONFIG_CC_IS_CLANG=y "$(modlab kernel path config "${tree[@]}")"
}

@test "the suite runs without privileges" {
	local powerless=()

	((UID)) || powerless=(setpriv --bounding-set -all --inh-caps -all)
	run -0 "${powerless[@]}" "$MODLAB" test --cold demo/symbols.modprobe_brings_the_provider
	assert_shows "1 passed, 0 failed"
}

@test "coverage is counted, and a file that cannot be written does not lose the results" {
	local test=(modlab test --kernel lab:latest --profile coverage demo/params)

	slow
	run -0 "${test[@]}" --lcov 'my data'
	assert_line --regexp '^  kernel/params.c +[1-9][0-9]* of +[1-9]'
	run -0 grep -E '^(SF|FNDA):' 'my data'
	assert_line --regexp '^SF:/.*/kernel/module/main.c$'
	assert_line --regexp '^FNDA:[1-9][0-9]*,param_set_charp$'
	assert_line FNDA:0,param_set_hexint

	run -125 --separate-stderr "${test[@]}" --lcov absent/data
	assert_shows " passed, 0 failed"
	assert_stderr_shows absent/data
}

verdicts() {
	modlab test --kernel lab --format ktap "$@" 'loader/*' 'builtin/*' | grep -E '^ *(not )?ok '
}

@test "thirty runs agree, ten of them on a busy host" {
	slow
	verdicts >first
	for _ in $(seq 19); do
		verdicts | diff first -
	done
	for _ in $(seq "$(nproc)"); do
		setpriv --pdeathsig KILL sh -c 'while :; do :; done' 3>&- &
	done
	for _ in $(seq 10); do
		verdicts | diff first -
	done
}

@test "--cold changes no verdict" {
	slow
	verdicts >first
	verdicts --cold | diff first -
}

# The kernel logs its taint once for each boot, which shows whether the same cases shared a guest.
@test "the number of workers changes nothing" {
	for jobs in 1 3; do
		modlab test -j $jobs -v demo/symbols | grep -E '^PASS|taints kernel' >"log$jobs"
	done
	diff log1 log3
	assert grep -q "taints kernel" log1
}
