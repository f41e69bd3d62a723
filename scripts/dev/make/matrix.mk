# SPDX-License-Identifier: GPL-2.0
# The wider check. CELLS="cfi arm64-lab" runs those cells alone, without the host tests.

.PHONY: check-matrix

# One recipe, so that a failed cell stops nothing and no two kernel builds compete.
check-matrix: build/modlab build/tally ## Test every supported kernel, compiler and architecture
	@status=0; \
	scripts/dev/with-kernels.sh scripts/dev/matrix.sh build/modlab build/matrix $(CELLS) || status=1; \
	if [ -z "$(CELLS)" ]; then \
		scripts/dev/with-kernels.sh $(MAKE) SLOW=1 $(HOST_LOGS) && \
			$(TALLY) sum $(HOST_LOGS) || status=1; \
	fi; \
	exit $$status
