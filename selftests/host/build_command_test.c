// SPDX-License-Identifier: GPL-2.0
/* `modlab build`, and the compilers that packaged kernels bring with them. */
#include "scripts/base/text.h"
#include "scripts/kernel/kernel.h"
#include "selftests/host/lib/testing.h"

#define HELLO "cp \"$TOP/modules/demo/hello.c\" .\n"
#define FOLDER HELLO "mkdir drv; mv hello.c drv; echo 'obj-m := hello.o' >drv/Kbuild\n"

static void test_writes_to_the_current_folder(void)
{
	const struct process_result *result = shell_run(HELLO "\"$MODLAB\" build hello.c");

	assert_status(result, 0);
	g_assert_cmpstr(result->out->str, ==, "hello.ko\n");
	assert_status(shell_run("\"$MODLAB\" explain hello.ko"), 0);
}

/* Neither the host's compiler nor its binutils may be needed. */
static void test_kernel_brings_its_compiler(const void *spec)
{
	const struct kernel_request request = { .spec = spec, .arch = arch_find(NULL, NULL) };
	g_autoptr(GError) error = NULL;
	g_autoptr(kernel) kernel = kernel_open(&request, &error);
	const struct process_result *result;
	g_autofree char *version = NULL;
	g_autofree char *script = NULL;

	g_assert_no_error(error);
	script = g_strdup_printf(
		FOLDER "set -e; mkdir bin; PATH=$PWD/bin:$PATH\n"
		       "for tool in gcc gcc-12 gcc-14 as ld; do\n"
		       "	ln -s /bin/false bin/$tool; ln -s /bin/false bin/%s-$tool\n"
		       "done\n"
		       "\"$MODLAB\" build drv --kernel %s -o 'my out/sub'\n"
		       "readelf -p .comment 'my out/sub/hello.ko'; ls drv",
		kernel->arch->triplet, kernel->name);
	result = shell_run(script);
	assert_status(result, 0);
	version = text_capture("(\\(.*)", kernel_config(kernel, "CC_VERSION_TEXT"));
	assert_contains(result->out->str, "my out/sub/hello.ko\n");
	assert_contains(result->out->str, version);
	g_assert_true(g_str_has_suffix(result->out->str, "\nKbuild\nhello.c\n"));
}

static void test_plain_make_on_the_newest_kernel(void)
{
	const struct process_result *result = shell_run(
		FOLDER "set -e; kdir=$(\"$MODLAB\" kernel path build --kernel distro:latest)\n"
		       "make -s -C \"$kdir\" M=\"$PWD/drv\"\n"
		       "\"$MODLAB\" explain drv/hello.ko --kernel distro:latest");

	assert_status(result, 0);
}

static const struct refusal {
	const char *name;
	const char *script;
	int status;
	const char *message;
} refusals[] = {
	{ "no-module", "\"$MODLAB\" build", STATUS_USAGE, "needs a module" },
	{ "own-folder", FOLDER "cd drv; \"$MODLAB\" build .", STATUS_USAGE, "with -o" },
	{ "output-is-a-file", HELLO "\"$MODLAB\" build hello.c -o hello.c", STATUS_USAGE,
	  "takes a folder" },
	{ "not-a-source", "touch a.o; \"$MODLAB\" build a.o", STATUS_USAGE,
	  "not a module's source" },
	{ "same-name", FOLDER HELLO "echo >>hello.c; \"$MODLAB\" build drv hello.c", STATUS_USAGE,
	  "are called hello.ko" },
	{ "compile-error", "echo '#error mine' >a.c; \"$MODLAB\" build a.c", STATUS_FAILED,
	  "#error mine" },
};

static void test_refusal(const void *data)
{
	const struct refusal *refusal = data;
	const struct process_result *result = shell_run(refusal->script);

	assert_status(result, refusal->status);
	assert_contains(result->err->str, refusal->message);
	g_assert_cmpstr(shell_run("find . -name '*.ko'")->out->str, ==, "");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/build/writes-to-the-current-folder", test_writes_to_the_current_folder);
	g_test_add_data_func("/build/own-compiler/oldest", "distro:6.1",
			     test_kernel_brings_its_compiler);
	g_test_add_data_func("/build/own-compiler/newest", "distro:latest",
			     test_kernel_brings_its_compiler);
	g_test_add_func("/build/plain-make", test_plain_make_on_the_newest_kernel);
	for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
		g_autofree char *path = g_strconcat("/build/refuses/", refusals[i].name, NULL);

		g_test_add_data_func(path, &refusals[i], test_refusal);
	}
	return g_test_run();
}
