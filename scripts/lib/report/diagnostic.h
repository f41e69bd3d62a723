/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A diagnostic describes one problem that modlab has found, and how to fix it. The explain, check
 * and autoload commands all report problems in this form.
 */
#ifndef MODLAB_REPORT_DIAGNOSTIC_H
#define MODLAB_REPORT_DIAGNOSTIC_H

#include "scripts/lib/base/args.h"
#include "scripts/lib/report/json.h"
#include "scripts/lib/report/terminal.h"

/* The texts might come from a module or a guest, so every output format escapes them. */
struct diagnostic {
	const char *id; /* names the kind of problem for scripts; not copied or freed */
	char *message; /* one line, or NULL if the evidence alone describes the problem */
	struct args evidence; /* each item has one or more lines, and no final newline */
	unsigned int omitted; /* how many further lines of evidence were not stored */
	char *location; /* FILE:LINE, or NULL */
	char *fix;
};

/* @format gives the message, and may be NULL. The caller must set the fix before printing. */
struct diagnostic *diagnostic_new(const char *id, const char *format, ...) G_GNUC_PRINTF(2, 3);
void diagnostic_free(struct diagnostic *diagnostic);

/* Returns an empty array that frees the diagnostics that are added to it. */
GPtrArray *diagnostic_array_new(void);

#define diagnostic_add_evidence(diagnostic, ...) \
	args_add_printf(&(diagnostic)->evidence, __VA_ARGS__)

/* Sets or replaces the fix, and returns @diagnostic. */
struct diagnostic *diagnostic_set_fix(struct diagnostic *diagnostic, const char *format, ...)
	G_GNUC_PRINTF(2, 3);

/* Returns the evidence as one text, in which every line ends with a newline. */
char *diagnostic_evidence_text(const struct diagnostic *diagnostic);

/* How a modlab command lays out a diagnostic as text. A string that is NULL counts as empty. */
struct diagnostic_layout {
	const char *before_id;
	enum style id_style;
	const char *before_location;
	const char *before_evidence; /* starts each line of evidence */
	const char *before_fix;
	unsigned int max_lines; /* further lines of evidence are only counted; 0 means no limit */
};

/* Prints "ID: MESSAGE", and below it the location, the evidence and the fix. */
void diagnostic_print_text(FILE *stream, const struct diagnostic *diagnostic,
			   const struct diagnostic_layout *layout);

/* Appends the same text without colours, for example to the details of a JUnit failure. */
void diagnostic_append_text(GString *text, const struct diagnostic *diagnostic,
			    const struct diagnostic_layout *layout);

/* Prints one element of a page that html_begin() has started. */
void diagnostic_print_html(FILE *stream, const struct diagnostic *diagnostic);

/* The JSON object always has "id", "message" and "fix". Each modlab command uses one form. */
enum diagnostic_json_form {
	DIAGNOSTIC_JSON_EVIDENCE, /* adds "location", and the text "evidence" */
	DIAGNOSTIC_JSON_DETAILS, /* adds the evidence as the list "details" */
	DIAGNOSTIC_JSON_MESSAGE, /* "message" holds the lines of evidence */
};

/* Returns JSON's null if @diagnostic is NULL. */
json_t *diagnostic_json(const struct diagnostic *diagnostic, enum diagnostic_json_form form);
json_t *diagnostic_array_json(const GPtrArray *diagnostics, enum diagnostic_json_form form);

#endif
