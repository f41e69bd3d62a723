/* SPDX-License-Identifier: GPL-2.0 */
/* What `modlab check` has found, as data. */
#ifndef MODLAB_CHECK_FINDING_H
#define MODLAB_CHECK_FINDING_H

#include "scripts/lib/base/error.h"

enum bug {
	BUG_NONE,
	BUG_BUILD_FAILED,
	BUG_LOAD_REFUSED,
	BUG_DEPENDENCY_FAILED,
	BUG_INIT_FAILS,
	BUG_INIT_POSITIVE,
	BUG_INIT_HANGS,
	BUG_INIT_CRASHES,
	BUG_PROBE_FAILS,
	BUG_NO_MATCH,
	BUG_SLEEPS_ATOMIC,
	BUG_WARNING,
	BUG_CORRUPTION,
	BUG_LOCKING,
	BUG_SCRIPT_FAILS,
	BUG_USE_CRASHES,
	BUG_USE_HANGS,
	BUG_NO_EXIT,
	BUG_HELD_BY_MODULE,
	BUG_HELD_OPEN,
	BUG_LEAKED_REFERENCE,
	BUG_EXIT_HANGS,
	BUG_EXIT_CRASHES,
	BUG_UNLOADS_OPEN,
	BUG_MEMORY_LEAK,
	BUG_LEFT_THREAD,
	BUG_LEFT_TIMER,
	BUG_LEFT_WORK,
	BUG_LEFT_NOTIFIER,
	BUG_LEFT_CALLBACK,
	BUG_LEFT_PROC,
	BUG_LEFT_SYSFS,
	BUG_LEFT_DEBUGFS,
	BUG_LEFT_DEVICE,
	BUG_LEFT_DEVICE_NUMBER,
	BUG_LEFT_IRQ,
	BUG_LEFT_REGION,
	BUG_LEFT_DRIVER,
	BUG_LATE_CRASH,
	BUG_SHUTDOWN_CRASHES,
	BUG_SHUTDOWN_HANGS,
	BUG_RELOAD_FAILS,
	BUG_CYCLES_FAIL,
	BUG_NO_ALIAS,
	BUG_FIRMWARE_UNDECLARED,
	BUG_UNCHECKABLE,
	BUG_COUNT,
};

struct bug_kind {
	const char *id; /* stable, for scripts */
	const char *fix; /* the usual one */
};

extern const struct bug_kind check_bug_kinds[BUG_COUNT];

/* Text may be the guest's or the module's, and so anyone's. */
struct finding {
	enum bug bug;
	char *message; /* one line */
	char *location; /* FILE:LINE, or NULL */
	char *fix;
	GString *evidence; /* whole lines; may be empty */
};

struct checked {
	char *file; /* as the user named it */
	char *name; /* NULL if no module came of that */
	GPtrArray *findings; /* at most one for each kind of bug */
	char *unexercised; /* why its code could not be reached, or NULL */
	GPtrArray *notes; /* of strings: what limited the check */
	char *build_log; /* the compiler's warnings, or NULL */
	double seconds;
};

enum checked_status {
	CHECKED_CLEAN,
	CHECKED_UNEXERCISED,
	CHECKED_FAULTY,
};

struct checked *check_result_new(const char *file, const char *name);
void check_result_free(struct checked *checked);

/* Forgets all that has been learnt in guests. */
void check_result_reset(struct checked *checked);

enum checked_status check_result_status(const struct checked *checked);
struct finding *check_result_find(const struct checked *checked, enum bug bug);

/* If there is a finding of this kind already, the message joins its evidence instead. */
struct finding *check_result_add(struct checked *checked, enum bug bug, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

void check_result_note(struct checked *checked, const char *note);

/* Replaces the usual fix. */
void check_finding_set_fix(struct finding *finding, const char *fix);

/* Adds lines, up to a limit. */
void check_finding_add_evidence(struct finding *finding, const char *format, ...)
	G_GNUC_PRINTF(2, 3);

#endif
