/* SPDX-License-Identifier: GPL-2.0 */
/* Patterns for the error messages about modules, from the kernel and from tools like insmod. */
#ifndef MODLAB_EXPLAIN_LOG_PATTERNS_H
#define MODLAB_EXPLAIN_LOG_PATTERNS_H

#include <stddef.h>

#include "scripts/tools/explain/verdict.h"

struct log_pattern {
	const char *clue; /* text that the line must contain; it is a quick test before @regex */
	const char *regex; /* its group "module" is the module's name or path */
	enum cause_id cause;
	bool warning;
	bool may_refuse; /* the line is a warning, unless another line shows that the load failed */
	bool by_tool; /* a tool's line with only an errno; a kernel line might give the cause */
	bool by_modpost; /* the module was not built, so there is no errno */
	const char *message; /* \g<NAME> stands for a group, here and in @fix */
	const char *fix; /* NULL to use the default fix of @cause */
	int errno_value; /* 0 to use the errno of @cause */
};

/* The first pattern that matches a line is used. */
extern const struct log_pattern explain_log_patterns[];
extern const size_t explain_log_pattern_count;

#endif
