# SPDX-License-Identifier: GPL-2.0
# `modlab explain` and `modlab inspect` on sources, and on the newest kernel.

load lib/common

setup() {
	common_setup
	cp "$TOP/modules/demo/hello.c" .
}

@test "a C file is built, and then judged" {
	run -0 modlab explain hello.c
	assert_shows "hello, built from hello.c: would load"
	run -1 modlab explain --format json --append module_blacklist=hello hello.c
	assert_shows '"errno": "EPERM"' '"source": "hello.c"'
	assert_equal "$(ls)" hello.c
}

@test "a folder of source is built, and one with neither source nor modules is refused" {
	mkdir drv empty
	mv hello.c drv
	echo 'obj-m := hello.o' >drv/Kbuild
	run -0 modlab explain drv
	assert_shows "hello, built from drv: would load"
	run -2 modlab explain empty
	assert_shows "holds no .ko file and no source"
}

@test "a source that does not compile gets the compiler's message" {
	echo 'not C' >>hello.c
	run -1 modlab explain hello.c
	assert_shows hello.c error
	refute_shows "would be refused"
}

@test "export flags tell which exports are GPL-only" {
	cat >two.c <<-'END'
		#include <linux/module.h>
		int for_all, for_gpl;
		EXPORT_SYMBOL(for_all);
		EXPORT_SYMBOL_GPL(for_gpl);
		MODULE_DESCRIPTION("Has one export of each kind");
		MODULE_LICENSE("GPL");
	END
	modlab build --kernel distro:latest two.c
	run -0 modlab inspect --exports two.ko
	assert_line --regexp 'for_all .*any module'
	assert_line --regexp 'for_gpl .*GPL only'
}

@test "only newer kernels take enable for a boolean" {
	cp "$TOP/modules/demo/demo_params.c" .
	run -0 modlab explain --kernel distro:latest --verify --params quiet=enable demo_params.c
	assert_shows "would load" "as predicted"
	run -1 modlab explain --kernel distro:6.1 --params quiet=enable demo_params.c
	assert_shows "EINVAL" "parameter-invalid"
}

@test "a prediction for a series that modlab does not know says so" {
	mkdir -p root/boot root/lib/modules/99.1.0
	printf 'CONFIG_X86_64=y\nCONFIG_MODULES=y\n' >root/boot/config-99.1.0
	echo image >root/boot/vmlinuz-99.1.0
	echo text >a.ko
	run -1 modlab explain --kernel ./root a.ko
	assert_shows "would be refused" "Linux 99.1.0 is newer than"
	run -1 modlab explain --kernel ./root --format json a.ko
	assert_shows '"newer_than_known": "Linux 99.1.0'
	run -1 modlab explain a.ko
	refute_shows "is newer than"
}

@test "a failed modpost is explained as a failed build" {
	run -1 modlab explain --log - <<-'END'
		ERROR: modpost: vm.ko: module uses symbol 'peek' from namespace 'module:kvm,kvm-*', but does not import it.
	END
	assert_shows "vm: not built" "only to the modules kvm,kvm-*" "cannot be imported"
	refute_shows MODULE_IMPORT_NS EINVAL
}
