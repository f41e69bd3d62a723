// SPDX-License-Identifier: GPL-2.0
/* Hooks inside the allocator fill the ledger, so it allocates all of its own memory in advance. */
#include <linux/hashtable.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/stacktrace.h>
#include <linux/string.h>
#include <linux/string_helpers.h>
#include <linux/vmalloc.h>

#include "watch.h"

#define MAX_ENTRIES 131072
#define MAX_SITES 8192
#define MAX_FRAMES 24

static unsigned long init_caller[2];
module_param_array(init_caller, ulong, NULL, 0);
MODULE_PARM_DESC(init_caller, "Where do_one_initcall() starts and ends");

static DEFINE_RAW_SPINLOCK(ledger_lock);
static DEFINE_HASHTABLE(by_address, 14);
static HLIST_HEAD(spare_entries);
static struct ledger_entry *entries;
static unsigned int entries_used;

/* This hash table uses linear probing, and is never more than half full. */
static struct call_site *sites;
static struct call_site **sites_in_order;
static unsigned int sites_used;

int ledger_init(void)
{
	entries = vcalloc(MAX_ENTRIES, sizeof(*entries));
	sites = vcalloc(2 * MAX_SITES, sizeof(*sites));
	sites_in_order = vcalloc(MAX_SITES, sizeof(*sites_in_order));
	return entries && sites && sites_in_order ? 0 : -ENOMEM;
}

static bool is_wrapper(const char *place)
{
	static const char *const older[] = { "kmalloc", "kzalloc", "kcalloc", "kmalloc_array" };
	char name[32];

	strscpy(name, place, min(sizeof(name), strcspn(place, ".+") + 1));
	return strstr(name, "_noprof") || match_string(older, ARRAY_SIZE(older), name) >= 0;
}

static struct call_site *find_site(unsigned long address, unsigned long api, unsigned long caller)
{
	unsigned int slot = hash_long(address + 3 * api + 7 * caller + watched.loads, 31);
	struct call_site *site;

	for (;; slot++) {
		site = &sites[slot % (2 * MAX_SITES)];
		if (!site->address)
			break;
		if (site->address == address && site->api == api && site->caller == caller &&
		    site->load == watched.loads)
			return site;
	}
	if (sites_used == MAX_SITES)
		return NULL;
	*site = (struct call_site){ .address = address, .api = api, .caller = caller };
	site->load = watched.loads;
	snprintf(site->names, sizeof(site->names), "%pS\t%ps\t%ps", (void *)address, (void *)api,
		 (void *)caller);
	site->is_wrapper = is_wrapper(site->names);
	sites_in_order[sites_used++] = site;
	return site;
}

static struct call_site *get_site(unsigned long address, unsigned long api, unsigned long caller)
{
	unsigned long flags;
	struct call_site *site;

	raw_spin_lock_irqsave(&ledger_lock, flags);
	site = find_site(address, api, caller);
	raw_spin_unlock_irqrestore(&ledger_lock, flags);
	if (!site)
		facts_add("full\n");
	return site;
}

struct call_site *ledger_direct_site(unsigned long caller, unsigned long api)
{
	if (!is_watched((void *)caller) || watched.exited)
		return NULL;
	return get_site(caller - 1, api, caller);
}

static bool is_init_caller(unsigned long frame)
{
	return in_task() && current == watched.init_task && frame >= init_caller[0] &&
	       frame < init_caller[1];
}

struct call_site *ledger_current_site(unsigned long caller)
{
	unsigned long frames[MAX_FRAMES];
	struct call_site *site = NULL;
	unsigned int count;

