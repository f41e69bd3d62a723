// SPDX-License-Identifier: GPL-2.0
/* What the kernel's command line and modules_disabled do to the loader. */
#include "loader.h"

LOADER_NEEDS("");

#define OPTIONS .boot = OPTIONS_BOOT
#define DISABLED_FILE "/proc/sys/kernel/modules_disabled"

#define BARRED(name, file, module_name)                                         \
	CASE(blacklist_bars_##name, OPTIONS)                                    \
	{                                                                       \
		EXPECT_REFUSAL(-EPERM, .fixture = file, .module = module_name,  \
			       .log = "Module " module_name " is blacklisted"); \
		EXPECT_GONE(module_name);                                       \
		EXPECT_NO_LOG("version magic");                                 \
	}

BARRED(the_first_entry, "probe_first", "probe_first")
BARRED(a_middle_entry, "probe_middle", "probe_middle")
BARRED(the_last_entry, "probe_last", "probe_last")
BARRED(another_file_name, "blacklisted_by_another_file_name", "probe_first")
BARRED(a_module_without_name_tag, "blacklisted_without_name_tag", "probe_first")
BARRED(before_vermagic, "blacklisted_with_other_flags", "probe_first")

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

/* The guest must reach the host without any. */
CASE(nomodule_disables_modules, .boot = "nomodule", .config = "VIRTIO_PCI=y VIRTIO_CONSOLE=y")
{
	EXPECT_STREQ("1", file_text(DISABLED_FILE));
	EXPECT_REFUSAL(-EPERM, .fixture = PLAIN);
	EXPECT_REFUSAL(-EPERM, .fixture = PLAIN, .image = true);
	EXPECT_RET(-EPERM, module_unload(PLAIN));
}

CASES_MAIN
