/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Facts are what the guest reports about a module, through qemu/guest/lifecycle and the watcher
 * (modules/watch). A fact is a line of tab-separated fields, and the first field is its kind.
 *
 * A PLACE is an address as the kernel prints it: "function+0x1/0x2 [module]". A SITE is three
 * fields: a place in the module, the kernel function that is called there, and the function that
 * finally called the allocator. A module is "parked" when its exit has returned or its init has
 * failed, and the watcher keeps the kernel from freeing it.
 *
 * About the outcome of a step:
 *   result ERRNO                       the system call has returned
 *   parked LOAD                        the module is parked after its load number LOAD
 *   hung                               the system call has not returned in time
 *   killed                             the process that made the system call has died
 *   overdue                            some other wait has timed out
 *   stuck PID NAME PLACE               a stack frame of the task that hangs
 *   dependency NAME ERRNO IS_IN_TREE   the dependency NAME did not load
 *   cycle HOW N CALL ERRNO             CALL failed in cycle N of the stress test HOW
 *   absent                             the module is not loaded
 *   blocked                            a process hangs in the module's file, despite SIGKILL
 *   unpinned PATH                      the module could be unloaded while this device was open
 *   waits                              the module's exit waits until that device is closed
 *
 * About the watcher:
 *   unhooked NAME ERRNO IS_VITAL       the watcher cannot observe this tracepoint or function
 *   full                               its table of allocations has overflowed
 *
 * About the current load:
 *   init RESULT PLACE                  init has returned
 *   request ALIAS                      the kernel was asked to load another module
 *   firmware SITE NAME                 the module has requested firmware
 *   lookup FUNCTION FOUND              init has searched for hardware
 *   driver SITE BUS NAME HAS_IDS       the module has registered a driver
 *   probe PLACE DRIVER DEVICE ERRNO    that driver's probe function has returned
 *   present BUS PATH MODALIAS DRIVER   a device on its bus; MODALIAS and DRIVER can be ""
 *   bound BUS NAME                     at least one device is bound to that driver
 *   device PATH                        the module has a device node
 *   served PLACE                       a call on the open device node would run this code
 *   cdev MAJOR MINOR                   the module's range of character devices starts here
 *   attribute SITE PATH                the module implements this file in /sys
 *   due MS                             one of the module's timers will fire in MS milliseconds
 *   injected                           fault injection has made an allocation fail
 *   denied SITE                        an allocation at this site has failed
 *
 * About a refused unload:
 *   refcount N                         the module's reference count
 *   holder MODULE                      MODULE depends on the module
 *   open PATH PID NAME                 a process has one of the module's devices open
 *   reference BALANCE PLACE            the references that this code took, minus those it dropped
 *
 * About a parked module:
 *   thread PID NAME PLACE              a stack frame of a task that is still in the module's code
 *   callback SITE KIND PLACE           a timer, work item or other callback is still pending
 *   memory SITE LOAD COUNT BYTES ADDRESS   memory from this site is still allocated
 *   undone SITE                        some memory from this site was freed during the unload
 *   object SITE PLACE                  an object that is still allocated points into the module
 *   pointer VARIABLE PLACE             a variable of the kernel points into the module
 *   sysfs SITE PATH                    this entry in /sys still exists
 *   proc PATH, debugfs PATH, node PATH, major TEXT   these have appeared since the first load
 */
#ifndef MODLAB_CHECK_FACTS_H
#define MODLAB_CHECK_FACTS_H

#include "scripts/lib/base/error.h"

#define FACT_FIELDS 8

/* A field that the line lacks is "", so it is safe to read any of them. */
struct fact {
	const char *kind;
	union {
		const char *fields[FACT_FIELDS];
		struct { /* for a fact that starts with a SITE */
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

/* Returns the next fact of @kind after @previous, or the first one if @previous is NULL. */
const struct fact *check_facts_next(const struct facts *facts, const char *kind,
				    const struct fact *previous);

static inline const struct fact *check_facts_first(const struct facts *facts, const char *kind)
{
	return check_facts_next(facts, kind, NULL);
}

#define facts_for_each(item, facts, kind)                                    \
	for (const struct fact *item = check_facts_first(facts, kind); item; \
	     item = check_facts_next(facts, kind, item))

gint64 check_fact_number(const char *field);

#endif
