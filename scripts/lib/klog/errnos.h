/* SPDX-License-Identifier: GPL-2.0 */
/* Names the kernel's error numbers, including the internal ones that the C library lacks. */
#ifndef MODLAB_KLOG_ERRNOS_H
#define MODLAB_KLOG_ERRNOS_H

#include <errno.h>
#include <glib.h>

#define EPROBE_DEFER 517
#define ENOTSUPP 524

/* Returns a name such as "EBUSY" for a positive @number, or NULL if the number has no name. */
const char *klog_errno_name(gint64 number);

/* Returns a text such as "EBUSY (Device or resource busy)", or "error 999" if there is no name. */
char *klog_errno_text(gint64 number);

#endif
