// SPDX-License-Identifier: GPL-2.0
/* The links that can be judged without a guest: from a modalias to a module's name. */
#include "scripts/tools/autoload/diagnosis.h"

#include <string.h>

#include "scripts/tools/autoload/obstacle.h"
#include "scripts/tools/autoload/table.h"

#define NEIGHBOURS_SHOWN 3

/* An alias that does not match. */
struct miss {
	const char *module;
	const char *pattern;
	const struct ko *ko; /* NULL unless the module is an expected one */
	struct modalias *parsed;
	struct modalias_gap gap;
};

static bool has_expected(const struct lookup *lookup)
{
	return lookup->expected && lookup->expected->len;
}

const struct ko *autoload_lookup_expected(const struct lookup *lookup, const char *name)
{
	for (guint i = 0; name && has_expected(lookup) && i < lookup->expected->len; i++)
		if (g_str_equal(((struct ko *)lookup->expected->pdata[i])->name, name))
			return lookup->expected->pdata[i];
	return NULL;
}

GPtrArray *autoload_lookup_matches(const struct lookup *lookup)
{
	GPtrArray *matches = autoload_index_lookup(lookup->index, lookup->modalias);

	for (guint i = has_expected(lookup) ? matches->len : 0; i--;)
		if (!autoload_lookup_expected(lookup, ((struct alias *)matches->pdata[i])->module))
			g_ptr_array_remove_index(matches, i);
	return matches;
}

static void clear_miss(void *data)
{
	autoload_modalias_free(((struct miss *)data)->parsed);
}

static int compare_misses(const void *a, const void *b)
{
	return autoload_modalias_gap_order(&((const struct miss *)a)->gap,
					   &((const struct miss *)b)->gap);
}

static void add_miss(GArray *misses, const struct modalias *device, const char *module,
		     const char *pattern, const struct ko *ko)
{
	struct miss miss = { .module = module, .pattern = pattern, .ko = ko };

	miss.parsed = autoload_modalias_parse(miss.pattern);
	miss.gap = autoload_modalias_compare(device, miss.parsed);
	if (*miss.parsed->bus && (miss.ko || miss.gap.same_bus || miss.gap.same_name))
		g_array_append_val(misses, miss);
	else
		autoload_modalias_free(miss.parsed);
}

/* Spares taking apart most of a kernel's aliases. */
static bool may_be_near(const struct modalias *device, const char *pattern)
{
	if (g_str_has_prefix(pattern, device->bus) && *device->bus)
		return true;
	for (guint i = 0; i < device->fields->len; i++) {
		const struct modalias_field *field = modalias_field(device, i);

		if (!*field->key && strstr(pattern, autoload_modalias_bare_name(field->value)))
			return true;
	}
	return false;
}

/* The device aliases of the expected modules, or else of all, the nearest first. */
static GArray *list_misses(const struct lookup *lookup, const struct modalias *device)
{
	GArray *misses = g_array_new(FALSE, FALSE, sizeof(struct miss));
	const GPtrArray *aliases = lookup->index->aliases;

	g_array_set_clear_func(misses, clear_miss);
	for (guint i = 0; has_expected(lookup) && i < lookup->expected->len; i++) {
		const struct ko *ko = lookup->expected->pdata[i];
		const struct ko_tag *tag;

		ko_for_each(tag, ko->tags)
			if (g_str_equal(tag->key, "alias"))
				add_miss(misses, device, ko->name, tag->value, ko);
	}
	for (guint i = 0; !has_expected(lookup) && i < aliases->len; i++) {
		const struct alias *alias = aliases->pdata[i];

		if (may_be_near(device, alias->pattern))
			add_miss(misses, device, alias->module, alias->pattern, NULL);
	}
	g_array_sort(misses, compare_misses);
	return misses;
}

struct modalias_gap autoload_lookup_gap(const struct lookup *lookup)
{
	g_autoptr(parsed_modalias) device = autoload_modalias_parse(lookup->modalias);
	g_autoptr(GArray) misses = list_misses(lookup, device);
	struct modalias_gap gap = {};

	if (misses->len)
		gap = g_array_index(misses, struct miss, 0).gap;
	gap.has = NULL;
	gap.wants = NULL;
	return gap;
}

struct diagnosis *autoload_diagnose_stale_index(const struct ko *ko, const char *modalias)
{
	const struct ko_tag *tag;

