/* SPDX-License-Identifier: GPL-2.0 */
/* A file of modprobe.d, read exactly as modprobe reads it: nothing in it is repaired. */
#ifndef MODLAB_LAB_MODPROBE_CONF_H
#define MODLAB_LAB_MODPROBE_CONF_H

#include <glib.h>

#define UTF8_BOM "\xef\xbb\xbf"

enum modprobe_kind {
	MODPROBE_KMOD,
	MODPROBE_BUSYBOX,
};

struct modprobe_line {
	unsigned int number; /* where it starts */
	char *text; /* with its continuation lines joined */

	/* These are NULL if modprobe ignores the line. */
	const char *verb; /* "alias", "blacklist", "options" and so on */
	char *subject; /* the module, or the pattern of an alias */
	char *rest; /* the module of an alias, or all that follows the subject */

	/* These are NULL unless the line fails to do what it seems to say. */
	char *fault;
	char *fix;
};

/* The struct modprobe_line of each line that has an effect or a fault. */
GPtrArray *lab_modprobe_conf_parse(GBytes *content, enum modprobe_kind kind);

/*
 * Turns dashes into underscores outside brackets, which is how kmod compares names. Returns false
 * if the brackets do not pair up, in which case kmod refuses the name.
 */
bool lab_modprobe_normalize(char *name);

/* The modules that the "modprobe.blacklist=" options of a kernel command line name. */
char **lab_modprobe_cmdline_blacklist(const char *cmdline, enum modprobe_kind kind);

#endif
