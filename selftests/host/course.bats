# SPDX-License-Identifier: GPL-2.0
# `modlab lesson`: playing lessons, and handing out and grading their exercises.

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
	needs_full_check
	run -0 modlab lesson --all --kernel distro:latest exports "$TOP/Documentation/tour.md"
	refute_shows "for other kernels"
}

@test "wrong output, a wrong log line and a wrong status each fail a lesson" {
	needs_full_check
	tour=$TOP/Documentation/tour.md
	sed 's/^live$/dead/' "$tour" >1-output.md
	sed 's/^kernel: hello: Hello, world/kernel: hello: Hello, moon/' "$tour" >2-log.md
	sed 's/^live$/&\n[exit 1]/' "$tour" >3-status.md
	run -1 modlab lesson --all .
	assert_shows ": expected the line 'dead'" \
		": expected the kernel to log 'hello: Hello, moon'" \
		": expected exit status 1, not exit status 0" "0 passed, 3 failed"
}

@test "lessons are reported in their order, also if a later one ends first" {
	printf '# Slow\n~~~console\nguest# sleep 1\n~~~\n' >1-slow.md
	printf '# Quick\n~~~console\nguest# true\n~~~\n' >2-quick.md
	run -0 modlab lesson --all -j 2 .
	assert_shows "pass  slow: 1 steps" "pass  quick: 1 steps" "2 passed"
}

@test "--all skips a lesson whose profile is not built" {
	XDG_CACHE_HOME=$PWD/cache run -125 modlab lesson --all cfi
	assert_line "skip  cfi: needs \`modlab kernel build --kernel lab --profile cfi\`"
}

@test "--start and --solution overwrite nothing" {
	run -0 modlab lesson 1 --start 'a b'
	run -0 cat 'a b/first.c' 'a b/README.md'
	assert_shows TODO 'first: goodbye'
	echo mine >'a b/first.c'
	for option in --start --solution; do
		run -2 modlab lesson 1 $option 'a b'
		assert_shows "a b is not an empty folder"
	done
	assert_equal "$(cat 'a b/first.c')" mine
}

@test "a lesson without an exercise has nothing to hand out or to grade" {
	for option in --start --solution --grade; do
		run -2 modlab lesson "$TOP/Documentation/tour.md" $option answer
		assert_shows "tour.md has no exercise"
	done
}

# `modlab check` takes ENODEV for missing hardware, and would not run the lesson's test.
@test "an answer that refuses to load does not pass" {
	modlab lesson 1 --solution answer
	sed -i 's/return 0/return -ENODEV/' answer/first.c
	run -1 modlab lesson 1 --grade answer
	assert_shows "init must succeed"
}

# The edited test accepts anything, and no device is plugged, so the probe function never runs.
@test "an answer whose code never ran does not pass" {
	needs_full_check
	modlab lesson autoload --solution answer
	sed -E 's/^(.{3}sh test).*/\1\nexit 0/' "$TOP"/Documentation/lessons/*-autoload.md >lax.md
	run -1 modlab lesson ./lax.md --grade answer
	assert_shows "its code was not exercised, so it cannot pass"
}
