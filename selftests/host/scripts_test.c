// SPDX-License-Identifier: GPL-2.0
/* The shell scripts behind `make setup` and `make check`. */
#include "selftests/host/lib/testing.h"

/* Runs setup.sh as an ordinary user without sudo, where only @tools exist and all of them fail. */
static const struct process_result *setup_with(const char *tools)
{
	g_autofree char *script = g_strdup_printf(
		"rm -rf bin; mkdir bin\n"
		"for t in awk cat paste sed uname; do ln -s $(command -v $t) bin; done\n"
		"for t in %s; do ln -s $(type -P false) bin/$t; done\n"
		"printf '#!/bin/sh\\necho 1000' >bin/id; chmod +x bin/id\n"
		"PATH=$PWD/bin \"$TOP/scripts/setup.sh\"",
		tools);

	return shell_run(script);
}

static void test_setup_prints_the_command(void)
{
	static const char *const systems[][3] = {
		{ "apt-get dpkg-query", "apt-get install -y", " busybox-static " },
		{ "dnf rpm", "dnf install -y", " glibc-static " },
		{ "pacman", "pacman -S", " glib2 " },
		{ "other", "what Debian calls", " libkmod-dev " },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(systems); i++) {
		const struct process_result *result = setup_with(systems[i][0]);

		assert_status(result, 125);
		assert_contains(result->err->str, systems[i][1]);
		assert_contains(result->err->str, systems[i][2]);
	}
}

static void test_old_compiler_is_refused(void)
{
	const struct process_result *result;

	scratch_file("old-gcc", "echo 'gcc version 15.2.0 (Debian)' >&2");
	result = shell_run(
		"make -s -C \"$TOP\" COMPILER_STAMP=$PWD/stamp CC=\"sh $PWD/old-gcc\" $PWD/stamp");
	assert_status(result, 2);
	assert_contains(result->err->str, "modlab needs GCC 16 or later");
	assert_contains(result->err->str, "is GCC 15.");
}

static void test_tally(void)
{
	static const char *const runs[][2] = {
		{ "printf '1..2\\nok 1 a\\nok 2 b\\n'", "2 passed, 0 failed\n" },
		{ "printf '1..2\\nok 1 a\\nok 2 b # SKIP no\\n'", "1 passed, 0 failed\n" },
		{ "printf '1..1\\n  1..2\\n  ok 1 a\\n  not ok 2 b\\nnot ok 1 c\\n'",
		  "1 passed, 1 failed\n" },
		{ "printf '1..2\\nok 1 a\\n'", "1 passed, 1 failed\n" },
		{ "printf '1..1\\nok 1 a\\n'; exit 23", "1 passed, 1 failed\n" },
		{ "true", "0 passed, 1 failed\n" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
		const struct process_result *result;

		scratch_file("program", runs[i][0]);
		result = shell_run("\"$TOP/scripts/tally.sh\" run ./log sh program && "
				   "\"$TOP/scripts/tally.sh\" sum log");
		assert_status(result, !strstr(runs[i][1], " 0 failed"));
		assert_contains(result->out->str, runs[i][1]);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/setup/prints-the-command", test_setup_prints_the_command);
	g_test_add_func("/make/old-compiler-is-refused", test_old_compiler_is_refused);
	g_test_add_func("/tally/counts", test_tally);
	return g_test_run();
}
