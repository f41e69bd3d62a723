// SPDX-License-Identifier: GPL-2.0
/* The ledger is filled from inside the allocator, so all of its memory is set aside beforehand. */
#include <linux/hashtable.h>
#include <linux/sched.h>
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
static struct entry *entries;
static unsigned int entries_used;

/* An open hash table, kept half empty. */
static struct site *sites;
static struct site **sites_in_order;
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

static struct site *find_site(unsigned long address, unsigned long api, unsigned long caller)
{
	unsigned int slot = hash_long(address + 3 * api + 7 * caller + watch.loads, 31);
	struct site *site;

	for (;; slot++) {
		site = &sites[slot % (2 * MAX_SITES)];
		if (!site->address)
			break;
		if (site->address == address && site->api == api && site->caller == caller &&
		    site->load == watch.loads)
			return site;
	}
	if (sites_used == MAX_SITES)
		return NULL;
	*site = (struct site){ .address = address, .api = api, .caller = caller };
	site->load = watch.loads;
	snprintf(site->names, sizeof(site->names), "%pS\t%ps\t%ps", (void *)address, (void *)api,
		 (void *)caller);
	site->is_wrapper = is_wrapper(site->names);
	sites_in_order[sites_used++] = site;
	return site;
}

static struct site *get_site(unsigned long address, unsigned long api, unsigned long caller)
{
	unsigned long flags;
	struct site *site;

	raw_spin_lock_irqsave(&ledger_lock, flags);
	site = find_site(address, api, caller);
	raw_spin_unlock_irqrestore(&ledger_lock, flags);
	if (!site)
		watch_note("full\n");
	return site;
}

struct site *ledger_direct_site(unsigned long caller, unsigned long api)
{
	if (!is_watched((void *)caller) || watch.exited)
		return NULL;
	return get_site(caller - 1, api, caller);
}

static bool is_init_caller(unsigned long frame)
{
	return in_task() && current == watch.in_init && frame >= init_caller[0] &&
	       frame < init_caller[1];
}

struct site *ledger_site(unsigned long caller)
{
	unsigned long frames[MAX_FRAMES];
	struct site *site = NULL;
	unsigned int count;

	if (!READ_ONCE(watch.module) || watch.exited)
		return NULL;
	/* What an interrupt does is not the doing of the code that it interrupted. */
	count = filter_irq_stacks(frames, stack_trace_save(frames, MAX_FRAMES, 1));
	for (unsigned int i = 1; i < count; i++) {
		unsigned long address;

		/* A return address less one lies in the call. */
		if (is_watched((void *)frames[i]))
			address = frames[i] - 1;
		/* An init function that ends by jumping to the kernel leaves no frame. */
		else if (is_init_caller(frames[i]))
			address = (unsigned long)watch.init;
		else
			continue;

		site = get_site(address, frames[i - 1], caller);
		if (!site || !site->is_wrapper)
			break;
	}
	return site;
}

static struct entry *find_entry(enum entry_kind kind, const void *address)
{
	struct entry *entry;

	hash_for_each_possible(by_address, entry, node, (unsigned long)address)
		if (entry_address(entry) == address && entry->kind == kind)
			return entry;
	return NULL;
}

static struct entry *new_entry(const void *address)
{
	struct entry *entry = hlist_entry_safe(spare_entries.first, struct entry, node);

	if (entry)
		hlist_del(&entry->node);
	else if (entries_used < MAX_ENTRIES)
		entry = &entries[entries_used++];
	if (entry)
		hash_add(by_address, &entry->node, (unsigned long)address);
	return entry;
}

void ledger_add(enum entry_kind kind, const void *address, size_t size, void *function,
		struct site *site)
{
	unsigned long flags;
	struct entry *entry;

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
		watch_note("full\n");
}

bool ledger_has(enum entry_kind kind, const void *address, const void *function)
{
	const struct entry *entry;
	unsigned long flags;
	bool found;

	raw_spin_lock_irqsave(&ledger_lock, flags);
	entry = find_entry(kind, address);
	found = entry && entry->function == function;
	raw_spin_unlock_irqrestore(&ledger_lock, flags);
	return found;
}

static bool is_leaving(void)
{
	const struct module *module = READ_ONCE(watch.module);

	return module && module->state == MODULE_STATE_GOING;
}

void ledger_remove(enum entry_kind kind, const void *address)
{
	unsigned long flags;
	struct entry *entry;

	if (!READ_ONCE(entries_used))
		return;
	raw_spin_lock_irqsave(&ledger_lock, flags);
	entry = find_entry(kind, address);
	if (entry) {
		if (entry->site && is_leaving())
			entry->site->undone = true;
		hash_del(&entry->node);
		entry->kind = ENTRY_FREE;
		hlist_add_head(&entry->node, &spare_entries);
	}
	raw_spin_unlock_irqrestore(&ledger_lock, flags);
}

void ledger_for_each(void (*visit)(const struct entry *entry, void *data), void *data)
{
	for (unsigned int i = 0; i < READ_ONCE(entries_used); i++) {
		local_irq_disable();
		if (entries[i].kind != ENTRY_FREE)
			visit(&entries[i], data);
		local_irq_enable();
	}
}

void ledger_for_each_site(void (*visit)(struct site *site, void *data), void *data)
{
	for (unsigned int i = 0; i < READ_ONCE(sites_used); i++)
		visit(sites_in_order[i], data);
}
