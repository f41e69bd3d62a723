#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Has the edu device compute a factorial, and then fails so that the output becomes evidence.
cd /sys/bus/pci/drivers/demo_edu/0* || exit
echo 5 >factorial
echo "got $(cat factorial)"
exit 3
