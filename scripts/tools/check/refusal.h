/* SPDX-License-Identifier: GPL-2.0 */
/* Saying why the kernel has refused a load or an unload. */
#ifndef MODLAB_CHECK_REFUSAL_H
#define MODLAB_CHECK_REFUSAL_H

#include "scripts/tools/check/facts.h"
#include "scripts/tools/check/life.h"

/* @log is what the kernel said meanwhile. */
void check_refusal_of_load(const struct life *life, gint64 number, const char *log);
void check_refusal_of_unload(const struct subject *subject, gint64 number,
			     const struct facts *facts);

#endif
