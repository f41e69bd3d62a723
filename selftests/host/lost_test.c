// SPDX-License-Identifier: GPL-2.0
/* modlab tells apart the ways in which a guest can crash or hang. See also signals.bats. */
#include "selftests/host/lib/testing.h"

static const struct process_result *wreck(const char *script)
{
	g_autofree char *source = fs_data_path("selftests/host/data/harness/wreck.c");

	return MODLAB("run", "-m", source, "--", "sh", "-c", script);
}

static void test_oops(void)
{
	const struct process_result *result = wreck("echo last words; modprobe wreck how=oops");

	assert_status(result, 1);
	g_assert_cmpstr(result->out->str, ==, "last words\n");
	assert_contains(result->err->str, "the kernel oopsed");
	assert_contains(result->err->str, "NULL pointer dereference");
	assert_contains(result->err->str, "[wreck]");
	assert_lacks(result->err->str, "RAX:");
	assert_contains(result->err->str, "/console.log");
}

static void test_user_pointer_oopses(const void *arch)
{
	g_autofree char *source = fs_data_path("selftests/host/data/harness/wreck.c");
	bool is_arm64 = g_str_equal(arch, "arm64");
	const struct process_result *result;

	if (is_arm64 && skip_slow())
		return;
	result = MODLAB("run", "--arch", arch, "-m", source, "modprobe", "wreck", "how=user");
	assert_status(result, 1);
	assert_contains(result->err->str, "wreck_read_user_memory");
	assert_contains(result->err->str, is_arm64 ? "user memory outside uaccess routines" :
						     "permissions violation");
}

static void test_panic(void)
{
	const struct process_result *result = wreck("modprobe wreck how=panic");

	assert_status(result, 1);
	assert_contains(result->err->str, "the kernel panicked");
	assert_contains(result->err->str, "not syncing: on purpose");

	/* With panic=0 the kernel does not reboot, so QEMU keeps running. */
	result = wreck("echo 0 >/proc/sys/kernel/panic; modprobe wreck how=panic");
	assert_status(result, 1);
	assert_contains(result->err->str, "the kernel panicked");
}

static void test_hang(void)
{
	const struct process_result *result;

	if (skip_unless_full())
		return;
	result = wreck("modprobe wreck how=spin");
	assert_status(result, 1);
	assert_contains(result->err->str, "the guest hung");
	assert_contains(result->err->str, "wreck_spin");
}

static void test_power_off(void)
{
	static const char *const ways[] = { "poweroff", "reboot", "halt" };

	for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
		const struct process_result *result = MODLAB("run", "--", ways[i], "-f");

		assert_status(result, 1);
		assert_contains(result->err->str, "powered off or rebooted");
	}
}

static void test_timeout(void)
{
	const struct process_result *result = MODLAB("run", "--timeout", "1", "--", "sleep", "100");

	assert_status(result, 124);
	assert_contains(result->err->str, "timed out after 1 s");
}

static void test_panic_before_init(void)
{
	const struct process_result *result;

	if (skip_unless_full())
		return;
	result = MODLAB("run", "--append", "rdinit=/none", "true");
	assert_status(result, 125);
	assert_contains(result->err->str, "the kernel did not boot: the kernel panicked");
	assert_contains(result->err->str, "Unable to mount root fs");
}

static void test_console_flood(void)
{
	const char *flood =
		"yes $(printf '\\033[2J')'Kernel panic' | head -c 100000 >/dev/console; echo ok";
	const struct process_result *result;

	if (skip_unless_full())
		return;
	result = MODLAB("run", "--", "sh", "-c", flood);
	assert_status(result, 0);
	g_assert_cmpstr(result->out->str, ==, "ok\n");
	assert_lacks(result->err->str, "panic");
}

static void test_guest_cannot_reach_link_or_host(void)
{
	const struct process_result *result = MODLAB(
		"run", "--", "sh", "-c",
		"for fd in /proc/1/fd/*; do readlink $fd | grep vport && echo x >$fd && exit; "
		"done; ask-host read /etc/passwd || exit 7");

	assert_status(result, 7);
	assert_contains(result->err->str, "busy");
	assert_lacks(result->out->str, "root:");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/lost/oops", test_oops);
	g_test_add_data_func("/lost/user-pointer/x86_64", "x86_64", test_user_pointer_oopses);
	g_test_add_data_func("/lost/user-pointer/arm64", "arm64", test_user_pointer_oopses);
	g_test_add_func("/lost/panic", test_panic);
	g_test_add_func("/lost/hang", test_hang);
	g_test_add_func("/lost/power-off", test_power_off);
	g_test_add_func("/lost/timeout", test_timeout);
	g_test_add_func("/lost/panic-before-init", test_panic_before_init);
	g_test_add_func("/lost/console-flood", test_console_flood);
	g_test_add_func("/lost/link-and-host-out-of-reach", test_guest_cannot_reach_link_or_host);
	return g_test_run();
}
