#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Installs the missing host packages: those for using and testing modlab, and those of each group
# named. With --list, prints Debian's names for just the groups named.
set -euo pipefail

# A name of "-" means that another row covers it; commas join several.
packages() {
	cat <<-EOF
		# group	Debian	Fedora	Arch
		run	gcc	gcc	gcc
		run	make	make	make
		run	libc6-dev	glibc-static	glibc
		run	binutils	binutils	binutils
		run	busybox-static	busybox	busybox
		run	kmod	kmod	kmod
		run	pahole	dwarves	pahole
		run	bubblewrap	bubblewrap	bubblewrap
		run	xz-utils	xz	xz
		run	flex	flex	flex
		run	bison	bison	bison
		run	bc	bc	bc
		run	perl	perl	perl
		run	openssl	openssl	openssl
		run	zstd	zstd	zstd
		run	libelf-dev	elfutils-libelf-devel	libelf
		run	libssl-dev	openssl-devel	-
		run	patch	patch	patch
		run	patchelf	-	-
		build	cmark	cmark	-
		build	dpkg-dev	-	-
		build	pkgconf	pkgconf-pkg-config	pkgconf
		build	libglib2.0-dev	glib2-devel	glib2
		build	libarchive-dev	libarchive-devel	libarchive
		build	libcmark-dev	cmark-devel	cmark
		build	libjansson-dev	jansson-devel	jansson
		build	libkmod-dev	kmod-devel	-
		build	liblzma-dev	xz-devel	-
		build	libzstd-dev	libzstd-devel	-
		build	zlib1g-dev	zlib-devel	zlib
		test	clang-22	clang	clang
		test	gdb	gdb	gdb
		test	gpg,gpg-agent,apt-utils	-	-
		test	bats,bats-assert,bats-support	bats	bats,bats-assert,bats-support
		test	git	git	git
		test	jq	jq	jq
		test	rsync	rsync	rsync
		test	cpio	cpio	cpio
		test	hyperfine	hyperfine	hyperfine
		test	time	time	time
		test	-	libasan,libubsan	-
		x86_64	qemu-system-x86	qemu-system-x86-core	qemu-system-x86
		arm64	qemu-system-arm	qemu-system-aarch64-core	qemu-system-aarch64
		arm64	device-tree-compiler	dtc	dtc
		cross-x86_64	gcc-x86-64-linux-gnu	gcc-x86_64-linux-gnu	-
		cross-arm64	gcc-aarch64-linux-gnu	gcc-aarch64-linux-gnu	aarch64-linux-gnu-gcc
		cfi	clang-22,lld-22,llvm-22	clang,lld,llvm	clang,lld,llvm
		fuzz	libclang-rt-22-dev	compiler-rt	compiler-rt
		lint	clang-format-22,clang-tidy-22	clang-tools-extra	clang
		lint	shellcheck	ShellCheck	shellcheck
		lint	sparse	sparse	sparse
		lint	universal-ctags	ctags	ctags
	EOF
}

# names COLUMN GROUP...
names() {
	packages | awk -F '\t' -v column="$1" -v groups=" ${*:2} " \
		'index(groups, " " $1 " ") && $column != "-" { gsub(",", "\n", $column); print $column }'
}

have() {
	command -v "$1" >/dev/null
}

if [[ ${1-} == --list ]]; then
	names 2 "${@:2}"
	exit
fi

host=$(uname -m | sed s/aarch64/arm64/)
groups=(run build test "$host")
for group; do
	if [[ -z $(names 2 "$group") ]]; then
		echo "setup: there are no packages for '$group'; ARCH takes x86_64 or arm64" >&2
		exit 2
	fi
	[[ $group == "$host" ]] || groups+=("$group" "cross-$group")
done

if have apt-get; then
	column=2
	installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]; }
	install=(apt-get install -y -qq --no-install-recommends)
elif have dnf; then
	column=3
	installed() { rpm -q --whatprovides "$1" &>/dev/null; }
	install=(dnf install -y)
elif have pacman; then
	column=4
	installed() { pacman -Q "$1" &>/dev/null; }
	install=(pacman -S --needed --noconfirm)
else
	echo "setup: found none of apt-get, dnf and pacman. Install what Debian calls:" >&2
	names 2 "${groups[@]}" | paste -sd ' ' >&2
	exit 125
fi

missing=()
for name in $(names "$column" "${groups[@]}"); do
	installed "$name" || missing+=("$name")
done
((${#missing[@]})) || exit 0

give_up() {
	printf 'setup: %s. Run this as root, then try again:\n\n  %s\n\n' "$1" \
		"${install[*]} ${missing[*]}" >&2
	exit 125
}

as_root=(env DEBIAN_FRONTEND=noninteractive)
if (($(id -u))); then
	have sudo || give_up "packages are missing, and there is no sudo"
	as_root=(sudo "${as_root[@]}")
fi
echo "setup: installing ${missing[*]}" >&2
if have apt-get; then
	# One unreachable source need not keep the packages from the others.
	"${as_root[@]}" apt-get update -qq || true
fi
"${as_root[@]}" "${install[@]}" "${missing[@]}" || give_up "the packages could not be installed"
