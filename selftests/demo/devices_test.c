// SPDX-License-Identifier: GPL-2.0
/* The demo modules that drive a device. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

#include "selftests/lib/case.h"

#define WIDGET "/sys/bus/platform/devices/demo-widget"
#define WIDGET_DRIVER "/sys/bus/platform/drivers/demo_platform"

PROGRAM_NEEDS(.sets = "demo", .config = "MODULE_UNLOAD");

CASE(firmware_is_read, .guest_only = true, .config = "FW_LOADER=y")
{
	ASSERT_RET(0, module_load("demo_firmware", ""));
	EXPECT_LOG("modlab/greeting.txt has 32 bytes: Greetings from a firmware file.\n");
	ASSERT_RET(0, module_unload("demo_firmware"));
}

CASE(firmware_missing_fails_init, .config = "FW_LOADER=y !FW_LOADER_USER_HELPER_FALLBACK")
{
	ASSERT_RET(-ENOENT, module_load("demo_firmware", "file=missing.bin"));
	EXPECT_LOG("Direct firmware load for missing.bin failed with error -2");
	EXPECT_FALSE(file_exists("/sys/devices/demo_firmware"));
}

CASE(firmware_needs_no_tag, .guest_only = true, .config = "FW_LOADER=y")
{
	ASSERT_RET(0, file_write("/lib/firmware/untagged.bin", "no newline"));
	ASSERT_RET(0, module_load("demo_firmware", "file=untagged.bin"));
	EXPECT_LOG("untagged.bin has 10 bytes: no newline\n");
	ASSERT_RET(0, module_unload("demo_firmware"));
	unlink("/lib/firmware/untagged.bin");
}

CASE(misc_node_comes_and_goes)
{
	ASSERT_RET(0, module_load("demo_misc", ""));
	EXPECT_EQ(0444, file_mode("/dev/demo_misc"));
	EXPECT_STREQ("Hello from /dev/demo_misc", file_text("/dev/demo_misc"));
	ASSERT_RET(0, module_unload("demo_misc"));
	EXPECT_FALSE(file_exists("/dev/demo_misc"));
}

CASE(misc_open_file_pins_the_module)
{
	int fd;

	ASSERT_RET(0, module_load("demo_misc", ""));
	fd = open("/dev/demo_misc", O_RDONLY);
	ASSERT_LE(0, fd);
	EXPECT_STREQ("1", module_attr("demo_misc", "refcnt"));
	EXPECT_RET(-EAGAIN, module_unload("demo_misc"));

	close(fd);
	ASSERT_RET(0, module_unload("demo_misc"));
}

CASE(platform_binds_its_device)
{
	ASSERT_RET(0, module_load("demo_platform", ""));
	EXPECT_LOG("demo_platform demo-widget: bound\n");
	EXPECT_STREQ("demo_platform", file_link_name(WIDGET "/driver"));
	EXPECT_STREQ("platform:demo-widget", file_text(WIDGET "/modalias"));
	EXPECT_STREQ("platform:demo_platform", file_list("/sys/module/demo_platform/drivers"));

	ASSERT_RET(0, module_unload("demo_platform"));
	EXPECT_LOG("demo_platform demo-widget: unbound\n");
	EXPECT_FALSE(file_exists(WIDGET));
}

CASE(platform_rebinds)
{
	ASSERT_RET(0, module_load("demo_platform", ""));
	klog_mark();
	EXPECT_RET(0, file_write(WIDGET_DRIVER "/unbind", "demo-widget"));
	EXPECT_LOG(": unbound\n");
	EXPECT_FALSE(file_exists(WIDGET "/driver"));

	EXPECT_RET(0, file_write(WIDGET_DRIVER "/bind", "demo-widget"));
	EXPECT_LOG(": bound\n");
	ASSERT_RET(0, module_unload("demo_platform"));
}

CASE(edu_loads_without_a_device, .config = "PCI")
{
	ASSERT_RET(0, module_load("demo_edu", ""));
	EXPECT_STREQ("demo_edu", file_link_name("/sys/bus/pci/drivers/demo_edu/module"));
	EXPECT_NO_LOG("is alive");
	ASSERT_RET(0, module_unload("demo_edu"));
}

#define NEEDS_TWO_EDUS .config = "PCI", .devices = "edu edu"

static char **factorial_files(struct __test_metadata *_metadata)
{
	glob_t found;

	ASSERT_EQ(0, glob("/sys/bus/pci/drivers/demo_edu/*:*/factorial", 0, NULL, &found));
	ASSERT_EQ(2, found.gl_pathc);
	return found.gl_pathv;
}

CASE(edu_devices_compute_apart, NEEDS_TWO_EDUS)
{
	char **factorial;

	ASSERT_RET(0, module_load("demo_edu", ""));
	EXPECT_EQ(2, klog_count("edu version 1.0 is alive\n"));
	factorial = factorial_files(_metadata);
	EXPECT_RET(0, file_write(factorial[0], "5\n"));
	EXPECT_RET(0, file_write(factorial[1], "12\n"));
	EXPECT_STREQ("120", file_text(factorial[0]));
	EXPECT_STREQ("479001600", file_text(factorial[1]));

	ASSERT_RET(0, module_unload("demo_edu"));
	EXPECT_FALSE(file_exists(factorial[0]));
}

CASE(edu_refuses_what_would_overflow, NEEDS_TWO_EDUS)
{
	const char *factorial;

	ASSERT_RET(0, module_load("demo_edu", ""));
	factorial = factorial_files(_metadata)[0];
	EXPECT_RET(0, file_write(factorial, "0"));
	EXPECT_RET(-ERANGE, file_write(factorial, "13"));
	EXPECT_RET(-EINVAL, file_write(factorial, "-1"));
	EXPECT_STREQ("1", file_text(factorial));
	ASSERT_RET(0, module_unload("demo_edu"));
}

CASES_MAIN
