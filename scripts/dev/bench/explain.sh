# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# inspect and explain: one module, every module of the packaged kernel, and a long log.

export MODULES SYMVERS ONE PATH="$PATH:/usr/sbin"
MODULES=$("$MODLAB" kernel path modules)
SYMVERS=$("$MODLAB" kernel path build)/Module.symvers
ONE=$(find "$MODULES" -name 'dummy.ko*')
{
	yes '[    1.000000] usb 1-1: new high-speed USB device number 2 using xhci_hcd' | head -200000
	cut -f3 "$TOP/selftests/host/data/explain/lines.tsv"
} >long.log

measure "inspect one module" '$MODLAB inspect "$ONE"'
measure "explain one module" '$MODLAB explain "$ONE"'
RUNS=2 measure "explain, all modules" '$MODLAB explain "$MODULES"' "depmod -e -E" \
	'depmod -n -e -E "$SYMVERS" -b "${MODULES%/lib/modules/*}" "${MODULES##*/}"' 1.67
measure "explain a log of 200,000 lines" '$MODLAB explain --log long.log; [ $? = 1 ]'
