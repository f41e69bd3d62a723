# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# Measures commands on modules and output that are far larger than usual.

KDIR=$("$MODLAB" kernel path build)

# Writes a module called $1 that holds the C text on standard input.
module() {
	{ echo '#include <linux/module.h>' && cat && echo 'MODULE_LICENSE("GPL");' &&
		echo 'MODULE_DESCRIPTION("Benchmark input");'; } >"$1.c"
	echo "obj-m += $1.o" >>Kbuild
}

module large <<<'const char large_data[100 << 20] = { 1 };'
for i in {1..10000}; do echo "int wide_$i; EXPORT_SYMBOL_GPL(wide_$i);"; done | module wide
module link_0 <<<'int link_0; EXPORT_SYMBOL_GPL(link_0);'
for i in {1..49}; do
	module "link_$i" <<<"extern char link_$((i - 1)); void *link_$i = &link_$((i - 1));
		EXPORT_SYMBOL_GPL(link_$i);"
done
make -s -j "$(nproc)" -C "$KDIR" M="$PWD" CONFIG_DEBUG_INFO_BTF_MODULES= &>/dev/null

RUNS=3 measure "run, load a 100 MB module" '$MODLAB run -m large.ko -- modprobe large' plain-boot
measure "run, load 10,000 exports" '$MODLAB run -m wide.ko -- modprobe wide' plain-boot
measure "run, load a 50-deep chain" \
	'$MODLAB run $(printf -- "-m %s " link_*.ko) -- modprobe link_49' plain-boot
for size in 10 100; do
	RUNS=3 measure "run, $size MB of output" \
		"\$MODLAB run -- dd if=/dev/zero bs=1M count=$size" plain-boot
done

for command in inspect explain; do
	measure "$command a 100 MB module" "\$MODLAB $command large.ko"
	measure "$command 10,000 exports" "\$MODLAB $command wide.ko"
done
measure "explain a 50-deep chain" '$MODLAB explain link_*.ko'
RUNS=2 measure "check 10,000 exports" '$MODLAB check wide.ko' plain-boot
RUNS=2 measure "check the end of a 50-deep chain" '$MODLAB check link_49.ko' plain-boot
