/* SPDX-License-Identifier: GPL-2.0 */
/* Judging the facts about a module whose exit has run, or whose init has failed. */
#ifndef MODLAB_CHECK_LEFTOVERS_H
#define MODLAB_CHECK_LEFTOVERS_H

#include "scripts/tools/check/facts.h"
#include "scripts/tools/check/subject.h"

/* Each adds findings to subject->result. */

/* Threads and callbacks that were live when exit returned. Waiting cannot excuse those. */
void check_leftovers_judge_running(const struct subject *subject, const struct facts *facts);

/* What is still registered, or points into the module. The kernel may yet clear some of it. */
void check_leftovers_judge_registered(const struct subject *subject, const struct facts *facts);

/*
 * Memory that the module itself allocated is a leak if it is left at all. What the kernel
 * allocated on its behalf may be a cache, so it counts only if it is left from each of the last
 * @loads loads, where 0 means never, or if its address is in @unreferenced, kmemleak's report.
 */
void check_leaks_judge(const struct subject *subject, const struct facts *facts, unsigned int loads,
		       const char *unreferenced);

/* Whether @fact, which has a site, is about memory that the module asked an allocator for. */
bool check_leaks_is_direct(const struct fact *fact);

/* Whether it is about something that the kernel keeps for as long as it sees fit. */
bool check_leaks_is_cache(const struct fact *fact);

#endif
