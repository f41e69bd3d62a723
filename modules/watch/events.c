// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/slab.h>

#include "relay.h"
#include "watch.h"

static void on_kmalloc(unsigned long caller, const void *address, size_t requested)
{
	ledger_record_allocation(ENTRY_SLAB, address, requested, ledger_current_site(caller));
}

static void on_cache_alloc(unsigned long caller, const void *address, struct kmem_cache *cache)
{
	ledger_record_allocation(ENTRY_SLAB, address, kmem_cache_size(cache),
				 ledger_current_site(caller));
}

static void on_slab_free(unsigned long caller, const void *address)
{
	ledger_remove(ENTRY_SLAB, address);
}

static void on_page_alloc(struct page *page, unsigned int order)
{
	ledger_record_allocation(ENTRY_PAGES, page, PAGE_SIZE << order, ledger_current_site(0));
}

static void on_page_free(struct page *page)
{
	ledger_remove(ENTRY_PAGES, page);
}

static void on_percpu_alloc(unsigned long caller, bool reserved, bool atomic, size_t size,
			    size_t align, void *base, int offset, void __percpu *address)
{
	ledger_record_allocation(ENTRY_PERCPU, (const void __force *)address, size,
				 ledger_current_site(caller));
}

static void on_percpu_free(void *base, int offset, void __percpu *address)
{
	ledger_remove(ENTRY_PERCPU, (const void __force *)address);
}

void events_record_callback(enum ledger_kind kind, const void *object, void *function)
{
	struct ledger_entry entry = { .hidden = ~(unsigned long)object, .kind = kind };

	if (!is_watched(function) && !is_watched(object))
		return;
	entry.function = function;
	if (watched.exited)
		survey_record_callback(&entry, NULL);
	else
		ledger_add(kind, object, 0, function, ledger_current_site(0));
}

static void on_timer_start(struct timer_list *timer)
{
	if (timer->function == delayed_work_timer_fn)
		events_record_callback(ENTRY_DELAYED_WORK, timer,
				       container_of(timer, struct delayed_work, timer)->work.func);
	else
		events_record_callback(ENTRY_TIMER, timer, timer->function);
}

/* The kernel also emits this event when a timer expires. */
static void on_timer_cancel(struct timer_list *timer)
{
	ledger_remove(ENTRY_TIMER, timer);
	ledger_remove(ENTRY_DELAYED_WORK, timer);
}

static void on_hrtimer_start(struct hrtimer *timer)
{
	events_record_callback(ENTRY_HRTIMER, timer, timer->function);
}

static void on_work_queued(int cpu, struct pool_workqueue *queue, struct work_struct *work)
{
	events_record_callback(ENTRY_QUEUED_WORK, work, work->func);
}

static void on_work_start(struct work_struct *work)
{
	ledger_remove(ENTRY_QUEUED_WORK, work);
	if (is_watched(work->func))
		events_record_callback(ENTRY_RUNNING_WORK, work, work->func);
}

static void on_work_end(struct work_struct *work)
{
	ledger_remove(ENTRY_RUNNING_WORK, work);
}

static void on_init_start(initcall_t function)
{
	if (!is_watched(function))
		return;
	watched.init = function;
	watched.init_task = current;
	watched.init_ran = true;
#ifdef CONFIG_FAULT_INJECTION
	current->fail_nth = watched.fail_nth;
#endif
}

static void on_init_end(initcall_t function, int result)
{
	if (!is_watched(function))
		return;
#ifdef CONFIG_FAULT_INJECTION
	if (watched.fail_nth && !current->fail_nth)
		facts_add("injected\n");
	current->fail_nth = 0;
#endif
	watched.fail_nth = 0;
	watched.init_task = NULL;
	facts_add("init\t%d\t%pS\n", result, function);
}

/* For each caller, the number of module references that it took minus those that it dropped. */
static struct {
	unsigned long caller;
	atomic_t balance;
} references[64];

static void count_reference(struct module *module, unsigned long caller, int change)
{
	if (module != READ_ONCE(watched.module))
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

void events_reset_references(void)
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
	facts_add("request\t%s\n", name);
}

struct event_hook {
	struct kernel_hook hook;
	void *relay;
	void *probe;
	int error;
};

#define HOOK(event, function)                                            \
	{ .hook = { .name = #event,                                      \
		    .type_matches = RELAY_TYPE_MATCHES(event, function), \
		    .is_vital = true },                                  \
	  .relay = relay_##event,                                        \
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

static void attach(struct tracepoint *tracepoint, void *data)
{
	struct event_hook *event = data;

	if (!strcmp(tracepoint->name, event->hook.name))
		event->error = tracepoint_probe_register(tracepoint, event->relay, event->probe);
}

void events_attach(void)
{
	for (struct event_hook *event = hooks; event < hooks + ARRAY_SIZE(hooks); event++) {
		event->error = event->hook.type_matches ? -ENOENT : -EPROTOTYPE;
		if (event->hook.type_matches)
			for_each_kernel_tracepoint(attach, event);
		if (event->error)
			facts_add_missing_hook(&event->hook, event->error);
	}
}
