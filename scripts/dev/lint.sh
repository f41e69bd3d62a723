#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Lints the files named, or all of them. A C file that has passed is not checked again until it,
# a header that it includes, or a linter changes.
set -euo pipefail
cd "$(dirname "$0")/../.."

passed=${XDG_CACHE_HOME:-$HOME/.cache}/modlab-lint

# What checkpatch asks of kernel code and user space cannot give, or has other words for.
user_space=NEW_TYPEDEFS,CAMELCASE,PREFER_KERNEL_TYPES,PREFER_DEFINED_ATTRIBUTE_MACRO,VOLATILE
user_space+=,AVOID_EXTERNS,BIT_MACRO,PREFER_FALLTHROUGH,STRCPY,STRNCPY,STRLCPY,SSCANF_TO_KSTRTO
user_space+=,NAKED_SSCANF,ARRAY_SIZE,ENOSYS,USE_NEGATIVE_ERRNO,NON_OCTAL_PERMISSIONS,SYMBOLIC_PERMS
user_space+=,EMBEDDED_FUNCTION_NAME,GLOBAL_INITIALISERS
# It takes g_autoptr() declarations for statements, and tables of macros for expressions.
user_space+=,LINE_SPACING,COMPLEX_MACRO,MACRO_ARG_PRECEDENCE,SPLIT_STRING

is_module() {
	[[ $1 == modules/* ]]
}

is_host_source() {
	[[ $1 == scripts/*.c || $1 == qemu/*.c ]]
}

check_c() {
	local file=$1 status=0 ignore=()

	is_module "$file" || ignore=(--ignore "$user_space")
	# kselftest's checks expand to two statements, so they need their braces.
	[[ $file != selftests/* ]] || ignore+=(--ignore BRACES)
	clang-format-22 --dry-run --Werror "$file" || status=1
	perl "$tools/scripts/checkpatch.pl" "${ignore[@]}" -q --no-summary -f "$file" || status=1
	if is_host_source "$file"; then
		"${CC:-cc}" "${flags[@]}" -Werror -O2 -fsyntax-only "$file" || status=1
		clang-tidy-22 --quiet "$file" -- "${flags[@]}" -Wno-unused-variable \
			2> >(grep -v 'warnings\? generated' >&2) || status=1
	fi
	return $status
}

fingerprint() {
	local inputs=("$1")

	if is_host_source "$1"; then
		mapfile -t inputs < <("${CC:-cc}" "${flags[@]}" -MM "$1" | grep -o '[^ ]*\.[ch]\b')
	fi
	{ echo "$linters" && sha256sum "${inputs[@]}"; } | sha256sum | cut -c -32
}

check_file() {
	local file=$1 stamp

	if ! head -n 2 "$file" | grep -q 'SPDX-License-Identifier: '; then
		echo "$file: no SPDX tag in its first lines" >&2
		return 1
	fi
	case $file in
	*.sh | *.bash | .ci/run | qemu/guest/bin/*)
		shellcheck -x "$file"
		;;
	*.bats)
		# Each test runs in a subshell by design, and bats sets $stderr.
		shellcheck -x -e SC2030,SC2031,SC2154 "$file"
		;;
	*.[ch])
		stamp=$passed/$(fingerprint "$file")
		[[ -e $stamp ]] || { check_c "$file" && touch "$stamp"; }
		;;
	esac
}

# Builds a set of modules with W=1 and sparse, either of which must stay silent.
check_set() (
	set=$1
	stamp=$passed/$({ echo "$linters $kdir" &&
		find "modules/$set" modules/include -type f | sort | xargs sha256sum; } |
		sha256sum | cut -c -32)
	[[ ! -e $stamp ]] || exit 0

	work=$(mktemp -d)
	trap 'rm -rf "$work"' EXIT
	cp -r Kbuild modules "$work"
	said=$(MAKEFLAGS='' make -s -j "$(nproc)" -C "$kdir" M="$work" W=1 C=1 \
		MODLAB_SETS="$(printf '%s\n' demo "$set" | uniq | xargs)" \
		CONFIG_DEBUG_INFO_BTF_MODULES= 2>&1) || said+=$'\n'"modules/$set does not build"
	# What sparse has to say about the kernel's own headers is not ours to mend.
	said=$(grep -E "^$work/.*(warning|error):|WARNING|ERROR|does not build" <<<"$said" || true)
	[[ -z $said ]] || { echo "${said//$work\//}" >&2 && exit 1; }
	touch "$stamp"
)

if [[ ${1-} == --one ]]; then
	read -ra flags <<<"$host_flags"
	check_file "$2"
	exit
fi

make -s all
mkdir -p "$passed"
tools=$(build/modlab kernel path tools)
host_flags=$(make -s host-flags)
linters=$({ clang-format-22 --version && clang-tidy-22 --version | grep version && sparse --version &&
	cat build/compiler &&
	echo "$tools $host_flags" && cat scripts/dev/lint.sh .clang-* .checkpatch.conf; } | sha256sum)
export tools host_flags linters

if (($#)); then
	files=("$@")
else
	mapfile -t files < <(find .ci Kbuild Makefile modules qemu scripts selftests -type f \
		\( -name '*.[ch]' -o -name '*.sh' -o -name '*.bash' -o -name '*.bats' -o -name '*.mk' -o -name '*.awk' \
		-o -path 'qemu/guest/bin/*' -o -name run \
		-o -name Makefile -o -name Kbuild \) ! -name '*.mod.c' \
		\( ! -path '*/host/data/*' -o -name '*.sh' \) | sort)
fi

status=0
scripts/dev/layers.sh || status=1
printf '%s\0' "${files[@]}" | xargs -0 -n 1 -P "$(nproc)" scripts/dev/lint.sh --one || status=1
for set in $(printf '%s\n' "${files[@]}" | sed -n 's|^modules/\([^/]*\)/.*|\1|p' | sort -u); do
	[[ -e modules/$set/Kbuild ]] || continue
	kdir=${kdir:-$(build/modlab kernel path build)}
	check_set "$set" || status=1
done
((status)) || echo "lint: ${#files[@]} files are clean"
exit $status
