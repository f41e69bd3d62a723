// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/autoload/lookup.h"

#include <string.h>

#include "scripts/tools/autoload/obstacle.h"
#include "scripts/tools/autoload/table.h"

#define NEIGHBOURS_SHOWN 3

/* An alias that does not match the device. */
struct miss {
	const char *module;
	const char *pattern;
	const struct ko *ko; /* NULL unless it is one of the user's modules */
	struct modalias *parsed;
	struct modalias_gap gap;
};

const struct ko *autoload_find_expected(const GPtrArray *expected, const char *name)
{
	for (guint i = 0; name && i < expected->len; i++)
		if (g_str_equal(((struct ko *)expected->pdata[i])->name, name))
			return expected->pdata[i];
	return NULL;
}

GPtrArray *autoload_lookup_matches(const struct alias_lookup *lookup)
{
	GPtrArray *matches = autoload_index_lookup(lookup->index, lookup->modalias);

	for (guint i = lookup->expected->len ? matches->len : 0; i--;)
		if (!autoload_find_expected(lookup->expected, alias_at(matches, i)->module))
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

/* This quick test avoids parsing most of a kernel's aliases. */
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

/* Lists the device aliases of the user's modules, or of all if there are none, nearest first. */
static GArray *list_misses(const struct alias_lookup *lookup, const struct modalias *device)
{
	GArray *misses = g_array_new(FALSE, FALSE, sizeof(struct miss));
	const GPtrArray *aliases = lookup->index->aliases;

	g_array_set_clear_func(misses, clear_miss);
	for (guint i = 0; i < lookup->expected->len; i++) {
		const struct ko *ko = lookup->expected->pdata[i];
		const struct ko_tag *tag;

		ko_for_each(tag, ko->tags)
			if (g_str_equal(tag->key, "alias"))
				add_miss(misses, device, ko->name, tag->value, ko);
	}
	for (guint i = 0; !lookup->expected->len && i < aliases->len; i++) {
		const struct module_alias *alias = aliases->pdata[i];

		if (may_be_near(device, alias->pattern))
			add_miss(misses, device, alias->module, alias->pattern, NULL);
	}
	g_array_sort(misses, compare_misses);
	return misses;
}

struct modalias_gap autoload_lookup_gap(const struct alias_lookup *lookup)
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

struct diagnostic *autoload_diagnose_stale_index(const struct ko *ko, const char *modalias)
{
	const struct ko_tag *tag;

	ko_for_each(tag, ko->tags) {
		struct diagnostic *diagnosis;

		if (!g_str_equal(tag->key, "alias") ||
		    !autoload_modalias_matches(tag->value, modalias))
			continue;
		diagnosis = diagnostic_new(
			"stale-index",
			"%s has a matching alias, but modules.alias does not list it", ko->name);
		diagnostic_add_evidence(diagnosis, "%s: alias=%s", basename(ko->path), tag->value);
		return diagnostic_set_fix(diagnosis,
					  "Run depmod after copying a module into /lib/modules.");
	}
	return NULL;
}

static void add_side_by_side(struct diagnostic *diagnosis, const struct alias_lookup *lookup,
			     const struct miss *miss)
{
	g_autofree char *origin = miss->ko ? autoload_table_origin(miss->ko, miss->pattern) : NULL;

	diagnostic_add_evidence(diagnosis, "device  %s", lookup->modalias);
	diagnostic_add_evidence(diagnosis, "module  %s", miss->pattern);
	if (origin)
		diagnostic_add_evidence(diagnosis, "from    %s", origin);
}

/* If the modalias has only the first compatible string, a driver for a later one is not loaded. */
static struct diagnostic *diagnose_fallback(const struct alias_lookup *lookup,
					    const struct modalias *device)
{
	const char *const *compatibles = lookup->compatibles;

	for (guint i = 1; compatibles && compatibles[0] && compatibles[i]; i++) {
		g_autofree char *as_of = g_strconcat("of:NTC", compatibles[i], NULL);
		struct alias_lookup fallback = { as_of, NULL, lookup->index, lookup->expected };
		g_autoptr(GPtrArray) matches = autoload_lookup_matches(&fallback);
		struct diagnostic *diagnosis;
		const char *module;

		if (!matches->len)
			continue;
		module = alias_at(matches, 0)->module;
		diagnosis = diagnostic_new(
			"fallback-compatible",
			"%s matches the fallback \"%s\", but a modalias on the %s bus has only the first compatible string",
			module, compatibles[i], device->bus);
		diagnostic_add_evidence(diagnosis, "device  %s, from \"%s\"", lookup->modalias,
					compatibles[0]);
		diagnostic_add_evidence(diagnosis, "module  %s", alias_at(matches, 0)->pattern);
		return diagnostic_set_fix(
			diagnosis,
			"Add \"%s\" to the driver's MODULE_DEVICE_TABLE(%s, ...), or put \"%s\" first in the node.",
			modalias_field(device, 0)->value, device->bus, compatibles[i]);
	}
	return NULL;
}

static struct diagnostic *diagnose_prefix(const struct alias_lookup *lookup,
					  const struct modalias *device, const struct miss *miss)
{
	struct diagnostic *diagnosis = diagnostic_new(
		"bus-prefix",
		"the device's modalias starts with \"%s:\", but the alias of %s starts with \"%s:\"",
		device->bus, miss->module, miss->parsed->bus);

	add_side_by_side(diagnosis, lookup, miss);
	return diagnostic_set_fix(
		diagnosis,
		"Give the driver a struct %s_device_id table with this device, and MODULE_DEVICE_TABLE(%s, ...).",
		device->bus, device->bus);
}

static struct diagnostic *diagnose_id(const struct alias_lookup *lookup, const struct miss *miss)
{
	const struct modalias_gap *gap = &miss->gap;
	const char *has = gap->has ? gap->has->value : "none";
	const char *label = autoload_modalias_label(gap->wants);
	struct diagnostic *diagnosis = diagnostic_new(
		"id-mismatch",
		"the nearest ID of %s differs in %u field%s: '%s' is %s in the module, and %s in the modalias",
		miss->module, gap->differing, gap->differing == 1 ? "" : "s", label,
		gap->wants->value, has);

	add_side_by_side(diagnosis, lookup, miss);
	return diagnostic_set_fix(diagnosis, "Correct that entry, or add one for this device.");
}

static struct diagnostic *diagnose_no_table(const struct alias_lookup *lookup,
					    const struct modalias *device,
					    const struct miss *nearest)
{
	const struct ko *ko = nearest ? nearest->ko : lookup->expected->pdata[0];
	const char *ignored = autoload_table_for_bus(ko, device->bus);
	struct diagnostic *diagnosis;

	diagnosis = diagnostic_new("no-device-table", "%s has no alias for any %s device", ko->name,
				   device->bus);
	if (nearest)
		diagnostic_add_evidence(diagnosis, "its aliases are for other buses, such as %s",
					nearest->pattern);
	if (!ignored && *device->bus)
		return diagnostic_set_fix(
			diagnosis, "Add MODULE_DEVICE_TABLE(%s, TABLE) for the driver's ID table.",
			device->bus);
	if (ignored)
		diagnostic_add_evidence(
			diagnosis,
			"modpost made no alias from %s: the table is empty, or modpost does not know the bus",
			ignored);
	return diagnostic_set_fix(diagnosis, "Add MODULE_ALIAS(\"%s\").", lookup->modalias);
}

/* Accepts a name that is nearly the same, or an ID in which only one digit differs. */
static bool is_neighbour(const struct modalias_gap *gap)
{
	if (gap->differing != 1 || !gap->has)
		return false;
	return *gap->has->key ? gap->agreeing && gap->distance == 1 : gap->distance <= 2;
}

/* A kernel has thousands of aliases, so a close one proves nothing and is shown only as a hint. */
static struct diagnostic *diagnose_no_driver(const struct alias_lookup *lookup,
					     const GArray *misses)
{
	struct diagnostic *diagnosis = diagnostic_new("no-driver",
						      "no module has an alias that matches %s",
						      lookup->modalias);
	g_autoptr(GHashTable) shown = g_hash_table_new(g_str_hash, g_str_equal);

	if (g_str_has_prefix(lookup->modalias, SYMBOL_PREFIX))
		return diagnostic_set_fix(
			diagnosis,
			"Build the module that exports it. A symbol that the kernel itself exports needs no module.");
	for (guint i = 0; i < misses->len && diagnosis->evidence.count < NEIGHBOURS_SHOWN; i++) {
		const struct miss *miss = &g_array_index(misses, struct miss, i);
		const struct modalias_gap *gap = &miss->gap;

		if (is_neighbour(gap) && g_hash_table_add(shown, (char *)miss->module))
			diagnostic_add_evidence(diagnosis,
						"close match: %s has %s %s, and the device has %s",
						miss->module, autoload_modalias_label(gap->wants),
						gap->wants->value, gap->has->value);
	}
	return diagnostic_set_fix(
		diagnosis,
		"Build its driver as a module for this kernel, and give the module with -m. A built-in driver may list no aliases.");
}

static struct diagnostic *diagnose_miss(const struct alias_lookup *lookup)
{
	g_autoptr(parsed_modalias) device = autoload_modalias_parse(lookup->modalias);
	struct diagnostic *fallback = diagnose_fallback(lookup, device);
	g_autoptr(GArray) misses = NULL;
	const struct miss *nearest;

	if (fallback)
		return fallback;
	misses = list_misses(lookup, device);
	nearest = misses->len ? &g_array_index(misses, struct miss, 0) : NULL;
	if (misses->len && nearest->gap.same_name && !nearest->gap.same_bus && *device->bus)
		return diagnose_prefix(lookup, device, nearest);
	if (!lookup->expected->len)
		return diagnose_no_driver(lookup, misses);
	if (nearest && nearest->gap.differing)
		return diagnose_id(lookup, nearest);
	if (nearest && nearest->gap.same_bus) {
		struct diagnostic *diagnosis =
			diagnostic_new("id-mismatch", "no alias of %s has the form of the modalias",
				       nearest->module);

		add_side_by_side(diagnosis, lookup, nearest);
		return diagnostic_set_fix(diagnosis, "Change the alias so that it matches.");
	}
	return diagnose_no_table(lookup, device, nearest);
}

struct diagnostic *autoload_diagnose_lookup(const struct alias_lookup *lookup)
{
	g_autoptr(GPtrArray) matches = autoload_lookup_matches(lookup);
	g_autoptr(GPtrArray) all = autoload_index_lookup(lookup->index, lookup->modalias);
	const struct module_alias *first = all->len ? all->pdata[0] : NULL;
	struct diagnostic *diagnosis = NULL;

	if (autoload_first_loadable(lookup->index, matches))
		return NULL;
	if (matches->len)
		return autoload_diagnose_obstacle(lookup->index, matches->pdata[0]);
	if (first && (first->source == ALIAS_CONFIG || first->source == ALIAS_COMMAND)) {
		g_autofree char *where = autoload_alias_describe(first);

		diagnosis = diagnostic_new("overridden", "modprobe.d maps this modalias to %s",
					   first->module);
		diagnostic_add_evidence(diagnosis, "%s", where);
		return diagnostic_set_fix(diagnosis,
					  "Remove that line, because it overrides modules.alias.");
	}
	for (guint i = 0; !diagnosis && i < lookup->expected->len; i++)
		diagnosis =
			autoload_diagnose_stale_index(lookup->expected->pdata[i], lookup->modalias);
	return diagnosis ?: diagnose_miss(lookup);
}
