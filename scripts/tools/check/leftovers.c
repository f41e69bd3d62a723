// SPDX-License-Identifier: GPL-2.0
/*
 * Nearly every registration allocates memory, so the remaining allocations show which call was not
 * undone, in any subsystem. New entries in /proc, /sys and debugfs confirm this and name the object.
 */
#include "scripts/tools/check/leftovers.h"

#include <string.h>

#include "scripts/lib/base/regex.h"

static const struct registration {
	enum bug bug;
	const char *functions; /* matches the function that the module calls, or the allocator */
	const char *what;
	const char *listing; /* the kind of fact that names the leftover, or NULL */
} registrations[] = {
	{ .bug = BUG_LEFT_IRQ,
	  .functions = "request_\\w*irq|^__setup_irq",
	  .what = "an interrupt handler",
	  .listing = "proc" },
	{ .bug = BUG_LEFT_DRIVER,
	  .functions = "register_driver|driver_register|^bus_add_driver",
	  .what = "a driver" },
	{ .bug = BUG_LEFT_DEBUGFS,
	  .functions = "debugfs_",
	  .what = "a debugfs entry",
	  .listing = "debugfs" },
	{ .bug = BUG_LEFT_PROC,
	  .functions = "^_*proc_(create|mkdir|symlink)|register_\\w*sysctl",
	  .what = "a proc entry",
	  .listing = "proc" },
	{ .bug = BUG_LEFT_DEVICE_NUMBER,
	  .functions = "chrdev|^cdev_|^kobj_map|register_blkdev",
	  .what = "a device number",
	  .listing = "major" },
	{ .bug = BUG_LEFT_REGION, .functions = "request_region", .what = "an I/O region" },
};

static const struct registration *registration_of(const struct fact *fact)
{
	for (size_t i = 0; i < G_N_ELEMENTS(registrations); i++)
		if (regex_matches(registrations[i].functions, fact->api) ||
		    regex_matches(registrations[i].functions, fact->caller))
			return &registrations[i];
	return NULL;
}

static void add_call_site(const struct tested_module *tested, struct diagnostic *finding,
			  const struct fact *fact)
{
	g_autofree char *place = check_place_describe(tested, fact->place);
	g_autofree char *api = check_place_symbol(fact->api);

	check_finding_add_evidence(finding, "made by %s(), called from %s", api, place);
	check_finding_locate(tested, finding, fact->place);
}

static void judge_callback(const struct tested_module *tested, const struct fact *fact)
{
	const char *kind = fact->rest[0];
	g_autofree char *function = check_place_symbol(fact->rest[1]);
	g_autofree char *call = g_strdup_printf(" %s()", function);
	enum bug bug = BUG_LEFT_CALLBACK;
	struct diagnostic *finding;

	if (g_str_equal(kind, "timer"))
		bug = BUG_LEFT_TIMER;
	else if (g_str_has_suffix(kind, "work"))
		bug = BUG_LEFT_WORK;
	else if (g_str_equal(kind, "notifier"))
		bug = BUG_LEFT_NOTIFIER;
	/* One work item can appear as delayed, queued and running. Report it only once. */
	finding = check_result_find(tested->result, bug);
	if (finding && strstr(finding->message, call))
		return;
	finding = check_report(tested, bug, "%s %s() is left behind", kind, function);
	if (*fact->place) {
		g_autofree char *place = check_place_describe(tested, fact->place);

		check_finding_add_evidence(finding, "set up by %s", place);
		check_finding_locate(tested, finding, fact->place);
	}
	check_finding_locate(tested, finding, fact->rest[1]);
}

void check_leftovers_judge_running(const struct tested_module *tested, const struct facts *facts)
{
	facts_for_each(fact, facts, "callback")
		judge_callback(tested, fact);
	facts_for_each(fact, facts, "thread") {
		const char *name = fact->fields[1];
		struct diagnostic *finding;

		/* A kworker is running a work item, which has been reported above. */
		if (g_str_has_prefix(name, "kworker/"))
			continue;
		finding = check_report(tested, BUG_LEFT_THREAD,
				       "thread \"%s\" is still running the module's code", name);
		if (finding->evidence.count < MAX_STACK_LINES)
			check_finding_add_frame(tested, finding, fact->fields[2]);
	}
}

