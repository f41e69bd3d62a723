// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "scripts/lib/base/regex.h"
#include "scripts/tools/check/leftovers.h"

/* These functions only allocate for their caller. Newer kernels add a suffix to their names. */
#define WRAPPERS                                                                                      \
	"^_*(k[vm]?m?alloc|kvrealloc|krealloc|do_krealloc|kv?asprintf|k(str|mem)n?dup|v?memdup_user|" \
	"strndup_user|kfifo_alloc|bitmap_z?alloc|alloc_percpu|pcpu_alloc|alloc_skb$|kmalloc_reserve)"
#define VMALLOC "^_*(v[mz]alloc|vcalloc|kvmalloc|kvrealloc|ioremap|vmap)"
#define PAGE_ALLOCATORS \
	"^_*(alloc_pages|get_free_pages|get_zeroed_page|folio_alloc|dma_(direct_)?alloc)"

/* The kernel caches the memory from these functions, or frees it much later. */
#define CACHES                                                                                          \
	"^_*(d_alloc|\\w*alloc_inode|security_inode_alloc|lsm_inode_alloc|xas_\\w+|radix_tree_\\w+|"    \
	"alloc_vmap_area|mas_\\w+|mt_alloc\\w*|ida_alloc\\w*|alloc_slab_obj_exts|memcg_\\w+|fill_pool|" \
	"\\w*sheaf\\w*|"                                                                                \
	"ima_\\w+|alloc_object|create_object|mem_pool_alloc|pcpu_(mem_zalloc|alloc_chunk|create_chunk))"

/* Tree nodes usually count as a cache, but not if the module added them with these functions. */
#define CONTAINERS "^_*(xa_(store|insert|alloc|cmpxchg)|id[ar]_alloc|radix_tree_insert|mtree_)"

/* The page allocator does not say who called it. */
static bool is_pages(const struct fact *fact)
{
	return g_str_has_prefix(fact->caller, "0x0");
}

bool check_leaks_is_direct(const struct fact *fact)
{
	const char *module = strchr(fact->place, '[');

	if (is_pages(fact))
		return regex_matches(PAGE_ALLOCATORS, fact->api);
	if (g_str_has_prefix(fact->caller, "__get_vm_area_node"))
		return regex_matches(VMALLOC, fact->api);
	return (module && g_str_has_suffix(fact->caller, module)) ||
	       (regex_matches(WRAPPERS, fact->caller) && regex_matches(WRAPPERS, fact->api));
}

bool check_leaks_is_cache(const struct fact *fact)
{
	return is_pages(fact) || regex_matches(CACHES, fact->caller);
}

static bool is_excused(const struct fact *fact)
{
	return check_leaks_is_cache(fact) &&
	       (is_pages(fact) || !regex_matches(CONTAINERS, fact->api));
}

static bool same_site(const struct fact *a, const struct fact *b)
{
	return g_str_equal(a->place, b->place) && g_str_equal(a->api, b->api) &&
	       g_str_equal(a->caller, b->caller);
}

/* Whether the site of @fact has left something in each of the @loads loads up to the @last. */
static bool recurs(const struct facts *facts, const struct fact *fact, gint64 last,
		   unsigned int loads)
{
	unsigned int seen = 0; /* a bit for each load, since two sites may have the same names */

	facts_for_each(other, facts, "memory") {
		gint64 load = check_fact_number(other->rest[0]);

		if (load <= last && load > last - loads && same_site(fact, other))
			seen |= 1U << (last - load);
	}
	return loads && seen == (1U << loads) - 1;
}

/* If the module has undone the call, any memory that remains from it is a leak in the kernel. */
static bool is_undone(const struct facts *facts, const struct fact *fact)
{
	facts_for_each(undone, facts, "undone")
		if (g_str_equal(undone->place, fact->place) && !is_excused(undone))
			return true;
	/* If the call failed, the kernel should have cleaned up after it. */
	facts_for_each(denied, facts, "denied")
		if (g_str_equal(denied->place, fact->place))
			return true;
	return false;
}

static bool is_leak(const struct facts *facts, const struct fact *fact, unsigned int loads,
		    const char *unreferenced)
{
	g_autofree char *object = g_strdup_printf("object 0x%s ", fact->rest[3]);
	const struct fact *parked = check_facts_first(facts, "parked");
	gint64 last = parked ? CLAMP(check_fact_number(parked->fields[0]), 0, INT_MAX) : 0;

	/* The kernel will still free some memory of the last load, such as parameter values. */
	if (check_leaks_is_direct(fact))
		return !loads || check_fact_number(fact->rest[0]) < last;
	if (is_excused(fact) || is_undone(facts, fact))
		return false;
	return (unreferenced && strstr(unreferenced, object)) || recurs(facts, fact, last, loads);
}

/* Returns the name that a module's source uses, such as "kmalloc" for "__kmalloc_cache_noprof". */
static char *allocator_name(const char *api)
{
	g_autofree char *name = check_place_symbol(api);

	return regex_replace(
		"^_+|_(noprof|trace|node|(track_)?caller|large|range)|(?<=kmalloc)_cache", name,
		"");
}

/* One call may allocate several objects. Their sizes are added up for the load of @fact. */
static void report_leak(const struct tested_module *tested, const struct facts *facts,
			const struct fact *fact)
{
	g_autofree char *allocator = allocator_name(fact->api);
	g_autofree char *function = check_place_symbol(fact->place);
	g_autofree char *place = check_place_describe(tested, fact->place);
	bool is_direct = check_leaks_is_direct(fact);
	struct diagnostic *finding;
	size_t count = 0, bytes = 0;

	facts_for_each(other, facts, "memory") {
		if (g_str_equal(other->place, fact->place) &&
		    g_str_equal(other->rest[0], fact->rest[0]) &&
		    (is_direct ? check_leaks_is_direct(other) : !is_excused(other))) {
			count += check_fact_number(other->rest[1]);
			bytes += check_fact_number(other->rest[2]);
		}
	}
	finding = check_result_find(tested->result, BUG_MEMORY_LEAK) ?:
			  check_report(tested, BUG_MEMORY_LEAK,
				       "%zu bytes from %s() in %s() are never freed", bytes,
				       allocator, function);
	check_finding_add_evidence(finding, "%zu bytes in %zu allocation%s: %s(), called from %s",
				   bytes, count, count == 1 ? "" : "s", allocator, place);
	check_finding_locate(tested, finding, fact->place);
}

/* A thread that waits outside the module's code can only be detected by its memory. */
static void report_thread(const struct tested_module *tested, const struct fact *fact)
{
	g_autofree char *place = check_place_describe(tested, fact->place);

	check_report_at(tested, fact->place, BUG_LEFT_THREAD,
			"the thread that is made in %s is never stopped", place);
}

void check_leaks_judge(const struct tested_module *tested, const struct facts *facts,
		       unsigned int loads, const char *unreferenced)
{
	g_autoptr(GHashTable) reported = g_hash_table_new(g_str_hash, g_str_equal);

	facts_for_each(fact, facts, "memory") {
		if (g_hash_table_contains(reported, fact->place) ||
		    !is_leak(facts, fact, loads, unreferenced))
			continue;
		g_hash_table_add(reported, (char *)fact->place);
		if (regex_matches("^_*kthread_create", fact->api))
			report_thread(tested, fact);
		else
			report_leak(tested, facts, fact);
	}
}
