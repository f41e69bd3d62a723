# SPDX-License-Identifier: GPL-2.0
# `modlab autoload --modalias` on the files and lines that people really give it.

load lib/common

RNG=virtio:d00000004v00001AF4
BOM='\xef\xbb\xbf'

ask() {
	modlab autoload --modalias "$@"
}

# ask_with TEXT: looks up $RNG with a file of modprobe.d that has TEXT, with its escapes expanded.
ask_with() {
	printf %b "$1" >my.conf
	ask $RNG --modprobe-conf my.conf
}

@test "standard input may hold several requests and blank lines" {
	run -0 ask - <<<"E: MODALIAS=$RNG"$'\r\n\n  fs-ext4 '
	assert_line "  device type  00000004"
	assert_line "module: virtio_rng"
	assert_line "module: ext4"
}

@test "the other lines of a uevent are ignored" {
	printf 'P: /devices/a\rE: SUBSYSTEM=virtio\rDRIVER=none\nMODALIAS=fs-mine\r' >uevent
	printf '# A comment.\nalias fs-mine dummy' >my.conf
	run -0 ask - --modprobe-conf my.conf <uevent
	assert_line "  /etc/modprobe.d/my.conf:2: alias fs-mine dummy"
	refute_shows DRIVER
}

@test "an empty modalias is a usage error" {
	run -2 ask " "
	assert_shows "the modalias is empty"
}

@test "an ID that differs in one digit is shown as a hint" {
	run -1 ask pci:v00001B36d00000101sv00001AF4sd00001100bc03sc00i00 --format json
	assert_shows '"no-driver"' '"details"' "qxl has device 00000100" '"fix"'
}

@test "the same name on another bus is recognised" {
	run -1 ask spi:24c512
	assert_shows bus-prefix
}

@test "with -m, only that module counts" {
	run -1 ask $RNG -m virtio_net
	assert_shows id-mismatch
}

@test "a line after a byte order mark is ignored, and the user is told" {
	run -0 ask_with "${BOM}blacklist virtio_rng\n"
	assert_shows "module: virtio_rng" config-ignored BOM my.conf:1
}

@test "a carriage return is part of the module's name" {
	run -0 ask_with '\r\nblacklist virtio_rng\r\n'
	assert_shows "module: virtio_rng" "carriage return" my.conf:2
}

@test "oddities that do no harm are not reported" {
	run -0 ask_with "$BOM"'# a\r\n\r\n  # b\noptions a b=1\r\nblacklist c # d'
	refute_shows config-ignored
}

@test "other lines that have no effect are reported" {
	run -0 ask_with 'blaclist a\nblacklist a b\nblacklist a.ko\n# c \\\nblacklist d\n'
	assert_shows "The nearest is blacklist" "only the first" "without a folder or .ko" \
		"ends in a backslash"
}

@test "a file needs .conf, and a pipe does not" {
	echo blacklist virtio_rng >mine
	run -0 ask $RNG --modprobe-conf mine
	assert_shows "module: virtio_rng" "does not end in .conf" mine.conf
	run -1 ask $RNG --modprobe-conf <(cat mine)
	assert_shows blacklisted
	refute_shows config-ignored "module: "
}

@test "run gives the guest the file as it is, with a note" {
	printf 'blacklist hello\r\n' >my.conf
	run -0 --separate-stderr modlab run --modprobe-conf my.conf -- wc -c /etc/modprobe.d/my.conf
	assert_output "17 /etc/modprobe.d/my.conf"
	assert_stderr_shows my.conf:1 "carriage return"
}

@test "kmod does not treat a dash in modprobe.blacklist= as an underscore" {
	run -0 ask $RNG --append modprobe.blacklist=virtio-rng
	assert_shows "module: virtio_rng" "with underscores"
	run -1 ask $RNG --append modprobe.blacklist=virtio_rng
}

@test "a match that would not load is passed over" {
	run -0 ask_with 'alias virtio:* off\nalias virtio:* dummy\n'
	assert_shows "module: dummy" "passed over: " my.conf:1
}

@test "an install line may load the module itself" {
	run -0 ask_with 'install virtio-rng modprobe dummy; modprobe -i virtio-rng'
	assert_shows "module: virtio_rng" "my.conf:1: install"
	run -1 ask_with 'install virtio_rng modprobe --ignore-install dummy'
	assert_shows install-line
}

@test "a symbol finds the module that exports it" {
	run -0 ask symbol:hid_open_report
	assert_line "module: hid"
}

@test "other text is not called a modalias" {
	local -A cures=(
		[helo]=uevent
		["two words"]=uevent
		[0bda:8153]="whole line"
		[usb:v0bdap8153]="The form is usb:v????p"
		["00:02.0 VGA compatible controller: Acme"]="lspci -nn"
	)

	for text in "${!cures[@]}"; do
		run -2 ask "$text"
		assert_shows "'$text' is not a modalias" "${cures[$text]}"
	done
}

@test "a modalias need not have a module" {
	run -1 ask fs-nothing --modalias 'platform:A B' --modalias MODALIAS=odd
	assert_shows no-driver no-driver no-driver
}

@test "a line of lsusb names the drivers that match its IDs" {
	run -0 ask - <<<$'Bus 002 Device 003: ID 0bda:8153 Realtek RTL8153\r'
	assert_shows "usb:v0BDAp8153d????" "module: r8152" \
		"maybe: cdc_ether, if its interface class is 02" "not known from this line"
}

@test "a line of lsusb cannot tell that there is no driver" {
	run -2 ask 'Bus 001 Device 002: ID 0627:0001 Adomax QEMU Tablet'
	assert_shows undecided "/sys/bus/usb/devices/*/modalias"
	refute_shows no-driver "module: "
}

@test "a line of lspci gives the class too" {
	run -0 ask '00:03.0 Ethernet controller [0200]: Intel [82540EM] [8086:100e] (rev 03)'
	assert_shows "bc02sc00i??" "module: e1000"
	run -2 ask '0000:00:03.0 0108: 144d:0001'
	assert_shows "maybe: nvme, if its programming interface is 02"
}

@test "lspci -nnv gives the whole modalias" {
	printf '%b\n' '01:00.0 Disk [0108]: Acme [144d:0001] (prog-if 02 [NVM Express])' \
		'\tSubsystem: Acme [144d:a801]' '\tKernel driver in use: nvme' >lines
	run -0 ask - <lines
	assert_shows pci:v0000144Dd00000001sv0000144Dsd0000A801bc01sc08i02 "module: nvme"
	refute_shows "not known"
}
