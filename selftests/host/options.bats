# SPDX-License-Identifier: GPL-2.0
# How every command reads its options.

load lib/common

@test "a number may follow -j with or without a space" {
	run -0 modlab kernel list -j2
	run -0 modlab kernel list -j 2
	run -2 modlab kernel list -j0
	assert_shows "-j takes a whole number" "not '0'"
}

@test "an unknown option is named, with the nearest one" {
	run -2 modlab kernel list --fromat=json
	assert_shows "kernel has no option --fromat" "The nearest is --format"
	run -2 modlab kernel list -xj2
	assert_shows "kernel has no option -x"
}

@test "an option cannot be abbreviated" {
	run -2 modlab kernel list --form json
	assert_shows "kernel has no option --form" "The nearest is --format"
}

@test "a value that is missing or not wanted is reported" {
	run -2 modlab kernel list --format
	assert_shows "--format needs a value"
	run -2 modlab kernel list --available=yes
	assert_shows "--available takes no value"
}

@test "a word after -- is an argument, even if it looks like an option" {
	run -2 modlab kernel list -- --available
	assert_shows "kernel list takes no '--available'"
}

@test "the options of a guest's command stay with that command" {
	run -0 --separate-stderr modlab run echo -j2 --cold -- x
	assert_output "-j2 --cold -- x"
}
