# SPDX-License-Identifier: GPL-2.0
# Targets for people. The rules behind them are in scripts/dev/make; Kbuild lists the modules.

VERSION := 0.1.0

.PHONY: all setup demo help clean

all: build/modlab ## Build build/modlab

setup: ## Install the host packages that are missing; ARCH=arm64 adds the cross tools
	@scripts/setup.sh $(ARCH) $(filter lint fuzz,$(MAKECMDGOALS)) \
		$(if $(filter check-matrix,$(MAKECMDGOALS)),x86_64 arm64 cfi)

demo: build/modlab ## Take the narrated tour in a real guest
	@build/modlab demo

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(MAKEFILE_LIST) | expand -t 18

clean: ## Remove build/; `modlab kernel prune` empties the cache
	rm -rf build

include scripts/dev/make/host.mk
include $(filter-out %/host.mk,$(wildcard scripts/dev/make/*.mk))
