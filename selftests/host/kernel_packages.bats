# SPDX-License-Identifier: GPL-2.0
# Packaged kernels, tried on archives and mirrors that the tests make.

load lib/common
load lib/archive

publish_one_kernel() {
	publish_kernel 6.1.0-9
	apt_update
}

forbid_apt() {
	stub apt-get apt-cache apt-config
}

make_in_headers() {
	make -s -C "$(modlab kernel path build "$@")"
}

@test "the newest kernel of the plain flavour that has headers is chosen" {
	publish_kernel 6.1.0-9
	publish_kernel 6.1.0-10
	publish_kernel 6.12.3+deb12
	publish_kernel 6.12.4+deb12 "$NATIVE" "cloud-$NATIVE"
	publish "linux-image-6.12.5+deb12-$NATIVE" 1 "$NATIVE"
	publish "linux-image-6.13.0-1-$NATIVE-unsigned" 1 "$NATIVE"
	apt_update
	run -0 image
	assert_shows "image of 6.12.3+deb12-"
	run -0 image --kernel distro:6.1
	assert_shows "image of 6.1.0-10-"
	run -0 make_in_headers
	assert_shows "common half of 6.12.3"
	assert [ -e "$(modlab kernel path modules)/modules.dep.bin" ]
}

@test "Ubuntu's extra modules are fetched too" {
	local extra=linux-modules-extra-6.8.0-9-generic

	publish_kernel 6.8.0-9 "$NATIVE" generic
	mkdir -p $extra/lib/modules/6.8.0-9-generic/extra-drivers
	publish $extra 1 "$NATIVE"
	apt_update
	assert [ -d "$(modlab kernel path modules)/extra-drivers" ]
}

@test "a cached kernel opens without apt" {
	publish_one_kernel
	image
	forbid_apt
	run -0 image
	assert_output "image of 6.1.0-9-$NATIVE"
}

@test "the size of a download is readable in the C locale" {
	publish_one_kernel
	LC_ALL=C run -0 image
	assert_shows Downloading " MB) into"
	refute_shows "?"
}

@test "an upgrade is followed" {
	publish_one_kernel
	image
	publish_kernel 6.1.0-10
	apt_update
	run -0 image
	assert_shows Downloading "image of 6.1.0-10"
}

@test "an upgrade that cannot be fetched keeps the cached kernel, and is tried once" {
	publish_one_kernel
	image
	publish_kernel 6.1.0-10
	apt_update
	rm -r archive
	run -0 image
	assert_shows "keeping the cached one" "image of 6.1.0-9"
	run -0 image
	refute_shows modlab:
}

@test "a host without package lists keeps none" {
	publish_kernel 6.1.0-9
	before=$(tree_state apt/lists)
	run -0 image
	assert_shows "Fetching the list" "image of 6.1.0-9"
	assert_equal "$(tree_state apt/lists)" "$before"
}

@test "outdated package lists are not relied on" {
	publish_one_kernel
	rm archive/*
	publish_kernel 6.1.0-10
	run -0 image
	assert_shows "Fetching the list" "image of 6.1.0-10"
}

@test "being offline with an empty cache is the host's trouble" {
	publish_one_kernel
	rm archive/*.deb
	run -125 modlab kernel build
	assert_shows "Failed to fetch"
}

@test "a kernel of another architecture gets the host's Kbuild programs" {
	publish_kernel 6.1.0-9
	publish_kernel 6.1.0-9 "$FOREIGN"
	apt_update
	run -0 image --arch "$FOREIGN"
	assert_shows "image of 6.1.0-9-$FOREIGN"
	run -0 cat "$(modlab kernel path build --arch "$FOREIGN")"/../../share/linux-kbuild*/token
	assert_output "1 $NATIVE"
}

# killer PROGRAM COMMAND: makes bin/PROGRAM, which runs COMMAND and then kills its caller.
killer() {
	mkdir bin
	# shellcheck disable=SC2016 # The new script expands $PPID.
	printf '#!/bin/sh\n%s\nkill -KILL $PPID\n' "$2" >"bin/$1"
	chmod +x "bin/$1"
}

@test "a kill during unpacking leaves nothing half made" {
	publish_one_kernel
	killer dpkg-deb "$(command -v dpkg-deb) \"\$@\""
	PATH=$PWD/bin:$PATH run -137 modlab kernel build
	run -0 image
	assert_shows Downloading "image of 6.1.0-9"
	run -0 make_in_headers
	assert_shows "common half"
}

@test "a kill during a download leaves nothing half made" {
	publish_one_kernel
	killer apt-get "case \$* in *download*) echo part >a.deb ;; *) exec $(command -v apt-get) \"\$@\" ;; esac"
	PATH=$PWD/bin:$PATH run -137 modlab kernel build
	run -0 image
	assert_shows "image of 6.1.0-9"
}

