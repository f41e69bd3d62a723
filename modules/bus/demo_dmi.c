// SPDX-License-Identifier: GPL-2.0
/*
 * A module for one model of machine. The firmware's DMI strings form the modalias of
 * /sys/class/dmi/id. That device is on no bus, so the kernel probes and binds no driver. The init
 * function checks the strings itself.
 *
 *	$ modlab autoload --device lab-dmi
 *	demo_dmi: running on a Workbench
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/dmi.h>
#include <linux/module.h>

static const struct dmi_system_id machines[] = {
	{
		.matches = {
			DMI_MATCH(DMI_SYS_VENDOR, "modlab"),
			DMI_MATCH(DMI_PRODUCT_NAME, "Workbench"),
		},
	},
	{},
};

/* The alias is "dmi*:svn*modlab*:pn*Workbench*:". */
MODULE_DEVICE_TABLE(dmi, machines);

static int __init demo_dmi_init(void)
{
	if (!dmi_check_system(machines))
		return -ENODEV;
	pr_info("running on a %s\n", dmi_get_system_info(DMI_PRODUCT_NAME));
	return 0;
}

static void __exit demo_dmi_exit(void)
{
}

module_init(demo_dmi_init);
module_exit(demo_dmi_exit);

MODULE_DESCRIPTION("A module that loads on one model of machine");
MODULE_LICENSE("GPL");
