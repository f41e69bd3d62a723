# SPDX-License-Identifier: GPL-2.0
# Building kernels from source, tried on a toy that follows Kbuild's conventions.

load lib/common
load lib/archive

copy_tree() {
	cp -r "$TOY" tree
	chmod -R u+w tree
}

build_tree() {
	copy_tree
	image --kernel tree
}

edit_core() {
	sed -i s/first/second/ tree/kernel/core.c
}

config_of_tree() {
	cat "$(modlab kernel path config --kernel tree "$@")"
}

@test "an unchanged tree runs no make" {
	build_tree
	echo notes >tree/bisect.log
	stub make
	run -0 image --kernel tree
	assert_shows "first greeting"
	refute_shows modlab:
	assert_compiled
}

@test "a read-only tree with an awkward path is built" {
	tree='OS Lab, 100%/linux'
	mkdir -p "$tree"
	cp -r "$TOY"/. "$tree"
	chmod -R a-w "$tree"
	before=$(tree_state "$tree")
	run -0 image --kernel "$tree" --profile coverage
	assert_shows "Building the kernel" "first greeting"
	assert_equal "$(tree_state "$tree")" "$before"
}

@test "an edit is followed" {
	build_tree
	edit_core
	run -0 image --kernel tree
	assert_shows Updating "second core"
	assert_compiled kernel/core.o
}

@test "a file that went back in time is followed" {
	build_tree
	sed -i s/first/older/ tree/include/toy.h
	touch -d 2001-01-01 tree/include/toy.h
	run -0 image --kernel tree
	assert_shows "older greeting"
}

@test "git checkout is followed" {
	local git=(git -C tree -c user.name=test -c user.email=test@invalid)

	export GIT_CONFIG_GLOBAL=/dev/null
	copy_tree
	"${git[@]}" init -q
	"${git[@]}" add .
	"${git[@]}" commit -qm one
	edit_core
	"${git[@]}" commit -qam two
	run -0 image --kernel tree
	assert_shows "second core"
	"${git[@]}" checkout -q HEAD~
	run -0 image --kernel tree
	assert_shows "first core"
	assert_compiled kernel/core.o
	assert_equal "$("${git[@]}" status --porcelain)" ""
}

@test "an earlier result outlives the next build" {
	copy_tree
	old=$(modlab kernel path image --kernel tree)
	edit_core
	run -0 image --kernel tree
	assert_shows "second core"
	assert grep -q "first core" "$old"
}

@test "modules are kept unless a header changes" {
	headers_id() {
		cat "$(modlab kernel path build --kernel tree)/../../headers_id"
	}
	copy_tree
	first=$(headers_id)
	echo >>tree/kernel/core.c
	assert_equal "$(headers_id)" "$first"
	echo >>tree/include/toy.h
	assert_not_equal "$(headers_id)" "$first"
}

@test "the products of a build in place are ignored" {
	copy_tree
	mkdir -p tree/include/config tree/arch/{x86,arm64}/boot
	touch tree/.config tree/kernel/.core.o.cmd tree/arch/x86/boot/bzImage tree/arch/arm64/boot/Image
	echo stale | tee tree/kernel/core.o >tree/vmlinux
	before=$(tree_state tree)
	run -0 image --kernel tree
	assert_shows "Not using the build inside" "first core"
	refute_shows stale
	assert_equal "$(tree_state tree)" "$before"
}

@test "a generated header in the tree is ignored" {
	copy_tree
	touch tree/init/.main.o.cmd
	echo /toy.h >tree/init/.gitignore
	echo '#define GREETING "stale"' >tree/init/toy.h
	run -0 image --kernel tree
	assert_shows "first greeting"
}

# Starts a build in the background, and waits until it stops in the middle of an object.
start_gated_build() {
	build_tree
	edit_core
	touch gate
	setsid "$MODLAB" kernel build --kernel tree 3>&- &
	await grep -qr --include=core.o half cache/modlab/build
}

@test "an object that was half written at a kill is compiled again" {
	start_gated_build
	kill -KILL -- -$!
	wait $! || true
	rm gate
	run -0 image --kernel tree
	assert_shows "second core"
	refute_shows half
}

@test "jobs that outlive a kill are waited for" {
	start_gated_build
	kill -KILL $!
	wait $! || true
	TOY_GATE=none image --kernel tree >result 2>notes 3>&- &
	await grep -q modlab: notes
	rm gate
	wait $!
	run -0 cat notes result
	assert_shows "Waiting for the jobs" "second core"
	refute_shows half
}

