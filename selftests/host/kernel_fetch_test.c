// SPDX-License-Identifier: GPL-2.0
/* Ready-made kernels and the cache, tried on a package archive and on roots made by the tests. */
#include "selftests/host/lib/script.h"

#define PUBLISHED "publish_kernel 6.1.0-9; apt_update\n"
#define NO_APT "stub apt-get apt-cache apt-config\n"
#define ROOT "install_kernel root 5.0-board\n"

static const struct script_case package_cases[] = {
	{
		.name = "newest-plain-flavour-with-headers",
		.script =
			"publish_kernel 6.1.0-9; publish_kernel 6.1.0-10; publish_kernel 6.12.3+deb12\n"
			"publish_kernel 6.12.4+deb12 $NATIVE cloud-$NATIVE\n"
			"publish linux-image-6.12.5+deb12-$NATIVE 1 $NATIVE\n"
			"publish linux-image-6.13.0-1-$NATIVE-unsigned 1 $NATIVE\n"
			"apt_update; image; image --kernel distro:6.1\n"
			"make -s -C \"$($MODLAB kernel path build)\"\n"
			"ls \"$($MODLAB kernel path modules)\"",
		.shows = ARGV("image of 6.12.3+deb12-", "image of 6.1.0-10-",
			      "common half of 6.12.3", "modules.dep.bin"),
	},
	{
		.name = "ubuntus-extra-modules",
		.script =
			"publish_kernel 6.8.0-9 $NATIVE generic\n"
			"p=linux-modules-extra-6.8.0-9-generic; d=$p/lib/modules/6.8.0-9-generic\n"
			"mkdir -p $d/extra-drivers; publish $p 1 $NATIVE; apt_update\n"
			"ls \"$($MODLAB kernel path modules)\"",
		.shows = ARGV("extra-drivers"),
	},
	{
		.name = "cached-runs-no-apt",
		.script = PUBLISHED "image >/dev/null 2>&1\n" NO_APT "image",
		.shows = ARGV("image of 6.1.0-9"),
		.lacks = ARGV("modlab:"),
	},
	{
		.name = "size-of-a-download-in-the-c-locale",
		.script = PUBLISHED "LC_ALL=C image",
		.shows = ARGV("Downloading", " MB) into"),
		.lacks = ARGV("?"),
	},
	{
		.name = "follows-an-upgrade",
		.script = PUBLISHED "image; publish_kernel 6.1.0-10; apt_update; image",
		.shows = ARGV("image of 6.1.0-9", "Downloading", "image of 6.1.0-10"),
	},
	{
		.name = "upgrade-while-offline-keeps-the-cached-one",
		.script = PUBLISHED
		"image >/dev/null; publish_kernel 6.1.0-10; apt_update; rm -r archive\n"
		"image; echo again; image 2>&1 | grep -c modlab: || true",
		.shows = ARGV("keeping the cached one", "image of 6.1.0-9", "again\n0\n"),
	},
	{
		.name = "host-without-package-lists",
		.script = "publish_kernel 6.1.0-9; before=$(state apt/lists); image\n"
			  "[ \"$before\" = \"$(state apt/lists)\" ]",
		.shows = ARGV("Fetching the list", "image of 6.1.0-9"),
	},
	{
		.name = "host-with-outdated-package-lists",
		.script = PUBLISHED "rm archive/*; publish_kernel 6.1.0-10; image",
		.shows = ARGV("Fetching the list", "image of 6.1.0-10"),
	},
	{
		.name = "offline-with-an-empty-cache",
		.script = PUBLISHED "rm archive/*.deb; $MODLAB kernel build",
		.status = STATUS_UNTESTABLE,
		.shows = ARGV("Failed to fetch"),
	},
	{
		.name = "foreign-architecture-with-native-tools",
		.script =
			"other=arm64; [ $NATIVE = amd64 ] || other=amd64\n"
			"publish_kernel 6.1.0-9; publish_kernel 6.1.0-9 $other; apt_update\n"
			"image --arch $other | sed s/$other/other/\n"
			"sed s/$NATIVE/native/ \"$($MODLAB kernel path build --arch $other)\"/../../share/linux-kbuild*/token",
		.shows = ARGV("image of 6.1.0-9-other", "1 native"),
	},
	{
		.name = "killed-while-unpacking",
		.script = PUBLISHED
		"mkdir bin; printf '#!/bin/sh\\n%s \"$@\"; kill -KILL $PPID\\n' $(command -v dpkg-deb) >bin/dpkg-deb\n"
		"chmod +x bin/*; PATH=$PWD/bin:$PATH $MODLAB kernel build || echo status $?\n"
		"image; make -s -C \"$($MODLAB kernel path build)\"",
		.shows = ARGV("status 137", "Downloading", "image of 6.1.0-9", "common half"),
	},
	{
		.name = "killed-while-downloading",
		.script = PUBLISHED
		"mkdir bin; printf '#!/bin/sh\\necho part >a.deb; kill -KILL $PPID\\n' >bin/apt-get\n"
		"chmod +x bin/*; PATH=$PWD/bin:$PATH $MODLAB kernel build || echo status $?; image",
		.shows = ARGV("status 137", "image of 6.1.0-9"),
	},
	{
		.name = "damaged-entry-is-fetched-again",
		.script = PUBLISHED
		"image >/dev/null 2>&1; truncate -s 1 cache/modlab/distro/*/boot/vmlinuz*; image\n"
		"truncate -s 5 cache/modlab/{distro/*/.manifest,choice/*/choice}; image",
		.shows = ARGV("Downloading", "image of 6.1.0-9", "Downloading", "image of 6.1.0-9"),
	},
	{
		.name = "moved-cache",
		.script = PUBLISHED "image; mv cache moved; XDG_CACHE_HOME=$PWD/moved\n" NO_APT
				    "make -s -C \"$($MODLAB kernel path build)\"",
		.shows = ARGV("common half"),
	},
	{
		.name = "unknown-series",
		.script = PUBLISHED "$MODLAB kernel build --kernel distro:6.12",
		.status = STATUS_USAGE,
		.shows = ARGV("no kernel of the series 6.12; it has: 6.1\n"),
	},
	{
		.name = "build-options-are-not-ignored",
		.script = "$MODLAB kernel build --kernel distro --profile debug",
		.status = STATUS_USAGE,
		.shows = ARGV("--profile needs a kernel that modlab builds"),
	},
	{
		.name = "without-apt-the-default-is-the-hosts",
		.script =
			"mkdir bin; ln -s $(PATH=$PATH:/sbin command -v depmod) bin\n"
			"for k in distro host; do PATH=$PWD/bin $MODLAB kernel path config --kernel $k >$k 2>&1 || true; done\n"
			"cmp distro host; PATH=$PWD/bin $MODLAB kernel build --kernel lab",
		.status = STATUS_UNTESTABLE,
		.shows = ARGV("apt, which this host lacks"),
	},
};

