// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/modbuild/make.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/regex.h"
#include "scripts/lib/modbuild/env.h"
#include "scripts/lib/modbuild/log.h"
#include "scripts/lib/modbuild/sandbox.h"
#include "scripts/lib/modsource/copy.h"
#include "scripts/lib/modsource/plan.h"

/* A sandboxed build gets this many seconds, and more for each C file. */
static constexpr unsigned int BASE_SECONDS = 45;
static constexpr unsigned int SECONDS_PER_FILE = 15;

/* Makefiles look for the host's kernel at these paths. The release may come from `uname -r`. */
#define HOST_KERNEL_DIR                                   \
	"(/usr)?/lib/modules/[^/\n]+/+(build|source)\\b|" \
	"/usr/src/(linux-headers-|kernels/)(\\$+\\([^)\n]*\\)|\\$\\{[^}\n]*\\}|`[^`\n]*`|[\\w.+-]+)"

/* Some makefiles put such a path together from pieces, and start with this folder. */
#define HOST_MODULES_DIR "(?<![\\w.-])(/usr)?/lib/modules\\b"

/* With this folder removed, PATH finds the replacements for these commands in modules/tools/bin. */
#define HOST_TOOL_DIR \
	"(?<![\\w.)}-])(/usr)?/s?bin/(?=(insmod|rmmod|modprobe|depmod|sudo|uname|make|git)\\s)"

#define EXTRA_SYMBOLS "KBUILD_EXTRA_SYMBOLS"

static bool has_makefile(const struct module_source *source)
{
	return modsource_text(source, "GNUmakefile") || modsource_text(source, "makefile") ||
	       modsource_text(source, "Makefile");
}

static const char *users_variable(const struct module_make *make, const char *name)
{
	return g_environ_getenv(make->variables, name) ?: "";
}

static void add_make_variable(GString *flags, const char *assignment)
{
	g_string_append_c(flags, ' ');
	for (const char *c = assignment; *c; c++) {
		if (*c == ' ' || *c == '\\')
			g_string_append_c(flags, '\\');
		g_string_append_c(flags, *c);
	}
}

/* make treats the variables in MAKEFLAGS as command-line arguments, at any depth of recursion. */
static char *make_flags(const struct module_make *make)
{
	GString *flags = g_string_new("MAKEFLAGS=s --no-print-directory --");

	for (char **arg = make->kernel->make_args; arg && *arg; arg++)
		add_make_variable(flags, *arg);
	/* This skips pahole. struct module keeps its BTF members, since autoconf.h is unchanged. */
	add_make_variable(flags, "CONFIG_DEBUG_INFO_BTF_MODULES=");
	add_make_variable(flags, "KBUILD_MODPOST_WARN=1");
	return g_string_free(flags, FALSE);
}

/* A user's module gets no sibling calls, because they hide the caller from backtraces. */
static char *compiler_flags(const struct module_make *make)
{
	return g_strdup_printf(
		"-g -ffile-prefix-map=%s=. -ffile-prefix-map=%s/= -idirafter %s/../include%s",
		make->dir, make->dir, make->dir, make->set ? "" : " -fno-optimize-sibling-calls");
}

/* If a variable is set twice, its later value counts. modules/tools reads the MODLAB_* ones. */
static void add_environment(const struct module_make *make, bool pass_all, struct args *env)
{
	g_auto(GStrv) all = pass_all ? modbuild_env_all(make->kernel) : NULL;
	g_autofree char *tools = fs_data_path("modules/tools");
	g_autofree char *cflags = compiler_flags(make);
	g_autofree char *flags = make_flags(make);

	args_add(env, "LC_ALL=C", flags);
	args_add_printf(env, "HOME=%s", make->work);
	args_add_all(env, ARGV_OF(all ?: make->variables));
	args_add_printf(env, "PATH=%s/bin:%s", tools, g_getenv("PATH") ?: "/usr/bin:/bin");
	args_add_printf(env, "PWD=%s", make->dir);
	args_add_printf(env, "KCFLAGS=%s %s", cflags, users_variable(make, "KCFLAGS"));
	args_add_printf(env, EXTRA_SYMBOLS "=%s %s/extra.symvers",
			users_variable(make, EXTRA_SYMBOLS), make->work);
	args_add_printf(env, "MODLAB_CFLAGS=%s", cflags);
	args_add_printf(env, "MODLAB_COPY=%s", make->dir);
	args_add_printf(env, "MODLAB_JOBS=%u", make->options.jobs ?: g_get_num_processors());
	args_add_printf(env, "MODLAB_KERNEL_DIR=%s", make->kernel->build_dir);
	args_add_printf(env, "MODLAB_MACHINE=%s", make->kernel->arch->uname);
	args_add_printf(env, "MODLAB_RELEASE=%s", make->kernel->release);
	args_add_printf(env, "MODLAB_SOURCE=%s", make->source->dir);
	args_add_printf(env, "MODLAB_TOOLS=%s", tools);
	args_add_printf(env, "MODLAB_WORK=%s", make->work);
}

