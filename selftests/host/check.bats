# SPDX-License-Identifier: GPL-2.0
# `modlab check`, from the command line to its findings.

load lib/common

FAULTY=$TOP/modules/faulty
DEMO=$TOP/modules/demo
CASES=$DATA/check
DEBUG=(--kernel lab --profile debug)
LATEST=(--kernel distro:latest)

# check STATUS ARG...: runs `modlab check`, which must end with STATUS, and writes report.json.
check() {
	run "-$1" --separate-stderr modlab check --format json "${@:2}"
	refute_shows "cannot follow"
	echo "$output" >report.json
	assert [ "$(report '.modules | length')" -gt 0 ]
}

# report FILTER: prints a part of the last report.
report() {
	jq -r "$1" report.json
}

# finding FIELD: prints a field of the first module's first finding.
finding() {
	report ".modules[0].findings[0].$1"
}

# assert_findings N IDS: module number N has exactly the findings IDS, which may be empty.
assert_findings() {
	[[ $(report "[.modules[$1].findings[].id] | join(\" \")") == "$2" ]] ||
		fail "expected the findings '$2' in $(report ".modules[$1]")"
}

# assert_finds ID TEXT ARG...: the only finding is ID, and its message or evidence contains TEXT.
assert_finds() {
	check 1 "${@:3}"
	assert_findings 0 "$1"
	assert [ -n "$(finding fix)" ]
	output=$(finding message && finding evidence) assert_shows "$2"
}

# assert_no_findings STATUS ARG...: every module has this status in the report, and no finding.
assert_no_findings() {
	check 0 "${@:2}"
	assert_equal "$(report '[.modules[] | .status, .findings[].id] | unique[]')" "$1"
}

# Prints the longest id of a finding with which the name of the faulty module $1 starts.
id_in_name() {
	grep -oP '^KIND\(\w+, "\K[^"]+' "$TOP/scripts/tools/check/bug_table.h" | sort |
		awk -v name="${1//_/-}" 'index(name, "faulty-" $0) == 1 { id = $0 } END { print id ? id : "?" }'
}

# assert_faulty ARG...: each module has one finding, which is the one that it is named after.
assert_faulty() {
	local name number=0

	check 1 "$@"
	for name in $(report '.modules[].name'); do
		assert_findings $((number++)) "$(id_in_name "$name")"
	done
}

# Each finding in the last report points to a line of its module in modules/faulty.
assert_locations() {
	local name location

	while read -r name location; do
		output=$location assert_shows "/modules/faulty/$name.c:"
	done < <(report '.modules[] | "\(.name) \(.findings[0].location)"')
}

# Two demo modules show a bug on purpose. The others must have no finding.
assert_demo_modules() {
	local -A expected=([demo_permanent]=no-exit [demo_unwind]=init-fails)
	local name number=0

	check 1 "$@" "$DEMO"
	for name in $(report '.modules[].name'); do
		assert_findings $((number++)) "${expected[$name]-}"
	done
}

@test "a leak and a timer that is left behind are found, with their source lines" {
	assert_faulty "$FAULTY"/faulty_{memory_leak,left_timer}.c
	assert_locations
}

@test "a thread that is left behind, a missing exit and a missing owner are found" {
	needs_full_check
	assert_faulty "$FAULTY"/faulty_{left_thread,no_exit,unloads_while_open}.c
	assert_locations
}

@test "a crash is located at its line, under the path that the user gave" {
	mkdir 'my lab'
	cp "$FAULTY/faulty_init_crashes.c" 'my lab'
	check 1 'my lab/faulty_init_crashes.c'
	assert_findings 0 init-crashes
	assert_equal "$(finding location)" "$(grep -Hn Bug: 'my lab'/*.c | cut -d: -f1,2)"
}

@test "a crash at a user address gets the advice to use copy_to_user()" {
	needs_full_check
	check 1 "$FAULTY/faulty_crashes_in_use_memcpy.c"
	assert_findings 0 crashes-in-use
	output=$(finding fix) assert_shows "never with memcpy()"
}

@test "a refused unload names the process that has the device open" {
	needs_full_check
	printf 'sleep 1000 </dev/demo_misc >/dev/null 2>&1 &\r\nsleep 0.2\r\n' >hold.sh
	assert_finds held-open "/dev/demo_misc is open in process" --script hold.sh "$DEMO/demo_misc.c"
}

@test "a refused unload names the module that depends on this one" {
	needs_full_check
	echo 'modprobe demo_consumer' >hold.sh
	assert_finds held-by-module demo_consumer \
		--script hold.sh -m "$DEMO/demo_consumer.c" "$DEMO/demo_provider.c"
}

@test "a refused unload names the function that leaked a reference" {
	needs_full_check
	assert_finds leaked-reference "1 taken by faulty_open()" "$FAULTY/faulty_leaked_reference.c"
}

@test "a refused load names the bad parameter" {
	needs_full_check
	assert_finds load-refused count --params count=many "$DEMO/demo_params.c"
}

