// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/modbuild/make.h"

#include <string.h>
#include <unistd.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/regex.h"
#include "scripts/lib/modbuild/env.h"
#include "scripts/lib/modbuild/sandbox.h"
#include "scripts/lib/modsource/copy.h"
#include "scripts/lib/modsource/plan.h"

/* A sandboxed build gets this many seconds, and more for each C file. */
constexpr unsigned int BASE_SECONDS = 45;
constexpr unsigned int SECONDS_PER_FILE = 15;

/* Where makefiles look for the host's kernel. The part that varies may call `uname -r`. */
#define HOST_KERNEL_DIR                                   \
	"(/usr)?/lib/modules/[^/\n]+/+(build|source)\\b|" \
	"/usr/src/(linux-headers-|kernels/)(\\$+\\([^)\n]*\\)|\\$\\{[^}\n]*\\}|`[^`\n]*`|[\\w.+-]+)"

/* For those that put such a path together from pieces. */
#define HOST_MODULES_DIR "(?<![\\w.-])(/usr)?/lib/modules\\b"

/* Without their folder, these commands are found in modules/tools/bin. */
#define HOST_TOOL_DIR \
	"(?<![\\w.)}-])(/usr)?/s?bin/(?=(insmod|rmmod|modprobe|depmod|sudo|uname|make|git)\\s)"

#define EXTRA_SYMBOLS "KBUILD_EXTRA_SYMBOLS"

/* One run of a program in the copy. */
struct job {
	const struct module_make *make;
	const char *work;
	const char *dir; /* the copy of the source's folder */
	bool whole_environment;
};

/* In the order in which make looks for them. */
static const char *makefile_of(const struct module_source *source)
{
	return modsource_text(source, "GNUmakefile")	  ?:
		       modsource_text(source, "makefile") ?:
							    modsource_text(source, "Makefile");
}

