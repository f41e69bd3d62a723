// SPDX-License-Identifier: GPL-2.0
#include <linux/capability.h>
#include <linux/netlink.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "selftests/lib/file.h"
#include "selftests/lib/klog.h"
#include "selftests/lib/module.h"
#include "selftests/lib/system.h"
#include "observe.h"

#define KERNEL_UEVENT_GROUP 1

static int uevent_fd = -1;

void uevents_listen(void)
{
	const struct sockaddr_nl address = {
		.nl_family = AF_NETLINK,
		.nl_groups = KERNEL_UEVENT_GROUP,
	};

	if (!kernel_config("NET"))
		return;
	if (uevent_fd >= 0) {
		uevents_about("");
		return;
	}
	uevent_fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC,
			   NETLINK_KOBJECT_UEVENT);
	if (uevent_fd < 0 || bind(uevent_fd, (const void *)&address, sizeof(address)))
		case_broken("cannot listen to uevents: %m");
}

/* The kernel queues an event before the call that caused it returns, so no wait is needed. */
const char *uevents_about(const char *piece)
{
	const char *events = "";
	char message[4096];

	while (recv(uevent_fd, message, sizeof(message), 0) > 0) {
		if (strstr(message, piece))
			events = format("%s%s\n", events, message);
	}
	return events;
}

const char *log_about(const char *piece)
{
	char *rest = format("%s", klog_text());
	const char *lines = "";

	while (*rest) {
		const char *line = strsep(&rest, "\n");

		if (strstr(line, piece) && !strstr(line, " taints kernel.") &&
		    !strstr(line, " - tainting kernel") && !strstr(line, ": kernel tainted."))
			lines = format("%s%s\n", lines, line);
	}
	return lines;
}

long long number_in(const char *text)
{
	char *end;
	unsigned long long number = strtoull(text, &end, 0);

	return end == text || *end ? -1 : (long long)number;
}

__u64 section_address(const char *module, const char *section)
{
	const char *text = module_attr(module, format("sections/%s", section));
	__u64 address = strtoull(text, NULL, 16);

	if (!address)
		case_broken("sysfs has %s as the address of %s in %s", text, section, module);
	return address;
}

const char *proc_field(const char *module, unsigned int index)
{
	char *rest = format("%s", module_line(module) ?: "");

	while (index-- && rest)
		strsep(&rest, " ");
	return rest ? strsep(&rest, " ") : "";
}

const char *taint_letters(const char *letters)
{
	const char *unsigned_letter = strchr(letters, 'E');

	if (!unsigned_letter || kernel_config("MODULE_SIG"))
		return letters;
	return format("%.*s%s", (int)(unsigned_letter - letters), letters, unsigned_letter + 1);
}

bool fixture_exists(const char *fixture)
{
	const char *known = module_path("probe_plain");

	return file_exists(
		format("%.*s/%s.ko", (int)(strrchr(known, '/') - known), known, fixture));
}

const char *mounted(const char *type, const char *path)
{
	if (!*file_list(path) && mount(type, path, type, 0, NULL))
		case_broken("cannot mount %s on %s: %m", type, path);
	return path;
}

void use_capabilities(__u64 mask)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	if (syscall(SYS_capget, &header, sets))
		case_broken("cannot get capabilities: %m");
	sets[0].effective = sets[0].permitted & mask;
	sets[1].effective = sets[1].permitted & (mask >> 32);
	if (syscall(SYS_capset, &header, sets))
		case_broken("cannot set capabilities: %m");
}
