/* SPDX-License-Identifier: GPL-2.0 */
/*
 * modlab_watch, the watcher, observes one module for `modlab check`. It reports facts, which are
 * lines of tab-separated fields, and the host decides which of them show bugs.
 * scripts/tools/check/facts.h lists the facts.
 *
 * Each C file below calls only the files that are listed before it. main.c comes last.
 */
#ifndef MODLAB_WATCH_H
#define MODLAB_WATCH_H

#include <linux/device.h>
#include <linux/module.h>
#include <linux/seq_file.h>

/* state.c: the module under test, and the facts that have been recorded about it. */

struct watched_module {
	char name[MODULE_NAME_LEN];
	struct module *module; /* NULL while the module is not in the kernel */
	unsigned int loads; /* how many times it has been loaded */
	struct task_struct *init_task; /* the task that is running its init function, or NULL */
	void *init; /* its init function */
	bool init_ran;
	bool exited; /* its exit function has returned, or its init function has failed */
	unsigned int fail_nth; /* N makes the Nth allocation of the next init fail; 0 means none */
};

extern struct watched_module watched;

static inline bool is_watched(const void *address)
{
	struct module *module = READ_ONCE(watched.module);

	return module && within_module((unsigned long)address, module);
}

/* A tracepoint or a kernel function to which the watcher attaches a handler. */
struct kernel_hook {
	const char *name;
	bool type_matches; /* this kernel passes the arguments that the handler expects */
	bool is_vital; /* without this hook, the check would report bugs that do not exist */
};

/* Records a fact about the current load, unless it is a duplicate. It is safe in any context. */
__printf(1, 2) void facts_add(const char *format, ...);

/* Records that a hook could not be attached. facts_reset() keeps only facts of this kind. */
void facts_add_missing_hook(const struct kernel_hook *hook, int error);
void facts_reset(void);
void facts_show(struct seq_file *out);

/* ledger.c: the ledger is a table of the module's live allocations and pending callbacks. */

enum ledger_kind {
	ENTRY_FREE,
	ENTRY_SLAB,
	ENTRY_PAGES,
	ENTRY_PERCPU,
	ENTRY_OLD_POINTER, /* a variable that pointed into the module's memory before init ran */
	ENTRY_TIMER,
	ENTRY_HRTIMER,
	ENTRY_DELAYED_WORK,
	ENTRY_QUEUED_WORK,
	ENTRY_RUNNING_WORK,
	ENTRY_RCU_CALLBACK,
	ENTRY_NOTIFIER,
};

/* A place where the module calls the kernel. */
struct call_site {
	unsigned long address; /* of the call instruction */
	unsigned long api; /* an address in the kernel function that is called */
	unsigned long caller; /* an address in the function that finally called the allocator */
	/*
	 * The symbol names of these three addresses. They are looked up when the site is first
	 * seen, because the loader later frees the symbols of the init code.
	 */
	char names[235];
	unsigned int load; /* the value of watched.loads when the call was made */
	bool is_wrapper; /* the call is in the module's own copy of an inline allocator */
	bool undone; /* some of the memory from this call was freed during the unload */

	/* A survey uses these members to add up the live allocations from this call. */
	unsigned int count;
	size_t bytes;
	unsigned long example; /* the address of one of them, with its bits inverted */
};

struct ledger_entry {
	struct hlist_node node;
	unsigned long hidden; /* the address, inverted so that kmemleak sees no reference here */
	enum ledger_kind kind;
	size_t size;
	void *function; /* the callback, or the value of an old pointer */
	struct call_site *site; /* NULL if the module was not on the stack */
};

static inline void *entry_address(const struct ledger_entry *entry)
{
	return (void *)~entry->hidden;
}

int ledger_init(void);

/* Returns the site of the module's innermost frame on the current stack, or NULL if it has none. */
struct call_site *ledger_current_site(unsigned long caller);

/*
 * Returns the site of a call to @api. @caller is the call's return address. Returns NULL if that
 * address is not in the module.
 */
struct call_site *ledger_direct_site(unsigned long caller, unsigned long api);

void ledger_add(enum ledger_kind kind, const void *address, size_t size, void *function,
		struct call_site *site);
bool ledger_has(enum ledger_kind kind, const void *address, const void *function);
void ledger_remove(enum ledger_kind kind, const void *address);

/* @address is NULL if the allocation failed. @site is NULL if the module did not ask for it. */
void ledger_record_allocation(enum ledger_kind kind, const void *address, size_t size,
			      struct call_site *site);

/* @visit runs with interrupts off on the guest's only CPU, so nothing can free the object. */
void ledger_for_each(void (*visit)(const struct ledger_entry *entry, void *data), void *data);
void ledger_for_each_site(void (*visit)(struct call_site *site, void *data), void *data);

/* survey.c: a survey lists what the module has left in the kernel after its exit function. */

bool survey_is_kernel_data(const void *address);
void survey_record_callback(const struct ledger_entry *entry, void *unused);
void survey_before_init(void);
void survey_show(struct seq_file *out);

/* Lists the timers and sysfs attributes through which the loaded module's code can run. */
void survey_show_entry_points(struct seq_file *out);

/* drivers.c: the module's drivers, and the results of their probe functions. */

void drivers_record_registration(struct device_driver *driver);
void drivers_record_probe(struct device_driver *driver, const struct device *device, int error);

/* events.c: hooks on tracepoints. */

void events_attach(void);
void events_reset_references(void);
void events_show_references(struct seq_file *out);

/* Records that the kernel will call @function for @object, if either of them is in the module. */
void events_record_callback(enum ledger_kind kind, const void *object, void *function);

/* calls.c: hooks on kernel functions. These hooks use kprobes. */

void calls_attach(void);

#endif
