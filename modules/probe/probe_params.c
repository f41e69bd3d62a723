// SPDX-License-Identifier: GPL-2.0
/*
 * Has a parameter of every type and permission, mostly named after the type or permission. A
 * parameter whose name ends in "_stored" shows the raw variable of another parameter.
 */
#include "probe.h"

static const char *lock_state(void)
{
	return mutex_is_locked(&THIS_MODULE->param_lock) ? "locked" : "unlocked";
}

/*
 * The type "traced" is an int that logs each operation. A negative value is returned as an error.
 */
static int traced_set(const char *text, const struct kernel_param *kp)
{
	int value, err;

	probe_log("set %s to %s, %s, %s sysfs", kp->name, text, lock_state(),
		  THIS_MODULE->mkobj.kobj.state_in_sysfs ? "in" : "before");
	err = kstrtoint(text, 0, &value);
	if (err || value < 0)
		return err ?: value;
	*(int *)kp->arg = value;
	return 0;
}

/* Reading fails with -ENODATA while the parameter's value is ENODATA. */
static int traced_get(char *buffer, const struct kernel_param *kp)
{
	probe_log("get %s, %s", kp->name, lock_state());
	return *(int *)kp->arg == ENODATA ? -ENODATA : param_get_int(buffer, kp);
}

static void traced_free(void *arg)
{
	if (*(int *)arg)
		probe_log("free %d", *(int *)arg);
}

#define param_check_traced param_check_int
static const struct kernel_param_ops param_ops_traced = {
	.set = traced_set,
	.get = traced_get,
	.free = traced_free,
};

#define PROBE_PARAM(type, c_type)   \
	static c_type value_##type; \
	module_param_named(type##_value, value_##type, type, 0644)

PROBE_PARAM(byte, unsigned char);
PROBE_PARAM(short, short);
PROBE_PARAM(ushort, unsigned short);
PROBE_PARAM(int, int);
PROBE_PARAM(uint, unsigned int);
PROBE_PARAM(long, long);
PROBE_PARAM(ulong, unsigned long);
PROBE_PARAM(ullong, unsigned long long);
PROBE_PARAM(hexint, unsigned int);
PROBE_PARAM(bool, bool);
PROBE_PARAM(invbool, bool);
PROBE_PARAM(bint, int);
PROBE_PARAM(bool_enable_only, bool);
PROBE_PARAM(charp, char *);

module_param_named(invbool_stored, value_invbool, bool, 0444);

static char string[8];
module_param_string(string, string, sizeof(string), 0644);

static int array[3];
static unsigned int array_count;
module_param_array(array, int, &array_count, 0644);
module_param(array_count, uint, 0444);
module_param_array_named(array_stored, array, int, NULL, 0644);

static char *words[3];
static unsigned int word_count;
module_param_array(words, charp, &word_count, 0644);

static int hidden;
module_param(hidden, int, 0);
module_param_named(hidden_stored, hidden, int, 0444);

static int restricted;
module_param_named(read_only, restricted, int, 0444);
module_param_named(owner_only, restricted, int, 0600);
module_param_named(group_writable, restricted, int, 0664);

static int unsafe;
module_param_unsafe(unsafe, int, 0644);

static int hardware;
module_param_hw(hardware, int, ioport, 0644);

/* A level orders the parameters of built-in code. In a module it must make no difference. */
static int levelled;
core_param_cb(level_first, &param_ops_int, &levelled, 0644);
late_param_cb(level_last, &param_ops_int, &levelled, 0644);

static int ranged_set(const char *value, const struct kernel_param *kp)
{
	return param_set_uint_minmax(value, kp, 10, 20);
}

static const struct kernel_param_ops ranged_ops = {
	.flags = KERNEL_PARAM_OPS_FL_NOARG,
	.set = ranged_set,
	.get = param_get_uint,
};

static unsigned int ranged = 15;
module_param_cb(ranged, &ranged_ops, &ranged, 0644);

static int traced;
module_param(traced, traced, 0644);

static int traced_array[3];
static unsigned int traced_count;
module_param_array(traced_array, traced, &traced_count, 0644);

static int traced_uncounted[2];
module_param_array(traced_uncounted, traced, NULL, 0644);

static const struct kernel_param_ops no_get_ops = { .set = param_set_int };
static const struct kernel_param_ops no_set_ops = { .get = param_get_int };

static int one_way;
module_param_cb(no_get, &no_get_ops, &one_way, 0644);
module_param_cb(no_set, &no_set_ops, &one_way, 0644);

static int traced_last;
module_param(traced_last, traced, 0644);

static int __init probe_params_init(void)
{
	probe_log("int_value is %d", value_int);
	return probe_enter();
}
module_init(probe_params_init);

static void __exit probe_params_exit(void)
{
	probe_leave();
}
module_exit(probe_params_exit);

MODULE_VERSION("1.2.3");
MODULE_DESCRIPTION("Loader test fixture: parameters");
MODULE_LICENSE("GPL");
