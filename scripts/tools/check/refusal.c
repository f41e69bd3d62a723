// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/check/refusal.h"

#include <string.h>

#include "scripts/lib/klog/errnos.h"
#include "scripts/tools/explain/explain.h"

/* The first reason that `modlab explain` finds to refuse the module, or NULL. */
static const struct cause *find_cause(const GPtrArray *verdicts, const char *name)
{
	for (guint i = 0; verdicts && i < verdicts->len; i++) {
		const struct verdict *verdict = verdicts->pdata[i];

		for (guint j = 0; !g_strcmp0(verdict->name, name) && j < verdict->causes->len;
		     j++) {
			const struct cause *cause = verdict->causes->pdata[j];

			if (cause->severity == SEVERITY_REFUSED)
				return cause;
		}
	}
	return NULL;
}

void check_report_refused_load(const struct tested_module *tested, const char *const *files,
			       const char *append, gint64 number, const char *log)
{
	const struct explain_request request = { .files = files, .params = tested->params };
	g_autoptr(explain_target) target = explain_target_new(tested->kernel, append, NULL);
	g_autoptr(GPtrArray) predicted = target ? explain_files(target, &request, NULL) : NULL;
	g_autoptr(GPtrArray) logged = explain_log(log, strlen(log));
	g_autofree char *reason = klog_errno_text(number);
	const struct cause *cause = find_cause(predicted, tested->ko->name) ?:
					    find_cause(logged, tested->ko->name);
	g_autofree char *why = cause ? g_strchomp(diagnostic_evidence_text(cause->diagnostic)) :
				       g_strdup("");
	struct diagnostic *finding;

	finding = check_report(tested, BUG_LOAD_REFUSED, "the kernel refuses it with %s%s%.*s",
			       reason, cause ? ": " : "", (int)strcspn(why, "\n"), why);
	check_finding_add_evidence(finding, "%s", strchr(why, '\n') ? strchr(why, '\n') + 1 : "");
	check_finding_quote(finding, log, 15);
	if (cause)
		diagnostic_set_fix(finding, "%s", cause->diagnostic->fix);
}

/* Lists who took and dropped references. A call in the module that took one gives the location. */
static void add_references(const struct tested_module *tested, struct diagnostic *finding,
			   const struct facts *facts)
{
	facts_for_each(reference, facts, "reference") {
		gint64 balance = check_fact_number(reference->fields[0]);
		g_autofree char *place = check_place_describe(tested, reference->fields[1]);

		/* The loader drops the module's initial reference after every load. */
		if (g_str_has_prefix(place, "do_init_module"))
			continue;
		check_finding_add_evidence(finding, "%" G_GINT64_FORMAT " %s by %s", ABS(balance),
					   balance > 0 ? "taken" : "given back", place);
		if (balance > 0)
			check_finding_locate(tested, finding, reference->fields[1]);
	}
}

void check_report_refused_unload(const struct tested_module *tested, gint64 number,
				 const struct facts *facts)
{
	const struct fact *count = check_facts_first(facts, "refcount");
	g_autofree char *reason = klog_errno_text(number);
	struct diagnostic *finding;

	if (number == EBUSY && !ko_symbol(tested->ko, "cleanup_module")) {
		g_autofree char *init =
			g_strdup_printf("init_module+0x0/0x0 [%s]", tested->ko->name);

		check_report_at(tested, init, BUG_NO_EXIT,
				"it has no exit function, so it can never be unloaded");
		return;
	}
	facts_for_each(holder, facts, "holder")
		check_report(tested, BUG_HELD_BY_MODULE,
			     "the unload is refused because module %s depends on it",
			     holder->fields[0]);
	facts_for_each(open, facts, "open")
		check_report(tested, BUG_HELD_OPEN,
			     "the unload is refused because %s is open in process %s (%s)",
			     open->fields[0], open->fields[1], open->fields[2]);
	if (check_facts_first(facts, "holder") || check_facts_first(facts, "open"))
		return;
	if (!count) {
		check_report(tested, BUG_LEAKED_REFERENCE, "the unload is refused with %s", reason);
		return;
	}
	finding = check_report(
		tested, BUG_LEAKED_REFERENCE,
		"the unload is refused: its reference count is %s, but no module or open device holds it",
		count->fields[0]);
	add_references(tested, finding, facts);
}
