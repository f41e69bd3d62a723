// SPDX-License-Identifier: GPL-2.0
/*
 * A survey lists what remains after the exit function has returned: pending callbacks, memory that
 * was allocated for the module, and pointers into the module.
 */
#include <linux/hrtimer.h>
#include <linux/kernfs.h>
#include <linux/mm.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>
#include <linux/workqueue.h>

#include "watch.h"

/* Only the start of each object is scanned: function pointers come early, and buffers can be huge. */
#define SCAN_LIMIT 8192

#define MAX_LINES 1500

enum data_section {
	RODATA,
	DATA,
	BSS,
	SECTIONS
};

static unsigned long kernel_data[2 * SECTIONS];
module_param_array(kernel_data, ulong, NULL, 0);
MODULE_PARM_DESC(kernel_data, "Where the kernel's .rodata, .data and .bss start and end");

struct survey {
	struct seq_file *out; /* NULL in the survey that runs before init */
	unsigned long low; /* all of the module's memory lies between low and high */
	unsigned long high;
	unsigned int lines;
	char path[256];
};

bool survey_is_kernel_data(const void *address)
{
	for (size_t i = 0; i < ARRAY_SIZE(kernel_data); i += 2)
		if ((unsigned long)address >= kernel_data[i] &&
		    (unsigned long)address < kernel_data[i + 1])
			return true;
	return false;
}

/* These callbacks can finish without passing a tracepoint, so look at the object itself. */
static bool is_still_pending(const struct ledger_entry *entry)
{
	struct work_struct work;
	struct hrtimer timer;
	struct rcu_head head;

	if (entry->kind == ENTRY_HRTIMER)
		return !copy_from_kernel_nofault(&timer, entry_address(entry), sizeof(timer)) &&
		       hrtimer_is_queued(&timer) && timer.function == entry->function;
	if (entry->kind == ENTRY_QUEUED_WORK)
		return !copy_from_kernel_nofault(&work, entry_address(entry), sizeof(work)) &&
		       work_pending(&work) && work.func == entry->function;
	if (entry->kind == ENTRY_RCU_CALLBACK)
		return !copy_from_kernel_nofault(&head, entry_address(entry), sizeof(head)) &&
		       head.func == entry->function;
	return true;
}

void survey_record_callback(const struct ledger_entry *entry, void *unused)
{
	static const char *const kinds[] = {
		[ENTRY_TIMER] = "timer",
		[ENTRY_HRTIMER] = "timer",
		[ENTRY_DELAYED_WORK] = "delayed work",
		[ENTRY_QUEUED_WORK] = "queued work",
		[ENTRY_RUNNING_WORK] = "running work",
		[ENTRY_RCU_CALLBACK] = "RCU callback",
		[ENTRY_NOTIFIER] = "notifier",
	};

	if (kinds[entry->kind] && is_still_pending(entry))
		facts_add("callback\t%s\t%s\t%pS\n", entry->site ? entry->site->names : "\t\t",
			  kinds[entry->kind], entry->function);
}

/* Calls @visit for the parts of @module that stay after init. Linux 6.4 split them up. */
static void for_each_part(struct module *module,
			  void (*visit)(struct survey *survey, void *start, size_t size),
			  struct survey *survey)
{
#ifdef for_class_mod_mem_type
	for_class_mod_mem_type(type, core)
		if (module->mem[type].size)
			visit(survey, module->mem[type].base, module->mem[type].size);
#else
	visit(survey, module->core_layout.base, module->core_layout.size);
#endif
}

static void extend_bounds(struct survey *survey, void *start, size_t size)
{
	unsigned long address = (unsigned long)start;

	survey->low = min(survey->low, address);
	survey->high = max(survey->high, address + size);
}

/* Pointers to the struct module do not count, because the loader has not unlinked it yet. */
static bool points_into_module(const struct survey *survey, unsigned long value)
{
	return value >= survey->low && value < survey->high &&
	       within_module_core(value, watched.module) &&
	       value - (unsigned long)watched.module >= sizeof(struct module);
}

/*
 * The module is not to blame for pointers that existed before its init ran. The loader stores some,
 * and other modules keep pointers to their freed init code, whose memory this module may now use.
 */
static void found_pointer(struct survey *survey, unsigned long *variable)
{
	void *target = (void *)*variable;

	if (!survey->out)
		ledger_add(ENTRY_OLD_POINTER, variable, 0, target, NULL);
	else if (!ledger_has(ENTRY_OLD_POINTER, variable, target) && survey->lines++ < MAX_LINES)
		seq_printf(survey->out, "pointer\t%pS\t%pS\n", variable, target);
}

static void scan_variables(struct survey *survey, void *start, size_t size)
{
	unsigned long *word = PTR_ALIGN(start, sizeof(*word));
	unsigned long *end = start + size;
	unsigned long value;

	while (word < end) {
		unsigned long *stop =
			min(end, (unsigned long *)PAGE_ALIGN((unsigned long)word + 1));

		if (copy_from_kernel_nofault(&value, word, sizeof(value)))
			word = stop;
		for (; word < stop; word++)
			if (points_into_module(survey, *word))
				found_pointer(survey, word);
	}
}