@test "two builds at once compile once" {
	copy_tree
	touch gate
	"$MODLAB" kernel build --kernel tree 3>&- &
	first=$!
	await test -s compiled
	"$MODLAB" kernel build --kernel tree 3>&- &
	rm gate
	wait "$first"
	wait $!
	assert_compiled init/main.o kernel/core.o
}

@test "the first error is shown, and the build recovers from it" {
	build_tree
	echo '#error this one' >>tree/kernel/core.c
	run -125 modlab kernel build --kernel tree
	assert_shows "does not build" "/tree/kernel/core.c:3:2: error: #error this one" "The whole log"
	refute_shows "make["
	echo 'int mended;' >tree/kernel/core.c
	run -0 image --kernel tree
	assert_shows "int mended;"
}

@test "a fragment's options that do not take are named" {
	copy_tree
	printf '%s\n' CONFIG_FINE=y CONFIG_UNKNOWN_THING=m '# CONFIG_FORCED is not set' >fragment
	run -2 modlab kernel build --kernel tree --config fragment
	assert_shows "did not take" "CONFIG_FORCED=n (came out as y)" CONFIG_UNKNOWN_THING=m
	refute_shows CONFIG_FINE
}

@test "a renamed option takes under either name" {
	copy_tree
	sed -i 's|/UNKNOWN/d|/_CFI=/d|' tree/Makefile
	echo CONFIG_CFI=y >fragment
	run -0 config_of_tree --config fragment
	assert_line CONFIG_CFI_CLANG=y
}

@test "a profile's option must take only if the tree has it" {
	copy_tree
	sed -i 's|/UNKNOWN/d|/_KPROBES=/d|' tree/Makefile
	run -0 modlab kernel build --kernel tree
	assert_shows "has no option CONFIG_KPROBES" "is ready"
	echo 'config KPROBES' >>tree/Kconfig
	run -125 modlab kernel build --kernel tree
	assert_shows "did not take" CONFIG_KPROBES=y
}

@test "a whole .config need not take" {
	copy_tree
	printf '%s\n' '# Automatically generated file; DO NOT EDIT.' CONFIG_UNKNOWN=y >whole
	run -0 modlab kernel build --kernel tree --config whole
	assert_shows "did not take" CONFIG_UNKNOWN=y "is ready"
}

@test "a fragment overrides the profile" {
	copy_tree
	printf 'CONFIG_MODVERSIONS = n\r\n\r\nCONFIG_EXTRA="a b"' >fragment
	run -0 config_of_tree --config fragment
	assert_line 'CONFIG_EXTRA="a b"'
	assert_line '# CONFIG_MODVERSIONS is not set'
	refute_line CONFIG_MODVERSIONS=y
}

@test "a piped fragment serves every step of a lesson" {
	copy_tree
	cat >two.md <<-'EOF'
		# Two
		```c a.h
		int a;
		```
		```console
		host$ modlab explain a.h
		...
		[exit 1]
		host$ modlab explain a.h
		...
		[exit 1]
		```
	EOF
	run -0 modlab lesson ./two.md --kernel tree --config <(echo CONFIG_EXTRA=y)
	assert_shows "All 2 steps"
	assert grep -q CONFIG_EXTRA=y cache/modlab/kernel/*/config
}

@test "a new fragment starts from the plain build" {
	build_tree
	edit_core
	touch -d 2001-01-01 tree/kernel/core.c
	echo CONFIG_EXTRA=y >fragment
	run -0 image --kernel tree --config fragment
	assert_shows "second core"
	assert_compiled kernel/core.o
	run -0 config_of_tree --config fragment
	assert_line CONFIG_EXTRA=y
}

@test "a tree of links starts from the build of its original" {
	build_tree
	cp -as "$PWD/tree" links
	sed -i s/first/second/ links/kernel/core.c
	run -0 image --kernel links
	assert_shows "second core"
	assert_compiled kernel/core.o
}

@test "the toolchain's variables are honoured, and another build's are not" {
	build_tree
	stub clang-22 odd-gcc
	LLVM=-22 run -0 image --kernel tree
	assert_shows "LLVM=-22 for "
	CROSS_COMPILE=odd- run -0 image --kernel tree
	assert_shows "LLVM= for odd-"
	KBUILD_OUTPUT=/nowhere MAKEFLAGS=-n run -0 image --kernel tree --profile strict
	assert_shows "first greeting"
}

@test "the compiler behind a wrapper is followed, and the wrapper is not" {
	wrap() {
		printf '#!/bin/sh\nexec %s "$@"\n' "${*:2}" >"$1"
		chmod +x "$1"
	}
	copy_tree
	wrap real "$(command -v gcc)" -O1
	wrap my-gcc "$PWD/real"
	export CROSS_COMPILE=$PWD/my-
	image --kernel tree
	touch -d 2001-01-01 my-gcc
	run -0 image --kernel tree
	refute_shows modlab:
	wrap real "$(command -v gcc)" -O2
	run -0 image --kernel tree
	assert_shows "Updating the kernel"
}

@test "ccache is used, except for a source with .incbin" {
	copy_tree
	stub ccache clang
	echo '/* .incbin */' >>tree/kernel/core.c
	LLVM=bin/ run -0 image --kernel tree
	assert_shows "by ccache bin/clang " "by env CCACHE_DISABLE=1 bin/clang "
}

