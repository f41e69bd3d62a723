// SPDX-License-Identifier: GPL-2.0
/*
 * Runs a command, then waits until the kernel and the device manager have finished with what it
 * set off. Unlike `udevadm settle` it works for any device manager or none, and covers probes in
 * kernel workers: it waits for the machine to have nothing left to do.
 */
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define USAGE                                                                           \
	"usage: settle [-al] [-t SECONDS] [-u KEY=VALUE] [COMMAND...]\n"                \
	"Run COMMAND, then wait until devices, modules and probes have come to rest.\n" \
	"  -a  when the time is up, go on as long as `ask-host time-left` succeeds\n"   \
	"  -l  copy each uevent to the kernel log\n"                                    \
	"  -t  give up after this long, with status 124 (default 60; 0 for never)\n"    \
	"  -u  first wait for a uevent with this field"

#define STATUS_TIMEOUT 124
#define USUAL_TIMEOUT_S 60
#define EXTENSION_MS 1000
#define POLL_MS 4

/* A settle that another has started finds this set, and leaves the time limit to that one. */
#define NESTED_VARIABLE "SETTLE_NESTED"
#define KERNEL_UEVENT_GROUP 1
#define SOCKET_BUFFER (8 << 20)
#define UEVENT_SIZE 4096
#define STACK_TEXT_SIZE 4096
#define LOG_RECORD_SIZE 960

/*
 * The waits that end in a verdict are counted in polls. The guest's clock goes on while a busy host
 * does not run the guest, but polls do not.
 */
#define POLLS_IN(seconds) ((seconds) * 1000 / POLL_MS)
#define AWAIT_POLLS POLLS_IN(15)

/* Work that goes on this long after the last uevent, with no loader at it, is not ours. */
#define BYSTANDER_POLLS POLLS_IN(5)

enum activity {
	ACTIVITY_NONE,
	ACTIVITY_ANY, /* a task is running, or in uninterruptible sleep */
	ACTIVITY_LOADER, /* modprobe, the device manager or a bus has work in hand */
};

struct watch {
	int uevents;
	int log; /* or -1 */
	bool asks_host; /* which knows how much of the time the guest was able to run */
	bool alone; /* there is one processor */
	const char *awaited; /* NULL once seen */
	unsigned int quiet_polls; /* since the last uevent */
	long long deadline_ms;
};

static long long now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

static int open_uevents(void)
{
	const struct sockaddr_nl address = { .nl_family = AF_NETLINK,
					     .nl_groups = KERNEL_UEVENT_GROUP };
	int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK,
			NETLINK_KOBJECT_UEVENT);
	const int size = SOCKET_BUFFER;

	if (fd < 0 || bind(fd, (const struct sockaddr *)&address, sizeof(address)))
		err(1, "cannot listen for uevents, which needs CONFIG_NET");
	setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &size, sizeof(size));
	return fd;
}

/* What follows @start in the first field that begins with it, or NULL. */
static const char *find_field(const char *fields, const char *end, const char *start)
{
	for (const char *field = fields; field < end; field += strlen(field) + 1)
		if (!strncmp(field, start, strlen(start)))
			return field + strlen(start);
	return NULL;
}

static void append_field(char *record, const char *key, const char *value)
{
	size_t length = strlen(record);

	if (length + strlen(key) + strlen(value) + sizeof("\t\n") <= LOG_RECORD_SIZE)
		sprintf(record + length, "\t%s%s", key, value);
}

/* A uevent names a device's driver, but not the module of that. */
static void append_owner(char *record, const char *fields, const char *end)
{
	const char *path = find_field(fields, end, "DEVPATH=");
	char link[PATH_MAX], target[PATH_MAX] = "";

	if (!path || !find_field(fields, end, "DRIVER="))
		return;
	snprintf(link, sizeof(link), "/sys%s/driver/module", path);
	if (readlink(link, target, sizeof(target) - 1) > 0)
		append_field(record, "OWNER=", basename(target));
}

static void write_record(int log, char *record)
{
	size_t length = strlen(record);

	record[length] = '\n';
	if (write(log, record, length + 1) < 0)
		warn("cannot write to the kernel log");
}

