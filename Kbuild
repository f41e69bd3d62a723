# SPDX-License-Identifier: GPL-2.0
#
# make -C $KDIR M=$PWD                              the demo modules
# make -C $KDIR M=$PWD MODLAB_SETS="demo faulty"    any of the folders in modules/
#
# modules_install installs whatever was built, so the sets that can crash a kernel, or that are of
# use to the tests alone, must be asked for.

MODLAB_SETS ?= demo

obj-m += $(MODLAB_SETS:%=modules/%/)
