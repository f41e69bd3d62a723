# SPDX-License-Identifier: GPL-2.0
# A signal to modlab or to its QEMU gives the right status, and leaves no process or file behind.

load lib/common

# start_guest ARGUMENT...: starts modlab as a background job with its own process group, and waits
# until the shell in its guest is ready for more commands on descriptor 4. Sets $pid and $qemu.
start_guest() {
	mkdir tmp
	mkfifo input output
	exec 4<>input
	ulimit -c 0
	TMPDIR=$PWD/tmp setsid env --default-signal "$MODLAB" "$@" <&4 >output 2>errors 3>&- &
	pid=$!
	echo 'echo up' >&4
	read -r <output
	qemu=$(xargs <"/proc/$pid/task/$pid/children")
	assert [ -d "/proc/$qemu/task" ]
}

# assert_ends_with STATUS: modlab exits with STATUS, and leaves nothing. Sets $output to its errors.
assert_ends_with() {
	local actual=0

	wait "$pid" || actual=$?
	output=$(<errors)
	assert_equal "$actual" "$1"
	await test ! -e "/proc/$qemu/exe"
	assert_equal "$(ls -A tmp)" ''
}

@test "run cannot test anything if the host kills QEMU" {
	start_guest run -- sh
	kill -KILL "$qemu"
	assert_ends_with 125
	assert_shows 'the host ended QEMU (Killed)'
}

@test "shell cannot test anything if the host kills QEMU" {
	start_guest shell
	kill -KILL "$qemu"
	assert_ends_with 125
	assert_shows 'the host ended QEMU (Killed)'
}

@test "a terminated QEMU's message is shown" {
	start_guest run -- sh
	kill -TERM "$qemu"
	assert_ends_with 125
	assert_shows 'terminating on signal 15'
}

@test "a QEMU that aborts fails the run" {
	start_guest run -- sh
	kill -ABRT "$qemu"
	assert_ends_with 1
	assert_shows 'QEMU died (Aborted)'
}

@test "QEMU ends when modlab is killed" {
	start_guest run -- sh
	kill -KILL "$pid"
	assert_ends_with 137
}

@test "Ctrl-C ends both modlab and QEMU" {
	start_guest run -- sh
	kill -INT -- "-$pid"
	assert_ends_with 130
}

@test "the time between Ctrl-Z and fg does not count towards --timeout" {
	start_guest run --timeout 3 -- sh
	kill -STOP -- "-$pid"
	sleep 3.5
	kill -CONT -- "-$pid"
	# modlab gets time to notice a timeout before the command ends.
	sleep 0.3
	echo exit >&4
	assert_ends_with 0
}
