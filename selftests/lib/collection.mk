# SPDX-License-Identifier: GPL-2.0
# The make rules of a collection of tests. A collection's Makefile only includes this file.
#
# Each NAME_test.c becomes a static program. The other C files of the folder, and those of
# selftests/lib, are linked into all of them. KSELFTEST is the folder that has the kernel's lib.mk.

ifeq ($(wildcard $(KSELFTEST)/lib.mk),)
$(error Set KSELFTEST to tools/testing/selftests of a kernel source, or use `modlab test`)
endif

OUTPUT ?= .
TEST_GEN_PROGS := $(patsubst %.c,%,$(wildcard *_test.c))

# Above -O0 the harness's longjmp() loses local variables. Fixed addresses let the host read the
# needs out of a program.
CFLAGS += -std=gnu23 -D_GNU_SOURCE= -O0 -Wall -fno-pie -I../.. -isystem $(KSELFTEST)

# If a case gave one need twice, C would silently keep only the last value.
CFLAGS += -Werror=override-init
LDFLAGS += -static -no-pie -pthread -s

OVERRIDE_TARGETS := 1
include $(KSELFTEST)/lib.mk

HEADERS := $(wildcard *.h ../lib/*.h ../../modules/include/*.h) $(KSELFTEST)/kselftest_harness.h
HELPERS := $(patsubst %.c,$(OUTPUT)/%.o,$(filter-out %_test.c,$(wildcard *.c))) \
	$(patsubst ../lib/%.c,$(OUTPUT)/lib-%.o,$(wildcard ../lib/*.c))
EXTRA_CLEAN += $(HELPERS) $(TEST_GEN_PROGS:=.o)

.SECONDARY:
.DELETE_ON_ERROR:

$(OUTPUT)/lib-%.o: ../lib/%.c $(wildcard ../lib/*.h) $(MAKEFILE_LIST)
	$(CC) $(CFLAGS) -O2 -c -o $@ $<

$(OUTPUT)/%.o: %.c $(HEADERS) $(MAKEFILE_LIST)
	$(CC) $(CFLAGS) -c -o $@ $<

$(TEST_GEN_PROGS): %: %.o $(HELPERS)
	$(CC) $(LDFLAGS) -o $@ $^ $(LDLIBS)
