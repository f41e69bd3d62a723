# SPDX-License-Identifier: GPL-2.0
# The scripts and programs behind `make setup`, `make check` and `make check-matrix`.

load lib/common

# Runs setup.sh as an ordinary user without sudo, where the tools named exist and all of them fail.
setup_with() {
	rm -rf bin
	mkdir bin
	for tool in awk cat paste sed uname; do
		ln -s "$(command -v $tool)" bin
	done
	for tool; do
		ln -s /bin/false "bin/$tool"
	done
	printf '#!/bin/sh\necho 1000' >bin/id
	chmod +x bin/id
	PATH=$PWD/bin "$TOP/scripts/setup.sh"
}

@test "setup prints the command for each package manager" {
	run -125 setup_with apt-get dpkg-query
	assert_shows "apt-get install -y" " busybox-static "
	run -125 setup_with dnf rpm
	assert_shows "dnf install -y" " glibc-static "
	run -125 setup_with pacman
	assert_shows "pacman -S" " glib2 "
	run -125 setup_with other
	assert_shows "what Debian calls" " libkmod-dev "
}

@test "make refuses a compiler older than GCC 16" {
	echo "echo 'gcc version 15.2.0 (Debian)' >&2" >old-gcc
	run -2 make -s -C "$TOP" COMPILER_STAMP="$PWD/stamp" CC="sh $PWD/old-gcc" "$PWD/stamp"
	assert_shows "modlab needs GCC 16 or later" "is GCC 15."
}

# tally STATUS LINE...: counts a test program that prints these lines and exits with STATUS.
tally() {
	printf '%s\n' "${@:2}" >tap
	"$TOP/build/tally" run ./log sh -c "cat tap; exit $1"
	"$TOP/build/tally" sum log
}

@test "the tally counts passes and skips apart" {
	run -0 tally 0 1..3 'ok 1 a' 'ok 2 b' 'ok 3 c # SKIP no'
	assert_line --regexp '^Skipped.*: 1$'
	assert_line "2 passed, 0 failed"
}

@test "the tally counts subtests and not their parent" {
	run -1 tally 0 1..1 '  1..2' '  ok 1 a' '  not ok 2 b' 'not ok 1 c'
	assert_line "1 passed, 1 failed"
}

@test "the tally fails a short plan, a bad exit status and silence" {
	run -1 tally 0 1..2 'ok 1 a'
	assert_line "1 passed, 1 failed"
	run -1 tally 23 1..1 'ok 1 a'
	assert_line "1 passed, 1 failed"
	run -1 tally 0
	assert_line "0 passed, 1 failed"
}

# Runs the matrix with a stand-in for modlab, for which the suite fails on 6.1 and cfi does not build.
matrix() {
	cat >fake <<-'EOF'
		#!/bin/sh
		case $* in
		report*) echo "$*" ;;
		*cfi*) exit 125 ;;
		*6.1*) echo {}; exit 1 ;;
		*) echo {} ;;
		esac
	EOF
	chmod +x fake
	"$TOP/scripts/dev/matrix.sh" ./fake 'out dir' "$@"
}

@test "the matrix goes on after a failure" {
	run -1 matrix
	assert_line "Failed: distro-6.1 lab-6.1 cfi"
	run -0 cat 'out dir/index.html'
	assert_shows /distro-6.1.json /arm64-lab.json
	refute_shows cfi
}

@test "the matrix runs the cells named, and keeps no earlier result" {
	mkdir 'out dir'
	echo 'from an earlier run' >'out dir/strict.json'
	run -2 matrix lab nonesuch
	assert [ -e 'out dir/strict.json' ]
	run -0 matrix lab arm64-lab
	assert_equal "$(cd 'out dir' && echo *)" "arm64-lab.json index.html lab.json"
}
