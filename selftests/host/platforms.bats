# SPDX-License-Identifier: GPL-2.0
# Each command on arm64, and on the kernels of the debug and cfi profiles.

load lib/common

setup() {
	slow
	common_setup
	hello=$TOP/modules/demo/hello.c
	arm64=(--arch arm64)
	cfi=(--kernel lab:latest --profile cfi)
}

@test "arm64: run" {
	run -0 modlab run "${arm64[@]}" -m "$hello" -- sh -c 'modprobe hello && rmmod hello && uname -m'
	assert_line aarch64
}

@test "arm64: run --cold" {
	run -3 modlab run --cold "${arm64[@]}" -- sh -c 'uname -m; exit 3'
	assert_line aarch64
}

@test "arm64: a panic" {
	run -1 modlab run "${arm64[@]}" -- sh -c 'echo c >/proc/sysrq-trigger'
	assert_shows "sysrq triggered crash"
}

@test "arm64: demo" {
	run -0 modlab demo "${arm64[@]}"
	assert_shows "edu version 1.0 is alive"
}

@test "arm64: lesson" {
	run -0 modlab lesson "${arm64[@]}" parameters
	assert_shows /sys/module/
}

@test "arm64: autoload" {
	for manager in mdev udev; do
		run -0 modlab autoload "${arm64[@]}" --device edu --with $manager
		assert_shows demo_edu
	done
}

@test "arm64: check" {
	run -0 modlab check --format json "${arm64[@]}" "$hello"
	assert_shows '"findings": []'
	run -1 modlab check --format json "${arm64[@]}" "$TOP/modules/faulty/faulty_left_timer.c"
	assert_shows '"left-timer"'
}

@test "arm64: explain --verify, and inspect" {
	modlab build "${arm64[@]}" "$hello"
	run -0 modlab explain --verify --format json "${arm64[@]}" hello.ko
	assert_shows '"loads": true'
	run -0 modlab inspect --entry hello.ko
	assert_shows hello_init
}

@test "arm64: a module for x86-64 is refused" {
	modlab build --arch x86_64 "$hello"
	run -1 modlab explain --verify "${arm64[@]}" hello.ko
	assert_shows ENOEXEC
}

@test "arm64: expand" {
	run -0 modlab expand "${arm64[@]}" module_init
	assert_shows __initcall__kmod_
}

@test "debug: a hot-plugged device gets its interrupt" {
	run -0 modlab run --kernel lab:latest --profile debug -- \
		sh -c 'plug edu && modprobe demo_edu && dmesg'
	assert_shows "is alive"
	refute_shows AE_AML
}

@test "cfi: expand and inspect show the initcall stubs" {
	run -0 modlab expand "${cfi[@]}" module_init
	assert_shows __initstub__kmod_
	run -0 modlab inspect --initcalls --format json "$(modlab kernel path "${cfi[@]}" vmlinux)"
	assert_shows __initstub__kmod_
}

# The release is the same, so only the checksum of struct module tells the kernels apart.
@test "cfi: a module that GCC compiled is refused" {
	modlab build --kernel lab:latest "$hello"
	run -1 modlab explain --verify "${cfi[@]}" hello.ko
	assert_shows module_layout
}
