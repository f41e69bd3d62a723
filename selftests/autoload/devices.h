/* SPDX-License-Identifier: GPL-2.0 */
/* Each call that acts returns when the kernel and the device manager have come to rest. */
#ifndef MODLAB_SELFTESTS_DEVICES_H
#define MODLAB_SELFTESTS_DEVICES_H

#define BOARD_DEVICES "/sys/devices/lab-board"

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

/* Makes @text the only file in modprobe.d, for the device manager too. */
void configure(const char *text);

/* Unloads the lab board and all that came after it, and empties modprobe.d. */
void tidy(void);

#endif
