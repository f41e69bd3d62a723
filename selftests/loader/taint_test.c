// SPDX-License-Identifier: GPL-2.0
/*
 * Tags, licences and taint. The kernel's own taint never clears, and its notices come once, so the
 * cases that look at those have a guest each.
 */
#include "loader.h"

LOADER_NEEDS("");

#define FRESH .own_boot = true
#define PROPRIETARY "POEN"
#define TRACKED .config = "MODULE_UNLOAD_TAINT_TRACKING DEBUG_FS"

#define TAINTS(name, letters, ...)                                \
	CASE(name, __VA_ARGS__)                                   \
	{                                                         \
		EXPECT_LOADS(.fixture = #name, .taint = letters); \
	}

TAINTS(in_tree, "E")
TAINTS(not_a_test, "OE")

LOADS(licence_gpl_v2)
LOADS(licence_gpl_and_more)
LOADS(licence_dual_bsd)
LOADS(licence_dual_mit)
LOADS(licence_dual_mpl)
LOADS(licence_gpl_first)
TAINTS(licence_proprietary, PROPRIETARY, .taints = "P")
TAINTS(licence_mit, PROPRIETARY, .taints = "P")
TAINTS(licence_spdx, PROPRIETARY, .taints = "P")
TAINTS(licence_lower_case, PROPRIETARY, .taints = "P")
TAINTS(licence_empty, PROPRIETARY, .taints = "P")
TAINTS(licence_absent, PROPRIETARY, .taints = "P")
TAINTS(licence_gpl_second, PROPRIETARY, .taints = "P")

LOADS(tag_keys_nearly_right)
TAINTS(tag_after_padding, "EN")
LOADS(tag_after_section_end)
LOADS(tag_after_padded_section_end)
LOADS(tags_for_tools)

CASE(staging_is_announced_every_time, .taints = "C")
{
	for (int i = 0; i < 2; i++)
		EXPECT_LOADS(.fixture = "staging", .taint = "COEN",
			     .log = PLAIN ": module is from the staging directory");
	EXPECT_HAS("C", kernel_taints());
}

CASE(letters_come_in_bit_order, .config = "MODULE_FORCE_LOAD", .taints = "PFC")
{
	EXPECT_LOADED(.fixture = "all_taints", .taint = "PFCOEN", .log = "staging");
	EXPECT_STREQ(taint_letters("(PFCOEN)"), proc_field(PLAIN, 6));
	UNLOAD(PLAIN);
}

REFUSED(livepatch, -ENOEXEC, PLAIN ": module is marked as livepatch module, but livepatch support",
	.config = "!LIVEPATCH")

CASE(livepatch_taints, .config = "LIVEPATCH", .taints = "K", FRESH)
{
	EXPECT_LOADS(.fixture = "livepatch", .taint = "OEKN",
		     .log = PLAIN ": tainting kernel with TAINT_LIVEPATCH");
	EXPECT_HAS("K", kernel_taints());
}

#define NAMED(name, letters)                                                       \
	CASE(named_##name, .taints = "P")                                          \
	{                                                                          \
		EXPECT_LOADS(.fixture = #name, .module = #name, .taint = letters); \
	}

NAMED(driverloader, PROPRIETARY)
NAMED(driverloader2, USUAL_TAINT)
NAMED(lve, PROPRIETARY)
NAMED(lve2, USUAL_TAINT)

/* Only the loader's letters: the machine may have earned others. */
static const char *loader_taints(void)
{
	char *letters = format("%s", kernel_taints()), *end = letters;

	for (const char *letter = letters; *letter; letter++)
		if (strchr("PFRUCOEKN", *letter))
			*end++ = *letter;
	*end = '\0';
	return letters;
}

CASE(each_notice_comes_with_the_first_taint, FRESH)
{
	if (fixture_exists("untainted")) {
		EXPECT_LOADS(.fixture = "untainted", .module = "probe_clean", .taint = "");
		EXPECT_NO_LOG("taint");
	}
	EXPECT_STREQ("", loader_taints());

	EXPECT_LOADS(.fixture = "in_tree", .taint = "E");
	EXPECT_EQ(!!kernel_config("MODULE_SIG"), klog_count(PLAIN ": module verification failed"));
	EXPECT_STREQ(taint_letters("E"), loader_taints());

	EXPECT_LOADS(.fixture = "not_a_test", .taint = "OE",
		     .log = PLAIN ": loading out-of-tree module taints kernel.");
	EXPECT_STREQ(taint_letters("OE"), loader_taints());

	EXPECT_LOADS(.fixture = PLAIN, .log = PLAIN ": loading test module taints kernel.");
	EXPECT_STREQ(taint_letters("OEN"), loader_taints());

	EXPECT_LOADS(.fixture = PLAIN);
	EXPECT_NO_LOG("taint");
}

CASE(licence_notice_comes_once, .taints = "P", FRESH)
{
	EXPECT_LOADS(.fixture = "licence_absent", .taint = PROPRIETARY,
		     .log = PLAIN ": module license 'unspecified' taints kernel.");
	EXPECT_EQ(kernel_since(EARLY_CHECKS), klog_count(PLAIN ": module license taints kernel."));
	EXPECT_STREQ(taint_letters(PROPRIETARY), loader_taints());

	EXPECT_LOADS(.fixture = "licence_mit", .taint = PROPRIETARY);
	EXPECT_NO_LOG("taint");
}

CASE(force_notice_comes_once, .config = "MODULE_FORCE_LOAD", .taints = "F", FRESH)
{
	EXPECT_LOADS(.fixture = "vermagic_absent", .taint = "FOEN",
		     .log = PLAIN ": bad vermagic: kernel tainted.");
	EXPECT_STREQ(taint_letters("FOEN"), loader_taints());

	EXPECT_LOADS(.fixture = "vermagic_absent", .taint = "FOEN");
	EXPECT_NO_LOG("taint");
}

/* It must keep the use of GPL-only symbols, so the module itself is spared. */
CASE(ndiswrapper_taints_the_kernel_alone, .taints = "P", FRESH)
{
	EXPECT_LOADS(.fixture = "ndiswrapper2", .module = "ndiswrapper2");
	EXPECT_LACKS("P", loader_taints());

	EXPECT_LOADS(.fixture = "ndiswrapper_imports_gpl", .module = "ndiswrapper",
		     .log = "ndiswrapper: module license taints kernel.");
	EXPECT_HAS("P", loader_taints());
}

CASE(only_late_refusals_taint, .config = "STRICT_MODULE_RWX", .taints = "PC", FRESH)
{
	const bool spared = kernel_since(EARLY_CHECKS);

	EXPECT_REFUSAL(-ENOEXEC, .fixture = "vermagic_longer");
	EXPECT_STREQ("", loader_taints());
	EXPECT_REFUSAL(-ENOEXEC, .fixture = "writable_code");
	EXPECT_STREQ(spared ? "" : "ON", loader_taints());
	EXPECT_REFUSAL(-ENOENT, .fixture = "imports_absent");
	EXPECT_STREQ(taint_letters("OEN"), loader_taints());

	LOAD(PLAIN);
	EXPECT_REFUSAL(-EEXIST, .fixture = "staging");
	EXPECT_STREQ(taint_letters(spared ? "OEN" : "COEN"), loader_taints());
	UNLOAD(PLAIN);

	EXPECT_REFUSAL(-EIO, .fixture = "licence_mit", .params = "result=-5", .init_runs = true,
		       .log = PLAIN ": module license 'MIT' taints kernel.");
	EXPECT_HAS("P", loader_taints());
}

/* With a newline in front, so that whole lines can be sought. */
static const char *unloaded_tainted(void)
{
	return format("\n%s\n", file_text(DEBUGFS_MODULES "/unloaded_tainted"));
}

CASE(unloads_are_counted_by_name, TRACKED, FRESH)
{
	LOAD(PLAIN);
	EXPECT_LACKS(PLAIN, unloaded_tainted());
	UNLOAD(PLAIN);
	EXPECT_HAS(taint_letters("\n" PLAIN " (OEN) 1\n"), unloaded_tainted());

	EXPECT_LOADS(.fixture = "probe_plain2", .module = "probe_plain2");
	EXPECT_LOADS(.fixture = PLAIN);
	EXPECT_HAS(taint_letters("\n" PLAIN " (OEN) 2\n"), unloaded_tainted());
	EXPECT_HAS(taint_letters("\nprobe_plain2 (OEN) 1\n"), unloaded_tainted());
	EXPECT_EQ(0444, file_mode(DEBUGFS_MODULES "/unloaded_tainted"));
}

CASE(untainted_unloads_are_not_recorded, TRACKED)
{
	SKIP_WITHOUT_KEY();
	EXPECT_LOADED(.fixture = "untainted", .module = "probe_clean", .taint = "");
	EXPECT_STREQ("", proc_field("probe_clean", 6));
	UNLOAD("probe_clean");
	EXPECT_LACKS("probe_clean", unloaded_tainted());
}

CASE(other_taints_get_their_own_record, TRACKED, .taints = "C")
{
	SKIP_WITHOUT_KEY();
	EXPECT_LOADS(.fixture = "probe_other", .module = "probe_other");
	EXPECT_LOADS(.fixture = "staging_alone", .module = "probe_other", .taint = "C",
		     .log = "staging");
	EXPECT_HAS("\nprobe_other (C) ", unloaded_tainted());
}

CASE(further_taints_are_recorded, TRACKED, .taints = "P", BUG_TAINT_RECORDS_MERGE, FRESH)
{
	EXPECT_LOADS(.fixture = PLAIN);
	EXPECT_LOADS(.fixture = "licence_mit", .taint = PROPRIETARY);
	EXPECT_HAS("\n" PLAIN " (P", unloaded_tainted());
}

CASES_MAIN
