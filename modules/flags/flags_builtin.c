// SPDX-License-Identifier: GPL-2.0
/* Only the command that compiles this file is of interest. */
#include <linux/types.h>
