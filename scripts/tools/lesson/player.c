// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/lesson/player.h"

#include <string.h>

#include "scripts/lib/base/process.h"
#include "scripts/lib/modsource/path.h"
#include "scripts/lib/klog/log.h"
#include "scripts/lib/lab/lab.h"
#include "scripts/lib/lab/plug.h"
#include "scripts/lib/staging/stage.h"
#include "scripts/tools/lesson/folder.h"

#define STEP_TIMEOUT_S 120

/* What one `modlab shell` step has asked for. */
struct setting {
	struct options options;
	char **modules;
	char **builtin_dirs;
	char *append;
	struct cache_entry *folder;
	struct kernel *kernel;
	struct lab *lab;
};

struct player {
	const struct options *options;
	char **guest_words;
	GTree *files; /* text by name */
	struct setting setting;
	struct vm *guest;
	const char *condition; /* the one that was tested last */
	bool condition_holds;
};

static const struct guest_request plain_guest;

static int compare_names(const void *a, const void *b)
{
	return strcmp(a, b);
}

struct player *lesson_player_new(const struct options *options, char **guest_words)
{
	struct player *player = g_new0(struct player, 1);

	player->options = options;
	player->guest_words = guest_words;
	player->files = g_tree_new(compare_names);
	return player;
}

void lesson_player_drop_guest(struct player *player)
{
	g_clear_pointer(&player->guest, vm_stop);
}

static void drop_setting(struct player *player)
{
	struct setting *setting = &player->setting;

	lesson_player_drop_guest(player);
	g_clear_pointer(&setting->lab, lab_free);
	g_clear_pointer(&setting->kernel, kernel_close);
	g_clear_pointer(&setting->folder, cache_release);
	g_clear_pointer(&setting->modules, g_strfreev);
	g_clear_pointer(&setting->builtin_dirs, g_strfreev);
	g_clear_pointer(&setting->append, g_free);
}

void lesson_player_free(struct player *player)
{
	drop_setting(player);
	g_tree_unref(player->files);
	g_strfreev(player->guest_words);
	g_free(player);
}

void lesson_player_add_file(struct player *player, const struct lesson_file *file)
{
	g_tree_replace(player->files, file->name, file->text);
}

static bool names_kernel(const struct host_command *command)
{
	return lesson_host_command_value(command, "--kernel") ||
	       lesson_host_command_value(command, "--profile");
}

/* @kind, which is "distro" or "lab", as near as it comes to the kernel that the user has @chosen. */
static const char *follow_choice(const char *kind, const char *chosen)
{
	g_autofree char *spec = NULL;

	if (!chosen || strchr(kind, ':'))
		return kind;
	if (!kernel_spec_is_path(chosen))
		spec = g_strconcat(kind, strchr(chosen, ':'), NULL);
	else if (g_str_equal(kind, "lab") && modsource_path_is_kernel_source(chosen))
		spec = g_canonicalize_filename(chosen, NULL);
	return spec ? g_intern_string(spec) : kind;
}

struct kernel_request lesson_player_kernel(const struct host_command *command,
					   const struct options *options)
{
	if (!command || !names_kernel(command))
		return options->kernel;
	return (struct kernel_request){
		.spec = follow_choice(lesson_host_command_value(command, "--kernel") ?: "lab",
				      options->kernel.spec),
		.profile = lesson_host_command_value(command, "--profile"),
		.arch = options->kernel.arch,
		.jobs = options->kernel.jobs,
	};
}

bool lesson_player_needs_build(const struct lesson *lesson, const struct options *options,
			       struct kernel_request *request)
{
	for (guint i = 0; i < lesson->items->len; i++) {
		const struct lesson_step *step =
			g_array_index(lesson->items, struct lesson_item, i).step;
		g_autoptr(kernel) built = NULL;

		if (!step || !step->host || !names_kernel(step->host))
			continue;
		*request = lesson_player_kernel(step->host, options);
		if (!request->profile && g_str_has_prefix(request->spec, "distro"))
			continue;
		request->cached_only = true;
		built = kernel_open(request, NULL);
		if (!built)
			return true;
	}
	return false;
}

