# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Runs in a guest. Replaces its modules and firmware with the tar archive on standard input, loads
# some of the modules, and prints what is loaded.
rm -r /modules /lib/modules /lib/firmware
tar -C / -x
insmod "$(find /lib/modules -name 'hello.ko*')"
rmmod hello
modprobe demo_consumer
modprobe demo-nickname
modprobe demo_firmware
cut -d ' ' -f 1 /proc/modules
dmesg | grep -o 'Greetings from'
