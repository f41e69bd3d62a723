// SPDX-License-Identifier: GPL-2.0
/*
 * Tests of building users' modules. A source that never changes is compiled once, and then cached.
 */
#include <sys/stat.h>
#include <unistd.h>

#include "selftests/host/lib/building.h"

static void test_awkward_path(void)
{
	g_autoptr(GPtrArray) names = NULL;

	scratch_file("OS Lab 100%: a,b/my module.c", "#include \"../words.h\"\n" TAGGED("WORDS"));
	scratch_file("words.h", "#define WORDS \"from above\"\n");
	assert_builds("OS Lab 100%: a,b/my module.c", NULL, "from above");
	names = fs_list_tree(scratch_dir(), NULL);
	g_assert_cmpuint(names->len, ==, 2);
}

static void test_student_makefile(void)
{
	scratch_file("lab/one.c", PLAIN_MODULE);
	scratch_file("lab/Makefile",
		     "\xef\xbb\xbfobj-m += one.o\r\n\r\nall:\r\n" CALL_KBUILD " modules\r\n");
	assert_builds("lab", NULL, "plain");
	assert_builds("lab", &confined, "plain");
}

static void test_own_rules(void)
{
	scratch_file("lab/one.c", "#include \"made.h\"\n" TAGGED("MADE GIVEN"));
	scratch_file("lab/Makefile",
		     "obj-m += one.o\nall: made.h\n" CALL_KBUILD " WORD=given modules\n"
		     "\tsudo /sbin/rmmod one\n"
		     "made.h:\n\techo '#define MADE \"made \"' > $@\n"
		     "ccflags-y := -DGIVEN='\"$(WORD)\"'\n");
	assert_builds("lab", NULL, "made given");
}

static void test_variable_for_kbuild(const void *recipe)
{
	g_autofree char *makefile =
		g_strconcat("obj-m += one.o\nccflags-y := -DGIVEN='\"$(WORD)\"'\nall:\n", recipe,
			    "\n", NULL);

	if (skip_unless_full())
		return;
	scratch_file("lab/one.c", TAGGED("GIVEN"));
	make_unique("lab");
	scratch_file("lab/Makefile", makefile);
	assert_builds("lab", NULL, "given");
}

static void test_variable_in_an_included_file(const void *options)
{
	g_autoptr(GPtrArray) names = NULL;

	scratch_file("lab/one.c", PLAIN_MODULE);
	make_unique("lab");
	scratch_file("lab/Kbuild", "obj-$(CONFIG_ONE) += one.o\n");
	scratch_file("lab/flags.mk", "FLAGS = $(foreach name,ONE TWO,CONFIG_$(name)=m)\n");
	scratch_file("lab/Makefile", "include flags.mk\nall:\n" CALL_KBUILD " $(FLAGS) modules\n");
	assert_builds("lab", options, "plain");
	names = fs_list_tree(scratch_dir(), NULL);
	g_assert_cmpuint(names->len, ==, 5);
}

/* If the makefile's own recipe ran, it would look for a kernel that does not exist. */
static void test_variables_for_a_board(void)
{
	scratch_file("lab/one.c", PLAIN_MODULE);
	scratch_file("lab/Makefile", "obj-m += one.o\nBOARD = ARCH=mips CROSS_COMPILE=mips-\nall:\n"
				     "\t$(MAKE) -C /no/such/linux $(BOARD) M=$(PWD) modules\n");
	assert_builds("lab", NULL, "plain");
}

static void test_references_in_a_makefile(void)
{
	scratch_file("lab/main.c", "#include \"words.h\"\n" TAGGED("WORDS"));
	scratch_file("common/part.c", "int part;\n");
	scratch_file("headers/words.h", "#define WORDS \"found\"\n");
	scratch_file("lab/Kbuild", "obj-m := one.o\none-y := main.o \\\n\t../common/part.o\n"
				   "ccflags-y := -I\"$(src)/../headers\"\n");
	assert_builds("lab", NULL, "found");
}

