// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "helper.h"
#include "selftests/lib/file.h"
#include "selftests/lib/klog.h"
#include "selftests/lib/module.h"
#include "selftests/lib/system.h"

/* Helpers wait for a lock on this program's file. The kernel drops the lock if the case dies. */
#define PROGRAM "/proc/self/exe"

#define LOADING "loading in process "

static int gate_fd = -1;

void helper_install(void)
{
	const char *path = realpath(PROGRAM, NULL);

	if (!path || file_write(MODPROBE_FILE, path))
		case_broken("cannot set " MODPROBE_FILE ": %m");
}

void helpers_hold(void)
{
	gate_fd = open(PROGRAM, O_RDONLY | O_CLOEXEC);
	if (flock(gate_fd, LOCK_EX))
		case_broken("cannot lock " PROGRAM ": %m");
}

void helpers_release(void)
{
	flock(gate_fd, LOCK_UN);
}

pid_t helper_loading(void)
{
	const char *line = strstr(klog_text(), LOADING);

	return line ? strtol(line + strlen(LOADING), NULL, 10) : 0;
}

static const char *joined(char **words)
{
	const char *text = "";

	for (; *words; words++)
		text = format("%s %s", text, *words);
	return text;
}

static bool starts(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static bool serve(const char *name)
{
	if (starts(name, "load-")) {
		file_write("/dev/kmsg", format("<6>" LOADING "%d\n", getpid()));
		return !module_load(name + strlen("load-"), "");
	}
	if (starts(name, "symbol:"))
		return !module_load("probe_provider", "");
	if (starts(name, "wait"))
		return !flock(open(PROGRAM, O_RDONLY), LOCK_SH);
	return !starts(name, "fail") && !starts(name, "char-major-") && !starts(name, "net-pf-");
}

/* The C library hands a constructor the arguments of main(). */
static void __attribute__((constructor)) act_as_helper(int argc, char **argv, char **envp)
{
	if (argc < 2 || strcmp(argv[1], "-q"))
		return;
	file_write("/dev/kmsg", format("<6>helper:%s |%s\n", joined(argv + 1), joined(envp)));
	_exit(serve(argv[argc - 1]) ? EXIT_SUCCESS : EXIT_FAILURE);
}