/* Only a user's unconfined build may get the whole environment, or depend on any file. */
static bool is_trusted(const struct module_make *make)
{
	return !make->set && !make->options.sandbox;
}

/* Runs @command through env(1), which looks for it on the new PATH. */
static bool run(const struct module_make *make, bool reads_any_variable, const char *const *command,
		struct process_result *result, GError **error)
{
	struct process process = { .cwd = make->dir, .merge_stderr = true };
	g_auto(GStrv) inherited = g_listenv();
	g_auto(args) changes = {};
	g_auto(args) argv = {};

	args_add(&argv, "env");
	args_add_all(&changes, ARGV_OF(inherited));
	/* bwrap clears the environment, so a sandbox gets its variables as arguments of env. */
	add_environment(make, reads_any_variable && is_trusted(make),
			make->options.sandbox ? &argv : &changes);
	args_add_all(&argv, command);
	process.argv = argv.words;
	process.env = changes.words;
	if (!make->options.sandbox)
		return process_run(&process, result, error);
	process.timeout_s = BASE_SECONDS + SECONDS_PER_FILE * make->source->c_files;
	return modbuild_sandbox_run(make, &process, result, error);
}

/* If make cannot parse the makefile, this finds no recipes. The real build reports the error. */
static struct module_recipes dry_run(const struct module_make *make, const char *goal)
{
	const char *const *command =
		ARGV("make", "--dry-run", "--always-make", MODULE_PLAN_DRY_MAKE, goal);
	g_auto(process_result) dry = {};

	if (run(make, true, command, &dry, NULL) && !dry.timed_out)
		return modsource_plan_recipes(dry.out->str, make->dir);
	return (struct module_recipes){ .builds = true, .are_needed = true, .run_programs = true };
}

/*
 * Decides whether the makefile's own recipes must run, and for which *@goal. Most makefiles only
 * call Kbuild, and then it is quicker and safer for modlab to call Kbuild itself.
 */
static bool needs_own_rules(const struct module_make *make, const char **goal, bool *runs_programs)
{
	const struct module_source *source = make->source;
	g_autofree char *makefiles = modsource_makefiles(source);
	bool suits_kbuild = modsource_text(source, "Kbuild") ||
			    (modsource_text(source, "Makefile") && strstr(makefiles, "obj-"));
	struct module_recipes recipes;

	if (!has_makefile(source) || (suits_kbuild && !regex_matches("^\t|:.*;", makefiles)))
		return false;
	recipes = dry_run(make, NULL);
	if (!recipes.builds && regex_matches("^modules *:", makefiles)) {
		*goal = "modules";
		recipes = dry_run(make, *goal);
	}
	*runs_programs = recipes.run_programs;
	return !suits_kbuild || recipes.are_needed ||
	       (recipes.builds && regex_matches("^\\s*export\\b", makefiles));
}

static bool run_build(struct module_make *make, GError **error)
{
	g_autofree char *dkms = fs_data_path("modules/tools/dkms-build");
	g_autofree char *folder = g_strconcat("M=", make->dir, NULL);
	bool is_dkms = modsource_text(make->source, "dkms.conf");
	bool runs_programs = false;
	const char *goal = NULL;

	make->ran_own_rules = needs_own_rules(make, &goal, &runs_programs) || is_dkms;
	/* Of all that a sandbox shows, only a git repository can change between two builds. */
	make->varies = (make->looks_outside || (make->ran_own_rules && runs_programs)) &&
		       (make->options.sandbox ? modbuild_sandbox_shows_git(make->source) :
						is_trusted(make));
	if (is_dkms)
		return run(make, make->varies, ARGV("bash", dkms), &make->result, error);
	if (make->ran_own_rules)
		return run(make, make->varies, ARGV("make", goal), &make->result, error);
	return run(make, make->varies,
		   ARGV("make", "-C", make->kernel->build_dir, folder, "modules"), &make->result,
		   error);
}

