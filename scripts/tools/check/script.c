// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/check/script.h"

#include <string.h>

#include "scripts/lib/base/args.h"
#include "scripts/lib/base/text.h"

/* Returns the words that follow the "#!", or an empty list if the script does not start with it. */
static GStrv split_first_line(const char *script)
{
	g_autofree char *line = text_capture("\\A\\s*#![ \\t]*([^\\r\\n]*[^\\s])", script);

	return line ? g_regex_split_simple("[ \\t]+", line, G_REGEX_RAW, 0) : g_new0(char *, 1);
}

static bool is_env_argument(const char *word)
{
	return word && (*word == '-' || strchr(word, '='));
}

GStrv check_script_interpreter(const char *script)
{
	g_auto(GStrv) words = split_first_line(script);
	const char *name = words[0] ? basename(words[0]) : "sh";
	char **rest = words + !!words[0];
	g_auto(args) command = {};

	if (g_str_equal(name, "env")) {
		/* The words are split already, and busybox's env has no -S. */
		rest += !g_strcmp0(*rest, "-S");
		if (*rest && !is_env_argument(*rest))
			name = basename(*rest++);
	}
	args_add(&command, name);
	args_add_all(&command, ARGV_OF(rest));
	return args_finish(&command);
}

static const char *program_of(char **interpreter)
{
	char **word = interpreter + g_str_equal(interpreter[0], "env");

	while (is_env_argument(*word))
		word++;
	return *word ?: interpreter[0];
}

bool check_script_can_run(struct check_run *run)
{
	g_auto(GStrv) interpreter = check_script_interpreter(run->plan->script ?: "");
	const char *program = program_of(interpreter);
	g_autofree char *quoted = g_shell_quote(program);
	g_autofree char *search = g_strdup_printf("command -v -- %s; true", quoted);
	g_autofree char *found = NULL;

	if (g_str_equal(program, "sh"))
		return true;
	if (!vm_shell(run->runner.vm, search, &found, &run->runner.error))
		return fail_as(&run->runner.error, STATUS_UNTESTABLE);
	if (*found)
		return true;
	return fail(
		&run->runner.error, STATUS_USAGE,
		"the script's #! line asks for %s, which the guest does not have\n"
		"The guest's shell is busybox sh. Write the script for that, and start it with #!/bin/sh.",
		program);
}

static bool load_others(struct check_run *run)
{
	const GPtrArray *folder = run->tested->folder;
	g_auto(args) argv = {};

	args_add(&argv, LIFECYCLE_PROGRAM, "load-others");
	for (guint i = 0; i < folder->len; i++)
		if (folder->pdata[i] != run->tested->ko)
			args_add(&argv, ((const struct ko *)folder->pdata[i])->name);
	return folder->len == 1 || check_step_run(&run->runner, PHASE_DEPENDENCIES, argv.words);
}

bool check_script_run(struct check_run *run)
{
	g_auto(GStrv) interpreter = check_script_interpreter(run->plan->script ?: "");
	g_autoptr(fileset) files = fileset_new();
	struct step_runner *runner = &run->runner;
	g_auto(args) argv = {};

	if (!run->plan->script)
		return true;
	args_add(&argv, "sh", "-c", "\"$@\" 2>&1", "sh");
	args_add_all(&argv, ARGV_OF(interpreter));
	args_add(&argv, SCRIPT_FILE);
	fileset_add_data(files, SCRIPT_FILE, 0755, run->plan->script, -1);
	if (!load_others(run))
		return false;
	if (!vm_send(runner->vm, files, &runner->error))
		return false;
	if (!check_step_run(runner, PHASE_SCRIPT, argv.words))
		return false;
	if (runner->result.status)
		check_finding_quote(check_report(run->tested, BUG_SCRIPT_FAILS,
						 "the script fails with status %d",
						 runner->result.status),
				    runner->result.out->str, 30);
	return true;
}
