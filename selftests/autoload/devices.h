/* SPDX-License-Identifier: GPL-2.0 */
/* Each call that acts returns when the kernel and the device manager have come to rest. */
#ifndef MODLAB_SELFTESTS_DEVICES_H
#define MODLAB_SELFTESTS_DEVICES_H

/* Runs a shell script, notes the uevents that follow from it, and returns its status. */
int observe(const char *script);

/* The uevents noted since the log's cursor, as "ACTION@DEVPATH" lines. */
const char *uevents(void);

/* The first of them with this action and path, with spaces around each field; or NULL. */
const char *uevent(const char *action, const char *path);

/* The sysfs folder of the device on @bus whose MODALIAS starts with @modalias, or NULL. */
const char *device_find(const char *bus, const char *modalias);

/* The module whose driver has the device: "<ENOENT>" if unbound, "<no device>" for NULL. */
const char *device_module(const char *device);

/* The aliases of @module in modules.alias, sorted, one to a line. */
const char *aliases_of(const char *module);

/* Makes @text the case's file in modprobe.d, and has the device manager read it. */
void configure(const char *text);

/* Unloads every out-of-tree module, and removes that file. */
void tidy(void);

#endif
