// SPDX-License-Identifier: GPL-2.0
/* Tests of parsing lessons, of matching output, and of the limits on the host. No guest runs. */
#include "scripts/lib/base/text.h"
#include "scripts/lib/report/markdown.h"
#include "scripts/tools/lesson/player.h"
#include "selftests/host/lib/testing.h"

#define FENCE "```"
#define BLOCK(info, text) FENCE info "\n" text "\n" FENCE "\n"
#define STEPS(text) "# Title\n\n" BLOCK("console", text)
#define ANY_STEP STEPS("guest# true")

#define PROPERTY_ROUNDS 2000

static char *check(const char *expected, const struct observation *seen)
{
	struct expectation expectation = {};
	char *difference;

	text_for_each_line(line, expected)
		lesson_expectation_add(&expectation, line);
	difference = lesson_expectation_check(&expectation, seen);
	lesson_expectation_clear(&expectation);
	return difference;
}

static void test_matching(void)
{
	static const struct {
		const char *expected;
		struct observation seen;
		const char *difference;
	} cases[] = {
		{ "a  b", { .output = " a\tb \r\n\n" }, NULL },
		{ "a...c", { .output = "abbc" }, NULL },
		{ "...\nb\n...\nb\nc", { .output = "b\nb\nb\nc" }, NULL },
		{ "[exit 3]", { .ending = 3 }, NULL },
		{ "[fails]", { .ending = 3 }, NULL },
		{ "kernel: b\nkernel: d", { .log = "a\nb\nc\nd" }, NULL },
		{ "", { .output = "a" }, "did not expect the line 'a'" },
		{ "a", { .output = "a\nb" }, "did not expect the line 'b'" },
		{ "a", { .output = "ab" }, "expected the line 'a'" },
		{ "ab...bc", { .output = "abc" }, "expected the line 'ab...bc'" },
		{ "...\na\nx\n...", { .output = "a\nb" }, "expected the line 'x'" },
		{ "kernel: b\nkernel: a", { .log = "a\nb" }, "expected the kernel to log 'a'" },
		{ "kernel: a", { .output = "a" }, "did not expect the line 'a'" },
		{ "", { .ending = 1 }, "expected exit status 0, not exit status 1" },
		{ "[fails]", {}, "expected a failure, not exit status 0" },
		{ "[fails]", { .ending = ENDING_CRASH }, "expected a failure, not a kernel crash" },
		{ "[kernel crashes]",
		  { .ending = 1 },
		  "expected a kernel crash, not exit status 1" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *difference = check(cases[i].expected, &cases[i].seen);

		g_assert_cmpstr(difference, ==, cases[i].difference);
	}
}

/* With one letter for a line, the lines match exactly when the letters do as a glob. */
static void test_matching_is_a_glob(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int round = 0; round < PROPERTY_ROUNDS; round++) {
		g_autoptr(GString) expected = g_string_new(NULL);
		g_autoptr(GString) output = g_string_new(NULL);
		g_autofree char *difference = NULL;
		char glob[8] = "", word[8] = "";

		for (int i = 0, end = g_rand_int_range(random, 0, 7); i < end; i++) {
			glob[i] = "ab*"[g_rand_int_range(random, 0, 3)];
			g_string_append(expected, glob[i] == '*' ? "...\n" :
						  glob[i] == 'a' ? "a\n" :
								   "b\n");
		}
		for (int i = 0, end = g_rand_int_range(random, 0, 7); i < end; i++) {
			word[i] = "ab"[g_rand_int_range(random, 0, 2)];
			g_string_append_printf(output, "%c\n", word[i]);
		}
		difference = check(expected->str, &(struct observation){ .output = output->str });
		g_assert_cmpint(!difference, ==, g_pattern_match_simple(glob, word));
	}
}

static void assert_refused(const char *text, const char *message)
{
	g_autoptr(GError) error = NULL;

	g_assert_null(lesson_load(scratch_file("bad.md", text), &error));
	g_assert_cmpint(error_status(error), ==, STATUS_USAGE);
	assert_contains(error->message, message);
}

