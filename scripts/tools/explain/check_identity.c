// SPDX-License-Identifier: GPL-2.0
/* What a module says that it is, and which kernel it says that it was built for. */
#include "scripts/tools/explain/check.h"

#include "scripts/lib/base/process.h"
#include "scripts/lib/ko/elf.h"
#include "scripts/tools/explain/vermagic.h"

#define STALE_SYMVERS_FIX \
	"This kernel's Module.symvers is not from the build that made its image. Install the matching headers, then rebuild the module."

enum crc_table explain_subject_crc_table(const struct subject *subject)
{
	if (!target_config(subject->target, "MODVERSIONS"))
		return CRC_TABLE_NONE;
	if (explain_subject_section(subject, KO_EXTENDED_CRCS) &&
	    target_has(subject->target, DIFFERENCE_EXTENDED_VERSIONS))
		return CRC_TABLE_EXTENDED;
	return explain_subject_section(subject, "__versions") ? CRC_TABLE_BASIC : CRC_TABLE_NONE;
}

static bool check_missing_crc(const struct explain_target *target, struct verdict *verdict,
			      enum crc_table table, enum cause_id cause, const char *fix,
			      const char *symbol, const char *owner)
{
	enum severity severity = SEVERITY_UNKNOWN;
	const char *note = "; upstream kernels only warn of that, and Debian's refuse it";

	if (table == CRC_TABLE_BASIC && target_has(target, DIFFERENCE_CRC_REQUIRED)) {
		severity = SEVERITY_REFUSED;
		note = "";
	} else if (table == CRC_TABLE_EXTENDED || target_has(target, DIFFERENCE_CRC_OPTIONAL)) {
		severity = SEVERITY_WARNING;
		note = ", which this kernel only warns of";
	}
	explain_verdict_add(verdict, severity, cause, fix, "it has no CRC for %s, from %s%s",
			    symbol, owner, note);
	return severity != SEVERITY_REFUSED;
}

bool explain_check_crc(const struct explain_target *target, struct verdict *verdict,
		       enum crc_table table, const char *symbol, const guint64 *recorded,
		       const struct offer *offer)
{
	bool is_layout = g_str_equal(symbol, "module_layout");
	const char *owner = offer->owner ?: "the kernel";
	g_autofree char *fix = NULL;

	if (!offer->has_crc || (recorded && *recorded == offer->crc))
		return true;
	if (offer->owner)
		fix = g_strdup_printf(
			"Rebuild it with KBUILD_EXTRA_SYMBOLS set to the Module.symvers of this %s, or build both together.",
			owner);
	else
		fix = g_strdup(target->index.stale_symvers ?
				       STALE_SYMVERS_FIX :
				       explain_cause_types[CAUSE_CRC_MISMATCH].fix);
	if (!recorded)
		return check_missing_crc(target, verdict, table,
					 is_layout ? CAUSE_LAYOUT_CRC : CAUSE_CRC_MISSING, fix,
					 symbol, owner);
	explain_verdict_add(verdict, SEVERITY_REFUSED,
			    is_layout ? CAUSE_LAYOUT_CRC : CAUSE_CRC_MISMATCH, fix,
			    "%s has the CRC 0x%08" G_GINT64_MODIFIER
			    "x in the module, and 0x%08x in %s",
			    symbol, *recorded, offer->crc, owner);
	return false;
}

/* Something is missing that a kernel with forced loading does without, even unasked. */
static void force(const struct subject *subject, enum cause_id cause, const char *what)
{
	if (!target_config(subject->target, "MODULE_FORCE_LOAD")) {
		verdict_refuse(subject->verdict, cause, "%s, and CONFIG_MODULE_FORCE_LOAD is off",
			       what);
		return;
	}
	verdict_warn(subject->verdict, cause, "%s, so the load counts as forced", what);
	explain_verdict_taint(subject->verdict, 'F');
}

static bool exports_lack(const struct subject *subject, const char *table, const char *companion)
{
	const struct ko_section *exports = explain_subject_section(subject, table);

	return exports && exports->header.sh_size && !explain_subject_section(subject, companion);
}

