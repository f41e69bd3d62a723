// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "selftests/lib/differences.h"
#include "selftests/lib/file.h"
#include "selftests/lib/layout.h"
#include "selftests/lib/system.h"

#define POLL_INTERVAL_US 1000
#define LEAST_POLL_LIMIT_S 10

static unsigned int poll_limit_s = LEAST_POLL_LIMIT_S;

/* The letter of each taint bit, from Documentation/admin-guide/tainted-kernels.rst. */
static const char taint_letters[] = "PFSRMBUDAWCIOELKXTNJ";

const char *suite_dir(void)
{
	static char dir[PATH_MAX];

	if (!dir[0]) {
		if (readlink("/proc/self/exe", dir, sizeof(dir) - 1) < 0)
			case_broken("cannot read /proc/self/exe: %m");
		for (int level = 0; level < 2 && strchr(dir, '/'); level++)
			*strrchr(dir, '/') = '\0';
	}
	return dir;
}

static const char *config_text(void)
{
	static const char *text;

	if (!text)
		text = file_read(format("%s/" LAYOUT_CONFIG, suite_dir()), NULL);
	if (!text)
		case_broken("cannot read %s/" LAYOUT_CONFIG ": %m", suite_dir());
	return text;
}

static const char *config_value(const char *option)
{
	const char *start = format("\nCONFIG_%s=", option);
	const char *value = strstr(config_text(), start);
	int length;

	if (!value)
		return NULL;
	value += strlen(start);
	length = (int)strcspn(value, "\n");
	return *value == '"' ? format("%.*s", length - 2, value + 1) :
			       format("%.*s", length, value);
}

const char *kernel_config(const char *option)
{
	const char *name = needs_option_name(option);
	const char *other_name = differences_other_option_name(name);

	return config_value(name) ?: other_name ? config_value(other_name) : NULL;
}

static const char *lookup_option(const char *option, const void *data)
{
	return kernel_config(option);
}

static const struct utsname *system_names(void)
{
	static struct utsname names;

	if (!names.release[0])
		uname(&names);
	return &names;
}

const char *kernel_release(void)
{
	return system_names()->release;
}

const struct needs_kernel *kernel_under_test(void)
{
	static struct needs_kernel kernel = { .config = lookup_option };

	if (!kernel.version) {
		kernel.arch = system_names()->machine;
		kernel.version = needs_config_version(config_text()) ?: kernel_release();
	}
	return &kernel;
}

bool kernel_since(const char *releases)
{
	return needs_version_has(kernel_under_test()->version, releases);
}

const char *kernel_taints(void)
{
	char *text = file_read("/proc/sys/kernel/tainted", NULL);
	char letters[sizeof(taint_letters)] = "";
	unsigned long mask;
	size_t count = 0;

	if (!text)
		case_broken("cannot read /proc/sys/kernel/tainted: %m");
	mask = strtoul(text, NULL, 10);
	free(text);
	for (size_t bit = 0; taint_letters[bit]; bit++) {
		if (mask & (1UL << bit))
			letters[count++] = taint_letters[bit];
	}
	return format("%s", letters);
}

static const char *read_output(int fd)
{
	size_t size;
	char *text = file_read_fd(fd, &size);

	if (!text)
		case_broken("cannot read a program's output: %m");
	if (size && text[size - 1] == '\n')
		text[size - 1] = '\0';
	return text;
}

int run_program(const char *const *argv, const char **out)
{
	posix_spawn_file_actions_t actions;
	int ends[2], status;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	if (out) {
		if (pipe2(ends, O_CLOEXEC))
			case_broken("cannot make a pipe: %m");
		posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	}
	fflush(NULL);
	errno = posix_spawnp(&pid, argv[0], &actions, NULL, (char *const *)argv, environ);
	if (errno)
		case_broken("cannot run %s: %m", argv[0]);
	posix_spawn_file_actions_destroy(&actions);

	if (out) {
		close(ends[1]);
		*out = read_output(ends[0]);
		close(ends[0]);
	}
	if (waitpid(pid, &status, 0) < 0)
		case_broken("cannot wait for %s: %m", argv[0]);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

long long now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

long long poll_limit_ms(void)
{
	return poll_limit_s * 1000LL;
}

void poll_limit_set(unsigned int case_limit_s)
{
	poll_limit_s = case_limit_s ? MAX(case_limit_s / 3, LEAST_POLL_LIMIT_S) : INT_MAX;
}

bool poll_again(long long deadline_ms)
{
	if (watchdog_now_ms() > deadline_ms)
		return false;
	usleep(POLL_INTERVAL_US);
	return true;
}