static void test_mistakes(void)
{
	assert_refused(BLOCK("console", "guest# true"), "has no title");
	assert_refused("# Title\n", "has no steps");
	assert_refused(STEPS("$ ls"), "bad.md:4: a console block must start with");
	assert_refused(ANY_STEP "\n> " FENCE "\n> guest# false\n> " FENCE "\n",
		       "bad.md:7: steps cannot be inside");
	assert_refused(ANY_STEP BLOCK("c a.c skelton", ""), "not 'skelton'");
	assert_refused(ANY_STEP BLOCK("sh test", "true"), "without a skeleton");
	assert_refused(ANY_STEP BLOCK("sh test", "") BLOCK("sh test", ""), "only one test");
	assert_refused(ANY_STEP BLOCK("console if", "guest# true"), "'if' needs a guest command");
	assert_refused(ANY_STEP BLOCK("text hint", "Think."), "'hint' needs some text");
}

static void test_host_is_closed(void)
{
	static const char *const commands[] = {
		"touch x",
		"./modlab shell",
		"modlab run -- true",
		"modlab kernel prune",
		"modlab inspect hello.ko; touch x",
		"modlab inspect hello.ko > x",
		"modlab inspect /etc/hostname",
		"modlab inspect ../hello.ko",
		"modlab inspect a/../../hello.ko",
		"modlab explain --log x",
		"modlab shell --kernel ./tree",
		"modlab shell --kernel tree",
		"modlab shell --kernel=./tree",
		"modlab shell --config x",
		"modlab shell -m /tmp",
		"modlab shell -m ..",
		"modlab shell -m",
		"modlab shell --gdb",
		"modlab autoload --device edu,romfile=x",
	};
	static const char *const files[] = {
		BLOCK("make Makefile", "obj-m += a.o"),
		BLOCK("make dkms.conf", ""),
		BLOCK("c ../a.c", ""),
		BLOCK("c /tmp/a.c skeleton", ""),
		BLOCK("c $(a).c skeleton", ""),
		BLOCK("make a/Kbuild", "obj-m += $(shell true).o"),
		BLOCK("make a/Kbuild", "ccflags-y += -fplugin=a.o"),
		BLOCK("make Kbuild solution", "include a.h"),
		BLOCK("sh test --kernel ./tree", ""),
	};

	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
		g_autofree char *text = g_strdup_printf(STEPS("host$ %s"), commands[i]);

		assert_refused(text, "bad.md:4: a lesson cannot");
	}
	for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
		g_autofree char *text = g_strconcat(ANY_STEP, files[i], NULL);

		assert_refused(text, " cannot ");
	}
}

static void test_as_editors_save_it(void)
{
	const char *path = scratch_file("07-mine.md", "\xef\xbb\xbf# My `first`\r\n\r\n"
						      "~~~ console \r\n\r\n"
						      "guest#  echo a \\ \r\n  b\t\r\n"
						      "a b  \r\n[exit 2] \r\n~~~\r\n");
	g_autoptr(lesson_text) mine = lesson_load(path, NULL);
	const struct lesson_step *step = lesson_item_at(mine, 1)->step;

	g_assert_cmpstr(mine->name, ==, "mine");
	g_assert_cmpuint(mine->number, ==, 7);
	g_assert_cmpstr(mine->title, ==, "My first");
	g_assert_cmpint(step->line, ==, 5);
	g_assert_cmpstr(step->command, ==, "echo a \\\n  b");
	g_assert_cmpstr(step->expected.output.words[0], ==, "a b");
	g_assert_cmpint(step->expected.ending, ==, 2);
}

static void print_prose(const struct lesson *loaded)
{
	g_autofree char *text = NULL;
	size_t size;
	FILE *stream = open_memstream(&text, &size);

	for (guint i = 0; i < loaded->items->len; i++)
		if (lesson_item_at(loaded, i)->prose)
			markdown_print(stream, lesson_item_at(loaded, i)->prose, 20);
	fclose(stream);
	g_assert_null(strchr(text, '\033'));
}

