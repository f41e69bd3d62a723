// SPDX-License-Identifier: GPL-2.0
/* Tests which uevents the kernel sends for devices and modules, and in which order. */
#include <errno.h>

#include "autoload.h"

#define PLUG_PROBE "plug " PROBE_DEVICE

PROGRAM_NEEDS(AUTOLOAD_NEEDS);

static const char *probe_device(void)
{
	const char *device = device_find("platform", PROBE_MODALIAS);

	if (!device)
		case_broken("the lab board made no device");
	return device;
}

static const char *devpath(const char *device)
{
	return device + strlen("/sys");
}

CASE(modalias_file_and_variable_agree, .userspace = "mdev")
{
	ASSERT_EQ(0, run_logged(PLUG_PROBE));
	EXPECT_STREQ(PROBE_MODALIAS, file_text(format("%s/modalias", probe_device())));
	EXPECT_HAS(" MODALIAS=platform:miswired-probe ", uevent("add", devpath(probe_device())));
	clean_up();
}

/* The kernel sends the module's uevent after init has returned, so that uevent comes last. */
BOTH(add_then_bind_then_module)
{
	const char *path;

	ASSERT_EQ(0, run_logged("modprobe lab_board"));
	klog_mark();
	ASSERT_EQ(0, run_logged(PLUG_PROBE));
	path = devpath(probe_device());
	EXPECT_STREQ(format("add@%s\nbind@%s\nadd@/bus/platform/drivers/miswired_probe\n"
			    "add@/module/miswired_probe\n",
			    path, path),
		     uevents());
	EXPECT_HAS(" DRIVER=miswired_probe ", uevent("bind", path));
	EXPECT_HAS(" SUBSYSTEM=module ", uevent("add", "/module/miswired_probe"));
	clean_up();
}

CASE(unplug_unbinds_and_leaves_the_module, .userspace = "mdev")
{
	const char *path;

	ASSERT_EQ(0, run_logged(PLUG_PROBE));
	path = devpath(probe_device());
	klog_mark();
	ASSERT_EQ(0, run_logged("unplug lab-platform"));
	EXPECT_STREQ(format("unbind@%s\nremove@%s\n", path, path), uevents());
	EXPECT_TRUE(module_loaded("miswired_probe"));
	clean_up();
}

CASE(unload_is_announced_once, .userspace = "mdev")
{
	ASSERT_EQ(0, run_logged("modprobe hello && rmmod hello"));
	EXPECT_STREQ("add@/module/hello\nremove@/module/hello\n", uevents());
}

CASE(failed_init_is_not_announced, .userspace = "udev")
{
	EXPECT_NE(0, run_logged("modprobe miswired_probe init_error=5"));
	ASSERT_EQ(0, run_logged("modprobe hello"));
	EXPECT_STREQ("add@/module/hello\n", uevents());
	clean_up();
}

CASE(replayed_event_is_marked, .userspace = "mdev")
{
	const char *path;

	ASSERT_EQ(0, run_logged(PLUG_PROBE));
	path = devpath(probe_device());
	EXPECT_LACKS("SYNTH_UUID", uevent("add", path));
	klog_mark();
	ASSERT_EQ(0, run_logged(format("echo add >/sys%s/uevent", path)));
	EXPECT_HAS(" SYNTH_UUID=0 ", uevent("add", path));
	EXPECT_HAS(" MODALIAS=platform:miswired-probe ", uevent("add", path));
	clean_up();
}

CASE(module_events_can_be_replayed, .userspace = "mdev")
{
	ASSERT_RET(0, module_load("hello", ""));
	ASSERT_EQ(0, run_logged("cd /sys/module/hello && echo add >uevent && echo change >uevent"));
	EXPECT_STREQ("add@/module/hello\nchange@/module/hello\n", uevents());
	EXPECT_RET(-EINVAL, file_write("/sys/module/hello/uevent", "nonsense"));
	EXPECT_LOG("synth uevent: /module/hello: unknown uevent action string");
	clean_up();
}

CASES_MAIN
