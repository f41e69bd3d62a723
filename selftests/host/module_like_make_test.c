// SPDX-License-Identifier: GPL-2.0
/* Tests that modlab builds what make builds, and that a sandboxed build still sees no secrets. */
#include <sys/stat.h>
#include <unistd.h>

#include "scripts/lib/modsource/plan.h"
#include "selftests/host/lib/building.h"

#define WORDS_FLAG(words) "obj-m := one.o\nccflags-y := -DWORDS='\"" words "\"'\n"
#define USES_SHARED PLAIN_MODULE "extern int shared;\nint *use = &shared;\n"
#define GIT(dir, ...)                                                                           \
	RUN_IN_SCRATCH("git", "-C", dir, "-c", "user.name=n", "-c", "user.email=n@example.org", \
		       __VA_ARGS__)

/* For speed, most makefiles here compile nothing, and write what they have found into one.ko. */
static void assert_writes(const char *name, const struct module_options *options, const char *text)
{
	g_autoptr(built_modules) built = build(name, options);
	g_autofree char *content = NULL;

	g_assert_cmpuint(built->files->len, ==, 1);
	g_assert_true(g_file_get_contents(built->files->pdata[0], &content, NULL, NULL));
	g_assert_cmpstr(g_strstrip(content), ==, text);
}

static void assert_messages(const char *name, const struct module_options *options,
			    const char *text)
{
	g_autoptr(built_modules) built = build(name, options);
	g_autofree char *messages = modbuild_messages(built, built->files->pdata[0]);

	assert_contains(messages ?: "", text);
}

static void assert_needs_no_make(const char *name)
{
	g_autoptr(built_modules) built = build(name, NULL);

	g_assert_null(built->log);
}

static G_GNUC_PRINTF(2, 3) void write_printf(const char *name, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	scratch_file(name, text);
}

static void test_file_read_by_shell(void)
{
	if (skip_unless_full())
		return;
	scratch_file("lab/one.c", TAGGED("WORDS"));
	write_printf("lab/Kbuild", WORDS_FLAG("$(shell cat %s)"), scratch_file("VERSION", "old"));
	assert_builds("lab", NULL, "old");
	scratch_file("VERSION", "new");
	assert_builds("lab", NULL, "new");
}

static void test_file_read_by_recipe(void)
{
	g_autofree char *message = NULL;

	write_printf("lab/Makefile", "all:\n\tcat %s >one.ko\n", scratch_file("VERSION", "old"));
	assert_writes("lab", NULL, "old");
	scratch_file("VERSION", "new");
	assert_writes("lab", NULL, "new");
	message = fail_to_build("lab", &confined, STATUS_FAILED);
	assert_contains(message, "the sandbox hides /");
}

/* The folder is named by a variable, so only the compiler's own record shows it. */
static void test_header_appears(void)
{
	if (skip_unless_full())
		return;
	scratch_file("lab/one.c", "#if __has_include(<local.h>)\n#include <local.h>\n#else\n"
				  "#define WORDS \"without\"\n#endif\n" TAGGED("WORDS"));
	scratch_file("lab/Kbuild", "obj-m := one.o\nccflags-y := -I$(SDK)\n");
	scratch_file("sdk/other.h", "");
	g_setenv("SDK", scratch_path("sdk"), TRUE);
	assert_builds("lab", NULL, "without");
	assert_needs_no_make("lab");
	scratch_file("sdk/local.h", "#define WORDS \"from the SDK\"\n");
	assert_builds("lab", NULL, "from the SDK");
	g_unsetenv("SDK");
}

static void test_header_appears_beside(void)
{
	if (skip_slow())
		return;
	scratch_file("one.c", "#if __has_include(\"local.inc\")\n#include \"local.inc\"\n#else\n"
			      "#define WORDS \"without\"\n#endif\n" TAGGED("WORDS"));
	make_unique(".");
	assert_builds("one.c", NULL, "without");
	scratch_file("local.inc", "#define WORDS \"beside\"\n");
	assert_builds("one.c", NULL, "beside");
}

static void test_generated_file_is_out_of_date(void)
{
	scratch_file("lab/Makefile",
		     "all: a-copy z-copy\n\tcat $^ >one.ko\n%-copy: origin\n\tcp $< $@\n");
	scratch_file("lab/origin", "1");
	RUN_IN_SCRATCH("touch", "-d", "yesterday", scratch_file("lab/a-copy", "stale"),
		       scratch_file("lab/z-copy", "stale"));
	assert_writes("lab", NULL, "11");
	scratch_file("lab/origin", "2");
	assert_writes("lab", NULL, "22");
}