static bool is_below(const char *path, const char *dir)
{
	size_t length = strlen(dir) - g_str_has_suffix(dir, "/");

	return !strncmp(path, dir, length) && path[length] == '/' && path[length + 1];
}

/* Whether no parent folder of @node was made by the same call. The facts are not sorted. */
static bool is_topmost_node(const struct facts *facts, const struct fact *node)
{
	facts_for_each(other, facts, "sysfs")
		if (is_below(node->rest[0], other->rest[0]) &&
		    g_str_equal(node->place, other->place))
			return false;
	return true;
}

static bool is_slab_cache(const struct fact *node)
{
	return g_str_has_prefix(node->rest[0], "/kernel/slab/");
}

/* The kernel removes /sys/module/NAME itself, and keeps the folders that it makes on first use. */
static bool is_kernels_node(const struct fact *node)
{
	if (is_slab_cache(node))
		return !strstr(node->api, "kmem_cache_create");
	return regex_matches("^/(module|kernel/irq)/|^/devices/virtual$", node->rest[0]);
}

/* Tells whether the call at @place made a driver, a device or a plain entry. May update @path. */
static enum bug kind_of_nodes(const struct facts *facts, const char *place, const char **path)
{
	enum bug bug = BUG_LEFT_SYSFS;

	facts_for_each(node, facts, "sysfs") {
		const char *name = node->rest[0];

		if (!g_str_equal(node->place, place) || !g_str_has_suffix(name, "/uevent"))
			continue;
		if (regex_matches("^/bus/[^/]+/drivers/", name)) {
			*path = name;
			return BUG_LEFT_DRIVER;
		}
		if (g_str_has_prefix(name, "/devices/") &&
		    (bug != BUG_LEFT_DEVICE || strlen(name) < strlen(*path))) {
			*path = name;
			bug = BUG_LEFT_DEVICE;
		}
	}
	return bug;
}

static void judge_nodes(const struct tested_module *tested, const struct facts *facts, bool drivers,
			GHashTable *explained)
{
	facts_for_each(node, facts, "sysfs") {
		const char *path = node->rest[0];
		struct diagnostic *finding;
		enum bug bug;

		if (g_hash_table_contains(explained, node->place) || is_kernels_node(node) ||
		    !is_topmost_node(facts, node))
			continue;
		bug = kind_of_nodes(facts, node->place, &path);
		if (drivers != (bug == BUG_LEFT_DRIVER))
			continue;
		g_hash_table_add(explained, (char *)node->place);
		if (is_slab_cache(node))
			finding = check_report(tested, BUG_MEMORY_LEAK,
					       "slab cache \"%s\" is never destroyed",
					       strrchr(path, '/') + 1);
		else if (bug == BUG_LEFT_SYSFS)
			finding = check_report(tested, bug, "sysfs entry /sys%s is left behind",
					       path);
		else
			finding = check_report(tested, bug, "%s /sys%.*s is still registered",
					       drivers ? "driver" : "device",
					       (int)(strlen(path) - strlen("/uevent")), path);
		add_call_site(tested, finding, node);
	}
}

/* The kernel keeps /proc/irq/N and the files in it. Only a subfolder there stands for a handler. */
static bool is_listed_leftover(const struct registration *registration, const struct fact *fact)
{
	if (registration->bug == BUG_LEFT_IRQ)
		return regex_matches("^/proc/irq/\\d+/.+/$", fact->fields[0]);
	return !g_str_has_prefix(fact->fields[0], "/proc/irq/");
}