@test "one of the kernel's own modules has no findings" {
	needs_full_check
	assert_no_findings clean loop
}

@test "a bad submission does not affect the others in its class" {
	needs_full_check
	mkdir 1 '2 <b>' 3 4
	echo 'obj-m += a.o' | tee {1,'2 <b>',4}/Makefile
	cp "$FAULTY/faulty_exit_crashes.c" 1/a.c
	echo '#error not finished' >'2 <b>/a.c'
	touch 3/essay.txt
	cp "$DEMO/hello.c" 4/a.c

	check 1 1/ '2 <b>/' 3/ 4/
	assert_equal "$(report '.modules | length')" 4
	assert_findings 0 exit-crashes
	assert_findings 1 build-failed
	assert_findings 2 build-failed
	assert_findings 3 ""
	assert_equal "$(report '.modules[1].findings[0].location')" '2 <b>/a.c:1'
}

@test "the message of a failed build includes the error from modpost" {
	needs_full_check
	grep -v MODULE_LICENSE "$FAULTY/faulty_no_exit.c" >unlicensed.c
	check 1 unlicensed.c
	assert_findings 0 build-failed
	output=$(finding message) assert_shows "does not build" "missing MODULE_LICENSE()"
}

@test "a compiler warning is shown only for its own module, also from the cache" {
	needs_full_check
	mkdir two
	echo 'obj-m := quiet.o noisy.o' >two/Kbuild
	tee two/{quiet,noisy}.c <"$FAULTY/faulty_init_fails.c" >/dev/null
	echo '#warning unfinished' >>two/noisy.c
	for _ in built cached; do
		check 1 two
		assert_equal "$(report '.modules[] | select(.build_log // "" | test("unfinished")).name')" noisy
	done
}

@test "each format shows the findings, and escapes the names of files" {
	mkdir '<b>&' other
	touch {'<b>&',other}/notes
	run -1 modlab check --format html '<b>&/' other/
	assert_shows '<h2>&lt;b&gt;&amp;/' '>build-failed</b>' '<b>Fix:</b>'
	run -1 modlab check --format junit '<b>&/' other/
	assert_shows ' type="build-failed">' '    fix: '
	run -1 modlab check '<b>&/' other/
	assert_shows '  build-failed: ' '    fix: ' '0 clean, 2 with findings'
}

@test "what a failed init leaves behind is found" {
	needs_full_check
	assert_no_findings not-exercised --params fail=1 "$CASES/steps.c"
	assert_finds left-proc-entry /proc/steps --params fail=2 "$CASES/steps.c"
	assert_finds exit-crashes kobject_uevent --params fail=3 "$CASES/steps.c"
}

@test "a script may unload and reload the module" {
	# shellcheck disable=SC2016 # The guest's shell expands these.
	echo 'rmmod $MODULE && insmod $MODULE_FILE && rmmod $MODULE' >test.sh
	assert_no_findings clean --script test.sh "$DEMO/hello.c"
}

@test "a script runs with the interpreter and the options of its #! line" {
	needs_full_check
	printf '%s\r\n' '#!/usr/bin/sh -e' 'echo first' false 'echo last' >strict.sh
	assert_finds script-fails first --script strict.sh "$DEMO/hello.c"

	printf '%s\n' '#!/usr/bin/env python3' 'print(1)' >test.py
	run -2 --separate-stderr modlab check --script test.py "$DEMO/hello.c"
	assert_stderr_shows python3
}

@test "a module whose hardware is absent is not exercised" {
	needs_full_check
	assert_no_findings not-exercised "$CASES/absent.c"
	output=$(report '.modules[0].not_exercised') assert_shows EPROBE_DEFER
	assert_no_findings not-exercised --params search=1 "$CASES/absent.c"
}

@test "a module that does not take the device that it was given has a finding" {
	needs_full_check
	assert_faulty --device edu "$CASES"/faulty_{probe_fails,no_match}.c
	assert_finds no-match pci_get_device --device edu --params search=1 "$CASES/absent.c"
}

@test "the watcher is told the type that really_probe() has in the kernel's BTF" {
	echo 'cat /sys/module/modlab_watch/parameters/really_probe_type; false' >test.sh
	assert_finds script-fails 'int(device*,device_driver*)' --script test.sh "$DEMO/hello.c"
}

@test "the watcher does not hook really_probe() if its type has changed" {
	needs_full_check
	run -0 modlab run -m "$TOP/modules/watch" -- sh -c \
		'insmod modlab_watch.ko "really_probe_type=int(device*)" && cat /proc/modlab_watch'
	assert_line $'unhooked\treally_probe\t91\t0' # EPROTOTYPE
}

@test "a finding has its source line on the newest kernel" {
	needs_full_check
	mkdir lab
	cp "$FAULTY/faulty_init_returns_positive.c" lab/m.c
	check 1 "${LATEST[@]}" lab/m.c
	assert_findings 0 init-returns-positive
	assert_regex "$(finding location)" '^lab/m\.c:'
}

