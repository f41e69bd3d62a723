#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# load-and-unload.sh LOADER FILE, in a guest. Prints the errno of the load, which is 0 on success.
# Exits with 0 only if the module was unloaded again, so that the guest can be reused.
before=$(cat /proc/modules)
"$1" "$2" 0 ''
rmmod "$(head -n 1 /proc/modules | cut -d ' ' -f 1)" && [ "$(cat /proc/modules)" = "$before" ]
