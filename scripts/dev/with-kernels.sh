#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# with-kernels.sh COMMAND...
#
# The tests expect the default kernel to be 6.12 or later. Debian 12 has that series in its security
# suite, which a bare debootstrap does not list. There, COMMAND gets an apt of its own that also
# lists the backports on the host's mirror. The host's apt is left as it is.
set -euo pipefail

# Not in the checkout, which the tests of an installed modlab hide.
dir=${XDG_CACHE_HOME:-$HOME/.cache}/modlab-test-apt

# shellcheck disable=SC2016 # These are apt's variables.
sources=$(apt-get indextargets --format 'deb $(REPO_URI) $(CODENAME) main' 'Origin: Debian' \
	2>/dev/null | sort -u) || true
if ! grep -q ' bookworm ' <<<"$sources" || grep -q ' bookworm-security ' <<<"$sources"; then
	exec "$@"
fi

mkdir -p "$dir/lists"
grep -m 1 ' bookworm ' <<<"$sources" | sed 'p; s/ bookworm / bookworm-backports /' >"$dir/sources.list"
cat >"$dir/apt.conf" <<EOF
Dir::Etc::sourcelist "$dir/sources.list";
Dir::Etc::sourceparts "/dev/null";
Dir::State::lists "$dir/lists";
Dir::Cache "$dir";
EOF
export APT_CONFIG=$dir/apt.conf

# Offline, the lists from the last time will do.
apt-get update -qq || true
exec "$@"
