/* SPDX-License-Identifier: GPL-2.0 */
/* Error numbers as the kernel uses them, with those that are not meant to reach user space. */
#ifndef MODLAB_KLOG_ERRNOS_H
#define MODLAB_KLOG_ERRNOS_H

#include <errno.h>
#include <glib.h>

#define EPROBE_DEFER 517
#define ENOTSUPP 524

/* "EBUSY" or "EPROBE_DEFER" for a positive @number, or NULL if it has no name. */
const char *klog_errno_name(gint64 number);

/* "EBUSY (Device or resource busy)", or "error 999". */
char *klog_errno_text(gint64 number);

#endif
