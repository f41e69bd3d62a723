/* SPDX-License-Identifier: GPL-2.0 */
/* Errors that carry the exit status with which modlab should end. */
#ifndef MODLAB_BASE_ERROR_H
#define MODLAB_BASE_ERROR_H

#include <glib.h>

enum status : int {
	STATUS_OK = 0,
	STATUS_FAILED = 1,
	STATUS_USAGE = 2,
	STATUS_TIMEOUT = 124,
	STATUS_UNTESTABLE = 125,
	STATUS_STOP_BISECTION = 255,
};

/* The error codes of this GError domain are the values of enum status. */
#define MODLAB_ERROR modlab_error_quark()
GQuark modlab_error_quark(void);

/* Sets @error and returns false. A message gives the cause, and then how to fix it. */
bool fail(GError **error, enum status status, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Like fail(), with ": " and the text of errno appended. */
bool fail_errno(GError **error, enum status status, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Gives @status to an error that a library has set, and returns false. */
bool fail_as(GError **error, enum status status);

/* Returns the exit status for @error. A library's error counts as STATUS_UNTESTABLE. */
enum status error_status(const GError *error);

#endif
