#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# pack-with-zstd.sh FILE...: makes ./lib/modules/1.0 from modules, as a kernel that uses zstd has it.
set -euo pipefail

mkdir -p lib/modules/1.0/kernel
for file; do
	xz -dcf "$file" | zstd -qo "lib/modules/1.0/kernel/$(basename "$file" .xz).zst"
done
PATH=$PATH:/sbin:/usr/sbin depmod -b . 1.0
