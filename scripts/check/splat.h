/* SPDX-License-Identifier: GPL-2.0 */
/* Recognising the kernel's complaints in its log. */
#ifndef MODLAB_CHECK_SPLAT_H
#define MODLAB_CHECK_SPLAT_H

#include "scripts/check/finding.h"

struct splat {
	enum bug bug; /* BUG_NONE for a crash or a stall, where that depends on when it came */
	char *headline;
	GPtrArray *lines; /* the report, without registers and guessed frames */
};

/* The messages in @log, which is /dev/kmsg records or console output, without their prefixes. */
char *splat_plain_log(const char *log);

enum splat_kind {
	SPLAT_COMPLAINT = 1 << 0, /* the kernel may go on */
	SPLAT_CRASH = 1 << 1,
	SPLAT_STALL = 1 << 2, /* says where a hang is, but a busy host causes these too */
};

/* The first report of one of the @kinds in a plain @log, or NULL. Later ones tend to follow from it. */
struct splat *splat_find(const char *log, unsigned int kinds);
void splat_free(struct splat *splat);

typedef struct splat splat_report;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(splat_report, splat_free)

#endif
