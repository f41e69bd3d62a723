/* SPDX-License-Identifier: GPL-2.0 */
/* The lines with which the kernel and the tools complain about modules. */
#ifndef MODLAB_EXPLAIN_LOG_PATTERNS_H
#define MODLAB_EXPLAIN_LOG_PATTERNS_H

#include <stddef.h>

#include "scripts/tools/explain/verdict.h"

struct log_pattern {
	const char *clue; /* plain text that the line must have, which is quicker to look for */
	const char *regex; /* its group "module" is the module's name or path */
	enum cause_id cause;
	bool warning;
	bool by_tool; /* it gives only an errno, which a line of the kernel's may account for */
	bool by_modpost; /* the module was not built, so there is no errno */
	const char *message; /* \g<NAME> stands for a group, here and in @fix */
	const char *fix; /* NULL for the cause's own */
	int errno_value; /* 0 likewise */
};

/* The first that matches counts. */
extern const struct log_pattern explain_log_patterns[];
extern const size_t explain_log_pattern_count;

#endif
