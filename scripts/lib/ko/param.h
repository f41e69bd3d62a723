/* SPDX-License-Identifier: GPL-2.0 */
/* The parameters in a module's __param section, which is what the kernel goes by. */
#ifndef MODLAB_KO_PARAM_H
#define MODLAB_KO_PARAM_H

#include "scripts/lib/ko/ko.h"

/* In struct kernel_param, three pointers come before the permissions, and one after. */
#define KO_PARAM_SIZE(ko) (5 * ko_pointer_size(ko))
#define KO_PARAM_MODE(ko) (3 * ko_pointer_size(ko))

struct ko_param {
	const char *name;
	unsigned int mode; /* of its file in sysfs; 0 for none */
	bool unsafe; /* setting it taints the kernel */
	bool hardware; /* lockdown forbids setting it */

	/* Which of the kernel's setters it has, as in param_set_TYPE; NULL if another. */
	const char *type;
	bool own_operations;
	bool value_optional; /* known only with own_operations */
	bool is_array; /* then @type is its elements' */
	unsigned int limit; /* an array's length, or a fixed string's size */
	bool starts_nonzero; /* the variable's first byte does */
};

/* Of struct ko_param, whose strings live as long as @ko. */
GArray *ko_params(const struct ko *ko);

#endif
