/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Helpers for the autoload tests. A function that changes something returns only when the kernel
 * and the device manager have finished reacting to the change.
 */
#ifndef MODLAB_SELFTESTS_DEVICES_H
#define MODLAB_SELFTESTS_DEVICES_H

/* Runs a shell script, copies the resulting uevents to the kernel log, and returns its status. */
int run_logged(const char *script);

/*
 * Returns the uevents logged since the case began or called klog_mark(), as ACTION@DEVPATH lines.
 */
const char *uevents(void);

/* Returns the first of those uevents with @action and @path, as " FIELD FIELD ... ", or NULL. */
const char *uevent(const char *action, const char *path);

/* Returns the sysfs folder of the device on @bus whose MODALIAS starts with @modalias, or NULL. */
const char *device_find(const char *bus, const char *modalias);

/*
 * @device is the sysfs folder of a device. Returns the module of the driver that is bound to it.
 * Returns "<ENOENT>" if no driver is bound, and "<no device>" if @device is NULL.
 */
const char *device_module(const char *device);

/* Returns the aliases of @module in modules.alias, sorted, one on each line. */
const char *aliases_of(const char *module);

/* Writes @text to /etc/modprobe.d/case.conf, and makes the device manager read that file. */
void set_modprobe_conf(const char *text);

/* Unloads every out-of-tree module, and removes /etc/modprobe.d/case.conf. */
void clean_up(void);

#endif
