// SPDX-License-Identifier: GPL-2.0
/* Tests that need a terminal: `modlab shell`, the pauses in a lesson, and gdb. */
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utmp.h>

#include "selftests/host/lib/testing.h"

/* This is enough for a first boot and a build on a busy machine. */
#define TIME_LIMIT_MS (180 * 1000)

#define PROMPT "guest# "

/* A program on a terminal of its own. */
struct terminal {
	int master, slave;
	GPid pid;
	struct termios modes; /* before it started */
	GString *unread;
};

static void take_terminal(void *slave)
{
	login_tty(GPOINTER_TO_INT(slave));
	process_die_with_parent(GINT_TO_POINTER(SIGKILL));
}

static struct terminal start(const char *const *argv)
{
	struct terminal terminal = { .unread = g_string_new(NULL) };
	struct winsize window = { .ws_row = 31, .ws_col = 97 };

	g_assert_no_errno(openpty(&terminal.master, &terminal.slave, NULL, NULL, &window));
	g_assert_no_errno(tcgetattr(terminal.slave, &terminal.modes));
	g_assert_true(
		g_spawn_async_with_pipes_and_fds(scratch_dir(), argv, NULL,
						 G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH,
						 take_terminal, GINT_TO_POINTER(terminal.slave), -1,
						 -1, -1, NULL, NULL, 0, &terminal.pid, NULL, NULL,
						 NULL, NULL));
	return terminal;
}

/* Reads until @text has come, and returns what came before it, valid until the test ends. */
static const char *await(struct terminal *terminal, const char *text)
{
	struct pollfd ready = { .fd = terminal->master, .events = POLLIN };
	GString *unread = terminal->unread;
	char *found, *before;

	while (!(found = strstr(unread->str, text))) {
		char bytes[4096];
		ssize_t size = poll(&ready, 1, TIME_LIMIT_MS) > 0 ?
				       read(terminal->master, bytes, sizeof(bytes)) :
				       0;

		if (size <= 0)
			g_error("waited for '%s', and got:\n%s", text, unread->str);
		g_string_append_len(unread, bytes, size);
	}
	before = g_strndup(unread->str, found - unread->str);
	g_test_queue_free(before);
	g_string_erase(unread, 0, found - unread->str + (gssize)strlen(text));
	return before;
}

static void type(struct terminal *terminal, const char *keys)
{
	g_assert_true(fs_write_all(terminal->master, keys, strlen(keys)));
}

/* Types at the next prompt. */
static void enter(struct terminal *terminal, const char *keys)
{
	await(terminal, PROMPT);
	type(terminal, keys);
}

/* Waits for the program to end with @status, and for the terminal to be as it was. */
static void finish(struct terminal *terminal, int status)
{
	struct termios modes;
	int wait_status;

	g_assert_no_errno(waitpid(terminal->pid, &wait_status, 0));
	g_assert_cmpint(process_status(wait_status), ==, status);
	for (int waited_ms = 0; waited_ms < TIME_LIMIT_MS; waited_ms++) {
		g_assert_no_errno(tcgetattr(terminal->slave, &modes));
		if (modes.c_lflag == terminal->modes.c_lflag)
			break;
		g_usleep(1000);
	}
	g_assert_cmphex(modes.c_lflag, ==, terminal->modes.c_lflag);
	g_assert_cmphex(modes.c_iflag, ==, terminal->modes.c_iflag);
	g_assert_cmphex(modes.c_oflag, ==, terminal->modes.c_oflag);
	close(terminal->master);
	close(terminal->slave);
	g_string_free(terminal->unread, TRUE);
}

static void test_job_control(void)
{
	struct terminal shell = start(ARGV(modlab_path(), "shell"));

	enter(&shell, "sh -c 'echo $((6 * 7)); exec cat'\n");
	await(&shell, "42\r\n");
	type(&shell, "\032");
	await(&shell, "Stopped");
	enter(&shell, "fg\n");
	await(&shell, "exec cat");
	await(&shell, "\r\n");
	/* The terminal echoes the line once, and cat again. */
	type(&shell, "ping\n");
	await(&shell, "ping\r\nping\r\n");
	type(&shell, "\003");
	enter(&shell, "exit\n");
	finish(&shell, 128 + SIGINT);
}

static void test_window_size(void)
{
	struct terminal shell = start(ARGV(modlab_path(), "shell"));

	enter(&shell, "stty size\n");
	await(&shell, "31 97\r\n");
	g_assert_no_errno(
		ioctl(shell.master, TIOCSWINSZ, &(struct winsize){ .ws_row = 50, .ws_col = 132 }));
	enter(&shell, "while stty size | grep -q ^31; do :; done; stty size; exit 7\n");
	await(&shell, "50 132\r\n");
	finish(&shell, 7);
}

static void test_crash(void)
{
	struct terminal shell = start(ARGV(modlab_path(), "shell"));

	enter(&shell, "echo c >/proc/sysrq-trigger\n");
	await(&shell, "sysrq triggered crash");
	finish(&shell, STATUS_FAILED);
}

static void test_killed(void)
{
	struct terminal shell = start(ARGV(modlab_path(), "shell"));

	await(&shell, PROMPT);
	g_assert_no_errno(kill(shell.pid, SIGKILL));
	finish(&shell, 128 + SIGKILL);
}

static void test_lesson_pauses(void)
{
	const char *path = scratch_file("pause.md", "# Pause\n```console\n"
						    "guest# echo step >/tmp/file\n"
						    "guest# cat /tmp/file\nstep\n"
						    "guest# false\n```\n");
	struct terminal player = start(ARGV(modlab_path(), "lesson", path));

	await(&player, "[1/3] Enter runs it");
	type(&player, "\n");
	await(&player, "[2/3]");
	type(&player, "s\n");
	enter(&player, "sed -i s/t/wee/ /tmp/file; exit\n");
	await(&player, "[2/3]");
	type(&player, "\n");
	await(&player, "sweeep");
	await(&player, "Your commands in the guest may be the cause");
	await(&player, "[3/3]");
	type(&player, "q\n");
	finish(&player, STATUS_OK);
}

