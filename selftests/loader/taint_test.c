// SPDX-License-Identifier: GPL-2.0
/*
 * Tags, licences and taint. The kernel never clears its own taint, and logs each notice only once,
 * so each case that checks those runs in a guest of its own.
 */
#include "loader.h"

LOADER_NEEDS("");

#define FRESH .own_boot = true
#define PROPRIETARY "POEN"
#define TRACKED .config = "MODULE_UNLOAD_TAINT_TRACKING DEBUG_FS"

/* The fixture @name must load, and get the taint @letters. */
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
TAINTS(licence_proprietary, PROPRIETARY, TAINTING)
TAINTS(licence_mit, PROPRIETARY, TAINTING)
TAINTS(licence_spdx, PROPRIETARY, TAINTING)
TAINTS(licence_lower_case, PROPRIETARY, TAINTING)
TAINTS(licence_empty, PROPRIETARY, TAINTING)
TAINTS(licence_absent, PROPRIETARY, TAINTING)
TAINTS(licence_gpl_second, PROPRIETARY, TAINTING)

LOADS(tag_keys_nearly_right)
TAINTS(tag_after_padding, "EN")
LOADS(tag_after_section_end)
LOADS(tag_after_padded_section_end)
LOADS(tags_for_tools)

CASE(staging_is_announced_every_time, TAINTING)
{
	for (int i = 0; i < 2; i++)
		EXPECT_LOADS(.fixture = "staging", .taint = "COEN",
			     .log = PLAIN ": module is from the staging directory");
	EXPECT_HAS("C", kernel_taints());
}

CASE(letters_come_in_bit_order, .config = "MODULE_FORCE_LOAD", TAINTING)
{
	EXPECT_LOADED(.fixture = "all_taints", .taint = "PFCOEN", .log = "staging");
	EXPECT_STREQ(taint_letters("(PFCOEN)"), proc_field(PLAIN, 6));
	UNLOAD(PLAIN);
}

CASE(livepatch_needs_its_option, .config = "!LIVEPATCH")
{
	EXPECT_REFUSED(-ENOEXEC, .fixture = "livepatch",
		       .log = PLAIN
		       ": module is marked as livepatch module, but livepatch support is disabled");
}

CASE(livepatch_taints, .config = "LIVEPATCH", .taints = "K", FRESH)
{
	EXPECT_LOADS(.fixture = "livepatch", .taint = "OEKN",
		     .log = PLAIN ": tainting kernel with TAINT_LIVEPATCH");
	EXPECT_HAS("K", kernel_taints());
}

/* The kernel taints some modules by name. The module called @name must get the taint @letters. */
#define NAMED(name, letters)                                                       \
	CASE(named_##name, TAINTING)                                               \
	{                                                                          \
		EXPECT_LOADS(.fixture = #name, .module = #name, .taint = letters); \
	}

NAMED(driverloader, PROPRIETARY)
NAMED(driverloader2, USUAL_TAINT)
NAMED(lve, PROPRIETARY)
NAMED(lve2, USUAL_TAINT)

/* Returns only the taints that the loader can add, because the machine may have others. */
static const char *loader_taints(void)
{
	char *letters = format("%s", kernel_taints()), *end = letters;

	for (const char *letter = letters; *letter; letter++)
		if (strchr("PFRUCOEKN", *letter))
			*end++ = *letter;
	*end = '\0';
	return letters;
}

static void check_usual_notices(struct __test_metadata *_metadata)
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

static void check_licence_notice(struct __test_metadata *_metadata)
{
	EXPECT_LOADS(.fixture = "licence_absent", .taint = PROPRIETARY,
		     .log = PLAIN ": module license 'unspecified' taints kernel.");
	EXPECT_EQ(kernel_since(LINUX_WITH_EARLY_CHECKS),
		  klog_count(PLAIN ": module license taints kernel."));
	EXPECT_STREQ(taint_letters(PROPRIETARY), loader_taints());

	EXPECT_LOADS(.fixture = "licence_mit", .taint = PROPRIETARY);
	EXPECT_NO_LOG("taint");
}

static void check_force_notice(struct __test_metadata *_metadata)
{
	EXPECT_LOADS(.fixture = "vermagic_absent", .taint = "FOEN",
		     .log = PLAIN ": bad vermagic: kernel tainted.");
	EXPECT_STREQ(taint_letters("PFOEN"), loader_taints());

	EXPECT_LOADS(.fixture = "vermagic_absent", .taint = "FOEN");
	EXPECT_NO_LOG("taint");
}

CASE(each_notice_comes_with_the_first_taint, TAINTING, FRESH)
{
	check_usual_notices(_metadata);
	check_licence_notice(_metadata);
	if (kernel_config("MODULE_FORCE_LOAD"))
		check_force_notice(_metadata);
}

/* ndiswrapper must still be able to use GPL-only symbols, so the module itself is not tainted. */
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
	const bool spared = kernel_since(LINUX_WITH_EARLY_CHECKS);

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

/* Counts how often a module has been unloaded with these taints, including by earlier cases. */
static long unloads(const char *module, const char *letters)
{
	const char *records = file_read(DEBUGFS_MODULES "/unloaded_tainted", NULL);
	const char *start = format("\n%s (%s) ", module, taint_letters(letters));
	const char *record;

	if (!records)
		case_broken("cannot read " DEBUGFS_MODULES "/unloaded_tainted: %m");
	record = strstr(format("\n%s", records), start);
	return record ? strtol(record + strlen(start), NULL, 10) : 0;
}

CASE(unloads_are_counted_by_name, TRACKED)
{
	const long first = unloads("lve2", USUAL_TAINT),
		   second = unloads("driverloader2", USUAL_TAINT);

	LOAD("lve2");
	EXPECT_EQ(first, unloads("lve2", USUAL_TAINT));
	UNLOAD("lve2");
	EXPECT_EQ(first + 1, unloads("lve2", USUAL_TAINT));

	EXPECT_LOADS(.fixture = "driverloader2", .module = "driverloader2");
	EXPECT_LOADS(.fixture = "lve2", .module = "lve2");
	EXPECT_EQ(first + 2, unloads("lve2", USUAL_TAINT));
	EXPECT_EQ(second + 1, unloads("driverloader2", USUAL_TAINT));
	EXPECT_EQ(0444, file_mode(DEBUGFS_MODULES "/unloaded_tainted"));
}

CASE(untainted_unloads_are_not_recorded, TRACKED)
{
	if (!HAVE_KEY())
		return;
	EXPECT_LOADED(.fixture = "untainted", .module = "probe_clean", .taint = "");
	EXPECT_STREQ("", proc_field("probe_clean", 6));
	UNLOAD("probe_clean");
	EXPECT_EQ(0, unloads("probe_clean", ""));
}

CASE(other_taints_get_their_own_record, TRACKED, TAINTING)
{
	if (!HAVE_KEY())
		return;
	EXPECT_LOADS(.fixture = "probe_other", .module = "probe_other");
	EXPECT_LOADS(.fixture = "staging_alone", .module = "probe_other", .taint = "C",
		     .log = "staging");
	EXPECT_LT(0, unloads("probe_other", "C"));
}

CASE(further_taints_are_recorded, TRACKED, TAINTING, BUG_TAINT_RECORDS_MERGE)
{
	EXPECT_LOADS(.fixture = "probe_other", .module = "probe_other");
	EXPECT_LOADS(.fixture = "proprietary_other", .module = "probe_other", .taint = PROPRIETARY);
	EXPECT_LT(0, unloads("probe_other", PROPRIETARY));
}

CASES_MAIN
