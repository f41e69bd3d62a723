# SPDX-License-Identifier: GPL-2.0
# The host programs. SANITIZE=1 builds a second set beside the first, with ASan and UBSan.

MAKEFLAGS += $(if $(filter 0,$(MAKELEVEL)),-j$(shell nproc)) --no-print-directory
.DELETE_ON_ERROR:
.SECONDARY:

# With `make setup demo`, nothing may be compiled before the packages are there.
AFTER_SETUP := $(filter setup,$(MAKECMDGOALS))

FLAVOUR := $(if $(SANITIZE),-sanitized)
OBJ := build/obj$(FLAVOUR)
PROGRAM := build/modlab$(FLAVOUR)
LIBRARY := $(OBJ)/libmodlab.a

# pkg-config is asked when a recipe runs, which is after `setup`.
PACKAGES := glib-2.0 jansson libarchive libcmark libcrypto libelf libkmod
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wmissing-prototypes -Wno-unused-parameter
SANITIZERS := $(if $(SANITIZE),-O1 -fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all)
HOST_CPPFLAGS = -std=gnu11 -D_GNU_SOURCE -I. -DMODLAB_VERSION='"$(VERSION)"' \
	$$(pkg-config --cflags $(PACKAGES) | sed 's/\(^\| \)-I/ -isystem /g') $(CPPFLAGS)
HOST_LIBS = -Wl,--as-needed $$(pkg-config --libs $(PACKAGES)) -lm
CCACHE := $(shell command -v ccache)

COMMAND_SOURCES := scripts/modlab/main.c $(wildcard scripts/modlab/cmd_*.c)
LIBRARY_SOURCES := $(filter-out $(COMMAND_SOURCES), \
	$(wildcard scripts/*/*.c scripts/*/*/*.c qemu/host/*.c))

SILENT := $(findstring s,$(filter-out -%,$(firstword $(MAKEFLAGS))))
quiet = $(if $(V)$(SILENT),,@printf '  %-6s %s\n' $(1) $@;)
link = $(call quiet,LD) $(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS) -o $@ $^ $(HOST_LIBS)

$(OBJ)/%.o: %.c Makefile scripts/make/host.mk | $(AFTER_SETUP)
	@mkdir -p $(@D)
	$(call quiet,CC) $(CCACHE) $(CC) $(HOST_CPPFLAGS) $(WARNINGS) $(if $(WERROR),-Werror) \
		$(CFLAGS) $(SANITIZERS) -MMD -MP -c -o $@ $<

$(LIBRARY): $(LIBRARY_SOURCES:%.c=$(OBJ)/%.o)
	$(call quiet,AR) rm -f $@; $(AR) rcsT $@ $^

$(PROGRAM): $(COMMAND_SOURCES:%.c=$(OBJ)/%.o) $(LIBRARY)
	$(link)

-include $(shell find $(OBJ) -name '*.d' 2>/dev/null)

.PHONY: host-flags
host-flags:
	@echo $(HOST_CPPFLAGS) $(WARNINGS)
