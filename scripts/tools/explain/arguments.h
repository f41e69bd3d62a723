/* SPDX-License-Identifier: GPL-2.0 */
/* Parses a kernel command line or a module's arguments in the same way as the kernel. */
#ifndef MODLAB_EXPLAIN_ARGUMENTS_H
#define MODLAB_EXPLAIN_ARGUMENTS_H

#include <glib.h>

struct kernel_argument {
	const char *name;
	const char *value; /* NULL if the argument has no equals sign */
};

/* Splits the next argument off *@text, which it modifies. Returns false at the end, or at "--". */
bool explain_argument_next(char **text, struct kernel_argument *argument);

/* Compares the argument's name with @name. A dash matches an underscore. */
bool explain_argument_is(const struct kernel_argument *argument, const char *name);

/*
 * Parses a boolean, and returns 1, 0 or -EINVAL. A NULL @value gives 1. If @takes_enable is set,
 * the words "enable" and "disable" are valid too.
 */
int explain_argument_bool(const char *value, bool takes_enable);

/* Checks a decimal, octal or hexadecimal integer of @bits bits. Returns 0, -EINVAL or -ERANGE. */
int explain_argument_check_integer(const char *value, unsigned int bits, bool is_signed);

#endif
