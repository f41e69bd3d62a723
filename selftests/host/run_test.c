// SPDX-License-Identifier: GPL-2.0
/* `modlab run` passes arguments, output and the exit status on unchanged. See also run.bats. */
#include "selftests/host/lib/testing.h"

#include <stdlib.h>

static void test_status_and_streams(void)
{
	const struct process_result *result =
		MODLAB("run", "--", "sh", "-c", "echo out; echo err >&2; exit 42");

	assert_status(result, 42);
	g_assert_cmpstr(result->out->str, ==, "out\n");
	g_assert_true(g_str_has_suffix(result->err->str, "err\n"));
	assert_status(MODLAB("run", "sh", "-c", "kill -SEGV $$"), 139);

	result = MODLAB("run", "no-such-program");
	assert_status(result, 127);
	assert_contains(result->err->str, "no-such-program: No such file");
}

static void test_arguments(void)
{
	const struct process_result *result = MODLAB("run", "-j1", "printf", "[%s]", "", "a b",
						     "$HOME", "'\"\\", "\xff\n", "--", "--cold",
						     "-j2");

	assert_status(result, 0);
	g_assert_cmpstr(result->out->str, ==, "[][a b][$HOME]['\"\\][\xff\n][--][--cold][-j2]");
}

static void test_background_job_does_not_delay(void)
{
	assert_status(MODLAB("run", "--timeout", "60", "--", "sh", "-c", "sleep 1000 & true"), 0);
}

static void test_guests_are_pristine_and_alone(void)
{
	const struct process_result *result;

	assert_status(MODLAB("run", "--", "sh", "-c", "modprobe hello && touch /left"), 0);
	result = MODLAB("run", "--", "sh", "-c",
			"ls /left /sys/module/hello 2>/dev/null; ls /sys/class/net /sys/block; "
			"grep -E '9p|virtiofs' /proc/mounts");
	g_assert_cmpstr(result->out->str, ==, "/sys/block:\n\n/sys/class/net:\nlo\n");
}

static void test_clock_and_entropy(void)
{
	const char *script = "date +%s; head -c 16 /dev/urandom | xxd -p";
	g_autofree char *first = g_strdup(MODLAB("run", "--", "sh", "-c", script)->out->str);
	const char *second;
	gint64 before;

	/* After this pause, a clock that still shows the time of the snapshot is clearly wrong. */
	g_usleep(G_USEC_PER_SEC * 3 / 2);
	before = g_get_real_time() / G_USEC_PER_SEC;
	second = MODLAB("run", "--", "sh", "-c", script)->out->str;
	g_assert_cmpint(atoll(second), >=, before);
	g_assert_cmpint(atoll(second), <=, g_get_real_time() / G_USEC_PER_SEC);
	g_assert_cmpstr(strchr(first, '\n'), !=, strchr(second, '\n'));
}

static void test_cold_agrees_and_is_untuned(void)
{
	const struct process_result *result;

	if (skip_unless_full())
		return;
	result = MODLAB("run", "--cold", "--append", "one=1\r\n", "--append", "two=a,b", "--", "sh",
			"-c",
			"modprobe hello && dmesg | grep Hello && cat /proc/cmdline && exit 3");
	assert_status(result, 3);
	assert_contains(result->out->str, "Hello, world");
	assert_contains(result->out->str, " two=a,b\n");
	assert_contains(result->out->str, " one=1 ");
	assert_lacks(result->out->str, "rcu_expedited");
	assert_lacks(result->out->str, "notests");
}

static void test_older_kernel(void)
{
	const struct process_result *result = MODLAB("run", "--kernel", "distro:6.1", "--", "sh",
						     "-c", "modprobe hello && uname -r");

	assert_status(result, 0);
	g_assert_true(g_str_has_prefix(result->out->str, "6.1."));
}

static void test_files_replace_ours(void)
{
	static const char *const texts[] = { "", "short",
					     "Longer than the greeting that is there." };

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
		const struct process_result *result;

		scratch_file("firmware/modlab/greeting.txt", texts[i]);
		result = MODLAB("run", "--firmware", scratch_path("firmware"), "--", "cat",
				"/lib/firmware/modlab/greeting.txt");
		assert_status(result, 0);
		g_assert_cmpstr(result->out->str, ==, texts[i]);
	}
}

static void test_bad_usage(void)
{
	static const struct {
		const char *args[5];
		const char *message;
	} mistakes[] = {
		{ { "rnu" }, "The nearest is 'run'" },
		{ { "run" }, "needs a command" },
		{ { "run", "--kernle=lab", "true" }, "The nearest is --kernel" },
		{ { "run", "--timeout", "soon", "true" }, "whole number" },
		{ { "run", "--accel", "xen", "true" }, "auto|kvm|tcg" },
		{ { "run", "--arch", "vax", "true" }, "x86_64 arm64" },
		{ { "run", "--console", "/no/such/dir", "true" }, "/no/such/dir" },
		{ { "test", "--format", "csv" }, "text|ktap" },
	};
	g_autofree char *too_long = g_strnfill(3000, 'x');
	const struct process_result *result;

	for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
		result = modlab_run(mistakes[i].args);
		assert_status(result, 2);
		assert_contains(result->err->str, mistakes[i].message);
	}
	result = MODLAB("run", "--append", too_long, "true");
	assert_status(result, 2);
	assert_contains(result->err->str, "the limit is 2047");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/run/status-and-streams", test_status_and_streams);
	g_test_add_func("/run/arguments", test_arguments);
	g_test_add_func("/run/background-job", test_background_job_does_not_delay);
	g_test_add_func("/run/pristine-and-alone", test_guests_are_pristine_and_alone);
	g_test_add_func("/run/clock-and-entropy", test_clock_and_entropy);
	g_test_add_func("/run/cold", test_cold_agrees_and_is_untuned);
	g_test_add_func("/run/older-kernel", test_older_kernel);
	g_test_add_func("/run/files-replace-ours", test_files_replace_ours);
	g_test_add_func("/run/bad-usage", test_bad_usage);
	return g_test_run();
}