@test "a damaged entry is fetched again" {
	publish_one_kernel
	image
	truncate -s 1 cache/modlab/distro/*/boot/vmlinuz*
	run -0 image
	assert_shows Downloading "image of 6.1.0-9"
	truncate -s 5 cache/modlab/{distro/*/.manifest,choice/*/choice}
	run -0 image
	assert_shows Downloading "image of 6.1.0-9"
}

@test "headers work in a cache that was moved" {
	publish_one_kernel
	image
	mv cache moved
	forbid_apt
	XDG_CACHE_HOME=$PWD/moved run -0 make_in_headers
	assert_shows "common half"
}

@test "an unknown series is answered with the known ones" {
	publish_one_kernel
	run -2 modlab kernel build --kernel distro:6.12
	assert_line --partial "no kernel of the series 6.12; it has: 6.1"
}

@test "a profile is refused for a packaged kernel" {
	run -2 modlab kernel build --kernel distro --profile debug
	assert_shows "--profile needs a kernel that modlab builds"
}

@test "without apt the default kernel is the host's, and there is no lab" {
	mkdir bin
	ln -s "$(PATH=$PATH:/sbin command -v depmod)" bin
	run env PATH="$PWD/bin" "$MODLAB" kernel path config --kernel host
	hosts=$output
	run env PATH="$PWD/bin" "$MODLAB" kernel path config --kernel distro
	assert_output "$hosts"
	run -125 env PATH="$PWD/bin" "$MODLAB" kernel build --kernel lab
	assert_shows "apt, which this host lacks"
}

# The host has oldstable. Stable has no backports until a test releases them.
release_suites() {
	sign_with debian
	publish_kernel 6.1.0-9
	release oldstable
	release oldstable-backports
	publish_kernel 6.12.3+deb13
	release stable
	publish_kernel 7.2.1+deb14
	release unstable
	use_suite oldstable
}

release_backports() {
	publish_kernel 7.10.2+deb13
	publish_kernel 7.3.1+deb13
	release stable-backports
}

@test "a series is found in any suite, and plain distro stays the host's" {
	release_suites
	release_backports
	for pair in distro:6.12=6.12.3 distro:7.2=7.2.1 distro:latest=7.10.2 distro=6.1.0-9; do
		run -0 image --kernel "${pair%=*}"
		assert_shows "image of ${pair#*=}"
	done
	forbid_apt
	run -0 image --kernel distro:latest
	assert_output "image of 7.10.2+deb13-$NATIVE"
}

@test "a series that the host's sources have costs no further list" {
	release_suites
	run -0 image --kernel distro:6.1
	assert_shows "image of 6.1.0-9"
	refute_shows Fetching
}

@test "the available kernels are listed by series" {
	release_suites
	publish linux-source-7.3 7.3.1-1 all
	release_backports
	run -0 --separate-stderr modlab kernel list --available
	output=$(tr -s ' ' <<<"$output") assert_output - <<-EOF
		KERNEL PACKAGE VERSION FROM
		distro:6.1 1 the host's apt sources
		distro:6.12 1 Debian stable
		distro:7.2 1 Debian unstable
		distro:7.3 1 Debian stable
		distro:7.10 1 Debian stable (latest)
		lab:7.3 7.3.1-1 Debian stable (latest)
	EOF
	run -0 modlab kernel list --available --format json
	assert_shows '"kernel": "distro:6.1"' '"suite": null' '"latest": true'
}

@test "a mirror without backports still serves" {
	release_suites
	run -0 image --kernel distro:latest
	assert_shows "Part of Debian stable is left out" "image of 7.2.1"
}

@test "a stranger's signature is refused, whatever the host's apt allows" {
	release_suites
	sign_with stranger
	release_backports
	cat >>apt/conf <<-EOF
		Acquire::AllowInsecureRepositories "true";
		APT::Get::AllowUnauthenticated "true";
	EOF
	run -2 modlab kernel build --kernel distro:7.3
	assert_shows "is not signed" "no kernel of the series 7.3; it has: 6.1 6.12 7.2"
}

@test "an altered package is refused" {
	release_suites
	release_backports
	sed -i s/image.of/IMAGE_OF/ mirror/linux-image-7.3*
	run -125 modlab kernel build --kernel distro:7.3
	assert_shows "Hash Sum mismatch"
}

@test "the mirror is found on a host without package lists" {
	release_suites
	release_backports
	find apt/lists -type f -delete
	run -0 image --kernel distro:7.3
	assert_shows "image of 7.3.1"
}

@test "another distribution's mirror is not searched for Debian's suites" {
	release_suites
	publish_kernel 6.8.0-9
	release noble Ubuntu
	use_suite noble
	run -0 image --kernel distro:latest
	assert_shows "reaches no Debian mirror" "image of 6.8.0-9"
}
