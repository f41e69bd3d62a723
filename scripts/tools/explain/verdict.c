// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/explain/verdict.h"

#include <string.h>

/* A damaged file can give millions of lines of evidence, so further lines are only counted. */
#define LINE_LIMIT 1000

/* These are in the order of the kernel's taint bits. */
#define TAINT_LETTERS "PFCOEKN"

static void cause_free(void *data)
{
	struct cause *cause = data;

	diagnostic_free(cause->diagnostic);
	g_free(cause);
}

static void need_free(void *data)
{
	struct needed_module *need = data;

	g_free(need->name);
	g_free(need->file);
	g_free(need);
}

struct verdict *explain_verdict_new(const char *file, const char *name)
{
	struct verdict *verdict = g_new0(struct verdict, 1);

	verdict->file = g_strdup(file);
	verdict->name = g_strdup(name);
	verdict->causes = g_ptr_array_new_with_free_func(cause_free);
	verdict->needs = g_ptr_array_new_with_free_func(need_free);
	return verdict;
}

void explain_verdict_free(struct verdict *verdict)
{
	if (!verdict)
		return;
	if (verdict->trial) {
		g_free(verdict->trial->lost);
		g_free(verdict->trial->log);
		g_free(verdict->trial);
	}
	g_ptr_array_unref(verdict->needs);
	g_ptr_array_unref(verdict->causes);
	g_free(verdict->name);
	g_free(verdict->source);
	g_free(verdict->file);
	g_free(verdict);
}

static bool last_failure_counts(enum loader_step step)
{
	return step == LOADER_STEP_SYMBOLS || step == LOADER_STEP_PARAMETERS;
}

/* Whether a new failure at @step would set the errno instead of the failures so far. */
static bool overrides(const struct verdict *verdict, enum loader_step step)
{
	return !verdict->decisive || step < verdict->decisive->step ||
	       (step == verdict->decisive->step && last_failure_counts(step));
}

static struct cause *find_cause(struct verdict *verdict, enum severity severity,
				const struct cause_type *type, const char *fix)
{
	struct cause *cause;

	for (unsigned int i = 0; i < verdict->causes->len; i++) {
		cause = verdict->causes->pdata[i];
		if (cause->type == type && cause->severity == severity &&
		    (g_str_equal(cause->diagnostic->fix, fix) || i >= LINE_LIMIT))
			return cause;
	}
	cause = g_new(struct cause, 1);
	*cause = (struct cause){
		.type = type,
		.severity = severity,
		.diagnostic = diagnostic_set_fix(diagnostic_new(type->id, NULL), "%s", fix),
	};
	g_ptr_array_add(verdict->causes, cause);
	return cause;
}

bool explain_verdict_add(struct verdict *verdict, enum severity severity, enum cause_id id,
			 const char *fix, const char *format, ...)
{
	const struct cause_type *type = &explain_cause_types[id];
	struct cause *cause = find_cause(verdict, severity, type, fix ?: type->fix);
	g_autofree char *line = NULL;
	va_list arguments;

	if (severity == SEVERITY_REFUSED && overrides(verdict, type->step))
		verdict->decisive = type;
	if (cause->diagnostic->evidence.count >= LINE_LIMIT) {
		cause->diagnostic->omitted++;
		return false;
	}
	va_start(arguments, format);
	line = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	args_add(&cause->diagnostic->evidence, line);
	return false;
}

void explain_verdict_taint(struct verdict *verdict, char letter)
{
	char sorted[sizeof(verdict->taints)] = "";
	size_t count = 0;

	for (const char *next = TAINT_LETTERS; *next; next++)
		if (*next == letter || strchr(verdict->taints, *next))
			sorted[count++] = *next;
	memcpy(verdict->taints, sorted, sizeof(sorted));
}

static int rank(const struct cause *cause)
{
	return (int)cause->type->step +
	       (cause->severity >= SEVERITY_TOOL ? LOADER_STEP_NONE + 1 : 0);
}

static int compare_causes(const void *a, const void *b)
{
	return rank(*(const struct cause *const *)a) - rank(*(const struct cause *const *)b);
}

void explain_verdict_conclude(struct verdict *verdict)
{
	g_ptr_array_sort(verdict->causes, compare_causes);
	verdict->loads = verdict->decisive ? LOADS_NO : LOADS_YES;
	verdict->errno_value = verdict->decisive ? verdict->decisive->errno_value : 0;

	for (unsigned int i = 0; i < verdict->causes->len; i++) {
		const struct cause *cause = verdict->causes->pdata[i];

		if (cause->severity != SEVERITY_UNKNOWN || !overrides(verdict, cause->type->step))
			continue;
		if (!verdict->decisive)
			verdict->loads = LOADS_UNKNOWN;
		if (cause->type->errno_value != verdict->errno_value)
			verdict->errno_value = 0;
	}
}

bool explain_verdict_agrees(const struct verdict *verdict)
{
	const struct load_trial *trial = verdict->trial;
	bool accepted = trial->reached_init || (!trial->lost && !trial->errno_value);

	if (trial->untried)
		return true;
	if (verdict->loads != LOADS_NO)
		return accepted || verdict->loads == LOADS_UNKNOWN;
	return !accepted && (!verdict->errno_value || verdict->errno_value == trial->errno_value);
}
