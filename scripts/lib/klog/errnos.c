// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/klog/errnos.h"

#include <string.h>

static constexpr int MAX_ERRNO = 4095;

struct error_number {
	int number;
	const char *name;
	const char *meaning;
};

/* These come from the kernel's include/linux/errno.h. The C library does not know them. */
static const struct error_number internal[] = {
	{ 512, "ERESTARTSYS", "Interrupted by a signal" },
	{ 513, "ERESTARTNOINTR", "Interrupted, and always to be restarted" },
	{ 514, "ERESTARTNOHAND", "Interrupted, and to be restarted unless a handler runs" },
	{ 515, "ENOIOCTLCMD", "Unknown ioctl command" },
	{ 516, "ERESTART_RESTARTBLOCK", "Interrupted, and to be resumed" },
	{ EPROBE_DEFER, "EPROBE_DEFER", "Something that the driver needs is not there yet" },
	{ 518, "EOPENSTALE", "Stale directory entry" },
	{ 519, "ENOPARAM", "Unknown parameter" },
	{ 521, "EBADHANDLE", "Invalid NFS file handle" },
	{ 522, "ENOTSYNC", "NFS update out of step" },
	{ 523, "EBADCOOKIE", "Stale NFS cookie" },
	{ ENOTSUPP, "ENOTSUPP", "Operation not supported" },
	{ 525, "ETOOSMALL", "Buffer too small" },
	{ 526, "ESERVERFAULT", "NFS server fault" },
	{ 527, "EBADTYPE", "Type unknown to the NFS server" },
	{ 528, "EJUKEBOX", "NFS request will take too long" },
	{ 529, "EIOCBQUEUED", "Asynchronous request queued" },
	{ 530, "ERECALLCONFLICT", "Conflict with recalled NFS state" },
	{ 531, "ENOGRACE", "NFS lock cannot be reclaimed" },
};

static struct error_number look_up(gint64 number)
{
	if (number <= 0 || number > MAX_ERRNO)
		return (struct error_number){};
	for (size_t i = 0; i < G_N_ELEMENTS(internal); i++)
		if (internal[i].number == number)
			return internal[i];
	return (struct error_number){ .name = strerrorname_np((int)number),
				      .meaning = strerrordesc_np((int)number) };
}

const char *klog_errno_name(gint64 number)
{
	return look_up(number).name;
}

char *klog_errno_text(gint64 number)
{
	struct error_number error = look_up(number);

	if (!error.name)
		return g_strdup_printf("error %" G_GINT64_FORMAT, number);
	return g_strdup_printf("%s (%s)", error.name, error.meaning);
}
