// SPDX-License-Identifier: GPL-2.0
#include "scripts/cli/options.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "scripts/lib/base/args.h"
#include "scripts/lib/base/text.h"
#include "scripts/lib/kernel/config.h"

#define MAX_JOBS 1024

/* getopt_long() returns a short option's letter, or this plus the index of a long option. */
#define FIRST_LONG_CODE 256

/* The shared options as typed. */
static struct {
	char *kernel, *profile, *arch, *accel, *timeout, *jobs, *format, *with;
	char **fragments, **append, **modules, **builtin, **udev_rules, **modprobe_confs;
	char **firmware;
	gboolean cold;
} typed;

/* The options, and these fragments, stay allocated until the program ends. */
static struct kernel_fragment *fragments;
static enum output_format chosen_format;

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
	{ "cold", 0, 0, G_OPTION_ARG_NONE, &typed.cold,
	  "Boot again, with no snapshot and no tuning", NULL },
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

/* In the order of the bits of enum output_format. */
static const char *const format_names[] = { "text", "ktap", "json", "junit", "html", NULL };

static const char *const accel_names[] = {
	[VM_ACCEL_AUTO] = "auto",
	[VM_ACCEL_KVM] = "kvm",
	[VM_ACCEL_TCG] = "tcg",
	NULL,
};

/* Returns the @names whose bits are set in @allowed, in the form "a|b". */
static char *list_choices(const char *const *names, unsigned int allowed)
{
	GString *list = g_string_new(NULL);

	for (int i = 0; names[i]; i++)
		if (allowed & 1U << i)
			g_string_append_printf(list, "%s%s", list->len ? "|" : "", names[i]);
	return g_string_free(list, FALSE);
}

/* Returns the index of @value in @names, 0 if the option was not given, or -1 on error. */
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

/* Pasted text may have line breaks, which the kernel's command line must not have. */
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

	chosen_format = 1U << format;
	*options = (struct options){
		.kernel.spec = typed.kernel,
		.kernel.arch = arch,
		.kernel.profile = typed.profile,
		.kernel.fragments = fragments,
		.kernel.builtin_dirs = ARGV_OF(typed.builtin),
		.kernel.jobs = jobs,
		.accel = accel,
		.append = join_cmdline(typed.append),
		.timeout_s = (int)timeout,
		.cold = typed.cold,
		.modules = ARGV_OF(typed.modules),
		.with = typed.with,
		.udev_rules = ARGV_OF(typed.udev_rules),
		.modprobe_confs = ARGV_OF(typed.modprobe_confs),
		.firmware = ARGV_OF(typed.firmware),
	};
	return true;
}

enum output_format cli_output_format(void)
{
	return chosen_format;
}

char **cli_options_guest_words(const struct options *options)
{
	g_autofree char *timeout = g_strdup_printf("%d", options->timeout_s);
	g_auto(args) words = {};

	if (options->accel != VM_ACCEL_AUTO)
		args_add(&words, "--accel", accel_names[options->accel]);
	if (options->append)
		args_add(&words, "--append", options->append);
	if (options->timeout_s >= 0)
		args_add(&words, "--timeout", timeout);
	if (options->cold)
		args_add(&words, "--cold");
	return args_finish(&words);
}

static void add_entries(GArray *all, const GOptionEntry *entries)
{
	for (; entries && entries->long_name; entries++)
		g_array_append_val(all, *entries);
}

static void print_help(const struct command *command, const GOptionEntry *entries)
{
	g_autoptr(GOptionContext) context = g_option_context_new(command->arguments);
	g_autofree char *examples = g_strconcat("Examples:\n", command->examples, NULL);
	g_autofree char *program = g_strconcat("modlab ", command->name, NULL);
	g_autofree char *help = NULL;

	g_set_prgname(program);
	g_option_context_set_summary(context, command->summary);
	g_option_context_set_description(context, examples);
	g_option_context_add_main_entries(context, entries, NULL);
	help = g_option_context_get_help(context, TRUE, NULL);
	g_print("%s", help);
}

