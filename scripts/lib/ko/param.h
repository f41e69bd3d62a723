/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a module's parameters from its __param section, as the kernel does. */
#ifndef MODLAB_KO_PARAM_H
#define MODLAB_KO_PARAM_H

#include "scripts/lib/ko/ko.h"

/* In struct kernel_param, three pointers come before the permissions, and one after them. */
#define KO_PARAM_SIZE(ko) (5 * ko_pointer_size(ko))
#define KO_PARAM_MODE(ko) (3 * ko_pointer_size(ko))

struct ko_param {
	const char *name;
	unsigned int mode; /* the permissions of its file in sysfs; 0 if it has no file */
	bool unsafe; /* setting it taints the kernel */
	bool hardware; /* lockdown forbids setting it */

	/* The TYPE in the setter's name, param_set_TYPE(); NULL for any other setter. */
	const char *type;
	bool own_operations; /* the module defines its own struct kernel_param_ops */
	bool value_optional; /* it can be given without "=VALUE"; valid only with @own_operations */
	bool is_array; /* if true, @type is the type of the elements */
	unsigned int limit; /* an array's length, or a fixed string's size */
	bool starts_nonzero; /* the first byte of the variable's initial value is not zero */
};

/* Returns an array of struct ko_param. Its strings are valid until @ko is closed. */
GArray *ko_params(const struct ko *ko);

#endif
