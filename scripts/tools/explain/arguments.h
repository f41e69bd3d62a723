/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's way of reading its command line and a module's arguments. */
#ifndef MODLAB_EXPLAIN_ARGUMENTS_H
#define MODLAB_EXPLAIN_ARGUMENTS_H

#include <glib.h>
#include <stdbool.h>

struct argument {
	const char *name;
	const char *value; /* NULL without an equals sign */
};

/* Cuts the next argument off *@text, in place. False at the end, and after a "--". */
bool explain_argument_next(char **text, struct argument *argument);

/* Dashes and underscores count as the same. */
bool explain_argument_is(const struct argument *argument, const char *name);

/* 1, 0, or -EINVAL. No value means 1. Only some kernels take "enable" and "disable". */
int explain_argument_bool(const char *value, bool takes_enable);

/* 0, -EINVAL or -ERANGE, for an integer of @bits that may be octal or hexadecimal. */
int explain_argument_check_integer(const char *value, unsigned int bits, bool is_signed);

#endif