/* The log puts uevents and the kernel's messages on one clock. Tabs separate the fields. */
static void log_uevent(int log, const char *fields, const char *end)
{
	char record[LOG_RECORD_SIZE] = "<7>uevent:";

	append_owner(record, fields, end);
	for (const char *field = fields; field < end; field += strlen(field) + 1)
		append_field(record, "", field);
	write_record(log, record);
}

/* Returns whether there were any. */
static bool read_uevents(struct watch *watch)
{
	char message[UEVENT_SIZE + 1];
	bool any = false;
	ssize_t size;

	while ((size = recv(watch->uevents, message, UEVENT_SIZE, 0)) > 0) {
		const char *end = message + size;
		const char *fields;

		message[size] = '\0';
		fields = message + strlen(message) + 1;
		if (watch->awaited && find_field(fields, end, watch->awaited))
			watch->awaited = NULL;
		if (watch->log >= 0)
			log_uevent(watch->log, fields, end);
		watch->quiet_polls = 0;
		any = true;
	}
	return any;
}

static bool read_text(int dir, const char *path, char *text, size_t size)
{
	int fd = openat(dir, path, O_RDONLY);
	ssize_t length;

	if (fd < 0)
		return false;
	length = read(fd, text, size - 1);
	close(fd);
	text[length > 0 ? length : 0] = '\0';
	return length > 0;
}

/* The fourth field of /proc/loadavg is "RUNNABLE/ALL", and counts the reader. */
static bool others_runnable(void)
{
	char text[64];

	return !read_text(AT_FDCWD, "/proc/loadavg", text, sizeof(text)) || !strstr(text, " 1/");
}

/* A kernel thread that probes a device, or looks for one on a bus, shows that only on its stack. */
static bool is_probing(int proc, const char *pid)
{
	static const char *const functions[] = { "_probe_device", "hub_event", "pciehp_ist",
						 "acpi_hotplug_work_fn" };
	char path[NAME_MAX + sizeof("/stack")], text[STACK_TEXT_SIZE];

	snprintf(path, sizeof(path), "%s/stack", pid);
	if (!read_text(proc, path, text, sizeof(text)))
		return false;
	for (size_t i = 0; i < sizeof(functions) / sizeof(*functions); i++)
		if (strstr(text, functions[i]))
			return true;
	return false;
}

/* A task's stat file starts "PID (NAME) STATE". */
static enum activity task_activity(int proc, const char *pid)
{
	char path[NAME_MAX + sizeof("/stat")], text[128];
	const char *name_end;

	snprintf(path, sizeof(path), "%s/stat", pid);
	if (!read_text(proc, path, text, sizeof(text)))
		return ACTIVITY_NONE;
	name_end = strrchr(text, ')');
	if (!name_end || name_end[2] == 'Z' || strtol(pid, NULL, 10) == getpid())
		return ACTIVITY_NONE;
	/* The survey itself gives these work. */
	if (strstr(text, " (rcu") || strstr(text, " (ksoftirqd/"))
		return ACTIVITY_NONE;
	if (strstr(text, " (modprobe) "))
		return ACTIVITY_LOADER;
	/* An idle worker is in state I, so one in state S sleeps in the middle of its work. */
	if (name_end[2] == 'S' && strstr(text, " (kworker/"))
		return is_probing(proc, pid) ? ACTIVITY_LOADER : ACTIVITY_NONE;
	if (name_end[2] != 'R' && name_end[2] != 'D')
		return ACTIVITY_NONE;
	return strstr(text, " (mdev) ") || is_probing(proc, pid) ? ACTIVITY_LOADER : ACTIVITY_ANY;
}

static enum activity survey(void)
{
	enum activity most = ACTIVITY_NONE;
	const struct dirent *entry;
	DIR *proc;

	if (!access("/run/udev/queue", F_OK))
		return ACTIVITY_LOADER;
	proc = opendir("/proc");
	if (!proc)
		err(1, "cannot read /proc");
	while (most != ACTIVITY_LOADER && (entry = readdir(proc))) {
		enum activity activity = ACTIVITY_NONE;

		if (entry->d_name[0] >= '1' && entry->d_name[0] <= '9')
			activity = task_activity(dirfd(proc), entry->d_name);
		if (activity > most)
			most = activity;
	}
	closedir(proc);
	return most;
}

