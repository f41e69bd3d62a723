# SPDX-License-Identifier: GPL-2.0
# Tests `modlab report` on saved runs.

load lib/common

# The first release wrote this file. It must stay readable, so never generate it again.
VERSION_1=$DATA/suite/version-1.json

# save FILE CASE=STATUS...: writes a run. $members may hold further members of its JSON object.
save() {
	local file=$1 pair cases=

	for pair in "${@:2}"; do
		cases+="${cases:+, }{\"name\": \"c/p.${pair%=*}\", \"status\": \"${pair#*=}\"}"
	done
	echo "{${members-} \"cases\": [$cases]}" >"$file"
}

# save_shard FILE INDEX BUILD_ID CASE=STATUS...: writes one of two shards.
save_shard() {
	members="\"shard\": {\"index\": $2, \"count\": 2},
		\"kernel\": {\"name\": \"k\", \"id\": \"$3\"}," save "$1" "${@:4}"
}

# A case passes in both shards of "old". In "new", the case of the second shard fails.
save_two_sharded_runs() {
	save_shard old1 1 old a=pass
	save_shard old2 2 old b=pass
	save_shard new1 1 new a=pass
	save_shard new2 2 new b=fail
}

# refused TEXT MESSAGE: a file that holds TEXT is a usage error.
refused() {
	printf %s "$1" >'the file'
	run -2 --separate-stderr modlab report 'the file'
	assert_stderr_shows 'the file: ' "$2"
}

@test "version 1 of the format is read, and is written back unchanged" {
	run -1 modlab report "$VERSION_1"
	assert_shows 'FAIL trial/bad.gets_the_wrong_errno (in 2 of 2 runs): Expected -EBUSY'
	assert_line "    a line of this case's log"
	assert_line '  rerun: modlab test --collection trial trial/bad.gets_the_wrong_errno'
	assert_shows $'\n5 passed, 2 failed, 3 skipped, 1 failed as known, 1 passed unexpectedly on distro (6.12.'

	run -1 modlab report --format json "$VERSION_1"
	assert_output "$(<"$VERSION_1")"
}

@test "a file may be a pipe, be compressed, and have a BOM and CRLF" {
	local plain

	run -1 modlab report <(cat "$VERSION_1")
	plain=$output
	{ printf '\357\273\277\n' && sed 's/$/\r/' "$VERSION_1"; } | gzip >edited
	run -1 modlab report edited
	assert_output "$plain"
}

@test "a comparison lists each kind of change" {
	save old same=pass broke=pass mended=crash known=xfail bad=fail gone=pass idle=pass
	save new same=pass broke=timeout mended=pass known=xpass bad=fail idle=skip born=pass
	run -1 modlab report old new
	assert_output - <<-END
		From old: 4 passed, 2 failed, 1 failed as known
		To new: 3 passed, 2 failed, 1 skipped, 1 passed unexpectedly
		  Regressed (1)
		    c/p.broke: pass -> timeout
		  Still failing (1)
		    c/p.bad: fail -> fail
		  Stopped running (2)
		    c/p.gone: pass -> absent
		    c/p.idle: pass -> skip
		  Fixed (2)
		    c/p.known: xfail -> xpass
		    c/p.mended: crash -> pass
		  Started running (1)
		    c/p.born: absent -> pass
	END

	run -1 modlab report old new --format json
	output=${output//[[:space:]]/}
	assert_shows '"regressed":["c/p.broke"],"still_failing":["c/p.bad"]'
	run -1 modlab report old new --format html
	assert_shows 'Regressed: 1' 'Still failing: 1' 'Stopped running: 2' 'Fixed: 2'
	run -2 modlab report old new --format ktap
}

@test "the later run decides the exit status" {
	save failing a=fail
	save passing a=pass
	run -1 modlab report failing failing
	run -0 modlab report failing passing
}

@test "only a case that passed can regress" {
	save old idle=skip known=xfail fine=pass
	save new idle=fail known=crash fine=pass born=fail
	run -1 modlab report old new
	refute_shows Regressed
	assert_output --partial - <<-END
		  Still failing (1)
		    c/p.known: xfail -> crash
		  Started running, and fails (2)
		    c/p.born: absent -> fail
		    c/p.idle: skip -> fail
	END
}

@test "skipped cases share one line for each reason" {
	printf '%s\n' 1..4 'ok 1 a # SKIP one' 'ok 2 b # SKIP two' 'ok 3 c # SKIP one' 'ok 4 d' >log
	run -0 modlab report log
	assert_line --index 0 'SKIP a and 1 more: one'
	assert_line --index 1 'SKIP b: two'
}

@test "a JUnit failure has its reason as both text and message" {
	printf '%s\n' 1..3 'not ok 1 a # why' 'not ok 2 b' '# it printed this' 'not ok 3 c # why' >log
	run -1 modlab report --format junit log
	assert_shows 'message="why" type="fail">why</failure>' \
		'message="fail" type="fail">fail</failure>' \
		$'message="why" type="fail">why\nit printed this\n'
}

@test "a run in which no case ran is not a pass" {
	save old a=pass
	save new a=skip
	save empty
	run -125 modlab report old new
	run -125 modlab report empty
}

@test "shards from separate builds of one kernel merge" {
	save_shard first 1 here a=pass
	save_shard second 2 elsewhere b=pass
	run -0 modlab report first second
	assert_output '2 passed, 0 failed on k'
}

@test "the order of the files does not mix the shards of two builds" {
	save_two_sharded_runs
	run -1 modlab report old1 new1 new2 old2
	assert_shows 'c/p.b: pass -> fail'
	run -1 modlab report old1 new2 old2 new1
	assert_shows 'c/p.b: pass -> fail'
}

@test "a missing shard is an error, even if both runs lack it" {
	save_two_sharded_runs
	run -1 modlab report old1
	assert_shows 'ERROR shards/2_of_2: its file is missing'
	run -1 modlab report old1 new1
}

@test "markup and control characters in a result are escaped" {
	local format

	cat >saved <<-'END'
		{"kernel": {"name": "<img>"}, "cases": [{"name": "<img>/\"><img>", "status": "fail",
		"reason": "\"><img>\u001b", "log": "</pre><img>\uffff\u001b"}]}
	END
	for format in text ktap; do
		run -1 modlab report --format $format saved
		assert_shows '</pre><img>'
		refute_shows $'\033'
	done
	for format in junit html; do
		run -1 modlab report --format $format saved
		assert_shows $'&lt;/pre&gt;&lt;img&gt;\xef\xbf\xbd'
		refute_shows $'\033' '<img'
	done
}

@test "a file that is not a result is refused with the reason" {
	refused '' 'holds no test results'
	refused $'3 passed, 0 failed\n' 'holds no test results'
	refused '{"cases": [{"name": "a"' 'line 1'
	refused '{"modules": []}' 'has no "cases"'
	refused '{"format_version": 2, "cases": []}' 'version 2'
	refused '{"format_version": "2", "cases": []}' 'not a whole number'
	refused '{"cases": [7]}' 'lacks its "name"'
	refused '{"cases": [{"name": "a", "status": "fine"}]}' "unknown status 'fine'"
	refused '{"shard": {"index": 3, "count": 2}, "cases": []}' 'from 1 to its "count"'
}

@test "no file, a missing file and a folder are usage errors" {
	run -2 modlab report
	run -2 modlab report absent
	run -2 modlab report .
}
