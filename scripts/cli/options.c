// SPDX-License-Identifier: GPL-2.0
#include "scripts/cli/options.h"

#include <string.h>

#include "scripts/lib/base/text.h"
#include "scripts/lib/kernel/config.h"

#define MAX_JOBS 1024

/* The shared options as typed. */
static struct {
	char *kernel, *profile, *arch, *accel, *timeout, *jobs, *format, *with;
	char **fragments, **append, **modules, **builtin, **udev_rules, **modprobe_confs;
	char **firmware;
	gboolean cold;
} typed;

/* Like the above, these last as long as the process. */
static struct kernel_fragment *fragments;

#define ONE(name, letter, field, value, help) \
	{ name, letter, 0, G_OPTION_ARG_FILENAME, &typed.field, help, value }
#define MANY(name, letter, field, value, help) \
	{ name, letter, 0, G_OPTION_ARG_FILENAME_ARRAY, &typed.field, help, value }

static const GOptionEntry kernel_entries[] = {
	ONE("kernel", 0, kernel, "K",
	    "distro (default), distro:6.1, distro:latest, lab[:SERIES], or a path"),
	ONE("profile", 0, profile, "NAME", "permissive (default), strict, debug, coverage or cfi"),
	MANY("config", 0, fragments, "FRAGMENT", "Add a config fragment to a kernel that is built"),
	ONE("arch", 0, arch, "ARCH", "x86_64 or arm64 (default: the host's)"),
	ONE("jobs", 'j', jobs, "N", "Compilers or guests at once (default: one per CPU)"),
	{},
};

static const GOptionEntry guest_entries[] = {
	ONE("accel", 0, accel, "HOW", "auto (default), kvm or tcg"),
	MANY("append", 0, append, "CMDLINE", "Add to the kernel's command line"),
	ONE("timeout", 0, timeout, "SECONDS", "Give up after this long; 0 for never"),
	{ "cold", 0, 0, G_OPTION_ARG_NONE, &typed.cold, "Boot afresh, with no tuning", NULL },
	{},
};

static const GOptionEntry module_entries[] = {
	MANY("module", 'm', modules, "MODULE", "Stage a .ko, .c file, folder or kernel module"),
	{},
};

static const GOptionEntry builtin_entries[] = {
	MANY("builtin", 0, builtin, "DIR", "Link an obj-m folder into the kernel as obj-y"),
	{},
};

static const GOptionEntry userspace_entries[] = {
	ONE("with", 0, with, "mdev|udev", "Run this device manager in the guest"),
	MANY("udev-rules", 0, udev_rules, "FILE", "Add a file to /etc/udev/rules.d"),
	MANY("modprobe-conf", 0, modprobe_confs, "FILE", "Add a file to /etc/modprobe.d"),
	MANY("firmware", 0, firmware, "PATH",
	     "Add a file, or a folder's content, to /lib/firmware"),
	{},
};

/* In the order of the bits of enum shared_options. */
static const GOptionEntry *const shared_entries[] = {
	kernel_entries, guest_entries, module_entries, builtin_entries, userspace_entries,
};

/* In the order of the bits of enum format. */
static const char *const format_names[] = { "text", "ktap", "json", "junit", "html", NULL };

static const char *const accel_names[] = {
	[VM_ACCEL_AUTO] = "auto",
	[VM_ACCEL_KVM] = "kvm",
	[VM_ACCEL_TCG] = "tcg",
	NULL,
};

/* Those of @names whose bits are in @allowed, as "a|b". */
static char *list_choices(const char *const *names, unsigned int allowed)
{
	GString *list = g_string_new(NULL);

	for (int i = 0; names[i]; i++)
		if (allowed & 1U << i)
			g_string_append_printf(list, "%s%s", list->len ? "|" : "", names[i]);
	return g_string_free(list, FALSE);
}

/* The index of @value in @names, 0 if it was not given, or -1. */
static int parse_choice(const char *option, const char *value, const char *const *names,
			unsigned int allowed, GError **error)
{
	g_autofree char *choices = NULL;

	if (!value)
		return 0;
	for (int i = 0; names[i]; i++)
		if (allowed & 1U << i && g_str_equal(value, names[i]))
			return i;
	choices = list_choices(names, allowed);
	fail(error, STATUS_USAGE, "%s takes %s, not '%s'", option, choices, value);
	return -1;
}

/* Leaves @number alone if @value was not given. */
static bool parse_number(const char *option, const char *value, int min, int max, gint64 *number,
			 GError **error)
{
	if (!value || g_ascii_string_to_signed(value, 10, min, max, number, NULL))
		return true;
	return fail(error, STATUS_USAGE, "%s takes a whole number from %d to %d, not '%s'", option,
		    min, max, value);
}

/* A command line pasted from a file may span lines, which the kernel's may not. */
static const char *join_cmdline(char **parts)
{
	g_autofree char *joined = parts ? g_strjoinv(" ", parts) : NULL;

	return joined ? g_intern_string(g_strstrip(g_strdelimit(joined, "\r\n\t", ' '))) : NULL;
}

static bool read_fragments(GError **error)
{
	if (!typed.fragments)
		return true;
	fragments = g_new0(struct kernel_fragment, g_strv_length(typed.fragments) + 1);
	for (size_t i = 0; typed.fragments[i]; i++) {
		fragments[i].path = typed.fragments[i];
		fragments[i].text = kernel_config_load(fragments[i].path, error);
		if (!fragments[i].text)
			return false;
	}
	return true;
}

