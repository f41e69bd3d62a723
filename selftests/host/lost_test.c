// SPDX-License-Identifier: GPL-2.0
/* Each way of losing a guest is reported as what it is, and leaves nothing behind. */
#include "selftests/host/lib/testing.h"

/* Starts a guest that waits, in the background. Sets $pid to modlab's and $qemu to QEMU's. */
#define START_WAITING_GUEST                                                             \
	"mkdir tmp; mkfifo up; set -m\n"                                                \
	"TMPDIR=$PWD/tmp \"$MODLAB\" run -- sh -c 'echo up; sleep 1000' >up &\n"        \
	"pid=$!; read -r <up; qemu=$(cat /proc/$pid/task/*/children); qemu=${qemu% }\n" \
	"[ -d /proc/$qemu/task ] || exit 99\n"

#define EXPECT_NOTHING_LEFT                                                           \
	"wait $pid; status=$?\n"                                                      \
	"for i in $(seq 500); do [ -e /proc/$qemu/exe ] || break; sleep 0.01; done\n" \
	"[ ! -e /proc/$qemu/exe ] && rmdir tmp && exit $status; exit 98\n"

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
	const struct process_result *result =
		MODLAB("run", "--arch", arch, "-m", source, "modprobe", "wreck", "how=user");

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

	/* Told not to reboot, the kernel leaves QEMU running. */
	result = wreck("echo 0 >/proc/sys/kernel/panic; modprobe wreck how=panic");
	assert_status(result, 1);
	assert_contains(result->err->str, "the kernel panicked");
}

static void test_hang(void)
{
	const struct process_result *result = wreck("modprobe wreck how=spin");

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

/* As with Ctrl-Z, and fg some time later. The command needs a moment more once it goes on. */
static void test_no_timeout_while_stopped(void)
{
	const struct process_result *result = shell_run(
		"mkfifo up go; exec 3<>go; set -m\n"
		"\"$MODLAB\" run --timeout 3 -- sh -c 'echo up; read x' >up <&3 &\n"
		"read -r <up; kill -STOP -$!; sleep 3.5; kill -CONT -$!; sleep 0.3; echo >&3\n"
		"set +m; wait -f $!");

	assert_status(result, 0);
}

static void test_panic_before_init(void)
{
	const struct process_result *result = MODLAB("run", "--append", "rdinit=/none", "true");

	assert_status(result, 125);
	assert_contains(result->err->str, "the kernel did not boot: the kernel panicked");
	assert_contains(result->err->str, "Unable to mount root fs");
}

static void test_console_flood(void)
{
	const struct process_result *result = MODLAB(
		"run", "--", "sh", "-c",
		"yes $(printf '\\033[2J')'Kernel panic' | head -c 100000 >/dev/console; echo ok");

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

static void test_qemu_killed(void)
{
	const struct process_result *result =
		shell_run(START_WAITING_GUEST "kill -KILL $qemu\n" EXPECT_NOTHING_LEFT);

	assert_status(result, 125);
	assert_contains(result->err->str, "the host ended QEMU (Killed)");
}

static void test_qemu_terminated(void)
{
	const struct process_result *result =
		shell_run(START_WAITING_GUEST "kill -TERM $qemu\n" EXPECT_NOTHING_LEFT);

	assert_status(result, 125);
	assert_contains(result->err->str, "terminating on signal 15");
}

static void test_qemu_aborts(void)
{
	const struct process_result *result = shell_run("ulimit -c 0\n" START_WAITING_GUEST
							"kill -ABRT $qemu\n" EXPECT_NOTHING_LEFT);

	assert_status(result, 1);
	assert_contains(result->err->str, "QEMU died (Aborted)");
}

static void test_modlab_killed(void)
{
	assert_status(shell_run(START_WAITING_GUEST "kill -KILL $pid\n" EXPECT_NOTHING_LEFT), 137);
}

static void test_interrupted(void)
{
	assert_status(shell_run(START_WAITING_GUEST "kill -INT -$pid\n" EXPECT_NOTHING_LEFT), 130);
}

/* script(1) supplies the terminal. */
static void test_terminal_is_left_intact(void)
{
	const struct process_result *result;

	scratch_file("inside", "stty -g >before\n"
			       "timeout 60 \"$MODLAB\" run -- printf 'a\\033[2Jb\\n'\n"
			       "\"$MODLAB\" run -- echo piped | cat\n"
			       "\"$MODLAB\" run --timeout 1 -- sleep 100\n"
			       "stty -g | cmp - before && echo intact\n");
	result = shell_run("script -qec 'bash inside' /dev/null");
	assert_status(result, 0);
	assert_contains(result->out->str, "a\\x1b[2Jb");
	assert_contains(result->out->str, "piped");
	assert_contains(result->out->str, "intact");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/lost/oops", test_oops);
	g_test_add_data_func("/lost/user-pointer/x86_64", "x86_64", test_user_pointer_oopses);
	if (g_test_slow())
		g_test_add_data_func("/lost/user-pointer/arm64", "arm64", test_user_pointer_oopses);
	g_test_add_func("/lost/panic", test_panic);
	g_test_add_func("/lost/hang", test_hang);
	g_test_add_func("/lost/power-off", test_power_off);
	g_test_add_func("/lost/timeout", test_timeout);
	g_test_add_func("/lost/no-timeout-while-stopped", test_no_timeout_while_stopped);
	g_test_add_func("/lost/panic-before-init", test_panic_before_init);
	g_test_add_func("/lost/console-flood", test_console_flood);
	g_test_add_func("/lost/link-and-host-out-of-reach", test_guest_cannot_reach_link_or_host);
	g_test_add_func("/lost/qemu-killed", test_qemu_killed);
	g_test_add_func("/lost/qemu-terminated", test_qemu_terminated);
	g_test_add_func("/lost/qemu-aborts", test_qemu_aborts);
	g_test_add_func("/lost/modlab-killed", test_modlab_killed);
	g_test_add_func("/lost/interrupted", test_interrupted);
	g_test_add_func("/lost/terminal-intact", test_terminal_is_left_intact);
	return g_test_run();
}
