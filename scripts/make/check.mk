# SPDX-License-Identifier: GPL-2.0
# The tests. A host test lies beside the program, so that it finds modlab's files the same way.

HOST_TESTS := $(patsubst selftests/host/%.c,build/%$(FLAVOUR),$(wildcard selftests/host/*_test.c))
TEST_LIBRARY := $(patsubst %.c,$(OBJ)/%.o,$(wildcard selftests/host/lib/*.c))

$(TEST_LIBRARY): CPPFLAGS += -DMODLAB_PROGRAM='"$(PROGRAM)"'

build/%_test$(FLAVOUR): $(OBJ)/selftests/host/%_test.o $(TEST_LIBRARY) $(LIBRARY) | $(PROGRAM)
	$(call quiet,LD) $(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS) -o $@ $^ $(HOST_LIBS)

.PHONY: host-tests
host-tests: $(HOST_TESTS)

# Each log is one test program's output. SLOW=1 adds the host tests that take minutes.
HOST_LOGS := $(HOST_TESTS:build/%$(FLAVOUR)=build/logs/%.log)
SUITE_LOGS := $(addprefix build/logs/suite-,lab.log distro.log distro-6.1.log distro-latest.log)

.PHONY: check check-logs lint lab-kernel

check: build/modlab ## Run the tests: the host's under ASan and UBSan, the suite on four kernels
	@scripts/with-kernels.sh $(MAKE) SANITIZE=1 check-logs
	@scripts/tally.sh sum $(SUITE_LOGS) $(HOST_LOGS)

check-logs: $(SUITE_LOGS) $(HOST_LOGS)

# First, so that no test spends its time limit waiting for it.
lab-kernel:
	@build/modlab kernel build --kernel lab >/dev/null

$(SUITE_LOGS): build/logs/suite-%.log: lab-kernel
	@scripts/tally.sh run $@ build/modlab test --kernel $(subst -,:,$*) --format ktap

# ASan's strstr() measures the whole text at each call, which makes splitting a flood quadratic.
$(HOST_LOGS): build/logs/%.log: build/%$(FLAVOUR) lab-kernel
	@G_SLICE=always-malloc ASAN_OPTIONS=intercept_strstr=0 \
		scripts/tally.sh run $@ $< $(if $(SLOW),-m slow)

lint: build/modlab ## Run the formatters' checks, the linters and the type checkers
	@scripts/with-kernels.sh scripts/lint.sh
