// SPDX-License-Identifier: GPL-2.0
/*
 * Has one of each thing that the loader must place, patch or register. Reading a parameter uses the
 * thing of that name, and returns the result.
 */
#include <linux/err.h>
#include <linux/jump_label.h>
#include <linux/kprobes.h>
#include <linux/percpu.h>
#include <linux/srcu.h>
#include <linux/uaccess.h>

#include "probe.h"
#include "probe_arch.h"

#define PROBE_REPORT(name, expression)                                           \
	static int name##_get(char *buffer, const struct kernel_param *kp)       \
	{                                                                        \
		return sprintf(buffer, "%d\n", (int)(expression));               \
	}                                                                        \
	static const struct kernel_param_ops name##_ops = { .get = name##_get }; \
	module_param_cb(name, &name##_ops, NULL, 0444)

/* The tests find these in kallsyms and by their sections. */
static int probe_data __used = 1;
static const int probe_rodata __used = 2;
static int probe_sealed __used __ro_after_init;
static __used int probe_init_data __initdata = 3;
static __used const int probe_init_rodata __initconst = 4;
static unsigned long probe_bss[4 * PAGE_SIZE / sizeof(long)] __used;

static DEFINE_PER_CPU(int, probe_percpu) __used = 42;
static DEFINE_PER_CPU(int *, probe_percpu_pointer) __used = &probe_data;

static int count_initialised_cpus(void)
{
	int cpu, count = 0;

	for_each_possible_cpu(cpu)
		count += per_cpu(probe_percpu, cpu) == 42;
	return count;
}

PROBE_REPORT(percpu, count_initialised_cpus());
PROBE_REPORT(percpu_pointer, this_cpu_read(probe_percpu_pointer) == &probe_data);

/*
 * Each use adds an entry to the exception table. The address is not NULL, because NULL is a user
 * address, and with SMAP the kernel does not look for a fixup of such an access.
 */
static __always_inline bool faults(void)
{
	char byte, *nowhere = ERR_PTR(-EFAULT);

	OPTIMIZER_HIDE_VAR(nowhere);
	pagefault_disable();
	__get_kernel_nofault(&byte, nowhere, char, fixed_up);
	pagefault_enable();
	return false;

fixed_up:
	pagefault_enable();
	return true;
}

PROBE_REPORT(fixups, faults() + faults() + faults() + faults());
PROBE_REPORT(fixup_entries, THIS_MODULE->num_exentries);

static DEFINE_STATIC_KEY_FALSE(probe_key);

static noinline int key_branch(void)
{
	if (static_branch_unlikely(&probe_key))
		return 1;
	return 0;
}

NOKPROBE_SYMBOL(key_branch);

static int branch_with_key_on(void)
{
	int taken;

	static_branch_enable(&probe_key);
	taken = key_branch();
	static_branch_disable(&probe_key);
	return taken && !key_branch();
}

PROBE_REPORT(static_key, branch_with_key_on());

DEFINE_STATIC_SRCU(probe_srcu);

static int use_srcu(void)
{
	srcu_read_unlock(&probe_srcu, srcu_read_lock(&probe_srcu));
	return 1;
}

PROBE_REPORT(srcu, use_srcu());

PROBE_REPORT(alternative, probe_alternative_applied());
PROBE_REPORT(warning, WARN_ON(probe_data));

static int constructor_calls;
module_param(constructor_calls, int, 0444);

#ifdef CONFIG_CONSTRUCTORS
static void __attribute__((constructor)) probe_constructor(void)
{
	WRITE_ONCE(constructor_calls, READ_ONCE(constructor_calls) + 1);
	probe_log("constructor");
}
#endif

static int __init probe_memory_init(void)
{
	probe_log("data %d, bss %s, %d of %u fixups in init", probe_data,
		  memchr_inv(probe_bss, 0, sizeof(probe_bss)) ? "dirty" : "clean", faults(),
		  THIS_MODULE->num_exentries);

	/* The next load of this module must not see these values. */
	memset(probe_bss, 0xff, sizeof(probe_bss));
	probe_data++;

	probe_sealed = 1;
	return probe_enter();
}
module_init(probe_memory_init);

static void __exit probe_memory_exit(void)
{
	probe_leave();
}
module_exit(probe_memory_exit);

MODULE_DESCRIPTION("Loader test fixture: sections and tables");
MODULE_LICENSE("GPL");