static const char *users_variable(const struct module_make *make, const char *name)
{
	return g_environ_getenv((char **)make->variables, name) ?: "";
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

/* Variables in MAKEFLAGS count as given on the command line, however Kbuild comes to be called. */
static char *make_flags(const struct module_make *make)
{
	GString *flags = g_string_new("MAKEFLAGS=s --no-print-directory --");

	for (char **arg = make->kernel->make_args; arg && *arg; arg++)
		add_make_variable(flags, *arg);
	/* Skips pahole. struct module keeps its BTF members, which follow autoconf.h. */
	add_make_variable(flags, "CONFIG_DEBUG_INFO_BTF_MODULES=");
	add_make_variable(flags, "KBUILD_MODPOST_WARN=1");
	return g_string_free(flags, FALSE);
}

/* A function that ends by jumping to another would be missing from backtraces. */
static char *compiler_flags(const struct job *job)
{
	return g_strdup_printf(
		"-g -ffile-prefix-map=%s=. -ffile-prefix-map=%s/= -idirafter %s/../include%s",
		job->dir, job->dir, job->dir,
		job->make->is_users ? " -fno-optimize-sibling-calls" : "");
}

/* Of two values for one variable, the later one counts. The scripts in modules/tools read MODLAB_*. */
static void add_environment(const struct job *job, struct args *env)
{
	const struct module_make *make = job->make;
	g_auto(GStrv) all = job->whole_environment ? modbuild_env_all(make->kernel) : NULL;
	g_autofree char *tools = fs_data_path("modules/tools");
	g_autofree char *cflags = compiler_flags(job);
	g_autofree char *flags = make_flags(make);

	args_add(env, "LC_ALL=C", flags);
	args_add_printf(env, "HOME=%s", job->work);
	args_add_all(env, ARGV_OF(all) ?: make->variables);
	args_add_printf(env, "PATH=%s/bin:%s", tools, g_getenv("PATH") ?: "/usr/bin:/bin");
	args_add_printf(env, "PWD=%s", job->dir);
	args_add_printf(env, "KCFLAGS=%s %s", cflags, users_variable(make, "KCFLAGS"));
	args_add_printf(env, EXTRA_SYMBOLS "=%s %s/extra.symvers",
			users_variable(make, EXTRA_SYMBOLS), job->work);
	args_add_printf(env, "MODLAB_CFLAGS=%s", cflags);
	args_add_printf(env, "MODLAB_COPY=%s", job->dir);
	args_add_printf(env, "MODLAB_JOBS=%u", make->options.jobs ?: g_get_num_processors());
	args_add_printf(env, "MODLAB_KERNEL_DIR=%s", make->kernel->build_dir);
	args_add_printf(env, "MODLAB_MACHINE=%s", make->kernel->arch->uname);
	args_add_printf(env, "MODLAB_RELEASE=%s", make->kernel->release);
	args_add_printf(env, "MODLAB_SOURCE=%s", make->source->dir);
	args_add_printf(env, "MODLAB_TOOLS=%s", tools);
	args_add_printf(env, "MODLAB_WORK=%s", job->work);
}

/* env(1) looks for @command on the new PATH. */
static bool run(const struct job *job, const char *const *command, struct process_result *result,
		GError **error)
{
	const struct module_make *make = job->make;
	struct process process = { .cwd = job->dir, .merge_stderr = true };
	g_auto(GStrv) inherited = g_listenv();
	g_auto(args) changes = {};
	g_auto(args) argv = {};

	args_add(&argv, "env");
	args_add_all(&changes, ARGV_OF(inherited));
	/* A sandbox clears the environment. It gets no secret, which a command line would show. */
	add_environment(job, make->options.sandbox ? &argv : &changes);
	args_add_all(&argv, command);
	process.argv = argv.words;
	process.env = changes.words;
	if (!make->options.sandbox)
		return process_run(&process, result, error);
	process.timeout_s = BASE_SECONDS + SECONDS_PER_FILE * make->source->c_files;
	return modbuild_sandbox_run(make->kernel, make->source, job->work, &process, result, error);
}

/* A makefile that make cannot read builds nothing. The build itself reports what is wrong. */
static struct module_recipes try_goal(const struct job *job, const char *goal)
{
	g_auto(process_result) dry = {};

	if (!run(job, ARGV("make", "--dry-run", "--always-make", MODULE_PLAN_DRY_MAKE, goal), &dry,
		 NULL) ||
	    dry.timed_out)
		return (struct module_recipes){ .builds = true,
						.matter = true,
						.run_programs = true };
	return modsource_plan_recipes(dry.out->str, job->dir);
}

/*
 * Whether the makefile's own rules matter to the build, and for which *@goal. Most only hand the
 * folder to Kbuild, and then it is quicker and safer to do that for them.
 */
static bool needs_own_rules(const struct job *job, const char *makefiles, const char **goal,
			    bool *runs_programs)
{
	const struct module_source *source = job->make->source;
	bool suits_kbuild = modsource_text(source, "Kbuild") ||
			    (modsource_text(source, "Makefile") && strstr(makefiles, "obj-"));
	struct module_recipes recipes;

	if (!makefile_of(source) || (suits_kbuild && !regex_matches("^\t|:.*;", makefiles)))
		return false;
	recipes = try_goal(job, NULL);
	if (!recipes.builds && regex_matches("^modules *:", makefiles)) {
		*goal = "modules";
		recipes = try_goal(job, *goal);
	}
	*runs_programs = recipes.run_programs;
	return !suits_kbuild || recipes.matter ||
	       (recipes.builds && regex_matches("^\\s*export\\b", makefiles));
}

static bool run_build(struct job *job, struct module_made *made, GError **error)
{
	const struct module_make *make = job->make;
	g_autofree char *makefiles = modsource_makefiles(make->source);
	g_autofree char *dkms = fs_data_path("modules/tools/dkms-build");
	g_autofree char *folder = g_strconcat("M=", job->dir, NULL);
	bool is_dkms = modsource_text(make->source, "dkms.conf");
	bool is_trusted = make->is_users && !make->options.sandbox;
	bool runs_programs = false;
	const char *goal = NULL;

	job->whole_environment = is_trusted;
	made->ran_own_rules = needs_own_rules(job, makefiles, &goal, &runs_programs) || is_dkms;
	made->varies = make->looks_outside || (made->ran_own_rules && runs_programs);
	/* A sandbox shows nothing that could change, except for a git repository. */
	made->varies &= make->options.sandbox ? modbuild_sandbox_shows_git(make->source) :
						is_trusted;
	job->whole_environment = is_trusted && made->varies;

	if (is_dkms)
		return run(job, ARGV("bash", dkms), &made->make, error);
	if (made->ran_own_rules)
		return run(job, ARGV("make", goal), &made->make, error);
	return run(job, ARGV("make", "-C", make->kernel->build_dir, folder, "modules"), &made->make,
		   error);
}

/* A makefile that names its own folder by an absolute path would build there. */
static void redirect_own_folder(struct module_source *source, const char *work)
{
	g_autofree char *literal = g_regex_escape_string(source->dir, -1);
	g_autofree char *pattern =
		g_strdup_printf("(?:(?<![\\w./)}+-])|(?<=-I))%s(?![\\w.+-])", literal);
	g_autofree char *copy = g_build_filename(work, source->place, NULL);

	if (source->dir[1])
		modsource_edit_makefiles(source, pattern, copy);
}

/* Makes WORK/modules stand for /lib/modules, with the guest's kernel as the only one. */
bool modbuild_make_redirect(struct module_make *make, const char *work, GError **error)
{
	g_autofree char *modules = g_build_filename(work, "modules", NULL);
	g_autofree char *build = g_build_filename(modules, make->kernel->release, "build", NULL);
	g_autofree char *makefiles = modsource_makefiles(make->source);

	make->looks_outside = modsource_plan_looks_outside(makefiles);
	redirect_own_folder(make->source, work);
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
 * A module that is no longer listed must not be taken for a result. And without its output, modpost
 * runs again, and so repeats which symbols are undefined.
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

/* A killed compiler may leave half an object, and a patch cannot be applied twice. */
static bool is_reusable(const struct module_make *make, const struct process_result *result)
{
	const char *dkms = modsource_text(make->source, "dkms.conf");

	return !make->options.sandbox && result->status < 128 && !(dkms && strstr(dkms, "PATCH"));
}

bool modbuild_make(const struct module_make *make, const char *work, struct module_made *made,
		   GError **error)
{
	g_autofree char *extra = g_build_filename(work, "extra.symvers", NULL);
	g_autofree char *dir = g_build_filename(work, make->source->place, NULL);
	struct job job = { .make = make, .work = work, .dir = dir };

	if (!makefile_of(make->source) && !modsource_text(make->source, "Kbuild") &&
	    !modsource_text(make->source, "dkms.conf"))
		return fail(
			error, STATUS_USAGE,
			"%s has no Kbuild file, Makefile or dkms.conf\nName the folder that has one, or a single .c file.",
			make->source->path);
	if (!modsource_copy(make->source, work, error))
		return false;
	if (!g_file_set_contents(extra, make->symvers ?: "", -1, error))
		return false;
	remove_results(work);
	if (!run_build(&job, made, error))
		return false;
	return !is_reusable(make, &made->make) || modsource_settle(make->source, work, error);
}

void modbuild_made_clear(struct module_made *made)
{
	process_result_clear(&made->make);
}
