# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# Compares a warm run on arm64 with a plain boot of the same kernel on the same emulated machine.

if ! command -v qemu-system-aarch64 >/dev/null; then
	echo 'bench: leaving out arm64, which needs `make setup ARCH=arm64`' >&2
	return
fi

export JOB='modprobe hello && dmesg | tail -1 && rmmod hello'
# The module is changed, so that it differs from the hello.ko that the guest has already.
sed 's/Hello, world/Hello, arm64/' "$TOP/modules/demo/hello.c" >hello.c
"$MODLAB" run --arch arm64 -m ./hello.c -- cat /modules/hello.ko </dev/null >hello.ko
"$MODLAB" run --arch arm64 -- cat /bin/busybox </dev/null >busybox

measure "run, warm, arm64" '$MODLAB run --arch arm64 -m hello.ko -- sh -c "$JOB"' \
	"plain boot, arm64" \
	"$(plain_boot_command arm64 busybox qemu-system-aarch64 -machine virt -cpu cortex-a76)"
