/* SPDX-License-Identifier: GPL-2.0 */
/* Recognising the kernel's complaints in its log. */
#ifndef MODLAB_CHECK_SPLAT_H
#define MODLAB_CHECK_SPLAT_H

#include "scripts/check/finding.h"

struct splat {
	enum bug bug; /* BUG_NONE for a crash, whose kind depends on when it came */
	char *headline;
	GPtrArray *lines; /* the report, without registers and guessed frames */
};

/* The messages in @log, which is /dev/kmsg records or console output, without their prefixes. */
char *splat_plain_log(const char *log);

/* The first complaint in a plain @log, or NULL. Later ones tend to follow from it. */
struct splat *splat_find(const char *log);

/* The first that is a crash. */
struct splat *splat_find_crash(const char *log);

void splat_free(struct splat *splat);

typedef struct splat splat_report;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(splat_report, splat_free)

#endif
