// SPDX-License-Identifier: GPL-2.0
#include "scripts/kernel/module_make.h"

#include <signal.h>
#include <string.h>

#include "scripts/base/fs.h"
#include "scripts/base/process.h"
#include "scripts/kernel/module_copy.h"
#include "scripts/kernel/module_sandbox.h"

#define QUOTED_LINES 60

/* A sandboxed build gets this many seconds, and more for each C file. */
#define BASE_SECONDS 45
#define SECONDS_PER_FILE 15

/* Where makefiles look for the host's kernel. The part that varies may call `uname -r`. */
#define HOST_KERNEL_DIR                                   \
	"(/usr)?/lib/modules/[^/\n]+/+(build|source)\\b|" \
	"/usr/src/(linux-headers-|kernels/)(\\$+\\([^)\n]*\\)|\\$\\{[^}\n]*\\}|`[^`\n]*`|[\\w.+-]+)"

/* For those that put such a path together from pieces. */
#define HOST_MODULES_DIR "(?<![\\w.-])(/usr)?/lib/modules\\b"

/* Without their folder, these commands are found in modules/tools/bin, where they do nothing. */
#define HOST_TOOL_DIR "(/usr)?/s?bin/(?=(insmod|rmmod|modprobe|depmod|sudo|uname)\\b)"

#define MAKE "(make|MAKE)"

/* In a recipe: one that is not about where, or with which tools, Kbuild is to build. */
#define ASSIGNMENT "[\"']?(?!(M|SUBDIRS|ARCH|CROSS_COMPILE|CC|INSTALL_\\w+)=)[\\w-]+\\+?="

