# SPDX-License-Identifier: GPL-2.0
# modlab includes this at the end of each Kbuild file of a source that uses KBUILD_EXTRA_SYMBOLS.
# Only the symbol lists inside the build's work folder fit the guest's kernel. This file prints the
# paths of the other lists, so that modlab can build their modules and put the exports in
# extra.symvers.

ifneq ($(filter %/Makefile.modpost,$(MAKEFILE_LIST)),)
modlab-ours := $(MODLAB_WORK)/extra.symvers
modlab-named := $(filter-out $(modlab-ours),$(abspath $(KBUILD_EXTRA_SYMBOLS)))
modlab-usable := $(wildcard $(filter $(MODLAB_WORK)/%,$(modlab-named)))
$(foreach list,$(filter-out $(modlab-usable),$(modlab-named)),$(info modlab: symbol list $(list)))
override KBUILD_EXTRA_SYMBOLS := $(modlab-usable) $(modlab-ours)
endif
