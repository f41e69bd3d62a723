// SPDX-License-Identifier: GPL-2.0
/* What the kernel's command line and modules_disabled do to the loader. */
#include "loader.h"

LOADER_NEEDS("");

#define OPTIONS .boot = OPTIONS_BOOT
#define DISABLED_FILE "/proc/sys/kernel/modules_disabled"

static void check_blacklisted(struct __test_metadata *_metadata, const struct attempt *attempt)
{
	check_refusal(_metadata, attempt);
	EXPECT_LOG("Module %s is blacklisted", attempt->module);
	EXPECT_GONE(attempt->module);
	EXPECT_NO_LOG("version magic");
}

#define BLACKLIST_BARS(name, ...)                                                     \
	CASE(blacklist_bars_##name, OPTIONS)                                          \
	{                                                                             \
		check_blacklisted(_metadata, ATTEMPT(.result = -EPERM, __VA_ARGS__)); \
	}

BLACKLIST_BARS(the_first_entry, .fixture = "probe_first", .module = "probe_first")
BLACKLIST_BARS(a_middle_entry, .fixture = "probe_middle", .module = "probe_middle")
BLACKLIST_BARS(the_last_entry, .fixture = "probe_last", .module = "probe_last")
BLACKLIST_BARS(another_file_name, .fixture = "blacklisted_by_another_file_name",
	       .module = "probe_first")
BLACKLIST_BARS(a_module_without_name_tag, .fixture = "blacklisted_without_name_tag",
	       .module = "probe_first")
BLACKLIST_BARS(before_vermagic, .fixture = "blacklisted_with_other_flags", .module = "probe_first")

#define PASSES(name, module_name)                                            \
	CASE(name, OPTIONS)                                                  \
	{                                                                    \
		EXPECT_LOADS(.fixture = module_name, .module = module_name); \
	}

PASSES(blacklist_passes_a_shorter_name, "probe_firs")
PASSES(blacklist_passes_a_longer_name, "probe_first2")
PASSES(blacklist_tells_dash_from_underscore, "probe_dashed")
PASSES(modprobe_blacklist_is_for_modprobe, "probe_other")

CASE(blacklist_is_shown, OPTIONS)
{
	EXPECT_PARAM(BLACKLIST, "kernel", "module_blacklist");
}

CASE(command_line_parameters_are_for_modprobe, OPTIONS)
{
	EXPECT_LOADED(.fixture = PLAIN);
	EXPECT_PARAM("0", PLAIN, "word");
	UNLOAD(PLAIN);
}

CASE(modules_can_be_disabled_for_good, .leaves_modules = true)
{
	EXPECT_RET(-EINVAL, file_write(DISABLED_FILE, "0"));
	EXPECT_RET(-EINVAL, file_write(DISABLED_FILE, "2"));
	LOAD("probe_other");

	ASSERT_RET(0, file_write(DISABLED_FILE, "1"));
	EXPECT_RET(-EINVAL, file_write(DISABLED_FILE, "0"));
	EXPECT_REFUSAL(-EPERM, .fixture = PLAIN);
	EXPECT_REFUSAL(-EPERM, .fixture = PLAIN, .image = true);
	EXPECT_GONE(PLAIN);
	EXPECT_RET(-EPERM, module_unload("probe_other"));
	EXPECT_ATTR("live", "probe_other", "initstate");
}

/* The guest's link to the host must work without any module. */
CASE(nomodule_disables_modules, .boot = "nomodule", .config = "VIRTIO_PCI=y VIRTIO_CONSOLE=y")
{
	EXPECT_STREQ("1", file_text(DISABLED_FILE));
	EXPECT_REFUSAL(-EPERM, .fixture = PLAIN);
	EXPECT_REFUSAL(-EPERM, .fixture = PLAIN, .image = true);
	EXPECT_RET(-EPERM, module_unload(PLAIN));
}

CASES_MAIN
