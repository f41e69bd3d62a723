// SPDX-License-Identifier: GPL-2.0
/* Using a loaded module as any program might, with no knowledge of what it is for. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "lifecycle.h"

/* Of each kind. A driver's hundredth node is like its first. */
#define MAX_FILES 12
#define MAX_ATTRIBUTES 32

#define BLOCKED_MS 50
#define USE_PATIENCE_MS 4000
#define KILL_PATIENCE_MS 200
#define EXIT_PATIENCE_MS 1000
#define BUSY_PATIENCE_MS 2000

#define MIN_REPEATS 3
#define REPEATS 25
#define REPEAT_MS 250
#define SLOW_MS 1500
#define RACE_MS 150

static void interrupt(int number)
{
}

/* A call that blocks is interrupted, since many drivers ignore O_NONBLOCK. */
static void limit_blocking(bool on)
{
	const struct timeval interval = { .tv_usec = on ? BLOCKED_MS * 1000 : 0 };

	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = interrupt }, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ interval, interval }, NULL);
}

static int open_gently(const char *path)
{
	return open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

static void touch(const char *path, bool read_too)
{
	static char buffer[65536];
	int fd = open_gently(path);

	if (fd < 0)
		return;
	if (read_too && read(fd, buffer, 4096) < 0)
		errno = 0; /* A refusal is an answer too. */
	close(fd);
}

static void touch_all(const struct listing *news, const struct listing *devices, bool read_too)
{
	unsigned int files = 0;

	limit_blocking(true);
	for (size_t i = 0; i < devices->count && i < MAX_FILES; i++)
		touch(devices->lines[i], read_too);
	for (size_t i = 0; i < news->count && files < MAX_FILES; i++) {
		const char *path = strchr(news->lines[i], '\t') + 1;

		if (path[0] == '/' && strncmp(path, "/dev/", 5) && path[strlen(path) - 1] != '/') {
			touch(path, read_too);
			files++;
		}
	}
}

static void read_attributes(void)
{
	char *facts = read_file(WATCH_FILE);
	unsigned int files = 0;
	const char *line;

	while ((line = strsep(&facts, "\n")) && files < MAX_ATTRIBUTES) {
		if (!strncmp(line, "attribute\t", 10)) {
			touch(format("/sys%s", strrchr(line, '\t') + 1), true);
			files++;
		}
	}
}

void step_use(bool read_too)
{
	struct listing news = listing_news();
	struct listing devices = listing_devices(&news);
	char *notes;
	pid_t pid;

	if (!is_loaded(subject.name)) {
		puts("absent");
		return;
	}
	pid = fork();
	if (!pid) {
		touch_all(&news, &devices, read_too);
		if (read_too)
			read_attributes();
		_exit(0);
	}
	if (!reap(pid, subject.slowdown * USE_PATIENCE_MS)) {
		puts("overdue");
		kill(pid, SIGKILL);
		if (!reap(pid, subject.slowdown * KILL_PATIENCE_MS))
			puts("blocked");
	}
	for (size_t i = 0; i < devices.count; i++)
		printf("device\t%s\n", devices.lines[i]);
	notes = read_file(WATCH_FILE);
	fputs(notes, stdout);
	show_drivers(notes);
}

/* The file is never closed, which would call into the module: the guest is spoilt. */
static bool unloads_while_open(const char *path)
{
	const char *counter = format("/sys/module/%s/refcnt", subject.name);
	int fd;

	limit_blocking(true);
	fd = open_gently(path);
	limit_blocking(false);
	if (fd < 0)
		return false;
	if (!strcmp(read_file(counter), "0\n") && write_file(WATCH_FILE, format("served %d", fd))) {
		pid_t pid = fork();

		if (!pid) {
			write_file(WATCH_FILE, "park");
			remove_module(subject.name);
			pause();
		}
		/* An exit function that waits for the last close is safe, though unusual. */
		for (long start = now_ms(); !is_overdue(start, EXIT_PATIENCE_MS); usleep(5000))
			if (strstr(read_file(WATCH_FILE), "parked\t"))
				return true;
		puts("waits");
		exit(EXIT_SUCCESS);
	}
	close(fd);
	return false;
}

void step_hold(void)
{
	struct listing news = listing_news();
	struct listing devices = listing_devices(&news);

	for (size_t i = 0; i < devices.count && i < MAX_FILES; i++) {
		if (unloads_while_open(devices.lines[i])) {
			printf("unpinned\t%s\n", devices.lines[i]);
			fputs(read_file(WATCH_FILE), stdout);
			return;
		}
	}
}

static int remove_patiently(void)
{
	long start = now_ms();
	int result;

	while ((result = remove_module(subject.name)) == EWOULDBLOCK &&
	       !is_overdue(start, BUSY_PATIENCE_MS))
		usleep(2000);
	return result;
}

/* From loaded to loaded. */
static bool cycle(const char *how, unsigned int number)
{
	const char *call = "unload";
	int result = remove_patiently();

	if (!result || result == ENOENT) {
		call = "load";
		result = insert_module(subject.file, subject.params);
	}
	if (result)
		printf("cycle\t%s\t%u\t%s\t%d\n", how, number, call, result);
	return !result;
}

/* As many rounds on a busy host as on an idle one, but only one of a module that is slow to load. */
static bool has_time(long start, unsigned int rounds, long usual_ms)
{
	long budget_ms = rounds < MIN_REPEATS ? SLOW_MS : usual_ms;

	return !rounds || now_ms() - start < budget_ms * subject.pace / 100;
}

static pid_t start_loader(void)
{
	long start = now_ms();
	pid_t pid = fork();

	if (pid)
		return pid;
	for (unsigned int round = 0; has_time(start, round, RACE_MS); round++) {
		remove_module(subject.name);
		insert_module(subject.file, subject.params);
	}
	_exit(0);
}

/* It pauses, or its open files would keep the module from ever being unloaded. */
static pid_t start_opener(const struct listing *news, const struct listing *devices)
{
	pid_t pid = fork();

	if (pid)
		return pid;
	for (;;) {
		touch_all(news, devices, false);
		usleep(3000);
	}
}

/* A loader may have to wait for the other, and then unloads and loads. */
static void await(pid_t pid)
{
	if (reap(pid, 3 * subject.timeout_ms))
		return;
	puts("hung");
	show_stack("stuck", pid);
	exit(EXIT_SUCCESS);
}

/* Two tasks load and unload, while a third opens what comes and goes. Any call may be refused. */
static void race(const struct listing *news, const struct listing *devices)
{
	pid_t opener = start_opener(news, devices);
	pid_t first = start_loader();
	pid_t second = start_loader();

	if (opener < 0 || first < 0 || second < 0)
		die("fork");
	await(first);
	await(second);
	kill(opener, SIGKILL);
	await(opener);
}

void step_stress(void)
{
	long start = now_ms();
	struct listing news, devices;

	for (unsigned int i = 1; i <= REPEATS && has_time(start, i - 1, REPEAT_MS); i++)
		if (!cycle("repeated", i))
			return;
	news = listing_news();
	devices = listing_devices(&news);
	/* Opening the node of an absent driver would start modprobe, and waste the time. */
	write_file("/proc/sys/kernel/modprobe", "\n");
	race(&news, &devices);
	write_file("/proc/sys/kernel/modprobe", "/sbin/modprobe\n");
	cycle("concurrent", 1);
}
