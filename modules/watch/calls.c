// SPDX-License-Identifier: GPL-2.0
/* Kprobes observe the calls for which the kernel has no tracepoint. */
#include <linux/cdev.h>
#include <linux/firmware.h>
#include <linux/gpio/consumer.h>
#include <linux/i2c.h>
#include <linux/kprobes.h>
#include <linux/of.h>
#include <linux/pci.h>
#include <linux/slab.h>

#include "watch.h"

#define ARGUMENT(n) ((void *)regs_get_kernel_argument(regs, n))

/* kmem_cache_free_bulk() does not pass the tracepoint of kmem_cache_free(). */
static int on_free_bulk(struct kprobe *probe, struct pt_regs *regs)
{
	void **objects = ARGUMENT(2);

	for (size_t i = 0; i < (size_t)ARGUMENT(1); i++)
		ledger_remove(ENTRY_SLAB, objects[i]);
	return 0;
}

/* kfree_rcu() may take seconds, so it counts as a free at once. Older kernels pass an offset. */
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
	events_record_callback(ENTRY_RCU_CALLBACK, ARGUMENT(0), ARGUMENT(1));
	return 0;
}

static int on_notifier_added(struct kprobe *probe, struct pt_regs *regs)
{
	struct notifier_block *block = ARGUMENT(1);
	void *chain = ARGUMENT(0);

	/* Ignore chains in the heap or in the module: they may be freed while they have members. */
	if (survey_is_kernel_data(chain) || (!virt_addr_valid(chain) && !is_watched(chain)))
		events_record_callback(ENTRY_NOTIFIER, block, block->notifier_call);
	return 0;
}

static int on_notifier_removed(struct kprobe *probe, struct pt_regs *regs)
{
	ledger_remove(ENTRY_NOTIFIER, ARGUMENT(1));
	return 0;
}

static void record_firmware(const char *name)
{
	struct call_site *site = ledger_current_site(0);

	if (site && name)
		facts_add("firmware\t%s\t%s\n", site->names, name);
}

static int on_firmware(struct kprobe *probe, struct pt_regs *regs)
{
	record_firmware(ARGUMENT(1));
	return 0;
}

static int on_firmware_nowait(struct kprobe *probe, struct pt_regs *regs)
{
	record_firmware(ARGUMENT(2));
	return 0;
}

static int on_driver(struct kprobe *probe, struct pt_regs *regs)
{
	drivers_record_registration(ARGUMENT(0));
	return 0;
}

/* /proc/devices does not tell at which minor a range starts. */
static int on_cdev(struct kprobe *probe, struct pt_regs *regs)
{
	dev_t first = (unsigned long)ARGUMENT(1);

	if (ledger_current_site(0))
		facts_add("cdev\t%u\t%u\n", MAJOR(first), MINOR(first));
	return 0;
}

/* The first two arguments of a call, saved for the handler that runs when it returns. */
struct call {
	void *first;
	void *second;
};

static int save_arguments(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	*(struct call *)instance->data = (struct call){ ARGUMENT(0), ARGUMENT(1) };
	return !READ_ONCE(watched.module);
}

/*
 * really_probe() is static, so the compiler cannot check its type. The lifecycle program reads the
 * type from the kernel's BTF instead. If the kernel has no BTF, the only safeguard is that the
 * handler ignores a call unless its second argument points into the module.
 */
#define REALLY_PROBE_TYPE "int(device*,device_driver*)"

static char *really_probe_type;
module_param(really_probe_type, charp, 0444);
MODULE_PARM_DESC(really_probe_type, "The type of really_probe() in the kernel's BTF");

static int on_probed(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct call *call = (struct call *)instance->data;

	/* The driver core makes the errors of a probe function positive. */
	if (is_watched(call->second))
		drivers_record_probe(call->second, call->first, abs((int)regs_return_value(regs)));
	return 0;
}

/* If init searches for hardware, finds none and then fails, the failure is not a bug. */
static int on_looked_up(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	if (current == watched.init_task && in_task())
		facts_add("lookup\t%s\t%d\n", get_kretprobe(instance)->kp.symbol_name,
			  !!regs_return_value(regs));
	return 0;
}

/* The kernel also calls these search functions itself, so only the module's own calls count. */
static int on_looked_up_directly(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return is_watched((void *)get_kretprobe_retaddr(instance)) ? on_looked_up(instance, regs) :
								     0;
}

#ifdef kmalloc_nolock
static int on_allocated_nolock(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct call *call = (struct call *)instance->data;
	unsigned long api = (unsigned long)get_kretprobe(instance)->kp.addr;

	ledger_record_allocation(ENTRY_SLAB, (void *)regs_return_value(regs), (size_t)call->first,
				 ledger_direct_site(get_kretprobe_retaddr(instance), api));
	return 0;
}

static int on_free_nolock(struct kprobe *probe, struct pt_regs *regs)
{
	ledger_remove(ENTRY_SLAB, ARGUMENT(0));
	return 0;
}
#endif

struct call_hook {
	struct kernel_hook hook;
	bool is_built; /* the kernel is configured to have the function */
	kprobe_pre_handler_t on_entry;
	kretprobe_handler_t on_return;
	struct kretprobe probe;
};

