# SPDX-License-Identifier: GPL-2.0
# The course across kernels: steps with a condition, and today's syntax.

load lib/common

# write_lesson CONDITION: the block that has the condition makes it false by running.
write_lesson() {
	cat >mine.md <<-EOF
		# Mine
		~~~console if $1
		guest# touch /tmp/mark
		guest# echo second
		second
		~~~
		~~~console if test ! -e /tmp/mark
		guest# false
		shown only
		[fails]
		~~~
	EOF
}

@test "a block is played whole if its condition holds, and otherwise only shown" {
	write_lesson 'test ! -e /tmp/mark'
	run -0 modlab lesson ./mine.md
	assert_shows "echo second" "Not run" "guest# false" "shown only" "[fails]" "2 of 3 steps"
	run -0 modlab lesson --all ./mine.md
	assert_shows "mine: 2 steps, and 1 for other kernels"
}

@test "a misspelt condition fails the lesson" {
	write_lesson 'tset -e /tmp'
	run -1 modlab lesson --all ./mine.md
	assert_shows "mine.md:3: the condition 'tset -e /tmp' must exit with 0 or 1"
}

@test "a lesson of which nothing was run does not pass" {
	printf '# Mine\n~~~console if false\nguest# true\n~~~\n' >mine.md
	run -125 modlab lesson --all ./mine.md
	assert_shows "all of its steps are for other kernels"
}

@test "the newest kernel plays every step on exports, and the tour" {
	run -0 modlab lesson --all --kernel distro:latest exports "$TOP/Documentation/tour.md"
	refute_shows "for other kernels"
}
