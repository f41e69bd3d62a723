// SPDX-License-Identifier: GPL-2.0
/* What only a real kernel build can show. These share the user's cache, where `lab` is built. */
#include "selftests/host/lib/testing.h"

#define MODULE(body)                                                                      \
	"#include <linux/module.h>\n"                                                     \
	"static int __init start(void)\n{\n" body "\nreturn 0;\n}\nmodule_init(start);\n" \
	"MODULE_LICENSE(\"GPL\");\n"

/* As a student writes it, with a second module in a folder below. */
static const char *make_folder(const char *source)
{
	scratch_file("my driver/Makefile",
		     "obj-m += mine.o sub/\r\nmine-objs := main.o\r\nccflags-y += -I$(PWD)/inc\r\n"
		     "all:\r\n\tmake -C /lib/modules/$(shell uname -r)/build M=$(PWD) modules\r\n");
	scratch_file("my driver/inc/word.h", "#define WORD \"first\"\n");
	scratch_file("my driver/main.c", source);
	scratch_file("my driver/sub/Kbuild", "obj-m := lower.o\n");
	scratch_file("my driver/sub/lower.c", MODULE("pr_info(\"lower is in\\n\");"));
	return scratch_path("my driver");
}

static const struct process_result *run_built_in(const char *folder)
{
	return MODLAB("run", "--kernel", "lab", "--builtin", folder, "--", "sh", "-c",
		      "dmesg; cat /proc/modules /lib/modules/*/modules.builtin");
}

#define GREETER "#include <word.h>\n" MODULE("pr_info(\"mine says \" WORD \"\\n\");")

static void test_builtin(void)
{
	const char *folder = make_folder(GREETER);
	const struct process_result *result = run_built_in(folder);
	g_autoptr(GPtrArray) files = fs_list_tree(folder, NULL);

	assert_status(result, STATUS_OK);
	assert_contains(result->out->str, "mine says first");
	assert_contains(result->out->str, "lower is in");
	assert_contains(result->out->str, "kernel/virt/modlab/my_driver/mine.ko");
	assert_lacks(result->out->str, " Live ");
	g_assert_cmpuint(files->len, ==, 5);
}

static void test_does_not_boot(void)
{
	const struct process_result *result =
		run_built_in(scratch_file("fatal/fatal.c", MODULE("panic(\"no way up\");")));

	assert_status(result, STATUS_UNTESTABLE);
	assert_contains(result->err->str, "Kernel panic - not syncing: no way up");
}

static void test_build_directory(void)
{
	const struct process_result *result =
		shell_run("$MODLAB run --kernel \"$($MODLAB kernel path build --kernel lab)\" -- "
			  "sh -c 'modprobe hello && dmesg && uname -v'");

	assert_status(result, STATUS_OK);
	assert_contains(result->out->str, "Hello, world");
	assert_contains(result->out->str, "#1 SMP");
}

static void test_builtin_edit_only_relinks(void)
{
	g_autofree char *word = g_strdup_printf("#define WORD \"%u\"\n", g_random_int());
	const char *folder = make_folder(GREETER);
	const struct process_result *result;

	assert_status(run_built_in(folder), STATUS_OK);
	scratch_file("my driver/inc/word.h", word);
	result = run_built_in(folder);
	assert_status(result, STATUS_OK);
	assert_contains(result->out->str, "mine says ");
	assert_lacks(result->out->str, "mine says first");
	assert_contains(result->err->str, "Linking modules into the kernel");
	assert_lacks(result->err->str, "demo modules");
}

static void test_module_uses_builtin_export(void)
{
	const char *inside =
		scratch_file("inside/inside.c",
			     "int answer = 42;\n" MODULE("") "EXPORT_SYMBOL(answer);\n");
	const char *outside =
		scratch_file("outside/outside.c",
			     "extern int answer;\n" MODULE("pr_info(\"got %d\\n\", answer);"));
	const struct process_result *result = MODLAB("run", "--builtin", inside, "-m", outside,
						     "--", "sh", "-c", "modprobe outside; dmesg");

	assert_status(result, STATUS_OK);
	assert_contains(result->out->str, "got 42");
}

static void test_builtin_does_not_compile(void)
{
	const struct process_result *result = run_built_in(make_folder(MODULE("no_such_call();")));

	assert_status(result, STATUS_UNTESTABLE);
	assert_contains(result->err->str, scratch_path("my driver/main.c:4:1: error:"));
}

static void test_builtin_with_no_module(void)
{
	const struct process_result *result;

	scratch_file("idle/Kbuild", "obj-$(CONFIG_NO_SUCH_THING) += idle.o\n");
	result = run_built_in(scratch_path("idle"));
	assert_status(result, STATUS_USAGE);
	assert_contains(result->err->str, "has nothing to link in");
}

/* The steps of a maintainer's day, in one test since they share a build. */
static void test_own_tree(void)
{
	static const char *const run =
		"$MODLAB run --kernel 'my linux' -- sh -c 'modprobe hello; dmesg'";
	const struct process_result *result;

	assert_status(
		shell_run("set -e; cp -as \"$($MODLAB kernel path source --kernel lab)\" linux\n"
			  "make -s -C linux tinyconfig prepare; mv linux 'my linux'\n"
			  "find 'my linux' -printf '%p %C@\\n' >before"),
		0);
	assert_status(shell_run(run), STATUS_OK);
	assert_status(shell_run("find 'my linux' -printf '%p %C@\\n' | diff - before"), 0);

	shell_run("sed -i 's/taints kernel/is edited/' 'my linux/kernel/module/main.c'\n"
		  "touch -d 2001-01-01 'my linux/kernel/module/main.c'");
	result = shell_run(run);
	assert_contains(result->out->str, "out-of-tree module is edited");
	assert_lacks(result->err->str, "demo modules");

	shell_run("sed -i '$ a not C' 'my linux/kernel/module/main.c'");
	result = shell_run(run);
	assert_status(result, STATUS_UNTESTABLE);
	assert_contains(result->err->str, "my linux/kernel/module/main.c:");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/kernel/lab/builtin", test_builtin);
	g_test_add_func("/kernel/lab/does-not-boot", test_does_not_boot);
	g_test_add_func("/kernel/lab/build-directory", test_build_directory);
	if (g_test_slow()) {
		g_test_add_func("/kernel/lab/builtin-edit-only-relinks",
				test_builtin_edit_only_relinks);
		g_test_add_func("/kernel/lab/builtin-does-not-compile",
				test_builtin_does_not_compile);
		g_test_add_func("/kernel/lab/builtin-with-no-module", test_builtin_with_no_module);
		g_test_add_func("/kernel/lab/module-uses-builtin-export",
				test_module_uses_builtin_export);
		g_test_add_func("/kernel/lab/own-tree", test_own_tree);
	}
	return g_test_run();
}
