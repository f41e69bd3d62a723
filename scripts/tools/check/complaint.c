// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/check/complaint.h"

constexpr int MAX_HEADLINE = 300;

static enum bug bug_of(enum splat_kind kind)
{
	switch (kind) {
	case SPLAT_WARNING:
		return BUG_WARNING;
	case SPLAT_SLEEPS_ATOMIC:
		return BUG_SLEEPS_ATOMIC;
	case SPLAT_LOCKING:
		return BUG_LOCKING;
	case SPLAT_CORRUPTION:
		return BUG_CORRUPTION;
	case SPLAT_SLAB_LEAK:
		return BUG_MEMORY_LEAK;
	default:
		return BUG_NONE;
	}
}

struct complaint *check_complaint_new(const struct splat *splat)
{
	struct complaint *complaint = g_new(struct complaint, 1);

	complaint->bug = bug_of(splat->kind);
	complaint->headline = g_strndup(splat->title, MIN(splat->title_length, MAX_HEADLINE));
	complaint->lines = klog_brief(splat);
	return complaint;
}

struct complaint *check_complaint_find(const char *log, enum splat_kind kinds)
{
	struct splat splat;

	return splat_find(log, kinds, &splat) ? check_complaint_new(&splat) : NULL;
}

void check_complaint_free(struct complaint *complaint)
{
	if (!complaint)
		return;
	g_free(complaint->headline);
	g_ptr_array_unref(complaint->lines);
	g_free(complaint);
}