static void check_export_tables(const struct subject *subject)
{
	bool has_flags = target_has(subject->target, DIFFERENCE_EXPORT_FLAGS);
	bool lack_crcs = exports_lack(subject, "__ksymtab", "__kcrctab") ||
			 (!has_flags && exports_lack(subject, "__ksymtab_gpl", "__kcrctab_gpl"));

	if (has_flags && exports_lack(subject, "__ksymtab", KO_EXPORT_FLAGS))
		verdict_refuse(subject->verdict, CAUSE_EXPORTS_WITHOUT_FLAGS,
			       "it has exports, but no " KO_EXPORT_FLAGS
			       " section to say which are GPL-only");
	if (has_flags && explain_subject_section(subject, "__ksymtab_gpl"))
		verdict_warn(
			subject->verdict, CAUSE_OBSOLETE_EXPORTS,
			"this kernel ignores its __ksymtab_gpl section, so no module can use the exports in it");
	if (lack_crcs && target_config(subject->target, "MODVERSIONS"))
		force(subject, CAUSE_EXPORTS_WITHOUT_CRCS, "its exports have no CRCs");
}

static void check_namespace_imports(const struct subject *subject)
{
	const struct ko_tag *tag;

	ko_for_each(tag, subject->ko->tags)
		if (g_str_equal(tag->key, "import_ns") &&
		    g_str_has_prefix(tag->value, MODULE_NAMESPACE_PREFIX) &&
		    target_has(subject->target, DIFFERENCE_MODULE_NAMESPACES))
			verdict_refuse(subject->verdict, CAUSE_FORBIDDEN_IMPORT,
				       "it imports the namespace %s, which cannot be imported",
				       tag->value);
}

static void check_modversions(const struct subject *subject)
{
	enum crc_table table = explain_subject_crc_table(subject);
	const struct ko_version *layout =
		table == CRC_TABLE_EXTENDED ? ko_extended_version(subject->ko, "module_layout") :
					      ko_version(subject->ko, "module_layout");
	struct offer offer;

	if (table == CRC_TABLE_NONE)
		force(subject, CAUSE_NO_CRCS,
		      "it has no __versions section for CONFIG_MODVERSIONS to check");
	else if (explain_index_find_export(&subject->target->index, "module_layout", &offer))
		explain_check_crc(subject->target, subject->verdict, table, "module_layout",
				  layout ? &layout->crc : NULL, &offer);
	else
		explain_verdict_add(
			subject->verdict, SEVERITY_UNKNOWN, CAUSE_LAYOUT_CRC,
			"Install the kernel's headers, or make its image readable.",
			"neither the kernel's image nor its Module.symvers is there to give its CRCs");
}

/* With a __versions section to go by, the loader skips the release. Extended CRCs do not count. */
static void check_vermagic(const struct subject *subject, bool has_crcs)
{
	const char *theirs = subject->target->index.vermagic;
	const char *ours = explain_subject_tag(subject, "vermagic");

	if (!ours)
		force(subject, CAUSE_VERMAGIC, "it has no vermagic tag");
	else if (!theirs)
		explain_verdict_add(subject->verdict, SEVERITY_UNKNOWN, CAUSE_VERMAGIC,
				    "Install the kernel's modules, or make its image readable.",
				    "nothing at hand tells the kernel's vermagic");
	else if (g_str_equal(ours, theirs))
		return;
	else if (has_crcs && g_str_equal(strchrnul(ours, ' '), strchrnul(theirs, ' ')))
		verdict_warn(
			subject->verdict, CAUSE_VERMAGIC,
			"its vermagic has the release '%.*s', not '%s'; with CONFIG_MODVERSIONS the CRCs count instead",
			(int)strcspn(ours, " "), ours, subject->target->kernel->release);
	else
		explain_vermagic_refuse(subject->verdict, ours, theirs);
}

