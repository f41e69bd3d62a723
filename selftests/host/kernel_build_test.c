// SPDX-License-Identifier: GPL-2.0
/* Building kernels from source, tried on a toy that keeps to Kbuild's conventions. */
#include "selftests/host/lib/script.h"

#define TREE "cp -r \"$TOY\" tree; chmod -R u+w tree\n"
#define BUILT TREE "image --kernel tree >/dev/null 2>&1\n"
#define AGAIN "image --kernel tree; compiled\n"

static const struct script_case cases[] = {
	{
		.name = "unchanged-runs-no-make",
		.script = BUILT "echo notes >tree/bisect.log\n"
				"stub make\n" AGAIN,
		.shows = ARGV("first greeting", "compiled: []"),
		.lacks = ARGV("modlab:"),
	},
	{
		.name = "read-only-tree-with-an-awkward-path",
		.script =
			"t='OS Lab, 100%/linux'; mkdir -p \"$t\"; cp -r \"$TOY\"/. \"$t\"\n"
			"chmod -R a-w \"$t\"; before=$(state \"$t\")\n"
			"image --kernel \"$t\" --profile coverage; [ \"$before\" = \"$(state \"$t\")\" ]",
		.shows = ARGV("Building the kernel", "first greeting"),
	},
	{
		.name = "follows-an-edit",
		.script = BUILT "sed -i s/first/second/ tree/kernel/core.c\n" AGAIN,
		.shows = ARGV("Updating", "second core", "compiled: [kernel/core.o]"),
	},
	{
		.name = "follows-a-file-that-went-back-in-time",
		.script = BUILT "sed -i s/first/older/ tree/include/toy.h\n"
				"touch -d 2001-01-01 tree/include/toy.h\n" AGAIN,
		.shows = ARGV("older greeting"),
	},
	{
		.name = "follows-git-checkout",
		.script = TREE
		"export GIT_CONFIG_GLOBAL=/dev/null\n"
		"g() { git -C tree -c user.name=t -c user.email=t@invalid \"$@\"; }\n"
		"g init -q; g add .; g commit -qm one\n"
		"sed -i s/first/second/ tree/kernel/core.c; g commit -qam two\n" AGAIN
		"g checkout -q HEAD~\n" AGAIN "[ -z \"$(g status --porcelain)\" ]",
		.shows = ARGV("second core", "first core", "compiled: [kernel/core.o]"),
	},
	{
		.name = "an-open-result-outlives-the-next-build",
		.script = TREE "old=$($MODLAB kernel path image --kernel tree)\n"
			       "sed -i s/first/second/ tree/kernel/core.c\n" AGAIN "cat \"$old\"",
		.shows = ARGV("second core", "first core"),
	},
	{
		.name = "modules-are-kept-unless-a-header-changes",
		.script = TREE
		"id() { cat \"$($MODLAB kernel path build --kernel tree)/../../headers_id\"; }\n"
		"a=$(id); echo >>tree/kernel/core.c; b=$(id); echo >>tree/include/toy.h; c=$(id)\n"
		"[ \"$a\" = \"$b\" ]; [ \"$b\" != \"$c\" ]",
		.shows = ARGV("Building", "Updating", "Updating"),
	},
	{
		.name = "tree-built-in-place",
		.script = TREE
		"mkdir -p tree/include/config tree/arch/{x86,arm64}/boot\n"
		"touch tree/.config tree/kernel/.core.o.cmd tree/arch/x86/boot/bzImage tree/arch/arm64/boot/Image\n"
		"echo stale | tee tree/kernel/core.o >tree/vmlinux; before=$(state tree)\n" AGAIN
		"[ \"$before\" = \"$(state tree)\" ]",
		.shows = ARGV("Not using the build inside", "first core"),
		.lacks = ARGV("stale"),
	},
	{
		.name = "generated-header-in-the-tree-is-not-seen",
		.script = TREE "touch tree/init/.main.o.cmd; echo /toy.h >tree/init/.gitignore\n"
			       "echo '#define GREETING \"stale\"' >tree/init/toy.h\n" AGAIN,
		.shows = ARGV("first greeting"),
	},
	{
		.name = "killed-half-way-through-an-object",
		.script = BUILT "sed -i s/first/second/ tree/kernel/core.c; touch gate\n"
				"setsid $MODLAB kernel build --kernel tree & pid=$!\n"
				"await grep -qr --include=core.o half cache/modlab/build\n"
				"kill -KILL -- -$pid; wait $pid || true; rm gate\n" AGAIN,
		.shows = ARGV("second core"),
		.lacks = ARGV("half"),
	},
	{
		.name = "jobs-that-outlive-a-kill-are-awaited",
		.script = BUILT "sed -i s/first/second/ tree/kernel/core.c; touch gate\n"
				"$MODLAB kernel build --kernel tree & pid=$!\n"
				"await grep -qr --include=core.o half cache/modlab/build\n"
				"kill -KILL $pid; wait $pid || true\n"
				"TOY_GATE=none image --kernel tree 2>notes & pid=$!\n"
				"await grep -q modlab: notes; cat notes; rm gate; wait $pid",
		.shows = ARGV("Waiting for the jobs", "second core"),
		.lacks = ARGV("half"),
	},
	{
		.name = "two-at-once-build-once",
		.script = TREE
		"touch gate; $MODLAB kernel build --kernel tree & first=$!\n"
		"await test -s compiled; $MODLAB kernel build --kernel tree & second=$!\n"
		"rm gate; wait $first; wait $second; compiled",
		.shows = ARGV("is ready", "is ready", "compiled: [init/main.o kernel/core.o]"),
	},
	{
		.name = "first-error-is-shown",
		.script = BUILT "echo '#error this one' >>tree/kernel/core.c\n"
				"$MODLAB kernel build --kernel tree",
		.status = STATUS_UNTESTABLE,
		.shows = ARGV("does not build", "/tree/kernel/core.c:3:2: error: #error this one",
			      "The whole log"),
		.lacks = ARGV("make["),
	},
	{
		.name = "recovers-from-an-error",
		.script = BUILT "echo '#error' >>tree/kernel/core.c\n"
				"$MODLAB kernel build --kernel tree || echo status $?\n"
				"echo 'int mended;' >tree/kernel/core.c\n" AGAIN,
		.shows = ARGV("does not build", "status 125", "int mended;"),
	},
	{
		.name = "options-that-do-not-take-are-named",
		.script = TREE
		"printf '%s\\n' CONFIG_FINE=y CONFIG_UNKNOWN_THING=m '# CONFIG_FORCED is not set' >f\n"
		"$MODLAB kernel build --kernel tree --config f",
		.status = STATUS_USAGE,
		.shows = ARGV("did not take", "CONFIG_FORCED=n (came out as y)",
			      "CONFIG_UNKNOWN_THING=m"),
		.lacks = ARGV("CONFIG_FINE"),
	},
	{
		.name = "renamed-option-takes-under-either-name",
		.script = TREE
		"sed -i 's|/UNKNOWN/d|/_CFI=/d|' tree/Makefile; echo CONFIG_CFI=y >f\n"
		"grep CFI \"$($MODLAB kernel path config --kernel tree --config f)\"",
		.shows = ARGV("CONFIG_CFI_CLANG=y"),
	},
	{
		.name = "profiles-option-must-take-only-if-the-tree-has-it",
		.script = TREE
		"sed -i 's|/UNKNOWN/d|/_KPROBES=/d|' tree/Makefile\n"
		"$MODLAB kernel build --kernel tree; echo 'config KPROBES' >>tree/Kconfig\n"
		"$MODLAB kernel build --kernel tree",
		.status = STATUS_UNTESTABLE,
		.shows = ARGV("has no option CONFIG_KPROBES", "is ready", "did not take",
			      "CONFIG_KPROBES=y"),
	},
	{
		.name = "compiler-behind-a-wrapper-is-followed",
		.script = TREE
		"mkdir bin; gcc=$(command -v gcc); export CROSS_COMPILE=$PWD/bin/\n"
		"printf '#!/bin/sh\\nexec %s/real \"$@\"\\n' $PWD >bin/gcc\n"
		"real() { printf '#!/bin/sh\\nexec %s %s \"$@\"\\n' $gcc $1 >real; }\n"
		"which() { $MODLAB kernel path image --kernel tree; }\n"
		"real -O1; chmod +x real bin/gcc; first=$(which)\n"
		"touch -d 2001-01-01 bin/gcc; [ \"$(which)\" = \"$first\" ]\n"
		"real -O2; [ \"$(which)\" != \"$first\" ]",
		.shows = ARGV("Building the kernel", "Updating the kernel"),
	},
	{
		.name = "a-whole-config-need-not-take",
		.script = TREE
		"printf '%s\\n' '# Automatically generated file; DO NOT EDIT.' CONFIG_UNKNOWN=y >f\n"
		"$MODLAB kernel build --kernel tree --config f",
		.shows = ARGV("did not take", "CONFIG_UNKNOWN=y", "is ready"),
	},
	{
		.name = "fragments-override-the-profile",
		.script = TREE
		"printf 'CONFIG_MODVERSIONS = n\\r\\n\\r\\nCONFIG_EXTRA=\"a b\"' >f\n"
		"grep -E 'MODVERSIONS|EXTRA' \"$($MODLAB kernel path config --kernel tree --config f)\"",
		.shows = ARGV("CONFIG_EXTRA=\"a b\"\n", "# CONFIG_MODVERSIONS is not set"),
		.lacks = ARGV("CONFIG_MODVERSIONS=y"),
	},
	{
		.name = "piped-fragment-serves-every-step-of-a-lesson",
		.script = TREE
		"step='host$ modlab explain a.c\\n...\\n[exit 1]\\n'\n"
		"printf '# Two\\n```c a.c\\nint a;\\n```\\n```console\\n%b%b```\\n' \"$step\" \"$step\" >two.md\n"
		"$MODLAB lesson ./two.md --kernel tree --config <(echo CONFIG_EXTRA=y)\n"
		"grep -h EXTRA cache/modlab/kernel/*/config",
		.shows = ARGV("All 2 steps", "CONFIG_EXTRA=y"),
	},
	{
		.name = "new-fragment-starts-from-the-plain-build",
		.script = BUILT
		"sed -i s/first/second/ tree/kernel/core.c; touch -d 2001-01-01 tree/kernel/core.c\n"
		"echo CONFIG_EXTRA=y >f; image --kernel tree --config f; compiled\n"
		"grep EXTRA \"$($MODLAB kernel path config --kernel tree --config f)\"",
		.shows = ARGV("second core", "compiled: [kernel/core.o]", "CONFIG_EXTRA=y"),
	},
	{
		.name = "tree-of-links-starts-from-its-original",
		.script = BUILT
		"cp -as $PWD/tree links; sed -i s/first/second/ links/kernel/core.c\n"
		"image --kernel links; compiled",
		.shows = ARGV("second core", "compiled: [kernel/core.o]"),
	},
	{
		.name = "honours-the-toolchain-variables",
		.script = BUILT
		"stub clang-22 odd-gcc; LLVM=-22 image --kernel tree; CROSS_COMPILE=odd- image --kernel tree\n"
		"KBUILD_OUTPUT=/nowhere MAKEFLAGS=-n image --kernel tree --profile strict",
		.shows = ARGV("LLVM=-22 for ", "LLVM= for odd-", "first greeting"),
	},
	{
		.name = "uses-ccache-except-with-incbin",
		.script = TREE
		"stub ccache clang\n"
		"echo '/* .incbin */' >>tree/kernel/core.c; LLVM=bin/ image --kernel tree",
		.shows = ARGV("by ccache bin/clang ", "by env CCACHE_DISABLE=1 bin/clang "),
	},
	{
		.name = "tarball",
		.script =
			"tar -C \"$TOY/..\" -czf './a: b.tar.gz' toy; image --kernel 'a: b.tar.gz'\n"
			"image --kernel 'a: b.tar.gz'; compiled",
		.shows = ARGV("Unpacking", "first greeting", "first greeting", "compiled: []"),
	},
	{
		.name = "tarball-of-something-else",
		.script = "mkdir -p a/b; tar -cf a.tar a; $MODLAB kernel build --kernel a.tar",
		.status = STATUS_USAGE,
		.shows = ARGV("does not hold a kernel's source"),
	},
	{
		.name = "tarball-cut-short",
		.script = "tar -C \"$TOY/..\" -cJf whole toy; head -c 600 whole >a.tar.xz\n"
			  "$MODLAB kernel build --kernel a.tar.xz",
		.status = STATUS_USAGE,
		.shows = ARGV("cannot unpack", "a.tar.xz"),
	},
	{
		.name = "tarball-without-its-tools",
		.script =
			"tar -C \"$TOY/..\" -cJf a.tar.xz toy; mkdir bin; tar=$(command -v tar)\n"
			"try() { PATH=$PWD/bin $MODLAB kernel build --kernel a.tar.xz || echo status $?; }\n"
			"try; ln -s \"$tar\" bin; try",
		.shows =
			ARGV("tar is not installed", "status 125", "xz: Cannot exec", "status 125"),
	},
	{
		.name = "lab-is-the-packaged-source",
		.script =
			"for v in 6.1 6.12; do p=linux-source-$v; mkdir -p $p/usr/src\n"
			"rm -rf t; cp -r \"$TOY\" t; chmod -R u+w t; sed -i \"s/first/$v/\" t/kernel/core.c\n"
			"tar -cJf $p/usr/src/$p.tar.xz t; publish $p 1 all; done; apt_update\n"
			"image --kernel lab; image --kernel lab:6.1; image --profile strict",
		.shows = ARGV("6.12 core", "6.1 core", "lab (strict", "6.12 core"),
	},
	{
		.name = "missing-compiler",
		.script = TREE "CROSS_COMPILE=odd- $MODLAB kernel build --kernel tree",
		.status = STATUS_UNTESTABLE,
		.shows = ARGV("odd-gcc is not installed"),
	},
	{
		.name = "unknown-profile",
		.script = TREE "$MODLAB kernel build --kernel tree --profile lax",
		.status = STATUS_USAGE,
		.shows = ARGV("no profile 'lax'", "permissive strict"),
	},
	{
		.name = "builtin-without-a-makefile",
		.script = TREE "mkdir empty; $MODLAB kernel build --kernel tree --builtin empty",
		.status = STATUS_USAGE,
		.shows = ARGV("empty has no Kbuild file"),
		.lacks = ARGV("Building"),
	},
};

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	script_cases_add("/kernel/build", cases, G_N_ELEMENTS(cases));
	return g_test_run();
}
