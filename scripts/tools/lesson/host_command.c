// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/lesson/host_command.h"

#include <string.h>

#include "scripts/lib/base/text.h"

#define WORD "[A-Za-z0-9_][A-Za-z0-9_.-]*"
#define FILE_NAME "(\\./)?" WORD "(/" WORD ")?"
#define TEXT "[[:print:]]*"

/* An argument is a file, a FILE:LINE, a macro's name, or a use of a macro. */
#define ARGUMENT FILE_NAME "(:[0-9]+)?|\\w+\\(" TEXT "\\)"

/* A Kbuild file is a makefile and could run anything, so a lesson's may only list objects. */
#define KBUILD_LINE "(# [^\\\\\n]*|[\\w-]+-(m|y|objs) *[:+]?=( +[\\w-]+\\.o)+)? *"

struct permitted_option {
	const char *name;
	const char *value; /* a regular expression for the whole value; NULL if it takes none */
	bool names_file;
	const char *const *commands;
};

static const char *const permitted_commands[] = {
	"shell", "expand", "inspect", "explain", "autoload", NULL,
};

static const struct permitted_option permitted_options[] = {
	{ .name = "--kernel",
	  .value = "(distro|lab)(:[0-9.]+|:latest)?",
	  .commands = permitted_commands },
	{ .name = "--profile", .value = WORD, .commands = permitted_commands },
	{ .name = "--append", .value = TEXT, .commands = ARGV("shell", "explain", "autoload") },
	{ .name = "--with", .value = WORD, .commands = ARGV("shell", "autoload") },
	{ .name = "-m",
	  .value = FILE_NAME,
	  .names_file = true,
	  .commands = ARGV("shell", "autoload") },
	{ .name = "--builtin", .value = FILE_NAME, .names_file = true, .commands = ARGV("shell") },
	{ .name = "--device", .value = "edu|e1000|pci-testdev", .commands = ARGV("autoload") },
	{ .name = "--params", .value = TEXT, .commands = ARGV("explain") },
	{ .name = "--no-deps", .commands = ARGV("explain") },
	{ .name = "--as", .value = WORD, .commands = ARGV("expand") },
	{ .name = "--show", .value = "[a-z,]+", .commands = ARGV("expand") },
	{ .name = "--modinfo", .commands = ARGV("inspect") },
	{ .name = "--entry", .commands = ARGV("inspect") },
	{ .name = "--devices", .commands = ARGV("inspect") },
	{ .name = "--exports", .commands = ARGV("inspect") },
	{ .name = "--imports", .commands = ARGV("inspect") },
	{ .name = "--params", .commands = ARGV("inspect") },
	{ .name = "--sections", .commands = ARGV("inspect") },
	{ .name = "--signature", .commands = ARGV("inspect") },
};

static bool matches(const char *pattern, const char *text)
{
	g_autofree char *whole = g_strdup_printf("\\A(?:%s)\\z", pattern);

	return g_regex_match_simple(whole, text, G_REGEX_RAW, 0);
}

static const struct permitted_option *find_option(const char *command, const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(permitted_options); i++)
		if (g_str_equal(permitted_options[i].name, name) &&
		    g_strv_contains(permitted_options[i].commands, command))
			return &permitted_options[i];
	return NULL;
}

static void add_name(struct host_command *command, const char *word)
{
	if (g_str_has_prefix(word, "./"))
		word += 2;
	args_add_printf(&command->names, "%.*s", (int)strcspn(word, ":"), word);
}

static bool refuse_option(const char *command, const char *name, GError **error)
{
	g_autoptr(GString) known = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(permitted_options); i++)
		if (g_strv_contains(permitted_options[i].commands, command))
			g_string_append_printf(known, " %s", permitted_options[i].name);
	return fail(
		error, STATUS_USAGE,
		"a lesson cannot give '%s' to modlab %s\nIt can give these, with a space before any value:%s",
		name, command, known->str);
}

static bool check_words(struct host_command *command, GError **error)
{
	const char *name = command->argv.words[0];

	for (const char **word = command->argv.words + 1; *word; word++) {
		const struct permitted_option *option = find_option(name, *word);

		if (!option && **word == '-')
			return refuse_option(name, *word, error);
		if (!option && (command->starts_guest || !matches(ARGUMENT, *word)))
			return fail(
				error, STATUS_USAGE,
				"a lesson cannot give '%s' to modlab %s\nThere is no shell on the host, and a lesson can name only its own files.",
				*word, name);
		if (option && option->value) {
			word++;
			if (!*word || !matches(option->value, *word))
				return fail(
					error, STATUS_USAGE,
					"a lesson cannot give '%s' to %s\nThe value must match %s",
					*word ?: "", option->name, option->value);
			args_add(&command->settings, option->name, *word);
		}
		if (!option || option->names_file)
			add_name(command, *word);
	}
	return true;
}

struct host_command *lesson_host_command_parse(const char *line, GError **error)
{
	g_auto(GStrv) words = NULL;
	struct host_command *command;

	if (!g_shell_parse_argv(line, NULL, &words, error)) {
		fail_as(error, STATUS_USAGE);
		return NULL;
	}
	if (!g_str_equal(words[0], "modlab") || !words[1] ||
	    !g_strv_contains(permitted_commands, words[1])) {
		fail(error, STATUS_USAGE,
		     "a lesson cannot run '%s' on the host\nIt can run modlab's shell, expand, inspect, explain and autoload. Run other commands in the guest.",
		     line);
		return NULL;
	}
	command = g_new0(struct host_command, 1);
	args_add_all(&command->argv, ARGV_OF(words + 1));
	command->starts_guest = g_str_equal(words[1], "shell");
	if (!check_words(command, error))
		g_clear_pointer(&command, lesson_host_command_free);
	return command;
}

void lesson_host_command_free(struct host_command *command)
{
	args_clear(&command->argv);
	args_clear(&command->settings);
	args_clear(&command->names);
	g_free(command);
}

bool lesson_host_command_takes(const struct host_command *command, const char *option)
{
	return find_option(command->argv.words[0], option);
}

struct args lesson_host_command_values(const struct host_command *command, const char *option)
{
	struct args values = {};

	for (size_t i = 0; command && i < command->settings.count; i += 2)
		if (g_str_equal(command->settings.words[i], option))
			args_add(&values, command->settings.words[i + 1]);
	return values;
}

const char *lesson_host_command_value(const struct host_command *command, const char *option)
{
	for (size_t i = command ? command->settings.count : 0; i; i -= 2)
		if (g_str_equal(command->settings.words[i - 2], option))
			return command->settings.words[i - 1];
	return NULL;
}

bool lesson_host_file_check(const char *name, const char *text, GError **error)
{
	if (matches("(\\w[\\w-]*/)?\\w[\\w-]*\\.[ch]", name))
		return true;
	if (!matches("(\\w[\\w-]*/)?Kbuild", name))
		return fail(
			error, STATUS_USAGE,
			"a lesson cannot write a file called '%s'\nIt can write NAME.c, NAME.h and Kbuild, at most one folder deep.",
			name);
	text_for_each_line(line, text)
		if (!matches(KBUILD_LINE, line))
			return fail(
				error, STATUS_USAGE,
				"a lesson's Kbuild file cannot say '%s'\nIt can only list objects, as in 'obj-m += hello.o'.",
				line);
	return true;
}
