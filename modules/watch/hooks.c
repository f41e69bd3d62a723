// SPDX-License-Identifier: GPL-2.0
/* Tracepoints where the kernel has them, and kprobes for the rest. */
#include <linux/acpi.h>
#include <linux/hid.h>
#include <linux/i2c.h>
#include <linux/kprobes.h>
#include <linux/pci.h>
#include <linux/platform_device.h>
#include <linux/spi/spi.h>
#include <linux/usb.h>
#include <linux/virtio.h>

#include "relay.h"
#include "watch.h"

static const char *site_names(const struct site *site)
{
	return site ? site->names : "\t\t";
}

static void allocated(enum entry_kind kind, const void *address, size_t size, unsigned long caller)
{
	struct site *site = ledger_site(caller);

	if (!address && site)
		watch_note("denied\t%s\n", site->names);
	else if (site && !ZERO_OR_NULL_PTR(address))
		ledger_add(kind, address, size, NULL, site);
	else
		ledger_remove(kind, address); /* in case it was freed in a way that is not seen */
}

static void on_kmalloc(unsigned long caller, const void *address, size_t requested)
{
	allocated(ENTRY_SLAB, address, requested, caller);
}

static void on_cache_alloc(unsigned long caller, const void *address, struct kmem_cache *cache)
{
	allocated(ENTRY_SLAB, address, kmem_cache_size(cache), caller);
}

static void on_slab_free(unsigned long caller, const void *address)
{
	ledger_remove(ENTRY_SLAB, address);
}

static void on_page_alloc(struct page *page, unsigned int order)
{
	allocated(ENTRY_PAGES, page, PAGE_SIZE << order, 0);
}

static void on_page_free(struct page *page)
{
	ledger_remove(ENTRY_PAGES, page);
}

static void on_percpu_alloc(unsigned long caller, bool reserved, bool atomic, size_t size,
			    size_t align, void *base, int offset, void __percpu *address)
{
	allocated(ENTRY_PERCPU, (const void __force *)address, size, caller);
}

static void on_percpu_free(void *base, int offset, void __percpu *address)
{
	ledger_remove(ENTRY_PERCPU, (const void __force *)address);
}

/* The kernel will call @function with @object. That matters if either is the module's. */
static void armed(enum entry_kind kind, const void *object, void *function)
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
		armed(ENTRY_DELAYED_WORK, timer,
		      container_of(timer, struct delayed_work, timer)->work.func);
	else
		armed(ENTRY_TIMER, timer, timer->function);
}

/* A timer that expires is cancelled too. */
static void on_timer_cancel(struct timer_list *timer)
{
	ledger_remove(ENTRY_TIMER, timer);
	ledger_remove(ENTRY_DELAYED_WORK, timer);
}

static void on_hrtimer_start(struct hrtimer *timer)
{
	armed(ENTRY_HRTIMER, timer, timer->function);
}

static void on_work_queued(int cpu, struct pool_workqueue *queue, struct work_struct *work)
{
	armed(ENTRY_QUEUED_WORK, work, work->func);
}

