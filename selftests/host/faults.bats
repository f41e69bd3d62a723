# SPDX-License-Identifier: GPL-2.0
# Trouble on the host ends in a clear message, the right status and a cache that still works.

load lib/common

CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/modlab

# A test uses the usual cache, but has its own snapshots and its own record of whether KVM works.
# It reaches QEMU through data/faults/qemu.sh.
setup() {
	common_setup
	needs_kernel_build
	mkdir -p bin snapshot no-kvm "$CACHE"/{snapshot,no-kvm}
	touch qemu.log
	sed "s|@FOLDER@|'$PWD'|; s|@QEMU@|$(command -v qemu-system-x86_64)|" \
		"$DATA/faults/qemu.sh" >bin/qemu-system-x86_64
	chmod +x bin/*
	PATH=$PWD/bin:$PATH
	mounts=()
}

# Runs a command with the test's own parts of the cache. $mounts has further options for bubblewrap.
isolated() {
	bwrap --die-with-parent --dev-bind / / --bind snapshot "$CACHE/snapshot" \
		--bind no-kvm "$CACHE/no-kvm" "${mounts[@]}" "$@"
}

lab() {
	isolated "$MODLAB" run --kernel lab "$@"
}

assert_guest_works() {
	run -0 --separate-stderr lab echo fine
	assert_output fine
}

# assert_boots N: QEMU has booted a kernel N times. Restoring a snapshot does not count.
assert_boots() {
	assert_equal "boots: $(grep -c -- -kernel qemu.log)" "boots: $1"
}

# overwrite FILE OFFSET: writes the input into FILE, and keeps the file's modification time.
overwrite() {
	touch -r "$1" mtime
	dd of="$1" seek="$2" oflag=seek_bytes conv=notrunc status=none
	touch -r mtime "$1"
}

# Starts a guest that runs the shell command $1 and then sleeps. $guest is the background job.
start_guest() {
	mkfifo up
	lab sh -c "$1; echo up; sleep 1000" >up 2>guest.err 3>&- &
	guest=$!
	read -r <up
}

assert_guest_ends_with() {
	local status=0

	wait "$guest" || status=$?
	assert_equal "status $status" "status $1"
}

first_child() {
	cut -d' ' -f1 "/proc/$1/task/$1/children"
}

# assert_frame_is_rejected ARG...: the guest sends the frame that data/faults/frame.c makes.
assert_frame_is_rejected() {
	gcc -std=gnu23 -I "$TOP" -o make-frame "$DATA/faults/frame.c"
	lab true
	./make-frame "$@" >frame
	mkfifo go
	start_guest true
	: >go
	assert_guest_ends_with 1
	output=$(<guest.err) assert_shows "the guest sent a malformed reply"

	rm frame
	assert_guest_works
	assert_boots 1
}

# assert_emulates REASON N: of two runs, one says why it cannot use KVM. They try KVM N times.
assert_emulates() {
	lab true 2>messages
	lab true 2>>messages
	assert_equal "notes: $(grep -c "$1.*emulated" messages)" "notes: 1"
	assert_equal "attempts: $(grep -c 'accel kvm' qemu.log)" "attempts: $2"
}

@test "a damaged snapshot is made again" {
	lab true
	lab true
	assert_boots 1

	truncate -s 1M snapshot/*/ram
	lab true
	assert_boots 2

	head -c 64K /dev/zero | overwrite snapshot/*/state 1024
	assert_guest_works
	assert_boots 3
}

@test "the snapshot is made again, once, after QEMU is upgraded" {
	lab true
	echo '# newer' >>bin/qemu-system-x86_64
	assert_guest_works
	lab true
	assert_boots 2
}

@test "a boot with a wrong clock is not kept as the snapshot" {
	touch fast-clock-once
	run -0 lab true
	assert_equal "notes: $(grep -c 'clock ran at' <<<"$output")" "notes: 1"
	assert_boots 2

	run -0 lab dmesg
	refute_shows 180705
	assert_boots 2
}

@test "a clock that is wrong in every boot ends the run, and leaves no snapshot" {
	touch fast-clock-always
	run -125 --separate-stderr lab echo ran
	refute_output
	assert_stderr_shows "in the last one, the guest's clock ran at"
	assert_equal "$(find snapshot -name state)" ""
}

@test "a snapshot from a host with another TSC frequency is made again" {
	lab true
	printf 0 | overwrite snapshot/*/tsc_khz 0
	run -0 lab true
	assert_equal "notes: $(grep -c 'made for a TSC of' <<<"$output")" "notes: 1"
	lab true
	assert_boots 2
}

