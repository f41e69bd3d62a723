/* SPDX-License-Identifier: GPL-2.0 */
/* What the loader will make, or has made, of one module. */
#ifndef MODLAB_EXPLAIN_VERDICT_H
#define MODLAB_EXPLAIN_VERDICT_H

#include <glib.h>
#include <stdbool.h>

#include "scripts/tools/explain/cause.h"

enum severity {
	SEVERITY_REFUSED,
	SEVERITY_UNKNOWN, /* it may be refused; that cannot be known offline */
	SEVERITY_TOOL, /* kmod gets round it, and other tools fail */
	SEVERITY_WARNING,
};

struct cause {
	const struct cause_type *type;
	const char *id; /* the type's */
	enum severity severity;
	GString *message; /* a line for each piece of evidence */
	unsigned int lines;
	char *fix;
};

enum loads {
	LOADS_YES,
	LOADS_NO,
	LOADS_UNKNOWN,
};

/* A module that must be loaded first. */
struct need {
	char *name;
	char *file;
};

/* The real kernel's answer. */
struct trial {
	int errno_value;
	bool reached_init; /* so the loader had accepted it */
	char *lost; /* why there is no answer, or NULL */
	bool untried; /* because a provider did not load, or the guest has its name in use */
	char *log;
};

struct verdict {
	char *file; /* NULL if it is known only from a log */
	char *source; /* the C file or folder that @file was built from, or NULL */
	char *name;
	bool build_failed; /* as a log tells */
	enum loads loads;
	int errno_value; /* 0 if it loads, or if an unknown comes before the refusal */
	bool kernel_unpacks; /* the file is to be passed as it is, with the flag that says so */
	char taints[16]; /* letters, as in /sys/module/NAME/taint */
	GPtrArray *causes; /* of struct cause: in the order of the checks, warnings last */
	GPtrArray *needs; /* of struct need, in the order to load them */
	struct trial *trial; /* NULL unless it was verified */

	const struct cause_type *decisive; /* the refusal that sets the errno */
};

struct verdict *explain_verdict_new(const char *file, const char *name);
void explain_verdict_free(struct verdict *verdict);

/* Adds a line of evidence, to the cause with the same id and fix if there is one. @fix may be NULL. */
void explain_verdict_add(struct verdict *verdict, enum severity severity, enum cause_id id,
			 const char *fix, const char *format, ...) G_GNUC_PRINTF(5, 6);

#define verdict_refuse(verdict, id, ...) \
	explain_verdict_add(verdict, SEVERITY_REFUSED, id, NULL, __VA_ARGS__)
#define verdict_doubt(verdict, id, ...) \
	explain_verdict_add(verdict, SEVERITY_UNKNOWN, id, NULL, __VA_ARGS__)
#define verdict_warn(verdict, id, ...) \
	explain_verdict_add(verdict, SEVERITY_WARNING, id, NULL, __VA_ARGS__)

void explain_verdict_taint(struct verdict *verdict, char letter);

/* Sorts the causes, and sets loads and errno_value from them. */
void explain_verdict_conclude(struct verdict *verdict);

/* Whether the trial bears the prediction out. One that was not made cannot be wrong. */
bool explain_verdict_agrees(const struct verdict *verdict);

#endif
