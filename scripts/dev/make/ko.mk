# SPDX-License-Identifier: GPL-2.0
# What scripts/lib/ko needs beyond the other host code.

# These libraries tell where a compressed stream ends, which libarchive does not.
PACKAGES += liblzma libzstd zlib

# Only the readers are instrumented; the rest comes from the ordinary library.
FUZZ_SECONDS ?= 1800
FUZZ_FLAGS := -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
FUZZ_SOURCES := $(wildcard scripts/lib/ko/*.c scripts/tools/explain/*.c scripts/tools/inspect/*.c) \
	scripts/cli/view/inspection.c scripts/cli/view/verdicts.c selftests/host/fuzz/readers.c
FUZZ_OBJECTS := $(FUZZ_SOURCES:%.c=build/obj-fuzz/%.o)

build/obj-fuzz/%.o: %.c
	@mkdir -p $(@D)
	$(call quiet,CC) clang-22 $(HOST_CPPFLAGS) $(FUZZ_FLAGS) -MMD -MP -c -o $@ $<

build/fuzz-readers: $(FUZZ_OBJECTS) $(LIBRARY)
	$(call quiet,LD) clang-22 $(FUZZ_FLAGS) -o $@ $^ $(HOST_LIBS)

.PHONY: fuzz
fuzz: build/fuzz-readers build/modlab ## Fuzz the .ko and log readers for FUZZ_SECONDS
	@selftests/host/fuzz/seed.sh build/fuzz-corpus
	G_SLICE=always-malloc $< -max_total_time=$(FUZZ_SECONDS) -timeout=30 -print_final_stats=1 \
		-artifact_prefix=build/fuzz- build/fuzz-corpus

-include $(FUZZ_OBJECTS:.o=.d)
