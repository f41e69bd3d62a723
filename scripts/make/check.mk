# SPDX-License-Identifier: GPL-2.0
# The tests. A host test lies beside the program, so that it finds modlab's files the same way.

HOST_TESTS := $(patsubst selftests/host/%.c,build/%$(FLAVOUR),$(wildcard selftests/host/*_test.c))
TEST_LIBRARY := $(patsubst %.c,$(OBJ)/%.o,$(wildcard selftests/host/lib/*.c))

$(TEST_LIBRARY): CPPFLAGS += -DMODLAB_PROGRAM='"$(PROGRAM)"'

build/%_test$(FLAVOUR): $(OBJ)/selftests/host/%_test.o $(TEST_LIBRARY) $(LIBRARY) | $(PROGRAM)
	$(call quiet,LD) $(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS) -o $@ $^ $(HOST_LIBS)

.PHONY: host-tests
host-tests: $(HOST_TESTS)