static void test_headers_by_absolute_path(void)
{
	g_autofree char *kbuild =
		g_strdup_printf("obj-m := one.o\nccflags-y := -I%s\n", scratch_path("sdk"));
	g_autofree char *text = g_strdup_printf("#include <a.h>\n#include \"%s\"\n" TAGGED("A B"),
						scratch_path("b.h"));

	if (skip_unless_full())
		return;
	scratch_file("lab/Kbuild", kbuild);
	scratch_file("lab/one.c", text);
	scratch_file("sdk/a.h", "#define A \"old \"\n");
	scratch_file("b.h", "#define B \"old\"\n");
	assert_builds("lab", NULL, "old old");
	scratch_file("sdk/a.h", "#define A \"new \"\n");
	assert_builds("lab", NULL, "new old");
	scratch_file("b.h", "#define B \"new\"\n");
	assert_builds("lab", NULL, "new new");
}

/* Returns the error for a source with @count folders, each of which links to all of them. */
static char *read_circle(int count)
{
	g_assert_true(fs_remove_tree(scratch_path("lab"), NULL));
	for (int i = 0; i < count * count; i++) {
		g_autofree char *link = g_strdup_printf("lab/%d/%d", i / count, i % count);
		g_autofree char *target = g_strdup_printf("../%d", i % count);

		g_assert_true(fs_make_link(target, scratch_path(link), NULL));
	}
	return fail_to_build("lab", NULL, STATUS_USAGE);
}

static void test_circle_of_links(void)
{
	g_autofree char *small = NULL;
	g_autofree char *large = NULL;

	if (skip_unless_full())
		return;
	small = read_circle(3);
	large = read_circle(12);
	assert_contains(small, "no Kbuild file");
	assert_contains(large, "more than 20000 folders");
}

/* Builds with the command @compiler in the place of the kernel's own. */
static struct module_build *build_with(const char *compiler, const char *name,
				       const struct module_options *options, GError **error)
{
	g_autofree char *argument = g_strconcat("CC=", compiler, NULL);
	struct kernel other = *guest_kernel;

	other.compiler = (char *)compiler;
	other.make_args = (char *[]){ argument, NULL };
	return modbuild_module(&other, scratch_path(name), options, error);
}

static const char *write_compiler(const char *name, const char *script)
{
	g_autofree char *text = g_strconcat("#!/bin/sh\n", script, "\n", NULL);
	const char *path = scratch_file(name, text);

	chmod(path, 0755);
	return path;
}

static void test_missing_compiler(void)
{
	g_autoptr(GError) error = NULL;

	scratch_file("one.c", PLAIN_MODULE);
	g_assert_null(build_with(scratch_path("gone-gcc"), "one.c", NULL, &error));
	g_assert_error(error, MODLAB_ERROR, STATUS_UNTESTABLE);
	assert_contains(error->message, "gone-gcc is not installed");
}

static void test_broken_compiler(const void *options)
{
	const char *compiler = write_compiler("gcc", "echo 'cannot execute cc1' >&2; exit 1");
	g_autoptr(GError) error = NULL;

	scratch_file("lab/one.c", PLAIN_MODULE);
	g_assert_null(build_with(compiler, "lab/one.c", options, &error));
	g_assert_error(error, MODLAB_ERROR, STATUS_UNTESTABLE);
	assert_contains(error->message, "not even modlab's own");
	assert_contains(error->message, "cannot execute cc1");
}

/* Makes a compiler that needs z/z/part. 200 other files keep that one out of the quick check. */
static bool fill_toolchain(const char *dir, void *unused, GError **error)
{
	g_autofree char *script = g_strdup_printf(". %s/z/z/part", dir);

	for (int i = 0; i < 200; i++) {
		g_autofree char *name = g_strdup_printf("toolchain/%d", i);

		scratch_file(name, "");
	}
	scratch_file("toolchain/z/z/part", "echo sound\n");
	write_compiler("toolchain/gcc", script);
	RUN_IN_SCRATCH("cp", "-r", "toolchain/.", dir);
	return true;
}

