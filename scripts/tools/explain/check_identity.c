// SPDX-License-Identifier: GPL-2.0
/* Checks a module's name, tags, version magic and CRCs against the kernel. */
#include "scripts/tools/explain/check.h"

#include "scripts/lib/base/process.h"
#include "scripts/lib/ko/elf.h"
#include "scripts/tools/explain/vermagic.h"

#define STALE_SYMVERS_FIX \
	"This kernel's Module.symvers is not from the build that made its image. Install the matching headers, then rebuild the module."

enum crc_table explain_module_crc_table(const struct examined_module *module)
{
	if (!target_config(module->target, "MODVERSIONS"))
		return CRC_TABLE_NONE;
	if (ko_allocated_section(module->ko, KO_EXTENDED_CRCS) &&
	    target_has(module->target, DIFFERENCE_EXTENDED_VERSIONS))
		return CRC_TABLE_EXTENDED;
	return ko_allocated_section(module->ko, "__versions") ? CRC_TABLE_BASIC : CRC_TABLE_NONE;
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
		       const struct provided_symbol *provided)
{
	bool is_layout = g_str_equal(symbol, "module_layout");
	const char *owner = provided->owner ?: "the kernel";
	g_autofree char *fix = NULL;

	if (!provided->has_crc || (recorded && *recorded == provided->crc))
		return true;
	if (provided->owner)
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
	return explain_verdict_add(verdict, SEVERITY_REFUSED,
				   is_layout ? CAUSE_LAYOUT_CRC : CAUSE_CRC_MISMATCH, fix,
				   "%s has the CRC 0x%08" G_GINT64_MODIFIER
				   "x in the module, and 0x%08x in %s",
				   symbol, *recorded, provided->crc, owner);
}

/* With CONFIG_MODULE_FORCE_LOAD, the kernel accepts this fault even without a --force option. */
static void report_forced_load(const struct examined_module *module, enum cause_id cause,
			       const char *what)
{
	if (!target_config(module->target, "MODULE_FORCE_LOAD")) {
		verdict_refuse(module->verdict, cause, "%s, and CONFIG_MODULE_FORCE_LOAD is off",
			       what);
		return;
	}
	verdict_warn(module->verdict, cause, "%s, so the load counts as forced", what);
	explain_verdict_taint(module->verdict, 'F');
}

static bool exports_lack(const struct examined_module *module, const char *table,
			 const char *companion)
{
	const struct ko_section *exports = ko_allocated_section(module->ko, table);

	return exports && exports->header.sh_size && !ko_allocated_section(module->ko, companion);
}

static void check_export_tables(const struct examined_module *module)
{
	bool has_flags = target_has(module->target, DIFFERENCE_EXPORT_FLAGS);
	bool lack_crcs = exports_lack(module, "__ksymtab", "__kcrctab") ||
			 (!has_flags && exports_lack(module, "__ksymtab_gpl", "__kcrctab_gpl"));

	if (has_flags && exports_lack(module, "__ksymtab", KO_EXPORT_FLAGS))
		verdict_refuse(module->verdict, CAUSE_EXPORTS_WITHOUT_FLAGS,
			       "it has exports, but no " KO_EXPORT_FLAGS
			       " section to say which are GPL-only");
	if (has_flags && ko_allocated_section(module->ko, "__ksymtab_gpl"))
		verdict_warn(
			module->verdict, CAUSE_OBSOLETE_EXPORTS,
			"this kernel ignores its __ksymtab_gpl section, so no module can use the exports in it");
	if (lack_crcs && target_config(module->target, "MODVERSIONS"))
		report_forced_load(module, CAUSE_EXPORTS_WITHOUT_CRCS, "its exports have no CRCs");
}

static void check_namespace_imports(const struct examined_module *module)
{
	const struct ko_tag *tag;

	ko_for_each(tag, module->ko->tags)
		if (g_str_equal(tag->key, "import_ns") &&
		    g_str_has_prefix(tag->value, MODULE_NAMESPACE_PREFIX) &&
		    target_has(module->target, DIFFERENCE_MODULE_NAMESPACES))
			verdict_refuse(module->verdict, CAUSE_FORBIDDEN_IMPORT,
				       "it imports the namespace %s, which cannot be imported",
				       tag->value);
}

static void check_modversions(const struct examined_module *module)
{
	enum crc_table table = explain_module_crc_table(module);
	const struct ko_version *layout = table == CRC_TABLE_EXTENDED ?
						  ko_extended_version(module->ko, "module_layout") :
						  ko_version(module->ko, "module_layout");
	struct provided_symbol provided;

	if (table == CRC_TABLE_NONE)
		report_forced_load(module, CAUSE_NO_CRCS,
				   "it has no __versions section for CONFIG_MODVERSIONS to check");
	else if (explain_index_find_export(&module->target->index, "module_layout", &provided))
		explain_check_crc(module->target, module->verdict, table, "module_layout",
				  layout ? &layout->crc : NULL, &provided);
	else
		explain_verdict_add(
			module->verdict, SEVERITY_UNKNOWN, CAUSE_LAYOUT_CRC,
			"Install the kernel's headers, or make its image readable.",
			"neither the kernel's image nor its Module.symvers is available to give its CRCs");
}

