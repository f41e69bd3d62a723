// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/lesson/player.h"

#include <string.h>

#include "scripts/lib/base/process.h"
#include "scripts/lib/base/progress.h"
#include "scripts/lib/klog/log.h"
#include "scripts/lib/lab/lab.h"
#include "scripts/lib/lab/plug.h"
#include "scripts/lib/modsource/path.h"
#include "scripts/lib/staging/stage.h"
#include "scripts/tools/lesson/folder.h"

static constexpr unsigned int STEP_TIMEOUT_S = 120;

/* This is about how long the lab kernel takes to build on one processor. */
static constexpr unsigned int KERNEL_BUILD_CPU_MINUTES = 16;

/* The kind of guest that the last `modlab shell` step asked for. */
struct guest_setup {
	struct options options;
	struct args modules;
	struct args builtin_dirs;
	char *append;
	struct cache_entry *folder;
	struct kernel *kernel;
	struct lab *lab;
};

struct lesson_player {
	const struct options *options;
	const char *const *guest_words;
	GTree *files; /* maps the name of each of the lesson's files to its text */
	struct guest_setup setup;
	struct vm *guest;
	const char *condition; /* the condition that was tested last */
	bool condition_holds;
};

static const struct guest_request plain_guest;

struct lesson_player *lesson_player_new(const struct options *options,
					const char *const *guest_words)
{
	struct lesson_player *player = g_new0(struct lesson_player, 1);

	player->options = options;
	player->guest_words = guest_words;
	player->files = g_tree_new((GCompareFunc)strcmp);
	return player;
}

void lesson_player_drop_guest(struct lesson_player *player)
{
	g_clear_pointer(&player->guest, vm_stop);
}

static void drop_setup(struct lesson_player *player)
{
	struct guest_setup *setup = &player->setup;

	lesson_player_drop_guest(player);
	g_clear_pointer(&setup->lab, lab_free);
	g_clear_pointer(&setup->kernel, kernel_close);
	g_clear_pointer(&setup->folder, cache_release);
	args_clear(&setup->modules);
	args_clear(&setup->builtin_dirs);
	g_clear_pointer(&setup->append, g_free);
}

void lesson_player_free(struct lesson_player *player)
{
	drop_setup(player);
	g_tree_unref(player->files);
	g_free(player);
}

void lesson_player_add_file(struct lesson_player *player, const struct lesson_file *file)
{
	g_tree_replace(player->files, file->name, file->text);
}

static bool names_kernel(const struct host_command *command)
{
	return lesson_host_command_value(command, "--kernel") ||
	       lesson_host_command_value(command, "--profile");
}

/* Gives @kind, which is "distro" or "lab", the version or source tree that the user has @chosen. */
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
	if (!names_kernel(command))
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
		const struct lesson_step *step = lesson_item_at(lesson, i)->step;
		g_autoptr(kernel) built = NULL;

		if (!step || !names_kernel(step->host))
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

bool lesson_player_announce_build(const struct lesson *lesson, const struct options *options)
{
	unsigned int jobs = MIN(options->kernel.jobs, g_get_num_processors());
	struct kernel_request request;

	if (!lesson_player_needs_build(lesson, options, &request))
		return false;
	progress_note(
		"lesson %s needs a kernel that is not built yet (--kernel %s%s%s).\nBuilding it takes about %u minutes here, once.",
		lesson->name, request.spec, request.profile ? " --profile " : "",
		request.profile ?: "", MAX(KERNEL_BUILD_CPU_MINUTES / jobs, 2));
	return true;
}

/* Returns the values of @option as paths in @dir, except for the names of the kernel's modules. */
static struct args resolve_paths(const struct host_command *command, const char *option,
				 const char *dir)
{
	g_auto(args) names = lesson_host_command_values(command, option);
	struct args paths = {};

	for (size_t i = 0; i < names.count; i++) {
		const char *name = names.words[i];
		g_autofree char *path = g_canonicalize_filename(name, dir);
		/* A bare name must not reach a file of that name in the user's current folder. */
		bool is_module_name = g_str_equal(option, "-m") && !strchr(name, '/') &&
				      !g_file_test(path, G_FILE_TEST_EXISTS) &&
				      !g_file_test(name, G_FILE_TEST_EXISTS);

		args_add(&paths, is_module_name ? name : path);
	}
	return paths;
}

static bool describe_guest(struct lesson_player *player, const struct host_command *command,
			   GError **error)
{
	struct args appended = lesson_host_command_values(command, "--append");
	g_auto(GStrv) words = args_finish(&appended);
	g_autofree char *own = g_strjoinv(" ", words);
	struct guest_setup *setup = &player->setup;
	struct options *options = &setup->options;

	*options = *player->options;
	options->kernel = lesson_player_kernel(command, player->options);
	setup->folder = lesson_step_folder(&options->kernel, player->files, &command->names, error);
	if (!setup->folder)
		return false;
	setup->modules = resolve_paths(command, "-m", setup->folder->path);
	setup->builtin_dirs = resolve_paths(command, "--builtin", setup->folder->path);
	options->modules = setup->modules.words;
	options->kernel.builtin_dirs = setup->builtin_dirs.words;
	options->with = lesson_host_command_value(command, "--with");
	if (*own) {
		setup->append = g_strjoin(" ", own, options->append, NULL);
		options->append = setup->append;
	}
	return true;
}

static bool start_setup(struct lesson_player *player, GError **error)
{
	struct guest_setup *setup = &player->setup;

	setup->kernel = kernel_open(&setup->options.kernel, error);
	if (setup->kernel)
		setup->lab = lab_new(setup->kernel, &setup->options, &plain_guest, error);
	return setup->lab;
}

