// SPDX-License-Identifier: GPL-2.0
/* The lessons and the tour, on real kernels. */
#include "scripts/lib/report/json.h"
#include "selftests/host/lib/kbuild.h"

static void test_all_play(const void *kernel_spec)
{
	const struct process_result *result =
		MODLAB("lesson", "--all", "--kernel", kernel_spec, "--format", "json");
	g_autoptr(json_t) report = json_loads(result->out->str, 0, NULL);
	unsigned int passed = 0;
	json_t *entry;
	size_t i;

	assert_status(result, STATUS_OK);
	json_array_foreach(json_object_get(report, "lessons"), i, entry) {
		if (g_str_equal(json_string_value(json_object_get(entry, "status")), "pass"))
			passed++;
		else
			assert_contains(json_string_value(json_object_get(entry, "message")),
					"--profile cfi");
	}
	g_assert_cmpuint(passed, >=, 13);
}

static void test_tour(void)
{
	const struct process_result *result = MODLAB("demo");

	assert_status(result, STATUS_OK);
	assert_contains(result->out->str, "which is not loaded");
	assert_contains(result->out->str, "\n  120\n");
	assert_contains(result->out->str, "steps were run on a real kernel and checked");
}

static void test_wrong_lines_fail(void)
{
	const struct process_result *result =
		shell_run("spoil() { sed \"$2\" \"$TOP/Documentation/tour.md\" >$1.md; }\n"
			  "spoil output 's/^live$/dead/'\n"
			  "spoil log 's/^kernel: hello: Hello, world/kernel: hello: Hello, moon/'\n"
			  "spoil status 's/^live$/&\\n[exit 1]/'\n"
			  "$MODLAB lesson --all .");

	assert_status(result, STATUS_FAILED);
	assert_contains(result->out->str, ": expected the line 'dead'");
	assert_contains(result->out->str, ": expected the kernel to log 'hello: Hello, moon'");
	assert_contains(result->out->str, ": expected exit status 1, not exit status 0");
	assert_contains(result->out->str, "0 passed, 3 failed");
}

static void test_lost_guests(void)
{
	const char *path = scratch_file("lost.md", "# Lost\n```console\n"
						   "guest# touch /tmp/mark; printf '\\033[2J'\n"
						   "...\n"
						   "guest# echo c >/proc/sysrq-trigger\n"
						   "[kernel crashes]\n"
						   "guest# test -e /tmp/mark\n[exit 1]\n"
						   "guest# poweroff -f\n```\n");
	const struct process_result *result = MODLAB("lesson", path);

	assert_status(result, STATUS_FAILED);
	assert_lacks(result->out->str, "\033");
	assert_lacks(result->out->str, "lost.md");
	assert_contains(result->err->str, "lost.md:9: ");
}

static void test_options_reach_host_steps(void)
{
	const char *path = scratch_file("signed.md",
					"# Signed\n```console\n"
					"host$ modlab explain hello.ko\n...\n[exit 1]\n"
					"host$ modlab inspect --entry hello.ko\n...\n```\n");

	assert_status(MODLAB("lesson", path, "--append", "module.sig_enforce=1 a=b/c", "--accel",
			     "tcg", "--timeout", "0", "--cold"),
		      STATUS_OK);
}

/* In an empty cache, where nothing is built. */
static void test_unbuilt_profile_is_skipped(void)
{
	const struct process_result *result =
		shell_run("XDG_CACHE_HOME=$PWD/cache $MODLAB lesson --all cfi");

	assert_status(result, STATUS_UNTESTABLE);
	assert_contains(result->out->str,
			"skip  cfi: needs `modlab kernel build --kernel lab --profile cfi`");
}

/* check would put this down to missing hardware, and the test would never run. */
static void test_refusing_to_load_is_no_answer(void)
{
	assert_status(shell_run("$MODLAB lesson 1 --solution a &&\n"
				"sed -i 's/return 0/return -ENODEV/' a/first.c || exit 2\n"
				"$MODLAB lesson 1 --grade a"),
		      STATUS_FAILED);
}

/* What modules.md has a class do in a virtual machine of its own. */
static void test_installed_tree(void)
{
	g_autoptr(kernel) distro = test_kernel_open(&(struct test_kernel){ .spec = "distro" });
	g_autofree char *script = g_strdup_printf(
		"/sbin/depmod -b root %s 2>/dev/null && mkdir root/lib/firmware &&\n"
		"cp -r modules/demo/firmware/. root/lib/firmware &&\n"
		"tar -C root -c lib | $MODLAB run -- sh -ec '\n"
		"rm -r /modules /lib/modules /lib/firmware; tar -C / -x\n"
		"insmod $(find /lib/modules -name \"hello.ko*\"); rmmod hello\n"
		"modprobe demo_consumer; modprobe demo-nickname; modprobe demo_firmware\n"
		"cut -d\" \" -f1 /proc/modules | xargs; dmesg | grep -o \"Greetings from\"'",
		distro->release);
	const struct process_result *result;

	assert_status(shell_run("cp -r \"$TOP\"/{Kbuild,Makefile,modules} ."), 0);
	assert_status(plain_make(distro, scratch_dir(), ARGV("modules")), 0);
	assert_status(plain_make(distro, scratch_dir(),
				 ARGV("modules_install", "INSTALL_MOD_PATH=$(M)/root",
				      "CONFIG_MODULE_SIG_ALL=", "DEPMOD=true")),
		      0);
	result = shell_run(script);
	assert_status(result, 0);
	assert_contains(result->out->str, "demo_firmware demo_info demo_consumer demo_provider");
	assert_contains(result->out->str, "Greetings from");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/course/tour", test_tour);
	g_test_add_data_func("/course/all-play/distro", "distro", test_all_play);
	g_test_add_func("/course/wrong-lines-fail", test_wrong_lines_fail);
	g_test_add_func("/course/lost-guests", test_lost_guests);
	g_test_add_func("/course/options-reach-host-steps", test_options_reach_host_steps);
	g_test_add_func("/course/unbuilt-profile-is-skipped", test_unbuilt_profile_is_skipped);
	g_test_add_func("/course/refusing-to-load-is-no-answer",
			test_refusing_to_load_is_no_answer);
	if (g_test_slow()) {
		g_test_add_data_func("/course/all-play/distro-latest", "distro:latest",
				     test_all_play);
		g_test_add_data_func("/course/all-play/lab-latest", "lab:latest", test_all_play);
		g_test_add_data_func("/course/all-play/distro-6.1", "distro:6.1", test_all_play);
		g_test_add_func("/course/installed-tree", test_installed_tree);
	}
	return g_test_run();
}