static void scan_kernel(struct survey *survey, enum data_section first)
{
	for (size_t i = 2 * first; i < ARRAY_SIZE(kernel_data); i += 2)
		scan_variables(survey, (void *)kernel_data[i], kernel_data[i + 1] - kernel_data[i]);
}

static void scan_modules(struct survey *survey)
{
	struct module *module;

	/* The head of the list is not exported. It is the only node that lies in the kernel's data. */
	preempt_disable();
	list_for_each_entry_rcu(module, &THIS_MODULE->list, list, true)
		if (!survey_is_kernel_data(&module->list) && module->state == MODULE_STATE_LIVE)
			for_each_part(module, scan_variables, survey);
	preempt_enable();
}

static void scan_object(struct survey *survey, const struct ledger_entry *entry)
{
	const unsigned long *words = entry_address(entry);
	size_t count = min_t(size_t, entry->size, SCAN_LIMIT) / sizeof(*words);

	for (size_t i = 0; i < count; i++) {
		if (points_into_module(survey, words[i]) && survey->lines++ < MAX_LINES) {
			seq_printf(survey->out, "object\t%s\t%pS\n", entry->site->names,
				   (void *)words[i]);
			return;
		}
	}
}

static bool was_allocated_by(const struct ledger_entry *entry, const char *function)
{
	return str_has_prefix(strrchr(entry->site->names, '\t') + 1, function);
}

static bool is_sysfs_node(const struct ledger_entry *entry)
{
	return entry->kind == ENTRY_SLAB && entry->size >= sizeof(struct kernfs_node) &&
	       was_allocated_by(entry, "__kernfs_new_node");
}

static void show_sysfs_node(struct survey *survey, const char *kind,
			    const struct ledger_entry *entry)
{
	struct kernfs_node *node = entry_address(entry);

	if (RB_EMPTY_NODE(&node->rb) || survey->lines++ >= MAX_LINES)
		return;
	kernfs_path(node, survey->path, sizeof(survey->path));
	seq_printf(survey->out, "%s\t%s\t%s\n", kind, entry->site->names, survey->path);
}

static void count_entry(const struct ledger_entry *entry, void *data)
{
	struct call_site *site = entry->site;
	size_t size = entry->size;

	if (entry->kind != ENTRY_SLAB && entry->kind != ENTRY_PAGES && entry->kind != ENTRY_PERCPU)
		return;
	/* The ledger sees a vmalloc area only through the allocation of its struct vm_struct. */
	if (entry->kind == ENTRY_SLAB && was_allocated_by(entry, "__get_vm_area_node"))
		size = get_vm_area_size(entry_address(entry));
	site->count++;
	site->bytes += size;
	site->example = entry->hidden;

	if (entry->kind != ENTRY_SLAB || site->load != watched.loads)
		return;
	if (is_sysfs_node(entry))
		show_sysfs_node(data, "sysfs", entry);
	else
		scan_object(data, entry);
}

static void show_site(struct call_site *site, void *data)
{
	struct survey *survey = data;

	if (site->count)
		seq_printf(survey->out, "memory\t%s\t%u\t%u\t%zu\t%lx\n", site->names, site->load,
			   site->count, site->bytes, ~site->example);
	if (site->undone && site->load == watched.loads)
		seq_printf(survey->out, "undone\t%s\n", site->names);
	site->count = 0;
	site->bytes = 0;
}

void survey_before_init(void)
{
	struct survey survey = { .low = ULONG_MAX };

	for_each_part(watched.module, extend_bounds, &survey);
	scan_kernel(&survey, DATA);
	scan_modules(&survey);
}

void survey_show(struct seq_file *out)
{
	struct survey survey = { .out = out, .low = ULONG_MAX };

	for_each_part(watched.module, extend_bounds, &survey);
	scan_kernel(&survey, RODATA);
	scan_modules(&survey);
	ledger_for_each(count_entry, &survey);
	ledger_for_each_site(show_site, &survey);
}

static void show_entry_point(const struct ledger_entry *entry, void *data)
{
	const struct kernfs_node *node = entry_address(entry);
	struct survey *survey = data;
	struct timer_list timer;
	struct hrtimer hrtimer;
	s64 ms = -1;

	if ((entry->kind == ENTRY_TIMER || entry->kind == ENTRY_DELAYED_WORK) &&
	    !copy_from_kernel_nofault(&timer, entry_address(entry), sizeof(timer)))
		ms = (long)(timer.expires - jiffies) * MSEC_PER_SEC / HZ;
	else if (entry->kind == ENTRY_HRTIMER && is_still_pending(entry) &&
		 !copy_from_kernel_nofault(&hrtimer, entry_address(entry), sizeof(hrtimer)))
		ms = ktime_to_ms(hrtimer_expires_remaining(&hrtimer));
	else if (is_sysfs_node(entry) && is_watched(node->priv) && S_ISREG(node->mode) &&
		 (node->mode & 0444))
		show_sysfs_node(survey, "attribute", entry);
	if (ms >= 0 && survey->lines++ < MAX_LINES)
		seq_printf(survey->out, "due\t%lld\n", ms);
}

void survey_show_entry_points(struct seq_file *out)
{
	struct survey survey = { .out = out };

	ledger_for_each(show_entry_point, &survey);
}