#define HOOK(function, matches, ...) \
	{ .hook.name = #function, .hook.type_matches = (matches), __VA_ARGS__ }

/* The handlers read registers, so each function must have the type that its handler assumes. */
#define CALL(function, type, ...) HOOK(function, __same_type(function, type), __VA_ARGS__)

/* Without a vital hook, a resource that the module has released would be reported as a leak. */
#define VITAL(handler) .is_built = true, .on_entry = (handler), .hook.is_vital = true

#define OPTIONAL(handler) .is_built = true, .on_entry = (handler)

#define NOTIFIER(kind, verb, ...)          \
	CALL(kind##_notifier_chain_##verb, \
	     int(struct kind##_notifier_head *, struct notifier_block *), __VA_ARGS__)

#define FIRMWARE(function, handler, ...)                                           \
	CALL(function, int(__VA_ARGS__), .is_built = IS_ENABLED(CONFIG_FW_LOADER), \
	     .on_entry = (handler))
#define FIRMWARE_REQUEST const struct firmware **, const char *, struct device *

/* The handler reads only the result, which is NULL if there is no such hardware. */
#define LOOKUP(call, function, result, option)                                             \
	HOOK(function, __same_type(function call, result), .is_built = IS_BUILTIN(option), \
	     .on_return = on_looked_up_directly)

struct kvfree_rcu_head;

static struct call_hook hooks[] = {
	CALL(kmem_cache_free_bulk, void(struct kmem_cache *, size_t, void **), VITAL(on_free_bulk)),
	HOOK(kvfree_call_rcu,
	     __same_type(kvfree_call_rcu, void(struct rcu_head *, rcu_callback_t)) ||
		     __same_type(kvfree_call_rcu, void(struct rcu_head *, void *)) ||
		     __same_type(kvfree_call_rcu, void(struct kvfree_rcu_head *, void *)),
	     .is_built = !IS_ENABLED(CONFIG_TINY_RCU), .on_entry = on_free_rcu,
	     .hook.is_vital = true),
#ifdef kmalloc_nolock
	CALL(kfree_nolock, void(const void *), VITAL(on_free_nolock)),
#ifdef kmalloc_nolock_noprof
	CALL(_kmalloc_nolock_noprof, void *(DECL_TOKEN_PARAMS(size, token), gfp_t, int),
	     .is_built = true, .on_return = on_allocated_nolock),
#else
	CALL(kmalloc_nolock_noprof, void *(size_t, gfp_t, int), .is_built = true,
	     .on_return = on_allocated_nolock),
#endif
#endif
#ifdef kfree_rcu_nolock
	CALL(kfree_call_rcu_nolock, void(struct kvfree_rcu_head *, void *), VITAL(on_free_rcu)),
#endif
	CALL(call_rcu, void(struct rcu_head *, rcu_callback_t), OPTIONAL(on_call_rcu)),
	NOTIFIER(atomic, register, OPTIONAL(on_notifier_added)),
	NOTIFIER(atomic, unregister, VITAL(on_notifier_removed)),
	NOTIFIER(blocking, register, OPTIONAL(on_notifier_added)),
	NOTIFIER(blocking, unregister, VITAL(on_notifier_removed)),
	NOTIFIER(raw, register, OPTIONAL(on_notifier_added)),
	NOTIFIER(raw, unregister, VITAL(on_notifier_removed)),
	NOTIFIER(srcu, register, OPTIONAL(on_notifier_added)),
	NOTIFIER(srcu, unregister, VITAL(on_notifier_removed)),
	FIRMWARE(request_firmware, on_firmware, FIRMWARE_REQUEST),
	FIRMWARE(request_firmware_direct, on_firmware, FIRMWARE_REQUEST),
	FIRMWARE(firmware_request_nowarn, on_firmware, FIRMWARE_REQUEST),
	FIRMWARE(request_firmware_into_buf, on_firmware, FIRMWARE_REQUEST, void *, size_t),
	FIRMWARE(request_firmware_nowait, on_firmware_nowait, struct module *, bool, const char *,
		 struct device *, gfp_t, void *, void (*)(const struct firmware *, void *)),
	CALL(cdev_add, int(struct cdev *, dev_t, unsigned int), OPTIONAL(on_cdev)),
	CALL(driver_register, int(struct device_driver *), OPTIONAL(on_driver)),
	HOOK(really_probe, true, .is_built = true, .on_return = on_probed),
	/* A module usually calls this function indirectly, through gpio_request(). */
	CALL(gpio_to_desc, struct gpio_desc *(unsigned int), .is_built = IS_ENABLED(CONFIG_GPIOLIB),
	     .on_return = on_looked_up),
	LOOKUP((0, 0, NULL), pci_get_device, struct pci_dev *, CONFIG_PCI),
#if IS_BUILTIN(CONFIG_I2C)
	LOOKUP((0), i2c_get_adapter, struct i2c_adapter *, CONFIG_I2C),
#endif
	LOOKUP((NULL, NULL, NULL), of_find_compatible_node, struct device_node *, CONFIG_OF),
	LOOKUP((NULL, NULL), of_find_node_by_name, struct device_node *, CONFIG_OF),
	LOOKUP((NULL, NULL), of_find_node_opts_by_path, struct device_node *, CONFIG_OF),
};

static int attach(struct call_hook *call)
{
	struct kretprobe *probe = &call->probe;

	if (call->on_return == on_probed && really_probe_type)
		call->hook.type_matches = !strcmp(really_probe_type, REALLY_PROBE_TYPE);
	if (!call->hook.type_matches)
		return -EPROTOTYPE;
	probe->kp.symbol_name = call->hook.name;
	if (call->on_entry) {
		probe->kp.pre_handler = call->on_entry;
		return register_kprobe(&probe->kp);
	}
	probe->entry_handler = save_arguments;
	probe->handler = call->on_return;
	probe->data_size = sizeof(struct call);
	return register_kretprobe(probe);
}

void calls_attach(void)
{
	for (struct call_hook *call = hooks; call < hooks + ARRAY_SIZE(hooks); call++) {
		int err = call->is_built ? attach(call) : 0;

		if (err)
			facts_add_missing_hook(&call->hook, err);
	}
}