static bool matches(const char *pattern, const char *text)
{
	return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

static const char *makefile_of(const struct module_source *source)
{
	return module_source_text(source, "Makefile") ?: module_source_text(source, "makefile");
}

/*
 * Whether a Makefile's own rules matter to the build. Most only hand the folder to Kbuild, and
 * then it is quicker and safer to do that for them.
 */
static bool needs_own_rules(const char *text, bool has_kbuild)
{
	g_autoptr(GString) joined = g_string_new(text);
	const char *makefile;

	g_string_replace(joined, "\\\n", " ", 0);
	makefile = joined->str;
	if (!matches("^\t.*" MAKE ".*\\s-C", makefile))
		return !has_kbuild && !matches("^[^#\n]*obj-", makefile);
	return (!has_kbuild && !matches("^[^#\n]*obj-m", makefile)) ||
	       matches("^\t.*" MAKE ".*[ \t]" ASSIGNMENT, makefile) ||
	       matches("^\t[@+ \t]*(\\w+=\\S*[ \t]+)*" ASSIGNMENT ".*" MAKE ".*\\s-C", makefile) ||
	       matches("^\\s*export\\s|^[\\w./-]+\\.[ch] *:(?!=)", makefile);
}

static G_GNUC_PRINTF(2, 3) void add_printf(GStrvBuilder *argv, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	g_strv_builder_add(argv, text);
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
	GString *flags = g_string_new(NULL);

	g_string_printf(flags, "MAKEFLAGS=s -j%u --no-print-directory --",
			make->options.jobs ?: g_get_num_processors());
	for (char **arg = make->kernel->make_args; arg && *arg; arg++)
		add_make_variable(flags, *arg);
	/* Skips pahole. struct module keeps its BTF members, which follow autoconf.h. */
	add_make_variable(flags, "CONFIG_DEBUG_INFO_BTF_MODULES=");
	add_make_variable(flags, "KBUILD_MODPOST_WARN=1");
	return g_string_free(flags, FALSE);
}

/* Nothing of the user's environment but PATH may change what is cached. */
static void add_environment(const struct module_make *make, const char *work, const char *dir,
			    GStrvBuilder *argv)
{
	g_autofree char *tools = fs_data_path("modules/tools/bin");
	g_autofree char *flags = make_flags(make);

	g_strv_builder_add_many(argv, "env", "-i", "LC_ALL=C", flags, NULL);
	add_printf(argv, "PATH=%s:%s", tools, g_getenv("PATH") ?: "/usr/bin:/bin");
	add_printf(argv, "HOME=%s", work);
	add_printf(argv, "PWD=%s", dir);
	/* A function that ends by jumping to another would be missing from backtraces. */
	add_printf(argv,
		   "KCFLAGS=-g -ffile-prefix-map=%s=. -ffile-prefix-map=%s/= -idirafter %s/../include%s",
		   dir, dir, dir, make->is_users ? " -fno-optimize-sibling-calls" : "");
	add_printf(argv, "KBUILD_EXTRA_SYMBOLS=%s/extra.symvers", work);
	add_printf(argv, "MODLAB_RELEASE=%s", make->kernel->release);
	add_printf(argv, "MODLAB_MACHINE=%s", make->kernel->arch->uname);
	add_printf(argv, "MODLAB_KERNEL_DIR=%s", make->kernel->build_dir);
}

/* Runs @command in the copy of the source. */
static bool run(const struct module_make *make, const char *work, const char *const *command,
		struct process_result *result, GError **error)
{
	g_autofree char *dir = g_build_filename(work, MODULE_SOURCE_DIR, NULL);
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	struct process process = { .cwd = dir, .env = ARGV("LC_ALL=C"), .merge_stderr = true };
	g_auto(GStrv) argv = NULL;

	add_environment(make, work, dir, builder);
	g_strv_builder_addv(builder, (const char **)command);
	argv = g_strv_builder_end(builder);
	process.argv = (const char *const *)argv;
	if (!make->options.sandbox)
		return process_run(&process, result, error);
	process.timeout_s = BASE_SECONDS + SECONDS_PER_FILE * make->source->c_files;
	return module_sandbox_run(make->kernel, work, &process, result, error);
}

/* needs_own_rules() for the recipes as make expands them. The build reports what goes wrong. */
static bool expands_to_own_rules(const struct module_make *make, const char *work, const char *goal,
				 bool has_kbuild)
{
	g_auto(process_result) dry = {};

	/* Even a dry run starts the lines that have $(MAKE), so those are made to end there. */
	if (!run(make, work, ARGV("make", "--dry-run", "MAKE=exit 0; make", goal), &dry, NULL))
		return false;
	g_string_replace(g_string_prepend_c(dry.out, '\n'), "\n", "\n\t", 0);
	return needs_own_rules(g_string_prepend(dry.out, makefile_of(make->source))->str,
			       has_kbuild);
}

static bool run_build(const struct module_make *make, const char *work,
		      struct process_result *result, GError **error)
{
	const char *makefile = makefile_of(make->source);
	const char *goal = makefile && matches("^modules *:", makefile) ? "modules" : NULL;
	bool has_kbuild = module_source_text(make->source, "Kbuild");
	bool kbuild_reads_it = has_kbuild || module_source_text(make->source, "Makefile");
	g_autofree char *dkms = fs_data_path("modules/tools/dkms-build");
	g_autofree char *folder = g_strconcat("M=", work, "/" MODULE_SOURCE_DIR, NULL);
	/* What the makefile names here lies elsewhere, and is for the host's kernel. */
	g_autofree char *symvers = g_strdup_printf("KBUILD_EXTRA_SYMBOLS=%s/extra.symvers", work);

	if (module_source_text(make->source, "dkms.conf"))
		return run(make, work, ARGV("bash", dkms), result, error);
	if (makefile && (!kbuild_reads_it || needs_own_rules(makefile, has_kbuild) ||
			 expands_to_own_rules(make, work, goal, has_kbuild)))
		return run(make, work, ARGV("make", goal), result, error);
	return run(make, work,
		   ARGV("make", "-C", make->kernel->build_dir, folder, "modules", symvers), result,
		   error);
}

/* Cuts the paths of the kernel's headers down to "include/linux/fs.h". */
static char *shorten_headers(const char *log)
{
	g_autoptr(GRegex) regex = g_regex_new(
		"(?<![^\\s])\\S*?/(?=(arch/\\w+/)?include/(linux|asm|asm-generic|uapi|net|generated)/)",
		G_REGEX_RAW, 0, NULL);

	return g_regex_replace_literal(regex, log, -1, 0, "", 0, NULL) ?: g_strdup(log);
}

/* The compiler's messages with the user's paths for the copy's, and without make's backtrace. */
static char *tidy_log(const struct module_source *source, const char *dir, const char *raw)
{
	g_autoptr(GRegex) noise = g_regex_new(
		"^make(\\[\\d+\\])?: \\*\\*\\* \\[.*\\] Error \\d+\n|^make.*Waiting for unfinished.*\n",
		G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
	g_autofree char *quiet = g_regex_replace_literal(noise, raw, -1, 0, "", 0, NULL);
	bool is_folder = g_file_test(source->path, G_FILE_TEST_IS_DIR);
	g_autofree char *shown = is_folder ? g_strdup(source->path) :
					     g_path_get_dirname(source->path);
	g_autofree char *to = g_build_filename(shown, "/", NULL);
	g_autofree char *from = g_strconcat(dir, "/", NULL);
	g_autofree char *brief = shorten_headers(quiet && *quiet ? quiet : raw);
	GString *log = g_string_new(brief);

	g_string_replace(log, from, g_str_equal(to, "./") ? "" : to, 0);
	g_string_replace(log, dir, shown, 0);
	return g_strchomp(g_string_free(log, FALSE));
}

/* The first error explains the rest, so a long log is quoted from just before it. */
static char *quote_log(const char *log)
{
	g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
	guint count = g_strv_length(lines);
	guint first = 0;
	GString *quote = g_string_new(NULL);

	while (first + QUOTED_LINES < count && !strstr(lines[first + 3], "error"))
		first++;
	for (guint i = first; i < MIN(count, first + QUOTED_LINES); i++)
		g_string_append_printf(quote, "\n%.400s", lines[i]);
	return g_string_free(quote, FALSE);
}

static bool is_result(const struct module_make *make, const char *path)
{
	bool is_command = g_str_has_suffix(path, ".o.cmd") && !g_str_has_suffix(path, ".mod.o.cmd");

	return (g_str_has_suffix(path, ".ko") || (make->is_users && is_command)) &&
	       !g_file_test(path, G_FILE_TEST_IS_SYMLINK);
}

static bool collect(const struct module_make *make, const char *dir, const char *out,
		    GError **error)
{
	g_autoptr(GPtrArray) names = fs_list_tree(dir, error);
	bool has_module = false;

	if (!names)
		return false;
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *from = g_build_filename(dir, names->pdata[i], NULL);
		g_autofree char *name = g_path_get_basename(from);
		g_autofree char *to = g_build_filename(out, name, NULL);

		if (!is_result(make, from))
			continue;
		if (!fs_copy_file(from, to, error))
			return false;
		has_module |= g_str_has_suffix(name, ".ko");
	}
	return has_module ||
	       fail(error, STATUS_FAILED,
		    "building %s made no module\nList one in its Kbuild file or Makefile, as in `obj-m += name.o`.",
		    make->source->path);
}

/* Makes WORK/modules stand for /lib/modules, with the guest's kernel as the only one. */
static bool redirect_makefiles(const struct module_make *make, const char *work, GError **error)
{
	g_autofree char *modules = g_build_filename(work, "modules", NULL);
	g_autofree char *build = g_build_filename(modules, make->kernel->release, "build", NULL);

	module_source_edit_makefiles(make->source, HOST_KERNEL_DIR, build);
	module_source_edit_makefiles(make->source, HOST_MODULES_DIR, modules);
	module_source_edit_makefiles(make->source, HOST_TOOL_DIR, "");
	return fs_remove_tree(modules, error) &&
	       fs_make_link(make->kernel->build_dir, build, error);
}

static bool prepare(const struct module_make *make, const char *work, GError **error)
{
	g_autofree char *extra = g_build_filename(work, "extra.symvers", NULL);
	g_autofree char *own = g_build_filename(work, MODULE_SOURCE_DIR, "Module.symvers", NULL);

	/* Without its output, modpost runs again, and so repeats which symbols are undefined. */
	return redirect_makefiles(make, work, error) &&
	       module_source_copy(make->source, work, error) && fs_remove_tree(own, error) &&
	       g_file_set_contents(extra, make->symvers ?: "", -1, error);
}

/* A killed compiler may leave half an object, and a patch cannot be applied twice. */
static bool is_reusable(const struct module_make *make, const struct process_result *result)
{
	const char *dkms = module_source_text(make->source, "dkms.conf");

	return result->status < 128 && !(dkms && strstr(dkms, "PATCH"));
}

/* Fails if the build did for want of a tool or of room, for which the module is not to blame. */
static bool check_host(const struct module_make *make, const char *log, GError **error)
{
	for (const char *const *tool = ARGV("make", make->kernel->compiler); *tool; tool++) {
		g_autofree char *literal = g_regex_escape_string(*tool, -1);
		g_autofree char *complaint =
			g_strdup_printf("[ ']%s'?: ((command )?not found|No such file)", literal);
		g_autofree char *path = g_find_program_in_path(*tool);

		if (!path && matches(complaint, log))
			return fail(
				error, STATUS_UNTESTABLE,
				"%s is not installed\nInstall it; modules for %s are built with it.",
				*tool, make->kernel->release);
	}
	return make->options.sandbox || !strstr(log, "No space left on device") ||
	       fail(error, STATUS_UNTESTABLE,
		    "there is no room to build %s in %s\nMake room there, or point XDG_CACHE_HOME at another folder.",
		    make->source->path, cache_root());
}

bool module_make(const struct module_make *make, const char *work, const char *out, char **log,
		 GError **error)
{
	g_autofree char *dir = g_build_filename(work, MODULE_SOURCE_DIR, NULL);
	g_auto(process_result) result = {};
	g_autofree char *quote = NULL;

	if (!makefile_of(make->source) && !module_source_text(make->source, "Kbuild") &&
	    !module_source_text(make->source, "dkms.conf"))
		return fail(
			error, STATUS_USAGE,
			"%s has no Kbuild file, Makefile or dkms.conf\nName the folder that has one, or a single .c file.",
			make->source->path);
	if (!prepare(make, work, error) || !run_build(make, work, &result, error))
		return false;
	if (!make->options.sandbox && is_reusable(make, &result) &&
	    !module_source_settle(make->source, work, error))
		return false;

	*log = tidy_log(make->source, dir, result.out->str);
	if (!result.status)
		return collect(make, dir, out, error);
	if (!check_host(make, *log, error))
		return false;
	quote = quote_log(*log);
	return fail(error, STATUS_FAILED, "%s does not build for %s%s:%s", make->source->path,
		    make->kernel->release,
		    result.timed_out ? " in the time allowed" :
		    result.flooded || result.status == 128 + SIGPIPE ?
				       " without flooding its output" :
				       "",
		    quote);
}