	ko_for_each(tag, ko->tags) {
		struct diagnosis *diagnosis;

		if (!g_str_equal(tag->key, "alias") ||
		    !autoload_modalias_matches(tag->value, modalias))
			continue;
		diagnosis = autoload_diagnosis_new(
			"stale-index",
			"%s has a matching alias, but modules.alias does not list it", ko->name);
		autoload_diagnosis_detail(diagnosis, "%s: alias=%s", basename(ko->path),
					  tag->value);
		return autoload_diagnosis_fix(
			diagnosis, "Run depmod after copying a module into /lib/modules.");
	}
	return NULL;
}

static void add_side_by_side(struct diagnosis *diagnosis, const struct lookup *lookup,
			     const struct miss *miss)
{
	g_autofree char *origin = miss->ko ? autoload_table_origin(miss->ko, miss->pattern) : NULL;

	autoload_diagnosis_detail(diagnosis, "device  %s", lookup->modalias);
	autoload_diagnosis_detail(diagnosis, "module  %s", miss->pattern);
	if (origin)
		autoload_diagnosis_detail(diagnosis, "from    %s", origin);
}

/* A device whose modalias has only the first of its compatible strings hides the others. */
static struct diagnosis *diagnose_fallback(const struct lookup *lookup,
					   const struct modalias *device)
{
	const char *const *compatibles = lookup->compatibles;

	for (guint i = 1; compatibles && compatibles[0] && compatibles[i]; i++) {
		g_autofree char *as_of = g_strconcat("of:NTC", compatibles[i], NULL);
		struct lookup fallback = { as_of, NULL, lookup->index, lookup->expected };
		g_autoptr(GPtrArray) matches = autoload_lookup_matches(&fallback);
		struct diagnosis *diagnosis;
		const char *module;

		if (!matches->len)
			continue;
		module = ((struct alias *)matches->pdata[0])->module;
		diagnosis = autoload_diagnosis_new(
			"fallback-compatible",
			"%s is for the fallback \"%s\", but the %s bus announces only the first compatible string",
			module, compatibles[i], device->bus);
		autoload_diagnosis_detail(diagnosis, "device  %s, from \"%s\"", lookup->modalias,
					  compatibles[0]);
		autoload_diagnosis_detail(diagnosis, "module  %s",
					  ((struct alias *)matches->pdata[0])->pattern);
		return autoload_diagnosis_fix(
			diagnosis,
			"Add \"%s\" to the driver's MODULE_DEVICE_TABLE(%s, ...), or put \"%s\" first in the node.",
			modalias_field(device, 0)->value, device->bus, compatibles[i]);
	}
	return NULL;
}

static struct diagnosis *diagnose_prefix(const struct lookup *lookup, const struct modalias *device,
					 const struct miss *miss)
{
	struct diagnosis *diagnosis = autoload_diagnosis_new(
		"bus-prefix",
		"the device announces itself with \"%s:\", and %s lists it under \"%s:\"",
		device->bus, miss->module, miss->parsed->bus);

	add_side_by_side(diagnosis, lookup, miss);
	return autoload_diagnosis_fix(
		diagnosis,
		"Give the driver a struct %s_device_id table with this device, and MODULE_DEVICE_TABLE(%s, ...).",
		device->bus, device->bus);
}

static struct diagnosis *diagnose_id(const struct lookup *lookup, const struct miss *miss)
{
	const struct modalias_gap *gap = &miss->gap;
	const char *has = gap->has ? gap->has->value : "none";
	const char *label = autoload_modalias_label(gap->wants);
	struct diagnosis *diagnosis;

	if (gap->differing == 1)
		diagnosis = autoload_diagnosis_new(
			"id-mismatch", "%s is one field off: its %s is %s, and the device's is %s",
			miss->module, label, gap->wants->value, has);
	else
		diagnosis = autoload_diagnosis_new(
			"id-mismatch",
			"the nearest ID of %s is %u fields off: its %s is %s, and the device's is %s",
			miss->module, gap->differing, label, gap->wants->value, has);
	add_side_by_side(diagnosis, lookup, miss);
	return autoload_diagnosis_fix(diagnosis, "Correct that entry, or add one for this device.");
}

static struct diagnosis *diagnose_no_table(const struct lookup *lookup,
					   const struct modalias *device,
					   const struct miss *nearest)
{
	const struct ko *ko = nearest ? nearest->ko : lookup->expected->pdata[0];
	const char *ignored = autoload_table_for_bus(ko, device->bus);
	struct diagnosis *diagnosis;

	diagnosis = autoload_diagnosis_new("no-device-table", "%s has no alias for any %s device",
					   ko->name, device->bus);
	if (nearest)
		autoload_diagnosis_detail(diagnosis, "its aliases are for other buses, such as %s",
					  nearest->pattern);
	if (!ignored && *device->bus)
		return autoload_diagnosis_fix(
			diagnosis, "Add MODULE_DEVICE_TABLE(%s, TABLE) for the driver's ID table.",
			device->bus);
	if (ignored)
		autoload_diagnosis_detail(
			diagnosis,
			"modpost made nothing of %s: it is empty, or the bus is not one that modpost knows",
			ignored);
	return autoload_diagnosis_fix(diagnosis, "Add MODULE_ALIAS(\"%s\").", lookup->modalias);
}