/* Reports each new entry of this kind, and returns the finding, or NULL if there is no such entry. */
static struct diagnostic *judge_listing(const struct tested_module *tested,
					const struct facts *facts,
					const struct registration *registration)
{
	struct diagnostic *finding = NULL;
	const char *last = NULL;

	if (!registration->listing)
		return NULL;
	facts_for_each(fact, facts, registration->listing) {
		const char *name = fact->fields[0];

		if (!is_listed_leftover(registration, fact) || (last && is_below(name, last)))
			continue;
		last = name;
		finding = check_report(tested, registration->bug, "%s is left behind: %s",
				       registration->what, name);
	}
	return finding;
}

static void judge_listings(const struct tested_module *tested, const struct facts *facts,
			   GHashTable *explained)
{
	facts_for_each(memory, facts, "memory") {
		const struct registration *registration;
		struct diagnostic *finding;

		if (g_hash_table_contains(explained, memory->place))
			continue;
		registration = registration_of(memory);
		finding = registration ? judge_listing(tested, facts, registration) : NULL;
		if (finding) {
			add_call_site(tested, finding, memory);
			g_hash_table_add(explained, (char *)memory->place);
		}
	}
}

/* Reports kernel objects that point into the module: either those of a @known kind, or the rest. */
static void judge_objects(const struct tested_module *tested, const struct facts *facts, bool known,
			  GHashTable *explained)
{
	facts_for_each(object, facts, "object") {
		const struct registration *registration;
		g_autofree char *target = NULL;
		struct diagnostic *finding;

		if (g_hash_table_contains(explained, object->place) ||
		    check_leaks_is_direct(object) || check_leaks_is_cache(object))
			continue;
		registration = registration_of(object);
		if (known != !!registration)
			continue;
		target = check_place_symbol(object->rest[0]);
		if (registration)
			finding = check_report(tested, registration->bug, "%s is left behind",
					       registration->what);
		else
			finding = check_report(tested, BUG_LEFT_CALLBACK,
					       "the kernel still points to %s in the module",
					       target);
		add_call_site(tested, finding, object);
		g_hash_table_add(explained, (char *)object->place);
	}
}

/* These variables keep stale pointers that are never used, such as a stopped timer in struct net. */
static bool holds_stale_pointers(const char *variable)
{
	return regex_matches(
		"^(0x|init_(net|stack|thread_union|task)|__start_init_|__end_init_|_sdata|lock_classes|"
		"stack_trace|list_entries|lock_chains|delayed_free|mem_pool|obj_static_pool)",
		variable);
}

static void judge_variables(const struct tested_module *tested, const struct facts *facts)
{
	facts_for_each(pointer, facts, "pointer") {
		g_autofree char *variable = check_place_symbol(pointer->fields[0]);
		g_autofree char *target = check_place_symbol(pointer->fields[1]);
		struct diagnostic *finding;

		if (holds_stale_pointers(variable))
			continue;
		finding = check_report(tested, BUG_LEFT_CALLBACK,
				       "the kernel's %s still points to %s in the module", variable,
				       target);
		check_finding_add_evidence(finding, "%s holds the address of %s",
					   pointer->fields[0], pointer->fields[1]);
		check_finding_locate(tested, finding, pointer->fields[1]);
	}
}

void check_leftovers_judge_registered(const struct tested_module *tested, const struct facts *facts)
{
	g_autoptr(GHashTable) explained = g_hash_table_new(g_str_hash, g_str_equal);
	guint before = tested->result->findings->len;

	/* If a driver is still registered, that explains everything that its probe has set up. */
	judge_nodes(tested, facts, true, explained);
	if (tested->result->findings->len > before)
		return;
	judge_nodes(tested, facts, false, explained);
	judge_listings(tested, facts, explained);
	judge_objects(tested, facts, true, explained);

	/* Each leftover above also leaves pointers, so report bare pointers only if there was none. */
	if (tested->result->findings->len > before || check_facts_first(facts, "callback"))
		return;
	judge_objects(tested, facts, false, explained);
	if (tested->result->findings->len == before)
		judge_variables(tested, facts);
}
