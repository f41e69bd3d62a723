// SPDX-License-Identifier: GPL-2.0
/* The options of rare.config and bare.config. Without unloading, each case needs its own guest. */
#include "helper.h"
#include "loader.h"

PROGRAM_NEEDS(.sets = "fixtures", .leaves_modules = true);

CASE(nothing_can_be_unloaded, .config = "!MODULE_UNLOAD")
{
	LOAD(PROVIDER);
	EXPECT_LOADED(.fixture = CONSUMER, .module = CONSUMER, .log = "imports sum to 7\n");
	EXPECT_RET(-ENOSYS, module_unload(CONSUMER));
	EXPECT_ATTR("<ENOENT>", PROVIDER, "refcnt");
	EXPECT_STREQ("", file_list("/sys/module/" PROVIDER "/holders"));
	EXPECT_HAS(" - - Live ", module_line(PROVIDER));

	EXPECT_REFUSAL(-ENOEXEC, .fixture = "vermagic_longer", .log = "should be '");
	EXPECT_NO_LOG("mod_unload");
}

CASE(failed_init_is_still_removed, .config = "!MODULE_UNLOAD")
{
	EXPECT_REFUSAL(-EIO, .fixture = PLAIN, .params = "result=-5", .init_runs = true);
	EXPECT_GONE(PLAIN);
	EXPECT_LOADED(.fixture = PLAIN);
}

WATCHED(exit_code_goes_with_the_init_code, .config = "!MODULE_UNLOAD KALLSYMS")
{
	LOAD(PLAIN);
	ASSERT_EVENTUALLY(is_freed(PLAIN, ".exit.text"));
}

CASE(dyndbg_is_known_without_dynamic_debug, .config = "!DYNAMIC_DEBUG !DYNAMIC_DEBUG_CORE")
{
	EXPECT_LOADED(.fixture = PLAIN, .params = "dyndbg=+p",
		      .log = "dyndbg param is supported only");
	EXPECT_NO_LOG("unknown parameter");
}

CASE(missing_namespace_only_warns, .config = "MODULE_ALLOW_MISSING_NAMESPACE_IMPORTS")
{
	LOAD(PROVIDER);
	EXPECT_LOADED(.fixture = "namespace_absent", .module = CONSUMER,
		      .log = "imports sum to 7\n",
		      .also_log =
			      "(probe_export_ns) from namespace PROBE, but does not import it.");
}

CASE(crcs_cannot_be_done_without, .config = "MODVERSIONS !MODULE_FORCE_LOAD")
{
	EXPECT_REFUSAL(-ENOEXEC, .fixture = "versions_absent");
	EXPECT_REFUSAL(-ENOEXEC, .fixture = PLAIN, .flags = MODULE_INIT_IGNORE_MODVERSIONS);
	EXPECT_REFUSAL(-ENOEXEC, .fixture = "exports_without_crcs", .module = PROVIDER);
	EXPECT_REFUSAL(-ENOEXEC, .fixture = "gpl_exports_without_crcs", .module = PROVIDER);
	EXPECT_LOADED(.fixture = PLAIN);
}

WATCHED(duplicate_requests_are_merged, .config = "MODULE_DEBUG_AUTOLOAD_DUPS")
{
	helper_install();
	EXPECT_RET(256, watch_call(PROBE_REQUEST, 0, "fail").result);
	EXPECT_RET(256, watch_call(PROBE_REQUEST, 0, "fail").result);
	EXPECT_RET(0, watch_call(PROBE_REQUEST_NOWAIT, 0, "fail").result);
	EXPECT_EQ(1, klog_count("helper: "));
	EXPECT_EQ(2, klog_count("duplicate request for module fail\n"));

	EXPECT_RET(0, watch_call(PROBE_REQUEST, 0, "fai").result);
	EXPECT_EQ(2, klog_count("helper: "));
}

WATCHED(built_in_firmware_beats_a_file, .config = "EXTRA_FIRMWARE=Kconfig")
{
	ASSERT_RET(0, file_make_dir("/lib/firmware"));
	ASSERT_RET(0, file_write("/lib/firmware/Kconfig", "a file"));
	EXPECT_HAS("SPDX-License-Identifier", watch_call(PROBE_FIRMWARE, 0, "Kconfig").text);
}

CASES_MAIN