/* The host has oldstable. The newest series is in backports, as is usual before a Debian release. */
#define SUITES                                                                       \
	"sign_with debian; publish_kernel 6.1.0-9; release oldstable\n"              \
	"release oldstable-backports; publish_kernel 6.12.3+deb13; release stable\n" \
	"publish_kernel 7.2.1+deb14; release unstable; use_suite oldstable\n"
#define BACKPORTS \
	"publish_kernel 7.10.2+deb13; publish_kernel 7.3.1+deb13; release stable-backports\n"

static const struct script_case suite_cases[] = {
	{
		.name = "series-and-latest",
		.script = SUITES BACKPORTS
		"for k in distro distro:6.12 distro:7.2 distro:latest distro; do image --kernel $k; done",
		.shows = ARGV("image of 6.1.0-9", "image of 6.12.3", "image of 7.2.1",
			      "image of 7.10.2", "image of 6.1.0-9"),
	},
	{
		.name = "hosts-own-series-fetches-no-list",
		.script = SUITES "image --kernel distro:6.1",
		.shows = ARGV("image of 6.1.0-9"),
		.lacks = ARGV("Fetching"),
	},
	{
		.name = "cached-latest-runs-no-apt",
		.script = SUITES BACKPORTS "image --kernel distro:latest >/dev/null 2>&1\n" NO_APT
					   "image --kernel distro:latest",
		.shows = ARGV("image of 7.10.2"),
		.lacks = ARGV("modlab:"),
	},
	{
		.name = "available",
		.script = SUITES "publish linux-source-7.3 7.3.1-1 all\n" BACKPORTS
				 "$MODLAB kernel list --available | tr -s ' '\n"
				 "$MODLAB kernel list --available --format json",
		.shows = ARGV("distro:6.1 1 the host's apt sources\ndistro:6.12 1 Debian stable\n",
			      "distro:7.2 1 Debian unstable\ndistro:7.3 1 Debian stable\n",
			      "distro:7.10 1 Debian stable (latest)\n",
			      "lab:7.3 7.3.1-1 Debian stable (latest)\n", "\"suite\": null",
			      "\"latest\": true"),
	},
	{
		.name = "mirror-without-backports",
		.script = SUITES "image --kernel distro:latest",
		.shows = ARGV("Part of Debian stable is left out", "image of 7.2.1"),
	},
	{
		.name = "signature-of-a-stranger-is-refused",
		.script = SUITES "sign_with stranger\n" BACKPORTS
				 "echo 'Acquire::AllowInsecureRepositories \"true\";' >>apt/conf\n"
				 "echo 'APT::Get::AllowUnauthenticated \"true\";' >>apt/conf\n"
				 "$MODLAB kernel build --kernel distro:7.3",
		.status = STATUS_USAGE,
		.shows = ARGV("is not signed",
			      "no kernel of the series 7.3; it has: 6.1 6.12 7.2\n"),
	},
	{
		.name = "altered-package-is-refused",
		.script = SUITES BACKPORTS "sed -i s/image.of/IMAGE_OF/ mirror/linux-image-7.3*\n"
					   "$MODLAB kernel build --kernel distro:7.3",
		.status = STATUS_UNTESTABLE,
		.shows = ARGV("Hash Sum mismatch"),
	},
	{
		.name = "host-without-package-lists",
		.script = SUITES BACKPORTS
		"find apt/lists -type f -delete; image --kernel distro:7.3",
		.shows = ARGV("image of 7.3.1"),
	},
	{
		.name = "other-distributions-mirror-is-not-searched",
		.script = SUITES "publish_kernel 6.8.0-9; release noble Ubuntu; use_suite noble\n"
				 "image --kernel distro:latest",
		.shows = ARGV("reaches no Debian mirror", "image of 6.8.0-9"),
	},
};

