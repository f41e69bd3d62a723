# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# `modlab run`: warm and cold, and with inputs far larger than usual.

export KDIR JOB='modprobe hello && dmesg | tail -1 && rmmod hello'
KDIR=$("$MODLAB" kernel path build)

# Writes a module called $1 that holds the C text on standard input.
module() {
	{ echo '#include <linux/module.h>' && cat && echo 'MODULE_LICENSE("GPL");' &&
		echo 'MODULE_DESCRIPTION("Benchmark input");'; } >"$1.c"
	echo "obj-m += $1.o" >>Kbuild
}

mkdir bare inputs
cp "$TOP/modules/demo/hello.c" .
cp hello.c bare
echo 'obj-m := hello.o' >bare/Kbuild
make -s -C "$KDIR" M="$WORK/bare" &>/dev/null
cp bare/hello.ko .

cd inputs || return
module large <<<'const char large_data[100 << 20] = { 1 };'
for i in {1..10000}; do echo "int wide_$i; EXPORT_SYMBOL_GPL(wide_$i);"; done | module wide
module link_0 <<<'int link_0; EXPORT_SYMBOL_GPL(link_0);'
for i in {1..49}; do
	module "link_$i" <<<"extern char link_$((i - 1)); void *link_$i = &link_$((i - 1));
		EXPORT_SYMBOL_GPL(link_$i);"
done
make -s -j "$(nproc)" -C "$KDIR" M="$PWD" CONFIG_DEBUG_INFO_BTF_MODULES= &>/dev/null
cd .. || return

RUNS=20 measure "run, warm" '$MODLAB run -m hello.ko -- sh -c "$JOB"' plain-boot 20
measure "run, making its snapshot" \
	'$MODLAB run --append "new=$(date +%N)" -m hello.ko -- sh -c "$JOB"' plain-boot 1
RUNS=3 measure "run --cold" '$MODLAB run --cold -m hello.ko -- sh -c "$JOB"' plain-boot
PREPARE='sed -i "s/Hello, [a-z0-9]*/Hello, $(date +%N)/" hello.c bare/hello.c' \
	measure "edit a module and run it" '$MODLAB run -m ./hello.c -- sh -c "$JOB"' \
	'bare make M=' 'make -C "$KDIR" M="$WORK/bare"' 0.77
RUNS=3 measure "run, load a 100 MB module" '$MODLAB run -m inputs/large.ko -- modprobe large' plain-boot
measure "run, load 10,000 exports" '$MODLAB run -m inputs/wide.ko -- modprobe wide' plain-boot
measure "run, load a 50-deep chain" \
	'$MODLAB run $(printf -- "-m %s " inputs/link_*.ko) -- modprobe link_49' plain-boot
for size in 10 100; do
	RUNS=3 measure "run, $size MB of output" \
		"\$MODLAB run -- dd if=/dev/zero bs=1M count=$size" plain-boot
done
