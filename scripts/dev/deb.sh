#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# deb.sh DIR VERSION: packs the installation in DIR/root, and leaves the package beside DIR.
set -euo pipefail

tools=$("$(dirname "$0")/../setup.sh" --list run "$(uname -m | sed s/aarch64/arm64/)" | paste -sd ,)
maintainer=${DEBEMAIL:-$(id -un)@localhost}
cd "$1"
strip root/usr/lib/modlab/bin/modlab
gzip -9n root/usr/share/man/man1/modlab.1

# dpkg-shlibdeps works only in what looks like a source package.
install -d debian root/DEBIAN
touch debian/control
libraries=$(dpkg-shlibdeps -O root/usr/lib/modlab/bin/modlab | cut -d = -f 2-)

cat >root/DEBIAN/control <<EOF
Package: modlab
Version: $2
Architecture: $(dpkg --print-architecture)
Maintainer: $maintainer
Section: kernel
Priority: optional
Depends: $libraries, ${tools//,/, }
Suggests: ccache, gdb
Description: lab for Linux kernel modules
 Runs, tests, inspects and explains kernel modules in throw-away QEMU guests,
 without root or KVM.
EOF
dpkg-deb --root-owner-group --build root ..
