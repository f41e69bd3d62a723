# SPDX-License-Identifier: GPL-2.0
#
# A kernel that builds in an instant, for tests of all that surrounds a build. It keeps to Kbuild's
# conventions: O=, .NAME.cmd records, and the names of targets and products. Its image is the text
# of its sources after preprocessing, and each compile adds a line to the file $TOY_LOG.

ifndef IN_OUTPUT

.PHONY: $(MAKECMDGOALS) forward
$(MAKECMDGOALS): forward
	@:
forward:
	@if [ -e .config ] || [ -d include/config ]; then \
		echo '*** The source tree is not clean'; exit 1; fi
	@$(MAKE) --no-print-directory -C $(O) -f ../Makefile $(MAKECMDGOALS) IN_OUTPUT=1

else

RELEASE := 1.0-toy
OBJECTS := init/main.o kernel/core.o
VPATH := ..

.PHONY: allnoconfig olddefconfig bzImage Image modules modules_install FORCE

# An option with UNKNOWN in its name does not exist, and one with FORCED cannot be turned off.
SETTLE := sed -e /UNKNOWN/d -e 's/^\# \(CONFIG_.*FORCED\) is not set/\1=y/'

allnoconfig:
	@{ echo "CONFIG_$(ARCH)=y" | tr a-z A-Z | sed 's/Y$$/y/'; $(SETTLE) $(KCONFIG_ALLCONFIG); } >.config

olddefconfig:
	@$(SETTLE) -i .config

modules: vmlinux
	@touch Module.symvers modules.builtin modules.order
	@mkdir -p include/config include/generated
	@echo $(RELEASE) >include/config/kernel.release
	@echo '#define UTS_RELEASE "$(RELEASE)"' >include/generated/utsrelease.h

modules_install:
	@mkdir -p $(INSTALL_MOD_PATH)/lib/modules/$(RELEASE)

bzImage Image: vmlinux
	@mkdir -p arch/x86/boot arch/arm64/boot
	@rm -f arch/*/boot/$@
	@cat vmlinux | tee arch/x86/boot/$@ >arch/arm64/boot/$@

vmlinux: $(OBJECTS) FORCE
	@{ cat $(OBJECTS); echo "made with LLVM=$(LLVM) for $(CROSS_COMPILE)"; } >$@

record = $(dir $(1)).$(notdir $(1)).cmd

# While the file $TOY_GATE exists, a compile stops with its object half written.
%.o: %.c include/toy.h FORCE
	@if [ -n "$(filter-out FORCE,$?)" ] || [ ! -e $(call record,$@) ]; then set -e; \
		echo "  CC      $@"; echo $@ >>"$${TOY_LOG:-/dev/null}"; mkdir -p $(@D); \
		(echo half >$@; while [ -e "$$TOY_GATE" ]; do sleep 0.02; done; echo half >$@); \
		cpp -P -I../include -o $@ $<; \
		echo "/* compiled by $(CC) */" >>$@; \
		echo "deps_$@ := $< ../include/toy.h" >$(call record,$@); fi

endif
