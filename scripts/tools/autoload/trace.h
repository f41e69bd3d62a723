/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A trace records what happened to a plugged device, step by step. It is built from the guest's
 * kernel log, which has three kinds of messages: the uevents that `settle -l` copies there, the
 * debug messages of the device manager (mdev or udev), and the kernel's messages on each init and
 * probe.
 */
#ifndef MODLAB_AUTOLOAD_TRACE_H
#define MODLAB_AUTOLOAD_TRACE_H

#include "scripts/lib/klog/errnos.h"
#include "scripts/tools/autoload/index.h"

enum step_kind {
	STEP_PLUG,
	STEP_COMMAND, /* modlab ran a command in the guest */
	STEP_UEVENT,
	STEP_HANDLER, /* the device manager applied a rule */
	STEP_REQUEST, /* the kernel itself ran modprobe */
	STEP_ALIAS,
	STEP_LOAD,
	STEP_INIT,
	STEP_PROBE,
	STEP_FIRMWARE,
	STEP_LOG,
	STEP_BIND,
	STEP_NODE,
	STEP_ERROR,
	STEP_UNPLUG,
	STEP_UNBIND,
	STEP_REMOVE,
};

const char *autoload_step_kind_name(enum step_kind kind);

struct trace_step {
	enum step_kind kind;
	double ms; /* on the guest's clock, since the first step */
	bool is_return; /* the step is the return of an init or probe function */
	bool failed;
	char *text;
	const char *modalias; /* set only in STEP_UEVENT, and only if the device has a modalias */
	struct args details; /* further lines of text */
};

/* A device that the kernel has announced. Each string is NULL until the log has given its value. */
struct traced_device {
	const char *path; /* below /sys */
	const char *name;
	const char *subsystem;
	const char *modalias;
	struct args compatibles; /* from its device tree node */

	/*
	 * The chain consists of the plugged device and the children that represent the same
	 * hardware on another bus, such as the virtio child of a PCI device.
	 */
	bool in_chain;
	bool has_chain_child;

	bool heard; /* its uevent was sent while the device manager was running */
	bool looked_up; /* the device manager ran modprobe for its modalias */

	const char *driver; /* the driver that is bound to the device */
	const char *module; /* the module that contains that driver */

	const char *prober; /* the last driver that probed the device */
	bool probing;
	bool probed;
	int probe_errno; /* the result of the probe with the opposite sign, such as EINVAL */
	const char *missing_firmware;
	struct args firmware_paths; /* the paths at which the kernel looked for the firmware */
};

struct module_state {
	bool initialising;
	bool live;
	int init_errno;
	const char *error; /* modprobe's error message, or NULL */
};

struct device_trace {
	GPtrArray *steps;
	GPtrArray *devices; /* the plugged devices and their descendants, parents first */
	struct args requests; /* the names for which the kernel itself ran modprobe */
	GHashTable *modules; /* struct module_state by name */
	bool listening; /* the device manager is running */

	/* Only the code that reads the log uses the remaining fields. */
	const struct module_index *index;
	GHashTable *by_path; /* the devices by their paths */
	GHashTable *roots; /* the paths of the plugged devices */
	GHashTable *owners; /* maps the name of a driver to the name of its module */
	GStringChunk *strings;
	struct traced_device *handled; /* the device whose uevent mdev is handling */
	struct trace_step *untimed; /* the step that gets the time of the next log record */
	const char *loading; /* the module whose init is running */
	bool probe_was_positive;
	bool removing;
	gint64 start_us;
	double now_ms;
};

/* @index holds the guest's module indexes. It must stay valid while the log is being read. */
struct device_trace *autoload_trace_new(const struct module_index *index);
void autoload_trace_free(struct device_trace *trace);

typedef struct device_trace device_trace;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(device_trace, autoload_trace_free)

/* Marks the device at @path as plugged. Without this call, the first new device is marked. */
void autoload_trace_follow(struct device_trace *trace, const char *path);

/* Adds a step. A plug, command or unplug step gets the time of the next record in the log. */
struct trace_step *autoload_trace_step(struct device_trace *trace, enum step_kind kind,
				       const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Adds the events in @log, which has the format of /dev/kmsg. */
void autoload_trace_read(struct device_trace *trace, const char *log);

/* Returns the state of the module @name. If the log does not mention it, all fields are zero. */
const struct module_state *autoload_trace_module(const struct device_trace *trace,
						 const char *name);

/* Maps the path of each device that has an "add" uevent in @log to its modalias, or to "". */
GHashTable *autoload_trace_list_devices(const char *log);

/* Formats @number with the opposite sign: returns "-EINVAL" for 22, and "22" for -22. */
char *autoload_trace_errno_name(int number);

#endif
