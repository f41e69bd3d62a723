# SPDX-License-Identifier: GPL-2.0

.PHONY: check-planted
check-planted: build/modlab ## Plant faults in a scratch loader, and see the suite catch each; FAULTS=GLOB
	@selftests/planted/run.sh '$(FAULTS)'
