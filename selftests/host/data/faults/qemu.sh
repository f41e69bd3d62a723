#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Stands in for QEMU in faults.bats. It logs its arguments and runs the real QEMU. Files in the
# test's folder make it misbehave. The test puts its own values into the next two lines.
folder=@FOLDER@
qemu=@QEMU@

echo "$*" >>"$folder/qemu.log"

# With "KVM", start an emulated machine that never runs.
if [[ $* == *'-accel kvm'* ]]; then
	set -- "${@/#kvm/tcg}"
	set -- "${@/#host/qemu64}" -S
fi

# Make the kernel believe that its TSC runs at 180 MHz.
if [[ -e $folder/fast-clock-always ]] || rm "$folder/fast-clock-once" 2>/dev/null; then
	set -- "${@/tsc=reliable/tsc=reliable tsc_early_khz=180705}"
fi

# Once the test has opened the FIFO "go", send its frame to modlab as if the guest had sent it.
if [[ -e $folder/frame && $* =~ id=link,fd=([0-9]+) ]]; then
	timeout 60 cat "$folder"/{go,frame} >&"${BASH_REMATCH[1]}" &
fi

exec "$qemu" "$@"
