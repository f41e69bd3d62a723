// SPDX-License-Identifier: GPL-2.0
/* What comes before the module under test. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "lifecycle.h"

#define MAX_DEPENDENCIES 256

/* The line of /proc/kallsyms for @name. */
static const char *find_symbol(const char *symbols, const char *name)
{
	const char *line = strstr(symbols, format(" %s\n", name));

	errno = ENOENT;
	if (!line)
		die(name);
	while (line > symbols && line[-1] != '\n')
		line--;
	return line;
}

static unsigned long address_on(const char *line)
{
	return strtoul(line, NULL, 16);
}

/* The kernel's own fault injection leaves most allocations alone unless it is told otherwise. */
static void allow_fault_injection(void)
{
	static const char *const settings[] = {
		"failslab/ignore-gfp-wait",	   "failslab/verbose",
		"fail_page_alloc/ignore-gfp-wait", "fail_page_alloc/ignore-gfp-highmem",
		"fail_page_alloc/min-order",	   "fail_page_alloc/verbose",
	};

	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		write_file(format("/sys/kernel/debug/%s", settings[i]), "0");
}

/* The watcher needs addresses that the kernel does not export. */
void start_watcher(void)
{
	static const char *const bounds[] = {
		"__start_rodata", "__end_rodata", "_sdata", "_edata", "__bss_start", "__bss_stop",
	};
	const char *symbols = read_file("/proc/kallsyms");
	const char *caller = find_symbol(symbols, "do_one_initcall");
	char *params = format("init_caller=%lu,%lu kernel_data", address_on(caller),
			      address_on(strchr(caller, '\n') + 1));

	for (size_t i = 0; i < ARRAY_SIZE(bounds); i++)
		params = format("%s%c%lu", params, i ? ',' : '=',
				address_on(find_symbol(symbols, bounds[i])));
	errno = insert_module("/modules/modlab_watch.ko", params);
	if (errno)
		die("loading modlab_watch");
	allow_fault_injection();
}

/* "snd_hda" for "kernel/sound/snd-hda.ko". */
static char *module_name(const char *path)
{
	char *name = format("%s", strrchr(path, '/') ? strrchr(path, '/') + 1 : path);

	name[strcspn(name, ".")] = '\0';
	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}

bool is_kernels_own(const char *name)
{
	return access(format("/modules/%s.ko", name), F_OK);
}

/* A line of modules.dep lists what is needed, directly or not, in the reverse order of loading. */
static void load_listed(const char *dir, char *list)
{
	char *paths[MAX_DEPENDENCIES];
	size_t count = 0;

	for (char *path = strtok(list, " "); path && count < ARRAY_SIZE(paths);
	     path = strtok(NULL, " "))
		paths[count++] = path;
	while (count--) {
		const char *name = module_name(paths[count]);
		int result =
			is_loaded(name) ? 0 : insert_module(format("%s/%s", dir, paths[count]), "");

		if (result) {
			printf("dependency\t%s\t%d\t%d\n", name, result, is_kernels_own(name));
			return;
		}
	}
}

void load_dependencies(const char *name)
{
	struct utsname system;
	char *dir, *index, *line;

	uname(&system);
	dir = format("/lib/modules/%s", system.release);
	index = read_file(format("%s/modules.dep", dir));
	while ((line = strsep(&index, "\n"))) {
		const char *path = strsep(&line, ":");

		if (!line || strcmp(module_name(path), name))
			continue;
		/* One of the kernel's own is not there yet. */
		if (symlink(format("%s/%s", dir, path), format("/modules/%s.ko", name)) &&
		    errno != EEXIST)
			die(name);
		load_listed(dir, line);
	}
}
