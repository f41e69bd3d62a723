/* SPDX-License-Identifier: GPL-2.0 */
/* Debian's suites (releases). modlab searches them for packages that the host's sources lack. */
#ifndef MODLAB_APT_SUITE_H
#define MODLAB_APT_SUITE_H

#include "scripts/lib/base/error.h"

/* A suite with its updates. Packages of different suites do not share libraries. */
struct apt_suite {
	const char *name;
	bool has_updates; /* NAME-backports and NAME-security exist */
};

/* In the order in which they are searched. The table ends with an empty row. */
extern const struct apt_suite apt_suites[];

/* The arguments of `apt-get` that print what apt_suite_sources() reads. */
#define APT_TARGETS_QUERY "indextargets", "--format", "$(LABEL)=$(REPO_URI)", "Origin: Debian"

/*
 * The text of a sources.list for @suite, on the host's mirrors. @targets is the output of `apt-get`
 * with APT_TARGETS_QUERY. Returns NULL if the host uses no mirror of Debian's archive.
 */
char *apt_suite_sources(const struct apt_suite *suite, const char *targets);

#endif
