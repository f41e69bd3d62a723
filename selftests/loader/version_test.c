// SPDX-License-Identifier: GPL-2.0
/* Version magic, symbol CRCs, and the flags that override them. */
#include "imports.h"

LOADER_NEEDS("");

#define WRONG_MAGIC PLAIN ": version magic '"
#define DISAGREES ": disagrees about version of symbol "

#define CRCS .config = "MODVERSIONS"
#define FORCIBLE(options) .config = "MODULE_FORCE_LOAD " options, TAINTING
#define UNFORCIBLE .config = "!MODULE_FORCE_LOAD"
#define FORCED "FOEN"

REFUSED(vermagic_longer, -ENOEXEC, "other' should be '")
REFUSED(vermagic_shorter, -ENOEXEC, WRONG_MAGIC)
REFUSED(vermagic_second_word, -ENOEXEC, WRONG_MAGIC)
REFUSED(vermagic_empty, -ENOEXEC, WRONG_MAGIC "' should be '")
REFUSED(vermagic_without_name_tag, -ENOEXEC, WRONG_MAGIC)

CASE(release_must_match_without_crcs, .config = "!MODVERSIONS")
{
	EXPECT_REFUSED(-ENOEXEC, .fixture = "vermagic_release",
		       .log = format(WRONG_MAGIC "%s+ ", kernel_release()),
		       .also_log = format("should be '%s ", kernel_release()));
}

LOADS(vermagic_release, CRCS)
LOADS(vermagic_release_shorter, CRCS)

CASE(missing_vermagic_needs_no_flag, FORCIBLE(""))
{
	EXPECT_LOADS(.fixture = "vermagic_absent", .taint = FORCED);
}

CASE(flag_overrides_vermagic, FORCIBLE(""))
{
	EXPECT_LOADS(.fixture = "vermagic_longer", .flags = MODULE_INIT_IGNORE_VERMAGIC,
		     .taint = FORCED);
}

CASE(flag_taints_though_vermagic_is_right, FORCIBLE(""))
{
	EXPECT_LOADS(.fixture = PLAIN, .flags = MODULE_INIT_IGNORE_VERMAGIC, .taint = FORCED);
}

CASE(module_without_tags_is_forced_and_proprietary, FORCIBLE(""))
{
	EXPECT_LOADS(.fixture = "no_modinfo", .taint = "PFOE", .log = PLAIN ": init");
}

REFUSED(vermagic_absent, -ENOEXEC, ANY_LOG, UNFORCIBLE)
REFUSED(no_modinfo, -ENOEXEC, ANY_LOG, UNFORCIBLE)

CASE(vermagic_flag_needs_forced_loading, UNFORCIBLE)
{
	EXPECT_REFUSED(-ENOEXEC, .fixture = PLAIN, .flags = MODULE_INIT_IGNORE_VERMAGIC);
}

CASE(crc_flag_does_not_override_vermagic, FORCIBLE(""))
{
	EXPECT_REFUSED(-ENOEXEC, .fixture = "vermagic_longer", .log = WRONG_MAGIC,
		       .flags = MODULE_INIT_IGNORE_MODVERSIONS);
}

CASE(vermagic_flag_does_not_override_crcs, FORCIBLE("MODVERSIONS"))
{
	EXPECT_REFUSED(-EINVAL, .fixture = "crc_lowest_bit", .log = DISAGREES,
		       .flags = MODULE_INIT_IGNORE_VERMAGIC);
}

CASE(crc_flag_is_idle_without_crcs, .config = "!MODVERSIONS")
{
	EXPECT_LOADS(.fixture = PLAIN, .flags = MODULE_INIT_IGNORE_MODVERSIONS);
}

REFUSED(layout_crc_wrong, -ENOEXEC, PLAIN DISAGREES "module_layout", CRCS)

CASE(layout_crc_comes_before_vermagic, CRCS)
{
	EXPECT_REFUSAL(-ENOEXEC, .fixture = "layout_crc_and_vermagic_wrong", .log = DISAGREES);
	EXPECT_NO_LOG(WRONG_MAGIC);
	EXPECT_NO_TRACE(PLAIN);
}

CASE(crc_lowest_bit, CRCS)
{
	EXPECT_REFUSED(-EINVAL, .fixture = "crc_lowest_bit", .log = PLAIN DISAGREES "_printk",
		       .also_log = PLAIN ": Unknown symbol _printk (err -22)");
}

