// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/check/facts.h"

#include <string.h>

/* The watcher never reports this many. The limit matters because facts are compared in pairs. */
#define MAX_FACTS 12000

struct facts *check_facts_parse(const char *text)
{
	struct facts *facts = g_new(struct facts, 1);
	char *rest, *line;

	facts->text = rest = g_strdup(text);
	facts->all = g_array_new(FALSE, FALSE, sizeof(struct fact));
	while ((line = strsep(&rest, "\n")) && facts->all->len < MAX_FACTS) {
		struct fact fact = { .kind = strsep(&line, "\t") };

		for (size_t i = 0; i < FACT_FIELDS; i++)
			fact.fields[i] = strsep(&line, "\t") ?: "";
		g_array_append_val(facts->all, fact);
	}
	return facts;
}

void check_facts_free(struct facts *facts)
{
	g_free(facts->text);
	g_array_unref(facts->all);
	g_free(facts);
}

const struct fact *check_facts_next(const struct facts *facts, const char *kind,
				    const struct fact *previous)
{
	const struct fact *first = &g_array_index(facts->all, struct fact, 0);

	for (const struct fact *fact = previous ? previous + 1 : first;
	     fact < first + facts->all->len; fact++)
		if (g_str_equal(fact->kind, kind))
			return fact;
	return NULL;
}

gint64 check_fact_number(const char *field)
{
	return g_ascii_strtoll(field, NULL, 10);
}
