// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include "lifecycle.h"

/* A refused unload is retried for this long, because a worker may be about to drop a reference. */
#define BUSY_TIMEOUT_MS 700

static pid_t pid_in(const char *proc_path)
{
	return (pid_t)strtol(proc_path + strlen("/proc/"), NULL, 10);
}

/* Call this at once after exit: a thread that exit did not wait for may end a moment later. */
static void show_threads(void)
{
	const char *mark = xasprintf(" [%s]", settings.name);
	glob_t stacks = glob_paths("/proc/[0-9]*/stack");

	for (size_t i = 0; i < stacks.gl_pathc; i++) {
		const char *stack = read_file(stacks.gl_pathv[i]);

		if (strstr(stack, mark) && !strstr(stack, " do_exit+"))
			show_stack("thread", pid_in(stacks.gl_pathv[i]));
	}
}

/*
 * Runs @call in a child process, which the watcher blocks if the module is about to be freed. Prints
 * the outcome as a fact. Returns the errno of @call, or -1 if the child is blocked, hangs or dies.
 */
static int call_in_child(int (*call)(void))
{
	struct pollfd events[] = { { .events = POLLIN }, { .events = POLLIN } };
	int channel[2];
	int result;
	pid_t pid;

	events[1].fd = open(WATCH_FILE, O_RDWR | O_CLOEXEC);
	if (events[1].fd < 0)
		err(EXIT_FAILURE, WATCH_FILE);
	if (pipe(channel))
		err(EXIT_FAILURE, "pipe");
	events[0].fd = channel[0];
	pid = fork();
	if (pid < 0)
		err(EXIT_FAILURE, "fork");
	if (!pid) {
		write_file(WATCH_FILE, "park");
		result = call();
		_exit(write(channel[1], &result, sizeof(result)) < 0);
	}
	close(channel[1]);

	if (!poll(events, sizeof(events) / sizeof(*events), settings.timeout_ms)) {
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
	return insert_module(settings.file, settings.params);
}

void step_load(void)
{
	if (call_in_child(load) >= 0)
		show_watcher_facts();
}

/* The kernel may have autoloaded in-tree modules that use @name. That is not a bug in @name. */
static void remove_kernel_holders(const char *name)
{
	glob_t holders = glob_paths(xasprintf("/sys/module/%s/holders/*", name));

	for (size_t i = 0; i < holders.gl_pathc; i++) {
		const char *holder = basename(holders.gl_pathv[i]);

		if (is_in_tree_module(holder)) {
			remove_kernel_holders(holder);
			remove_module(holder);
		}
	}
}

static int unload(void)
{
	long start = monotonic_ms();
	int result;

	while ((result = remove_module(settings.name)) == EWOULDBLOCK &&
	       !is_overdue(start, BUSY_TIMEOUT_MS)) {
		if (!settings.has_script)
			remove_kernel_holders(settings.name);
		write_file(WATCH_FILE, "settle");
		usleep(20000);
	}
	return result;
}

static void show_open_files(void)
{
	struct listing added = listing_added();
	struct listing devices = listing_devices(&added);
	glob_t files = glob_paths("/proc/[0-9]*/fd/*");

	for (size_t i = 0; i < files.gl_pathc; i++) {
		pid_t pid = pid_in(files.gl_pathv[i]);
		struct stat open_file, node;
		char *process;

		if (stat(files.gl_pathv[i], &open_file) || !open_file.st_rdev)
			continue;
		process = read_file(xasprintf("/proc/%d/comm", pid));
		for (size_t j = 0; j < devices.count; j++)
			if (!stat(devices.lines[j], &node) && node.st_rdev == open_file.st_rdev)
				printf("open\t%s\t%d\t%s", realpath(files.gl_pathv[i], NULL) ?: "?",
				       pid, process);
	}
}

static void show_holders(void)
{
	glob_t holders = glob_paths(xasprintf("/sys/module/%s/holders/*", settings.name));

	printf("refcount\t%s", read_file(xasprintf("/sys/module/%s/refcnt", settings.name)));
	for (size_t i = 0; i < holders.gl_pathc; i++)
		printf("holder\t%s\n", basename(holders.gl_pathv[i]));
	show_open_files();
	show_watcher_facts();
}

void step_unload(void)
{
	if (call_in_child(unload) == EWOULDBLOCK)
		show_holders();
}

static int load_and_unload(void)
{
	return load() ?: unload();
}

/* A short timer that init starts is still pending in exit only if the unload follows at once. */
void step_load_and_unload(void)
{
	if (call_in_child(load_and_unload) == EWOULDBLOCK)
		show_holders();
}

/* Makes the kernel drop its caches, and gives it time to finish deferred frees. */
static void settle(int wait_ms)
{
	write_file("/proc/sys/vm/drop_caches", "2");
	sleep_until_idle_for(wait_ms);
	write_file(WATCH_FILE, "settle");
	write_file(WATCH_FILE, "settle");
}

void step_survey(int wait_ms)
{
	struct listing added;

	if (wait_ms)
		settle(wait_ms);
	show_watcher_facts();
	added = listing_added();
	for (size_t i = 0; i < added.count; i++)
		puts(added.lines[i]);
}

void step_release(void)
{
	const char *mark = xasprintf("\n%s ", settings.name);

	write_file(WATCH_FILE, "release");
	while (strstr(xasprintf("\n%s", read_file("/proc/modules")), mark))
		usleep(1000);
}