static void test_lesson_pages(void)
{
	struct terminal player = start(ARGV(modlab_path(), "lesson", "1"));

	/* The first step is more than a screen away from the title. */
	assert_lacks(await(&player, "Enter goes on"), "host$ modlab");
	type(&player, "q\n");
	finish(&player, STATUS_OK);
}

static void test_build_is_announced(void)
{
	g_autofree char *cache = g_strconcat("XDG_CACHE_HOME=", scratch_path("cache"), NULL);
	struct terminal player = start(ARGV("env", cache, modlab_path(), "lesson", "built-in"));

	await(&player, "needs a kernel that is not built yet");
	await(&player, "minutes");
	await(&player, "Enter starts");
	type(&player, "q\n");
	finish(&player, STATUS_OK);
}

/* Newer kernels name a module's source "./mine.c", and older ones "mine.c". */
static const char *debug(struct terminal *gdb, const char *command)
{
	g_autoptr(GString) reply = NULL;

	type(gdb, command);
	reply = g_string_new(await(gdb, "(gdb) "));
	g_string_replace(reply, " at ./", " at ", 0);
	return g_intern_string(reply->str);
}

/* QEMU sometimes fails to step off a breakpoint, and gdb then stops there a second time. */
static const char *continue_from(struct terminal *gdb, const char *function)
{
	const char *stop = debug(gdb, "continue\n");

	return strstr(stop, function) ? debug(gdb, "continue\n") : stop;
}

static void debug_module(const char *kernel_spec)
{
	const char *source = scratch_file(
		"my work/mine.c",
		"#include <linux/module.h>\n"
		"static int level;\nmodule_param(level, int, 0);\n"
		"static int __init mine_init(void) { pr_info(\"first\\n\"); return 0; }\n"
		"static void __exit mine_exit(void) { pr_info(\"last\\n\"); }\n"
		"static int odd_set(const char *text, const struct kernel_param *param)\n"
		"{ pr_info(\"odd: %s\\n\", text); return -EINVAL; }\n"
		"module_param_call(odd, odd_set, NULL, NULL, 0);\n"
		"module_init(mine_init);\nmodule_exit(mine_exit);\nMODULE_LICENSE(\"GPL\");\n");
	struct terminal shell =
		start(ARGV(modlab_path(), "shell", "--gdb", "-m", source, "--kernel", kernel_spec));
	g_autofree char *folder = NULL;
	struct terminal gdb;
	const char *script;
	struct stat info;

	await(&shell, "gdb -q -x '");
	script = await(&shell, "'");
	folder = g_path_get_dirname(script);
	g_assert_no_errno(stat(folder, &info));
	g_assert_cmphex(info.st_mode & 0777, ==, 0700);
	await(&shell, PROMPT);

	gdb = start(ARGV("env", "TERM=dumb", "gdb", "-nx", "-q", "-x", script));
	await(&gdb, "(gdb) ");
	debug(&gdb, "break mine_init\n");
	debug(&gdb, "break mine_exit\n");
	debug(&gdb, "break hello_init\n");
	debug(&gdb, "tbreak odd_set\n");
	type(&shell, "insmod mine.ko odd=2; insmod demo_info.ko; insmod mine.ko level=42; "
		     "insmod hello.ko; rmmod mine; insmod mine.ko; exit\n");
	/* A setter runs before init, and this load ends there. */
	assert_contains(debug(&gdb, "continue\n"), "\"2\"");
	assert_contains(debug(&gdb, "continue\n"),
			"mine_init () at mine.c:4\r\n4\tstatic int __init");
	assert_contains(debug(&gdb, "print level\n"), "= 42");
	/* hello's init section takes the memory that mine's has left. */
	assert_contains(continue_from(&gdb, "mine_init"), "hello_init () at hello.c:");
	assert_contains(continue_from(&gdb, "hello_init"), "mine_exit () at mine.c:5");
	assert_contains(continue_from(&gdb, "mine_exit"), "mine_init () at mine.c:4");
	type(&gdb, "quit\n");
	finish(&gdb, 0);
	finish(&shell, 0);
	g_assert_false(g_file_test(folder, G_FILE_TEST_EXISTS));
}

static void test_gdb(const void *kernel_spec)
{
	if (!skip_unless_full())
		debug_module(kernel_spec);
}

static void test_gdb_slow(const void *kernel_spec)
{
	if (!skip_slow())
		debug_module(kernel_spec);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_setenv("NO_COLOR", "1", TRUE);
	g_setenv("TERM", "xterm", TRUE);
	g_test_add_func("/shell/job-control", test_job_control);
	g_test_add_func("/shell/window-size", test_window_size);
	g_test_add_func("/shell/crash", test_crash);
	g_test_add_func("/shell/killed", test_killed);
	g_test_add_func("/shell/lesson-pauses", test_lesson_pauses);
	g_test_add_func("/shell/lesson-pages", test_lesson_pages);
	g_test_add_func("/shell/build-is-announced", test_build_is_announced);
	g_test_add_data_func("/shell/gdb/distro", "distro", test_gdb);
	g_test_add_data_func("/shell/gdb/distro-latest", "distro:latest", test_gdb);
	g_test_add_data_func("/shell/gdb/distro-6.1", "distro:6.1", test_gdb_slow);
	g_test_add_data_func("/shell/gdb/lab", "lab", test_gdb_slow);
	return g_test_run();
}