	if (!READ_ONCE(watched.module) || watched.exited)
		return NULL;
	/* In an interrupt handler, ignore the frames of the code that was interrupted. */
	count = filter_irq_stacks(frames, stack_trace_save(frames, MAX_FRAMES, 1));
	for (unsigned int i = 1; i < count; i++) {
		unsigned long address;

		/* The byte before a return address belongs to the call instruction. */
		if (is_watched((void *)frames[i]))
			address = frames[i] - 1;
		/* An init function that ends with a tail call has no frame of its own. */
		else if (is_init_caller(frames[i]))
			address = (unsigned long)watched.init;
		else
			continue;

		site = get_site(address, frames[i - 1], caller);
		if (!site || !site->is_wrapper)
			break;
	}
	return site;
}

static struct ledger_entry *find_entry(enum ledger_kind kind, const void *address)
{
	struct ledger_entry *entry;

	hash_for_each_possible(by_address, entry, node, (unsigned long)address)
		if (entry_address(entry) == address && entry->kind == kind)
			return entry;
	return NULL;
}

static struct ledger_entry *new_entry(const void *address)
{
	struct ledger_entry *entry =
		hlist_entry_safe(spare_entries.first, struct ledger_entry, node);

	if (entry)
		hlist_del(&entry->node);
	else if (entries_used < MAX_ENTRIES)
		entry = &entries[entries_used++];
	if (entry)
		hash_add(by_address, &entry->node, (unsigned long)address);
	return entry;
}

void ledger_add(enum ledger_kind kind, const void *address, size_t size, void *function,
		struct call_site *site)
{
	unsigned long flags;
	struct ledger_entry *entry;

	raw_spin_lock_irqsave(&ledger_lock, flags);
	entry = find_entry(kind, address) ?: new_entry(address);
	if (entry) {
		entry->hidden = ~(unsigned long)address;
		entry->kind = kind;
		entry->size = size;
		entry->function = function;
		entry->site = site;
	}
	raw_spin_unlock_irqrestore(&ledger_lock, flags);
	if (!entry)
		facts_add("full\n");
}

bool ledger_has(enum ledger_kind kind, const void *address, const void *function)
{
	const struct ledger_entry *entry;
	unsigned long flags;
	bool found;

	raw_spin_lock_irqsave(&ledger_lock, flags);
	entry = find_entry(kind, address);
	found = entry && entry->function == function;
	raw_spin_unlock_irqrestore(&ledger_lock, flags);
	return found;
}

static bool is_unloading(void)
{
	const struct module *module = READ_ONCE(watched.module);

	return module && module->state == MODULE_STATE_GOING;
}

void ledger_remove(enum ledger_kind kind, const void *address)
{
	unsigned long flags;
	struct ledger_entry *entry;

	if (!READ_ONCE(entries_used))
		return;
	raw_spin_lock_irqsave(&ledger_lock, flags);
	entry = find_entry(kind, address);
	if (entry) {
		if (entry->site && is_unloading())
			entry->site->undone = true;
		hash_del(&entry->node);
		entry->kind = ENTRY_FREE;
		hlist_add_head(&entry->node, &spare_entries);
	}
	raw_spin_unlock_irqrestore(&ledger_lock, flags);
}

void ledger_record_allocation(enum ledger_kind kind, const void *address, size_t size,
			      struct call_site *site)
{
	if (!address && site)
		facts_add("denied\t%s\n", site->names);
	else if (site && !ZERO_OR_NULL_PTR(address))
		ledger_add(kind, address, size, NULL, site);
	else
		ledger_remove(kind, address); /* an earlier free may have been missed */
}

void ledger_for_each(void (*visit)(const struct ledger_entry *entry, void *data), void *data)
{
	for (unsigned int i = 0; i < READ_ONCE(entries_used); i++) {
		local_irq_disable();
		if (entries[i].kind != ENTRY_FREE)
			visit(&entries[i], data);
		local_irq_enable();
	}
}

void ledger_for_each_site(void (*visit)(struct call_site *site, void *data), void *data)
{
	for (unsigned int i = 0; i < READ_ONCE(sites_used); i++)
		visit(sites_in_order[i], data);
}