static const struct script_case path_cases[] = {
	{
		.name = "root-is-only-read",
		.script =
			"r='my board, rev 2'; install_kernel \"$r\" 5.0; install_headers \"$r\" 5.0\n"
			"ln -s /usr/src/linux-headers-5.0 \"$r/lib/modules/5.0/build\"; before=$(state \"$r\")\n"
			"$MODLAB kernel build --kernel \"$r\"; make -s -C \"$($MODLAB kernel path build --kernel \"$r\")\"\n"
			"ls \"$($MODLAB kernel path modules --kernel \"$r\")\"; [ \"$before\" = \"$(state \"$r\")\" ]",
		.shows = ARGV("is ready: 5.0", "common half of 5.0", "modules.dep.bin"),
	},
	{
		.name = "headers-of-another-release-are-not-used",
		.script = ROOT
		"install_headers root 5.0-generic\n"
		"ln -s /usr/src/linux-headers-5.0-generic root/lib/modules/5.0-board/build\n"
		"$MODLAB kernel path build --kernel root",
		.status = STATUS_UNTESTABLE,
		.shows = ARGV("comes with no build"),
	},
	{
		.name = "root-with-two-kernels",
		.script = ROOT
		"install_kernel root 5.1; mkdir root/lib/modules/4.0-removed\n"
		"image --kernel root/lib/modules/5.1/; image --kernel root/boot/vmlinuz-5.0-board\n"
		"$MODLAB kernel build --kernel root",
		.status = STATUS_USAGE,
		.shows = ARGV("image of 5.1", "image of 5.0-board", "holds 2 kernels",
			      "modules/5.0-board", "modules/5.1"),
	},
	{
		.name = "root-brings-its-architecture",
		.script = "install_kernel a 5.0 arm64; install_kernel b 5.0 x86_64\n"
			  "$MODLAB kernel build --kernel a; $MODLAB kernel build --kernel b\n"
			  "echo CONFIG_RISCV=y >a/boot/config-5.0; $MODLAB kernel build --kernel a",
		.status = STATUS_UNTESTABLE,
		.shows = ARGV("for arm64", "for x86_64", "architecture that has no guest"),
	},
	{
		.name = "configuration-inside-the-image",
		.script = ROOT
		"{ printf codeIKCFG_ST; gzip <root/boot/config-5.0-board; echo IKCFG_EDcode; } >root/boot/Image\n"
		"rm root/boot/*-board; $MODLAB kernel build --kernel root\n"
		"echo bare >root/boot/Image; $MODLAB kernel build --kernel root",
		.status = STATUS_UNTESTABLE,
		.shows = ARGV("is ready", "cannot find the configuration"),
	},
	{
		.name = "configuration-inside-a-compressed-image",
		.script = ROOT
		"{ seq 9999; printf IKCFG_ST; gzip <root/boot/config-5.0-board; } | gzip >root/boot/Image.gz\n"
		"rm root/boot/*-board; $MODLAB kernel build --kernel root",
		.shows = ARGV("is ready"),
	},
	{
		.name = "missing-options-are-listed",
		.script = ROOT
		"sed -i -e /_DEVTMPFS=/d -e '/_PCI=/s/y/m/' -e /_KPROBES/d root/boot/config-*\n"
		"$MODLAB run --kernel root -- true",
		.status = STATUS_UNTESTABLE,
		.shows = ARGV(
			"lacks options that a guest needs:\nCONFIG_DEVTMPFS=y\nCONFIG_PCI=y\nRebuild"),
	},
	{
		.name = "libkmod-does-not-print",
		.script = ROOT
		"PATH=$PATH:/sbin depmod -b root 5.0-board; unset KMOD_LOG\n"
		"echo 'softdpe a pre: b' >>root/lib/modules/5.0-board/modules.softdep\n"
		"$MODLAB run --kernel root -m absent -- true",
		.status = STATUS_USAGE,
		.shows = ARGV("neither a file nor a module"),
		.lacks = ARGV("libkmod"),
	},
	{
		.name = "unreadable-image",
		.script = ROOT
		"chmod 0 root/boot/vmlinuz-*; as_user=\n"
		"[ $UID != 0 ] || as_user='setpriv --bounding-set -dac_override,-dac_read_search'\n"
		"$as_user $MODLAB kernel path config --kernel root\n"
		"$as_user $MODLAB run --kernel root -- true",
		.status = STATUS_UNTESTABLE,
		.shows = ARGV("boot/config-5.0-board", "you may not read", "--kernel distro"),
	},
	{
		.name = "build-directory-moved-with-its-source",
		.script =
			"mkdir -p ci/linux/out; cp -r \"$TOY\"/. ci/linux; chmod -R u+w ci; cat \"$TOP\"/qemu/configs/*.config >all\n"
			"make -s -C ci/linux O=out ARCH=x86_64 KCONFIG_ALLCONFIG=$PWD/all allnoconfig\n"
			"make -s -C ci/linux O=out bzImage modules; mv ci/linux/out ci\n"
			"echo \"include $PWD/ci/linux/Makefile\" >ci/out/Makefile; ln -s $PWD/ci/linux ci/out/source\n"
			"printf 'where:\\n\\t@echo found the source\\n' >ci/linux/Makefile\n"
			"mv ci 'new home'; before=$(state new*); $MODLAB kernel build --kernel 'new home/out'\n"
			"make -s -C \"$($MODLAB kernel path build --kernel new*/out/vmlinux)\" where\n"
			"[ \"$before\" = \"$(state new*)\" ]",
		.shows = ARGV("is ready: 1.0-toy", "found the source"),
	},
	{
		.name = "unfinished-build-directory",
		.script = "mkdir out; touch out/.config; $MODLAB kernel build --kernel out",
		.status = STATUS_USAGE,
		.shows = ARGV("is not finished"),
	},
	{
		.name = "no-kernel-at-all",
		.script = "$MODLAB kernel build --kernel apt || echo status $?\n"
			  "$MODLAB kernel build --kernel '' || echo status $?\n"
			  "$MODLAB kernel build --kernel disto",
		.status = STATUS_USAGE,
		.shows =
			ARGV("apt is no kernel", "status 2", "status 2", "the nearest is 'distro'"),
	},
};