struct vm *lesson_player_guest(struct lesson_player *player, GError **error)
{
	if (!player->setup.lab) {
		drop_setup(player);
		player->setup.options = *player->options;
		if (!start_setup(player, error))
			return NULL;
	}
	if (!player->guest)
		player->guest = lab_boot(player->setup.lab, error);
	return player->guest;
}

/* A lesson may want to show a module that does not build, so that is a result and no error. */
static bool observe_failure(GError *cause, const struct cache_entry *folder,
			    struct observation *seen, GError **error)
{
	g_autofree char *prefix = folder ? g_strconcat(folder->path, "/", NULL) : NULL;
	GString *message;

	if (error_status(cause) != STATUS_FAILED)
		return fail(error, error_status(cause), "%s", cause->message);
	message = g_string_new(NULL);
	g_string_printf(message, "modlab: %s\n", cause->message);
	if (prefix)
		g_string_replace(message, prefix, "", 0);
	seen->output = g_string_free(message, FALSE);
	seen->ending = STATUS_FAILED;
	return true;
}

static bool run_shell_step(struct lesson_player *player, const struct host_command *command,
			   struct observation *seen, GError **error)
{
	g_autoptr(GError) cause = NULL;

	drop_setup(player);
	if (!describe_guest(player, command, &cause))
		return observe_failure(cause, player->setup.folder, seen, error);
	if (!start_setup(player, &cause))
		return observe_failure(cause, player->setup.folder, seen, error);
	return lesson_player_guest(player, error);
}

static struct args make_argv(const struct host_command *command,
			     const struct kernel_request *request, const char *const *guest_words)
{
	/* The step runs in another folder, so a kernel's path must be absolute. */
	bool is_path = request->spec && kernel_spec_is_path(request->spec);
	g_autofree char *path = is_path ? g_canonicalize_filename(request->spec, NULL) : NULL;
	struct args argv = {};

	args_add(&argv, "/proc/self/exe");
	args_add_all(&argv, command->argv.words);
	args_add(&argv, "--arch", request->arch->name);
	if (lesson_host_command_takes(command, "--append"))
		args_add_all(&argv, guest_words);
	/* These options come after the step's own, so they override them. */
	if (request->spec)
		args_add(&argv, "--kernel", path ?: request->spec);
	if (request->profile)
		args_add(&argv, "--profile", request->profile);
	for_each_fragment(fragment, request->fragments) {
		g_autofree char *copy = lesson_step_fragment_path(request, fragment);

		args_add(&argv, "--config", copy);
	}
	return argv;
}

static bool run_host_step(struct lesson_player *player, const struct host_command *command,
			  struct observation *seen, GError **error)
{
	struct kernel_request request = lesson_player_kernel(command, player->options);
	g_auto(args) argv = make_argv(command, &request, player->guest_words);
	struct process modlab = { .argv = argv.words, .env = ARGV("COLUMNS=78") };
	g_auto(process_result) result = {};
	g_autoptr(cache_entry) folder = NULL;
	g_autoptr(GError) cause = NULL;

	folder = lesson_step_folder(&request, player->files, &command->names, &cause);
	if (!folder)
		return observe_failure(cause, NULL, seen, error);
	modlab.cwd = folder->path;
	if (!process_run(&modlab, &result, error))
		return false;
	if (result.status == STATUS_UNTESTABLE)
		return fail(error, STATUS_UNTESTABLE, "%s", result.err->str);
	/* Unless the command only failed, standard error has just progress notes, which vary. */
	seen->output =
		g_strdup(result.out->len || !result.status ? result.out->str : result.err->str);
	seen->ending = result.status;
	return true;
}

static bool run_guest_step(struct lesson_player *player, const char *line, struct observation *seen,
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
	if (result.end != VM_EXITED && !crashed) {
		(void)vm_fail(guest, &result, error);
		return fail_as(error, STATUS_FAILED);
	}
	seen->output = g_strdup(result.out->str);
	seen->log = klog_plain(crashed ? result.console->str : result.log->str);
	seen->ending = crashed ? ENDING_CRASH : result.status;
	if (crashed)
		lesson_player_drop_guest(player);
	return true;
}

static bool run_condition(struct lesson_player *player, const char *condition, GError **error)
{
	g_auto(observation) seen = {};

	if (!run_guest_step(player, condition, &seen, error))
		return false;
	/* A misspelt command exits with 127, which must not count as a missing kernel feature. */
	if (seen.ending != 0 && seen.ending != 1)
		return fail(error, STATUS_FAILED,
			    "the condition '%s' must exit with 0 or 1, and did neither\n%s",
			    condition, seen.output);
	player->condition = condition;
	player->condition_holds = !seen.ending;
	return true;
}

bool lesson_player_test_condition(struct lesson_player *player, const struct lesson_step *step,
				  bool *holds, GError **error)
{
	bool is_new = step->condition && step->condition != player->condition;

	if (is_new && !run_condition(player, step->condition, error))
		return false;
	*holds = !step->condition || player->condition_holds;
	return true;
}

bool lesson_player_run(struct lesson_player *player, const struct lesson_step *step,
		       struct observation *seen, GError **error)
{
	if (!step->host)
		return run_guest_step(player, step->command, seen, error);
	if (step->host->starts_guest)
		return run_shell_step(player, step->host, seen, error);
	return run_host_step(player, step->host, seen, error);
}
