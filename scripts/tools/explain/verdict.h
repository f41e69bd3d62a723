/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A verdict says whether the kernel loads one module, and why. It is predicted or read from a log.
 */
#ifndef MODLAB_EXPLAIN_VERDICT_H
#define MODLAB_EXPLAIN_VERDICT_H

#include "scripts/lib/report/diagnostic.h"
#include "scripts/tools/explain/cause.h"

enum severity {
	SEVERITY_REFUSED,
	SEVERITY_UNKNOWN, /* only the real kernel can tell whether it refuses the module */
	SEVERITY_TOOL, /* the module loads with kmod, but not with some other tools */
	SEVERITY_WARNING,
};

struct cause {
	const struct cause_type *type;
	enum severity severity;
	struct diagnostic *diagnostic; /* has no message; each evidence item is one line */
};

enum loads {
	LOADS_YES,
	LOADS_NO,
	LOADS_UNKNOWN,
};

/* A module that must be loaded first. */
struct needed_module {
	char *name;
	char *file;
};

/* The result of loading the module in a guest, for --verify. */
struct load_trial {
	int errno_value;
	bool reached_init; /* the module's init was called, so the loader accepted the module */
	char *lost; /* why the guest gave no result, or NULL */
	bool untried; /* a dependency failed, or the guest itself needs a module of this name */
	char *log;
};

struct verdict {
	char *file; /* NULL if the verdict comes from a log */
	char *source; /* the C file or folder that @file was built from, or NULL */
	char *name;
	bool build_failed; /* the log shows an error from modpost */
	enum loads loads;
	int errno_value; /* 0 if the module loads, or if the errno cannot be predicted */
	bool kernel_unpacks; /* the kernel gets the compressed file, and unpacks it itself */
	char taints[16]; /* letters, as in /sys/module/NAME/taint */
	GPtrArray *causes; /* holds struct cause, in the loader's order, with warnings last */
	GPtrArray *needs; /* holds struct needed_module, in load order */
	struct load_trial *trial; /* NULL unless explain_verify() has run */

	const struct cause_type *decisive; /* the refusal that sets the errno */
};

struct verdict *explain_verdict_new(const char *file, const char *name);
void explain_verdict_free(struct verdict *verdict);

/*
 * Adds a line of evidence. Lines with the same @id, @severity and @fix form one cause. If @fix is
 * NULL, the cause gets its default fix. Like fail(), it always returns false.
 */
bool explain_verdict_add(struct verdict *verdict, enum severity severity, enum cause_id id,
			 const char *fix, const char *format, ...) G_GNUC_PRINTF(5, 6);

#define verdict_refuse(verdict, id, ...) \
	explain_verdict_add(verdict, SEVERITY_REFUSED, id, NULL, __VA_ARGS__)
#define verdict_doubt(verdict, id, ...) \
	explain_verdict_add(verdict, SEVERITY_UNKNOWN, id, NULL, __VA_ARGS__)
#define verdict_warn(verdict, id, ...) \
	explain_verdict_add(verdict, SEVERITY_WARNING, id, NULL, __VA_ARGS__)

void explain_verdict_taint(struct verdict *verdict, char letter);

/* Sorts the causes, and sets @loads and @errno_value from them. */
void explain_verdict_conclude(struct verdict *verdict);

/* Whether the real kernel did what was predicted. It is also true if the module was not tried. */
bool explain_verdict_agrees(const struct verdict *verdict);

#endif