/* The values of an option, with those that name something in @dir turned into paths. */
static char **resolve_paths(const struct host_command *command, const char *option, const char *dir)
{
	g_autofree const char **values = lesson_host_command_values(command, option);
	char **paths = *values ? g_strdupv((char **)values) : NULL;

	for (char **path = paths; path && *path; path++) {
		g_autofree char *name = *path;

		*path = g_canonicalize_filename(name, dir);
		/* What is left is a kernel module's name, and must not be taken for a user's file. */
		if (!g_file_test(*path, G_FILE_TEST_EXISTS) && !strchr(name, '/') &&
		    !g_file_test(name, G_FILE_TEST_EXISTS) && g_str_equal(option, "-m")) {
			g_free(*path);
			*path = g_steal_pointer(&name);
		}
	}
	return paths;
}

static bool describe_guest(struct player *player, const struct host_command *command,
			   GError **error)
{
	g_autofree const char **appended = lesson_host_command_values(command, "--append");
	g_autofree char *own = g_strjoinv(" ", (char **)appended);
	struct setting *setting = &player->setting;
	struct options *options = &setting->options;

	*options = *player->options;
	options->kernel = lesson_player_kernel(command, player->options);
	setting->folder =
		lesson_step_folder(&options->kernel, player->files, command->names, error);
	if (!setting->folder)
		return false;
	setting->modules = resolve_paths(command, "-m", setting->folder->path);
	setting->builtin_dirs = resolve_paths(command, "--builtin", setting->folder->path);
	options->modules = (const char *const *)setting->modules;
	options->kernel.builtin_dirs = (const char *const *)setting->builtin_dirs;
	options->with = lesson_host_command_value(command, "--with");
	if (*own) {
		setting->append = g_strjoin(" ", own, options->append, NULL);
		options->append = setting->append;
	}
	return true;
}

static bool start_setting(struct player *player, GError **error)
{
	struct setting *setting = &player->setting;

	setting->kernel = kernel_open(&setting->options.kernel, error);
	if (setting->kernel)
		setting->lab = lab_new(setting->kernel, &setting->options, &plain_guest, error);
	return setting->lab;
}

struct vm *lesson_player_guest(struct player *player, GError **error)
{
	if (!player->setting.lab) {
		drop_setting(player);
		player->setting.options = *player->options;
		if (!start_setting(player, error))
			return NULL;
	}
	if (!player->guest)
		player->guest = lab_boot(player->setting.lab, error);
	return player->guest;
}

/* A module that does not build is something that a lesson may want to show. */
static bool observe_failure(GError *cause, const struct cache_entry *folder,
			    struct observation *seen, GError **error)
{
	g_autofree char *prefix = folder ? g_strconcat(folder->path, "/", NULL) : NULL;
	GString *message;

	if (error_status(cause) != STATUS_FAILED) {
		g_propagate_error(error, g_error_copy(cause));
		return false;
	}
	message = g_string_new(NULL);
	g_string_printf(message, "modlab: %s\n", cause->message);
	if (prefix)
		g_string_replace(message, prefix, "", 0);
	seen->output = g_string_free(message, FALSE);
	seen->ending = STATUS_FAILED;
	return true;
}

static bool run_shell_step(struct player *player, const struct host_command *command,
			   struct observation *seen, GError **error)
{
	g_autoptr(GError) cause = NULL;

	drop_setting(player);
	if (!describe_guest(player, command, &cause) || !start_setting(player, &cause))
		return observe_failure(cause, player->setting.folder, seen, error);
	return lesson_player_guest(player, error);
}

static void add_option(GStrvBuilder *argv, const char *option, const char *value)
{
	if (value)
		g_strv_builder_add_many(argv, option, value, NULL);
}

