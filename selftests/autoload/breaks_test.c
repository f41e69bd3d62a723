// SPDX-License-Identifier: GPL-2.0
/* Each case breaks one step of autoloading. Some then repair it, and expect the driver to bind. */
#include <errno.h>
#include <unistd.h>

#include "autoload.h"

#define DEFERRED "/sys/kernel/debug/devices_deferred"

PROGRAM_NEEDS(AUTOLOAD_NEEDS);

static const char *probe_device_module(void)
{
	return device_module(device_find("platform", PROBE_MODALIAS));
}

BOTH(unknown_device_loads_nothing)
{
	const char *before;

	ASSERT_RET(0, module_load("lab_board", ""));
	before = file_text("/proc/modules");
	ASSERT_EQ(0, RUN("plug", "lab-platform,name=nobody-knows"));
	ASSERT_NE(NULL, device_find("platform", "platform:nobody-knows"));
	EXPECT_STREQ(before, file_text("/proc/modules"));
	clean_up();
}

BOTH(driver_without_table_binds_only_by_hand, .config = PCI_HOTPLUG, .hotplug = true)
{
	ASSERT_EQ(0, RUN("plug", "pci-testdev"));
	EXPECT_FALSE(module_loaded("miswired_no_table"));
	ASSERT_RET(0, module_load("miswired_no_table", ""));
	EXPECT_STREQ("miswired_no_table",
		     device_module(device_find("pci", "pci:v00001B36d00000005")));
	clean_up();
}

BOTH(mistyped_id_neither_loads_nor_binds, .config = PCI_HOTPLUG, .hotplug = true)
{
	ASSERT_EQ(0, RUN("plug", "edu"));
	EXPECT_FALSE(module_loaded("miswired_id"));
	ASSERT_RET(0, module_unload("demo_edu"));
	ASSERT_RET(0, module_load("miswired_id", ""));
	EXPECT_STREQ("<ENOENT>", device_module(device_find("pci", "pci:v00001234d000011E8")));
	clean_up();
}

BOTH(of_alias_does_not_load_for_spi, .config = "SPI_MASTER")
{
	ASSERT_EQ(0, RUN("plug", "lab-spi,name=miswired-chip"));
	ASSERT_NE(NULL, device_find("spi", "spi:miswired-chip"));
	EXPECT_FALSE(module_loaded("miswired_prefix"));
	clean_up();
}

BOTH(alias_loads_but_does_not_bind)
{
	ASSERT_EQ(0, RUN("plug", "lab-platform,name=miswired-old"));
	EXPECT_TRUE(module_loaded("miswired_unmatched"));
	EXPECT_STREQ("<ENOENT>", device_module(device_find("platform", "platform:miswired-old")));
	clean_up();
}

BOTH(index_counts_and_not_the_file, .own_boot = true)
{
	ASSERT_EQ(0, run_logged("mv /modules/miswired_probe.ko /tmp && depmod && "
				"mv /tmp/miswired_probe.ko /modules/ && listen reload"));
	ASSERT_EQ(0, RUN("plug", PROBE_DEVICE));
	EXPECT_FALSE(module_loaded("miswired_probe"));

	ASSERT_EQ(0, run_logged("depmod && listen reload"));
	ASSERT_EQ(0, RUN("coldplug", device_find("platform", PROBE_MODALIAS)));
	EXPECT_STREQ("miswired_probe", probe_device_module());
	clean_up();
}

CASE(kernel_alone_loads_nothing, .userspace = "mdev", .own_boot = true)
{
	ASSERT_EQ(0, RUN("listen", "stop"));
	ASSERT_EQ(0, RUN("plug", PROBE_DEVICE));
	ASSERT_NE(NULL, device_find("platform", PROBE_MODALIAS));
	EXPECT_FALSE(module_loaded("miswired_probe"));
	clean_up();
}

CASE(mdev_needs_no_uevent_helper, .userspace = "mdev", .config = "!UEVENT_HELPER")
{
	EXPECT_FALSE(file_exists("/proc/sys/kernel/hotplug"));
	ASSERT_EQ(0, RUN("plug", PROBE_DEVICE));
	EXPECT_STREQ("miswired_probe", probe_device_module());
	clean_up();
}

CASE(mdev_needs_a_rule, .userspace = "mdev", .own_boot = true)
{
	ASSERT_EQ(0, run_logged("listen stop && rm /etc/mdev.conf && listen start"));
	ASSERT_EQ(0, RUN("plug", PROBE_DEVICE));
	EXPECT_FALSE(module_loaded("miswired_probe"));
	clean_up();
}

CASE(deferred_probe_is_retried, .userspace = "mdev", .config = "DEBUG_FS")
{
	set_modprobe_conf("options miswired_probe supplier=demo-widget\n");
	ASSERT_EQ(0, RUN("plug", PROBE_DEVICE));
	EXPECT_TRUE(module_loaded("miswired_probe"));
	EXPECT_STREQ("<ENOENT>", probe_device_module());
	EXPECT_HAS("demo-widget is not there", file_text(DEFERRED));

	ASSERT_EQ(0, run_logged("modprobe demo_platform"));
	EXPECT_STREQ("miswired_probe", probe_device_module());
	EXPECT_LACKS("miswired-probe", file_text(DEFERRED));
	clean_up();
}

CASE(failed_probe_is_not_retried, .userspace = "mdev", .config = "DEBUG_FS")
{
	set_modprobe_conf(format("options miswired_probe supplier=demo-widget error=%d\n", EINVAL));
	ASSERT_EQ(0, RUN("plug", PROBE_DEVICE));
	EXPECT_TRUE(module_loaded("miswired_probe"));
	EXPECT_LOG("failed with error -22");
	EXPECT_LACKS("miswired-probe", file_text(DEFERRED));

	ASSERT_EQ(0, run_logged("modprobe demo_platform"));
	EXPECT_STREQ("<ENOENT>", probe_device_module());
	clean_up();
}

CASE(probe_fails_until_its_firmware_is_there, .userspace = "mdev",
     .config = "FW_LOADER=y !FW_LOADER_USER_HELPER_FALLBACK")
{
	set_modprobe_conf("options miswired_probe firmware=late.bin\n");
	ASSERT_EQ(0, RUN("plug", PROBE_DEVICE));
	EXPECT_LOG("Direct firmware load for late.bin failed with error -2");
	EXPECT_STREQ("<ENOENT>", probe_device_module());

	ASSERT_RET(0, file_write("/lib/firmware/late.bin", "blob"));
	ASSERT_EQ(0, run_logged("unplug lab-platform && plug " PROBE_DEVICE));
	EXPECT_STREQ("miswired_probe", probe_device_module());
	unlink("/lib/firmware/late.bin");
	clean_up();
}

CASES_MAIN
