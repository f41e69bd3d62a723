/* SPDX-License-Identifier: GPL-2.0 */
/* One guest of a session, and running commands in it. Private to session.c. */
#ifndef MODLAB_AUTOLOAD_ROUND_H
#define MODLAB_AUTOLOAD_ROUND_H

#include "scripts/lib/lab/lab.h"
#include "scripts/tools/autoload/lab_device.h"
#include "scripts/tools/autoload/session.h"
#include "scripts/tools/autoload/supply.h"

struct session {
	const struct autoload_request *request;
	const struct lab_device *lab_device; /* NULL for one of QEMU's */
	struct supply supply;
	struct fitting fitting; /* has arguments once the device is known to need them */
	GHashTable *without; /* with those: the devices of a guest that lacks it */
	struct autoload_result *result;
};

/* One guest's try. */
struct round {
	struct session *session;
	struct lab *lab;
	struct vm *vm;
	struct fileset *files;
	struct module_index *index;
	GPtrArray *expected;
	struct trace *trace;
	struct vm_result last;
	gint64 deadline_us; /* of the running command, by vm_time_us() */
	bool timed_out; /* the guest was still busy when a command's time was up */
	char *deferred;

	/* What the host's side of a plug or unplug came to. */
	char *id;
	bool is_fixed;
	GError *refusal;
};

/* @round has only its session set. */
[[nodiscard]] bool autoload_round_boot(struct round *round, GError **error);
void autoload_round_clear(struct round *round);

typedef struct round guest_round;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(guest_round, autoload_round_clear)

/*
 * Runs settle with @argv, during which `ask-host plug` and `ask-host unplug` act on the session's
 * device. Returns false, at once from then on, if the guest is lost.
 */
bool autoload_round_settle(struct round *round, const char *const *argv);

/* The same, adding what happened to the trace. */
bool autoload_round_observe(struct round *round, const char *const *argv);

[[nodiscard]] bool autoload_round_check_alive(struct round *round, GError **error);
[[nodiscard]] bool autoload_round_stop_listener(struct round *round, GError **error);
/* Adds the guest's indexes and settings to @index. */
void autoload_round_index_guest(const struct round *round, struct module_index *index);

unsigned int autoload_round_timeout(const struct round *round);
struct evidence autoload_round_evidence(const struct round *round);

bool autoload_device_is_usb(const struct device_spec *device);

#endif