static void remove_file(const char *path)
{
	g_assert_no_errno(unlink(path));
}

static void change_but_keep_size_and_date(const char *path)
{
	const char *wrong = scratch_file("wrong", "echo wrong\n");

	RUN_IN_SCRATCH("touch", "-r", path, wrong);
	RUN_IN_SCRATCH("cp", "--preserve=timestamps", wrong, path);
}

static void assert_damage_is_found(void (*damage)(const char *path))
{
	g_autofree char *name = g_uuid_string_random();
	g_autoptr(cache_entry) entry = cache_get("toolchain", name, fill_toolchain, NULL, NULL);
	g_autofree char *compiler = g_build_filename(entry->path, "gcc", NULL);
	g_autofree char *part = g_build_filename(entry->path, "z/z/part", NULL);
	g_autoptr(GError) error = NULL;

	scratch_file("lab/Makefile", "all:\n\t$(CC); false\n");
	g_assert_null(build_with(compiler, "lab", NULL, &error));
	g_assert_error(error, MODLAB_ERROR, STATUS_FAILED);
	g_clear_error(&error);

	/* File times advance only with the kernel's tick. */
	g_usleep(G_USEC_PER_SEC / 20);
	damage(part);
	g_assert_null(build_with(compiler, "lab", NULL, &error));
	g_assert_error(error, MODLAB_ERROR, STATUS_UNTESTABLE);
	assert_contains(error->message, "z/z/part has changed or gone");
	g_assert_null(cache_get("toolchain", name, NULL, NULL, NULL));
	g_clear_pointer(&entry, cache_release);
	g_assert_true(cache_evict("toolchain", name, NULL));
}

static void test_toolchain_file_gone(void)
{
	assert_damage_is_found(remove_file);
}

static void test_toolchain_file_changed(void)
{
	assert_damage_is_found(change_but_keep_size_and_date);
}

/* The folder that the first build leaves in its workspace makes mkdir fail in the second. */
static void test_leftover_in_the_workspace(void)
{
	scratch_file("lab/Makefile", "all:\n\tmkdir made\n\ttouch one.ko\n");
	modbuild_free(build("lab", NULL));
	modbuild_free(build("lab", NULL));
}

/* The wrapper and the real compiler lie in a home folder, of which the rest must stay hidden. */
static void test_sandbox_shows_compiler(void)
{
	const char *real = write_compiler("home/libexec/gcc/cc1", "echo the real compiler ran");
	g_autofree char *script =
		g_strdup_printf("[ \"$1\" != '-###' ] || { echo ' %s -E' >&2; exit; }; exec %s",
				real, real);
	const char *wrapper = write_compiler("home/wrappers/gcc", script);
	g_autofree char *makefile = g_strdup_printf("all:\n\t$(CC); cat %s; false\n",
						    scratch_file("home/bin/notes", "a secret"));
	g_autoptr(GError) error = NULL;

	scratch_file("lab/Makefile", makefile);
	g_assert_null(build_with(wrapper, "lab", &confined, &error));
	assert_contains(error->message, "the real compiler ran");
	assert_lacks(error->message, "a secret");
}

/* Builds "lab" with the compiler bin/@name, and returns whether make had to run. */
static bool is_built_anew_with(const char *name, char *make_arg)
{
	g_autofree char *compiler = g_build_filename(scratch_dir(), "bin", name, NULL);
	g_autoptr(built_modules) built = NULL;
	struct kernel other = *guest_kernel;

	other.compiler = compiler;
	other.make_args = (char *[]){ make_arg, NULL };
	built = modbuild_module(&other, scratch_path("lab"), &confined, NULL);
	return built->log;
}

