// SPDX-License-Identifier: GPL-2.0
/*
 * With -###, GCC and Clang print their version and the commands that they would run. That text
 * names the program that really compiles, with all options that a wrapper has added.
 */
#include "scripts/lib/base/compiler.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "scripts/lib/base/key.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/base/text.h"

static char *find_real_program(const char *plan)
{
	g_autofree char *command = text_capture("(?m)^ (\"?/.*)", plan);
	g_auto(GStrv) words = NULL;

	if (!command || !g_shell_parse_argv(command, NULL, &words, NULL))
		return NULL;
	return realpath(words[0], NULL);
}

static struct compiler *describe(const char *command)
{
	const struct process query = {
		.argv = ARGV(command, "-###", "-E", "-x", "c", "/dev/null"),
		.cwd = "/",
		.env = ARGV("LC_ALL=C"),
	};
	struct compiler *compiler = g_new0(struct compiler, 1);
	g_auto(process_result) result = {};
	const char *plan = process_run(&query, &result, NULL) ? result.err->str : "";
	g_autofree char *major = text_capture("(?m)^gcc version (\\d+)", plan);
	g_autofree char *program = find_real_program(plan);
	g_autoptr(GChecksum) key = key_new();
	struct stat info = {};

	if (program)
		compiler->home = text_capture("^(.+?)/(?:lib(?:exec|64)?/gcc|bin/)", program);
	else
		program = g_find_program_in_path(command);
	if (program)
		stat(program, &info);
	/* Size and date stay the same when a CI job installs the same compiler again. */
	key_add(key, "%s %jd %jd", plan, (intmax_t)info.st_size, (intmax_t)info.st_mtime);
	compiler->id = key_finish(key);
	compiler->driver = text_capture("(?m)^COLLECT_GCC=(.*)", plan);
	compiler->gcc_major = g_ascii_strtoull(major ?: "", NULL, 10);
	return compiler;
}

const struct compiler *compiler_find(const char *command)
{
	static GHashTable *known;
	static GMutex lock;
	g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);

	if (!known)
		known = g_hash_table_new(g_str_hash, g_str_equal);
	if (!g_hash_table_contains(known, command))
		g_hash_table_insert(known, g_strdup(command), describe(command));
	return g_hash_table_lookup(known, command);
}