/*
 * A survey is slow under emulation, so the cheap test comes first. On one processor nothing runs
 * meanwhile; on more, work may pass from a task not yet seen to one seen already.
 */
static bool at_rest(const struct watch *watch)
{
	if (watch->awaited && watch->quiet_polls > AWAIT_POLLS)
		errx(1, "the kernel sent no uevent with %s", watch->awaited);
	if (watch->awaited)
		return false;
	if (watch->quiet_polls > BYSTANDER_POLLS)
		return survey() != ACTIVITY_LOADER;
	return !others_runnable() && survey() == ACTIVITY_NONE &&
	       (watch->alone || !others_runnable());
}

static bool host_grants_time(void)
{
	char *const argv[] = { "ask-host", "time-left", NULL };
	int status;
	pid_t pid;

	if (posix_spawnp(&pid, argv[0], NULL, NULL, argv, environ))
		return false;
	return TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) == pid && !status;
}

/* Returns after a uevent, a signal outside @blocked, or @ms. Exits at the deadline. */
static void pause_for(struct watch *watch, long ms, const sigset_t *blocked)
{
	const struct timespec limit = { .tv_sec = ms / 1000, .tv_nsec = ms % 1000 * 1000000 };
	struct pollfd uevents = { .fd = watch->uevents, .events = POLLIN };

	ppoll(&uevents, 1, &limit, blocked);
	if (!watch->deadline_ms || now_ms() < watch->deadline_ms)
		return;
	if (!watch->asks_host || !host_grants_time())
		errx(STATUS_TIMEOUT, "a module is still loading or probing");
	watch->deadline_ms = now_ms() + EXTENSION_MS;
}

static void interrupt(int signal_number)
{
}

static int run(struct watch *watch, char **argv)
{
	sigset_t child_exit, usual;
	int status;
	pid_t pid;

	sigemptyset(&child_exit);
	sigaddset(&child_exit, SIGCHLD);
	sigprocmask(SIG_BLOCK, &child_exit, &usual);
	signal(SIGCHLD, interrupt);
	pid = fork();
	if (pid < 0)
		err(1, "cannot fork");
	if (!pid) {
		sigprocmask(SIG_SETMASK, &usual, NULL);
		execvp(argv[0], argv);
		err(127, "cannot run %s", argv[0]);
	}
	while (waitpid(pid, &status, WNOHANG) != pid) {
		pause_for(watch, 1000, &usual);
		read_uevents(watch);
	}
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int main(int argc, char **argv)
{
	const struct sched_param priority = { .sched_priority = 1 };
	struct watch watch = {
		.uevents = open_uevents(),
		.log = -1,
		.alone = get_nprocs() == 1,
	};
	long timeout_s = getenv(NESTED_VARIABLE) ? 0 : USUAL_TIMEOUT_S;
	int option, status;

	while ((option = getopt(argc, argv, "+alt:u:")) != -1) {
		if (option == 'a')
			watch.asks_host = true;
		else if (option == 'l')
			watch.log = open("/dev/kmsg", O_WRONLY | O_CLOEXEC);
		else if (option == 't')
			timeout_s = strtol(optarg, NULL, 10);
		else if (option == 'u')
			watch.awaited = optarg;
		else
			errx(2, USAGE);
	}
	setenv(NESTED_VARIABLE, "1", true);
	watch.deadline_ms = timeout_s ? now_ms() + timeout_s * 1000 : 0;
	if (watch.log >= 0)
		write_record(watch.log, (char[]){ "<7>settle: listening" });

	/* Ahead of all other tasks, it logs a uevent before anyone can act on it. */
	sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &priority);
	status = optind < argc ? run(&watch, argv + optind) : 0;
	if (status)
		return status;
	while (read_uevents(&watch) || !at_rest(&watch) || read_uevents(&watch)) {
		pause_for(&watch, POLL_MS, NULL);
		watch.quiet_polls++;
	}
	return 0;
}
