// SPDX-License-Identifier: GPL-2.0
/* Runs one command at a time, and connects its input and output to the host. */
#include "agent.h"

#include <errno.h>
#include <fcntl.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utmp.h>

#define STATUS_CANNOT_RUN 126
#define STATUS_NOT_FOUND 127

/*
 * After the command has exited, the agent reads each of its outputs at most this many times. That
 * is more than a pipe or pty holds, so only the output of a background job is ever cut off.
 */
#define FINAL_READS 64

static struct {
	pid_t pid;
	uint64_t token;
	bool terminal;
	int input_fd;
	char input[FRAME_CHUNK];
	size_t input_size;
	size_t input_done;
} command = { .input_fd = -1 };

bool command_running(void)
{
	return command.pid;
}

static void close_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

/* Makes a pipe. Returns the command's end, and stores the agent's end in @ours. */
static int open_pipe(int *ours, bool command_reads)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		fatal("pipe");
	*ours = ends[command_reads];
	fcntl(*ours, F_SETFL, O_NONBLOCK);
	return ends[!command_reads];
}

static void open_streams(const struct frame_exec *request, int streams[3])
{
	const struct winsize window = { .ws_row = request->rows, .ws_col = request->columns };
	int *master = &watches[WATCH_STDOUT].fd;

	if (command.terminal) {
		if (openpty(master, &streams[0], NULL, NULL, &window))
			fatal("opening a pty, which needs CONFIG_UNIX98_PTYS");
		fcntl(*master, F_SETFD, FD_CLOEXEC);
		fcntl(*master, F_SETFL, O_NONBLOCK);
		command.input_fd = fcntl(*master, F_DUPFD_CLOEXEC, 0);
	} else {
		streams[0] = request->flags & EXEC_STDIN ? open_pipe(&command.input_fd, true) :
							   open("/dev/null", O_RDONLY | O_CLOEXEC);
		streams[1] = open_pipe(&watches[WATCH_STDOUT].fd, false);
		streams[2] = open_pipe(&watches[WATCH_STDERR].fd, false);
	}
	if (request->flags & EXEC_LOG)
		watches[WATCH_LOG].fd = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (watches[WATCH_LOG].fd >= 0)
		lseek(watches[WATCH_LOG].fd, 0, SEEK_END);
}

/* Returns a list of the @count strings that start at *@next, and moves *@next past them. */
static char **take_strings(char **next, size_t count)
{
	char **list = calloc(count + 1, sizeof(*list));

	if (!list)
		fatal("allocating the arguments");
	for (size_t i = 0; i < count; i++) {
		list[i] = *next;
		*next += strlen(*next) + 1;
	}
	return list;
}

[[noreturn]] static void become_command(const char *cwd, char **argv, const int streams[3])
{
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	if (command.terminal) {
		login_tty(streams[0]);
	} else {
		setsid();
		for (int fd = 0; fd < 3; fd++)
			dup2(streams[fd], fd);
	}
	if (chdir(cwd)) {
		dprintf(STDERR_FILENO, "%s: %m\n", cwd);
		_exit(STATUS_CANNOT_RUN);
	}
	execvp(argv[0], argv);
	dprintf(STDERR_FILENO, "%s: %m (in the guest)\n", argv[0]);
	_exit(errno == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

static pid_t spawn(const char *cwd, char **argv, const int streams[3])
{
	/*
	 * fork() copies page tables, which is slow under emulation. vfork() is safe here, since the
	 * child changes nothing in the agent's memory except errno.
	 */
	pid_t pid = vfork(); /* NOLINT(*.insecureAPI.vfork, bugprone-unsafe-functions) */

	if (!pid)
		become_command(cwd, argv, streams); /* NOLINT(clang-analyzer-unix.Vfork) */
	if (pid < 0)
		fatal("vfork");
	return pid;
}

void command_start(char *payload)
{
	const struct frame_exec *request = (struct frame_exec *)payload;
	char *cwd = payload + sizeof(*request);
	char *next = cwd + strlen(cwd) + 1;
	char **argv = take_strings(&next, request->argc);
	int streams[3] = { -1, -1, -1 };

	environ = take_strings(&next, request->envc);
	command.token = request->token;
	command.terminal = request->flags & EXEC_TERMINAL;
	open_streams(request, streams);
	command.pid = spawn(cwd, argv, streams);
	for (int fd = 0; fd < 3; fd++)
		close_fd(&streams[fd]);
	free(argv);
	free(environ);
	environ = NULL;
}

void command_input(const char *data, size_t size)
{
	if (!size)
		close_fd(&command.input_fd);
	memcpy(command.input, data, size);
	command.input_size = size;
	command.input_done = 0;
	watches[WATCH_STDIN].fd = command.input_fd;
}

void command_resize(const void *window)
{
	ioctl(watches[WATCH_STDOUT].fd, TIOCSWINSZ, window);
}

/* SIGPIPE is harmless here, because init receives only the signals for which it has a handler. */
static void feed_input(void)
{
	ssize_t written = write(command.input_fd, command.input + command.input_done,
				command.input_size - command.input_done);

	if (written < 0 && errno != EAGAIN) {
		watches[WATCH_STDIN].fd = -1;
	} else if (written > 0) {
		command.input_done += written;
		if (command.input_done == command.input_size) {
			watches[WATCH_STDIN].fd = -1;
			link_send(FRAME_STDIN_TAKEN, NULL, 0);
		}
	}
}

/* Reads once from a stream and sends the bytes to the host. Returns whether more may be ready. */
static bool forward(enum watched_fd watch, enum frame_type type)
{
	/* A virtio port accepts at most 32 KiB in one write, and the header counts too. */
	static char buffer[(32 << 10) - sizeof(struct frame_header)];
	int *fd = &watches[watch].fd;
	ssize_t size = *fd < 0 ? 0 : read(*fd, buffer, sizeof(buffer));

	if (size > 0)
		link_send(type, buffer, size);
	else if (size && errno == EPIPE)
		return true; /* the kernel has overwritten some unread log records */
	else if (!size || errno != EAGAIN)
		close_fd(fd);
	return size > 0;
}

static const struct {
	enum watched_fd watch;
	enum frame_type type;
	int final_reads;
} outputs[] = {
	{ WATCH_LOG, FRAME_LOG, 1 << 16 }, /* each read returns only one record */
	{ WATCH_STDOUT, FRAME_STDOUT, FINAL_READS },
	{ WATCH_STDERR, FRAME_STDERR, FINAL_READS },
};

void command_serve(void)
{
	if (watches[WATCH_STDIN].revents)
		feed_input();
	for (size_t i = 0; i < COUNT_OF(outputs); i++)
		if (watches[outputs[i].watch].revents)
			forward(outputs[i].watch, outputs[i].type);
}

static void finish(int status)
{
	const struct frame_exit report = {
		.token = command.token,
		.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
	};

	for (size_t i = 0; i < COUNT_OF(outputs); i++) {
		int reads = outputs[i].final_reads;

		while (reads && forward(outputs[i].watch, outputs[i].type))
			reads--;
	}
	link_send(FRAME_EXIT, &report, sizeof(report));

	for (size_t i = 0; i < COUNT_OF(outputs); i++)
		close_fd(&watches[outputs[i].watch].fd);
	close_fd(&command.input_fd);
	watches[WATCH_STDIN].fd = -1;
	command.pid = 0;
}

void command_reap(void)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
		if (pid == command.pid)
			finish(status);
}
