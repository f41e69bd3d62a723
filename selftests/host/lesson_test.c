// SPDX-License-Identifier: GPL-2.0
/* Tests that play the lessons and the tour on real kernels. */
#include "scripts/lib/report/json.h"
#include "selftests/host/lib/testing.h"

static void test_all_play(const void *kernel_spec)
{
	const struct process_result *result;
	g_autoptr(json_t) report = NULL;
	unsigned int passed = 0;
	json_t *entry;
	size_t i;

	if (g_str_equal(kernel_spec, "distro") ? skip_kernel_build() : skip_slow())
		return;
	result = MODLAB("lesson", "--all", "--kernel", kernel_spec, "--format", "json");
	assert_status(result, STATUS_OK);
	report = json_loads(result->out->str, 0, NULL);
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

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/course/tour", test_tour);
	g_test_add_func("/course/lost-guests", test_lost_guests);
	g_test_add_func("/course/options-reach-host-steps", test_options_reach_host_steps);
	g_test_add_data_func("/course/all-play/distro", "distro", test_all_play);
	g_test_add_data_func("/course/all-play/distro-latest", "distro:latest", test_all_play);
	g_test_add_data_func("/course/all-play/lab-latest", "lab:latest", test_all_play);
	g_test_add_data_func("/course/all-play/distro-6.1", "distro:6.1", test_all_play);
	return g_test_run();
}
