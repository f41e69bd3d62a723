// SPDX-License-Identifier: GPL-2.0
/*
 * load-module FILE FLAGS ARGUMENTS
 *
 * Makes one finit_module() call and prints its errno, or 0. insmod cannot be used for this:
 * busybox's insmod tries again after any error, and no insmod lets its caller choose the flags.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	int fd;

	if (argc != 4) {
		fputs("usage: load-module FILE FLAGS ARGUMENTS\n", stderr);
		return 2;
	}
	fd = open(argv[1], O_RDONLY | O_CLOEXEC);
	if (fd < 0) {
		perror(argv[1]);
		return 2;
	}
	printf("%d\n",
	       syscall(SYS_finit_module, fd, argv[3], strtol(argv[2], NULL, 0)) ? errno : 0);
	return 0;
}
