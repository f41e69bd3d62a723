/* SPDX-License-Identifier: GPL-2.0 */
/* Adds findings that explain why the kernel refused a load or an unload. @number is the errno. */
#ifndef MODLAB_CHECK_REFUSAL_H
#define MODLAB_CHECK_REFUSAL_H

#include "scripts/tools/check/facts.h"
#include "scripts/tools/check/module.h"

/* The guest has the modules in @files and the boot options @append. @log is its kernel log. */
void check_report_refused_load(const struct tested_module *tested, const char *const *files,
			       const char *append, gint64 number, const char *log);
void check_report_refused_unload(const struct tested_module *tested, gint64 number,
				 const struct facts *facts);

#endif