static void test_usual_makefile_needs_no_make(void)
{
	scratch_file("lab/one.c", PLAIN_MODULE);
	scratch_file("lab/Makefile",
		     "obj-m += one.o\nPWD := $(shell pwd)\nall:\n" CALL_KBUILD
		     " modules\n\tcp one.ko /no/such/board\ntest:\n\t./run-tests\n");
	assert_builds("lab", NULL, "plain");
	g_setenv("UNRELATED", "changed", TRUE);
	assert_needs_no_make("lab");
}

static void test_environment(void)
{
	scratch_file("lab/one.c", TAGGED("WORDS"));
	scratch_file("lab/Kbuild", "LEVEL ?= 1\n" WORDS_FLAG("level $(LEVEL)"));
	assert_builds("lab", NULL, "level 1");
	g_setenv("LEVEL", "2", TRUE);
	assert_builds("lab", NULL, "level 2");
	assert_needs_no_make("lab");
	g_unsetenv("LEVEL");
}

static void test_environment_of_a_script(void)
{
	chmod(scratch_file("lab/tell", "#!/bin/sh\necho $FLAVOUR$CROSS_COMPILE\n"), 0755);
	scratch_file("lab/Makefile", "all:\n\t./tell >one.ko\n");
	g_setenv("FLAVOUR", "mint", TRUE);
	g_setenv("CROSS_COMPILE", "mips-", TRUE);
	assert_writes("lab", NULL, "mint");
	g_unsetenv("CROSS_COMPILE");
}

static void test_sandbox_environment(void)
{
	scratch_file("lab/Makefile", "TOKEN ?= none\nall:\n\techo $(DEBUG) $(TOKEN) >one.ko\n");
	g_setenv("DEBUG", "y", TRUE);
	g_setenv("TOKEN", "the-teachers-own", TRUE);
	assert_writes("lab", &confined, "y none");
	assert_messages("lab", &confined, "the sandbox hides the variable TOKEN");
}

/* The lower makefile also names another kernel, and a board's compiler. */
static void test_variable_in_a_sub_make(void)
{
	scratch_file("lab/Makefile", "all:\n\t$(MAKE) -C driver\n");
	scratch_file("lab/driver/one.c", TAGGED("WORDS"));
	scratch_file("lab/driver/Kbuild", WORDS_FLAG("$(WORD)"));
	scratch_file("lab/driver/Makefile", "all:\n\t$(MAKE) -C ../../linux M=$(CURDIR) "
					    "CROSS_COMPILE=mips- WORD=given modules\n");
	assert_builds("lab", NULL, "given");
}

static void test_lower_case_makefile(void)
{
	scratch_file("lab/Makefile", "obj-m := one.o\nall:\n\techo upper >one.ko\n");
	scratch_file("lab/makefile", "all:\n\t./build.sh\n");
	chmod(scratch_file("lab/build.sh", "#!/bin/sh\necho lower >one.ko\n"), 0755);
	assert_writes("lab", NULL, "lower");
}

static void test_only_a_lower_case_makefile(void)
{
	scratch_file("lab/one.c", PLAIN_MODULE);
	scratch_file("lab/makefile", "obj-m := one.o\nall:\n" CALL_KBUILD " modules\n");
	assert_builds("lab", NULL, "plain");
}

static void test_folder_keeps_its_name_and_parts(void)
{
	scratch_file("top/VERSION", "version");
	scratch_file("top/src/part", "part");
	scratch_file("top/a/b/c/lab/.settings/name", "hidden");
	scratch_file("top/a/b/c/lab/blob.o", "blob");
	scratch_file("top/a/b/c/lab/.blob.o.cmd", "");
	scratch_file(
		"top/a/b/c/lab/Makefile",
		"TOP := ../../../..\nall:\n\techo $(notdir $(CURDIR)) >empty/name\n"
		"\techo `cat empty/name $(TOP)/VERSION $(TOP)/src/* .settings/* *.o` >one.ko\n");
	g_assert_true(fs_make_dir(scratch_path("top/a/b/c/lab/empty"), NULL));
	assert_writes("top/a/b/c/lab", NULL, "lab versionparthiddenblob");
}

