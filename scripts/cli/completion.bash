# SPDX-License-Identifier: GPL-2.0
# Bash completion for modlab. Commands and options come from its --help, so they cannot go stale.

_modlab_words() {
	local program=$1 current=$2 previous=$3 command=${COMP_WORDS[1]}

	if ((COMP_CWORD == 1)); then
		echo --help --version
		"$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'
	elif [[ $current == -* ]]; then
		"$program" "$command" --help | sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p'
	else
		case $previous in
		--kernel) echo distro distro:latest lab lab:latest host ;;
		--profile) echo permissive strict debug coverage cfi ;;
		--arch) echo x86_64 arm64 ;;
		--accel) echo auto kvm tcg ;;
		--*) "$program" "$command" --help | sed -n "s/^  $previous=\([a-z]*|[a-z|]*\).*/\1/p" | tr '|' ' ' ;;
		kernel) echo build list prune path ;;
		esac
	fi
}

_modlab() {
	mapfile -t COMPREPLY < <(compgen -W "$(_modlab_words "$@" 2>/dev/null)" -- "$2")
}

complete -o default -F _modlab modlab
