// SPDX-License-Identifier: GPL-2.0
/* A built-in driver gets its devices and firmware during boot, with no help from user space. */
#include <errno.h>
#include <sys/mount.h>

#include "boot_log.h"
#include "selftests/lib/case.h"

#define USER_SPACE "as init process"

CASE(platform_device_binds_during_boot, .builtin = true)
{
	boot_log_open();
	EXPECT_LOG_ORDER("demo_platform demo-widget: bound\n", USER_SPACE);
	EXPECT_STREQ("demo_platform",
		     file_link_name("/sys/bus/platform/devices/demo-widget/driver"));
}

/* The demo set brings its firmware. Two cases with the same needs share one boot. */
#define WITH_HARDWARE .builtin = true, .sets = "demo", .devices = "edu"

CASE(pci_device_binds_during_boot, WITH_HARDWARE, .config = "PCI")
{
	const char *result;

	boot_log_open();
	EXPECT_LOG_ORDER("edu version 1.0 is alive\n", USER_SPACE);
	ASSERT_EQ(0, RUN_OUTPUT(&result, "sh", "-c",
				"cd /sys/bus/pci/drivers/demo_edu/*:* && echo 6 >factorial && "
				"cat factorial"));
	EXPECT_STREQ("720", result);
}

CASE(misc_node_is_there_from_the_start, .builtin = true)
{
	EXPECT_STREQ("Hello from /dev/demo_misc", file_text("/dev/demo_misc"));
}

CASE(firmware_in_the_initramfs_is_found, WITH_HARDWARE, .config = "FW_LOADER=y")
{
	boot_log_open();
	EXPECT_LOG_ORDER("demo_firmware: modlab/greeting.txt has 32 bytes", USER_SPACE);
}

#define LATE_FIRMWARE \
	.guest_only = true, .config = "FW_LOADER=y", .boot = "demo_firmware.file=disk/late.bin"

/* This mount stands for the root file system, which is mounted after the last initcall. */
static void mount_firmware(struct __test_metadata *_metadata)
{
	ASSERT_RET(0, file_make_dir("/lib/firmware/disk"));
	ASSERT_EQ(0, mount("disk", "/lib/firmware/disk", "ramfs", 0, NULL));
	ASSERT_RET(0, file_write("/lib/firmware/disk/late.bin", "late\n"));
}

CASE(firmware_on_a_later_mount_is_missed, .builtin = true, LATE_FIRMWARE, .own_boot = true)
{
	mount_firmware(_metadata);
	EXPECT_EQ(0, RUN("modprobe", "demo_firmware"));

	boot_log_open();
	EXPECT_LOG_ORDER("demo_firmware: cannot get disk/late.bin: -2\n", USER_SPACE);
	EXPECT_NO_LOG("late.bin has");
}

CASE(firmware_on_a_later_mount_suits_a_loadable_module, .sets = "demo", LATE_FIRMWARE,
     .leaves_modules = true)
{
	mount_firmware(_metadata);
	EXPECT_EQ(0, RUN("modprobe", "demo_firmware"));
	EXPECT_LOG("demo_firmware: disk/late.bin has 5 bytes: late\n");
}

CASES_MAIN
