/* SPDX-License-Identifier: GPL-2.0 */
/* Starts a guest for `modlab autoload --device`, and runs commands in it for session.c. */
#ifndef MODLAB_AUTOLOAD_ROUND_H
#define MODLAB_AUTOLOAD_ROUND_H

#include "scripts/lib/lab/lab.h"
#include "scripts/tools/autoload/lab_device.h"
#include "scripts/tools/autoload/session.h"
#include "scripts/tools/autoload/supply.h"

/* The state of one run of `modlab autoload`, which might need several guests. */
struct autoload_session {
	const struct autoload_request *request;
	const struct lab_device *lab_device; /* NULL if the device is one of QEMU's */
	struct module_supply supply;
	struct boot_device boot_device; /* empty unless the device must be there from power-on */

	/* The devices of a guest without @boot_device. A comparison shows which ones it adds. */
	GHashTable *other_devices;
	struct autoload_result *result;
};

/* A round is one attempt to trace the device, in a guest of its own. */
struct guest_round {
	struct autoload_session *session;
	struct lab *lab;
	struct vm *vm;
	struct fileset *files;
	struct module_index *index;
	GPtrArray *expected; /* the user's modules, as struct ko */
	struct device_trace *trace;
	struct vm_result last; /* the result of the last command */
	gint64 deadline_us; /* when the running command times out, on the clock of vm_time_us() */
	bool timed_out; /* a command, or the handling of its uevents, exceeded the time limit */
	char *deferred; /* the text of devices_deferred in debugfs, or NULL */

	/* The result of asking QEMU to plug or unplug the device. */
	char *id; /* QEMU's id of the plugged device */
	bool is_fixed; /* QEMU cannot hot-plug this device */
	GError *refusal; /* QEMU's error, or NULL */
};

/* Starts the guest. The caller sets @round->session, and leaves the other members zero. */
[[nodiscard]] bool autoload_round_boot(struct guest_round *round, GError **error);
void autoload_round_clear(struct guest_round *round);

typedef struct guest_round guest_round;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(guest_round, autoload_round_clear)

/*
 * Runs the command @argv in the guest under `settle`, which waits until all uevents are handled.
 * The command may call `ask-host plug` and `ask-host unplug` to plug and unplug the user's device.
 * Returns false if the guest has crashed or hung, now or in an earlier command.
 */
bool autoload_round_settle(struct guest_round *round, const char *const *argv);

/* Works like autoload_round_settle(), and also adds the command's kernel log to the trace. */
bool autoload_round_observe(struct guest_round *round, const char *const *argv);

/* Fails if the guest has crashed or hung. */
[[nodiscard]] bool autoload_round_check_alive(struct guest_round *round, GError **error);

/* Stops the listener, which is the device manager (mdev or udev), if it is running. */
[[nodiscard]] bool autoload_round_stop_listener(struct guest_round *round, GError **error);

/* Adds the guest's index files and modprobe.d files to @index. */
void autoload_round_index_guest(const struct guest_round *round, struct module_index *index);

unsigned int autoload_round_timeout(const struct guest_round *round);
struct trace_evidence autoload_round_evidence(const struct guest_round *round);

bool autoload_device_is_usb(const struct device_spec *device);

#endif