static void check_names(const struct subject *subject)
{
	const struct explain_target *target = subject->target;
	const char *name = subject->ko->name, *tag = explain_subject_tag(subject, "name") ?: name;
	enum presence folder = target_config(target, "SYSFS") ?
				       explain_target_has_sysfs_folder(target, name) :
				       PRESENCE_NO;

	if (g_strv_contains((const char *const *)target->blacklist, tag))
		verdict_refuse(subject->verdict, CAUSE_BLACKLISTED, "module_blacklist= names %s",
			       tag);
	if (g_hash_table_contains(target->modprobe_blacklist, name))
		verdict_warn(subject->verdict, CAUSE_MODPROBE_BLACKLIST,
			     "modprobe's blacklist names %s, so no device will load it", name);
	if (folder == PRESENCE_YES)
		verdict_refuse(subject->verdict, CAUSE_BUILT_IN,
			       "built-in code has the name %s, and owns /sys/module/%s", name,
			       name);
	else if (folder == PRESENCE_MAYBE)
		verdict_doubt(
			subject->verdict, CAUSE_BUILT_IN,
			"%s is built into this kernel; if that has made /sys/module/%s, the name is taken",
			name, name);
}

/* The kernel goes by the function's own name, which comes before its alias in the symbol table. */
static void check_init_function(const struct subject *subject)
{
	GHashTable *blacklist = subject->target->initcall_blacklist;
	const struct ko_symbol *init =
		g_hash_table_size(blacklist) ? ko_symbol(subject->ko, "init_module") : NULL;

	if (init)
		init = ko_symbol_at(subject->ko, init->section, init->value);
	if (init && g_hash_table_contains(blacklist, init->name))
		verdict_refuse(subject->verdict, CAUSE_INIT_BLACKLISTED,
			       "initcall_blacklist= names its init function, %s", init->name);
}

static void note_taints(const struct subject *subject)
{
	struct verdict *verdict = subject->verdict;

	if (!explain_license_is_free(explain_subject_tag(subject, "license")) ||
	    g_strv_contains(ARGV("driverloader", "lve"), subject->ko->name))
		explain_verdict_taint(verdict, 'P');
	if (!explain_subject_tag(subject, "intree"))
		explain_verdict_taint(verdict, 'O');
	if (explain_subject_tag(subject, "staging"))
		explain_verdict_taint(verdict, 'C');
	if (explain_subject_tag(subject, "test"))
		explain_verdict_taint(verdict, 'N');
	if (explain_subject_tag(subject, "livepatch"))
		explain_verdict_taint(verdict, 'K');
}

/* Where kCFI leaves no symbol behind, only the compiler's name tells. */
static bool lacks_cfi(const struct subject *subject)
{
	const struct ko_section *comment = ko_section(subject->ko, ".comment");
	const char *preamble = subject->target->machine->cfi_preamble;
	const struct ko_symbol *symbol;

	if (!preamble)
		return target_config(subject->target, "CC_IS_CLANG") && comment && comment->size &&
		       !memmem(comment->data, comment->size, "clang", strlen("clang"));
	ko_for_each(symbol, subject->ko->symbols)
		if (g_str_has_prefix(symbol->name, preamble))
			return false;
	return ko_symbol(subject->ko, "init_module") || ko_symbol(subject->ko, "cleanup_module");
}

static void check_toolchain(const struct subject *subject)
{
	const struct explain_target *target = subject->target;
	const char *const *options = target->machine->retpoline_options;

	if (*options && (target_config(target, options[0]) || target_config(target, options[1])) &&
	    !explain_subject_tag(subject, "retpoline"))
		verdict_warn(
			subject->verdict, CAUSE_TOOLCHAIN,
			"it was built without retpolines, which weakens the kernel's defence against Spectre");
	if (target_config(target, "CFI") && lacks_cfi(subject))
		verdict_warn(
			subject->verdict, CAUSE_TOOLCHAIN,
			"it was built without kCFI, so this kernel's CFI will trap when it calls into it");
}

void explain_check_identity(const struct subject *subject)
{
	bool modversions = target_config(subject->target, "MODVERSIONS");

	if (modversions)
		check_modversions(subject);
	check_vermagic(subject, modversions && explain_subject_section(subject, "__versions"));
	if (explain_subject_tag(subject, "livepatch") &&
	    !target_config(subject->target, "LIVEPATCH"))
		verdict_refuse(subject->verdict, CAUSE_LIVEPATCH,
			       "it is a live patch, and CONFIG_LIVEPATCH is off");
	check_export_tables(subject);
	check_namespace_imports(subject);
	check_names(subject);
	check_init_function(subject);
	note_taints(subject);
	check_toolchain(subject);
}
