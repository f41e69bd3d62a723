// SPDX-License-Identifier: GPL-2.0
/* Picks the subcommand, and turns its outcome into a message and an exit status. */
#include <locale.h>

#include "scripts/cli/options.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/base/text.h"
#include "scripts/lib/report/terminal.h"

/* The bounds of the section that COMMAND() fills, as the linker names them. */
extern const struct command *const first_command[] __asm__("__start_modlab_commands");
extern const struct command *const end_of_commands[] __asm__("__stop_modlab_commands");

static int compare_commands(const void *a, const void *b)
{
	const struct command *const *left = a, *const *right = b;

	return (int)(*left)->order - (int)(*right)->order;
}

static void print_usage(FILE *stream)
{
	g_autoptr(GPtrArray) commands = g_ptr_array_new();

	for (const struct command *const *entry = first_command; entry < end_of_commands; entry++)
		g_ptr_array_add(commands, (void *)*entry);
	g_ptr_array_sort(commands, compare_commands);

	fputs("Usage: modlab COMMAND [OPTION]...\n\n"
	      "A lab for Linux kernel modules. They are loaded in a throw-away guest, never here.\n\n"
	      "Commands:\n",
	      stream);
	for (guint i = 0; i < commands->len; i++) {
		const struct command *command = commands->pdata[i];

		fprintf(stream, "  %-10s%s\n", command->name, command->summary);
	}
	fputs("\nExamples:\n"
	      "  modlab demo\n"
	      "  modlab run -m ./hello.c -- sh -c 'modprobe hello && dmesg | tail -1'\n"
	      "  modlab explain vendor.ko --kernel host\n\n"
	      "`modlab COMMAND --help` has a command's options and more examples.\n"
	      "Exit status: 0 passed, 1 failed, 2 bad usage or input, 125 could not be tested.\n",
	      stream);
}

static const struct command *find_command(const char *name, GError **error)
{
	g_auto(args) names = {};

	for (const struct command *const *entry = first_command; entry < end_of_commands; entry++) {
		if (g_str_equal((*entry)->name, name))
			return *entry;
		args_add(&names, (*entry)->name);
	}
	fail(error, STATUS_USAGE,
	     "there is no command '%s'\nThe nearest is '%s'; `modlab --help` lists them.", name,
	     text_nearest(name, names.words));
	return NULL;
}

static int dispatch(char **argv, GError **error)
{
	const struct command *command;
	struct options options;
	char **args;

	if (!argv[0]) {
		print_usage(stderr);
		return STATUS_USAGE;
	}
	if (g_str_equal(argv[0], "--help") || g_str_equal(argv[0], "-h")) {
		print_usage(stdout);
		return STATUS_OK;
	}
	if (g_str_equal(argv[0], "--version")) {
		puts("modlab " MODLAB_VERSION);
		return STATUS_OK;
	}
	command = find_command(argv[0], error);
	args = command ? cli_options_parse(command, argv, &options, error) : NULL;
	return args ? command->run(&options, args, error) : STATUS_USAGE;
}

/* `git bisect run` takes status 2 for a bad commit, but it stops at a status above 127. */
static int protect_bisection(int status)
{
	const struct process ask_git = { .argv = ARGV("git", "bisect", "log") };

	/* git sets this variable for every program that it starts. */
	if (status != STATUS_USAGE || !g_getenv("GIT_EXEC_PATH"))
		return status;
	return process_check(&ask_git, NULL, NULL) ? STATUS_STOP_BISECTION : status;
}

int main(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;
	int status;

	setlocale(LC_CTYPE, "");
	/* kmod_new() logs to standard error before there is a context to silence. */
	g_setenv("KMOD_LOG", "0", FALSE);
	progress_set_sink(terminal_progress);
	status = dispatch(argv + MIN(argc, 1), &error);
	if ((fflush(stdout) || ferror(stdout)) && !error)
		fail_errno(&error, STATUS_UNTESTABLE, "cannot write the result");
	if (!error)
		return protect_bisection(status);

	progress_done();
	terminal_print(stderr, STYLE_BAD, "modlab: ");
	terminal_print(stderr, STYLE_PLAIN, "%s\n", g_strchomp(error->message));
	return protect_bisection(error_status(error));
}
