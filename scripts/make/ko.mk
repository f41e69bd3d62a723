# SPDX-License-Identifier: GPL-2.0
# What scripts/ko needs beyond the other host code.

# libarchive's own dependency; called directly to choose xz's integrity check.
PACKAGES += liblzma
