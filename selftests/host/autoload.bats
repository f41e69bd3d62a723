# SPDX-License-Identifier: GPL-2.0
# The output and the usage errors of `modlab autoload --device`, and the guest's plug command.
# autoload_test.c has a scenario for each bus and each diagnosis.

load lib/common

# refuses MESSAGE ARGUMENT...: `modlab autoload` reports a usage error that contains MESSAGE.
refuses() {
	run -2 --separate-stderr modlab autoload "${@:2}"
	assert_stderr_shows "$1"
}

@test "the text shows the fields of the modalias, and the driver" {
	run -0 modlab autoload --device edu
	assert_line --regexp '^ +subsystem vendor +00001AF4$'
	assert_line --regexp '^bound: .* got the driver demo_edu, of the module demo_edu$'
}

@test "the HTML page escapes its text, and its diagram can be cut out as an SVG file" {
	printf 'options demo_i2c a=<script>\xff%0200d\n' 0 >o.conf
	modlab autoload --device lab-i2c --modprobe-conf o.conf --format html >page.html
	run -0 sed -n '/^<svg/,/^<\/svg>/p' page.html
	assert_shows '<svg xmlns=' "plug: lab-i2c" 'class="arrow"' "a=&lt;script&gt;" "bind: " '</svg>'
	refute_output --regexp '0{81}'
	run -1 grep '<script' page.html
}

@test "settings from a pipe reach every guest of a trace" {
	needs_full_check
	# The cache has no list of modules for a new name, so this trace needs two guests.
	run -1 modlab autoload --device "lab-platform,name=x$RANDOM" \
		--modprobe-conf <(echo 'alias platform:x* dummy')
	assert_shows "not-matched: dummy was loaded"
}

@test "a wrong option is a usage error" {
	refuses "is not a device" --device ,
	refuses "The nearest is udev." --device edu --with udevd
	refuses "The nearest is replay." --device edu --skip reply
	refuses "The nearest is --coldplug" --device edu --coldplg
	refuses "cannot read the firmware absent" --device edu --firmware absent
	refuses "Add --with udev" --device edu --with mdev --udev-rules x
	refuses "either --device or --modalias" --device edu --modalias pci:v
}

@test "a wrong lab device is a usage error" {
	refuses "The nearest is name." --device lab-spi,nmae=x
	refuses "1 to 19 characters" --device lab-i2c,name=longer-than-the-bus-allows
	refuses "no device tree" --device lab-of
}

@test "a device that QEMU or the kernel refuses is a usage error" {
	needs_full_check
	refuses "The nearest is edu." --device eud
	refuses "The nearest is lab-i2c." --device lab-i3c
	refuses "The nearest is dma_mask." --device edu,dma_msk=1
	refuses "cannot plug edu" --device edu,dma_mask=lots
	refuses "Try a shorter name." --kernel distro:6.1 \
		--device lab-auxiliary,name=longer_than_older_kernels.allow_it
}

@test "a guest cannot plug a device that reaches the host" {
	echo private >rom
	run -0 modlab run -- sh -c "$(<"$DATA/autoload/refused-requests.sh")" sh "$PWD/rom"
	assert_shows "cannot ask for the device 'loader'" "cannot ask for the property 'romfile'" \
		"cannot ask for the property 'drive'" "cannot ask for the property 'netdev'" \
		"cannot plug edu" "link-bus is not plugged" "../link-bus is not plugged" "usage: plug"
	refute_shows "was accepted" "has changed"
}

@test "a second device of one type is numbered, and an id can be used again" {
	needs_full_check
	run -2 modlab run -- sh -ec 'plug pci-testdev; plug pci-testdev; unplug pci-testdev-2
		unplug pci-testdev; plug pci-testdev; unplug pci-testdev; unplug pci-testdev'
	assert_equal "$(grep -c '^unplugged pci-testdev$' <<<"$output")" 2
	assert_line "plugged pci-testdev-2"
	assert_line "unplugged pci-testdev-2"
	assert_line "pci-testdev is not plugged"
}

@test "run --with udev has kmod, and applies the user's rules" {
	needs_full_check
	echo 'KERNEL=="demo_misc", SYMLINK+="mine", MODE="0604", GROUP="dialout"' >my.rules
	run -0 modlab run --with udev --udev-rules my.rules -- \
		sh -c 'modprobe --version && settle modprobe demo_misc && stat -Lc %a:%G /dev/mine'
	assert_shows "kmod version"
	assert_line 604:dialout
}

@test "a time-out outside a driver is not a diagnosis" {
	needs_full_check
	echo 'SUBSYSTEM=="pci", PROGRAM=="/bin/sleep 100"' >10-slow.rules
	run -124 --separate-stderr modlab autoload --device edu --udev-rules 10-slow.rules --timeout 2
	assert_stderr_shows "Raise --timeout"
}

@test "the device manager's debug messages go to the log and not to the console" {
	needs_full_check
	run -0 modlab run --with mdev --console console -- \
		sh -c 'listen stop && listen trace && plug edu && dmesg'
	assert_shows "mdev: running: modprobe"
	run -1 grep mdev: console
}
