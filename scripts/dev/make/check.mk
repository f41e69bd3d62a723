# SPDX-License-Identifier: GPL-2.0
# The tests. A host test lies beside the program, so that it finds modlab's files the same way.

HOST_TESTS := $(patsubst selftests/host/%.c,build/%$(FLAVOUR),$(wildcard selftests/host/*_test.c))
TEST_LIBRARY := $(patsubst %.c,$(OBJ)/%.o,$(wildcard selftests/host/lib/*.c))

$(TEST_LIBRARY): CPPFLAGS += -DMODLAB_PROGRAM='"$(PROGRAM)"'

build/%_test$(FLAVOUR): $(OBJ)/selftests/host/%_test.o $(TEST_LIBRARY) $(LIBRARY) | $(PROGRAM)
	$(call quiet,LD) $(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS) -o $@ $^ $(HOST_LIBS)

TALLY := build/tally

ifndef SANITIZE
$(TALLY): $(OBJ)/scripts/dev/tally.o $(LIBRARY)
	$(link)
endif

# Each log is one test program's output. SLOW=1 adds the host tests that take minutes.
PROGRAM_LOGS := $(HOST_TESTS:build/%$(FLAVOUR)=build/logs/%.log)
BATS_LOGS := $(patsubst selftests/host/%,build/logs/%.log,$(wildcard selftests/host/*.bats))
HOST_LOGS := $(PROGRAM_LOGS) $(BATS_LOGS)
SUITE_KERNELS := distro $(if $(QUICK),,lab distro-6.1 distro-latest)
SUITE_LOGS := $(SUITE_KERNELS:%=build/logs/suite-%.log)

.PHONY: check check-quick check-logs lint kernels

check: build/modlab $(TALLY) ## Run the tests: the host's under ASan and UBSan, the suite on four kernels
	@scripts/dev/with-kernels.sh $(MAKE) SANITIZE=1 check-logs
	@$(TALLY) sum $(SUITE_LOGS) $(HOST_LOGS)

check-quick: build/modlab $(TALLY) ## Run the tests that need no kernel build, without the sanitizers
	@scripts/dev/with-kernels.sh $(MAKE) QUICK=1 check-logs
	@$(TALLY) sum build/logs/suite-distro.log $(HOST_LOGS)

check-logs: $(SUITE_LOGS) $(HOST_LOGS)

# These come first, so that no test spends its time limit waiting for a download or a build.
kernels:
	@for kernel in distro distro:6.1 distro:latest $(if $(QUICK),,lab); do \
		build/modlab kernel build --kernel $$kernel >/dev/null || exit; done

$(SUITE_LOGS): build/logs/suite-%.log: kernels
	@$(TALLY) run $@ build/modlab test --kernel $(subst -,:,$*) --format ktap

# ASan's strstr() measures the whole text at each call, which makes splitting a flood quadratic.
RUN_HOST_TEST = G_SLICE=always-malloc ASAN_OPTIONS=intercept_strstr=0 $(TALLY) run $@

$(PROGRAM_LOGS): build/logs/%.log: build/%$(FLAVOUR) kernels
	@$(RUN_HOST_TEST) $< $(if $(SLOW),-m slow)

$(BATS_LOGS): build/logs/%.log: selftests/host/% $(PROGRAM) kernels
	@MODLAB='$(CURDIR)/$(PROGRAM)' $(RUN_HOST_TEST) bats --tap --print-output-on-failure $<

lint: build/modlab ## Run the formatters' checks, the linters and the type checkers
	@scripts/dev/with-kernels.sh scripts/dev/lint.sh
