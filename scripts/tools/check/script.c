// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/check/script.h"

#include <string.h>

#include "scripts/lib/base/args.h"
#include "scripts/lib/base/text.h"

#define BLANKS " \t\r\n"

static const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

static GStrv split_first_line(const char *script)
{
	const char *start = script + strspn(script, BLANKS);
	g_autofree char *line = g_strndup(start, strcspn(start, "\r\n"));
	g_auto(args) words = {};
	char *state;

	if (!g_str_has_prefix(line, "#!"))
		return args_finish(&words);
	for (char *word = strtok_r(line + 2, BLANKS, &state); word;
	     word = strtok_r(NULL, BLANKS, &state))
		args_add(&words, word);
	return args_finish(&words);
}

static bool is_for_env(const char *word)
{
	return word && (*word == '-' || strchr(word, '='));
}

GStrv check_script_interpreter(const char *script)
{
	g_auto(GStrv) words = split_first_line(script);
	const char *name = words[0] ? base_name(words[0]) : "sh";
	char **rest = words + !!words[0];
	g_auto(args) command = {};

	if (g_str_equal(name, "env")) {
		/* The words are split already, and busybox has no -S. */
		rest += !g_strcmp0(*rest, "-S");
		if (*rest && !is_for_env(*rest))
			name = base_name(*rest++);
	}
	args_add(&command, name);
	args_add_all(&command, ARGV_OF(rest));
	return args_finish(&command);
}

static const char *program_of(char **interpreter)
{
	char **word = interpreter + g_str_equal(interpreter[0], "env");

	while (is_for_env(*word))
		word++;
	return *word ?: interpreter[0];
}

bool check_script_can_run(struct run *run)
{
	g_auto(GStrv) interpreter = check_script_interpreter(run->life->script);
	const char *program = program_of(interpreter);
	g_autofree char *quoted = g_shell_quote(program);
	g_autofree char *search = g_strdup_printf("command -v -- %s; true", quoted);
	g_autofree char *found = NULL;

	if (g_str_equal(program, "sh"))
		return true;
	if (!vm_shell(run->session.vm, search, &found, &run->session.error))
		return fail_as(&run->session.error, STATUS_UNTESTABLE);
	if (*found)
		return true;
	return fail(
		&run->session.error, STATUS_USAGE,
		"the script's #! line asks for %s, which the guest does not have\n"
		"The guest's shell is busybox sh. Write the script for that, and start it with #!/bin/sh.",
		program);
}

static bool load_others(struct run *run)
{
	const GPtrArray *siblings = run->subject->siblings;
	g_auto(args) argv = {};

	if (!siblings->len)
		return true;
	args_add(&argv, LIFECYCLE_PROGRAM, "load-others");
	for (guint i = 0; i < siblings->len; i++)
		args_add(&argv, ((const struct ko *)siblings->pdata[i])->name);
	return check_session_run(&run->session, STAGE_DEPENDENCIES, argv.words);
}

bool check_script_run(struct run *run)
{
	g_auto(GStrv) interpreter = check_script_interpreter(run->life->script);
	g_autoptr(fileset) files = fileset_new();
	struct session *session = &run->session;
	g_auto(args) argv = {};

	args_add(&argv, "sh", "-c", "\"$@\" " SCRIPT_FILE " 2>&1", "sh");
	args_add_all(&argv, ARGV_OF(interpreter));
	fileset_add_data(files, SCRIPT_FILE, 0755, run->life->script, -1);
	if (!load_others(run) || !vm_send(session->vm, files, &session->error))
		return false;
	if (!check_session_run(session, STAGE_SCRIPT, argv.words))
		return false;
	if (session->result.status)
		check_finding_add_evidence(check_result_add(run->subject->result, BUG_SCRIPT_FAILS,
							    "the script fails with status %d",
							    session->result.status),
					   "%s", text_last_lines(session->result.out->str, 30));
	return true;
}
