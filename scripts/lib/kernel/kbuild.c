// SPDX-License-Identifier: GPL-2.0
/*
 * The output lies directly inside the tree of links. Kbuild then names every source by a relative
 * path, so that ccache recognises a file whichever tree and workspace it comes from.
 */
#include "scripts/lib/kernel/kbuild.h"

#include <string.h>
#include <unistd.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/key.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/base/progress.h"
#include "scripts/lib/base/text.h"
#include "scripts/lib/kernel/config.h"
#include "scripts/lib/kernel/seed.h"
#include "scripts/lib/kernel/stale.h"

#define QUOTED_LINES 12

/* What an outer make, or a developer's shell, may have set for some other build. */
#define FOREIGN_VARIABLES                                                                     \
	"^(MAKE.*|MFLAGS|KBUILD_.*|KCONFIG_.*|CONFIG_.*|INSTALL_.*|MODLAB_FORM|LOCALVERSION|" \
	"KERNELRELEASE|K[A-Z]*FLAGS|CROSS_COMPILE|LLVM.*|OUTPUT|[CMOVW])$"

/*
 * With CCACHE_DEPEND, ccache trusts the compiler's list of dependencies, which makes a cache miss
 * much cheaper. That list lacks files that .incbin reads, such as the signing key. So ccache is
 * not used for a source with .incbin, nor for built-in modules, which may use it anywhere.
 */
#define CCACHE_PREFIX                                                                               \
	"$(if $(filter %.c %.S,$<),$(if $(findstring incbin,$(file <$<))$(findstring /modlab/,$<)," \
	"env CCACHE_DISABLE=1 ,ccache ))"

/* ccache goes by the date of the program that it runs, which says nothing if that is a wrapper. */
#define CCACHE_SETTINGS "CCACHE_DEPEND=1", "CCACHE_COMPILERCHECK=%compiler% -v"

/*
 * Before Linux 6.14, the boot code names no C standard and does not compile as C23, which is the
 * default since GCC 15. Kbuild's own -std comes later on the command line, and overrides this one.
 */
#define KERNEL_STANDARD "-std=gnu11"

#define ERROR_LINE                                                                               \
	"(?i:\\berror:)|undefined (reference|symbol)|multiple definition|: not found|\\*\\*\\*|" \
	"No space left|syntax error"
#define CONTEXT_LINE "^(In file included | +from )|: (In function|in function|At top level)"

static char *workspace_path(const struct kbuild *kbuild, const char *name)
{
	return g_build_filename(kbuild->workspace->path, name, NULL);
}

bool kernel_kbuild_open(struct kbuild *kbuild, const char *const *names, GError **error)
{
	kbuild->workspace = cache_workspace(WORKSPACE_KIND, names[0], error);
	if (!kbuild->workspace || !kernel_seed_workspace(kbuild->workspace->path, names, error))
		return false;
	kbuild->links = workspace_path(kbuild, WORKSPACE_LINKS);
	kbuild->output = g_build_filename(kbuild->links, TREE_OUTPUT, NULL);
	if (!fs_make_dir(kbuild->output, error))
		return false;
	if (!kernel_tree_link(kbuild->tree, kbuild->links, error))
		return false;
	if (!kernel_stale_forget(kbuild->workspace->path, kbuild->output, kbuild->tree->listing,
				 kbuild->can_change, error))
		return false;
	return !kbuild->recipe->profile->instruments_loader ||
	       (kernel_tree_extend_makefile(kbuild->links, "kernel/module", "GCOV_PROFILE := y\n",
					    error) &&
		kernel_tree_extend_makefile(
			kbuild->links, "kernel",
			"GCOV_PROFILE_module.o := y\nGCOV_PROFILE_params.o := y\n", error));
}

void kernel_kbuild_close(struct kbuild *kbuild)
{
	g_clear_pointer(&kbuild->workspace, cache_release);
	g_clear_pointer(&kbuild->links, g_free);
	g_clear_pointer(&kbuild->output, g_free);
}

