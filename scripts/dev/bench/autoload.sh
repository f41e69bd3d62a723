# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# Tracing a device to its driver, and looking up modaliases with no guest.

MODULES=$("$MODLAB" kernel path modules)

awk '$2 ~ /^(pci|usb):/ && $2 !~ /\[/ && NR % 100 == 0 { gsub(/\*/, "", $2); print $2 }' \
	"$MODULES/modules.alias" >modaliases

measure "autoload edu, mdev" '$MODLAB autoload --device edu' plain-boot 8
measure "autoload edu, udev" '$MODLAB autoload --device edu --with udev' plain-boot 5
measure "autoload usb-wacom-tablet, mdev" '$MODLAB autoload --device usb-wacom-tablet' plain-boot
measure "autoload --modalias, one" '$MODLAB autoload --modalias virtio:d00000004v00001AF4'
measure "autoload --modalias, $(wc -l <modaliases) as JSON" \
	'$MODLAB autoload --format json --modalias - <modaliases'
