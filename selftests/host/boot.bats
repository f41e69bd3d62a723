# SPDX-License-Identifier: GPL-2.0
# The options that modlab gives to the kernel and to QEMU have no unwanted effects.

load lib/common

# wrap_qemu LINE: runs that line of shell before each QEMU. It may change QEMU's arguments.
wrap_qemu() {
	local qemu

	qemu=$(command -v qemu-system-x86_64)
	mkdir bin
	printf '#!/bin/bash\n%s\nexec %q "$@"\n' "$1" "$qemu" >bin/qemu-system-x86_64
	chmod +x bin/*
	PATH=$PWD/bin:$PATH
}

readonly DETECTORS=(/proc/sys/kernel/soft_watchdog /sys/module/cryptomgr/parameters/notests)

@test "what is turned off for the boot is on again afterwards" {
	run -0 --separate-stderr modlab run cat "${DETECTORS[@]}"
	assert_output $'1\nN'
}

@test "what the user turns off stays off" {
	needs_full_check
	run -0 --separate-stderr modlab run --append 'nosoftlockup cryptomgr.notests' \
		cat "${DETECTORS[@]}"
	assert_output $'0\nY'
}

@test "a busybox that needs shared libraries is refused" {
	mkdir bin
	cp "$BASH" bin/busybox
	PATH=$PWD/bin:$PATH run -125 modlab run true
	assert_shows 'needs shared libraries' busybox-static
}

@test "QEMU finds no option or command deprecated" {
	needs_full_check
	wrap_qemu 'exec 2>>qemu.log; set -- -compat deprecated-input=reject "$@"'
	run -0 modlab run --accel tcg -- sh -c 'ask-host plug edu,id=card && ask-host unplug card'
	run -1 grep -i deprecated qemu.log
}

@test "a boot with a wrong APIC timer is repeated" {
	slow
	# The kernel measures that timer by a wrong TSC and has no PM timer to correct it. The
	# time of day comes from the HPET, and stays right.
	local spoil='tsc=reliable tsc_early_khz=9000000 pmtmr=0x80 clocksource=hpet'

	wrap_qemu "mkdir first 2>/dev/null && set -- \"\${@/tsc=reliable/$spoil}\" -smp 2"
	run -0 --separate-stderr modlab run --accel tcg --cold cat /proc/cmdline
	assert_stderr_shows "booting again, because the guest's timers took"
	refute_shows pmtmr
}
