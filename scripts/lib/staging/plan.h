/* SPDX-License-Identifier: GPL-2.0 */
/* Which modules a request comes to, and where they go. Private to staging. */
#ifndef MODLAB_STAGING_PLAN_H
#define MODLAB_STAGING_PLAN_H

#include "scripts/lib/ko/ko.h"
#include "scripts/lib/staging/stage.h"

/* The folder of /lib/modules/RELEASE for modules that are not the kernel's. */
#define STAGE_EXTRA "extra"

enum module_origin {
	ORIGIN_USER,
	ORIGIN_LAB,
	ORIGIN_KERNEL,
};

struct staged_module {
	enum module_origin origin;
	char *place; /* relative to /lib/modules/RELEASE */
	struct ko *ko;
};

/* The modules of @request and all that they need, one of each name, as struct staged_module. */
[[nodiscard]] GPtrArray *staging_plan(const struct kernel *kernel,
				      const struct stage_request *request, GError **error);

/* Cuts "hello.ko.xz" to "hello.ko". */
void staging_drop_compression(char *path);

bool staging_is_kernel_file(const struct kernel *kernel, const char *path);

#endif
