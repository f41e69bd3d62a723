// SPDX-License-Identifier: GPL-2.0
#include "devices.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "selftests/lib/file.h"
#include "selftests/lib/klog.h"
#include "selftests/lib/module.h"
#include "selftests/lib/system.h"

#define CONFIG_FILE "/etc/modprobe.d/case.conf"
#define MAX_ALIASES 16

int run_logged(const char *script)
{
	return RUN("settle", "-l", "sh", "-c", script);
}

/* Returns the next uevent in *@log as " FIELD FIELD ... ", or NULL. */
static char *next_uevent(char **log)
{
	while (*log) {
		char *line = strsep(log, "\n");

		if (strncmp(line, "uevent:", strlen("uevent:")))
			continue;
		for (char *tab; (tab = strchr(line, '\t'));)
			*tab = ' ';
		return format("%s ", line + strlen("uevent:"));
	}
	return NULL;
}

static const char *field(const char *event, const char *key)
{
	const char *value = strchr(strstr(event, format(" %s=", key)), '=') + 1;

	return format("%.*s", (int)strcspn(value, " "), value);
}

const char *uevents(void)
{
	char *log = strdup(klog_text());
	const char *lines = "";

	for (const char *event; (event = next_uevent(&log));)
		lines = format("%s%s@%s\n", lines, field(event, "ACTION"), field(event, "DEVPATH"));
	return lines;
}

const char *uevent(const char *action, const char *path)
{
	char *log = strdup(klog_text());

	for (const char *event; (event = next_uevent(&log));)
		if (!strcmp(field(event, "ACTION"), action) &&
		    !strcmp(field(event, "DEVPATH"), path))
			return event;
	return NULL;
}

const char *device_find(const char *bus, const char *modalias)
{
	glob_t devices;

	if (glob(format("/sys/bus/%s/devices/*", bus), 0, NULL, &devices))
		return NULL;
	for (char **device = devices.gl_pathv; *device; device++)
		if (strstr(file_text(format("%s/uevent", *device)),
			   format("MODALIAS=%s", modalias)))
			return realpath(*device, NULL);
	return NULL;
}

const char *device_module(const char *device)
{
	return device ? file_link_name(format("%s/driver/module", device)) : "<no device>";
}

static int compare_strings(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

const char *aliases_of(const char *module)
{
	char *index = file_read(format("/lib/modules/%s/modules.alias", kernel_release()), NULL);
	const char *found[MAX_ALIASES], *lines = "";
	size_t count = 0;

	/*
	 * This ends the case if the module is missing. It would otherwise seem to have no aliases.
	 */
	module_path(module);
	if (!index)
		case_broken("cannot read modules.alias: %m");
	while (index && count < MAX_ALIASES) {
		char *line = strsep(&index, "\n");
		const char *verb = strsep(&line, " "), *pattern = strsep(&line, " ");

		if (line && !strcmp(verb, "alias") && !strcmp(line, module))
			found[count++] = pattern;
	}
	qsort(found, count, sizeof(*found), compare_strings);
	for (size_t i = 0; i < count; i++)
		lines = format("%s%s\n", lines, found[i]);
	return lines;
}

void set_modprobe_conf(const char *text)
{
	unlink(CONFIG_FILE);
	if (file_make_dir("/etc/modprobe.d") || (*text && file_write(CONFIG_FILE, text)) ||
	    RUN("settle", "listen", "reload"))
		case_broken("cannot set up " CONFIG_FILE);
}

void clean_up(void)
{
	char *modules = file_read("/proc/modules", NULL);

	/* /proc/modules lists the newest module first, so each comes before its dependencies. */
	while (modules && *modules) {
		char *line = strsep(&modules, "\n");
		const char *name = strsep(&line, " ");

		if (strstr(line, "(O"))
			module_unload(name);
	}
	if (file_exists(CONFIG_FILE))
		set_modprobe_conf("");
	else
		RUN("settle");
}
