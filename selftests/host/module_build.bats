# SPDX-License-Identifier: GPL-2.0
# Building modules on a host that lacks a tool, and building the demo modules without modlab.

load lib/common

@test "a missing make is the host's fault, not the module's" {
	mkdir bin
	ln -s /usr/bin/* bin
	rm bin/make
	# The folder's name makes the source differ from any cached one.
	{ cat "$TOP/modules/demo/hello.c" && echo "/* $PWD */"; } >hello.c
	run -125 env PATH="$PWD/bin" "$MODLAB" build hello.c
	assert_shows "make is not installed"
}

@test "a sandbox that cannot start is the host's fault, and the message names the way out" {
	mkdir bin lab
	printf '#!/bin/sh\necho no user namespaces >&2\nexit 1\n' >bin/bwrap
	chmod +x bin/bwrap
	printf 'all:\n\tfalse\n' >lab/Makefile
	PATH=$PWD/bin:$PATH run -125 --separate-stderr modlab check lab
	assert_stderr_shows "no user namespaces" "--no-sandbox"
}

@test "no module tests the kernel's version number" {
	run -1 grep -rnE --include='*.[ch]' 'linux/version.h|KERNEL_VERSION' "$TOP/modules"
}

# Documentation/modules.md tells a class to do this in its own virtual machines.
@test "the demo modules work after a plain make and make modules_install" {
	slow
	cp -r "$TOP"/{Kbuild,Makefile,modules} .
	kbuild=(make -s -C "$(modlab kernel path build)" M="$PWD" CONFIG_DEBUG_INFO_BTF_MODULES=)
	MAKEFLAGS='' "${kbuild[@]}" -j "$(nproc)" modules
	MAKEFLAGS='' "${kbuild[@]}" modules_install INSTALL_MOD_PATH="$PWD/root" \
		CONFIG_MODULE_SIG_ALL= DEPMOD=true
	/sbin/depmod -b root "$(ls root/lib/modules)"
	cp -r modules/demo/firmware root/lib
	tar -C root -cf root.tar lib

	run -0 modlab run -- sh -ec "$(cat "$DATA/course/use-installed-modules.sh")" <root.tar
	assert_shows demo_firmware demo_info demo_consumer demo_provider "Greetings from"
}
