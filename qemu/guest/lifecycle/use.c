// SPDX-License-Identifier: GPL-2.0
/* These steps open and read the files of a loaded module, without knowing what the files are for. */
#include <fcntl.h>
#include <signal.h>
#include <sys/time.h>

#include "lifecycle.h"

/* Only this many files of each kind are opened, because further ones run the same code. */
#define MAX_FILES 12
#define MAX_ATTRIBUTES 32

#define BLOCKED_MS 50
#define USE_TIMEOUT_MS 4000
#define KILL_TIMEOUT_MS 200
#define EXIT_TIMEOUT_MS 1000
#define BUSY_TIMEOUT_MS 2000

#define MIN_REPEATS 3
#define REPEATS 25
#define REPEAT_MS 250
#define SLOW_MS 1500
#define RACE_MS 150

static void on_alarm(int number)
{
}

/* A timer signal interrupts calls that block, because many drivers ignore O_NONBLOCK. */
static void limit_blocking(bool on)
{
	const struct timeval interval = { .tv_usec = on ? BLOCKED_MS * 1000 : 0 };

	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_alarm }, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ interval, interval }, NULL);
}

static int open_nonblocking(const char *path)
{
	return open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

static void open_and_close(const char *path, bool read_too)
{
	static char buffer[65536];
	int fd = open_nonblocking(path);

	if (fd < 0)
		return;
	if (read_too && read(fd, buffer, 4096) < 0)
		errno = 0; /* A module may refuse a read; that is not a bug. */
	close(fd);
}

static void open_all_files(const struct listing *added, const struct listing *devices,
			   bool read_too)
{
	unsigned int files = 0;

	limit_blocking(true);
	for (size_t i = 0; i < devices->count && i < MAX_FILES; i++)
		open_and_close(devices->lines[i], read_too);
	for (size_t i = 0; i < added->count && files < MAX_FILES; i++) {
		const char *path = strchr(added->lines[i], '\t') + 1;

		if (path[0] == '/' && strncmp(path, "/dev/", 5) && path[strlen(path) - 1] != '/') {
			open_and_close(path, read_too);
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
			open_and_close(xasprintf("/sys%s", strrchr(line, '\t') + 1), true);
			files++;
		}
	}
}

void step_use(bool read_too)
{
	struct listing added = listing_added();
	struct listing devices = listing_devices(&added);
	char *facts;
	pid_t pid;

	if (!is_loaded(settings.name)) {
		puts("absent");
		return;
	}
	pid = fork();
	if (!pid) {
		open_all_files(&added, &devices, read_too);
		if (read_too)
			read_attributes();
		_exit(0);
	}
	if (!wait_for_child(pid, settings.slowdown * USE_TIMEOUT_MS)) {
		puts("overdue");
		kill(pid, SIGKILL);
		if (!wait_for_child(pid, settings.slowdown * KILL_TIMEOUT_MS))
			puts("blocked");
	}
	for (size_t i = 0; i < devices.count; i++)
		printf("device\t%s\n", devices.lines[i]);
	facts = read_file(WATCH_FILE);
	fputs(facts, stdout);
	show_drivers(facts);
}

/* If this returns true, the module stays parked, and the guest cannot be used for further steps. */
static bool unloads_while_open(const char *path)
{
	const char *counter = xasprintf("/sys/module/%s/refcnt", settings.name);
	bool is_unpinned;
	int fd;

	limit_blocking(true);
	fd = open_nonblocking(path);
	limit_blocking(false);
	if (fd < 0)
		return false;
	is_unpinned = !strcmp(read_file(counter), "0\n");
	/* The watcher accepts this command only if the file's operations are in the module. */
	if (is_unpinned && write_file(WATCH_FILE, xasprintf("served %d", fd))) {
		pid_t pid = fork();

		if (!pid) {
			write_file(WATCH_FILE, "park");
			remove_module(settings.name);
			pause();
		}
		/* An exit function that waits for the last close is safe, though unusual. */
		for (long start = monotonic_ms(); !is_overdue(start, EXIT_TIMEOUT_MS); usleep(5000))
			if (strstr(read_file(WATCH_FILE), "parked\t"))
				return true;
		puts("waits");
		exit(EXIT_SUCCESS);
	}
	close(fd);
	return false;
}

void step_unload_while_open(void)
{
	struct listing added = listing_added();
	struct listing devices = listing_devices(&added);

	for (size_t i = 0; i < devices.count && i < MAX_FILES; i++) {
		if (unloads_while_open(devices.lines[i])) {
			printf("unpinned\t%s\n", devices.lines[i]);
			show_watcher_facts();
			return;
		}
	}
}

static int remove_when_unused(void)
{
	long start = monotonic_ms();
	int result;

	while ((result = remove_module(settings.name)) == EWOULDBLOCK &&
	       !is_overdue(start, BUSY_TIMEOUT_MS))
		usleep(2000);
	return result;
}

/* Unloads the module and loads it again. Prints a fact if either call fails. */
static bool reload(const char *how, unsigned int number)
{
	const char *call = "unload";
	int result = remove_when_unused();

	if (!result || result == ENOENT) {
		call = "load";
		result = insert_module(settings.file, settings.params);
	}
	if (result)
		printf("cycle\t%s\t%u\t%s\t%d\n", how, number, call, result);
	return !result;
}

/* The time budget grows on a busy host. A module that is slow to load still gets one round. */
static bool has_time(long start, unsigned int rounds, long usual_ms)
{
	long budget_ms = rounds < MIN_REPEATS ? SLOW_MS : usual_ms;

	return !rounds || monotonic_ms() - start < budget_ms * settings.pace / 100;
}

static pid_t start_loader(void)
{
	long start = monotonic_ms();
	pid_t pid = fork();

	if (pid)
		return pid;
	for (unsigned int round = 0; has_time(start, round, RACE_MS); round++) {
		remove_module(settings.name);
		insert_module(settings.file, settings.params);
	}
	_exit(0);
}

/* The child pauses between rounds, or its open files would prevent every unload. */
static pid_t start_opener(const struct listing *added, const struct listing *devices)
{
	pid_t pid = fork();

	if (pid)
		return pid;
	for (;;) {
		open_all_files(added, devices, false);
		usleep(3000);
	}
}

/* The limit is three steps long: a child may wait for the other child, then unload, then load. */
static void wait_or_report_hang(pid_t pid)
{
	if (wait_for_child(pid, 3 * settings.timeout_ms))
		return;
	puts("hung");
	show_stack("stuck", pid);
	exit(EXIT_SUCCESS);
}

/* Two tasks load and unload the module while a third opens its files. Any of the calls may fail. */
static void race(const struct listing *added, const struct listing *devices)
{
	pid_t opener = start_opener(added, devices);
	pid_t first = start_loader();
	pid_t second = start_loader();

	if (opener < 0 || first < 0 || second < 0)
		err(EXIT_FAILURE, "fork");
	wait_or_report_hang(first);
	wait_or_report_hang(second);
	kill(opener, SIGKILL);
	wait_or_report_hang(opener);
}

void step_stress(void)
{
	long start = monotonic_ms();
	struct listing added, devices;

	for (unsigned int i = 1; i <= REPEATS && has_time(start, i - 1, REPEAT_MS); i++)
		if (!reload("repeated", i))
			return;
	added = listing_added();
	devices = listing_devices(&added);
	/* Opening the node of an absent driver would start modprobe, and waste the time. */
	write_file("/proc/sys/kernel/modprobe", "\n");
	race(&added, &devices);
	write_file("/proc/sys/kernel/modprobe", "/sbin/modprobe\n");
	reload("concurrent", 1);
}
