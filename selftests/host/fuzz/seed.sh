#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Fills a folder with the fuzzer's first inputs: small modules of the packaged kernel, and logs.
set -euo pipefail

corpus=$1
modules=$(build/modlab kernel path modules)

mkdir -p "$corpus"
split --lines=6 selftests/host/data/explain/lines.tsv "$corpus/log-"
for name in dummy crc7 pvpanic-pci snd-virmidi ledtrig-default-on; do
	packed=$(find "$modules" -name "$name.ko.xz")
	xz -dc "$packed" >"$corpus/$name.ko"
done
cp "$packed" "$corpus"
gzip -nkf "$corpus/crc7.ko"
cat "$packed" "$corpus/log-aa" >"$corpus/stray.ko.xz"
cat "$corpus/crc7.ko.gz" "$corpus/crc7.ko.gz" >"$corpus/twice.ko.gz"
# A zstd frame with one stored block, then a stray byte.
printf '\x28\xb5\x2f\xfd\x20\x04\x21\0\0\x7fELF\n' >"$corpus/stray.ko.zst"
