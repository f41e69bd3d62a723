// SPDX-License-Identifier: GPL-2.0
/* A submission can print anything, so its output never counts as proof that the host failed. */
#include "scripts/lib/modbuild/blame.h"

#include <string.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/regex.h"
#include "scripts/lib/base/text.h"
#include "scripts/lib/modbuild/log.h"
#include "scripts/lib/modsource/copy.h"

/* If even the trial module takes this long to build, a time-out is the host's fault. */
static constexpr gint64 SLOW_TRIAL_SECONDS = 20;

#define COMPILE_ERROR "(?m)^(.*):\\d+:\\d+: (?:fatal )?error: "
#define KERNEL_HEADER "^(arch/\\w+/)?include/"
#define MODPOST_ERROR "^ERROR: modpost: (?!.*(truncated|symtab|parse error))"

/* Matches if make's first error is from the module's own makefile, and not from Kbuild. */
#define OWN_FAILURE "\\A(?:(?!.*\\*\\*\\*).*\n)*(make: |\\w*[Mm]akefile:\\d+: )\\*\\*\\* "

#define OUT_OF_MEMORY "Killed signal terminated|out of memory|Cannot allocate memory"

bool modbuild_blame_is_source_error(const char *log)
{
	g_autofree char *file = text_capture(COMPILE_ERROR, log);

	return file ? !regex_matches(KERNEL_HEADER, file) : regex_matches(MODPOST_ERROR, log);
}

static bool check_tools(const struct kernel *kernel, GError **error)
{
	for (const char *const *tool = ARGV("make", "bash", kernel->compiler); *tool; tool++) {
		g_autofree char *path = g_find_program_in_path(*tool);

		if (!path)
			return fail(
				error, STATUS_UNTESTABLE,
				"%s is not installed\nInstall it; modules for %s are built with it.",
				*tool, kernel->release);
	}
	return true;
}

/* A sandbox has its own disk space and memory, which only the module can use up. */
static bool check_resources(const struct module_make *make, GError **error)
{
	if (make->options.sandbox || modbuild_blame_is_source_error(make->log))
		return true;
	if (regex_matches("No space left on device|Disk quota exceeded", make->log))
		return fail(
			error, STATUS_UNTESTABLE,
			"there is no room to build %s in %s\nMake room there, or point XDG_CACHE_HOME at another folder.",
			make->source->path, cache_root());
	return !regex_matches(OUT_OF_MEMORY, make->log) ||
	       fail(error, STATUS_UNTESTABLE,
		    "the host ran out of memory while it built %s\nFree some, or give a lower -j.",
		    make->source->path);
}

/* Builds a module that is known to be good, from scratch and with the options of @failed. */
static bool build_trial(const struct module_make *failed, const char *work, GError **error)
{
	g_autofree char *dir = fs_data_path("modules/flags");
	g_auto(module_make) make = { .kernel = failed->kernel,
				     .source = modsource_read(dir, false, error),
				     .options = failed->options,
				     .set = "flags" };
	g_autofree char *quote = NULL;

	modsource_copy_invalidate(work);
	if (!make.source || !modbuild_make_prepare(&make, work, error))
		return fail_as(error, STATUS_UNTESTABLE);
	if (!modbuild_make(&make, error))
		return fail_as(error, STATUS_UNTESTABLE);
	if (!make.result.status)
		return true;
	quote = modbuild_log_quote(&make);
	return fail(
		error, STATUS_UNTESTABLE,
		"no module builds for %s%s, not even modlab's own:%s\nRepair the compiler or the kernel's headers%s.",
		failed->kernel->name, failed->options.sandbox ? " in the sandbox" : "", quote,
		failed->options.sandbox ? ", or build unconfined with --no-sandbox" : "");
}

static bool check_toolchain(const struct module_make *make, GError **error)
{
	g_autoptr(cache_entry) work = cache_workspace("module-work", "trial", error);
	gint64 start = g_get_monotonic_time();

	if (!work || !build_trial(make, work->path, error))
		return false;
	return !make->result.timed_out ||
	       g_get_monotonic_time() - start < SLOW_TRIAL_SECONDS * G_USEC_PER_SEC ||
	       fail(error, STATUS_UNTESTABLE,
		    "the host is too busy to build %s in the time allowed\nTry again later, or give a lower -j.",
		    make->source->path);
}

/* Whether the build stopped in its own rules, or in modules/tools/dkms-build, and not in Kbuild. */
static bool failed_in_own_rules(const struct module_make *make)
{
	const char *output = make->result.out->str;

	return make->ran_own_rules &&
	       (!strstr(output, "***") || regex_matches(OWN_FAILURE, output));
}

bool modbuild_blame_rule_out_host(const struct module_make *make, GError **error)
{
	if (!kernel_verify(make->kernel, error))
		return false;
	if (!check_tools(make->kernel, error))
		return false;
	if (!check_resources(make, error))
		return false;
	if (!make->result.timed_out &&
	    (modbuild_blame_is_source_error(make->log) || failed_in_own_rules(make)))
		return true;
	return check_toolchain(make, error);
}
