#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Checks the structure of the host code, after `make`: the order of its layers, that no files call
# each other in a circle, the prefixes of exported names, and that no two headers define one name.
set -euo pipefail
cd "$(dirname "$0")/../.."

# A folder may include headers only from itself and from the rows above it. Its exported names start
# with the prefix in its row. The folders without one are collections of independent helpers.
layers() {
	cat <<-EOF
		scripts/lib/base
		scripts/lib/ko ko_
		scripts/lib/klog klog_
		scripts/lib/report
		scripts/lib/apt apt_
		scripts/lib/modsource modsource_
		scripts/lib/kernel kernel_
		scripts/lib/modbuild modbuild_
		scripts/lib/staging staging_
		qemu/host vm_
		scripts/lib/lab lab_
		scripts/tools/fixtures fixture
		scripts/tools/explain explain_
		scripts/tools/inspect inspect_
		scripts/tools/expand expand_
		scripts/tools/check check_
		scripts/tools/autoload autoload_
		scripts/tools/suite suite_
		scripts/tools/gdb gdb_
		scripts/tools/lesson lesson_
		scripts/cli cli_
	EOF
}

sources() {
	find scripts/{lib,tools,cli} qemu/host -name "$1" | sort
}

# Gives awk the function row(PATH), and the array prefix[ROW].
# shellcheck disable=SC2016 # These are awk's variables.
table='
	function row(path, i) { for (i in folder) if (index(path, folder[i] "/") == 1) return i + 0 }
	NR == FNR { folder[NR] = $1; prefix[NR] = $2; next }'

check_includes() {
	sources '*.[ch]' | xargs grep -o '^#include "\(scripts\|qemu/host\)/[^"]*' | tr ':"' '  ' |
		awk "$table"'
		!row($1) { print $1 ": its folder is not in the table of layers"; next }
		row($3) > row($1) { print $1 ": includes " $3 ", which is in a later layer" }
		' <(layers) -
}

# Prints "FILE TYPE NAME" for each global symbol of the host code.
symbols() {
	sources '*.c' | sed 's|\(.*\)\.c$|build/obj/\1.o|' | xargs nm --extern-only --portability -A |
		awk '{ print substr($1, 11, length($1) - 13) ".c", $3, $2 }'
}

check_prefixes() {
	symbols | awk "$table"'
		$2 != "U" && $3 != "main" && prefix[row($1)] && index($3, prefix[row($1)]) != 1 {
			print $1 ": " $3 " does not start with " prefix[row($1)]
		}' <(layers) -
}

check_circles() {
	symbols | awk '
		$2 != "U" { home[$3] = $1; next }
		{ user[NR] = $1; name[NR] = $3 }
		END { for (i in user) if (name[i] in home) print user[i], home[name[i]] }' |
		{ tsort >/dev/null || true; } 2>&1
}

check_names() {
	find modules qemu scripts selftests -name '*.h' ! -path '*/host/data/*' |
		ctags -L - -x --_xformat='%N %F' --language-force=C --kinds-C=defgpstuvx \
			--extras=-'{anonymous}' | grep -v '^G_DEFINE_' | sort -u |
		awk '$1 == last { print $2 ": " $1 " is also defined in " file } { last = $1; file = $2 }'
}

complaints=$(check_includes && check_prefixes && check_circles && check_names)
[[ -z $complaints ]] || { echo "$complaints" >&2 && exit 1; }
