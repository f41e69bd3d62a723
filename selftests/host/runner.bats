# SPDX-License-Identifier: GPL-2.0
# Tests the options, builds and output of `modlab test`. runner_test.c checks its verdicts.

load lib/common

RACE=loader/concurrency.one_of_many_loads_wins

trial() {
	modlab test --collection "$DATA/suite/trial" "$@"
}

# write_program COLLECTION CASE...: writes one_test.c. Each CASE is the arguments of one CASE().
write_program() {
	mkdir -p "$1"
	{
		echo '#include "selftests/lib/case.h"'
		printf 'CASE(%s) {}\n' "${@:2}"
		echo CASES_MAIN
	} >"$1/one_test.c"
}

# refused MESSAGE ARGUMENT...: `trial` with these arguments is a usage error.
refused() {
	run -2 --separate-stderr trial "${@:2}"
	assert_stderr_shows "$1"
}

builds_with_framework_of() {
	local source

	source=$(modlab kernel path source --kernel "$1")
	make -s -C "$TOP/selftests/demo" OUTPUT="$PWD" USERCFLAGS=-Werror \
		KSELFTEST="$source/tools/testing/selftests"
	assert [ -x params_test ]
}

@test "a failure shows its check, its own log and a command that reruns it" {
	cp -r "$DATA/suite/trial" 'my tests, too'
	run -1 --separate-stderr modlab test --collection 'my tests, too' \
		'*wrong_errno' '*forges*' '*unloads'
	assert_shows 'Expected -EBUSY from module_unload("absent"), seen -ENOENT' \
		$'  kernel log:\n    a line of this case\'s log\n' $'\n1 passed, 2 failed on distro'
	refute_shows 'Hello, world' $'\033'

	run -1 eval "$(sed -n 's/^  rerun: //p' <<<"$output" | tail -n 1)"
	assert_shows 'wrong_errno' '0 passed, 1 failed on distro'
}

@test "a test that is not declared with CASE() fails the run" {
	run -1 modlab test --collection "$DATA/suite/bare"
	assert_shows 'not declared with CASE()'
}

@test "a run in which every case is skipped is not a pass" {
	run -125 trial '*.needs_an_option' '*.skips_itself' '*.is_slo?'
	assert_shows '0 passed, 0 failed, 3 skipped'
}

@test "a race is skipped if its CPUs did not start" {
	needs_full_check
	run -125 modlab test -v $RACE --append maxcpus=1
	assert_shows 'needs 2 CPUs'
}

@test "a race passes on the debug kernel" {
	slow
	run -0 modlab test -v $RACE --profile debug
}

@test "a kernel that does not boot is untestable" {
	needs_full_check
	run -125 --separate-stderr trial --append rdinit=/absent trial/good
	assert_stderr_shows 'Kernel panic'
	refute_output
}

@test "a case is not blamed when the host kills QEMU" {
	local pid status=0

	slow
	trial '*.loads_and_unloads'
	"$MODLAB" test --collection "$DATA/suite/trial" --timeout 0 trial/bad.hangs >out 3>&- &
	pid=$!
	await pgrep -P $pid qemu-system
	# Give the case time to start. The status must be the same if it has not started yet.
	sleep 2
	pkill -KILL -P $pid qemu-system
	wait $pid || status=$?
	assert_equal $status 125
	run -1 grep CRASH out
}

@test "--list needs no kernel" {
	run -0 --separate-stderr trial --kernel /absent --list '*unloads'
	assert_output 'trial/good.loads_and_unloads  config="MODULES MODULE_UNLOAD" sets="demo"'
}

@test "mistakes in the arguments are usage errors" {
	refused "The nearest is 'trial/good.*'" trial/good 'trial/godo.*'
	refused "The nearest is 'trial/*'" 'trail/*'
	refused 'no case matches' ''
	refused 'K from 1 to N' --shard 3/2
	refused 'K from 1 to N' --shard 0/2
	refused 'K from 1 to N' --shard 1/x
	refused 'cannot fill 2 shards' --shard 1/2 '*unloads'
	refused '--repeat takes' --repeat 0
	refused 'needs --profile coverage' --lcov x
	refused 'text or json' --list --format junit
	refused 'takes a folder' --collection absent
	touch mine
	refused 'holds other files' --install .
}

@test "a compiler error is shown" {
	mkdir broken
	echo '#error a typo' >broken/typo_test.c
	run -125 --separate-stderr modlab test --collection broken
	assert_stderr_shows 'typo_test.c:1:2: error: #error a typo'
}

@test "a malformed or repeated need is refused" {
	needs_full_check
	write_program misread 'a, .since = "v6.12"'
	run -2 --separate-stderr modlab test --list --collection misread
	assert_stderr_shows 'misread/one.a: .since = "v6.12" is not'

	write_program misread 'a, .config = "A", .config = "B"'
	run -125 --separate-stderr modlab test --list --collection misread
	assert_stderr_shows override-init
}

# The random names keep these builds out of the cache.
@test "an edited test is built again" {
	local name=n$SRANDOM

	write_program edited a "b_$name"
	run -0 --separate-stderr modlab test --collection edited --list
	assert_output "edited/one.a"$'\n'"edited/one.b_$name"

	write_program edited "c_$name"
	run -0 --separate-stderr modlab test --collection edited --list
	assert_output "edited/one.c_$name"
}

@test "a file that a killed compiler half wrote is not used" {
	local name=n$SRANDOM

	needs_full_check
	write_program killed "$name"
	cat >killed/Makefile <<-'END'
		include ../lib/collection.mk
		ifdef DIE
		$(OUTPUT)/one_test.o: CC = echo half >$@; kill -KILL 0;
		endif
	END
	DIE=1 run -137 setsid --wait "$MODLAB" test --collection killed --list
	refute_shows "killed/one.$name"
	run -0 modlab test --collection killed --list
	assert_shows "killed/one.$name"
}

@test "--install writes the files of a kselftest tree, also over an earlier one" {
	trial --install tree trial/good
	trial --install tree trial/good
	run -0 cat tree/kselftest-list.txt
	assert_output trial:good_test
	run -0 cat tree/trial/config
	assert_shows $'CONFIG_MODULES=y\nCONFIG_MODULE_UNLOAD=y\n'
	run -0 cat tree/trial/settings
	assert_output --regexp '^timeout=[0-9]+$'
}

@test "--install gives each collection its own config" {
	needs_full_check
	write_program first 'a, .config = "FIRST"'
	write_program second 'a, .config = "SECOND=m !THIRD"'
	modlab test --collection first --collection second --install tree
	assert_equal "$(<tree/first/config)" $'CONFIG_MODULES=y\nCONFIG_FIRST=y'
	assert_equal "$(<tree/second/config)" $'CONFIG_MODULES=y\nCONFIG_SECOND=m'
}

@test "the tests build with the kselftest framework of Linux 6.1" {
	slow
	builds_with_framework_of lab:6.1
}

@test "the tests build with the kselftest framework of the latest Linux" {
	slow
	builds_with_framework_of lab:latest
}
