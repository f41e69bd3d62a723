/* SPDX-License-Identifier: GPL-2.0 */
/*
 * modlab_watch follows one module for `modlab check`. It states facts, as lines of tab-separated
 * fields that scripts/tools/check/facts.h describes, and leaves all judgement to the host.
 */
#ifndef MODLAB_WATCH_H
#define MODLAB_WATCH_H

#include <linux/module.h>
#include <linux/seq_file.h>

struct watch {
	char name[MODULE_NAME_LEN];
	struct module *module; /* from its arrival until the end of its departure */
	unsigned int loads;
	struct task_struct *in_init;
	void *init;
	bool init_ran;
	bool exited; /* or its init has failed */
	unsigned int fail_nth; /* the allocation that is to fail in the next init */
};

extern struct watch watch;

static inline bool is_watched(const void *address)
{
	struct module *module = READ_ONCE(watch.module);

	return module && within_module((unsigned long)address, module);
}

/* Adds a fact about the current load, unless it is there already. Safe in any context. */
__printf(1, 2) void watch_note(const char *format, ...);

/* ledger.c: what the module has taken or started, and not yet given back. */

enum entry_kind {
	ENTRY_FREE,
	ENTRY_SLAB,
	ENTRY_PAGES,
	ENTRY_PERCPU,
	ENTRY_OLD_POINTER, /* led to where the module is, before the module came */
	ENTRY_TIMER,
	ENTRY_HRTIMER,
	ENTRY_DELAYED_WORK,
	ENTRY_QUEUED_WORK,
	ENTRY_RUNNING_WORK,
	ENTRY_RCU_CALLBACK,
	ENTRY_NOTIFIER,
};

/* A place in the module that calls the kernel. Named at once: init's symbols do not last. */
struct site {
	unsigned long address;
	unsigned long api; /* in the function that is called there */
	unsigned long caller; /* of the allocator */
	unsigned int load;
	bool is_wrapper; /* an inline allocator that was not inlined, so its caller counts */
	bool undone; /* exit has had some of its memory freed */
	char names[235]; /* of those three, as fields */

	/* Used by each survey. */
	unsigned int count;
	size_t bytes;
	unsigned long example;
};

struct entry {
	struct hlist_node node;
	unsigned long hidden; /* the address, inverted so that kmemleak sees no reference here */
	enum entry_kind kind;
	size_t size;
	void *function; /* a callback's */
	struct site *site; /* NULL if the module was not on the stack */
};

static inline void *entry_address(const struct entry *entry)
{
	return (void *)~entry->hidden;
}

int ledger_init(void);

/* The module's innermost frame on the current stack, or NULL. */
struct site *ledger_site(unsigned long caller);

/* The site of a call to @api that returns to @caller, or NULL unless that is in the module. */
struct site *ledger_direct_site(unsigned long caller, unsigned long api);

void ledger_add(enum entry_kind kind, const void *address, size_t size, void *function,
		struct site *site);
bool ledger_has(enum entry_kind kind, const void *address, const void *function);
void ledger_remove(enum entry_kind kind, const void *address);

/* Interrupts are off in @visit. On the one processor of a guest, that keeps the object alive. */
void ledger_for_each(void (*visit)(const struct entry *entry, void *data), void *data);
void ledger_for_each_site(void (*visit)(struct site *site, void *data), void *data);

/* A tracepoint or a function of the kernel's that the watcher listens at. */
struct hook {
	const char *name;
	bool fits; /* this kernel's headers give it the type that its handler assumes */
	bool is_vital; /* without it, findings would be wrong, and not just missed */
	int error; /* from attaching it */
};

static inline void hook_show_missing(const struct hook *hook, struct seq_file *out)
{
	if (hook->error)
		seq_printf(out, "unhooked\t%s\t%d\t%d\n", hook->name, -hook->error, hook->is_vital);
}

/* events.c: tracepoints. */

void events_attach(void);
void events_show_missing(struct seq_file *out);
void events_forget_references(void);
void events_show_references(struct seq_file *out);

/* @site is NULL if the allocation is not the module's doing. */
void events_allocated(enum entry_kind kind, const void *address, size_t size, struct site *site);

/* The kernel will call @function with @object. That matters if either is the module's. */
void events_armed(enum entry_kind kind, const void *object, void *function);

/* calls.c: kprobes. */

void calls_attach(void);
void calls_show_missing(struct seq_file *out);

/* drivers.c */

struct device;
struct device_driver;

void drivers_note_registered(struct device_driver *driver);
void drivers_note_probed(struct device_driver *driver, const struct device *device, int error);

/* survey.c: what is left. */

bool survey_is_kernel_data(const void *address);
void survey_note_callback(const struct entry *entry, void *unused);
void survey_before_init(void);
void survey_show(struct seq_file *out);

/* While the module is loaded: the ways into it that cannot be seen from outside. */
void survey_show_entrances(struct seq_file *out);

#endif