static void test_toolchain_is_in_the_key(void)
{
	scratch_file("lab/Makefile", "all:\n\ttouch one.ko\n");
	make_unique("lab");
	write_compiler("bin/old", "echo 'gcc version 1' >&2");
	write_compiler("bin/new", "echo 'gcc version 2' >&2");
	g_assert_true(is_built_anew_with("old", NULL));
	g_assert_false(is_built_anew_with("old", NULL));
	g_assert_true(is_built_anew_with("old", "LLVM=1"));
	g_assert_true(is_built_anew_with("new", NULL));
}

static void test_dkms(void)
{
	scratch_file("pkg/src/one.c", TAGGED("WORD"));
	scratch_file("pkg/src/Kbuild", "obj-m := one.o\nccflags-y := -DWORD='\"$(WORD)\"'\n");
	scratch_file("pkg/dkms.conf", "PACKAGE_NAME=one\nPACKAGE_VERSION=1\n"
				      "MAKE[0]=\"make -C $kernel_source_dir WORD=$PACKAGE_NAME "
				      "M=$dkms_tree/$PACKAGE_NAME/$PACKAGE_VERSION/build/src\"\n");
	assert_builds("pkg", &confined, "one");
}

static void test_dkms_exclusion(void)
{
	g_autofree char *message = NULL;

	scratch_file("pkg/dkms.conf", "BUILD_EXCLUSIVE_KERNEL_MAX=5.15\n");
	message = fail_to_build("pkg", NULL, STATUS_FAILED);
	assert_contains(message, "at most 5.15");
}

static void test_edit(void)
{
	g_autofree char *unique = g_uuid_string_random();
	g_autofree char *header = g_strdup_printf("#define WORDS \"%s\"\n", unique);
	g_autofree char *broken = g_strconcat(header, "#error unfinished\n", NULL);
	g_autofree char *place = g_strconcat(scratch_path("a b/words.h"), ":2:", NULL);
	g_autofree char *message = NULL;
	g_autoptr(built_modules) again = NULL;

	scratch_file("a b/one.c", "#include \"words.h\"\n" TAGGED("WORDS"));
	scratch_file("a b/words.h", broken);
	message = fail_to_build("a b/one.c", NULL, STATUS_FAILED);
	assert_contains(message, place);

	scratch_file("a b/words.h", header);
	assert_builds("a b/one.c", NULL, unique);
	again = build("a b/one.c", NULL);
	g_assert_null(again->log);
}

static void test_module_taken_off_the_list(void)
{
	g_autoptr(built_modules) both = NULL;

	if (skip_slow())
		return;
	make_unique("lab");
	scratch_file("lab/one.c", PLAIN_MODULE);
	scratch_file("lab/two.c", PLAIN_MODULE);
	scratch_file("lab/Kbuild", "obj-m := one.o two.o\n");
	both = build("lab", NULL);
	g_assert_cmpuint(both->files->len, ==, 2);
	scratch_file("lab/Kbuild", "obj-m := one.o\n");
	assert_builds("lab", NULL, "plain");
}

static void test_consumer_before_provider(void)
{
	const char *user =
		scratch_file("a/user.c", PLAIN_MODULE "extern int shared;\nint *use = &shared;\n");
	const char *owner =
		scratch_file("b/owner.c", PLAIN_MODULE "int shared;\nEXPORT_SYMBOL(shared);\n");
	g_autofree char *message = fail_to_build("a/user.c", NULL, STATUS_FAILED);
	g_autoptr(GPtrArray) builds = modbuild_all(guest_kernel, ARGV(user, owner), NULL, NULL);

	assert_contains(message, "nothing exports shared");
	g_assert_nonnull(builds);
	assert_tag(builds->pdata[0], "depends", "owner");
}

static void test_provider_beside_a_single_file(void)
{
	g_autoptr(built_modules) built = NULL;

	scratch_file("user.c", PLAIN_MODULE "extern int shared;\nint *use = &shared;\n");
	scratch_file("owner.c", PLAIN_MODULE "int shared;\nEXPORT_SYMBOL(shared);\n");
	built = build("user.c", &confined);
	assert_tag(built, "depends", "owner");
	g_assert_cmpuint(built->providers->len, ==, 1);
}

