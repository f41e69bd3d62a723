# SPDX-License-Identifier: GPL-2.0
# `modlab build`, and the compilers that packaged kernels bring with them.

load lib/common

setup() {
	common_setup
	mkdir drv
	cp "$TOP/modules/demo/hello.c" .
	cp hello.c drv
	echo 'obj-m := hello.o' >drv/Kbuild
}

# assert_refused STATUS MESSAGE ARGUMENT...
assert_refused() {
	run "-$1" modlab build "${@:3}"
	assert_shows "$2"
	assert_equal "$(find . -name '*.ko')" ""
}

@test "the .ko file goes to the current folder" {
	run -0 --separate-stderr modlab build hello.c
	assert_output hello.ko
	run -0 modlab explain hello.ko
}

@test "a packaged kernel needs neither the host's compiler nor its binutils" {
	mkdir bin
	for tool in gcc gcc-12 gcc-14 as ld; do
		ln -s /bin/false bin/$tool
		ln -s /bin/false "bin/$(uname -m)-linux-gnu-$tool"
	done
	before=$(tree_state drv)
	for kernel in distro:6.1 distro:latest; do
		PATH=$PWD/bin:$PATH run -0 modlab build drv --kernel $kernel -o 'my out/sub'
		assert_line 'my out/sub/hello.ko'
		run -0 readelf -p .comment 'my out/sub/hello.ko'
		assert_shows "$(sed -n 's/^CONFIG_CC_VERSION_TEXT=.* \((.*\)"/\1/p' \
			"$(modlab kernel path config --kernel $kernel)")"
	done
	assert_equal "$(tree_state drv)" "$before"
}

@test "plain make works with the newest packaged kernel" {
	make -s -C "$(modlab kernel path build --kernel distro:latest)" M="$PWD/drv"
	run -0 modlab explain drv/hello.ko --kernel distro:latest
}

@test "bad arguments are refused" {
	touch a.o
	assert_refused 2 "needs a module"
	assert_refused 2 "takes a folder" hello.c -o hello.c
	assert_refused 2 "not a module's source" a.o
}

@test "the module's own folder is not the default for the result" {
	cd drv
	assert_refused 2 "with -o" .
}

@test "two different modules of one name are refused" {
	echo >>hello.c
	assert_refused 2 "are called hello.ko" drv hello.c
}

@test "a warning is shown, also when the module comes from the cache" {
	echo '#warning mine' >>hello.c
	for _ in first again; do
		run -0 --separate-stderr modlab build hello.c
		assert_stderr_shows "#warning mine"
	done
}

@test "a compile error is shown" {
	echo '#error mine' >a.c
	assert_refused 1 "#error mine" a.c
}