char *kernel_kbuild_first_error(const char *log)
{
	g_autoptr(GRegex) is_error = g_regex_new(ERROR_LINE, G_REGEX_RAW, 0, NULL);
	g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
	GString *quote = g_string_new(NULL);
	size_t found = 0, first;

	while (lines[found] && !g_regex_match(is_error, lines[found], 0, NULL))
		found++;
	if (!lines[found])
		g_string_append(quote, text_last_lines(log, QUOTED_LINES));
	first = found;
	/* If make is the first to complain, the reason is in the lines before. */
	while (lines[found] && first && found - first < QUOTED_LINES / 2 &&
	       (g_str_has_prefix(lines[found], "make") ||
		g_regex_match_simple(CONTEXT_LINE, lines[first - 1], G_REGEX_RAW, 0)))
		first--;
	for (size_t i = first; lines[i] && i < found + QUOTED_LINES; i++) {
		if (i > found && g_str_has_prefix(lines[i], "make"))
			break;
		if (!g_regex_match_simple("^  [A-Z][A-Z]", lines[i], G_REGEX_RAW, 0))
			g_string_append_printf(quote, "%.400s\n", lines[i]);
	}
	return g_strchomp(g_string_free(quote, FALSE));
}

static void add_environment(struct args *changes)
{
	g_autoptr(GRegex) foreign = g_regex_new(FOREIGN_VARIABLES, G_REGEX_RAW, 0, NULL);
	g_auto(GStrv) names = g_listenv();

	for (char **name = names; *name; name++)
		if (g_regex_match(foreign, *name, 0, NULL))
			args_add(changes, *name);
	args_add(changes, "LC_ALL=C", CCACHE_SETTINGS, "KBUILD_BUILD_USER=modlab",
		 "KBUILD_BUILD_HOST=modlab", "KBUILD_BUILD_VERSION=1");
}

static void add_make_command(const struct kbuild *kbuild, const char *lock, struct args *argv)
{
	g_autofree char *ccache = g_find_program_in_path("ccache");

	args_add(argv, "flock", "--shared", "--no-fork", lock, "make");
	args_add_printf(argv, "O=%s", TREE_OUTPUT);
	args_add_printf(argv, "-j%u", kbuild->jobs ?: g_get_num_processors());
	args_add_all(argv, ARGV_OF(kbuild->recipe->make_args));
	args_add_printf(argv, "CC=%s%s " KERNEL_STANDARD, ccache ? CCACHE_PREFIX : "",
			kbuild->recipe->compiler);
}

struct steps {
	unsigned int count;
	gint64 next_note;
};

/* Kbuild announces each step as "  CC      kernel/fork.o". Only the notes reach a log file. */
static void show_step(const char *line, void *data)
{
	struct steps *steps = data;

	if (!g_str_has_prefix(line, "  ") || !g_ascii_isupper(line[2]))
		return;
	steps->count++;
	if (g_get_monotonic_time() >= steps->next_note) {
		steps->next_note = g_get_monotonic_time() + G_TIME_SPAN_MINUTE;
		progress_note("Still building, at step %u", steps->count);
	}
	progress_update("step %u:%.60s", steps->count, line + 1);
}

/* Replaces Kbuild's relative paths by paths in the source tree. */
static char *with_source_paths(const struct kbuild *kbuild, const char *quote)
{
	g_autoptr(GRegex) relative = g_regex_new("(?<![\\w/.])\\.\\./", G_REGEX_RAW, 0, NULL);
	g_autofree char *source = g_strconcat(kbuild->tree->dir, "/", NULL);

	return g_regex_replace_literal(relative, quote, -1, 0, source, 0, NULL);
}

bool kernel_kbuild_make(const struct kbuild *kbuild, const char *const *goals, GError **error)
{
	g_autofree char *log_path = workspace_path(kbuild, "log");
	g_autofree char *lock = kernel_stale_begin(kbuild->workspace->path, error);
	g_auto(args) argv = {}, env = {};
	g_auto(process_result) result = {};
	g_autofree char *first_error = NULL;
	g_autofree char *quote = NULL;
	struct steps steps = { .next_note = g_get_monotonic_time() + G_TIME_SPAN_MINUTE };
	struct process make = {
		.cwd = kbuild->links,
		.merge_stderr = true,
		.on_line = show_step,
		.data = &steps,
	};

	if (!lock)
		return false;
	add_make_command(kbuild, lock, &argv);
	args_add_all(&argv, goals);
	add_environment(&env);
	make.argv = argv.words;
	make.env = env.words;
	if (!process_run(&make, &result, error))
		return false;
	progress_done();
	g_file_set_contents(log_path, result.out->str, (gssize)result.out->len, NULL);
	if (!result.status) {
		kernel_stale_end(kbuild->workspace->path);
		return true;
	}
	first_error = kernel_kbuild_first_error(result.out->str);
	quote = with_source_paths(kbuild, first_error);
	return fail(error, STATUS_UNTESTABLE, "%s does not build:\n%s\nThe whole log is in %s.",
		    kbuild->name, quote, log_path);
}