static void test_own_folder_by_absolute_path(void)
{
	write_printf("lab/Makefile", "all:\n\techo made >%s/one.ko\n", scratch_path("lab"));
	assert_writes("lab", NULL, "made");
	g_assert_false(g_file_test(scratch_path("lab/one.ko"), G_FILE_TEST_EXISTS));
}

static const char *state_of_files(void)
{
	return RUN_IN_SCRATCH("find", ".", "-printf", "%p %C@\\n");
}

static void commit_as_v1(const char *dir)
{
	GIT(dir, "init");
	GIT(dir, "add", ".");
	GIT(dir, "commit", "-m", "first");
	GIT(dir, "tag", "v1");
}

static void test_git(const void *options)
{
	const char *before;

	scratch_file("lab/Makefile", "all:\n\ttest -d .git\n\tgit config core.hooksPath hooks\n"
				     "\tgit -C $(CURDIR) describe --tags --dirty >one.ko\n");
	commit_as_v1("lab");
	/* With a newer date on this file, `git describe --dirty` would rewrite the index. */
	RUN_IN_SCRATCH("touch", "lab/Makefile");
	before = state_of_files();
	assert_writes("lab", options, "v1");
	g_assert_cmpstr(state_of_files(), ==, before);
	GIT("lab", "commit", "-m", "second", "--allow-empty");
	GIT("lab", "tag", "v2");
	assert_writes("lab", options, "v2");
}

static void test_git_above(void)
{
	scratch_file("common/words", "shared");
	scratch_file("drivers/lab/Makefile",
		     "TOP := $(shell git rev-parse --show-toplevel)\nall:\n\ttouch $(TOP)/stamp\n"
		     "\techo `git describe --tags --dirty` `cat $(TOP)/common/words` >one.ko\n");
	commit_as_v1(".");
	assert_writes("drivers/lab", NULL, "v1 shared");
	g_assert_false(g_file_test(scratch_path("stamp"), G_FILE_TEST_EXISTS));
}

static void test_sandbox_links(void)
{
	scratch_file("class/common/util.c", "shared");
	scratch_file("class/common/marks.txt", "marks");
	scratch_file("class/alice/Kbuild", "");
	scratch_file("class/alice/part.c", "alice");
	scratch_file("class/answer.c", "module_init(answer);");
	scratch_file("private/far.c", "far");
	scratch_file("class/bob/Makefile", "all:\n\t-cat *.c dir/* >one.ko 2>/dev/null\n");
	RUN_IN_SCRATCH("ln", "-s", "../common/util.c", "../alice/part.c", "../answer.c",
		       "../../private/far.c", "class/bob");
	g_assert_no_errno(symlink("../common/marks.txt", scratch_path("class/bob/marks.c")));
	g_assert_no_errno(symlink("../../private", scratch_path("class/bob/dir")));
	assert_writes("class/bob", &confined, "shared");
	assert_messages("class/bob", &confined, "hides answer.c, dir, far.c, marks.c, part.c");
}

static void test_neighbours_symbols(const void *makefile)
{
	g_autoptr(built_modules) built = NULL;

	scratch_file("core/Kbuild", "obj-m := core.o\n");
	scratch_file("core/core.c", PLAIN_MODULE "int shared;\nEXPORT_SYMBOL(shared);\n");
	scratch_file("core/Module.symvers", "0x12345678\tshared\tstale\tEXPORT_SYMBOL\t\n");
	scratch_file("leaf/leaf.c", USES_SHARED);
	scratch_file("leaf/Makefile", makefile);
	built = build("leaf", &confined);
	assert_tag(built, "depends", "core");
	g_assert_cmpuint(built->providers->len, ==, 1);
}

static void test_vendors_symbols(void)
{
	g_autoptr(built_modules) built = NULL;

	if (skip_unless_full())
		return;
	scratch_file("sdk/Module.symvers", "0x12345678\tshared\tvendor\tEXPORT_SYMBOL\t\r\n");
	scratch_file("leaf.c", USES_SHARED);
	g_setenv("KBUILD_EXTRA_SYMBOLS", scratch_path("sdk/Module.symvers"), TRUE);
	built = build("leaf.c", NULL);
	g_unsetenv("KBUILD_EXTRA_SYMBOLS");
	assert_tag(built, "depends", "vendor");
}

