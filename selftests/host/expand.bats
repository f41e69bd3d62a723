# SPDX-License-Identifier: GPL-2.0
# `modlab expand`: the places that it names, and its answers to bad input.

load lib/common

# assert_refused MESSAGE ARGUMENT...
assert_refused() {
	run -2 --separate-stderr modlab expand "${@:2}"
	assert_stderr_shows "$1"
}

@test "each layer names the line on which a header defines that macro" {
	modlab expand module_param --as obj-m --show layers |
		awk -F '[ :(]' '/^[^ ]+\.h:/ { place = $1 " " $2 } /^#define/ { print $2, place }' >places
	# No definition spells out the third name, because it is pasted together.
	run -0 cut -d ' ' -f 1 places
	assert_shows $'module_param\nmodule_param_named\nparam_check_int\n'

	headers=("$(modlab kernel path build)"/../*-common)
	while read -r name file line; do
		run -0 sed -n "${line}p" "${headers[0]}/$file"
		assert_output --regexp "define\s*$name\b"
	done <places
}

@test "a wrong macro or option is a usage error" {
	assert_refused "The nearest is module_init" modul_init
	assert_refused "container_of takes arguments" container_of
	assert_refused "brackets closed" 'a(b))'
	assert_refused "--as takes" module_init --as obj-n
	assert_refused "--show takes" module_init --show layers,nothing
}

@test "a wrong place in a file is a usage error" {
	printf '/*\nint a;\n*/ int b(\nvoid);\nint c;\n' >a.c
	assert_refused "names no line" a.c
	assert_refused "has no line 9" a.c:9
	assert_refused "no statement starts" a.c:2
	assert_refused "no statement starts" a.c:4
	assert_refused "no macro is expanded" a.c:5
	assert_refused "No such file" b.c:1
}
