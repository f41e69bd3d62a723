// SPDX-License-Identifier: GPL-2.0
/* An installed modlab, and the manual's commands, which are run on it. */
#include "selftests/host/lib/testing.h"

#define INSTALL                                                                                \
	"set -e; make -s -C \"$TOP\" install SANITIZE= DESTDIR=\"$PWD/my root\" PREFIX=/usr\n" \
	"usr=\"$PWD/my root/usr\"; PATH=$usr/bin:$PATH\n"

#define EXITS "# exits "

/* The "$ " lines of a page's console blocks, each followed by a check of its exit status. */
static char *page_script(const char *path)
{
	GString *script = g_string_new(NULL);
	g_autofree char *page = NULL;
	g_auto(GStrv) lines = NULL;
	bool inside = false;

	g_assert_true(g_file_get_contents(path, &page, NULL, NULL));
	lines = g_strsplit(page, "\n", -1);
	for (char **line = lines; *line; line++) {
		const char *exits;

		if (g_str_has_prefix(*line, "```"))
			inside = g_str_equal(*line, "```console");
		if (!inside || !g_str_has_prefix(*line, "$ "))
			continue;
		g_string_append(script, *line + 2);
		while (g_str_has_suffix(*line, "\\") && line[1])
			g_string_append_printf(script, "\n%s", *++line);
		exits = strstr(*line, EXITS);
		g_string_append_printf(script, "\n[ $? = %s ] || exit 1\n",
				       exits ? exits + strlen(EXITS) : "0");
	}
	return g_string_free(script, FALSE);
}

static void test_page(const void *commands)
{
	scratch_file("commands", commands);
	assert_status(shell_run(INSTALL "mkdir work; cd work; cp \"$TOP/modules/demo/hello.c\" .\n"
					"modlab run -m ./hello.c -- cat hello.ko >hello.ko\n"
					"bash -x ../commands"),
		      0);
}

static void add_page(const char *relative)
{
	g_autofree char *path = fs_data_path(relative);
	g_autofree char *name = g_strconcat("/manual/", relative, NULL);
	g_autofree char *script = g_str_has_suffix(path, ".md") ? page_script(path) : NULL;

	if (script && *script)
		g_test_add_data_func(name, g_intern_string(script), test_page);
}

static void test_reference_is_complete(void)
{
	const struct process_result *result = shell_run(
		INSTALL
		"source \"$usr/share/bash-completion/completions/modlab\"\n"
		"offer() { COMP_WORDS=(modlab \"$@\"); COMP_CWORD=$#; "
		"_modlab modlab \"${!#}\" \"${COMP_WORDS[-2]}\"; echo \"${COMPREPLY[@]}\"; }\n"
		"for command in $(offer ''); do [[ $command == -* ]] || "
		"for word in \"modlab $command\" $(offer $command -); do\n"
		"sed 's/\\\\-/-/g' \"$usr/share/man/man1/modlab.1\" | grep -qe \"$word\\b\" || "
		"echo \"undocumented: $word\"; done; done\n"
		"offer ru; offer run --ti; offer test --format j; modlab --version");

	assert_status(result, 0);
	g_assert_cmpstr(result->out->str, ==,
			"run\n--timeout\njson junit\nmodlab " MODLAB_VERSION "\n");
}

static void test_uninstall(void)
{
	const struct process_result *result = shell_run(
		INSTALL "make -s -C \"$TOP\" uninstall DESTDIR=\"$PWD/my root\" PREFIX=/usr\n"
			"find . ! -type d");

	assert_status(result, 0);
	g_assert_cmpstr(result->out->str, ==, "");
}

/* With the checkout hidden and no network. */
static void test_stands_alone(void)
{
	const struct process_result *result = shell_run(
		INSTALL
		"set -o pipefail; bwrap --dev-bind / / --tmpfs \"$(realpath \"$TOP\")\" --unshare-net modlab demo | cat -v");

	assert_status(result, 0);
	assert_contains(result->out->str, "edu version 1.0 is alive");
	assert_lacks(result->out->str, "^[");
}

int main(int argc, char **argv)
{
	g_autofree char *manual = fs_data_path("Documentation");
	g_autoptr(GPtrArray) pages = fs_list_dir(manual, NULL);

	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/install/reference-is-complete", test_reference_is_complete);
	g_test_add_func("/install/uninstall", test_uninstall);
	g_test_add_func("/install/stands-alone", test_stands_alone);
	add_page("README.md");
	for (guint i = 0; i < pages->len; i++) {
		g_autofree char *relative =
			g_build_filename("Documentation", pages->pdata[i], NULL);

		add_page(relative);
	}
	return g_test_run();
}