/* Entries of a megabyte each, named by how many days ago they were used. */
#define ENTRIES                                                                \
	"for e in snapshot/3 stage/2 modules/1; do mkdir -p cache/modlab/$e\n" \
	"head -c 1000000 /dev/urandom >cache/modlab/$e/data\n"                 \
	"touch -d \"${e#*/} days ago\" cache/modlab/$e.lock; done\n"           \
	"left() { echo \"left: [$(cd cache/modlab; find . -name data -printf '%h\\n' | sort | xargs)]\"; }\n"

static const struct script_case cache_cases[] = {
	{
		.name = "list",
		.script = ENTRIES ROOT "image --kernel root; $MODLAB kernel list\n"
				       "$MODLAB kernel list --format json",
		.shows = ARGV("adopted", " root\n", "snapshot        1.0", "of at most 20000 MB",
			      "\"limit\": 20000000000"),
	},
	{
		.name = "oldest-of-any-kind-go-first",
		.script = ENTRIES ROOT "MODLAB_CACHE_LIMIT=1.5M image --kernel root; left",
		.shows = ARGV("left: [./modules/1]"),
	},
	{
		.name = "snapshots-go-before-anything-older",
		.script = ENTRIES ROOT "touch cache/modlab/snapshot/3.lock\n"
				       "MODLAB_CACHE_LIMIT=2.5M image --kernel root; left",
		.shows = ARGV("left: [./modules/1 ./stage/2]"),
	},
	{
		.name = "kernel-in-use-stays-whatever-the-limit",
		.script = ENTRIES PUBLISHED "MODLAB_CACHE_LIMIT=0M image; left",
		.shows = ARGV("image of 6.1.0-9", "left: []"),
	},
	{
		.name = "prune-spares-a-running-build",
		.script = ENTRIES
		"touch gate; $MODLAB kernel build --kernel \"$TOY\" & pid=$!\n"
		"await test -s compiled; $MODLAB kernel prune; left; rm gate; wait $pid\n"
		"$MODLAB kernel prune; $MODLAB kernel list",
		.shows = ARGV("Freed 3.0 MB", "left: []", "is ready", "\n0.0 MB of"),
	},
	{
		.name = "prune-takes-no-kernel",
		.script = ENTRIES
		"$MODLAB kernel prune --kernel lab || $MODLAB kernel prune lab || left",
		.shows = ARGV("empties the whole cache", "takes no 'lab'", "./snapshot/3"),
	},
	{
		.name = "prune-takes-no-architecture",
		.script = ENTRIES "other=arm64; [ $NATIVE = amd64 ] || other=amd64\n"
				  "$MODLAB kernel prune --arch $other || true; left",
		.shows = ARGV("empties the whole cache", "./snapshot/3"),
	},
	{
		.name = "limit-needs-a-unit",
		.script = ENTRIES ROOT
		"MODLAB_CACHE_LIMIT=20 $MODLAB kernel build --kernel root || left",
		.shows = ARGV("a size with a unit", "./snapshot/3"),
	},
};

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	script_cases_add("/kernel/package", package_cases, G_N_ELEMENTS(package_cases));
	script_cases_add("/kernel/suite", suite_cases, G_N_ELEMENTS(suite_cases));
	script_cases_add("/kernel/path", path_cases, G_N_ELEMENTS(path_cases));
	script_cases_add("/kernel/cache", cache_cases, G_N_ELEMENTS(cache_cases));
	return g_test_run();
}