REFUSED(crc_highest_bit, -EINVAL, DISAGREES "_printk", CRCS)
REFUSED(crc_of_first_entry, -EINVAL, DISAGREES, CRCS)
REFUSED(crc_of_last_entry, -EINVAL, DISAGREES "_printk", CRCS)
LOADS(crc_after_similar_names, CRCS)
LOADS(crc_of_unused_symbol, CRCS)

/* Debian refuses an import without a CRC, and upstream accepts it. Only Debian has this file. */
static bool is_debian(void)
{
	return file_exists("/proc/sys/kernel/unprivileged_userns_clone");
}

/* The extended tables may lack a symbol on Debian's kernels too. */
static bool every_import_needs_a_crc(void)
{
	return is_debian() && !kernel_config("EXTENDED_MODVERSIONS");
}

/* The fixture @name has no CRC for @symbol. A kernel that demands one refuses it with @error. */
#define UNLISTED(name, error, symbol)                                                   \
	CASE(name, .config = "MODVERSIONS USER_NS")                                     \
	{                                                                               \
		if (every_import_needs_a_crc())                                         \
			EXPECT_REFUSED(error, .fixture = #name,                         \
				       .log = PLAIN ": no symbol version for " symbol); \
		else                                                                    \
			EXPECT_LOADS(.fixture = #name, .log = PLAIN ": init");          \
	}

UNLISTED(crc_absent, -EINVAL, "_printk")
UNLISTED(layout_crc_absent, -ENOEXEC, "module_layout")

CASE(missing_crcs_need_no_flag, FORCIBLE("MODVERSIONS"))
{
	EXPECT_LOADS(.fixture = "versions_absent", .taint = FORCED);
}

CASE(flag_overrides_crcs, FORCIBLE("MODVERSIONS"))
{
	EXPECT_LOADS(.fixture = "crc_lowest_bit", .flags = MODULE_INIT_IGNORE_MODVERSIONS,
		     .taint = FORCED);
	EXPECT_LOADS(.fixture = "layout_crc_wrong", .flags = MODULE_INIT_IGNORE_MODVERSIONS,
		     .taint = FORCED);
}

CASE(both_flags_override_both, FORCIBLE("MODVERSIONS"))
{
	EXPECT_LOADS(.fixture = "layout_crc_and_vermagic_wrong", .taint = FORCED,
		     .flags = MODULE_INIT_IGNORE_MODVERSIONS | MODULE_INIT_IGNORE_VERMAGIC);
}

REFUSED(versions_absent_other_release, -ENOEXEC, WRONG_MAGIC, FORCIBLE("MODVERSIONS"))

CASE(release_must_match_when_crcs_are_ignored, FORCIBLE("MODVERSIONS"))
{
	EXPECT_REFUSED(-ENOEXEC, .fixture = "vermagic_release", .log = WRONG_MAGIC,
		       .flags = MODULE_INIT_IGNORE_MODVERSIONS);
}

#define EXPORT_DISAGREES(name, symbol)                                        \
	CASE(name, CRCS)                                                      \
	{                                                                     \
		LOAD(PROVIDER);                                               \
		EXPECT_REFUSED(-EINVAL, .fixture = #name, .module = CONSUMER, \
			       .log = CONSUMER DISAGREES symbol);             \
		UNLOAD(PROVIDER);                                             \
	}

EXPORT_DISAGREES(plain_export_crc_wrong, "probe_export_plain")
EXPORT_DISAGREES(gpl_export_crc_wrong, "probe_export_gpl")
EXPORT_DISAGREES(weak_with_wrong_crc, "probe_export_plain")

/* If the provider has no CRCs, the kernel accepts any CRC in the fixture @importer. */
#define EXPORTS_FORCED(name, importer)                                                            \
	CASE(name, FORCIBLE("MODVERSIONS"))                                                       \
	{                                                                                         \
		EXPECT_LOADED(.fixture = #name, .module = PROVIDER, .taint = FORCED);             \
		EXPECT_LOADS(.fixture = importer, .module = CONSUMER, .log = "imports sum to 7"); \
		UNLOAD(PROVIDER);                                                                 \
	}

EXPORTS_FORCED(exports_without_crcs, "plain_export_crc_wrong")
EXPORTS_FORCED(gpl_exports_without_crcs, "gpl_export_crc_wrong")

/* The loader reads the extended tables even if its own build makes none. */
#define EXTENDED .since = LINUX_WITH_EXTENDED_VERSIONS
#define UNPAIRED "extended version crc+name presence does not match"
#define TOO_FEW_NAMES "more extended version crcs than names"

LOADS(extended_crcs_alone, CRCS, EXTENDED)
LOADS(extended_crc_overrules_basic, CRCS, EXTENDED)
LOADS(extended_names_to_spare, EXTENDED)
REFUSED(extended_crc_wrong, -EINVAL, PLAIN DISAGREES "_printk", CRCS, EXTENDED)
REFUSED(extended_layout_crc_wrong, -ENOEXEC, PLAIN DISAGREES "module_layout", CRCS, EXTENDED)
REFUSED(extended_crcs_without_names, -ENOEXEC, UNPAIRED, EXTENDED)
REFUSED(extended_names_without_crcs, -ENOEXEC, UNPAIRED, EXTENDED)
REFUSED(extended_names_too_few, -ENOEXEC, TOO_FEW_NAMES, EXTENDED)
REFUSED(extended_name_unterminated, -ENOEXEC, TOO_FEW_NAMES, EXTENDED)

/* Only the basic table, __versions, lets a module load on another release. */
REFUSED(extended_crcs_alone_other_release, -ENOEXEC, WRONG_MAGIC, CRCS, EXTENDED)

CASE(extended_crc_absent_warns_once, CRCS, EXTENDED, .own_boot = true)
{
	EXPECT_LOADS(.fixture = "extended_crc_absent",
		     .log = PLAIN ": no extended symbol version for _printk\n");
	EXPECT_LOADS(.fixture = "extended_crc_absent");
}

CASE(flag_overrides_extended_crcs, FORCIBLE("MODVERSIONS"), EXTENDED)
{
	EXPECT_LOADS(.fixture = "extended_crc_wrong", .flags = MODULE_INIT_IGNORE_MODVERSIONS,
		     .taint = FORCED);
	EXPECT_LOADS(.fixture = "extended_names_too_few", .flags = MODULE_INIT_IGNORE_MODVERSIONS,
		     .taint = FORCED);
}

CASE(extended_tables_are_not_kept, .config = "KALLSYMS", EXTENDED)
{
	LOAD("extended_names_to_spare");
	EXPECT_HAS(".exit.text", file_list("/sys/module/" PLAIN "/sections"));
	EXPECT_LACKS("__version_ext", file_list("/sys/module/" PLAIN "/sections"));
	UNLOAD(PLAIN);
}

CASE(extended_tables_were_ordinary_data, .before = LINUX_WITH_EXTENDED_VERSIONS, CRCS)
{
	EXPECT_LOADS(.fixture = "extended_crc_wrong");
	EXPECT_LOADS(.fixture = "extended_names_too_few");
}

RESOLVES(long_name, WITH(.provider = "provider_of_long_name", .sum = ALL_EXPORTS), CRCS, EXTENDED)
UNRESOLVED(long_name_crc_wrong,
	   WITH(.provider = "provider_of_long_name", .result = -EINVAL,
		.log = DISAGREES
		"probe_export_plain_with_a_name_that_only_the_extended_tables_can_hold\n"),
	   CRCS, EXTENDED)

/* The warning is given only while retpolines are in use, which the CPU decides. */
CASE(retpoline_tag_absent, .config = "RETPOLINE|MITIGATION_RETPOLINE", .own_boot = true)
{
	const char *const status = "/sys/devices/system/cpu/vulnerabilities/spectre_v2";

	if (!strcasestr(file_text(status), "retpoline"))
		SKIP(return, "needs a CPU on which the kernel uses retpolines");
	EXPECT_LOADS(.fixture = "retpoline_tag_absent",
		     .log = PLAIN ": loading module not compiled with retpoline compiler");
	EXPECT_HAS("vulnerable module loaded", file_text(status));
}

CASE(retpoline_tag_is_idle_without_retpolines, .config = "!RETPOLINE !MITIGATION_RETPOLINE")
{
	EXPECT_LOADS(.fixture = "retpoline_tag_absent");
}

CASES_MAIN