/* A makefile that names its own folder by an absolute path would build there, not in the copy. */
static void redirect_own_folder(const struct module_make *make)
{
	g_autofree char *literal = g_regex_escape_string(make->source->dir, -1);
	g_autofree char *pattern =
		g_strdup_printf("(?:(?<![\\w./)}+-])|(?<=-I))%s(?![\\w.+-])", literal);

	if (make->source->dir[1])
		modsource_edit_makefiles(make->source, pattern, make->dir);
}

/* WORKSPACE/modules replaces /lib/modules, and holds only the guest's kernel. */
bool modbuild_make_prepare(struct module_make *make, const char *workspace, GError **error)
{
	/* make and Kbuild print paths with the links resolved, and the log must match these. */
	char *work = realpath(workspace, NULL) ?: g_strdup(workspace);
	g_autofree char *modules = g_build_filename(work, "modules", NULL);
	g_autofree char *build = g_build_filename(modules, make->kernel->release, "build", NULL);
	g_autofree char *makefiles = modsource_makefiles(make->source);

	make->work = work;
	make->dir = g_build_filename(work, make->source->place, NULL);
	make->looks_outside = modsource_plan_looks_outside(makefiles);
	redirect_own_folder(make);
	modsource_edit_makefiles(make->source, HOST_KERNEL_DIR, build);
	modsource_edit_makefiles(make->source, HOST_MODULES_DIR, modules);
	modsource_edit_makefiles(make->source, HOST_TOOL_DIR, "");
	if (strstr(makefiles, EXTRA_SYMBOLS) || *users_variable(make, EXTRA_SYMBOLS))
		modsource_extend_kbuild(make->source, "\n\ninclude $(MODLAB_TOOLS)/symbols.mk\n");
	if (!fs_remove_tree(modules, error))
		return false;
	return fs_make_link(make->kernel->build_dir, build, error);
}

/*
 * An old .ko may belong to a module that is no longer listed. Removing Module.symvers makes modpost
 * run again, so that it reports the undefined symbols again.
 */
static void remove_results(const char *work)
{
	g_autofree char *tree = g_build_filename(work, MODULE_TREE, NULL);
	g_autoptr(GPtrArray) names = fs_list_tree(tree, NULL);

	for (guint i = 0; names && i < names->len; i++) {
		g_autofree char *path = g_build_filename(tree, names->pdata[i], NULL);

		if (g_str_has_suffix(path, ".ko") || g_str_has_suffix(path, "/Module.symvers"))
			unlink(path);
	}
}

/* A killed compiler may leave half an object, and a DKMS patch cannot be applied twice. */
static bool is_copy_reusable(const struct module_make *make)
{
	const char *dkms = modsource_text(make->source, "dkms.conf") ?: "";

	return !make->options.sandbox && make->result.status < 128 && !strstr(dkms, "PATCH");
}

bool modbuild_make(struct module_make *make, GError **error)
{
	g_autofree char *extra = g_build_filename(make->work, "extra.symvers", NULL);

	if (!has_makefile(make->source) && !modsource_text(make->source, "Kbuild") &&
	    !modsource_text(make->source, "dkms.conf"))
		return fail(
			error, STATUS_USAGE,
			"%s has no Kbuild file, Makefile or dkms.conf\nName the folder that has one, or a single .c file.",
			make->source->path);
	if (!modsource_copy(make->source, make->work, error))
		return false;
	if (!g_file_set_contents(extra, make->symvers ?: "", -1, error))
		return false;
	remove_results(make->work);
	if (!run_build(make, error))
		return false;
	g_free(make->log);
	make->log = modbuild_log_tidy(make);
	return !is_copy_reusable(make) ||
	       modsource_copy_mark_intact(make->source, make->work, error);
}

void modbuild_make_clear(struct module_make *make)
{
	modsource_free(make->source);
	g_strfreev(make->variables);
	g_free(make->work);
	g_free(make->dir);
	g_free(make->log);
	process_result_clear(&make->result);
}
