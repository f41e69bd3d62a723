/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the real compiler behind a command, which might be a symbolic link or a wrapper. */
#ifndef MODLAB_BASE_COMPILER_H
#define MODLAB_BASE_COMPILER_H

#include "scripts/lib/base/error.h"

struct compiler {
	char *id; /* changes whenever the real compiler does; usable as a file name */
	char *home; /* the folder that it is installed under, such as "/usr"; NULL if not known */
	char *driver; /* the path of the real gcc program; NULL if it is not GCC */
	unsigned int gcc_major; /* 0 if it is not GCC */
};

/*
 * Describes the compiler that @command runs. A command that is not installed has an id too. The
 * compiler is asked only once, and the result stays valid until the program ends.
 */
const struct compiler *compiler_find(const char *command);

#endif