/*
 * An option that the tree does not have at all was renamed or removed. That must not stop a
 * bisection. A guest checks for what it cannot do without, and a test case for what it needs.
 */
static void drop_unknown_options(const struct kbuild *kbuild, GHashTable *wanted,
				 GHashTable *actual)
{
	g_autoptr(GHashTable) known = NULL;
	GHashTableIter options;
	char *name, *value;

	g_hash_table_iter_init(&options, wanted);
	while (g_hash_table_iter_next(&options, (void **)&name, (void **)&value)) {
		if (kernel_config_lookup(actual, name) || g_str_equal(value, "n"))
			continue;
		known = known ?: kernel_tree_config_options(kbuild->tree);
		if (kernel_config_lookup(known, name))
			continue;
		progress_note("%s has no option CONFIG_%s, so it is built without", kbuild->name,
			      name);
		g_hash_table_iter_remove(&options);
	}
}

/* Reads the .config into @actual, and fails unless it has all of @wanted. */
static bool check_options(const struct kbuild *kbuild, GHashTable *wanted, GHashTable *actual,
			  GError **error)
{
	g_autofree char *path = g_build_filename(kbuild->output, ".config", NULL);
	bool are_users = wanted == kbuild->recipe->users;
	g_autofree char *unmet = NULL;

	g_hash_table_remove_all(actual);
	if (!kernel_config_read(actual, path, error))
		return false;
	if (!are_users)
		drop_unknown_options(kbuild, wanted, actual);
	unmet = kernel_config_unmet(wanted, actual);
	if (!unmet)
		return true;
	if (are_users && kbuild->recipe->has_whole_config) {
		progress_note("These options from --config did not take:\n%s", g_strchomp(unmet));
		return true;
	}
	return fail(error, are_users ? STATUS_USAGE : STATUS_UNTESTABLE,
		    "these options %s did not take in %s:\n%s%s",
		    are_users ? "from --config" : "of the profile", kbuild->name, unmet,
		    are_users ? "Check their names, and add the options that they depend on." :
				"To do without one, set it to n in a --config fragment.");
}

/* Of two members of a choice, Kconfig takes the later, so the order matters. */
static bool write_merged(GHashTable *base, GHashTable *changes, const char *path, GError **error)
{
	g_autofree char *second = kernel_config_format(changes);
	g_autofree char *first = NULL;
	g_autofree char *text = NULL;

	kernel_config_remove(base, changes);
	first = kernel_config_format(base);
	text = g_strconcat(first, second, NULL);
	return g_file_set_contents(path, text, -1, error);
}

/* modlab's options start from allnoconfig, to keep the kernel small. The user's get defaults. */
static bool configure(const struct kbuild *kbuild, GError **error)
{
	g_autofree char *ours = g_build_filename(kbuild->output, "modlab.config", NULL);
	g_autofree char *path = g_build_filename(kbuild->output, ".config", NULL);
	const struct recipe *recipe = kbuild->recipe;
	g_autofree char *text = kernel_config_format(recipe->ours);
	g_autoptr(GHashTable) config = kernel_config_new();

	if (!g_file_set_contents(ours, text, -1, error))
		return false;
	if (!kernel_kbuild_make(kbuild, ARGV("KCONFIG_ALLCONFIG=modlab.config", "allnoconfig"),
				error))
		return false;
	if (!check_options(kbuild, recipe->required, config, error))
		return false;
	if (!g_hash_table_size(recipe->users))
		return true;
	if (!write_merged(config, recipe->users, path, error))
		return false;
	if (!kernel_kbuild_make(kbuild, ARGV("olddefconfig"), error))
		return false;
	return check_options(kbuild, recipe->users, config, error);
}

bool kernel_kbuild_configure(const struct kbuild *kbuild, GError **error)
{
	g_autoptr(GChecksum) key = g_checksum_copy(kbuild->tree->headers_key);
	g_autofree char *stamp = g_build_filename(kbuild->output, ".modlab-configured", NULL);
	g_autofree char *last = NULL;
	g_autofree char *now = NULL;

	kernel_recipe_add_to_key(kbuild->recipe, key);
	now = key_finish(key);
	if (g_file_get_contents(stamp, &last, NULL, NULL) && g_str_equal(last, now))
		return true;
	unlink(stamp);
	if (!configure(kbuild, error))
		return false;
	return g_file_set_contents(stamp, now, -1, error);
}
