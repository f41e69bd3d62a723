/* SPDX-License-Identifier: GPL-2.0 */
/* A submission is one MODULE argument, with the modules that it yields and their dependencies. */
#ifndef MODLAB_CHECK_SUBMISSION_H
#define MODLAB_CHECK_SUBMISSION_H

#include "scripts/lib/base/args.h"
#include "scripts/lib/base/fileset.h"
#include "scripts/lib/ko/ko.h"
#include "scripts/lib/modbuild/module.h"

struct submission {
	char *dir; /* its folder, from the path that the user gave; NULL for an in-tree module */
	struct module_build *build;
	struct module_build *demo; /* modlab's demo modules, or NULL if none is needed */
	GPtrArray *modules; /* of struct ko: the modules to check */
	GPtrArray *needed; /* of struct ko: other out-of-tree modules that the guest must have */
};

/* Fails with STATUS_FAILED if @argument does not build, and STATUS_USAGE if it is not a module. */
[[nodiscard]] struct submission *check_submission_open(const struct kernel *kernel,
						       const char *argument,
						       const struct module_options *options,
						       GError **error);
void check_submission_close(struct submission *submission);

/* Adds the modules of each struct module_build to @submission->needed. Skips duplicate names. */
[[nodiscard]] bool check_submission_add_builds(struct submission *submission,
					       const GPtrArray *builds, GError **error);

/* If the submission is a .ko file, adds each .ko file in the same folder that @script names. */
[[nodiscard]] bool check_submission_add_mentioned(struct submission *submission, const char *script,
						  GError **error);

/* Returns the paths of the modules to check and of the needed ones. */
struct args check_submission_files(const struct submission *submission);

/* Whether one of the modules to check depends on @module. */
bool check_submission_uses(const struct submission *submission, const struct ko *module);

/* If the submission has a folder named "firmware", adds it to @files as /lib/firmware. */
[[nodiscard]] bool check_submission_add_firmware(const struct submission *submission,
						 struct fileset *files, GError **error);

#endif
