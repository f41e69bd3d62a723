// SPDX-License-Identifier: GPL-2.0
/*
 * Parameters are variables that the kernel fills in before the init function runs.
 *
 *	# modprobe demo_params whom=class count=2 ports=80,443
 *	demo_params: Hello, class (1 of 2)
 *	demo_params: Hello, class (2 of 2)
 *	demo_params: port 80
 *	demo_params: port 443
 *	# echo 70 > /sys/module/demo_params/parameters/volume
 *	demo_params: volume set to 70
 *
 * A built-in module takes its parameters from the kernel's command line: demo_params.whom=class.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>
#include <linux/moduleparam.h>

#define MAX_VOLUME 100

/* The last argument is the mode of the file in /sys/module/demo_params/parameters. */
static char *whom = "world";
module_param(whom, charp, 0444);
MODULE_PARM_DESC(whom, "Whom to greet");

/* The type also limits the range: a byte parameter refuses 256. */
static unsigned char count = 1;
module_param(count, byte, 0444);
MODULE_PARM_DESC(count, "How many times to greet");

static unsigned short ports[4];
static unsigned int port_count;
module_param_array(ports, ushort, &port_count, 0444);
MODULE_PARM_DESC(ports, "Up to four numbers, separated by commas");

/* With mode 0 there is no file in sysfs, so this parameter can only be set at load time. */
static bool quiet;
module_param(quiet, bool, 0);
MODULE_PARM_DESC(quiet, "Log nothing at load time");

/* Root can change this parameter at any moment, and the module is not notified. */
static bool farewell = true;
module_param(farewell, bool, 0644);
MODULE_PARM_DESC(farewell, "Say goodbye when removed");

/* A setter can check a new value or act on it. It may run before the init function. */
static unsigned int volume = 50;

static int volume_set(const char *text, const struct kernel_param *param)
{
	int err = param_set_uint_minmax(text, param, 0, MAX_VOLUME);

	if (err)
		return err;
	pr_info("volume set to %u\n", volume);
	return 0;
}

static const struct kernel_param_ops volume_ops = {
	.set = volume_set,
	.get = param_get_uint,
};
module_param_cb(volume, &volume_ops, &volume, 0644);
MODULE_PARM_DESC(volume, "From 0 to " __stringify(MAX_VOLUME));

static int __init demo_params_init(void)
{
	unsigned int i;

	if (quiet)
		return 0;
	for (i = 1; i <= count; i++)
		pr_info("Hello, %s (%u of %u)\n", whom, i, count);
	for (i = 0; i < port_count; i++)
		pr_info("port %u\n", ports[i]);
	return 0;
}

static void __exit demo_params_exit(void)
{
	if (farewell)
		pr_info("Goodbye, %s\n", whom);
}

module_init(demo_params_init);
module_exit(demo_params_exit);

MODULE_DESCRIPTION("Takes parameters at load time and through sysfs");
MODULE_LICENSE("GPL");
