/* SPDX-License-Identifier: GPL-2.0 */
/* Tests that are a script using data/kernel/helpers.sh, with what it must print. */
#ifndef MODLAB_HOST_LIB_SCRIPT_H
#define MODLAB_HOST_LIB_SCRIPT_H

#include "selftests/host/lib/testing.h"

/* Lists are NULL-terminated, or NULL. Standard error is merged into the output. */
struct script_case {
	const char *name;
	const char *script;
	int status;
	const char *const *shows; /* in this order */
	const char *const *lacks;
};

/* Registers @cases as @prefix/NAME. */
void script_cases_add(const char *prefix, const struct script_case *cases, size_t count);

#endif
