// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/check/finding.h"

#include <string.h>

#define EVIDENCE_LIMIT 8000

const struct bug_kind check_bug_kinds[BUG_COUNT] = {
#define KIND(constant, name, text) [constant] = { .id = (name), .fix = (text) },
#include "scripts/tools/check/bug_table.h"
#undef KIND
};

struct check_result *check_result_new(const char *file, const char *name)
{
	struct check_result *result = g_new0(struct check_result, 1);

	result->file = g_strdup(file);
	result->name = g_strdup(name);
	result->findings = diagnostic_array_new();
	return result;
}

void check_result_free(struct check_result *result)
{
	check_result_reset(result);
	g_free(result->file);
	g_free(result->name);
	g_ptr_array_unref(result->findings);
	g_free(result->build_log);
	g_free(result);
}

void check_result_reset(struct check_result *result)
{
	g_ptr_array_set_size(result->findings, 0);
	args_clear(&result->notes);
	g_clear_pointer(&result->not_exercised, g_free);
}

enum check_outcome check_result_status(const struct check_result *result)
{
	if (result->findings->len)
		return CHECK_HAS_FINDINGS;
	return result->not_exercised ? CHECK_NOT_EXERCISED : CHECK_CLEAN;
}

struct diagnostic *check_result_find(const struct check_result *result, enum bug bug)
{
	for (guint i = 0; i < result->findings->len; i++) {
		struct diagnostic *finding = result->findings->pdata[i];

		if (finding->id == check_bug_kinds[bug].id)
			return finding;
	}
	return NULL;
}

struct diagnostic *check_result_add(struct check_result *result, enum bug bug, const char *format,
				    ...)
{
	struct diagnostic *finding = check_result_find(result, bug);
	g_autofree char *message = NULL;
	va_list args;

	va_start(args, format);
	message = g_strdelimit(g_strdup_vprintf(format, args), "\n", ' ');
	va_end(args);

	if (!finding) {
		finding = diagnostic_new(check_bug_kinds[bug].id, "%s", message);
		diagnostic_set_fix(finding, "%s", check_bug_kinds[bug].fix);
		g_ptr_array_add(result->findings, finding);
	} else if (!g_str_equal(finding->message, message)) {
		check_finding_add_evidence(finding, "also: %s", message);
	}
	return finding;
}

/* Returns FILE:LINE for the compiler's message @error in @log, or NULL. */
static char *locate_compile_error(const char *log, const char *error)
{
	const char *line = strstr(log, error);

	while (line > log && line[-1] != '\n')
		line--;
	/* After an error in one of the kernel's headers, a note names the line in the module. */
	return text_capture("(?m)^(?!include/|arch/)(.+?:\\d+):\\d+: (fatal error|error|note):",
			    line);
}

void check_result_add_error(struct check_result *result, enum bug bug, const char *message)
{
	g_autofree char *compile_error = text_capture(":\\d+: (?:fatal )?error: (.*)", message);
	g_autofree char *modpost_error = text_capture("(?m)^ERROR: modpost: (.*)", message);
	g_autofree char *note = text_capture("(?m)^note: (the sandbox .*)", message);
	const char *cause = compile_error ?: modpost_error;
	const char *end = strchrnul(message, '\n');
	/* After a colon, the message quotes a program. Otherwise its second line is the fix. */
	bool has_quote = end > message && end[-1] == ':';
	struct diagnostic *finding = check_result_add(result, bug, "%.*s%s%s",
						      (int)(end - message) - has_quote, message,
						      cause ? ": " : "", cause ?: "");

	/* The note is the last line, so it would be lost if long evidence were cut short. */
	if (note)
		check_result_note(result, note);
	if (compile_error)
		finding->location = locate_compile_error(message, compile_error);
	if (*end && has_quote)
		check_finding_add_evidence(finding, "%s", end + 1);
	else if (*end)
		diagnostic_set_fix(finding, "%s", end + 1);
}

void check_result_note(struct check_result *result, const char *note)
{
	if (!result->notes.count || !g_strv_contains(result->notes.words, note))
		args_add(&result->notes, note);
}

void check_finding_add_evidence(struct diagnostic *finding, const char *format, ...)
{
	g_autofree char *known = diagnostic_evidence_text(finding);
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strchomp(g_strdup_vprintf(format, args));
	va_end(args);

	if (!*text || strlen(known) >= EVIDENCE_LIMIT || strstr(known, text))
		return;
	diagnostic_add_evidence(finding, "%.*s", EVIDENCE_LIMIT, text);
	if (strlen(known) + strlen(text) + 1 >= EVIDENCE_LIMIT)
		diagnostic_add_evidence(finding, "(and more)");
}
