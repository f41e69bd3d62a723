# SPDX-License-Identifier: GPL-2.0
# `modlab run` and `modlab shell` work in pipelines and with the user's files. See also run_test.c.

load lib/common

@test "binary data passes through a guest unchanged" {
	head -c 3000000 /dev/urandom >in
	modlab run -- cat <in >out
	cmp in out
}

@test "a command need not read all of its input" {
	run -0 --separate-stderr modlab run -- head -n 1 < <(yes)
	assert_output y
}

@test "a closed output ends the run with SIGPIPE" {
	first_line() { env --default-signal=PIPE "$MODLAB" run -- yes no | head -n 1; }

	run -141 --separate-stderr first_line
	assert_output no
}

@test "output that cannot be written is an error" {
	to_full_disk() { modlab run -- echo lost >/dev/full; }

	run -125 to_full_disk
	assert_shows 'No space left'
}

@test "a source builds under a path that Kbuild cannot handle, and its folder stays clean" {
	mkdir 'OS Lab, 50%: a'
	cd 'OS Lab, 50%: a'
	sed 's/Hello, world/Hello, mine/' "$TOP/modules/demo/hello.c" >hello.c
	run -0 modlab run -m ./hello.c -- sh -c 'modprobe hello && dmesg'
	assert_shows 'Hello, mine'
	assert_equal "$(ls -A)" hello.c
}

@test "a refused module is explained, and the run has modprobe's status" {
	modlab run --kernel distro:6.1 -- cat /modules/hello.ko >hello.ko
	run -1 --separate-stderr modlab run -m hello.ko -- modprobe hello
	assert_stderr_shows ENOEXEC
}

@test "--console saves the console, with control characters escaped" {
	run -0 --separate-stderr modlab run --console log -- \
		sh -c 'printf "<2>apart \033[2J\n" >/dev/kmsg'
	assert_output ''
	run -0 cat log
	assert_shows 'apart \x1b[2J'
}

@test "a terminal gets escaped output, and keeps its modes" {
	run -0 script -qec "bash ${DATA@Q}/harness/on-terminal.sh" /dev/null
	assert_shows 'a\x1b[2Jb' piped 'timed out'
	assert_equal "$(<modes.after)" "$(<modes.before)"
}

@test "shell runs a script from its input, and the script can plug a device" {
	run -3 --separate-stderr modlab shell <<-'EOF'
		modprobe demo_edu
		plug edu
		dmesg | grep -o 'is alive'
		exit 3
	EOF
	assert_output $'plugged edu\nis alive'
}
