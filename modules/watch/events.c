// SPDX-License-Identifier: GPL-2.0
/* The tracepoints that fill the ledger. */
#include <linux/mm.h>
#include <linux/slab.h>

#include "relay.h"
#include "watch.h"

void events_allocated(enum entry_kind kind, const void *address, size_t size, struct site *site)
{
	if (!address && site)
		watch_note("denied\t%s\n", site->names);
	else if (site && !ZERO_OR_NULL_PTR(address))
		ledger_add(kind, address, size, NULL, site);
	else
		ledger_remove(kind, address); /* in case it was freed in a way that is not seen */
}

static void on_kmalloc(unsigned long caller, const void *address, size_t requested)
{
	events_allocated(ENTRY_SLAB, address, requested, ledger_site(caller));
}

static void on_cache_alloc(unsigned long caller, const void *address, struct kmem_cache *cache)
{
	events_allocated(ENTRY_SLAB, address, kmem_cache_size(cache), ledger_site(caller));
}

static void on_slab_free(unsigned long caller, const void *address)
{
	ledger_remove(ENTRY_SLAB, address);
}

static void on_page_alloc(struct page *page, unsigned int order)
{
	events_allocated(ENTRY_PAGES, page, PAGE_SIZE << order, ledger_site(0));
}

static void on_page_free(struct page *page)
{
	ledger_remove(ENTRY_PAGES, page);
}

static void on_percpu_alloc(unsigned long caller, bool reserved, bool atomic, size_t size,
			    size_t align, void *base, int offset, void __percpu *address)
{
	events_allocated(ENTRY_PERCPU, (const void __force *)address, size, ledger_site(caller));
}

static void on_percpu_free(void *base, int offset, void __percpu *address)
{
	ledger_remove(ENTRY_PERCPU, (const void __force *)address);
}

void events_armed(enum entry_kind kind, const void *object, void *function)
{
	struct entry entry = { .hidden = ~(unsigned long)object, .kind = kind };

	if (!is_watched(function) && !is_watched(object))
		return;
	entry.function = function;
	if (watch.exited)
		survey_note_callback(&entry, NULL);
	else
		ledger_add(kind, object, 0, function, ledger_site(0));
}

static void on_timer_start(struct timer_list *timer)
{
	if (timer->function == delayed_work_timer_fn)
		events_armed(ENTRY_DELAYED_WORK, timer,
			     container_of(timer, struct delayed_work, timer)->work.func);
	else
		events_armed(ENTRY_TIMER, timer, timer->function);
}

/* A timer that expires is cancelled too. */
static void on_timer_cancel(struct timer_list *timer)
{
	ledger_remove(ENTRY_TIMER, timer);
	ledger_remove(ENTRY_DELAYED_WORK, timer);
}

static void on_hrtimer_start(struct hrtimer *timer)
{
	events_armed(ENTRY_HRTIMER, timer, timer->function);
}

static void on_work_queued(int cpu, struct pool_workqueue *queue, struct work_struct *work)
{
	events_armed(ENTRY_QUEUED_WORK, work, work->func);
}

static void on_work_start(struct work_struct *work)
{
	ledger_remove(ENTRY_QUEUED_WORK, work);
	if (is_watched(work->func))
		events_armed(ENTRY_RUNNING_WORK, work, work->func);
}

static void on_work_end(struct work_struct *work)
{
	ledger_remove(ENTRY_RUNNING_WORK, work);
}

static void on_init_start(initcall_t function)
{
	if (!is_watched(function))
		return;
	watch.init = function;
	watch.in_init = current;
	watch.init_ran = true;
#ifdef CONFIG_FAULT_INJECTION
	current->fail_nth = watch.fail_nth;
#endif
}

static void on_init_end(initcall_t function, int result)
{
	if (!is_watched(function))
		return;
#ifdef CONFIG_FAULT_INJECTION
	if (watch.fail_nth && !current->fail_nth)
		watch_note("injected\n");
	current->fail_nth = 0;
#endif
	watch.fail_nth = 0;
	watch.in_init = NULL;
	watch_note("init\t%d\t%pS\n", result, function);
}

/* Who has taken or dropped references to the module, and how often. */
static struct {
	unsigned long caller;
	atomic_t balance;
} references[64];

static void count_reference(struct module *module, unsigned long caller, int change)
{
	if (module != READ_ONCE(watch.module))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(references); i++) {
		if ((cmpxchg(&references[i].caller, 0, caller) ?: caller) == caller) {
			atomic_add(change, &references[i].balance);
			return;
		}
	}
}

static void on_module_get(struct module *module, unsigned long caller)
{
	count_reference(module, caller, 1);
}

static void on_module_put(struct module *module, unsigned long caller)
{
	count_reference(module, caller, -1);
}

void events_forget_references(void)
{
	memset(references, 0, sizeof(references));
}

void events_show_references(struct seq_file *out)
{
	for (size_t i = 0; i < ARRAY_SIZE(references) && references[i].caller; i++)
		seq_printf(out, "reference\t%d\t%pS\n", atomic_read(&references[i].balance),
			   (void *)references[i].caller - 1);
}

static void on_module_request(char *name)
{
	watch_note("request\t%s\n", name);
}

struct event_hook {
	struct hook hook;
	void *relay;
	void *probe;
};

#define HOOK(event, function)                                                                \
	{ .hook = { .name = #event, .fits = RELAY_FITS(event, function), .is_vital = true }, \
	  .relay = relay_##event,                                                            \
	  .probe = function }

static struct event_hook hooks[] = {
	HOOK(kmalloc, on_kmalloc),
	HOOK(kmem_cache_alloc, on_cache_alloc),
	HOOK(kfree, on_slab_free),
	HOOK(kmem_cache_free, on_slab_free),
	HOOK(mm_page_alloc, on_page_alloc),
	HOOK(mm_page_free, on_page_free),
	HOOK(percpu_alloc_percpu, on_percpu_alloc),
	HOOK(percpu_free_percpu, on_percpu_free),
	HOOK(timer_start, on_timer_start),
	HOOK(timer_cancel, on_timer_cancel),
	HOOK(hrtimer_start, on_hrtimer_start),
	HOOK(workqueue_queue_work, on_work_queued),
	HOOK(workqueue_execute_start, on_work_start),
	HOOK(workqueue_execute_end, on_work_end),
	HOOK(initcall_start, on_init_start),
	HOOK(initcall_finish, on_init_end),
	HOOK(module_get, on_module_get),
	HOOK(module_put, on_module_put),
	HOOK(module_request, on_module_request),
};

static void attach(struct tracepoint *tracepoint, void *unused)
{
	for (struct event_hook *event = hooks; event < hooks + ARRAY_SIZE(hooks); event++) {
		if (event->hook.fits && !strcmp(tracepoint->name, event->hook.name))
			event->hook.error =
				tracepoint_probe_register(tracepoint, event->relay, event->probe);
	}
}

void events_attach(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(hooks); i++)
		hooks[i].hook.error = hooks[i].hook.fits ? -ENOENT : -EPROTOTYPE;
	for_each_kernel_tracepoint(attach, NULL);
}

void events_show_missing(struct seq_file *out)
{
	for (size_t i = 0; i < ARRAY_SIZE(hooks); i++)
		hook_show_missing(&hooks[i].hook, out);
}
