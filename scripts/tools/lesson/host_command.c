// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/lesson/host_command.h"

#include <string.h>

#include "scripts/lib/base/process.h"

#define WORD "[A-Za-z0-9_][A-Za-z0-9_.-]*"
#define FILE_NAME "(\\./)?" WORD "(/" WORD ")?"
#define TEXT "[[:print:]]*"

/* A file, a place in one, a macro, or a use of a macro. */
#define ARGUMENT FILE_NAME "(:[0-9]+)?|\\w+\\(" TEXT "\\)"

/* Kbuild is make, so a lesson's Kbuild file can list objects and do nothing else. */
#define KBUILD_LINE "(# [^\\\\\n]*|[\\w-]+-(m|y|objs) *[:+]?=( +[\\w-]+\\.o)+)? *"

struct permitted_option {
	const char *name;
	const char *value; /* a regular expression for all of it; NULL if it takes none */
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
	g_ptr_array_add(command->names, g_strndup(word, strcspn(word, ":")));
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
	const char *name = command->argv[0];

	for (char **word = command->argv + 1; *word; word++) {
		const struct permitted_option *option = find_option(name, *word);

		if (!option && **word == '-')
			return refuse_option(name, *word, error);
		if (!option && (command->starts_guest || !matches(ARGUMENT, *word)))
			return fail(
				error, STATUS_USAGE,
				"a lesson cannot give '%s' to modlab %s\nThere is no shell on the host, and no file but the lesson's own.",
				*word, name);
		if (option && option->value && !(*++word && matches(option->value, *word)))
			return fail(error, STATUS_USAGE,
				    "a lesson cannot give '%s' to %s\nThe value must match %s",
				    *word ?: "", option->name, option->value);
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
		g_autofree char *known = g_strjoinv(", ", (char **)permitted_commands);

		fail(error, STATUS_USAGE,
		     "a lesson cannot run '%s' on the host\nIt can run modlab's %s; all else goes in the guest.",
		     line, known);
		return NULL;
	}
	command = g_new0(struct host_command, 1);
	command->argv = g_strdupv(words + 1);
	command->starts_guest = g_str_equal(words[1], "shell");
	command->names = g_ptr_array_new_with_free_func(g_free);
	if (!check_words(command, error))
		g_clear_pointer(&command, lesson_host_command_free);
	return command;
}

void lesson_host_command_free(struct host_command *command)
{
	g_strfreev(command->argv);
	g_ptr_array_unref(command->names);
	g_free(command);
}

bool lesson_host_command_takes(const struct host_command *command, const char *option)
{
	return find_option(command->argv[0], option);
}

const char **lesson_host_command_values(const struct host_command *command, const char *option)
{
	GPtrArray *values = g_ptr_array_new();

	for (char **word = command->argv + 1; *word; word++) {
		const struct permitted_option *found = find_option(command->argv[0], *word);

		if (!found || !found->value)
			continue;
		word++;
		if (g_str_equal(found->name, option))
			g_ptr_array_add(values, *word);
	}
	g_ptr_array_add(values, NULL);
	return (const char **)g_ptr_array_free(values, FALSE);
}

const char *lesson_host_command_value(const struct host_command *command, const char *option)
{
	g_autofree const char **values = lesson_host_command_values(command, option);

	return values[0] ? values[g_strv_length((char **)values) - 1] : NULL;
}

bool lesson_host_file_check(const char *name, const char *text, GError **error)
{
	g_auto(GStrv) lines = NULL;

	if (matches("(\\w[\\w-]*/)?\\w[\\w-]*\\.[ch]", name))
		return true;
	if (!matches("(\\w[\\w-]*/)?Kbuild", name))
		return fail(
			error, STATUS_USAGE,
			"a lesson cannot write a file called '%s'\nIt can write NAME.c, NAME.h and Kbuild, at most one folder deep.",
			name);
	lines = g_strsplit(text, "\n", -1);
	for (char **line = lines; *line; line++)
		if (!matches(KBUILD_LINE, *line))
			return fail(
				error, STATUS_USAGE,
				"a lesson's Kbuild file cannot say '%s'\nIt can only list objects, as in 'obj-m += hello.o'.",
				*line);
	return true;
}