@test "bad usage ends with status 2" {
	echo text >text.ko
	run -2 modlab check
	run -2 modlab check no-such-module.ko
	run -2 modlab check text.ko
	run -2 modlab check --script missing.sh dummy
	run -2 modlab check --script /bin/true "$DEMO/hello.c"
}

@test "every faulty module gets its finding" {
	slow
	assert_faulty --timeout 5 "$FAULTY"
}

@test "every faulty module gets its finding on Linux 6.1" {
	slow
	assert_faulty --kernel distro:6.1 --timeout 5 "$FAULTY"
}

@test "every faulty module gets its finding and its source line on the newest kernel" {
	slow
	assert_faulty "${LATEST[@]}" --timeout 5 "$FAULTY"
	assert_locations
}

@test "kmalloc_nolock() and the newest kernel's treatment of EEXIST are understood" {
	slow
	assert_finds memory-leak "77 bytes from kmalloc_nolock()" "${LATEST[@]}" "$CASES/nolock.c"
	assert_finds init-fails EBUSY "${LATEST[@]}" "$CASES/exists.c"
}

@test "bugs that are harder to see get their findings" {
	slow
	assert_faulty "$CASES/subtle"
}

@test "the demo modules have no unintended findings" {
	slow
	assert_demo_modules
}

@test "50 of the kernel's own modules, which need no hardware, have no findings" {
	slow
	assert_no_findings clean dummy loop brd nbd null_blk zram tun veth bridge bonding 8021q vxlan \
		ipip sit wireguard macvlan team nf_conntrack nf_tables x_tables iptable_filter nf_nat \
		sch_htb cls_u32 tcp_bbr pktgen can vcan tipc ppp_generic af_key vsock ext4 xfs btrfs \
		vfat overlay cuse binfmt_misc nfs dm_crypt raid1 scsi_debug uinput uhid softdog \
		snd_dummy cfg80211 bluetooth mtdram
}

@test "five of Debian's DKMS packages have no findings" {
	slow
	apt-get download {acpi-call,dm-writeboost,nat-rtsp,v4l2loopback,vpoll}-dkms
	for deb in *.deb; do
		dpkg-deb -x "$deb" .
	done
	# The packages are written for Debian 12's own kernel.
	assert_no_findings clean --kernel distro:6.1 usr/src/*
}

@test "a script can use the device that was given" {
	slow
	assert_no_findings not-exercised "$DEMO/demo_edu.c"
	assert_finds script-fails "got 120" --device edu --script "$CASES/factorial.sh" "$DEMO/demo_edu.c"
}

# With a quarter of a CPU, the one second of work in slow.c takes longer than the time limit.
@test "a busy host does not cause a false report of a hang" {
	local cpu loops=()

	slow
	modlab check --timeout 2 "$CASES/slow.c"
	cpu=$(taskset -pc $$ | grep -o '[0-9]*$')
	for _ in 1 2 3; do
		timeout 100 taskset -c "$cpu" sha256sum /dev/zero 3>&- &
		loops+=($!)
	done
	run taskset -c "$cpu" "$MODLAB" check --timeout 2 "$CASES/slow.c"
	kill "${loops[@]}" || true # They may have reached their time limit.
	assert_success
	assert_shows "1 not exercised"
}

@test "the watcher works on a kernel with CFI" {
	slow
	needs_kernel_build
	assert_faulty --profile cfi "$FAULTY/faulty_left_timer.c"
}

@test "debug kernel: every faulty module gets its finding" {
	slow
	needs_kernel_build
	assert_faulty "${DEBUG[@]}" --timeout 15 "$FAULTY"
}

@test "debug kernel: bugs in the error paths of init are found" {
	slow
	needs_kernel_build
	assert_faulty "${DEBUG[@]}" "$CASES/debug"
}

@test "debug kernel: the demo modules have no unintended findings" {
	slow
	needs_kernel_build
	assert_demo_modules "${DEBUG[@]}"
}

# The object is lost in one load only, so the watcher alone cannot tell it from a cache.
@test "debug kernel: kmemleak finds an object that a script made the module lose" {
	slow
	needs_kernel_build
	echo 'echo >/sys/module/lost/parameters/lose' >test.sh
	assert_finds memory-leak mempool_create "${DEBUG[@]}" --script test.sh "$CASES/lost.c"
}

# Enabling a PCI device can take this long on the debug kernel.
@test "debug kernel: an init that takes 16 seconds is not reported as a hang" {
	slow
	needs_kernel_build
	assert_no_findings not-exercised "${DEBUG[@]}" --params nap=16 "$CASES/slow.c"
}

@test "debug kernel: a leak is attributed to the caller of an allocator that was not inlined" {
	slow
	needs_kernel_build
	assert_finds memory-leak "11 bytes from kzalloc() in case_init()" "${DEBUG[@]}" "$CASES/wrapped.c"
}
