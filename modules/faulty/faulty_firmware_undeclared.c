// SPDX-License-Identifier: GPL-2.0
/* Without a MODULE_FIRMWARE() tag, the tools that build an initramfs leave the file out. */
#include <linux/device.h>
#include <linux/firmware.h>
#include <linux/module.h>

static int __init faulty_init(void)
{
	struct device *device = root_device_register("faulty");
	const struct firmware *firmware;

	if (IS_ERR(device))
		return PTR_ERR(device);
	if (!request_firmware_direct(&firmware, "faulty.bin", device)) /* Bug: not declared. */
		release_firmware(firmware);
	root_device_unregister(device);
	return 0;
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: firmware undeclared");
MODULE_LICENSE("GPL");