static void assert_only_noisy_warns(const struct module_options *options)
{
	g_autoptr(built_modules) built = build("lab", options);
	g_autofree char *noisy = modbuild_messages(built, built->files->pdata[0]);
	g_autofree char *quiet = modbuild_messages(built, built->files->pdata[1]);
	g_autofree char *place = g_strconcat(scratch_path("lab/noise.h"), ":1:", NULL);

	assert_contains(noisy ?: "", place);
	g_assert_cmpstr(quiet, ==, NULL);
}

/*
 * The warning must appear in the first build, from the cache, and after the other module changes.
 */
static void test_warnings(const void *options)
{
	scratch_file("lab/Kbuild", "obj-m := quiet.o noisy.o\nnoisy-y := part.o\n");
	scratch_file("lab/noise.h", "#warning loud\n");
	scratch_file("lab/part.c", "#include \"noise.h\"\n" PLAIN_MODULE);
	scratch_file("lab/quiet.c", PLAIN_MODULE);
	if (!options)
		make_unique("lab");
	assert_only_noisy_warns(options);
	assert_only_noisy_warns(options);
	if (options)
		return;
	scratch_file("lab/quiet.c", TAGGED("\"edited\""));
	assert_only_noisy_warns(options);
}

struct dkms_case {
	const char *name;
	const char *conf;
	const char *writes; /* NULL if the build is refused */
	const char *message;
};

#define WRITE(words) "\"echo " words " >one.ko\"\n"

static const struct dkms_case dkms_cases[] = {
	{ .name = "last-match",
	  .conf = "MAKE[0]=" WRITE("a") "MAKE[1]=" WRITE(
		  "b") "MAKE_MATCH[1]=.\n"
		       "MAKE[2]=" WRITE("c") "MAKE_MATCH[2]=^2\nMAKE[3]=" WRITE(
			       "d") "MAKE_MATCH[3]=\n",
	  .writes = "b" },
	/* The default command runs instead, and finds nothing to build. */
	{ .name = "first-does-not-match",
	  .conf = "MAKE[0]=" WRITE("a") "MAKE_MATCH[0]=^2\n",
	  .message = "made no module" },
	{ .name = "name-and-version",
	  .conf = "MAKE[0]=" WRITE("$module $module_version"),
	  .writes = "pkg 1.5" },
	{ .name = "obsolete", .conf = "OBSOLETE_BY=5.6\n", .message = "obsolete since 5.6" },
	{ .name = "obsolete-in-this-release",
	  .conf = "OBSOLETE_BY=$kernelver\n",
	  .message = "obsolete since" },
	{ .name = "not-yet-obsolete",
	  .conf = "OBSOLETE_BY=99.1\nMAKE[0]=" WRITE("a"),
	  .writes = "a" },
	{ .name = "only-the-named-module",
	  .conf = "BUILT_MODULE_NAME[0]=two\nBUILT_MODULE_LOCATION[0]=sub\n"
		  "MAKE[0]='mkdir sub; echo a >one.ko; echo b >sub/two.ko'\n",
	  .writes = "b" },
	{ .name = "named-module-is-missing",
	  .conf = "BUILT_MODULE_NAME[0]=two\nMAKE[0]=" WRITE("a"),
	  .message = "names ./two.ko" },
};

static void test_dkms(const void *data)
{
	const struct dkms_case *row = data;
	g_autofree char *message = NULL;

	scratch_file("pkg/Kbuild", "");
	write_printf("pkg/dkms.conf", "PACKAGE_NAME=pkg\nPACKAGE_VERSION=1.5\n%s", row->conf);
	if (row->writes) {
		assert_writes("pkg", NULL, row->writes);
		return;
	}
	message = fail_to_build("pkg", NULL, STATUS_FAILED);
	assert_contains(message, row->message);
}

static void test_looks_outside(void)
{
	for (const char *const *text =
		     ARGV("V := $(shell cat x)", "V != date", "V := $(file <x)",
			  "-include $(SDK)/x", "include /etc/x.mk", "V := $(wildcard a.c /opt/x)",
			  "V := -DX=`cat x`", "V := $(FLAGS_$(BOARD))", "$(obj)/x.h: y",
			  "PRE_BUILD=x.sh");
	     *text; text++)
		if (!modsource_plan_looks_outside(*text))
			g_error("taken for self-contained: %s", *text);
	for (const char *const *text = ARGV("K := /lib/modules/$(shell uname -r)/build",
					    "PWD := $(shell pwd)", "obj-$(CONFIG_X) += x.o",
					    "include $(src)/x.mk", "V := -I$(src)/include $(X)",
					    "V := $(wildcard $(src)/*.c)", "test:\n\techo `date`");
	     *text; text++)
		if (modsource_plan_looks_outside(*text))
			g_error("taken to look outside: %s", *text);
}

