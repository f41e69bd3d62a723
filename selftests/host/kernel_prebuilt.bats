# SPDX-License-Identifier: GPL-2.0
# Kernels that someone else has built: installed in a root, or in their build folder.

load lib/common
load lib/archive

install_board() {
	install_kernel root 5.0-board
}

@test "a root is only read" {
	root='my board, rev 2'
	install_kernel "$root" 5.0
	install_headers "$root" 5.0
	ln -s /usr/src/linux-headers-5.0 "$root/lib/modules/5.0/build"
	before=$(tree_state "$root")
	run -0 modlab kernel build --kernel "$root"
	assert_shows "is ready: 5.0"
	run -0 make -s -C "$(modlab kernel path build --kernel "$root")"
	assert_shows "common half of 5.0"
	assert [ -e "$(modlab kernel path modules --kernel "$root")/modules.dep.bin" ]
	assert_equal "$(tree_state "$root")" "$before"
}

@test "headers of another release are not used" {
	install_board
	install_headers root 5.0-generic
	ln -s /usr/src/linux-headers-5.0-generic root/lib/modules/5.0-board/build
	run -125 modlab kernel path build --kernel root
	assert_shows "comes with no build"
}

@test "one of two kernels in a root must be named" {
	install_board
	install_kernel root 5.1
	mkdir root/lib/modules/4.0-removed
	run -0 image --kernel root/lib/modules/5.1/
	assert_shows "image of 5.1"
	run -0 image --kernel root/boot/vmlinuz-5.0-board
	assert_shows "image of 5.0-board"
	run -2 modlab kernel build --kernel root
	assert_shows "holds 2 kernels" modules/5.0-board modules/5.1
}

@test "a root's architecture is taken from its configuration" {
	for arch in arm64 x86_64; do
		install_kernel $arch 5.0 $arch
		run -0 modlab kernel build --kernel $arch
		assert_shows "for $arch"
	done
	echo CONFIG_RISCV=y >arm64/boot/config-5.0
	run -125 modlab kernel build --kernel arm64
	assert_shows "architecture that has no guest"
}

@test "the configuration is found inside the image" {
	install_board
	{ printf codeIKCFG_ST && gzip <root/boot/config-5.0-board && echo IKCFG_EDcode; } >root/boot/Image
	rm root/boot/*-board
	run -0 modlab kernel build --kernel root
	assert_shows "is ready"
	echo bare >root/boot/Image
	run -125 modlab kernel build --kernel root
	assert_shows "cannot find the configuration"
}

@test "the configuration is found inside a compressed image" {
	install_board
	{ seq 9999 && printf IKCFG_ST && gzip <root/boot/config-5.0-board; } | gzip >root/boot/Image.gz
	rm root/boot/*-board
	run -0 modlab kernel build --kernel root
	assert_shows "is ready"
}

@test "the options that a guest needs and the kernel lacks are listed" {
	install_board
	sed -i -e /_DEVTMPFS=/d -e '/_PCI=/s/y/m/' -e /_KPROBES/d root/boot/config-*
	run -125 modlab run --kernel root -- true
	assert_shows "lacks options that a guest needs:"
	assert_equal "$(grep ^CONFIG_ <<<"$output" | xargs)" "CONFIG_DEVTMPFS=y CONFIG_PCI=y"
}

@test "libkmod prints nothing of its own" {
	install_board
	PATH=$PATH:/sbin depmod -b root 5.0-board
	unset KMOD_LOG
	echo 'softdpe a pre: b' >>root/lib/modules/5.0-board/modules.softdep
	run -2 modlab run --kernel root -m absent -- true
	assert_shows "neither a file nor a module"
	refute_shows libkmod
}

@test "an unreadable image stops only the commands that boot" {
	local as_user=()

	install_board
	chmod 0 root/boot/vmlinuz-*
	((UID)) || as_user=(setpriv --bounding-set "-dac_override,-dac_read_search")
	run -0 "${as_user[@]}" "$MODLAB" kernel path config --kernel root
	assert_shows boot/config-5.0-board
	run -125 "${as_user[@]}" "$MODLAB" run --kernel root -- true
	assert_shows "you may not read" "--kernel distro"
}

@test "a build folder works after it was moved with its source" {
	mkdir -p ci/linux/out
	cp -r "$TOY"/. ci/linux
	chmod -R u+w ci
	cat "$TOP"/qemu/configs/*.config >all
	make -s -C ci/linux O=out ARCH=x86_64 KCONFIG_ALLCONFIG="$PWD/all" allnoconfig
	make -s -C ci/linux O=out bzImage modules
	mv ci/linux/out ci
	echo "include $PWD/ci/linux/Makefile" >ci/out/Makefile
	ln -s "$PWD/ci/linux" ci/out/source
	printf 'where:\n\t@echo found the source\n' >ci/linux/Makefile
	mv ci 'new home'
	before=$(tree_state 'new home')
	run -0 modlab kernel build --kernel 'new home/out'
	assert_shows "is ready: 1.0-toy"
	run -0 make -s -C "$(modlab kernel path build --kernel 'new home/out/vmlinux')" where
	assert_shows "found the source"
	assert_equal "$(tree_state 'new home')" "$before"
}

@test "an unfinished build folder is refused" {
	mkdir out
	touch out/.config
	run -2 modlab kernel build --kernel out
	assert_shows "is not finished"
}

@test "what is not a kernel at all is refused" {
	run -2 modlab kernel build --kernel apt
	assert_shows "apt is not a kernel"
	run -2 modlab kernel build --kernel ''
	run -2 modlab kernel build --kernel disto
	assert_shows "the nearest is 'distro'"
}