static void test_not_a_module(void)
{
	g_autofree char *no_makefile = NULL;
	g_autofree char *missing = fail_to_build("missing.c", NULL, STATUS_USAGE);

	scratch_file("lab/notes.txt", "");
	no_makefile = fail_to_build("lab", NULL, STATUS_USAGE);
	assert_contains(no_makefile, "no Kbuild file");
	assert_contains(missing, "neither a file nor a module");
}

/* Runs @recipe in a makefile that then fails, so that the error shows what the recipe printed. */
static char *run_recipe(const char *recipe, const struct module_options *options)
{
	g_autofree char *makefile = g_strdup_printf("all:\n\t%s; false\n", recipe);

	scratch_file("lab/Makefile", makefile);
	return fail_to_build("lab", options, STATUS_FAILED);
}

static void test_full_disk(void)
{
	scratch_file("lab/Makefile", "all:\n\tcat Makefile >/dev/full\n");
	g_free(fail_to_build("lab", NULL, STATUS_UNTESTABLE));
	/* A sandbox has room of its own, which only the module can fill. */
	g_free(fail_to_build("lab", &confined, STATUS_FAILED));
}

static void test_sandbox_hides_files(void)
{
	const char *secret = scratch_file("private/answers", "the answer is 42\n");
	g_autofree char *recipe = g_strdup_printf("cat '%s' link; touch '%s.new'", secret, secret);
	g_autofree char *inside = NULL;
	g_autofree char *outside = NULL;

	scratch_file("lab/Makefile", "");
	g_assert_no_errno(symlink(secret, scratch_path("lab/link")));
	inside = run_recipe(recipe, &confined);
	assert_lacks(inside, "the answer is");
	g_assert_false(g_file_test(scratch_path("private/answers.new"), G_FILE_TEST_EXISTS));

	outside = run_recipe(recipe, NULL);
	assert_contains(outside, "the answer is");
}

static void test_sandbox_limits(void)
{
	g_autofree char *own_net = g_file_read_link("/proc/self/ns/net", NULL);
	g_autofree char *seen =
		run_recipe("readlink /proc/self/ns/net; echo memory=$$(ulimit -v)", &confined);
	g_autofree char *flood = run_recipe("yes", &confined);

	assert_contains(seen, "net:[");
	assert_lacks(seen, own_net);
	assert_contains(seen, "memory=2097152");
	assert_contains(flood, "flooding");
	g_assert_cmpuint(strlen(flood), <, 10000);
}

static void test_sandbox_hard_links(void)
{
	g_autoptr(built_modules) built = NULL;

	make_unique("lab");
	scratch_file("lab/Makefile", "all:\n\techo module >one.ko; ln one.ko two.ko\n");
	built = build("lab", &confined);
	g_assert_cmpuint(built->files->len, ==, 2);
}

/* Builds with a fake bwrap, which only runs @archiver in a folder with two modules. */
static struct module_build *build_from_archive(const char *archiver, GError **error)
{
	g_autofree char *usual = g_strdup(g_getenv("PATH"));
	g_autofree char *path = g_strjoin(":", scratch_path("bin"), usual, NULL);
	g_autofree char *script =
		g_strconcat("#!/bin/sh\necho 'modlab: the sandbox is up' >&2; cd \"${0%/*}\"\n",
			    archiver, NULL);
	struct module_build *built;

	make_unique("lab");
	scratch_file("lab/Makefile", "all:\n");
	scratch_file("bin/one.ko", "module");
	scratch_file("bin/\u00fcbung/two.ko", "module");
	chmod(scratch_file("bin/bwrap", script), 0755);
	g_setenv("PATH", path, TRUE);
	built = modbuild_module(guest_kernel, scratch_path("lab"), &confined, error);
	g_setenv("PATH", usual, TRUE);
	return built;
}