static void on_work_start(struct work_struct *work)
{
	ledger_remove(ENTRY_QUEUED_WORK, work);
	if (is_watched(work->func))
		armed(ENTRY_RUNNING_WORK, work, work->func);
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

void hooks_forget_references(void)
{
	memset(references, 0, sizeof(references));
}

void hooks_show_references(struct seq_file *out)
{
	for (size_t i = 0; i < ARRAY_SIZE(references) && references[i].caller; i++)
		seq_printf(out, "reference\t%d\t%pS\n", atomic_read(&references[i].balance),
			   (void *)references[i].caller - 1);
}

static void on_module_request(char *name)
{
	watch_note("request\t%s\n", name);
}

#define HOOK(event, function) { .name = #event, .relay = relay_##event, .probe = function }

static struct {
	const char *name;
	void *relay;
	void *probe;
	bool attached;
} tracepoints[] = {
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

#define ARGUMENT(n) ((void *)regs_get_kernel_argument(regs, n))

/* Frees in bulk have no tracepoint. */
static int on_free_bulk(struct kprobe *probe, struct pt_regs *regs)
{
	void **objects = ARGUMENT(2);

	for (size_t i = 0; i < (size_t)ARGUMENT(1); i++)
		ledger_remove(ENTRY_SLAB, objects[i]);
	return 0;
}

/* kfree_rcu() may take seconds, so it counts at once. Older kernels pass it an offset. */
static int on_free_rcu(struct kprobe *probe, struct pt_regs *regs)
{
	unsigned long offset = (unsigned long)ARGUMENT(1);
	void *object = offset < PAGE_SIZE ? ARGUMENT(0) - offset : ARGUMENT(1);

	ledger_remove(ENTRY_SLAB, object);
	if (virt_addr_valid(object))
		ledger_remove(ENTRY_PAGES, virt_to_page(object));
	return 0;
}

static int on_call_rcu(struct kprobe *probe, struct pt_regs *regs)
{
	armed(ENTRY_RCU_CALLBACK, ARGUMENT(0), ARGUMENT(1));
	return 0;
}

static int on_notifier_added(struct kprobe *probe, struct pt_regs *regs)
{
	struct notifier_block *block = ARGUMENT(1);
	void *chain = ARGUMENT(0);

	/* A chain in the heap, or in the module, may well go away with its members still on it. */
	if (survey_is_kernel_data(chain) || (!virt_addr_valid(chain) && !is_watched(chain)))
		armed(ENTRY_NOTIFIER, block, block->notifier_call);
	return 0;
}

static int on_notifier_removed(struct kprobe *probe, struct pt_regs *regs)
{
	ledger_remove(ENTRY_NOTIFIER, ARGUMENT(1));
	return 0;
}

static void note_firmware(const char *name)
{
	struct site *site = ledger_site(0);

	if (site && name)
		watch_note("firmware\t%s\t%s\n", site_names(site), name);
}

static int on_firmware(struct kprobe *probe, struct pt_regs *regs)
{
	note_firmware(ARGUMENT(1));
	return 0;
}

static int on_firmware_nowait(struct kprobe *probe, struct pt_regs *regs)
{
	note_firmware(ARGUMENT(2));
	return 0;
}

#define HAS_IDS(table) ((table) && memchr_inv(table, 0, sizeof(*(table))))

static bool has_id_table(struct device_driver *driver)
{
	const char *bus = driver->bus->name;

	return HAS_IDS(driver->of_match_table) || HAS_IDS(driver->acpi_match_table) ||
	       (!strcmp(bus, "pci") && HAS_IDS(to_pci_driver(driver)->id_table)) ||
	       (!strcmp(bus, "usb") && HAS_IDS(to_usb_driver(driver)->id_table)) ||
	       (!strcmp(bus, "hid") && HAS_IDS(to_hid_driver(driver)->id_table)) ||
	       (!strcmp(bus, "i2c") && HAS_IDS(to_i2c_driver(driver)->id_table)) ||
	       (!strcmp(bus, "spi") && HAS_IDS(to_spi_driver(driver)->id_table)) ||
	       (!strcmp(bus, "virtio") && HAS_IDS(drv_to_virtio(driver)->id_table)) ||
	       (!strcmp(bus, "platform") && HAS_IDS(to_platform_driver(driver)->id_table));
}

static int on_driver(struct kprobe *probe, struct pt_regs *regs)
{
	struct device_driver *driver = ARGUMENT(0);

	if (is_watched(driver) && driver->bus)
		watch_note("driver\t%s\t%s\t%s\t%d\n", site_names(ledger_site(0)),
			   driver->bus->name, driver->name, has_id_table(driver));
	return 0;
}

/* /proc/devices does not tell at which minor a range starts. */
static int on_cdev(struct kprobe *probe, struct pt_regs *regs)
{
	dev_t first = (unsigned long)ARGUMENT(1);

	if (ledger_site(0))
		watch_note("cdev\t%u\t%u\n", MAJOR(first), MINOR(first));
	return 0;
}

static struct kprobe kprobes[] = {
	{ .symbol_name = "kmem_cache_free_bulk", .pre_handler = on_free_bulk },
	{ .symbol_name = "kvfree_call_rcu", .pre_handler = on_free_rcu },
	{ .symbol_name = "call_rcu", .pre_handler = on_call_rcu },
	{ .symbol_name = "atomic_notifier_chain_register", .pre_handler = on_notifier_added },
	{ .symbol_name = "blocking_notifier_chain_register", .pre_handler = on_notifier_added },
	{ .symbol_name = "raw_notifier_chain_register", .pre_handler = on_notifier_added },
	{ .symbol_name = "srcu_notifier_chain_register", .pre_handler = on_notifier_added },
	{ .symbol_name = "atomic_notifier_chain_unregister", .pre_handler = on_notifier_removed },
	{ .symbol_name = "blocking_notifier_chain_unregister", .pre_handler = on_notifier_removed },
	{ .symbol_name = "raw_notifier_chain_unregister", .pre_handler = on_notifier_removed },
	{ .symbol_name = "srcu_notifier_chain_unregister", .pre_handler = on_notifier_removed },
	{ .symbol_name = "request_firmware", .pre_handler = on_firmware },
	{ .symbol_name = "request_firmware_direct", .pre_handler = on_firmware },
	{ .symbol_name = "request_firmware_into_buf", .pre_handler = on_firmware },
	{ .symbol_name = "firmware_request_nowarn", .pre_handler = on_firmware },
	{ .symbol_name = "request_firmware_nowait", .pre_handler = on_firmware_nowait },
	{ .symbol_name = "driver_register", .pre_handler = on_driver },
	{ .symbol_name = "cdev_add", .pre_handler = on_cdev },
};

static void attach(struct tracepoint *tracepoint, void *unused)
{
	for (size_t i = 0; i < ARRAY_SIZE(tracepoints); i++)
		if (!strcmp(tracepoint->name, tracepoints[i].name))
			tracepoints[i].attached = !tracepoint_probe_register(tracepoint,
									     tracepoints[i].relay,
									     tracepoints[i].probe);
}

int hooks_init(void)
{
	for_each_kernel_tracepoint(attach, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(tracepoints); i++)
		if (!tracepoints[i].attached)
			panic("modlab_watch: cannot use the tracepoint %s", tracepoints[i].name);
	for (size_t i = 0; i < ARRAY_SIZE(kprobes); i++) {
		int err = register_kprobe(&kprobes[i]);

		/* What the kernel does not have, the module cannot call. */
		if (err && err != -ENOENT)
			panic("modlab_watch: cannot probe %s: %d", kprobes[i].symbol_name, err);
	}
	return 0;
}
