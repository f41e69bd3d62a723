# SPDX-License-Identifier: GPL-2.0

.PHONY: bench

bench: build/modlab ## Time each command beside its baseline; AREAS=run picks from scripts/dev/bench
	@env -u MAKEFLAGS -u MAKELEVEL scripts/dev/bench.sh $(AREAS)
