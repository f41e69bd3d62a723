// SPDX-License-Identifier: GPL-2.0
/*
 * modlab cannot catch SIGKILL, so a small guardian process restores the terminal. The guardian waits
 * for a pipe to close, which happens however modlab ends.
 */
#include "qemu/host/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

static pid_t guardian;
static int guardian_pipe;

bool vm_tty_may_read(void)
{
	pid_t owner = tcgetpgrp(STDIN_FILENO);

	return owner < 0 || owner == getpgrp();
}

struct winsize vm_tty_window(void)
{
	struct winsize window = {};

	ioctl(STDIN_FILENO, TIOCGWINSZ, &window);
	return window;
}

[[noreturn]] static void guard(int pipe_end, const struct termios *usual, const struct termios *raw)
{
	struct termios now;
	sigset_t all;
	char byte;

	/* The guardian must survive signals to modlab, and must not hold its locks or sockets. */
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	setpgid(0, 0);
	dup2(pipe_end, STDOUT_FILENO);
	closefrom(STDERR_FILENO);

	if (read(STDOUT_FILENO, &byte, 1))
		_exit(0);
	/* A shell that has taken the terminal back may have set its own modes by now. */
	if (!tcgetattr(STDIN_FILENO, &now) && now.c_lflag == raw->c_lflag)
		tcsetattr(STDIN_FILENO, TCSANOW, usual);
	_exit(0);
}

static void on_resize(int signal_number)
{
}

void vm_tty_make_raw(void)
{
	struct termios usual, raw;
	int ends[2];

	if (guardian || !vm_tty_may_read() || tcgetattr(STDIN_FILENO, &usual))
		return;
	if (pipe2(ends, O_CLOEXEC))
		return;
	raw = usual;
	cfmakeraw(&raw);
	guardian = fork();
	if (!guardian)
		guard(ends[0], &usual, &raw);
	close(ends[0]);
	guardian_pipe = ends[1];
	if (guardian > 0)
		tcsetattr(STDIN_FILENO, TCSADRAIN, &raw);
	signal(SIGWINCH, on_resize);
}

void vm_tty_restore(void)
{
	if (!guardian)
		return;
	close(guardian_pipe);
	if (guardian > 0)
		TEMP_FAILURE_RETRY(waitpid(guardian, NULL, 0));
	guardian = 0;
}
