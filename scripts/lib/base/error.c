// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/base/error.h"

#include <errno.h>

GQuark modlab_error_quark(void)
{
	return g_quark_from_static_string("modlab-error");
}

bool fail(GError **error, enum status status, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_propagate_error(error, g_error_new_valist(MODLAB_ERROR, status, format, args));
	va_end(args);
	return false;
}

bool fail_errno(GError **error, enum status status, const char *format, ...)
{
	const char *reason = g_strerror(errno);
	g_autofree char *what = NULL;
	va_list args;

	va_start(args, format);
	what = g_strdup_vprintf(format, args);
	va_end(args);
	return fail(error, status, "%s: %s", what, reason);
}

bool fail_as(GError **error, enum status status)
{
	if (error && *error) {
		(*error)->domain = MODLAB_ERROR;
		(*error)->code = status;
	}
	return false;
}

enum status error_status(const GError *error)
{
	return error->domain == MODLAB_ERROR ? (enum status)error->code : STATUS_UNTESTABLE;
}
