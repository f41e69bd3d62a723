/* SPDX-License-Identifier: GPL-2.0 */
/* Parses a file of modprobe.d exactly as modprobe does, without repairing any mistake in it. */
#ifndef MODLAB_LAB_MODPROBE_CONF_H
#define MODLAB_LAB_MODPROBE_CONF_H

#include <glib.h>

#define UTF8_BOM "\xef\xbb\xbf"

enum modprobe_kind {
	MODPROBE_KMOD,
	MODPROBE_BUSYBOX,
};

struct modprobe_line {
	unsigned int number; /* the number of its first line in the file */
	char *text; /* with its continuation lines joined */

	/* If modprobe ignores the line, @verb is NULL, and @subject and @rest are not valid. */
	const char *verb; /* "alias", "blacklist", "options" and so on */
	char *subject; /* the module, or the pattern of an alias */
	char *rest; /* the module of an alias, or else the text after the subject */

	/* These say why modprobe ignores or misreads the line, and how to fix it, or are NULL. */
	char *fault;
	char *fix;
};

/* Returns a struct modprobe_line for each line that has an effect or a fault. */
GPtrArray *lab_modprobe_conf_parse(GBytes *content, enum modprobe_kind kind);

/*
 * Turns dashes into underscores outside brackets, which is how kmod compares names. Returns false
 * if the brackets do not pair up, in which case kmod refuses the name.
 */
bool lab_modprobe_normalize(char *name);

/* Returns the module names in the "modprobe.blacklist=" options of a kernel command line. */
char **lab_modprobe_cmdline_blacklist(const char *cmdline, enum modprobe_kind kind);

#endif
