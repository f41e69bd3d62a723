# SPDX-License-Identifier: GPL-2.0
# modlab builds its modules, tests and guest programs for each kernel, so their sources are
# installed, laid out as in the checkout, and the program goes one folder below them.

PREFIX ?= /usr/local
ROOT = $(DESTDIR)$(PREFIX)

DATA := COPYING README.md Documentation Kbuild modules qemu/configs qemu/guest selftests
NOT_DATA := selftests/host '*.o' '*.ko' '*.mod' '*.mod.c' '.*.cmd' '.*.d' modules.order

.PHONY: install uninstall deb

build/modlab.1: Documentation/commands.md Makefile | $(AFTER_SETUP)
	@mkdir -p $(@D)
	$(call quiet,MAN) { printf '.TH MODLAB 1 "" "modlab $(VERSION)"\n.SH NAME\n' && \
		printf '%s\n' 'modlab \- a lab for Linux kernel modules' && \
		sed '1s/.*/# Description/; s/^##/#/' $< | cmark --to man; } >$@

install: build/modlab build/modlab.1 ## Install under PREFIX (/usr/local) and DESTDIR
	rm -rf '$(ROOT)/lib/modlab'
	install -D build/modlab '$(ROOT)/lib/modlab/bin/modlab'
	tar -c --mode=a+rX,go-w $(NOT_DATA:%=--exclude=%) $(DATA) | \
		tar -xp --no-same-owner -C '$(ROOT)/lib/modlab'
	install -d '$(ROOT)/bin' '$(ROOT)/share/doc'
	ln -sfn ../lib/modlab/bin/modlab '$(ROOT)/bin/modlab'
	ln -sfn ../../lib/modlab/Documentation '$(ROOT)/share/doc/modlab'
	install -D -m 644 build/modlab.1 '$(ROOT)/share/man/man1/modlab.1'
	install -D -m 644 scripts/cli/completion.bash '$(ROOT)/share/bash-completion/completions/modlab'

uninstall: ## Remove what install put there
	cd '$(ROOT)' && rm -rf bin/modlab lib/modlab share/doc/modlab share/man/man1/modlab.1 \
		share/bash-completion/completions/modlab

deb: build/modlab build/modlab.1 ## Make a Debian package in build/
	@rm -rf build/deb
	@$(MAKE) -s install DESTDIR=build/deb/root PREFIX=/usr
	@scripts/dev/deb.sh build/deb $(VERSION)