/* A name that is nearly the same, or an ID that is one digit off with the rest right. */
static bool is_neighbour(const struct modalias_gap *gap)
{
	if (gap->differing != 1 || !gap->has)
		return false;
	return *gap->has->key ? gap->agreeing && gap->distance == 1 : gap->distance <= 2;
}

/* Among thousands of aliases, one that is merely close proves nothing, so these are only hints. */
static struct diagnosis *diagnose_no_driver(const struct lookup *lookup, const GArray *misses)
{
	struct diagnosis *diagnosis =
		autoload_diagnosis_new("no-driver", "no module has an alias that matches %s",
				       lookup->modalias);
	g_autoptr(GHashTable) shown = g_hash_table_new(g_str_hash, g_str_equal);

	if (g_str_has_prefix(lookup->modalias, SYMBOL_PREFIX))
		return autoload_diagnosis_fix(
			diagnosis,
			"Build the module that exports it. A symbol that the kernel itself exports needs no module.");
	for (guint i = 0; i < misses->len && diagnosis->details->len < NEIGHBOURS_SHOWN; i++) {
		const struct miss *miss = &g_array_index(misses, struct miss, i);
		const struct modalias_gap *gap = &miss->gap;

		if (is_neighbour(gap) && g_hash_table_add(shown, (char *)miss->module))
			autoload_diagnosis_detail(diagnosis,
						  "one field off: %s has %s %s, and the device %s",
						  miss->module, autoload_modalias_label(gap->wants),
						  gap->wants->value, gap->has->value);
	}
	return autoload_diagnosis_fix(
		diagnosis,
		"Build its driver as a module for this kernel, and give that with -m. A built-in driver may list no aliases.");
}

static struct diagnosis *diagnose_miss(const struct lookup *lookup)
{
	g_autoptr(parsed_modalias) device = autoload_modalias_parse(lookup->modalias);
	struct diagnosis *fallback = diagnose_fallback(lookup, device);
	g_autoptr(GArray) misses = NULL;
	const struct miss *nearest;

	if (fallback)
		return fallback;
	misses = list_misses(lookup, device);
	nearest = misses->len ? &g_array_index(misses, struct miss, 0) : NULL;
	if (misses->len && nearest->gap.same_name && !nearest->gap.same_bus && *device->bus)
		return diagnose_prefix(lookup, device, nearest);
	if (!has_expected(lookup))
		return diagnose_no_driver(lookup, misses);
	if (nearest && nearest->gap.differing)
		return diagnose_id(lookup, nearest);
	if (nearest && nearest->gap.same_bus) {
		struct diagnosis *diagnosis =
			autoload_diagnosis_new("id-mismatch",
					       "no alias of %s has the form of the modalias",
					       nearest->module);

		add_side_by_side(diagnosis, lookup, nearest);
		return autoload_diagnosis_fix(diagnosis, "Make the one match the other.");
	}
	return diagnose_no_table(lookup, device, nearest);
}

struct diagnosis *autoload_diagnose_lookup(const struct lookup *lookup)
{
	g_autoptr(GPtrArray) matches = autoload_lookup_matches(lookup);
	g_autoptr(GPtrArray) all = autoload_index_lookup(lookup->index, lookup->modalias);
	const struct alias *first = all->len ? all->pdata[0] : NULL;
	struct diagnosis *diagnosis = NULL;

	if (autoload_obstacle_first_clear(lookup->index, matches))
		return NULL;
	if (matches->len)
		return autoload_diagnose_obstacle(lookup->index, matches->pdata[0]);
	if (first && (first->source == ALIAS_CONFIG || first->source == ALIAS_COMMAND)) {
		g_autofree char *where = autoload_alias_describe(first);

		diagnosis = autoload_diagnosis_new("overridden",
						   "modprobe.d sends this modalias to %s",
						   first->module);
		autoload_diagnosis_detail(diagnosis, "%s", where);
		return autoload_diagnosis_fix(diagnosis,
					      "Remove that line: it comes before modules.alias.");
	}
	for (guint i = 0; !diagnosis && has_expected(lookup) && i < lookup->expected->len; i++)
		diagnosis =
			autoload_diagnose_stale_index(lookup->expected->pdata[i], lookup->modalias);
	return diagnosis ?: diagnose_miss(lookup);
}