static void test_sandbox_foreign_name(void)
{
	g_autoptr(built_modules)
		built = build_from_archive("tar --format=pax -cf - one.ko */two.ko", NULL);

	g_assert_cmpuint(built->files->len, ==, 2);
}

static void test_sandbox_archive_cut_short(void)
{
	g_autoptr(GError) error = NULL;

	g_assert_null(build_from_archive("tar --format=gnu -cf - one.ko */two.ko | head -c 1100",
					 &error));
	g_assert_error(error, MODLAB_ERROR, STATUS_UNTESTABLE);
	assert_contains(error->message, "cannot read what the sandbox built");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/module/awkward-path", test_awkward_path);
	g_test_add_func("/module/student-makefile", test_student_makefile);
	g_test_add_func("/module/own-rules", test_own_rules);
	g_test_add_data_func("/module/variable/on-the-next-line",
			     CALL_KBUILD " \\\n\t\tWORD=given modules", test_variable_for_kbuild);
	g_test_add_data_func("/module/variable/before-make",
			     "\tWORD=given make -C /lib/modules/`uname -r`/build M=$(PWD)",
			     test_variable_for_kbuild);
	g_test_add_data_func("/module/variable/through-another",
			     CALL_KBUILD " $(FLAGS) modules\nFLAGS = WORD=given",
			     test_variable_for_kbuild);
	g_test_add_data_func("/module/variable/quoted", CALL_KBUILD " 'WORD=given' modules",
			     test_variable_for_kbuild);
	g_test_add_data_func(
		"/module/variable/whole-command",
		"\t$(BUILD) modules\nBUILD = make -C /lib/modules/`uname -r`/build M=$(PWD) WORD=given",
		test_variable_for_kbuild);
	g_test_add_data_func("/module/variable/included", NULL, test_variable_in_an_included_file);
	g_test_add_data_func("/sandbox/variable", &confined, test_variable_in_an_included_file);
	g_test_add_func("/module/variable/for-a-board", test_variables_for_a_board);
	g_test_add_func("/module/references-in-a-makefile", test_references_in_a_makefile);
	g_test_add_func("/module/headers-by-absolute-path", test_headers_by_absolute_path);
	g_test_add_func("/module/circle-of-links", test_circle_of_links);
	g_test_add_func("/module/missing/compiler", test_missing_compiler);
	g_test_add_data_func("/module/broken-compiler", NULL, test_broken_compiler);
	g_test_add_data_func("/sandbox/broken-compiler", &confined, test_broken_compiler);
	g_test_add_func("/sandbox/shows-compiler", test_sandbox_shows_compiler);
	g_test_add_func("/module/damage/gone", test_toolchain_file_gone);
	g_test_add_func("/module/damage/same-size-and-date", test_toolchain_file_changed);
	g_test_add_func("/module/damage/workspace", test_leftover_in_the_workspace);
	g_test_add_func("/module/full-disk", test_full_disk);
	g_test_add_func("/module/toolchain-is-in-the-key", test_toolchain_is_in_the_key);
	g_test_add_func("/module/dkms", test_dkms);
	g_test_add_func("/module/dkms-exclusion", test_dkms_exclusion);
	g_test_add_func("/module/edit", test_edit);
	g_test_add_func("/module/consumer-before-provider", test_consumer_before_provider);
	g_test_add_func("/module/provider-beside-a-single-file",
			test_provider_beside_a_single_file);
	g_test_add_func("/module/not-a-module", test_not_a_module);
	g_test_add_func("/sandbox/hides-files", test_sandbox_hides_files);
	g_test_add_func("/sandbox/limits", test_sandbox_limits);
	g_test_add_func("/sandbox/hard-links", test_sandbox_hard_links);
	g_test_add_func("/sandbox/foreign-name", test_sandbox_foreign_name);
	g_test_add_func("/sandbox/archive-cut-short", test_sandbox_archive_cut_short);
	g_test_add_func("/module/taken-off-the-list", test_module_taken_off_the_list);
	return run_building_tests();
}
