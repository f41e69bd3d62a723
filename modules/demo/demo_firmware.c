// SPDX-License-Identifier: GPL-2.0
/*
 * request_firmware() reads a file from /lib/firmware on behalf of a device.
 *
 *	# modprobe demo_firmware
 *	demo_firmware: modlab/greeting.txt has 32 bytes: Greetings from a firmware file.
 *
 * With file=missing.bin the load fails with ENOENT. If the module is built in, it asks for the file
 * once, during boot, so the file must be in the initramfs.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/device.h>
#include <linux/firmware.h>
#include <linux/module.h>
#include <linux/string.h>

#define DEFAULT_FILE "modlab/greeting.txt"
#define MAX_SHOWN 60

static char *file = DEFAULT_FILE;
module_param(file, charp, 0444);
MODULE_PARM_DESC(file, "The file to ask for, relative to /lib/firmware");

/* Firmware data does not end with a NUL, so it must not be used as a C string. */
static void __init show_first_line(const struct firmware *firmware)
{
	const char *text = (const char *)firmware->data;
	size_t limit = min_t(size_t, firmware->size, MAX_SHOWN);
	const char *newline = memchr(text, '\n', limit);
	int length = newline ? newline - text : limit;

	pr_info("%s has %zu bytes: %.*s\n", file, firmware->size, length, text);
}

static int __init demo_firmware_init(void)
{
	const struct firmware *firmware;
	struct device *dev;
	int err;

	/* A real driver requests firmware in its probe function, where it already has a device. */
	dev = root_device_register("demo_firmware");
	if (IS_ERR(dev))
		return PTR_ERR(dev);

	err = request_firmware(&firmware, file, dev);
	if (err) {
		pr_info("cannot get %s: %d\n", file, err);
		goto out_unregister;
	}
	show_first_line(firmware);
	release_firmware(firmware);

out_unregister:
	root_device_unregister(dev);
	return err;
}

/* There is nothing to undo, but without an exit function the module would be permanent. */
static void __exit demo_firmware_exit(void)
{
}

module_init(demo_firmware_init);
module_exit(demo_firmware_exit);

/* This tag tells the tools that build an initramfs to include the file. The kernel ignores it. */
MODULE_FIRMWARE(DEFAULT_FILE);

MODULE_DESCRIPTION("Reads a firmware file");
MODULE_LICENSE("GPL");
