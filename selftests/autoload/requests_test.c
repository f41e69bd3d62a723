// SPDX-License-Identifier: GPL-2.0
/* Tests the modules for which the kernel runs modprobe itself, without a uevent. */
#include <errno.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "autoload.h"

#define MISC_MAJOR 10
#define DEMO_NODE_MINOR 240

PROGRAM_NEEDS(AUTOLOAD_NEEDS);

BOTH(mount_loads_the_file_system)
{
	EXPECT_LACKS("demofs", file_text("/proc/filesystems"));
	ASSERT_EQ(0, mount("none", "/mnt", "demofs", 0, NULL));
	EXPECT_STREQ("1", module_attr("demo_fs", "refcnt"));
	ASSERT_EQ(0, umount("/mnt"));
	clean_up();
}

/* The kernel requests "fs-TYPE", so that a mount cannot load an arbitrary module. */
BOTH(mount_does_not_load_by_name)
{
	ASSERT_RET(-ENODEV, call_result(mount("none", "/mnt", "demo_fs", 0, NULL)));
	EXPECT_FALSE(module_loaded("demo_fs"));
}

BOTH(blacklist_stops_a_request)
{
	set_modprobe_conf("blacklist demo_fs\n");
	ASSERT_RET(-ENODEV, call_result(mount("none", "/mnt", "demofs", 0, NULL)));
	clean_up();
}

BOTH(open_loads_the_driver_of_a_node)
{
	ASSERT_EQ(0, mknod("/dev/by-hand", S_IFCHR | 0600, makedev(MISC_MAJOR, DEMO_NODE_MINOR)));
	EXPECT_FALSE(module_loaded("demo_node"));
	EXPECT_STREQ("Loaded on demand", file_text("/dev/by-hand"));
	EXPECT_TRUE(module_loaded("demo_node"));
	unlink("/dev/by-hand");
	clean_up();
}

BOTH(open_of_an_unclaimed_node_fails)
{
	ASSERT_EQ(0,
		  mknod("/dev/by-hand", S_IFCHR | 0600, makedev(MISC_MAJOR, DEMO_NODE_MINOR + 1)));
	EXPECT_STREQ("<ENODEV>", file_text("/dev/by-hand"));
	EXPECT_FALSE(module_loaded("demo_node"));
	unlink("/dev/by-hand");
}

BOTH(devname_makes_a_node_under_udev_alone, .own_boot = true)
{
	EXPECT_HAS("demo_node demo_node c10:240",
		   file_text(format("/lib/modules/%s/modules.devname", kernel_release())));
	EXPECT_STREQ(manager == UDEV ? "Loaded on demand" : "<ENOENT>",
		     file_text("/dev/demo_node"));
	clean_up();
}

BOTH(request_module_takes_an_alias)
{
	ASSERT_RET(0, module_load("demo_request", ""));
	EXPECT_LOG("modprobe demo-nickname returned 0\n");
	EXPECT_STREQ("0", module_attr("demo_info", "refcnt"));
	clean_up();
}

BOTH(request_for_nothing_gives_a_wait_status)
{
	ASSERT_RET(0, module_load("demo_request", "wanted=no-such-thing"));
	EXPECT_LOG("modprobe no-such-thing returned 256\n");
	clean_up();
}

CASES_MAIN