static char **make_argv(const struct host_command *command, const struct kernel_request *request,
			char **guest_words)
{
	g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
	/* The step runs in another folder. */
	bool is_path = request->spec && kernel_spec_is_path(request->spec);
	g_autofree char *path = is_path ? g_canonicalize_filename(request->spec, NULL) : NULL;

	g_strv_builder_add(argv, "/proc/self/exe");
	g_strv_builder_addv(argv, (const char **)command->argv);
	add_option(argv, "--arch", request->arch->name);
	if (lesson_host_command_takes(command, "--append"))
		g_strv_builder_addv(argv, (const char **)guest_words);
	/* These come after the step's own, and so replace them. */
	add_option(argv, "--kernel", path ?: request->spec);
	add_option(argv, "--profile", request->profile);
	for_each_fragment(fragment, request->fragments) {
		g_autofree char *copy = lesson_step_fragment_path(request, fragment);

		add_option(argv, "--config", copy);
	}
	return g_strv_builder_end(argv);
}

static bool run_host_step(struct player *player, const struct host_command *command,
			  struct observation *seen, GError **error)
{
	struct kernel_request request = lesson_player_kernel(command, player->options);
	g_auto(GStrv) argv = make_argv(command, &request, player->guest_words);
	struct process modlab = { .argv = (const char *const *)argv, .env = ARGV("COLUMNS=78") };
	g_auto(process_result) result = {};
	g_autoptr(cache_entry) folder = NULL;
	g_autoptr(GError) cause = NULL;

	folder = lesson_step_folder(&request, player->files, command->names, &cause);
	if (!folder)
		return observe_failure(cause, NULL, seen, error);
	modlab.cwd = folder->path;
	if (!process_run(&modlab, &result, error))
		return false;
	if (result.status == STATUS_UNTESTABLE)
		return fail(error, STATUS_UNTESTABLE, "%s", result.err->str);
	/* Beside a result, standard error has only progress, which depends on the cache. */
	seen->output =
		g_strdup(result.out->len || !result.status ? result.out->str : result.err->str);
	seen->ending = result.status;
	return true;
}

static bool run_guest_step(struct player *player, const char *line, struct observation *seen,
			   GError **error)
{
	g_autofree char *script = g_strconcat("exec 2>&1; ", line, NULL);
	const struct vm_command command = {
		.argv = ARGV("sh", "-c", script),
		.cwd = STAGE_DIR,
		.timeout_s = options_timeout(player->options, STEP_TIMEOUT_S),
		.collect_log = true,
		.on_request = lab_plug_request,
	};
	struct vm *guest = lesson_player_guest(player, error);
	g_auto(vm_result) result = {};
	bool crashed;

	if (!guest)
		return false;
	vm_exec(guest, &command, &result);
	crashed = result.end == VM_OOPS || result.end == VM_PANIC;
	if (result.end != VM_EXITED && !crashed)
		return vm_fail(guest, &result, error) || fail_as(error, STATUS_FAILED);
	seen->output = g_strdup(result.out->str);
	seen->log = klog_plain(crashed ? result.console->str : result.log->str);
	seen->ending = crashed ? ENDING_CRASH : result.status;
	if (crashed)
		lesson_player_drop_guest(player);
	return true;
}

static bool ask_guest(struct player *player, const char *condition, GError **error)
{
	g_auto(observation) seen = {};

	if (!run_guest_step(player, condition, &seen, error))
		return false;
	/* A misspelt command must not pass for a kernel that lacks something. */
	if (seen.ending != 0 && seen.ending != 1)
		return fail(error, STATUS_FAILED,
			    "the condition '%s' must exit with 0 or 1, and did neither\n%s",
			    condition, seen.output);
	player->condition = condition;
	player->condition_holds = !seen.ending;
	return true;
}

bool lesson_player_test_condition(struct player *player, const struct lesson_step *step,
				  bool *holds, GError **error)
{
	bool is_new = step->condition && step->condition != player->condition;

	if (is_new && !ask_guest(player, step->condition, error))
		return false;
	*holds = !step->condition || player->condition_holds;
	return true;
}

bool lesson_player_run(struct player *player, const struct lesson_step *step,
		       struct observation *seen, GError **error)
{
	if (!step->host)
		return run_guest_step(player, step->command, seen, error);
	if (step->host->starts_guest)
		return run_shell_step(player, step->host, seen, error);
	return run_host_step(player, step->host, seen, error);
}
