/* SPDX-License-Identifier: GPL-2.0 */
/* One MODULE argument: the modules that it comes to, and the others that those need. */
#ifndef MODLAB_CHECK_SUBMISSION_H
#define MODLAB_CHECK_SUBMISSION_H

#include "scripts/lib/base/fileset.h"
#include "scripts/lib/ko/ko.h"
#include "scripts/lib/modbuild/module.h"

struct submission {
	const char *argument;
	char *dir; /* its folder, as the user would write it; NULL for one of the kernel's modules */
	struct module_build *build;
	struct module_build *demo; /* if it uses the demo modules */
	GPtrArray *modules; /* of struct ko, to be checked */
	GPtrArray *needed; /* of struct ko: further ones that are not the kernel's */
};

/* A fault of the submission's is STATUS_FAILED, or STATUS_USAGE if it is no module at all. */
[[nodiscard]] struct submission *check_submission_open(const struct kernel *kernel,
						       const char *argument,
						       const struct module_options *options,
						       GError **error);
void check_submission_close(struct submission *submission);

/* Adds a module that is not to be checked, unless there is one of that name already. */
[[nodiscard]] bool check_submission_add(struct submission *submission, const char *path,
					GError **error);

/* Adds the modules beside a prebuilt one that @script mentions. */
[[nodiscard]] bool check_submission_add_mentioned(struct submission *submission, const char *script,
						  GError **error);

/* The paths of all that a guest needs. The array is NULL-terminated. */
GPtrArray *check_submission_files(const struct submission *submission);

/* Whether another of its modules depends on @module. */
bool check_submission_uses(const struct submission *submission, const struct ko *module);

/* Adds its firmware folder, if it has one, as /lib/firmware. */
[[nodiscard]] bool check_submission_add_firmware(const struct submission *submission,
						 struct fileset *files, GError **error);

#endif
