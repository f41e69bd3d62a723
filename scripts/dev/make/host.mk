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
PACKAGES := glib-2.0 jansson libarchive libcmark libcrypto libkmod
CFLAGS ?= -O2 -g
# These are the parts of -fhardened that do not clash with the sanitizers or with the user's flags.
HARDENING := -fPIE -fstack-protector-strong -fstack-clash-protection -ftrivial-auto-var-init=zero \
	-fzero-init-padding-bits=all $(if $(SANITIZE),,-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=3)
HARDENING_LDFLAGS := -pie -Wl,-z,relro,-z,now
WARNINGS := -Wall -Wextra -Wmissing-prototypes -Wno-unused-parameter
SANITIZERS := $(if $(SANITIZE),-O1 -fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all)
HOST_CPPFLAGS = -std=gnu23 -D_GNU_SOURCE -I. -DMODLAB_VERSION='"$(VERSION)"' \
	$$(pkg-config --cflags $(PACKAGES) | sed 's/\(^\| \)-I/ -isystem /g') $(CPPFLAGS)
HOST_LIBS = $(HARDENING_LDFLAGS) -Wl,--as-needed $$(pkg-config --libs $(PACKAGES)) -lm

# ccache goes by the date of the program that it runs, which says nothing if that is a wrapper.
CCACHE := $(if $(shell command -v ccache),CCACHE_COMPILERCHECK='%compiler% -v' ccache)

OLDEST_GCC := 16
COMPILER_STAMP := build/compiler

COMMAND_SOURCES := scripts/cli/main.c $(wildcard scripts/cli/cmd_*.c)
LIBRARY_SOURCES := $(filter-out $(COMMAND_SOURCES) scripts/dev/%, \
	$(wildcard scripts/*/*.c scripts/*/*/*.c qemu/host/*.c))

SILENT := $(findstring s,$(filter-out -%,$(firstword $(MAKEFLAGS))))
quiet = $(if $(V)$(SILENT),,@printf '  %-6s %s\n' $(1) $@;)
link = $(call quiet,LD) $(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS) -o $@ $^ $(HOST_LIBS)

# The stamp changes with the real compiler, so that all objects are then compiled again.
$(COMPILER_STAMP): FORCE | $(AFTER_SETUP)
	@scripts/dev/check-compiler.sh $(OLDEST_GCC) $@ $(CC)

.PHONY: FORCE

$(OBJ)/%.o: %.c Makefile scripts/dev/make/host.mk $(COMPILER_STAMP)
	@mkdir -p $(@D)
	$(call quiet,CC) $(CCACHE) $(CC) $(HOST_CPPFLAGS) $(WARNINGS) $(if $(WERROR),-Werror) \
		$(HARDENING) $(CFLAGS) $(SANITIZERS) -MMD -MP -c -o $@ $<

$(LIBRARY): $(LIBRARY_SOURCES:%.c=$(OBJ)/%.o)
	$(call quiet,AR) rm -f $@; $(AR) rcsT $@ $^

$(PROGRAM): $(COMMAND_SOURCES:%.c=$(OBJ)/%.o) $(LIBRARY)
	$(link)

-include $(shell find $(OBJ) -name '*.d' 2>/dev/null)

.PHONY: host-flags
host-flags:
	@echo $(HOST_CPPFLAGS) $(WARNINGS)
