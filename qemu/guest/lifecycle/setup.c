// SPDX-License-Identifier: GPL-2.0
#include <sys/utsname.h>

#include "lifecycle.h"

#define MAX_DEPENDENCIES 256

/* Returns the line for @name in @symbols, which is the content of /proc/kallsyms. */
static const char *find_symbol(const char *symbols, const char *name)
{
	const char *line = strstr(symbols, xasprintf(" %s\n", name));

	if (!line)
		errx(EXIT_FAILURE, "the kernel has no symbol %s", name);
	while (line > symbols && line[-1] != '\n')
		line--;
	return line;
}

static unsigned long address_on(const char *line)
{
	return strtoul(line, NULL, 16);
}

/* By default, the kernel's fault injection skips most allocations and logs each failure. */
static void allow_fault_injection(void)
{
	static const char *const files[] = {
		"failslab/ignore-gfp-wait",
		"failslab/verbose",
		"fail_page_alloc/ignore-gfp-wait",
		"fail_page_alloc/ignore-gfp-highmem",
		"fail_page_alloc/min-order",
		"fail_page_alloc/verbose",
		NULL,
	};

	for (size_t i = 0; files[i]; i++)
		write_file(xasprintf("/sys/kernel/debug/%s", files[i]), "0");
}

/* The watcher needs addresses and a type that the kernel does not give to modules. */
void start_watcher(void)
{
	static const char *const bounds[] = {
		"__start_rodata", "__end_rodata", "_sdata", "_edata",
		"__bss_start",	  "__bss_stop",	  NULL,
	};
	const char *symbols = read_file("/proc/kallsyms");
	const char *caller = find_symbol(symbols, "do_one_initcall");
	const char *probe_type = btf_function_type("really_probe");
	char *params = xasprintf("init_caller=%lu,%lu kernel_data", address_on(caller),
				 address_on(strchr(caller, '\n') + 1));

	for (size_t i = 0; bounds[i]; i++)
		params = xasprintf("%s%c%lu", params, i ? ',' : '=',
				   address_on(find_symbol(symbols, bounds[i])));
	if (probe_type)
		params = xasprintf("%s really_probe_type=\"%s\"", params, probe_type);
	errno = insert_module("/modules/modlab_watch.ko", params);
	if (errno)
		err(EXIT_FAILURE, "loading modlab_watch");
	allow_fault_injection();
}

/* Returns "snd_hda" for "kernel/sound/snd-hda.ko". */
static char *module_name(const char *path)
{
	char *name = xasprintf("%s", basename(path));

	name[strcspn(name, ".")] = '\0';
	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}

bool is_in_tree_module(const char *name)
{
	return access(xasprintf("/modules/%s.ko", name), F_OK);
}

/* A line of modules.dep lists all direct and indirect dependencies, in reverse load order. */
static void load_listed(const char *dir, char *list)
{
	char *paths[MAX_DEPENDENCIES];
	size_t count = 0;

	for (char *path = strtok(list, " "); path && count < MAX_DEPENDENCIES;
	     path = strtok(NULL, " "))
		paths[count++] = path;
	while (count--) {
		const char *name = module_name(paths[count]);
		int result = is_loaded(name) ?
				     0 :
				     insert_module(xasprintf("%s/%s", dir, paths[count]), "");

		if (result) {
			printf("dependency\t%s\t%d\t%d\n", name, result, is_in_tree_module(name));
			return;
		}
	}
}

void load_dependencies(const char *name)
{
	struct utsname system;
	char *dir, *index, *line;

	uname(&system);
	dir = xasprintf("/lib/modules/%s", system.release);
	index = read_file(xasprintf("%s/modules.dep", dir));
	while ((line = strsep(&index, "\n"))) {
		const char *path = strsep(&line, ":");

		if (!line || strcmp(module_name(path), name))
			continue;
		/* The host puts only the user's modules into /modules, so link an in-tree module. */
		if (symlink(xasprintf("%s/%s", dir, path), xasprintf("/modules/%s.ko", name)) &&
		    errno != EEXIST)
			err(EXIT_FAILURE, "%s", name);
		load_listed(dir, line);
	}
}
