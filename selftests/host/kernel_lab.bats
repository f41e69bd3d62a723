# SPDX-License-Identifier: GPL-2.0
# What only a real kernel build can show. These tests share the user's cache, where `lab` is built.

load lib/common

setup() {
	needs_kernel_build
	common_setup
}

# write_module FILE [STATEMENT]: a module whose init runs STATEMENT, on line 4.
write_module() {
	mkdir -p "$(dirname "$1")"
	cat >"$1" <<-EOF
		#include <linux/module.h>
		static int __init start(void)
		{
		${2-}
		return 0;
		}
		module_init(start);
		MODULE_LICENSE("GPL");
	EOF
}

# A folder as a student writes it, with a second module in a folder below.
write_folder() {
	mkdir -p 'my driver/inc'
	sed 's/$/\r/' >'my driver/Makefile' <<'EOF'
obj-m += mine.o sub/
mine-objs := main.o
ccflags-y += -I$(PWD)/inc
all:
	make -C /lib/modules/$(shell uname -r)/build M=$(PWD) modules
EOF
	echo '#define WORD "first"' >'my driver/inc/word.h'
	write_module 'my driver/main.c' 'pr_info("mine says " WORD "\n");'
	sed -i '1i #include <word.h>' 'my driver/main.c'
	write_module 'my driver/sub/lower.c' 'pr_info("lower is in\n");'
	echo 'obj-m := lower.o' >'my driver/sub/Kbuild'
}

run_built_in() {
	modlab run --kernel lab --builtin "$1" -- \
		sh -c 'dmesg; cat /proc/modules /lib/modules/*/modules.builtin'
}

@test "a module's folder is built in unchanged" {
	write_folder
	before=$(tree_state 'my driver')
	run -0 run_built_in 'my driver'
	assert_shows "mine says first"
	assert_shows "lower is in" kernel/virt/modlab/my_driver/mine.ko
	refute_shows " Live "
	assert_equal "$(tree_state 'my driver')" "$before"
}

@test "a kernel that does not boot shows its panic" {
	write_module fatal/fatal.c 'panic("no way up");'
	run -125 run_built_in fatal/fatal.c
	assert_shows "Kernel panic - not syncing: no way up"
}

@test "a build folder can be booted" {
	run -0 modlab run --kernel "$(modlab kernel path build --kernel lab)" -- \
		sh -c 'modprobe hello && dmesg && uname -v'
	assert_shows "Hello, world" "#1 SMP"
}

@test "an edit of a built-in module only links the kernel again" {
	slow
	write_folder
	run -0 run_built_in 'my driver'
	echo "#define WORD \"$SRANDOM\"" >'my driver/inc/word.h'
	run -0 run_built_in 'my driver'
	assert_shows "Linking modules into the kernel" "mine says "
	refute_shows "mine says first" "demo modules"
}

@test "a compile error in a built-in module names the user's file" {
	slow
	write_folder
	write_module 'my driver/main.c' 'no_such_call();'
	run -125 run_built_in "$PWD/my driver"
	assert_shows "$PWD/my driver/main.c:4:1: error:"
}

@test "a folder with nothing to build in is refused" {
	slow
	mkdir idle
	# shellcheck disable=SC2016 # This is make's variable.
	echo 'obj-$(CONFIG_NO_SUCH_THING) += idle.o' >idle/Kbuild
	run -2 run_built_in idle
	assert_shows "has nothing to link in"
}

@test "a module can use the export of a built-in one" {
	slow
	write_module inside/inside.c
	echo 'int answer = 42; EXPORT_SYMBOL(answer);' >>inside/inside.c
	write_module outside/outside.c 'extern int answer; pr_info("got %d\n", answer);'
	run -0 modlab run --builtin inside/inside.c -m outside/outside.c -- \
		sh -c 'modprobe outside; dmesg'
	assert_shows "got 42"
}

# These are the steps of a maintainer's day. They are one test because they share a build.
@test "a maintainer's own tree is only read, and its edits are followed" {
	local boot=(modlab run --kernel 'my linux' -- sh -c 'modprobe hello; dmesg')
	local main='my linux/kernel/module/main.c'

	slow
	cp -as "$(modlab kernel path source --kernel lab)" linux
	make -s -C linux tinyconfig prepare
	mv linux 'my linux'
	before=$(tree_state 'my linux' | sha256sum)
	run -0 "${boot[@]}"
	assert_equal "$(tree_state 'my linux' | sha256sum)" "$before"

	sed -i 's/taints kernel/is edited/' "$main"
	touch -d 2001-01-01 "$main"
	run -0 "${boot[@]}"
	assert_shows "out-of-tree module is edited"
	refute_shows "demo modules"

	sed -i '$ a not C' "$main"
	run -125 "${boot[@]}"
	assert_shows "$main:"
}
