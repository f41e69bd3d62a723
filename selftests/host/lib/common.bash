# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the tests of the command line share. Each test starts in an empty folder of its own. A file
# that defines its own setup() calls common_setup() from it.

bats_require_minimum_version 1.5.0
bats_load_library bats-support
bats_load_library bats-assert

TOP=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
export TOP DATA=$TOP/selftests/host/data MODLAB=${MODLAB:-$TOP/build/modlab}

common_setup() {
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" || return
}

setup() {
	common_setup
}

# bats removes the folder, which an ordinary user cannot do while parts of it are read-only.
teardown() {
	chmod -R u+rwX "$BATS_TEST_TMPDIR"
}

modlab() {
	"$MODLAB" "$@"
}

# The first line of a test that takes minutes or needs further kernels.
slow() {
	[[ ${SLOW-} ]] || skip "needs SLOW=1"
}

# The first line of a test that needs a kernel that modlab builds.
needs_kernel_build() {
	[[ ! ${QUICK-} ]] || skip "needs a kernel build"
}

# The first line of a test that takes too many seconds for `make check-quick`.
needs_full_check() {
	[[ ! ${QUICK-} ]] || skip "needs the full \`make check\`"
}

# await COMMAND...: waits until the command succeeds, for up to a minute.
await() {
	local deadline=$((SECONDS + 60))

	until "$@" 2>/dev/null; do
		((SECONDS < deadline)) || fail "gave up waiting for: $*" || return
		sleep 0.02
	done
}

# assert_shows TEXT...: the output of the last `run` has each TEXT, in this order.
# shellcheck disable=SC2154 # `run` sets $output.
assert_shows() {
	local rest=$output text

	for text; do
		[[ $rest == *"$text"* ]] ||
			fail "'$text' is missing, or out of order, in:"$'\n'"$output" || return
		rest=${rest#*"$text"}
	done
}

# refute_shows TEXT...: the output of the last `run` has none of them.
refute_shows() {
	local text

	for text; do
		refute_output --partial -- "$text" || return
	done
}

# These two check the standard error of the last `run --separate-stderr` in the same way.
# shellcheck disable=SC2154 # `run` sets $stderr.
assert_stderr_shows() {
	output=$stderr assert_shows "$@"
}

refute_stderr_shows() {
	output=$stderr refute_shows "$@"
}

# tree_state DIR: prints everything about a tree that a write would change.
tree_state() {
	find "$1" -printf '%p %s %m %T@ %C@\n' | sort
}