@test "a tarball is unpacked and built once" {
	tar -C "$TOY/.." -czf './a: b.tar.gz' toy
	run -0 image --kernel 'a: b.tar.gz'
	assert_shows Unpacking "first greeting"
	run -0 image --kernel 'a: b.tar.gz'
	assert_shows "first greeting"
	assert_compiled
}

@test "a tarball of something else is refused" {
	mkdir -p a/b
	tar -cf a.tar a
	run -2 modlab kernel build --kernel a.tar
	assert_shows "does not hold a kernel's source"
}

@test "a tarball that is cut short is refused" {
	tar -C "$TOY/.." -cJf whole toy
	head -c 600 whole >a.tar.xz
	run -2 modlab kernel build --kernel a.tar.xz
	assert_shows "cannot unpack" a.tar.xz
}

@test "a missing tar or xz is the host's trouble" {
	tar -C "$TOY/.." -cJf a.tar.xz toy
	mkdir bin
	run -125 env PATH="$PWD/bin" "$MODLAB" kernel build --kernel a.tar.xz
	assert_shows "tar is not installed"
	ln -s "$(command -v tar)" bin
	run -125 env PATH="$PWD/bin" "$MODLAB" kernel build --kernel a.tar.xz
	assert_shows "xz: Cannot exec"
}

@test "lab is built from the packaged source" {
	for series in 6.1 6.12; do
		package=linux-source-$series
		copy_tree
		sed -i "s/first/$series/" tree/kernel/core.c
		mkdir -p $package/usr/src
		tar --remove-files -cJf $package/usr/src/$package.tar.xz tree
		publish $package 1 all
	done
	apt_update
	run -0 image --kernel lab
	assert_shows "6.12 core"
	run -0 image --kernel lab:6.1
	assert_shows "6.1 core"
	run -0 image --profile strict
	assert_shows "lab (strict" "6.12 core"
}

@test "a missing compiler is named" {
	copy_tree
	CROSS_COMPILE=odd- run -125 modlab kernel build --kernel tree
	assert_shows "odd-gcc is not installed"
}

@test "an unknown profile is answered with the known ones" {
	copy_tree
	run -2 modlab kernel build --kernel tree --profile lax
	assert_shows "no profile 'lax'" "permissive strict"
}

# shellcheck disable=SC2016 # These are make's variables.
@test "a built-in module follows the environment and what its makefile reads" {
	# The toy kernel links no module, so this rule stands in for Kbuild's.
	copy_tree
	sed -i 's|^modules: vmlinux|&\n\t@echo mine.o/ >virt/modlab/drv/built-in.a|' tree/Makefile
	mkdir drv
	echo 'ccflags-y := -DLEVEL=$(LEVEL)' >drv/Kbuild
	LEVEL=1 image --kernel tree --builtin drv
	LEVEL=1 run -0 image --kernel tree --builtin drv
	refute_shows modlab:
	LEVEL=2 run -0 image --kernel tree --builtin drv
	assert_shows "Linking modules"
	echo 'ccflags-y := -DLEVEL=$(shell cat /etc/hostname)' >drv/Kbuild
	image --kernel tree --builtin drv
	run -0 image --kernel tree --builtin drv
	assert_shows "Linking modules"
}

@test "a folder to build in needs a makefile" {
	copy_tree
	mkdir empty
	run -2 modlab kernel build --kernel tree --builtin empty
	assert_shows "empty has no Kbuild file"
	refute_shows Building
}
