/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What qemu/guest/lifecycle and modules/watch say: lines of tab-separated fields, of which the
 * first is the kind. SITE stands for three fields: a place in the module, the kernel function that
 * is called there, and the function that called the allocator. A place is "name+0x1/0x2 [module]".
 *
 * From the watcher, always:
 *   unhooked NAME ERRNO IS_VITAL   it cannot follow this tracepoint or function
 *
 * From a load or an unload:
 *   result ERRNO           the system call has returned
 *   parked LOAD            it has not: exit has run or init has failed, and the module is still there
 *   hung                   it has not, in the time allowed
 *   overdue                some lesser wait has been given up
 *   killed                 its process has died
 *   stuck PID NAME PLACE   a frame of the task that hangs
 *   thread PID NAME PLACE  a frame of a task that is inside the parked module
 *   dependency NAME ERRNO IS_KERNELS   another module did not load
 *   cycle HOW N CALL ERRNO a load or an unload among many failed
 *
 * About the current load:
 *   init RESULT PLACE, request ALIAS, firmware SITE NAME, driver SITE BUS NAME HAS_IDS,
 *   bound BUS NAME, device PATH, unpinned PATH, absent, blocked, waits
 *   probe PLACE DRIVER DEVICE ERRNO    a probe by one of its drivers has ended
 *   present BUS PATH MODALIAS DRIVER   a device on the bus of such a driver; the last two may be ""
 *   lookup FUNCTION FOUND  init has searched for hardware
 *   served PLACE           a call on an open device would lead there
 *   cdev MAJOR MINOR       where a range of character devices starts
 *   attribute SITE PATH    a file in /sys that the module itself serves
 *   due MS                 one of its timers is to fire
 *   injected, denied SITE  an allocation was made to fail, and which
 *   full                   the ledger has overflowed
 *
 * About a refused unload:
 *   refcount N, holder MODULE, open PATH PID NAME, reference BALANCE PLACE
 *
 * About a parked module:
 *   callback SITE KIND PLACE             is still due
 *   memory SITE LOAD COUNT BYTES ADDRESS is still allocated
 *   undone SITE                          has been freed, at least in part, since exit began
 *   object SITE PLACE                    is still allocated, and points into the module
 *   pointer VARIABLE PLACE               a kernel variable that does so
 *   sysfs SITE PATH                      is still there
 *   proc PATH, debugfs PATH, node PATH, major TEXT   were not there before the first load
 */
#ifndef MODLAB_CHECK_FACTS_H
#define MODLAB_CHECK_FACTS_H

#include "scripts/lib/base/error.h"

#define FACT_FIELDS 8

/* A field that the line lacks is "", so any can be read. */
struct fact {
	const char *kind;
	union {
		const char *fields[FACT_FIELDS];
		struct {
			const char *place;
			const char *api;
			const char *caller;
			const char *rest[FACT_FIELDS - 3];
		};
	};
};

struct facts {
	char *text;
	GArray *all;
};

struct facts *check_facts_parse(const char *text);
void check_facts_free(struct facts *facts);

typedef struct facts fact_list;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(fact_list, check_facts_free)

/* The first fact of @kind after @previous, which may be NULL. */
const struct fact *check_facts_next(const struct facts *facts, const char *kind,
				    const struct fact *previous);

static inline const struct fact *facts_first(const struct facts *facts, const char *kind)
{
	return check_facts_next(facts, kind, NULL);
}

#define facts_for_each(item, facts, kind)                              \
	for (const struct fact *item = facts_first(facts, kind); item; \
	     item = check_facts_next(facts, kind, item))

gint64 check_fact_number(const char *field);

#endif