/* Explains the @word of the command line for which getopt_long() returned @code. */
static bool refuse_option(const struct command *command, const GOptionEntry *entries, int code,
			  const char *word, GError **error)
{
	g_autofree char *name = g_strndup(word, strcspn(word, "="));
	g_auto(args) names = {};

	if (code == ':' || (code == '?' && optopt >= FIRST_LONG_CODE))
		return fail(error, STATUS_USAGE, "%s %s value\nSee `modlab %s --help`.", name,
			    code == ':' ? "needs a" : "takes no", command->name);
	if (code == '?' && optopt)
		return fail(error, STATUS_USAGE, "%s has no option -%c\nSee `modlab %s --help`.",
			    command->name, optopt, command->name);
	args_add(&names, "--help");
	for (; entries->long_name; entries++)
		args_add_printf(&names, "--%s", entries->long_name);
	return fail(error, STATUS_USAGE,
		    "%s has no option %s\nThe nearest is %s; `modlab %s --help` lists them.",
		    command->name, name, text_nearest(name, names.words), command->name);
}

static void store_value(const GOptionEntry *entry, char *value)
{
	char ***list = entry->arg_data;
	unsigned int length;

	if (entry->arg == G_OPTION_ARG_NONE) {
		*(gboolean *)entry->arg_data = TRUE;
	} else if (entry->arg == G_OPTION_ARG_FILENAME) {
		*(char **)entry->arg_data = value;
	} else {
		length = *list ? g_strv_length(*list) : 0;
		*list = g_renew(char *, *list, length + 2);
		(*list)[length] = value;
		(*list)[length + 1] = NULL;
	}
}

/* GLib's own parser does not accept "-j2", and does not say which option it refused. */
static bool parse(const struct command *command, const GArray *all, char **argv, GError **error)
{
	const GOptionEntry *entries = (const GOptionEntry *)all->data;
	g_autofree struct option *longs = g_new0(struct option, all->len + 2);
	g_autoptr(GString) letters = g_string_new(command->takes_command ? "+:h" : ":h");
	int argc = (int)g_strv_length(argv), code;

	for (guint i = 0; i < all->len; i++) {
		longs[i] = (struct option){ .name = entries[i].long_name,
					    .has_arg = entries[i].arg != G_OPTION_ARG_NONE,
					    .val = FIRST_LONG_CODE + (int)i };
		if (entries[i].short_name)
			g_string_append_printf(letters, "%c%s", entries[i].short_name,
					       longs[i].has_arg ? ":" : "");
	}
	longs[all->len] = (struct option){ .name = "help", .val = 'h' };
	while ((code = getopt_long(argc, argv, letters->str, longs, NULL)) != -1) {
		const char *word = argv[optarg == argv[optind - 1] ? optind - 2 : optind - 1];

		if (code == '?' || code == ':')
			return refuse_option(command, entries, code, word, error);
		/* An abbreviation would stop working when a similar option is added. */
		if (code >= FIRST_LONG_CODE &&
		    !g_str_has_prefix(word + 2, longs[code - FIRST_LONG_CODE].name))
			return refuse_option(command, entries, code, word, error);
		if (code == 'h') {
			print_help(command, entries);
			exit(STATUS_OK);
		}
		for (guint i = 0; i < all->len; i++)
			if (code == longs[i].val || code == entries[i].short_name)
				store_value(&entries[i], optarg);
	}
	return true;
}

char **cli_options_parse(const struct command *command, char **argv, struct options *options,
			 GError **error)
{
	g_autoptr(GArray) all = g_array_new(TRUE, FALSE, sizeof(GOptionEntry));
	g_autofree char *formats = list_choices(format_names, command->formats);
	const GOptionEntry format_entries[] = {
		ONE("format", 0, format, formats, "How to print the result"),
		{},
	};

	add_entries(all, command->options);
	for (size_t i = 0; i < G_N_ELEMENTS(shared_entries); i++)
		if (command->shared & 1U << i)
			add_entries(all, shared_entries[i]);
	if (command->formats)
		add_entries(all, format_entries);
	if (!parse(command, all, argv, error))
		return NULL;
	return interpret(command, options, error) ? argv + optind : NULL;
}