/* The loader ignores the release if there is a __versions section. Extended CRCs are not enough. */
static void check_vermagic(const struct examined_module *module, bool has_crcs)
{
	const char *theirs = module->target->index.vermagic;
	const char *ours = explain_module_tag(module, "vermagic");

	if (!ours)
		report_forced_load(module, CAUSE_VERMAGIC, "it has no vermagic tag");
	else if (!theirs)
		explain_verdict_add(module->verdict, SEVERITY_UNKNOWN, CAUSE_VERMAGIC,
				    "Install the kernel's modules, or make its image readable.",
				    "no available file gives the kernel's vermagic");
	else if (g_str_equal(ours, theirs))
		return;
	else if (has_crcs && g_str_equal(strchrnul(ours, ' '), strchrnul(theirs, ' ')))
		verdict_warn(
			module->verdict, CAUSE_VERMAGIC,
			"its vermagic has the release '%.*s', not '%s'; with CONFIG_MODVERSIONS the CRCs count instead",
			(int)strcspn(ours, " "), ours, module->target->kernel->release);
	else
		explain_vermagic_refuse(module->verdict, ours, theirs);
}

static void check_names(const struct examined_module *module)
{
	const struct explain_target *target = module->target;
	const char *name = module->ko->name, *tag = explain_module_tag(module, "name") ?: name;
	enum sysfs_presence folder = target_config(target, "SYSFS") ?
					     explain_target_has_sysfs_folder(target, name) :
					     PRESENCE_NO;

	if (g_strv_contains(ARGV_OF(target->blacklist), tag))
		verdict_refuse(module->verdict, CAUSE_BLACKLISTED, "module_blacklist= names %s",
			       tag);
	if (g_hash_table_contains(target->modprobe_blacklist, name))
		verdict_warn(module->verdict, CAUSE_MODPROBE_BLACKLIST,
			     "modprobe's blacklist names %s, so no device will load it", name);
	if (folder == PRESENCE_YES)
		verdict_refuse(module->verdict, CAUSE_BUILT_IN,
			       "built-in code has the name %s, and owns /sys/module/%s", name,
			       name);
	else if (folder == PRESENCE_MAYBE)
		verdict_doubt(
			module->verdict, CAUSE_BUILT_IN,
			"%s is built into this kernel; if that has made /sys/module/%s, the name is taken",
			name, name);
}

/* The kernel compares the function's real name, and not its alias init_module. */
static void check_init_function(const struct examined_module *module)
{
	GHashTable *blacklist = module->target->initcall_blacklist;
	const struct ko_symbol *init =
		g_hash_table_size(blacklist) ? ko_symbol(module->ko, "init_module") : NULL;

	if (init)
		init = ko_symbol_at(module->ko, init->section, init->value);
	if (init && g_hash_table_contains(blacklist, init->name))
		verdict_refuse(module->verdict, CAUSE_INIT_BLACKLISTED,
			       "initcall_blacklist= names its init function, %s", init->name);
}

static void note_taints(const struct examined_module *module)
{
	struct verdict *verdict = module->verdict;

	if (!ko_license_is_gpl_compatible(explain_module_tag(module, "license")) ||
	    g_strv_contains(ARGV("driverloader", "lve"), module->ko->name))
		explain_verdict_taint(verdict, 'P');
	if (!explain_module_tag(module, "intree"))
		explain_verdict_taint(verdict, 'O');
	if (explain_module_tag(module, "staging"))
		explain_verdict_taint(verdict, 'C');
	if (explain_module_tag(module, "test"))
		explain_verdict_taint(verdict, 'N');
	if (explain_module_tag(module, "livepatch"))
		explain_verdict_taint(verdict, 'K');
}

/* On architectures where kCFI adds no symbols, this guesses from the compiler's name. */
static bool lacks_cfi(const struct examined_module *module)
{
	const struct ko_section *comment = ko_section(module->ko, ".comment");
	const char *preamble = module->target->machine->cfi_preamble;
	const struct ko_symbol *symbol;

	if (!preamble)
		return target_config(module->target, "CC_IS_CLANG") && comment && comment->size &&
		       !memmem(comment->data, comment->size, "clang", strlen("clang"));
	ko_for_each(symbol, module->ko->symbols)
		if (g_str_has_prefix(symbol->name, preamble))
			return false;
	return ko_symbol(module->ko, "init_module") || ko_symbol(module->ko, "cleanup_module");
}

static void check_toolchain(const struct examined_module *module)
{
	const struct explain_target *target = module->target;
	const char *const *options = target->machine->retpoline_options;

	if (*options && (target_config(target, options[0]) || target_config(target, options[1])) &&
	    !explain_module_tag(module, "retpoline"))
		verdict_warn(
			module->verdict, CAUSE_TOOLCHAIN,
			"it was built without retpolines, which weakens the kernel's defence against Spectre");
	if (target_config(target, "CFI") && lacks_cfi(module))
		verdict_warn(
			module->verdict, CAUSE_TOOLCHAIN,
			"it was built without kCFI, so this kernel's CFI will trap when it calls into it");
}

void explain_check_identity(const struct examined_module *module)
{
	bool modversions = target_config(module->target, "MODVERSIONS");

	if (modversions)
		check_modversions(module);
	check_vermagic(module, modversions && ko_allocated_section(module->ko, "__versions"));
	if (explain_module_tag(module, "livepatch") && !target_config(module->target, "LIVEPATCH"))
		verdict_refuse(module->verdict, CAUSE_LIVEPATCH,
			       "it is a live patch, and CONFIG_LIVEPATCH is off");
	check_export_tables(module);
	check_namespace_imports(module);
	check_names(module);
	check_init_function(module);
	note_taints(module);
	check_toolchain(module);
}
