#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# tally.sh run LOG COMMAND...	runs a test program that prints TAP or KTAP, and logs how it ended
# tally.sh sum LOG...		shows the logs that hold failures, and counts all cases
set -euo pipefail

# Prints "passed failed skipped". Only results without subtests count. A bad exit status, a short
# plan and silence each add a failure if no case owns up to one.
count() {
	awk '
	/^ *(not )?ok [0-9]/ {
		depth = match($0, /[^ ]/)
		results += depth == 1
		parent = depth < last_depth
		last_depth = depth
		if (parent)
			next
		if (/# (SKIP|XFAIL)/)
			skipped++
		else if (/^ *not ok/)
			failed++
		else
			passed++
	}
	/^1\.\.[0-9]+/ { planned = substr($1, 4) }
	/^# exit status / { status = $4 }
	END {
		if (!failed && (status != "0" || !results || results != planned))
			failed = 1
		print passed + 0, failed + 0, skipped + 0
	}' "$1"
}

run() {
	local log=$1 status=0 passed failed skipped

	mkdir -p "$(dirname "$log")"
	env -u MAKEFLAGS -u MAKELEVEL "${@:2}" </dev/null &>"$log" || status=$?
	echo "# exit status $status" >>"$log"
	read -r passed failed skipped < <(count "$log")
	printf '  %-6s %-28s %4d ok %3d skipped %4d s\n' "$( ((failed)) && echo FAIL || echo PASS)" \
		"$(basename "$log" .log)" "$passed" "$skipped" "$SECONDS"
}

sum() {
	local log passed failed skipped all_passed=0 all_failed=0

	for log; do
		read -r passed failed skipped < <(count "$log")
		if ((failed)); then
			echo "--- $log"
			grep -av '^ *ok ' "$log" | tail -n 60
		fi
		all_passed=$((all_passed + passed))
		all_failed=$((all_failed + failed))
	done
	echo "$all_passed passed, $all_failed failed"
	((all_passed && !all_failed))
}

"$@"
