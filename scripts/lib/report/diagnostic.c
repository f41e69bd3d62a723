// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/report/diagnostic.h"

#include "scripts/lib/base/text.h"
#include "scripts/lib/report/markup.h"

struct diagnostic *diagnostic_new(const char *id, const char *format, ...)
{
	struct diagnostic *diagnostic = g_new0(struct diagnostic, 1);
	va_list args;

	diagnostic->id = id;
	va_start(args, format);
	diagnostic->message = format ? g_strdup_vprintf(format, args) : NULL;
	va_end(args);
	return diagnostic;
}

void diagnostic_free(struct diagnostic *diagnostic)
{
	if (!diagnostic)
		return;
	g_free(diagnostic->message);
	args_clear(&diagnostic->evidence);
	g_free(diagnostic->location);
	g_free(diagnostic->fix);
	g_free(diagnostic);
}

GPtrArray *diagnostic_array_new(void)
{
	return g_ptr_array_new_with_free_func((GDestroyNotify)diagnostic_free);
}

struct diagnostic *diagnostic_set_fix(struct diagnostic *diagnostic, const char *format, ...)
{
	g_autofree char *old_fix = diagnostic->fix; /* the arguments may refer to it */
	va_list args;

	va_start(args, format);
	diagnostic->fix = g_strdup_vprintf(format, args);
	va_end(args);
	return diagnostic;
}

char *diagnostic_evidence_text(const struct diagnostic *diagnostic)
{
	GString *text = g_string_new(NULL);

	for (size_t i = 0; i < diagnostic->evidence.count; i++)
		g_string_append_printf(text, "%s\n", diagnostic->evidence.words[i]);
	return g_string_free(text, FALSE);
}

/* Appends everything that follows the id. */
static void append_body(GString *text, const struct diagnostic *diagnostic,
			const struct diagnostic_layout *layout)
{
	g_autofree char *evidence = diagnostic_evidence_text(diagnostic);
	const char *before_evidence = layout->before_evidence ?: "";
	unsigned int shown = 0, omitted = diagnostic->omitted;

	g_string_append_printf(text, "%s%s\n", diagnostic->message ? ": " : "",
			       diagnostic->message ?: "");
	if (diagnostic->location)
		g_string_append_printf(text, "%s%s\n", layout->before_location ?: "",
				       diagnostic->location);
	text_for_each_line(line, evidence) {
		if (!*line)
			continue;
		if (layout->max_lines && shown++ >= layout->max_lines)
			omitted++;
		else
			g_string_append_printf(text, "%s%s\n", before_evidence, line);
	}
	if (omitted)
		g_string_append_printf(text, "%sand %u more\n", before_evidence, omitted);
	g_string_append_printf(text, "%s%s\n", layout->before_fix ?: "", diagnostic->fix);
}

void diagnostic_print_text(FILE *stream, const struct diagnostic *diagnostic,
			   const struct diagnostic_layout *layout)
{
	g_autoptr(GString) body = g_string_new(NULL);

	append_body(body, diagnostic, layout);
	terminal_print(stream, layout->id_style, "%s%s", layout->before_id ?: "", diagnostic->id);
	terminal_print(stream, STYLE_PLAIN, "%s", body->str);
}

void diagnostic_append_text(GString *text, const struct diagnostic *diagnostic,
			    const struct diagnostic_layout *layout)
{
	g_string_append_printf(text, "%s%s", layout->before_id ?: "", diagnostic->id);
	append_body(text, diagnostic, layout);
}

void diagnostic_print_html(FILE *stream, const struct diagnostic *diagnostic)
{
	g_autofree char *evidence = diagnostic_evidence_text(diagnostic);

	markup_print(stream, "<div class=\"diagnostic\">\n<p><b class=\"bad\">%s</b> %s</p>\n",
		     diagnostic->id, diagnostic->message ?: "");
	if (diagnostic->location)
		markup_print(stream, "<p>At <code>%s</code></p>\n", diagnostic->location);
	if (*evidence)
		markup_print(stream, "<pre>%s</pre>\n", evidence);
	markup_print(stream, "<p><b>Fix:</b> %s</p>\n</div>\n", diagnostic->fix);
}

json_t *diagnostic_json(const struct diagnostic *diagnostic, enum diagnostic_json_form form)
{
	g_autofree char *evidence = NULL;
	json_t *object;

	if (!diagnostic)
		return json_null();
	evidence = diagnostic_evidence_text(diagnostic);
	object = json_pack("{s:s, s:o}", "id", diagnostic->id, "message",
			   json_text(form == DIAGNOSTIC_JSON_MESSAGE ? g_strchomp(evidence) :
								       diagnostic->message));
	if (form == DIAGNOSTIC_JSON_EVIDENCE) {
		json_object_set_new(object, "location", json_text(diagnostic->location));
		json_object_set_new(object, "evidence", json_text(evidence));
	} else if (form == DIAGNOSTIC_JSON_DETAILS) {
		json_object_set_new(object, "details", json_texts(diagnostic->evidence.words));
	}
	json_object_set_new(object, "fix", json_text(diagnostic->fix));
	return object;
}

json_t *diagnostic_array_json(const GPtrArray *diagnostics, enum diagnostic_json_form form)
{
	json_t *array = json_array();

	for (guint i = 0; i < diagnostics->len; i++)
		json_array_append_new(array, diagnostic_json(diagnostics->pdata[i], form));
	return array;
}
