/* SPDX-License-Identifier: GPL-2.0 */
/* Taking steps in one guest, and turning the trouble that any step can meet into findings. */
#ifndef MODLAB_CHECK_SESSION_H
#define MODLAB_CHECK_SESSION_H

#include "qemu/guest/lifecycle/paths.h"
#include "qemu/host/vm.h"
#include "scripts/lib/base/process.h"
#include "scripts/tools/check/facts.h"
#include "scripts/tools/check/subject.h"

constexpr unsigned int MAX_SLOWDOWN = 32;

enum stage {
	STAGE_DEPENDENCIES,
	STAGE_INIT,
	STAGE_SCRIPT,
	STAGE_USE,
	STAGE_IDLE,
	STAGE_EXIT,
	STAGE_AFTERWARDS,
	STAGE_RELOAD,
	STAGE_CYCLES,
	STAGE_SHUTDOWN,
};

struct session {
	const struct subject *subject;
	struct vm *vm; /* its own */
	unsigned int timeout_s; /* of a step; 0 for none */
	unsigned int
		slowdown; /* every time limit in the guest is this many times as long; at least 1 */
	unsigned int needed_slowdown; /* set if a step ran out of time because the host was busy */
	gint64 real_us; /* that all steps have taken */
	gint64 usable_us; /* the part of that in which the host let the guest run */
	bool injecting; /* an allocation is made to fail, of which the kernel may well warn */
	int (*on_request)(struct vm *vm, char **words, GString *reply, void *data);

	/* Of the last step. */
	struct vm_result result;
	struct facts *facts;
	char *log; /* the kernel's messages */

	GError *error; /* trouble that is no fault of the module's */
};

/* Stops the guest, and leaves the session ready for another. Keeps any error. */
void check_session_end(struct session *session);

/* These return whether the guest is fit to go on. If not, there is a finding or an error. */
bool check_session_run(struct session *session, enum stage stage, const char *const *argv);
#define session_step(session, stage, ...) \
	check_session_run(session, stage, ARGV(LIFECYCLE_PROGRAM, __VA_ARGS__))

#endif
