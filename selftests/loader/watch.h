/* SPDX-License-Identifier: GPL-2.0 */
/* The user-space end of probe_watch, which makes calls inside the kernel for a case. */
#ifndef MODLAB_LOADER_WATCH_H
#define MODLAB_LOADER_WATCH_H

#include "modules/include/probe_abi.h"

/* Loads probe_watch and opens its device, which pins it; closes and unloads it. */
void watch_start(void);
void watch_stop(void);

/* Has probe_watch make a call in the kernel. @text may be NULL. */
struct probe_call watch_call(enum probe_operation operation, __u64 number, const char *text);

/* The text that such a call leaves for an address. */
const char *watch_text(enum probe_operation operation, __u64 address);

#endif