/* Any jumble of a lesson's parts is a lesson that prints safely, or an error that names the file. */
static void test_jumbles(void)
{
	static const char *const parts[] = {
		"# T\n",      FENCE,	       "console\n", "\n",	   "guest# ",
		"host$ ",     "modlab shell ", "\\\n",	    "-m ",	   "c a.c ",
		"skeleton\n", "sh test\n",     "> ",	    "1. ",	   "**",
		"'",	      "\033[2J",       "\xff",	    "| a |\n",	   "kernel: ",
		"...",	      "[exit 1]\n",    ANY_STEP,    "console if ", "text hint ",
	};
	g_autoptr(GRand) random = g_rand_new_with_seed(2);
	unsigned int loaded = 0;

	for (int round = 0; round < PROPERTY_ROUNDS / 4; round++) {
		g_autoptr(GString) text = g_string_new(NULL);
		g_autoptr(lesson_text) jumble = NULL;
		g_autoptr(GError) error = NULL;

		for (int i = g_rand_int_range(random, 0, 30); i; i--)
			g_string_append(text,
					parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))]);
		jumble = lesson_load(scratch_file("jumble.md", text->str), &error);
		loaded += !!jumble;
		if (jumble)
			print_prose(jumble);
		else
			assert_contains(error->message, "jumble.md");
	}
	g_assert_cmpuint(loaded, >, 20);
}

static void test_own_lessons_are_whole(void)
{
	g_autoptr(GPtrArray) lessons = lesson_collect(ARGV(), NULL);

	g_assert_cmpuint(lessons->len, >=, 12);
	for (guint i = 0; i < lessons->len; i++) {
		const struct lesson *own = lessons->pdata[i];
		g_autofree char *text = NULL;

		g_assert_true(g_file_get_contents(own->path, &text, NULL, NULL));
		assert_contains(text, "> **Predict:**");
		assert_contains(text, "## Break it");
		g_assert_cmpuint(own->number, ==, i + 1);
		g_assert_nonnull(own->exercise.test);
		g_assert_cmpuint(own->exercise.solution->len, >, 0);
	}
}

static void test_kernel_follows_series(void)
{
	static const struct {
		const char *step, *chosen, *used;
	} cases[] = {
		{ .step = "--kernel lab", .used = "lab" },
		{ .step = "--kernel lab", .chosen = "distro", .used = "lab" },
		{ .step = "--kernel lab", .chosen = "distro:7.3", .used = "lab:7.3" },
		{ .step = "--profile cfi", .chosen = "lab:latest", .used = "lab:latest" },
		{ .step = "--kernel distro", .chosen = "lab:6.1", .used = "distro:6.1" },
		{ .step = "--kernel lab:6.1", .chosen = "distro:7.3", .used = "lab:6.1" },
		{ .step = "--kernel lab", .chosen = "/no/root:1", .used = "lab" },
		{ .step = "--kernel lab", .chosen = "host", .used = "lab" },
		{ .step = "", .chosen = "host", .used = "host" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *line = g_strconcat("modlab shell ", cases[i].step, NULL);
		struct host_command *command = lesson_host_command_parse(line, NULL);
		const struct options options = { .kernel.spec = cases[i].chosen };

		g_assert_cmpstr(lesson_player_kernel(command, &options).spec, ==, cases[i].used);
		lesson_host_command_free(command);
	}
}

static void test_finding(void)
{
	const struct process_result *result = MODLAB("lesson", "--list", "--format", "json");

	assert_contains(result->out->str, "\"name\": \"two-forms\"");
	assert_contains(result->out->str, "\"title\": \"One source, two forms\"");
	result = MODLAB("lesson", "parametrs");
	assert_status(result, STATUS_USAGE);
	assert_contains(result->err->str, "The nearest is 'parameters'");

	scratch_file("my course/README.md", "Not a lesson.\n");
	assert_status(MODLAB("lesson", "--all", scratch_path("my course")), STATUS_USAGE);
	scratch_file("my course/extra.md", ANY_STEP);
	assert_contains(MODLAB("lesson", "--list", scratch_path("my course"))->out->str,
			"extra  Title");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/lesson/matching", test_matching);
	g_test_add_func("/lesson/matching-is-a-glob", test_matching_is_a_glob);
	g_test_add_func("/lesson/mistakes", test_mistakes);
	g_test_add_func("/lesson/host-is-closed", test_host_is_closed);
	g_test_add_func("/lesson/as-editors-save-it", test_as_editors_save_it);
	g_test_add_func("/lesson/jumbles", test_jumbles);
	g_test_add_func("/lesson/own-lessons-are-whole", test_own_lessons_are_whole);
	g_test_add_func("/lesson/kernel-follows-series", test_kernel_follows_series);
	g_test_add_func("/lesson/finding", test_finding);
	return g_test_run();
}