static bool interpret(const struct command *command, struct options *options, GError **error)
{
	const struct arch *arch = arch_find(typed.arch, error);
	gint64 jobs = g_get_num_processors();
	gint64 timeout = -1;
	int format, accel;

	if (!arch || !parse_number("-j", typed.jobs, 1, MAX_JOBS, &jobs, error))
		return false;
	if (!parse_number("--timeout", typed.timeout, 0, INT_MAX, &timeout, error))
		return false;
	format = parse_choice("--format", typed.format, format_names, command->formats, error);
	if (format < 0)
		return false;
	accel = parse_choice("--accel", typed.accel, accel_names, ~0U, error);
	if (accel < 0 || !read_fragments(error))
		return false;

	*options = (struct options){
		.kernel.spec = typed.kernel,
		.kernel.arch = arch,
		.kernel.profile = typed.profile,
		.kernel.fragments = fragments,
		.kernel.builtin_dirs = (const char *const *)typed.builtin,
		.kernel.jobs = jobs,
		.format = 1U << format,
		.accel = accel,
		.append = join_cmdline(typed.append),
		.timeout_s = (int)timeout,
		.cold = typed.cold,
		.modules = (const char *const *)typed.modules,
		.with = typed.with,
		.udev_rules = (const char *const *)typed.udev_rules,
		.modprobe_confs = (const char *const *)typed.modprobe_confs,
		.firmware = (const char *const *)typed.firmware,
	};
	return true;
}

char **cli_options_guest_words(const struct options *options)
{
	g_autofree char *timeout = g_strdup_printf("%d", options->timeout_s);
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();

	if (options->accel != VM_ACCEL_AUTO)
		g_strv_builder_add_many(words, "--accel", accel_names[options->accel], NULL);
	if (options->append)
		g_strv_builder_add_many(words, "--append", options->append, NULL);
	if (options->timeout_s >= 0)
		g_strv_builder_add_many(words, "--timeout", timeout, NULL);
	if (options->cold)
		g_strv_builder_add(words, "--cold");
	return g_strv_builder_end(words);
}

static void add_entries(GOptionContext *context, const GOptionEntry *entries, GPtrArray *names)
{
	g_option_context_add_main_entries(context, entries, NULL);
	for (; entries->long_name; entries++)
		g_ptr_array_add(names, (char *)entries->long_name);
}

/* Restates GLib's complaint, with the nearest option if it was about an unknown one. */
static void explain_error(const struct command *command, const GError *cause, GPtrArray *names,
			  GError **error)
{
	const char *unknown = strstr(cause->message, " --");

	g_ptr_array_add(names, NULL);
	if (cause->code == G_OPTION_ERROR_UNKNOWN_OPTION && unknown) {
		g_autofree char *word = g_strndup(unknown + 3, strcspn(unknown + 3, "="));

		fail(error, STATUS_USAGE,
		     "%s has no option --%s\nThe nearest is --%s; `modlab %s --help` lists them.",
		     command->name, word, text_nearest(word, (const char *const *)names->pdata),
		     command->name);
	} else {
		fail(error, STATUS_USAGE, "%s\nSee `modlab %s --help`.", cause->message,
		     command->name);
	}
}

/* GLib leaves the "--" in place when something that looks like an option follows it. */
static char **arguments_after_options(char **argv, bool takes_command)
{
	char **arguments = argv + 1;

	for (char **next = arguments; *next; next++) {
		if (g_str_equal(*next, "--")) {
			memmove(next, next + 1, g_strv_length(next) * sizeof(*next));
			break;
		}
		if (takes_command)
			break;
	}
	return arguments;
}

/* GLib does not know make's -j2. If that is what it stumbled over, spells it as --jobs=2. */
static bool respell_jobs(char **argv, const GError *cause)
{
	for (; *argv; argv++) {
		g_autofree char *option = NULL;

		if (!g_regex_match_simple("^-j[0-9]+$", *argv, G_REGEX_RAW, 0) ||
		    !strstr(cause->message, "-j"))
			continue;
		option = g_strconcat("--jobs=", *argv + 2, NULL);
		*argv = (char *)g_intern_string(option);
		return true;
	}
	return false;
}

/* Removes the options from @argv. */
static bool parse(GOptionContext *context, char **argv, GError **error)
{
	int argc = (int)g_strv_length(argv);

	while (!g_option_context_parse(context, &argc, &argv, error)) {
		if (!respell_jobs(argv, *error))
			return false;
		g_clear_error(error);
	}
	argv[argc] = NULL;
	return true;
}

char **cli_options_parse(const struct command *command, char **argv, struct options *options,
			 GError **error)
{
	g_autoptr(GOptionContext) context = g_option_context_new(command->arguments);
	g_autofree char *examples = g_strconcat("Examples:\n", command->examples, NULL);
	g_autofree char *formats = list_choices(format_names, command->formats);
	g_autofree char *program = g_strconcat("modlab ", command->name, NULL);
	const GOptionEntry format_entries[] = {
		ONE("format", 0, format, formats, "How to print the result"),
		{},
	};
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	g_autoptr(GError) cause = NULL;

	g_set_prgname(program);
	g_option_context_set_summary(context, command->summary);
	g_option_context_set_description(context, examples);
	g_option_context_set_strict_posix(context, command->takes_command);
	g_ptr_array_add(names, "help");
	if (command->options)
		add_entries(context, command->options, names);
	for (size_t i = 0; i < G_N_ELEMENTS(shared_entries); i++)
		if (command->shared & 1U << i)
			add_entries(context, shared_entries[i], names);
	if (command->formats)
		add_entries(context, format_entries, names);

	if (!parse(context, argv, &cause)) {
		explain_error(command, cause, names, error);
		return NULL;
	}
	if (!interpret(command, options, error))
		return NULL;
	return arguments_after_options(argv, command->takes_command);
}
