// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/check/refusal.h"

#include <string.h>

#include "scripts/lib/base/text.h"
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

void check_refusal_of_load(const struct life *life, gint64 number, const char *log)
{
	const struct subject *subject = life->subject;
	const struct explain_request request = {
		.files = (const char *const *)life->files->pdata,
		.params = subject->params,
	};
	g_autoptr(explain_target) target = explain_target_new(subject->kernel, life->append, NULL);
	g_autoptr(GPtrArray) predicted = target ? explain_files(target, &request, NULL) : NULL;
	g_autoptr(GPtrArray) logged = explain_log(log, strlen(log));
	g_autofree char *reason = klog_errno_text(number);
	const struct cause *cause = find_cause(predicted, subject->ko->name) ?:
					    find_cause(logged, subject->ko->name);
	const char *why = cause ? cause->message->str : "";
	struct finding *finding;

	finding = check_result_add(subject->result, BUG_LOAD_REFUSED,
				   "the kernel refuses it with %s%s%.*s", reason, cause ? ": " : "",
				   (int)strcspn(why, "\n"), why);
	check_finding_add_evidence(finding, "%s", strchr(why, '\n') ? strchr(why, '\n') + 1 : "");
	check_finding_add_evidence(finding, "%s", text_last_lines(log, 15));
	if (cause && cause->fix)
		check_finding_set_fix(finding, cause->fix);
}

/* The calls whose references outnumber those given back. The module's own are the likeliest. */
static void add_references(const struct subject *subject, struct finding *finding,
			   const struct facts *facts)
{
	facts_for_each(reference, facts, "reference") {
		gint64 balance = check_fact_number(reference->fields[0]);
		g_autofree char *place = check_subject_describe(subject, reference->fields[1]);

		/* Every load drops the reference that the module is born with. */
		if (g_str_has_prefix(place, "do_init_module"))
			continue;
		check_finding_add_evidence(finding, "%" G_GINT64_FORMAT " %s by %s", ABS(balance),
					   balance > 0 ? "taken" : "given back", place);
		if (balance > 0)
			check_subject_blame(subject, finding, reference->fields[1]);
	}
}

void check_refusal_of_unload(const struct subject *subject, gint64 number,
			     const struct facts *facts)
{
	const struct fact *count = facts_first(facts, "refcount");
	struct checked *result = subject->result;
	g_autofree char *reason = klog_errno_text(number);

	if (number == EBUSY && !ko_symbol(subject->ko, "cleanup_module")) {
		g_autofree char *init =
			g_strdup_printf("init_module+0x0/0x0 [%s]", subject->ko->name);

		check_subject_blame(
			subject,
			check_result_add(result, BUG_NO_EXIT,
					 "it has no exit function, so it can never be unloaded"),
			init);
		return;
	}
	facts_for_each(holder, facts, "holder")
		check_result_add(result, BUG_HELD_BY_MODULE,
				 "the unload is refused because module %s depends on it",
				 holder->fields[0]);
	facts_for_each(open, facts, "open")
		check_result_add(result, BUG_HELD_OPEN,
				 "the unload is refused because %s is open in process %s (%s)",
				 open->fields[0], open->fields[1], open->fields[2]);
	if (facts_first(facts, "holder") || facts_first(facts, "open"))
		return;
	if (!count) {
		check_result_add(result, BUG_LEAKED_REFERENCE, "the unload is refused with %s",
				 reason);
		return;
	}
	add_references(
		subject,
		check_result_add(
			result, BUG_LEAKED_REFERENCE,
			"the unload is refused: its reference count is %s, unattributed to any module or open device",
			count->fields[0]),
		facts);
}
