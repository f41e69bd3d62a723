// SPDX-License-Identifier: GPL-2.0
/* Builds the tree of devices in a trace from their uevents. */
#include "scripts/tools/autoload/trace_private.h"

#include <string.h>

#define DEVICE_LIMIT 1024

/* For these pairs of buses, the child device is the same hardware as its parent. */
static const struct {
	const char *parent;
	const char *child;
} transports[] = {
	{ .parent = "pci", .child = "virtio" }, { .parent = "platform", .child = "virtio" },
	{ .parent = "usb", .child = "usb" },	{ .parent = "usb", .child = "hid" },
	{ .parent = "i2c", .child = "hid" },
};

static bool is_transport_for(const struct traced_device *parent, const struct traced_device *child)
{
	for (size_t i = 0; i < G_N_ELEMENTS(transports); i++)
		if (g_str_equal(parent->subsystem, transports[i].parent) &&
		    g_str_equal(child->subsystem, transports[i].child))
			return true;
	return false;
}

static struct traced_device *find_ancestor(const struct device_trace *trace, const char *path)
{
	g_autofree char *rest = g_strdup(path);
	struct traced_device *ancestor = NULL;

	for (char *slash; !ancestor && (slash = strrchr(rest, '/'));) {
		*slash = '\0';
		ancestor = g_hash_table_lookup(trace->by_path, rest);
	}
	return ancestor;
}

/* The first new device with a modalias is the plugged one. In USB, only interfaces have one. */
static bool is_root(struct device_trace *trace, const char *path, char **fields)
{
	if (!g_hash_table_size(trace->roots) && g_str_has_prefix(path, "/devices/") &&
	    (g_environ_getenv(fields, "MODALIAS") ||
	     !g_strcmp0(g_environ_getenv(fields, "SUBSYSTEM"), "usb")))
		autoload_trace_follow(trace, path);
	return g_hash_table_contains(trace->roots, path);
}

static void read_compatibles(struct traced_device *device, char **fields)
{
	for (char **field = fields; *field; field++)
		if (g_str_has_prefix(*field, "OF_COMPATIBLE_") &&
		    !g_str_has_prefix(*field, "OF_COMPATIBLE_N") && strchr(*field, '='))
			args_add(&device->compatibles, strchr(*field, '=') + 1);
}

/* Returns NULL if the device at @path is neither a plugged device nor a descendant of one. */
static struct traced_device *new_device(struct device_trace *trace, const char *path, char **fields)
{
	struct traced_device *parent = find_ancestor(trace, path);
	struct traced_device *device;

	if ((!parent && !is_root(trace, path, fields)) || trace->devices->len >= DEVICE_LIMIT)
		return NULL;
	device = g_new0(struct traced_device, 1);
	device->path = autoload_trace_keep(trace, path);
	device->name = basename(device->path);
	device->subsystem = autoload_trace_keep(trace, g_environ_getenv(fields, "SUBSYSTEM") ?: "");
	device->modalias = autoload_trace_keep(trace, g_environ_getenv(fields, "MODALIAS"));
	device->in_chain = !parent || (parent->in_chain && is_transport_for(parent, device));
	if (parent && device->in_chain)
		parent->has_chain_child = true;
	read_compatibles(device, fields);
	g_ptr_array_add(trace->devices, device);
	g_hash_table_insert(trace->by_path, (char *)device->path, device);
	return device;
}

/*
 * A driver without an owner belongs to the module whose init registered it. The driver's uevent
 * comes after its first probes, so some devices may be bound to it already.
 */
static void add_driver(struct device_trace *trace, const char *name)
{
	if (!trace->loading)
		return;
	g_hash_table_insert(trace->owners, (char *)autoload_trace_keep(trace, name),
			    (char *)trace->loading);
	for (guint i = 0; i < trace->devices->len; i++) {
		struct traced_device *device = trace->devices->pdata[i];

		if (!device->module && !g_strcmp0(device->driver, name))
			device->module = trace->loading;
	}
}

static void bind_driver(struct device_trace *trace, struct traced_device *device, char **fields,
			const char *verb)
{
	const char *driver = g_environ_getenv(fields, "DRIVER");

	if (!driver || !g_strcmp0(driver, device->driver))
		return;
	device->driver = autoload_trace_keep(trace, driver);
	device->module = autoload_trace_keep(trace, g_environ_getenv(fields, "OWNER")) ?:
				 g_hash_table_lookup(trace->owners, driver);
	autoload_trace_step(trace, STEP_BIND, "%s %s bound to the driver %s", device->name, verb,
			    driver);
}

static void add_device(struct device_trace *trace, struct traced_device *device, char **fields)
{
	const char *node = g_environ_getenv(fields, "DEVNAME");
	const char *remark = g_environ_getenv(fields, "SYNTH_UUID") ? ", replayed" : "";

	device->heard |= trace->listening;
	if (device->in_chain) {
		autoload_trace_step(trace, STEP_UEVENT, "add %s (%s)%s", device->name,
				    device->subsystem, remark)
			->modalias = device->modalias;
		bind_driver(trace, device, fields, "was already");
	} else if (node) {
		autoload_trace_step(trace, STEP_NODE, "/dev/%s", node);
	} else if (g_environ_getenv(fields, "INTERFACE")) {
		autoload_trace_step(trace, STEP_NODE, "%s (%s)", device->name, device->subsystem);
	}
}

/* A module's uevent comes after its init. It is the only sign of a module that has no init. */
static void add_module(struct device_trace *trace, const char *name)
{
	bool had_init = g_hash_table_contains(trace->modules, name);

	autoload_trace_module_state(trace, name)->live = true;
	if (!had_init)
		autoload_trace_step(trace, STEP_LOAD, "%s, which has no init", name);
}

void autoload_trace_uevent(struct device_trace *trace, char **fields)
{
	const char *action = g_environ_getenv(fields, "ACTION") ?: "";
	const char *path = g_environ_getenv(fields, "DEVPATH") ?: "";
	struct traced_device *device = g_hash_table_lookup(trace->by_path, path);
	bool is_add = g_str_equal(action, "add");

	if (is_add && g_str_has_prefix(path, "/module/"))
		add_module(trace, basename(path));
	else if (is_add && g_pattern_match_simple("/bus/*/drivers/*", path))
		add_driver(trace, basename(path));
	else if (is_add && !device)
		device = new_device(trace, path, fields);
	if (!device)
		return;

	if (is_add) {
		add_device(trace, device, fields);
	} else if (g_str_equal(action, "bind")) {
		bind_driver(trace, device, fields, "is");
	} else if (g_str_equal(action, "unbind") && device->driver) {
		autoload_trace_step(trace, STEP_UNBIND, "%s is unbound from %s", device->driver,
				    device->name);
		device->driver = NULL;
		device->module = NULL;
	} else if (g_str_equal(action, "remove") && device->in_chain) {
		autoload_trace_step(trace, STEP_REMOVE, "%s (%s)", device->name, device->subsystem);
	}
}