/* A makefile's recipes are needed only if one runs a program before the last call of Kbuild. */
static void test_recipes_property(void)
{
	static const char *const plain[] = { "exit 0; make -C /k M=/dir modules",
					     "make -j 4 -C /k \\\n ARCH=arm M=`pwd`/" };
	static const char *const idle[] = { "echo done", "", "sudo rmmod x",
					    "make -C /k M=/dir clean" };

	for (int round = 0; round < 100; round++) {
		g_autoptr(GString) text = g_string_new(NULL);
		struct module_recipes wanted = {}, found;

		for (int lines = g_test_rand_int_range(0, 6); lines; lines--) {
			int kind = g_test_rand_int_range(0, 3);

			if (kind == 0) {
				g_string_append(text, plain[g_test_rand_int_range(0, 2)]);
				wanted.builds = true;
				wanted.are_needed = wanted.run_programs;
			} else if (kind == 1) {
				g_string_append(text, idle[g_test_rand_int_range(0, 4)]);
			} else {
				g_string_append(text, "echo 1 >version.h");
				wanted.run_programs = true;
			}
			g_string_append_c(text, '\n');
		}
		found = modsource_plan_recipes(text->str, "/dir");
		g_assert_cmpmem(&found, sizeof(found), &wanted, sizeof(wanted));
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/stale/file-read-by-shell", test_file_read_by_shell);
	g_test_add_func("/stale/file-read-by-recipe", test_file_read_by_recipe);
	g_test_add_func("/stale/header-appears", test_header_appears);
	g_test_add_func("/stale/generated-file", test_generated_file_is_out_of_date);
	g_test_add_func("/cached/usual-makefile", test_usual_makefile_needs_no_make);
	g_test_add_func("/environment/kbuild-file", test_environment);
	g_test_add_func("/environment/script", test_environment_of_a_script);
	g_test_add_func("/environment/sandbox", test_sandbox_environment);
	g_test_add_func("/makefile/sub-make", test_variable_in_a_sub_make);
	g_test_add_func("/makefile/lower-case", test_lower_case_makefile);
	g_test_add_func("/makefile/only-lower-case", test_only_a_lower_case_makefile);
	g_test_add_func("/folder/name-and-parts", test_folder_keeps_its_name_and_parts);
	g_test_add_func("/folder/absolute-path", test_own_folder_by_absolute_path);
	g_test_add_func("/folder/links-in-the-sandbox", test_sandbox_links);
	g_test_add_data_func("/git/unconfined", NULL, test_git);
	g_test_add_data_func("/git/sandbox", &confined, test_git);
	g_test_add_func("/git/above", test_git_above);
	g_test_add_data_func("/symbols/on-the-command-line",
			     "obj-m := leaf.o\nall:\n" CALL_KBUILD
			     " KBUILD_EXTRA_SYMBOLS=$(CURDIR)/../core/Module.symvers\n",
			     test_neighbours_symbols);
	g_test_add_data_func("/symbols/in-the-makefile",
			     "obj-m := leaf.o\nCORE := $(PWD)/../core\n"
			     "KBUILD_EXTRA_SYMBOLS := $(CORE)/Module.symvers\n",
			     test_neighbours_symbols);
	g_test_add_func("/symbols/of-a-vendor", test_vendors_symbols);
	g_test_add_data_func("/warnings/unconfined", NULL, test_warnings);
	g_test_add_data_func("/warnings/sandbox", &confined, test_warnings);
	for (size_t i = 0; i < G_N_ELEMENTS(dkms_cases); i++) {
		g_autofree char *path = g_strconcat("/dkms/", dkms_cases[i].name, NULL);

		g_test_add_data_func(path, &dkms_cases[i], test_dkms);
	}
	g_test_add_func("/plan/looks-outside", test_looks_outside);
	g_test_add_func("/plan/recipes", test_recipes_property);
	g_test_add_func("/stale/header-appears-beside", test_header_appears_beside);
	return run_building_tests();
}
