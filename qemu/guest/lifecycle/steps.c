// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading under the watcher's eyes. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/reboot.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lifecycle.h"

/* A reference may be on its way out, as when a file is closed by a worker. */
#define BUSY_PATIENCE_MS 700

static pid_t pid_in(const char *proc_path)
{
	return (pid_t)strtol(proc_path + strlen("/proc/"), NULL, 10);
}

/* At once, since a thread that was only told to stop may be gone in a moment. */
static void show_threads(void)
{
	const char *mark = format(" [%s]", subject.name);
	glob_t stacks = find("/proc/[0-9]*/stack");

	for (size_t i = 0; i < stacks.gl_pathc; i++) {
		const char *stack = read_file(stacks.gl_pathv[i]);

		if (strstr(stack, mark) && !strstr(stack, " do_exit+"))
			show_stack("thread", pid_in(stacks.gl_pathv[i]));
	}
}

/*
 * Makes a system call in a child, which the watcher parks if the module is about to be freed.
 * Returns its errno, or -1 if it is parked or hangs. Says which.
 */
static int supervise(int (*call)(void))
{
	struct pollfd events[] = { { .events = POLLIN }, { .events = POLLIN } };
	int channel[2];
	int result;
	pid_t pid;

	events[1].fd = open(WATCH_FILE, O_RDWR | O_CLOEXEC);
	if (events[1].fd < 0 || pipe(channel))
		die(WATCH_FILE);
	events[0].fd = channel[0];
	pid = fork();
	if (pid < 0)
		die("fork");
	if (!pid) {
		write_file(WATCH_FILE, "park");
		result = call();
		_exit(write(channel[1], &result, sizeof(result)) < 0);
	}
	close(channel[1]);

	if (!poll(events, ARRAY_SIZE(events), subject.timeout_ms)) {
		puts("hung");
		show_stack("stuck", pid);
	} else if (events[1].revents) {
		show_threads();
		step_survey(0);
	} else if (read(channel[0], &result, sizeof(result)) != sizeof(result)) {
		puts("killed");
	} else {
		printf("result\t%d\n", result);
		return result;
	}
	return -1;
}

static int load(void)
{
	return insert_module(subject.file, subject.params);
}

void step_load(void)
{
	if (supervise(load) >= 0)
		fputs(read_file(WATCH_FILE), stdout);
}

/* The kernel's own modules come on request and stay. They are no fault of what they use. */
static void remove_kernel_holders(const char *name)
{
	glob_t holders = find(format("/sys/module/%s/holders/*", name));

	for (size_t i = 0; i < holders.gl_pathc; i++) {
		const char *holder = base_name(holders.gl_pathv[i]);

		if (is_kernels_own(holder)) {
			remove_kernel_holders(holder);
			remove_module(holder);
		}
	}
}

static int unload(void)
{
	long start = now_ms();
	int result;

	while ((result = remove_module(subject.name)) == EWOULDBLOCK &&
	       !is_overdue(start, BUSY_PATIENCE_MS)) {
		if (!subject.has_script)
			remove_kernel_holders(subject.name);
		write_file(WATCH_FILE, "settle");
		usleep(20000);
	}
	return result;
}

static void show_open_files(void)
{
	struct listing news = listing_news();
	struct listing devices = listing_devices(&news);
	glob_t files = find("/proc/[0-9]*/fd/*");

	for (size_t i = 0; i < files.gl_pathc; i++) {
		pid_t pid = pid_in(files.gl_pathv[i]);
		struct stat open_file, node;
		char *process;

		if (stat(files.gl_pathv[i], &open_file) || !open_file.st_rdev)
			continue;
		process = read_file(format("/proc/%d/comm", pid));
		for (size_t j = 0; j < devices.count; j++)
			if (!stat(devices.lines[j], &node) && node.st_rdev == open_file.st_rdev)
				printf("open\t%s\t%d\t%s", realpath(files.gl_pathv[i], NULL) ?: "?",
				       pid, process);
	}
}

static void show_holders(void)
{
	glob_t holders = find(format("/sys/module/%s/holders/*", subject.name));

	printf("refcount\t%s", read_file(format("/sys/module/%s/refcnt", subject.name)));
	for (size_t i = 0; i < holders.gl_pathc; i++)
		printf("holder\t%s\n", base_name(holders.gl_pathv[i]));
	show_open_files();
	fputs(read_file(WATCH_FILE), stdout);
}

void step_unload(void)
{
	if (supervise(unload) == EWOULDBLOCK)
		show_holders();
}

static int load_and_unload(void)
{
	return load() ?: unload();
}

/* What init starts with a short delay is still due only if exit follows at once. */
void step_blink(void)
{
	if (supervise(load_and_unload) == EWOULDBLOCK)
		show_holders();
}

/* Gives the kernel time to free what it frees late, and has it drop what it only caches. */
static void settle(int wait_ms)
{
	write_file("/proc/sys/vm/drop_caches", "2");
	rest(wait_ms);
	write_file(WATCH_FILE, "settle");
	write_file(WATCH_FILE, "settle");
}

void step_survey(int wait_ms)
{
	struct listing news;

	if (wait_ms)
		settle(wait_ms);
	fputs(read_file(WATCH_FILE), stdout);
	news = listing_news();
	for (size_t i = 0; i < news.count; i++)
		puts(news.lines[i]);
}

void step_release(void)
{
	const char *mark = format("\n%s ", subject.name);

	write_file(WATCH_FILE, "release");
	while (strstr(format("\n%s", read_file("/proc/modules")), mark))
		usleep(1000);
}

void step_shutdown(void)
{
	reboot(RB_AUTOBOOT);
	die("reboot");
}