@test "a run that is killed while it makes the snapshot does not harm the next run" {
	set -m # The job gets a process group of its own.
	lab true 3>&- &
	guest=$!
	set +m
	await test -s qemu.log
	kill -KILL -- "-$guest"
	assert_guest_ends_with 137
	assert_guest_works
	assert_boots 2
}

@test "a run that is killed leaves the snapshot unchanged" {
	start_guest 'touch /mark'
	kill -KILL "$(first_child "$(first_child "$guest")")" # The job runs bwrap, which runs modlab.
	assert_guest_ends_with 137
	lab test ! -e /mark
	assert_boots 1
}

@test "a frame with a huge size is rejected" {
	assert_frame_is_rejected huge
}

@test "an exit status without the command's token is rejected" {
	assert_frame_is_rejected exit
}

@test "a guest cannot create a file on the host" {
	assert_frame_is_rejected file "$PWD/planted"
	assert [ ! -e planted ]
}

@test "concurrent runs share one boot" {
	local runs=() job

	for _ in {1..16}; do
		lab echo ran >>ran.log 3>&- &
		runs+=($!)
	done
	for job in "${runs[@]}"; do
		wait "$job"
	done
	assert_equal "runs: $(grep -c ran ran.log)" "runs: 16"
	assert_boots 1
}

@test "a full disk is reported with its cure" {
	mounts=(--size $((600 << 20)) --tmpfs "$CACHE/snapshot")
	run -0 --separate-stderr isolated bash "$DATA/faults/full-disk.sh" "$CACHE/snapshot"
	assert_shows "on a full disk: status 125" "with room again: fine"
	assert_stderr_shows "no space left for a snapshot" "modlab kernel prune"
}

@test "a read-only cache is reported with its cure" {
	mounts=(--ro-bind "$CACHE" "$CACHE")
	run -125 --separate-stderr lab true
	assert_stderr_shows "Read-only file system" XDG_CACHE_HOME
	mounts=()
	assert_guest_works
}

@test "a missing QEMU is reported" {
	mkdir all
	ln -s /usr/bin/* all
	rm all/qemu*
	run -125 --separate-stderr env PATH="$PWD/all" "$MODLAB" run true
	assert_stderr_shows "is not installed"
}

@test "a QEMU that fails is reported with its message" {
	printf '%s\n' '#!/bin/sh' 'echo no such machine >&2' 'exit 3' >bin/qemu-system-x86_64
	run -125 --separate-stderr lab true
	assert_stderr_shows $'QEMU died (status 3)\nno such machine'
}

@test "without /dev/kvm, guests are emulated unless the user demands KVM" {
	mounts=(--dev /dev)
	assert_emulates "is absent" 0
	run -125 --separate-stderr lab --accel kvm true
	assert_stderr_shows "cannot use KVM: /dev/kvm is absent"
}

@test "guests are emulated if the user may not open /dev/kvm" {
	install -m 0 /dev/null kvm
	mounts=(--dev /dev --cap-drop ALL --bind kvm /dev/kvm)
	assert_emulates "may not use" 0
}

@test "guests are emulated if the CPU does not support KVM" {
	echo 'flags : fpu' >cpuinfo
	mounts=(--dev /dev --dev-bind /dev/null /dev/kvm --bind cpuinfo /proc/cpuinfo)
	assert_emulates "no virtualisation" 0
}

@test "KVM is tried only once if no guest boots with it" {
	echo 'flags : fpu vmx' >cpuinfo
	mounts=(--dev /dev --dev-bind /dev/null /dev/kvm --bind cpuinfo /proc/cpuinfo)
	assert_emulates "no guest boots with KVM" 1
}

@test "16 runs fill an empty cache under an awkward path, while it is pruned every second" {
	local runs=() pruner

	slow
	export XDG_CACHE_HOME="$PWD/my cache,1"
	until [[ -e finished ]]; do
		modlab kernel prune || touch prune-failed
		sleep 1
	done 3>&- &
	pruner=$!
	for _ in {1..16}; do
		{ modlab run -- modprobe hello && echo ran >>ran.log; } 3>&- &
		runs+=($!)
	done
	wait "${runs[@]}" || true # The count below shows how many failed.
	touch finished
	wait "$pruner"

	assert_equal "runs: $(grep -c ran ran.log)" "runs: 16"
	assert [ ! -e prune-failed ]
	run -0 --separate-stderr modlab run -- echo fine
	assert_output fine
	# Kbuild cannot use the awkward path, so modlab has put this cache into /var/tmp.
	rm -r "$(modlab kernel path image | grep -o '^/var/tmp/modlab-[^/]*')"
}
