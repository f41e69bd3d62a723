// SPDX-License-Identifier: GPL-2.0
/* Tests the commands of modprobe.d, and the differences between busybox's and kmod's modprobe. */
#include <unistd.h>

#include "autoload.h"

PROGRAM_NEEDS(AUTOLOAD_NEEDS);

BOTH(blacklist_stops_the_alias_and_not_the_name)
{
	set_modprobe_conf("blacklist miswired-probe\n");
	ASSERT_EQ(0, RUN("plug", PROBE_DEVICE));
	EXPECT_FALSE(module_loaded("miswired_probe"));
	ASSERT_EQ(0, RUN("modprobe", "miswired_probe"));
	EXPECT_STREQ("miswired_probe", device_module(device_find("platform", PROBE_MODALIAS)));
	clean_up();
}

BOTH(options_reach_an_autoloaded_module)
{
	set_modprobe_conf("options miswired_probe error=19\n");
	ASSERT_EQ(0, RUN("plug", PROBE_DEVICE));
	EXPECT_STREQ("19", module_param_text("miswired_probe", "error"));
	clean_up();
}

BOTH(alias_line_loads_for_a_device)
{
	set_modprobe_conf("alias platform:stranger hello\n");
	ASSERT_EQ(0, RUN("plug", "lab-platform,name=stranger"));
	EXPECT_TRUE(module_loaded("hello"));
	clean_up();
}

BOTH(alias_to_off_is_for_kmod_alone)
{
	set_modprobe_conf("alias " PROBE_MODALIAS " off\n");
	ASSERT_EQ(0, RUN("plug", PROBE_DEVICE));
	EXPECT_EQ(manager == MDEV, module_loaded("miswired_probe"));
	clean_up();
}

BOTH(carriage_return_is_part_of_the_name)
{
	set_modprobe_conf("blacklist miswired_probe\r\n");
	ASSERT_EQ(0, RUN("plug", PROBE_DEVICE));
	EXPECT_TRUE(module_loaded("miswired_probe"));
	clean_up();
}

BOTH(dependencies_come_along)
{
	set_modprobe_conf("alias platform:stranger demo_consumer\n");
	ASSERT_EQ(0, RUN("plug", "lab-platform,name=stranger"));
	EXPECT_STREQ("demo_consumer", file_list("/sys/module/demo_provider/holders"));
	clean_up();
}

BOTH(softdep_tag_is_for_kmod_alone)
{
	ASSERT_EQ(0, RUN("modprobe", "demo_softdep"));
	EXPECT_LOG("demo_softdep: loaded\n");
	EXPECT_EQ(manager == UDEV, module_loaded("hello"));
	if (manager == UDEV) {
		EXPECT_LOG_ORDER("hello: Hello, world\n", "demo_softdep: loaded\n");
	}
	clean_up();
}

BOTH(softdep_line_is_for_kmod_alone)
{
	set_modprobe_conf("softdep miswired_probe post: hello\n");
	ASSERT_EQ(0, RUN("plug", PROBE_DEVICE));
	EXPECT_TRUE(module_loaded("miswired_probe"));
	EXPECT_EQ(manager == UDEV, module_loaded("hello"));
	clean_up();
}

BOTH(install_line_is_for_kmod_alone)
{
	set_modprobe_conf("install miswired_probe /bin/touch /tmp/installed\n");
	ASSERT_EQ(0, RUN("plug", PROBE_DEVICE));
	EXPECT_EQ(manager == UDEV, !unlink("/tmp/installed"));
	EXPECT_EQ(manager == MDEV, module_loaded("miswired_probe"));
	clean_up();
}

BOTH(vendor_folder_is_for_kmod_alone, .own_boot = true)
{
	ASSERT_RET(0, file_make_dir("/lib/modprobe.d"));
	ASSERT_RET(0, file_write("/lib/modprobe.d/vendor.conf", "blacklist miswired_probe\n"));
	set_modprobe_conf("");
	ASSERT_EQ(0, RUN("plug", PROBE_DEVICE));
	EXPECT_EQ(manager == MDEV, module_loaded("miswired_probe"));
	clean_up();
}

BOTH(busybox_stops_reading_at_a_dot)
{
	set_modprobe_conf("alias platform:chip.one hello\n");
	ASSERT_EQ(0, RUN("plug", "lab-platform,name=chip.two"));
	EXPECT_EQ(manager == MDEV, module_loaded("hello"));
	clean_up();
}

BOTH(busybox_runs_a_failing_init_twice)
{
	set_modprobe_conf("alias platform:stranger demo_unwind\n");
	ASSERT_EQ(0, RUN("plug", "lab-platform,name=stranger"));
	EXPECT_EQ(manager == MDEV ? 2 : 1, klog_count("the self-test failed"));
	clean_up();
}

CASES_MAIN
