/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What happened to a device, read from the guest's kernel log: the uevents that `settle -l` copies
 * there, the device manager's own account, and the kernel's of each init and probe.
 */
#ifndef MODLAB_AUTOLOAD_TRACE_H
#define MODLAB_AUTOLOAD_TRACE_H

#include "scripts/lib/klog/errnos.h"
#include "scripts/tools/autoload/index.h"

enum step_kind {
	STEP_PLUG,
	STEP_COMMAND, /* something else that modlab did */
	STEP_UEVENT,
	STEP_HANDLER,
	STEP_REQUEST,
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

struct step {
	enum step_kind kind;
	double ms; /* on the guest's clock, since the first step */
	bool is_return; /* it ends an earlier step of its kind */
	bool failed;
	char *text;
	const char *modalias; /* or NULL */
	GPtrArray *details; /* lines, NULL-terminated */
};

/* Strings are NULL until they are known. */
struct device {
	const char *path; /* below /sys */
	const char *name;
	const char *subsystem;
	const char *modalias;
	GPtrArray *compatibles; /* NULL-terminated */

	/* It is the plugged device, or what that turned out to be on another bus. */
	bool in_chain;
	bool has_chain_child;

	bool heard; /* it was announced while a listener ran */
	bool looked_up; /* the listener asked modprobe for it */

	const char *driver; /* that is bound */
	const char *module; /* of that driver */

	const char *prober; /* the driver of the last probe */
	bool probing;
	bool probed;
	int probe_errno; /* negative if the probe returned a positive number */
	const char *missing_firmware;
	GPtrArray *firmware_paths; /* where that was sought */
};

struct module_state {
	bool initialising;
	bool live;
	int init_errno;
	const char *error; /* modprobe's complaint */
};

struct trace {
	GPtrArray *steps;
	GPtrArray *devices; /* the plugged ones and all below them, parents first */
	GPtrArray *requests; /* what the kernel asked modprobe for */
	GHashTable *modules; /* struct module_state by name */
	bool listening;

	/* The rest is the reader's. */
	const struct module_index *index;
	GHashTable *by_path;
	GHashTable *roots;
	GHashTable *owners; /* module names by driver */
	GStringChunk *strings;
	struct device *handled;
	struct step *untimed;
	const char *loading;
	bool probe_was_positive;
	bool removing;
	gint64 start_us;
	gint64 now_us;
};

/* @index is the guest's, and must outlive the reading. */
struct trace *autoload_trace_new(const struct module_index *index);
void autoload_trace_free(struct trace *trace);

typedef struct trace device_trace;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(device_trace, autoload_trace_free)

/* Follows the device at @path. Without this, the first that is added is followed. */
void autoload_trace_follow(struct trace *trace, const char *path);

/* Adds a step of modlab's own, which takes the time of the next record. */
void autoload_trace_begin(struct trace *trace, enum step_kind kind, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

/* Reads records as /dev/kmsg gives them. */
void autoload_trace_read(struct trace *trace, const char *log);

/* Never NULL. */
const struct module_state *autoload_trace_module(const struct trace *trace, const char *name);

/* The modalias, or "", of each device that @log has an add event for, by path. */
GHashTable *autoload_trace_census(const char *log);

/* What a function returned: "-EINVAL" for the @number 22, and "22" for -22. */
char *autoload_trace_errno_name(int number);

#endif
