# SPDX-License-Identifier: GPL-2.0
# `modlab run` shows the kernel's warnings, and fails because of them.

load lib/common

in_guest() {
	modlab run -m "$DATA/check/noisy.c" -- sh -c "$1"
}

@test "reports fail the run, though the command hides them" {
	run -1 --separate-stderr in_guest \
		'dmesg -n 1; insmod noisy.ko warn=1 sleep=1; dmesg -c >/dev/null; echo done'
	assert_output 'done'
	assert_stderr_shows 'a real warning' 'BUG: scheduling while atomic'
	refute_stderr_shows 'the fan'
}

@test "a command that fails keeps its own status" {
	run -7 in_guest 'insmod noisy.ko warn=1; exit 7'
	assert_shows 'a real warning'
}

@test "the word WARNING is not a report, and neither is a flood" {
	run -0 in_guest 'insmod noisy.ko flood=400'
	refute_shows 'The kernel reported'
}

@test "a flood hides no warning" {
	run -1 in_guest 'insmod noisy.ko warn=1 flood=400'
	assert_shows 'a real warning'
	run -1 in_guest 'dmesg -n 1; insmod noisy.ko warn=1 flood=400'
	assert_shows 'overwritten'
}

@test "a warning before a crash is shown too" {
	run -1 in_guest 'insmod noisy.ko warn=1; echo c >/proc/sysrq-trigger'
	assert_shows 'a real warning' 'sysrq triggered crash'
}
