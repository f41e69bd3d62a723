// SPDX-License-Identifier: GPL-2.0
/* Turns the bare initramfs into a system in which a shell can work. */
#include "agent.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/random.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define BOOT_MODULES "/etc/modlab/boot-modules"

static int random_fd;

[[noreturn]] void fatal(const char *what)
{
	fprintf(stderr, "modlab init: %s: %s\n", what, strerror(errno));
	exit(EXIT_FAILURE);
}

static void mount_file_systems(void)
{
	static const struct {
		const char *type;
		const char *path;
		bool required;
	} mounts[] = {
		{ .type = "devtmpfs", .path = "/dev", .required = true },
		{ .type = "proc", .path = "/proc", .required = true },
		{ .type = "sysfs", .path = "/sys", .required = true },
		{ .type = "devpts", .path = "/dev/pts" },
		{ .type = "debugfs", .path = "/sys/kernel/debug" },
		{ .type = "securityfs", .path = "/sys/kernel/security" },
	};

	for (size_t i = 0; i < COUNT_OF(mounts); i++) {
		mkdir(mounts[i].path, 0755);
		if (mount(mounts[i].type, mounts[i].path, mounts[i].type, 0, NULL) &&
		    mounts[i].required)
			fatal(mounts[i].type);
	}
	/* By default, a tmpfs may use only half of the memory. */
	mount(NULL, "/", NULL, MS_REMOUNT, "size=90%");
}

static void make_folders_and_links(void)
{
	static const char *const dirs[] = {
		"/etc", "/mnt", "/root", "/run", "/sbin", "/tmp", "/usr", "/usr/bin", "/usr/sbin",
	};
	static const char *const links[][2] = {
		{ "/init", "/bin/ask-host" },	      { "/proc/self/fd", "/dev/fd" },
		{ "/proc/self/fd/0", "/dev/stdin" },  { "/proc/self/fd/1", "/dev/stdout" },
		{ "/proc/self/fd/2", "/dev/stderr" },
	};
	char *const install[] = { "/bin/busybox", "--install", "-s", NULL };
	pid_t pid;

	for (size_t i = 0; i < COUNT_OF(dirs); i++)
		mkdir(dirs[i], 0755);
	chmod("/tmp", 01777);
	for (size_t i = 0; i < COUNT_OF(links); i++)
		if (symlink(links[i][0], links[i][1]) && errno != EEXIST)
			fatal(links[i][1]);
	errno = posix_spawn(&pid, install[0], NULL, NULL, install, environ);
	if (errno || waitpid(pid, NULL, 0) < 0)
		fatal(install[0]);
}

/* A setting that this kernel lacks is skipped. */
static void set_sysctl(const char *path, const char *value)
{
	int fd = open(path, O_WRONLY);

	if (fd >= 0) {
		write_all(fd, value, strlen(value));
		close(fd);
	}
}

static void load_boot_modules(void)
{
	FILE *list = fopen(BOOT_MODULES, "re");
	char path[4096];

	if (!list)
		fatal(BOOT_MODULES);
	while (fgets(path, sizeof(path), list)) {
		int fd;

		*strchrnul(path, '\n') = '\0';
		fd = open(path, O_RDONLY);
		if (fd < 0 || (syscall(SYS_finit_module, fd, "", 0) && errno != EEXIST))
			fatal(path);
		close(fd);
	}
	fclose(list);
}

void set_up_system(void)
{
	mount_file_systems();
	make_folders_and_links();
	sethostname("modlab", strlen("modlab"));
	/* The host sends an NMI to learn where a hung guest is stuck. */
	set_sysctl("/proc/sys/kernel/unknown_nmi_panic", "1");
	/* Receiving a large file must not make the kernel log "RT throttling activated". */
	set_sysctl("/proc/sys/kernel/sched_rt_runtime_us", "-1");
	load_boot_modules();
	random_fd = open("/dev/urandom", O_WRONLY | O_CLOEXEC);
}

void set_clock_and_entropy(const struct frame_wake *state)
{
	const struct timespec now = { state->time_us / 1000000, state->time_us % 1000000 * 1000 };
	struct {
		int bits;
		int size;
		uint32_t words[COUNT_OF(state->entropy)];
	} seed = { .bits = 8 * sizeof(seed.words), .size = sizeof(seed.words) };

	memcpy(seed.words, state->entropy, sizeof(seed.words));
	if (clock_settime(CLOCK_REALTIME, &now))
		fatal("setting the clock");
	if (ioctl(random_fd, RNDADDENTROPY, &seed) || ioctl(random_fd, RNDRESEEDCRNG))
		fatal("seeding the random number generator");
}
