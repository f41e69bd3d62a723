/* SPDX-License-Identifier: GPL-2.0 */
/* A report of the kernel's, as the evidence for a kind of bug. */
#ifndef MODLAB_CHECK_COMPLAINT_H
#define MODLAB_CHECK_COMPLAINT_H

#include "scripts/lib/klog/log.h"
#include "scripts/tools/check/finding.h"

struct complaint {
	enum bug bug; /* BUG_NONE for a crash or a stall, where that depends on when it came */
	char *headline;
	GPtrArray *lines; /* see klog_brief() */
};

struct complaint *check_complaint_new(const struct splat *splat);

/* The first report of one of the @kinds in a plain @log, or NULL. */
struct complaint *check_complaint_find(const char *log, enum splat_kind kinds);
void check_complaint_free(struct complaint *complaint);

typedef struct complaint complaint;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(complaint, check_complaint_free)

#endif
