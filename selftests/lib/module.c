// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "selftests/lib/file.h"
#include "selftests/lib/layout.h"
#include "selftests/lib/module.h"
#include "selftests/lib/system.h"

int sys_finit_module(int fd, const char *params, int flags)
{
	return call_result(syscall(SYS_finit_module, fd, params, flags));
}

int sys_init_module(const void *image, size_t size, const char *params)
{
	return call_result(syscall(SYS_init_module, image, size, params));
}

int sys_delete_module(const char *name, int flags)
{
	return call_result(syscall(SYS_delete_module, name, flags));
}

/* Each line of modules.dep starts with a relative path and a colon. */
static const char *staged_path(const char *file)
{
	const char *dir = format("/lib/modules/%s", kernel_release());
	const char *index = file_read(format("%s/modules.dep", dir), NULL);
	const char *name = index ? strstr(index, format("/%s:", file)) : NULL;
	const char *line = name;

	if (!name)
		return NULL;
	while (line > index && line[-1] != '\n')
		line--;
	return format("%s/%.*s/%s", dir, (int)(name - line), line, file);
}

const char *module_path(const char *fixture)
{
	const char *file = strchr(fixture, '.') ? fixture : format("%s.ko", fixture);
	const char *path = strchr(fixture, '/') ?
				   fixture :
				   format("%s/" LAYOUT_FIXTURES "/%s", suite_dir(), file);

	if (!file_exists(path))
		path = staged_path(file);
	if (!path)
		case_broken("there is no fixture %s; is its set among the case's needs?", fixture);
	return path;
}

int module_open(const char *fixture)
{
	int fd = open(module_path(fixture), O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		case_broken("cannot open the fixture %s: %m", fixture);
	return fd;
}

char *module_read(const char *fixture, size_t *size)
{
	char *bytes = file_read(module_path(fixture), size);

	if (!bytes)
		case_broken("cannot read the fixture %s: %m", fixture);
	return bytes;
}

int module_load_flags(const char *fixture, const char *params, int flags)
{
	int fd = module_open(fixture);
	int result = sys_finit_module(fd, params, flags);

	close(fd);
	return result;
}

int module_load(const char *fixture, const char *params)
{
	return module_load_flags(fixture, params, 0);
}

int module_load_image(const char *fixture, const char *params)
{
	size_t size;
	char *image = module_read(fixture, &size);
	int result = sys_init_module(image, size, params);

	free(image);
	return result;
}

int module_unload(const char *name)
{
	return sys_delete_module(name, O_NONBLOCK);
}

const char *module_line(const char *name)
{
	char *modules = file_read("/proc/modules", NULL);
	size_t length = strlen(name);
	const char *found = NULL;

	if (!modules)
		case_broken("cannot read /proc/modules: %m");
	for (char *rest = modules; rest && !found;) {
		const char *line = strsep(&rest, "\n");

		if (!strncmp(line, name, length) && line[length] == ' ')
			found = format("%s", line);
	}
	free(modules);
	return found;
}

bool module_loaded(const char *name)
{
	return module_line(name);
}

const char *module_attr(const char *name, const char *attribute)
{
	return file_text(format("/sys/module/%s/%s", name, attribute));
}

const char *module_param_text(const char *name, const char *param)
{
	return module_attr(name, format("parameters/%s", param));
}

int module_param_write(const char *name, const char *param, const char *value)
{
	return file_write(format("/sys/module/%s/parameters/%s", name, param), value);
}
