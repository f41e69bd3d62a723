// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>

#include "lifecycle.h"

static constexpr long IDLE_PRECISION_MS = 20;
static constexpr int IDLE_TIMEOUT_FACTOR = 4;

struct step_settings settings;

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;
	int length;

	va_start(args, format);
	length = vasprintf(&text, format, args);
	va_end(args);
	if (length < 0)
		err(EXIT_FAILURE, "formatting");
	return text;
}

char *read_file(const char *path)
{
	FILE *file = fopen(path, "re");
	char *text = NULL;
	size_t room = 0;

	if (!file || getdelim(&text, &room, '\0', file) < 0)
		text = xasprintf("%s", "");
	if (file)
		fclose(file);
	return text;
}

glob_t glob_paths(const char *pattern)
{
	glob_t found = {};

	glob(pattern, 0, NULL, &found);
	return found;
}

bool write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	bool ok = fd >= 0 && write(fd, text, strlen(text)) >= 0;

	if (fd >= 0)
		close(fd);
	return ok;
}

long monotonic_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

bool is_overdue(long start, int usual_ms)
{
	if (monotonic_ms() - start < (long)settings.slowdown * usual_ms)
		return false;
	puts("overdue");
	return true;
}

/* The second number in /proc/uptime is the time for which the CPU has been idle. */
static long idle_ms(void)
{
	char *idle;

	strtod(read_file("/proc/uptime"), &idle);
	return (long)(1000 * strtod(idle, NULL));
}

void sleep_until_idle_for(int ms)
{
	long start = monotonic_ms(), goal = idle_ms() + ms, left = ms;

	/* The wait is limited, because a thread that the module left behind may keep the CPU busy. */
	do {
		usleep(1000 * left);
		left = goal - idle_ms();
	} while (left > IDLE_PRECISION_MS && !is_overdue(start, IDLE_TIMEOUT_FACTOR * ms));
}

int insert_module(const char *path, const char *params)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	int result;

	if (fd < 0)
		err(EXIT_FAILURE, "%s", path);
	result = syscall(SYS_finit_module, fd, params, 0) ? errno : 0;
	close(fd);
	return result;
}

int remove_module(const char *name)
{
	return syscall(SYS_delete_module, name, O_NONBLOCK) ? errno : 0;
}

bool is_loaded(const char *name)
{
	return !access(xasprintf("/sys/module/%s/initstate", name), F_OK);
}

void show_watcher_facts(void)
{
	fputs(read_file(WATCH_FILE), stdout);
}

void show_stack(const char *kind, pid_t pid)
{
	char *stack = read_file(xasprintf("/proc/%d/stack", pid));
	char *comm = read_file(xasprintf("/proc/%d/comm", pid));
	const char *name = strsep(&comm, "\t\n");
	char *line;

	/* Each line looks like "[<0>] function+0x1/0x2 [module]" */
	while ((line = strsep(&stack, "\n")) && strchr(line, ' '))
		printf("%s\t%d\t%s\t%s\n", kind, pid, name, strchr(line, ' ') + 1);
}

bool wait_for_child(pid_t pid, int timeout_ms)
{
	struct pollfd child = { .fd = (int)syscall(SYS_pidfd_open, pid, 0), .events = POLLIN };

	if (child.fd < 0)
		err(EXIT_FAILURE, "pidfd_open");
	poll(&child, 1, timeout_ms);
	close(child.fd);
	return waitpid(pid, NULL, WNOHANG) == pid;
}
