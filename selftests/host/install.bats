# SPDX-License-Identifier: GPL-2.0
# An installed modlab, and the manual's commands, which are run with it.

load lib/common

# install_into DESTDIR [TARGET]
install_into() {
	make -s -C "$TOP" "${2:-install}" SANITIZE= DESTDIR="$1" PREFIX=/usr
}

setup_file() {
	export USR="$BATS_FILE_TMPDIR/my root/usr"
	install_into "${USR%/usr}"
	PATH=$USR/bin:$PATH
}

# These tests run the installed program, which is on PATH.
unset -f modlab

# page_commands PAGE: prints the "$ " lines of its console blocks, each with a check of its status.
page_commands() {
	awk '/^```/ { inside = $0 == "```console" }
	continued || inside && sub(/^\$ /, "") {
		print
		continued = /\\$/
		if (!continued)
			print "[ $? = " (sub(/.*# exits /, "") ? $0 : 0) " ] || exit 1"
	}' "$TOP/$1"
}

assert_page_works() {
	page_commands "$1" >commands
	assert [ -s commands ]
	mkdir work
	cd work || return
	cp "$TOP/modules/demo/hello.c" .
	modlab build hello.c
	run -0 bash -x ../commands
}

# offer WORD...: prints what bash completes after "modlab WORD...".
offer() {
	# shellcheck source=/dev/null
	source "$USR/share/bash-completion/completions/modlab"
	COMP_WORDS=(modlab "$@")
	COMP_CWORD=$#
	_modlab modlab "${!#}" "${COMP_WORDS[-2]}"
	echo "${COMPREPLY[@]}"
}

@test "bash completes commands, options and their values" {
	run offer ru
	assert_output run
	run offer run --ti
	assert_output --timeout
	run offer test --format j
	assert_output "json junit"
}

@test "the manual page describes every command and option" {
	sed 's/\\-/-/g' "$USR/share/man/man1/modlab.1" >page
	run offer ''
	assert_shows explain
	for command in $output; do
		[[ $command != -* ]] || continue
		for word in "modlab $command" $(offer "$command" -); do
			assert grep -qe "$word\\b" page
		done
	done
}

@test "--version prints the version" {
	run -0 modlab --version
	assert_output "modlab $(sed -n 's/^VERSION := //p' "$TOP/Makefile")"
}

@test "uninstall removes every file" {
	install_into "$PWD/my root"
	install_into "$PWD/my root" uninstall
	run -0 find . ! -type d
	assert_output ""
}

@test "the installed program needs neither the checkout nor a network" {
	run -0 --separate-stderr bwrap --dev-bind / / --tmpfs "$(realpath "$TOP")" --unshare-net \
		modlab demo
	assert_shows "edu version 1.0 is alive"
	refute_shows $'\e'
}

@test "the commands in the README work" {
	assert_page_works README.md
}

@test "the commands in the manual work" {
	needs_full_check
	for page in "$TOP"/Documentation/*.md; do
		page=${page#"$TOP"/}
		[[ $(page_commands "$page") ]] || continue
		echo "page: $page"
		cd "$(mktemp -d -p "$BATS_TEST_TMPDIR")"
		assert_page_works "$page"
	done
}
