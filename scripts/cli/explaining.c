// SPDX-License-Identifier: GPL-2.0
#include "scripts/cli/explaining.h"

#include <string.h>

#include "scripts/cli/view/verdicts.h"
#include "scripts/lib/kernel/differences.h"
#include "scripts/lib/report/terminal.h"
#include "scripts/tools/explain/explain.h"

static GPtrArray *predict(const struct explain_target *target, const char *const *files,
			  bool no_deps)
{
	const struct explain_request request = { .files = files, .no_deps = no_deps };

	return (target ? explain_files(target, &request, NULL) : NULL) ?: g_ptr_array_new();
}

/* Returns the refusal in @verdicts that has the loader step and the module of @logged, or NULL. */
static const struct verdict *find_match(const GPtrArray *verdicts, const struct verdict *logged)
{
	for (unsigned int i = 0; i < verdicts->len; i++) {
		const struct verdict *verdict = verdicts->pdata[i];

		if (verdict->loads == LOADS_NO &&
		    verdict->decisive->step == logged->decisive->step &&
		    (!logged->name || g_str_equal(logged->name, verdict->name)))
			return verdict;
	}
	return NULL;
}

bool cli_explain_failure(const struct kernel *kernel, const struct options *options,
			 const char *const *files, const char *log, FILE *stream)
{
	g_autoptr(explain_target)
		target = files && *files ? explain_target_new(kernel, options->append, NULL) : NULL;
	g_autoptr(GPtrArray) logged = explain_log(log, log ? strlen(log) : 0);
	g_autoptr(GPtrArray) predicted = predict(target, files, false);
	g_autoptr(GPtrArray) bare = predict(logged->len ? target : NULL, files, true);
	g_autofree char *note = kernel_newer_than_known_note(kernel);
	bool printed = false;

	for (unsigned int i = 0; i < predicted->len; i++) {
		const struct verdict *verdict = predicted->pdata[i];

		if (verdict->loads == LOADS_NO) {
			cli_verdict_print(stream, verdict);
			printed = true;
		}
	}
	/* The log may show a module that insmod was given before its providers were loaded. */
	for (unsigned int i = 0; i < logged->len; i++) {
		const struct verdict *verdict = logged->pdata[i];

		if (verdict->loads == LOADS_NO && !find_match(predicted, verdict)) {
			cli_verdict_print(stream, find_match(bare, verdict) ?: verdict);
			printed = true;
		}
	}
	if (printed && note)
		terminal_print(stream, STYLE_WARNING, "%s\n", note);
	return printed;
}
