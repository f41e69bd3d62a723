# SPDX-License-Identifier: GPL-2.0

.PHONY: check-planted
check-planted: build/modlab ## Check that the suite catches faults planted in the loader; FAULTS=GLOB
	@selftests/planted/run.sh '$(FAULTS)'
