# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# Measures the first use of each command, with only the packaged kernel in the cache.

export XDG_CACHE_HOME=$WORK/cache CCACHE_DISABLE=1
cp "$TOP/modules/demo/hello.c" .
"$MODLAB" run -m ./hello.c -- cat /modules/hello.ko </dev/null >hello.ko
"$MODLAB" test --list >/dev/null

# Downloads stay in the cache, because their time depends on the network.
export ONCE=1 PREPARE
PREPARE='cd "$XDG_CACHE_HOME/modlab" && rm -rf $(ls | grep -vx "apt\|choice\|distro\|tarball")'

for command in 'demo' 'run -m hello.ko -- modprobe hello' 'test demo/symbols' \
	'autoload --device edu' 'check hello.ko' 'lesson 1' 'expand module_init' 'explain hello.ko'; do
	measure "first use: $command" "\$MODLAB $command" plain-boot
done
