#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Times modlab beside its baselines, for the areas named or all in scripts/dev/bench, and leaves the
# figures in build/bench: AREA.tsv, table.md and chart.svg. It wants an otherwise idle machine.
set -eu

TOP=$(realpath "$(dirname "$0")/../..")
MODLAB=$TOP/build/modlab
results=$TOP/build/bench
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export TOP MODLAB WORK

# The median of $RUNS runs, in seconds, with $PREPARE run before each.
seconds() {
	hyperfine --shell bash --runs "${RUNS:-5}" --prepare "${PREPARE:-:}" --command-name it \
		--export-csv "$scratch/times" "$1" </dev/null &>"$scratch/said" ||
		{ cat "$scratch/said" >&2 && return 1; }
	awk -F , 'NR == 2 { print $4 }' "$scratch/times"
}

# Runs a command once, and prints its seconds and the peak megabytes of its largest process.
run_once() {
	bash -c "${PREPARE:-:}" &>/dev/null
	command time -f '%e %M' -o "$scratch/peak" bash -c "$1" </dev/null &>"$scratch/said" ||
		{ echo "bench: this failed: $1" >&2 && tail "$scratch/said" >&2 && return 1; }
	awk '{ print $1, $2 / 1024 }' "$scratch/peak"
}

# measure LABEL COMMAND [plain-boot | BASELINE-LABEL BASELINE-COMMAND] [TARGET]
# TARGET is the least that the baseline's time divided by ours should be. With ONCE set, the first
# run is the one that counts. BOOTS is how many plain boots the job would take.
measure() {
	local label=$1 command=$2 baseline=${3-} figures time memory baseline_time='' target=''

	# The first run fills the cache, and so may boot a kernel or build a module.
	[[ ${ONCE-} ]] || run_once "$command" >/dev/null
	figures=$(run_once "$command")
	read -r time memory <<<"$figures"
	[[ ${ONCE-} ]] || time=$(seconds "$command")
	if [[ $baseline == plain-boot ]]; then
		baseline="${BOOTS:+$BOOTS × }plain boot" target=${4-}
		baseline_time=$(bc <<<"${BOOTS:-1} * $plain_boot")
	elif [[ $baseline ]]; then
		run_once "$4" >/dev/null
		baseline_time=$(seconds "$4") target=${5-}
	fi
	printf '%s\t%s\t%s\t%s\t%s\t%s\n' "$label" "$time" "$memory" "$baseline" "$baseline_time" \
		"$target" | tee -a "$results/$area.tsv" | awk -f "$TOP/scripts/dev/bench/table.awk"
}

# plain_boot_command ARCH BUSYBOX QEMU...: prints a command that does what one would without
# modlab, with the packaged kernel as it comes: boot, insmod, dmesg, rmmod, power off.
plain_boot_command() {
	local arch=$1 root=$scratch/root-$1

	install -D "$2" "$root/busybox"
	"$MODLAB" run --arch "$arch" -- cat hello.ko </dev/null >"$root/hello.ko"
	cat >"$root/init" <<-'EOF'
		#!/busybox sh
		/busybox insmod hello.ko && /busybox dmesg | /busybox tail -1 && /busybox rmmod hello
		/busybox poweroff -f
	EOF
	chmod +x "$root/init"
	(cd "$root" && find . | cpio -o -H newc --quiet) >"$root.cpio"
	printf '%q ' "${@:3}" -m 512 -nic none -display none -serial stdio -no-reboot \
		-kernel "$("$MODLAB" kernel path image --arch "$arch")" -initrd "$root.cpio" \
		-append 'console=ttyS0 console=ttyAMA0 quiet panic=-1'
	echo "| grep 'Hello, world'"
}

mkdir -p "$results"
plain_boot=$(seconds "$(plain_boot_command x86_64 "$(command -v busybox)" qemu-system-x86_64)")
(($#)) || mapfile -t areas < <(basename -s .sh "$TOP"/scripts/dev/bench/*.sh)
for area in "${areas[@]}" "$@"; do
	WORK=$scratch/$area
	mkdir "$WORK"
	cd "$WORK"
	: >"$results/$area.tsv"
	# shellcheck source=/dev/null
	(source "$TOP/scripts/dev/bench/$area.sh")
done
awk -v heading=1 -f "$TOP/scripts/dev/bench/table.awk" "$results"/*.tsv >"$results/table.md"
awk -f "$TOP/scripts/dev/bench/chart.awk" "$results"/*.tsv >"$results/chart.svg"
