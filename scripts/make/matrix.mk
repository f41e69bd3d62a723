# SPDX-License-Identifier: GPL-2.0
# The wider check. CELLS="cfi arm64-lab" runs those cells alone, without the host tests.

.PHONY: check-matrix

# One recipe, so that make's -j never has two kernel builds or sets of guests compete.
check-matrix: $(PROGRAM) host-tests ## Test every supported kernel, compiler and architecture
	@status=0; \
	scripts/matrix.sh $(PROGRAM) build/matrix $(CELLS) || status=1; \
	for test in $(if $(CELLS),,$(HOST_TESTS)); do \
		$$test -m slow || { echo "Failed: $$test -m slow" >&2; status=1; }; \
	done; \
	exit $$status
