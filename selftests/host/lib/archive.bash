# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For the tests of kernels: a cache and an apt of their own, made-up packages, and a toy kernel.

export TOY=$DATA/kernel/toy
NATIVE=$(dpkg --print-architecture)
FOREIGN=$([ "$NATIVE" = amd64 ] && echo arm64 || echo amd64)
export FOREIGN

setup() {
	common_setup
	HERE=$PWD
	unset LLVM CROSS_COMPILE KCFLAGS MODLAB_CACHE_LIMIT
	export XDG_CACHE_HOME=$HERE/cache APT_CONFIG=$HERE/apt/conf
	export TOY_LOG=$HERE/compiled TOY_GATE=$HERE/gate
	set_up_apt
}

# stub PROGRAM...: from now on these exist, and fail.
stub() {
	mkdir -p bin
	for program; do
		ln -s /bin/false "bin/$program"
	done
	PATH=$HERE/bin:$PATH
}

# image [OPTION]...: prints the content of a kernel's image, building it if need be.
image() {
	local path

	: >"$TOY_LOG"
	path=$(modlab kernel path image "$@") || return
	cat "$path"
}

# assert_compiled OBJECT...: the last `image` compiled exactly these.
assert_compiled() {
	assert_equal "$(sort "$TOY_LOG" | xargs)" "$*"
}

# install_kernel ROOT RELEASE [ARCH]: the files of an installed kernel, laid out as Debian does.
install_kernel() {
	local root=$1 release=$2 arch=${3:-$(uname -m | sed s/aarch64/arm64/)}

	mkdir -p "$root/boot" "$root/lib/modules/$release"
	touch "$root/lib/modules/$release/modules."{order,builtin}
	echo "image of $release" >"$root/boot/vmlinuz-$release"
	{
		echo "CONFIG_${arch^^}=y"
		grep -h ^CONFIG_ "$TOP/qemu/configs/base.config" "$TOP/qemu/configs/$arch.config"
	} >"$root/boot/config-$release"
}

# install_headers ROOT RELEASE: `make -C` in them prints where their common half was found.
install_headers() {
	local headers=$1/usr/src/linux-headers-$2

	mkdir -p "$headers/include/generated" "$headers-common"
	echo "#define UTS_RELEASE \"$2\"" >"$headers/include/generated/utsrelease.h"
	echo "include /usr/src/linux-headers-$2-common/Makefile" >"$headers/Makefile"
	printf 'all:\n\t@echo common half of %s\n' "$2" >"$headers-common/Makefile"
}

# publish NAME VERSION ARCH [DEPENDS]: puts the folder ./NAME, or a token file, in the archive.
publish() {
	local file=$1_$2_$3.deb control

	control=$(printf '%s\n' "Package: $1" "Version: $2" "Architecture: $3" \
		"Maintainer: none" ${4:+"Depends: $4"} "Description: for a test")
	mkdir -p "$1/DEBIAN" "$1/usr/share/$1" archive
	chmod 755 "$1/DEBIAN"
	echo "$2 $3" >"$1/usr/share/$1/token"
	echo "$control" >"$1/DEBIAN/control"
	dpkg-deb -Znone --root-owner-group --build "$1" "archive/$file" >/dev/null
	printf '%s\n' "$control" "Filename: ./$file" "Size: $(stat -c %s "archive/$file")" \
		"SHA256: $(sha256sum <"archive/$file" | cut -c-64)" "" >>archive/Packages
	rm -r "$1"
}

# publish_kernel ABI [ARCH [FLAVOUR]]
publish_kernel() {
	local arch=${2:-$NATIVE}
	local release=$1-${3:-$arch}

	install_kernel "linux-image-$release" "$release" "${arch/amd64/x86_64}"
	publish "linux-image-$release" 1 "$arch"
	install_headers "linux-headers-$release" "$release"
	publish "linux-headers-$release" 1 "$arch" "linux-kbuild-$1 (>= 1), gcc"
	publish "linux-kbuild-$1" 1 "$arch"
}

# sign_with KEY: from now on, release() signs with this key. apt trusts only the key "debian".
sign_with() {
	export GNUPGHOME=$HERE/keys-$1
	mkdir -m 700 "$GNUPGHOME"
	gpg --quiet --batch --passphrase '' --quick-generate-key "$1" ed25519 sign never 2>/dev/null
	gpgconf --kill gpg-agent
	[ "$1" != debian ] || gpg --export >apt/trusted/debian.gpg
}

# release SUITE [ORIGIN]: turns what has been published into a signed suite on the mirror ./mirror.
release() {
	local dists=mirror/dists/$1

	mkdir -p "$dists/main/binary-$NATIVE"
	mv archive/Packages "$dists/main/binary-$NATIVE"
	find archive -name '*.deb' -exec mv -t mirror {} +
	touch archive/Packages
	{
		printf '%s\n' "Origin: ${2:-Debian}" "Label: ${2:-Debian}" "Suite: $1" "Components: main"
		apt-ftparchive release "$dists"
	} >Release
	gpg --quiet --batch --yes --clearsign --output "$dists/InRelease" Release
	gpgconf --kill gpg-agent
}

# use_suite SUITE: makes it the host's only source.
use_suite() {
	echo "deb copy:$HERE/mirror $1 main" >apt/sources.list
	apt_update
}

set_up_apt() {
	mkdir -p apt/lists/partial apt/none apt/cache apt/trusted archive
	touch apt/status archive/Packages
	echo "deb [trusted=yes] copy:$HERE/archive ./" >apt/sources.list
	cat >apt/conf <<-EOF
		Dir::Etc::main "/dev/null";
		Dir::Etc::parts "$HERE/apt/none";
		Dir::Etc::sourcelist "$HERE/apt/sources.list";
		Dir::Etc::sourceparts "$HERE/apt/none";
		Dir::Etc::preferencesparts "$HERE/apt/none";
		Dir::Etc::trustedparts "$HERE/apt/trusted";
		Dir::State::lists "$HERE/apt/lists";
		Dir::State::status "$HERE/apt/status";
		Dir::Cache "$HERE/apt/cache";
		APT::Sandbox::User "$(id -un)";
		Acquire::Retries "0";
	EOF
}

# Has apt read the archive again, even within the same second.
apt_update() {
	find apt/lists -maxdepth 1 -type f -delete
	apt-get -qq update
}
