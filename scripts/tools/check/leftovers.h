/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds what a module has left in the kernel after its exit function has returned or its init
 * function has failed. The "judge" functions add their findings to tested->result.
 */
#ifndef MODLAB_CHECK_LEFTOVERS_H
#define MODLAB_CHECK_LEFTOVERS_H

#include "scripts/tools/check/facts.h"
#include "scripts/tools/check/module.h"

/* Reports threads and callbacks that were active when exit returned, even if they end later. */
void check_leftovers_judge_running(const struct tested_module *tested, const struct facts *facts);

/*
 * Reports registrations and pointers into the module. The kernel removes some of them only after a
 * delay, so call check_run_settle() first.
 */
void check_leftovers_judge_registered(const struct tested_module *tested,
				      const struct facts *facts);

/*
 * Reports leaks. Memory that the module allocated directly is always a leak. Memory that the kernel
 * allocated for the module might be a cache, so it is a leak only in two cases. Either each of the
 * last @loads loads has left memory from the same site (0 turns this rule off), or kmemleak's
 * report @unreferenced, which may be NULL, lists the address.
 */
void check_leaks_judge(const struct tested_module *tested, const struct facts *facts,
		       unsigned int loads, const char *unreferenced);

/* Whether the "memory" or "object" @fact is about memory that the module allocated directly. */
bool check_leaks_is_direct(const struct fact *fact);

/* Whether the "memory" or "object" @fact is about memory that the kernel might keep as a cache. */
bool check_leaks_is_cache(const struct fact *fact);

#endif
