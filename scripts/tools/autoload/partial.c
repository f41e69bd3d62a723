// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/autoload/partial.h"

#include <string.h>

#include "scripts/tools/autoload/obstacle.h"

#define GENERIC_SHOWN 4

static void free_candidate(void *data)
{
	g_free(((struct possible_module *)data)->condition);
	g_free(data);
}

void autoload_partial_free(struct partial_match *partial)
{
	if (!partial)
		return;
	g_free(partial->unknown);
	g_ptr_array_unref(partial->candidates);
	args_clear(&partial->generic);
	g_free(partial);
}

static char *list_unknown(const struct modalias *device)
{
	GString *labels = g_string_new(NULL);

	for (guint i = 0; i < device->fields->len; i++) {
		const struct modalias_field *field = modalias_field(device, i);

		if (modalias_is_unknown(field))
			g_string_append_printf(labels, "%s%s", labels->len ? ", " : "",
					       autoload_modalias_label(field));
	}
	return g_string_free(labels, !labels->len);
}

/* Describes the values that @pattern requires in the fields that are unknown in @device. */
static char *describe_condition(const struct modalias *device, const struct modalias *pattern)
{
	GString *text = g_string_new(NULL);

	for (guint i = 0; i < pattern->fields->len; i++) {
		const struct modalias_field *wants = modalias_field(pattern, i);

		for (guint j = 0; !modalias_is_any(wants) && j < device->fields->len; j++) {
			const struct modalias_field *has = modalias_field(device, j);

			if (modalias_is_unknown(has) && g_str_equal(has->key, wants->key))
				g_string_append_printf(text, "%sits %s is %s",
						       text->len ? " and " : "",
						       autoload_modalias_label(wants),
						       wants->value);
		}
	}
	return g_string_free(text, !text->len);
}

/* This quick test avoids parsing the aliases of other buses and other vendors. */
static bool starts_alike(const char *pattern, const char *modalias)
{
	size_t known = strcspn(modalias, MODALIAS_UNKNOWN);

	return strchr(pattern, ':') &&
	       !strncmp(pattern, modalias, MIN(strcspn(pattern, "*?["), known));
}

static bool would_load(const struct alias_lookup *lookup, const struct module_alias *alias)
{
	struct diagnostic *obstacle = autoload_diagnose_obstacle(lookup->index, alias);
	bool is_wanted = !lookup->expected->len ||
			 autoload_find_expected(lookup->expected, alias->module);

	diagnostic_free(obstacle);
	return !obstacle && is_wanted;
}

static void add_if_possible(struct partial_match *partial, const struct modalias *device,
			    const struct module_alias *alias, GHashTable *listed)
{
	g_autoptr(parsed_modalias) pattern = autoload_modalias_parse(alias->pattern);
	struct modalias_gap gap = autoload_modalias_compare(device, pattern);
	struct possible_module candidate = { .alias = alias };

	if (!gap.same_bus || gap.differing)
		return;
	candidate.condition = describe_condition(device, pattern);
	if (candidate.condition && gap.agreeing) {
		g_ptr_array_add(partial->candidates, g_memdup2(&candidate, sizeof(candidate)));
		g_hash_table_add(listed, (char *)alias->module);
		return;
	}
	if (candidate.condition &&
	    !g_strv_contains(partial->generic.words ?: ARGV(), alias->module))
		args_add(&partial->generic, alias->module);
	g_free(candidate.condition);
}

struct partial_match *autoload_partial_find(const struct alias_lookup *lookup)
{
	g_autoptr(parsed_modalias) device = autoload_modalias_parse(lookup->modalias);
	char *unknown = device->format->form ? list_unknown(device) : NULL;
	g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) sure = NULL;
	struct partial_match *partial;

	if (!unknown)
		return NULL;
	partial = g_new0(struct partial_match, 1);
	partial->unknown = unknown;
	partial->candidates = g_ptr_array_new_with_free_func(free_candidate);
	sure = autoload_index_lookup(lookup->index, lookup->modalias);
	for (guint i = 0; i < sure->len; i++)
		g_hash_table_add(listed, (char *)alias_at(sure, i)->module);
	for (guint i = 0; i < lookup->index->aliases->len; i++) {
		const struct module_alias *alias = lookup->index->aliases->pdata[i];

		/* A certain match in modprobe.d overrides the aliases of the modules. */
		if (sure->len && alias->source > alias_at(sure, 0)->source)
			continue;
		if (starts_alike(alias->pattern, lookup->modalias) &&
		    !g_hash_table_contains(listed, alias->module) && would_load(lookup, alias))
			add_if_possible(partial, device, alias, listed);
	}
	return partial;
}

struct diagnostic *autoload_diagnose_partial(const struct partial_match *partial,
					     const char *modalias)
{
	g_autoptr(GString) examples = g_string_new(NULL);
	struct diagnostic *diagnosis;

	if (!partial->candidates->len && !partial->generic.count)
		return NULL;
	diagnosis = diagnostic_new(
		DIAGNOSIS_UNDECIDED,
		"no module matches by the known fields alone, so the whole modalias is needed");
	for (guint i = 0; i < MIN(partial->generic.count, GENERIC_SHOWN); i++)
		g_string_append_printf(examples, "%s%s", i ? ", " : "", partial->generic.words[i]);
	if (partial->generic.count)
		diagnostic_add_evidence(diagnosis,
					"modules that test only the unknown fields: %s%s",
					examples->str,
					partial->generic.count > GENERIC_SHOWN ? " and more" : "");
	return diagnostic_set_fix(diagnosis,
				  "On that machine, run `cat /sys/bus/%.*s/devices/*/modalias`.",
				  (int)strcspn(modalias, ":"), modalias);
}
