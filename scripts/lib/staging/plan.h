/* SPDX-License-Identifier: GPL-2.0 */
/* Lists the modules that a request needs, and their paths in the guest. Only stage.c uses this. */
#ifndef MODLAB_STAGING_PLAN_H
#define MODLAB_STAGING_PLAN_H

#include "scripts/lib/ko/ko.h"
#include "scripts/lib/staging/stage.h"

/* Modules that do not come with the kernel go to this subfolder of /lib/modules/RELEASE. */
#define STAGE_EXTRA "extra"

enum module_origin {
	ORIGIN_USER,
	ORIGIN_LAB, /* one of modlab's own modules */
	ORIGIN_KERNEL,
};

struct staged_module {
	enum module_origin origin;
	char *guest_path; /* relative to /lib/modules/RELEASE */
	struct ko *ko;
};

/* Returns a struct staged_module for each module of @request and each of their dependencies. */
[[nodiscard]] GPtrArray *staging_plan(const struct kernel *kernel,
				      const struct stage_request *request, GError **error);

/* Shortens "hello.ko.xz" to "hello.ko", in place. */
void staging_drop_compression(char *path);

/* Returns whether @path lies in the folder of the kernel's own modules. */
bool staging_is_kernel_file(const struct kernel *kernel, const char *path);

#endif
