// SPDX-License-Identifier: GPL-2.0
/* The matrix's script; and, with -m slow, each command on arm64 and on the Clang kernel. */
#include "selftests/host/lib/testing.h"

/* Stands in for modlab: the suite fails on 6.1, and the Clang kernel does not build. */
static const char fake_modlab[] = "#!/bin/sh\n"
				  "case $* in\n"
				  "report*) echo \"$*\" ;;\n"
				  "*cfi*) exit 125 ;;\n"
				  "*6.1*) echo {}; exit 1 ;;\n"
				  "*) echo {} ;;\n"
				  "esac\n";

static const struct process_result *run_matrix(const char *cells)
{
	g_autofree char *script =
		g_strdup_printf("chmod +x fake; \"$TOP\"/scripts/matrix.sh ./fake 'out dir' %s",
				cells);

	scratch_file("fake", fake_modlab);
	return shell_run(script);
}

static void test_matrix_goes_on(void)
{
	const struct process_result *result = run_matrix("");

	assert_status(result, 1);
	assert_contains(result->err->str, "Failed: distro-6.1 lab-6.1 cfi\n");

	result = shell_run("cat 'out dir/index.html'");
	assert_contains(result->out->str, "/distro-6.1.json");
	assert_contains(result->out->str, "/arm64-lab.json");
	assert_lacks(result->out->str, "cfi");
}

static void test_matrix_cells(void)
{
	scratch_file("out dir/strict.json", "from an earlier run");
	assert_status(run_matrix("lab nonesuch"), 2);
	g_assert_true(g_file_test(scratch_path("out dir/strict.json"), G_FILE_TEST_EXISTS));

	assert_status(run_matrix("lab arm64-lab"), 0);
	g_assert_cmpstr(shell_run("LC_ALL=C ls 'out dir'")->out->str, ==,
			"arm64-lab.json\nindex.html\nlab.json\n");
}

struct use {
	const char *name;
	const char *script;
	int status;
	const char *output;
};

#define ARM64 " --arch arm64 "
#define CFI " --kernel lab:latest --profile cfi "
#define HELLO " \"$TOP\"/modules/demo/hello.c "

/* Builds hello.ko in the current folder, for the kernel that @options name. */
#define MAKE_HELLO(options) "\"$MODLAB\" run" options "-- cat /modules/hello.ko >hello.ko &&"

static const struct use uses[] = {
	{
		.name = "arm64/run",
		.script = "\"$MODLAB\" run" ARM64 "-m" HELLO
			  "-- sh -c 'modprobe hello && rmmod hello && uname -m'",
		.output = "aarch64\n",
	},
	{
		.name = "arm64/run-cold",
		.script = "\"$MODLAB\" run --cold" ARM64 "-- sh -c 'uname -m; exit 3'",
		.status = 3,
		.output = "aarch64\n",
	},
	{
		.name = "arm64/panic",
		.script = "\"$MODLAB\" run" ARM64 "-- sh -c 'echo c >/proc/sysrq-trigger' 2>&1",
		.status = 1,
		.output = "sysrq triggered crash",
	},
	{
		.name = "arm64/demo",
		.script = "\"$MODLAB\" demo" ARM64,
		.output = "edu version 1.0 is alive",
	},
	{
		.name = "arm64/lesson",
		.script = "\"$MODLAB\" lesson" ARM64 "parameters",
		.output = "/sys/module/",
	},
	{
		.name = "arm64/autoload-mdev",
		.script = "\"$MODLAB\" autoload" ARM64 "--device edu --with mdev",
		.output = "demo_edu",
	},
	{
		.name = "arm64/autoload-udev",
		.script = "\"$MODLAB\" autoload" ARM64 "--device edu --with udev",
		.output = "demo_edu",
	},
	{
		.name = "arm64/check-clean",
		.script = "\"$MODLAB\" check --format json" ARM64 HELLO,
		.output = "\"findings\": []",
	},
	{
		.name = "arm64/check-faulty",
		.script = "\"$MODLAB\" check --format json" ARM64
			  "\"$TOP\"/modules/faulty/faulty_left_timer.c",
		.status = 1,
		.output = "\"left-timer\"",
	},
	{
		.name = "arm64/explain-verify",
		.script = MAKE_HELLO(ARM64) "\"$MODLAB\" explain --verify --format json" ARM64
					    "hello.ko",
		.output = "\"loads\": true",
	},
	{
		.name = "arm64/explain-foreign",
		.script = MAKE_HELLO(" --arch x86_64 ") "\"$MODLAB\" explain --verify" ARM64
							"hello.ko",
		.status = 1,
		.output = "ENOEXEC",
	},
	{
		.name = "arm64/inspect",
		.script = MAKE_HELLO(ARM64) "\"$MODLAB\" inspect --entry hello.ko",
		.output = "hello_init",
	},
	{
		.name = "arm64/expand",
		.script = "\"$MODLAB\" expand" ARM64 "module_init",
		.output = "__initcall__kmod_",
	},
	{
		.name = "debug/run",
		.script = "\"$MODLAB\" run --kernel lab:latest --profile debug -- sh -c "
			  "'plug edu && modprobe demo_edu && ! dmesg | grep AE_AML && dmesg'",
		.output = "is alive",
	},
	{
		.name = "cfi/expand",
		.script = "\"$MODLAB\" expand" CFI "module_init",
		.output = "__initstub__kmod_",
	},
	{
		.name = "cfi/inspect",
		.script = "\"$MODLAB\" inspect --initcalls --format json "
			  "\"$(\"$MODLAB\" kernel path" CFI "vmlinux)\"",
		.output = "__initstub__kmod_",
	},
	{
		/* The release is the same, and only the checksum of struct module tells. */
		.name = "cfi/gcc-module-refused",
		.script = MAKE_HELLO(" --kernel lab:latest ") "\"$MODLAB\" explain --verify" CFI
							      "hello.ko",
		.status = 1,
		.output = "module_layout",
	},
};

static void test_use(const void *data)
{
	const struct use *use = data;
	const struct process_result *result = shell_run(use->script);

	assert_status(result, use->status);
	assert_contains(result->out->str, use->output);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/platforms/matrix/goes-on-after-a-failure", test_matrix_goes_on);
	g_test_add_func("/platforms/matrix/chosen-cells", test_matrix_cells);
	for (size_t i = 0; g_test_slow() && i < G_N_ELEMENTS(uses); i++) {
		g_autofree char *path = g_strconcat("/platforms/", uses[i].name, NULL);

		g_test_add_data_func(path, &uses[i], test_use);
	}
	return g_test_run();
}
