/* SPDX-License-Identifier: GPL-2.0 */
/* The user-space side of the module probe_watch, which makes calls inside the kernel for a case. */
#ifndef MODLAB_LOADER_WATCH_H
#define MODLAB_LOADER_WATCH_H

#include "modules/include/probe_abi.h"

/* watch_start() loads probe_watch and opens its device. watch_stop() closes and unloads it. */
void watch_start(void);
void watch_stop(void);

/* Makes probe_watch do @operation in the kernel, and returns the outcome. @text may be NULL. */
struct probe_call watch_call(enum probe_operation operation, __u64 number, const char *text);

/* Does @operation on @address, and returns the text that it produced. */
const char *watch_text(enum probe_operation operation, __u64 address);

#endif
