// SPDX-License-Identifier: GPL-2.0
/*
 * Runs a command, then waits until the kernel and the device manager have finished the work that it
 * caused. Unlike `udevadm settle`, this program waits until the whole machine is idle. So it works
 * with any device manager or with none, and it also waits for probes in kernel workers.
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

#define USAGE                                                                            \
	"usage: settle [-al] [-t SECONDS] [-u KEY=VALUE] [COMMAND...]\n"                 \
	"Run COMMAND, then wait until all uevents, module loads and probes are done.\n"  \
	"  -a  after the time limit, keep waiting while `ask-host time-left` succeeds\n" \
	"  -l  copy each uevent to the kernel log\n"                                     \
	"  -t  give up after this long, with status 124 (default 60; 0 for never)\n"     \
	"  -u  first wait for a uevent with this field"

#define STATUS_TIMEOUT 124
#define DEFAULT_TIMEOUT_S 60
#define EXTENSION_MS 1000
#define POLL_MS 4

/* settle sets this variable for its command. An inner settle then has no time limit of its own. */
#define NESTED_VARIABLE "SETTLE_NESTED"
#define KERNEL_UEVENT_GROUP 1
#define SOCKET_BUFFER (8 << 20)
#define UEVENT_SIZE 4096
#define STACK_TEXT_SIZE 4096
#define LOG_RECORD_SIZE 960

/*
 * These waits count polls and not time. While a busy host does not run the guest, the guest's clock
 * advances, but no polls happen.
 */
#define POLLS_IN(seconds) ((seconds) * 1000 / POLL_MS)
#define AWAIT_POLLS POLLS_IN(15)

/* When the last uevent is this old, settle waits only for ACTIVITY_LOADER. */
#define UNRELATED_WORK_POLLS POLLS_IN(5)

enum activity {
	ACTIVITY_NONE,
	ACTIVITY_ANY, /* a task is running, or in uninterruptible sleep */
	ACTIVITY_LOADER, /* modprobe, the device manager, a probe or a bus scan is at work */
};

struct watch {
	int uevents;
	int log; /* /dev/kmsg, or -1 if uevents are not logged */
	bool asks_host; /* the host knows for how long the guest really ran */
	bool single_cpu;
	const char *awaited; /* the uevent field to wait for; NULL once it has arrived */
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

/* Finds the first field that begins with @start, and returns the rest of it, or NULL. */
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

/* A uevent names the device's driver, but not the driver's module. This adds it as OWNER. */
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

/* In the log, uevents and kernel messages share one clock. Tabs separate the fields. */
static void log_uevent(int log, const char *fields, const char *end)
{
	char record[LOG_RECORD_SIZE] = "<7>uevent:";

	append_owner(record, fields, end);
	for (const char *field = fields; field < end; field += strlen(field) + 1)
		append_field(record, "", field);
	write_record(log, record);
}

/* Returns whether any uevent had arrived. */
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

/* The fourth field of /proc/loadavg is "RUNNABLE/ALL". RUNNABLE includes this process. */
static bool others_runnable(void)
{
	char text[64];

	return !read_text(AT_FDCWD, "/proc/loadavg", text, sizeof(text)) || !strstr(text, " 1/");
}

/* Only its stack shows that a kernel thread is probing a device or scanning a bus. */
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
	/* Reading /proc makes these threads run, so they do not count. */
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

static enum activity scan_tasks(void)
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
 * scan_tasks() is slow under emulation, so the cheap test comes first. With several processors,
 * work can move from a task that the scan has not reached to one that it has passed. The cheap test
 * is therefore repeated after the scan.
 */
static bool is_idle(const struct watch *watch)
{
	if (watch->awaited && watch->quiet_polls > AWAIT_POLLS)
		errx(1, "the kernel sent no uevent with %s", watch->awaited);
	if (watch->awaited)
		return false;
	if (watch->quiet_polls > UNRELATED_WORK_POLLS)
		return scan_tasks() != ACTIVITY_LOADER;
	return !others_runnable() && scan_tasks() == ACTIVITY_NONE &&
	       (watch->single_cpu || !others_runnable());
}

static bool has_settled(struct watch *watch)
{
	if (read_uevents(watch))
		return false;
	if (!is_idle(watch))
		return false;
	/* A uevent may have arrived during the test. */
	return !read_uevents(watch);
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
	sigset_t child_exit, old_mask;
	int status;
	pid_t pid;

	sigemptyset(&child_exit);
	sigaddset(&child_exit, SIGCHLD);
	sigprocmask(SIG_BLOCK, &child_exit, &old_mask);
	signal(SIGCHLD, interrupt);
	pid = fork();
	if (pid < 0)
		err(1, "cannot fork");
	if (!pid) {
		sigprocmask(SIG_SETMASK, &old_mask, NULL);
		execvp(argv[0], argv);
		err(127, "cannot run %s", argv[0]);
	}
	while (waitpid(pid, &status, WNOHANG) != pid) {
		pause_for(watch, 1000, &old_mask);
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
		.single_cpu = get_nprocs() == 1,
	};
	long timeout_s = getenv(NESTED_VARIABLE) ? 0 : DEFAULT_TIMEOUT_S;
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

	/* With real-time priority, settle logs a uevent before another task can act on it. */
	sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &priority);
	status = optind < argc ? run(&watch, argv + optind) : 0;
	if (status)
		return status;
	while (!has_settled(&watch)) {
		pause_for(&watch, POLL_MS, NULL);
		watch.quiet_polls++;
	}
	return 0;
}
