// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/report/width.h"

#include <glib.h>
#include <sys/ioctl.h>

#define NARROWEST 40
#define WIDEST 400

unsigned int terminal_width(FILE *stream, unsigned int usual)
{
	guint64 columns = g_ascii_strtoull(g_getenv("COLUMNS") ?: "", NULL, 10);
	struct winsize window = {};

	if (!columns && !ioctl(fileno(stream), TIOCGWINSZ, &window))
		columns = window.ws_col;
	return columns ? CLAMP(columns, NARROWEST, WIDEST) : usual;
}

unsigned int terminal_height(FILE *stream)
{
	struct winsize window = {};

	ioctl(fileno(stream), TIOCGWINSZ, &window);
	return window.ws_row ?: UINT_MAX;
}
