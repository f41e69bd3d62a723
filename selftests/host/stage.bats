# SPDX-License-Identifier: GPL-2.0
# modprobe in a guest finds the user's module in any form, and finds all that the module needs.

load lib/common

setup_file() {
	modlab run -- cat hello.ko >"$BATS_FILE_TMPDIR/hello.ko"
}

# copy_hello FILE [WORD]: writes hello.ko to FILE. WORD, of seven letters, replaces its "Goodbye".
copy_hello() {
	sed "s/Goodbye/${2:-Goodbye}/" "$BATS_FILE_TMPDIR/hello.ko" >"$1"
}

# busybox cannot unpack zstd, offers xz to the kernel as it is, and Debian's kmod lacks gzip.
assert_loads_packed_by() {
	copy_hello 'my hello.ko' Unpackd
	"$1" 'my hello.ko'
	run -0 modlab run -m my*.ko.* -- sh -c 'modprobe hello && rmmod hello && dmesg'
	assert_shows 'Unpackd, world'
	refute_shows 'Invalid ELF'
}

@test "a module that gzip has packed loads" {
	assert_loads_packed_by gzip
}

@test "a module that xz has packed loads" {
	assert_loads_packed_by xz
}

@test "a module that zstd has packed loads" {
	assert_loads_packed_by zstd
}

@test "dependencies and soft dependencies are staged too" {
	run -0 modlab run -m "$DATA/stage/chain" -- \
		sh -c 'modprobe top && modprobe usbhid && dmesg && lsmod'
	assert_shows 'the chain is 3 deep' usb_common
}

@test "a copy of a demo module loads, also under another file name" {
	copy_hello hello.ko
	copy_hello renamed.ko
	run -0 modlab run -m hello.ko -- modprobe hello
	run -0 modlab run -m renamed.ko -- insmod renamed.ko
}

@test "two different modules with one name are refused" {
	copy_hello hello.ko
	copy_hello other.ko Another
	run -2 modlab run -m hello.ko -m other.ko -- true
	assert_shows 'are both module hello'
}

@test "a module that depmod leaves out of its index is an error" {
	# The module must be new, because depmod does not run for one that is in the cache.
	copy_hello hello.ko "$(printf %07x $((SRANDOM >> 4)))"
	mkdir bin
	cat >bin/depmod <<-'EOF'
		#!/bin/sh
		: >"$4/lib/modules/$5/modules.dep"
	EOF
	chmod +x bin/depmod
	PATH=$PWD/bin:$PATH run -125 modlab run -m hello.ko -- true
	assert_shows 'out of its index'
}
