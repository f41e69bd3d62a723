#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Runs in a guest, and makes requests that the host must refuse. $1 is a file on the host.

ask() {
	if ask-host "$@" 2>&1; then
		echo "$* was accepted"
	fi
}

before=$(ls /sys/bus/pci/devices)
ask plug "loader,file=$1"
ask plug "edu,romfile=$1"
ask plug usb-storage,drive=x
ask plug e1000,netdev=x
ask plug "edu,id=a,,romfile=$1"
ask unplug link-bus
ask unplug ../link-bus
ask quit
[ "$(ls /sys/bus/pci/devices)" = "$before" ] || echo "the list of PCI devices has changed"
