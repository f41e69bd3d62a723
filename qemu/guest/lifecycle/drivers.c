// SPDX-License-Identifier: GPL-2.0
#include "lifecycle.h"

static void show_devices(const char *bus, const char *driver)
{
	glob_t devices = glob_paths(xasprintf("/sys/bus/%s/devices/*", bus));

	for (size_t i = 0; i < devices.gl_pathc; i++) {
		const char *path = realpath(devices.gl_pathv[i], NULL) ?: "";
		const char *bound_driver =
			basename(realpath(xasprintf("%s/driver", path), NULL) ?: "");
		char *modalias = read_file(xasprintf("%s/modalias", path));

		printf("present\t%s\t%s\t%.*s\t%s\n", bus, path, (int)strcspn(modalias, "\n"),
		       modalias, bound_driver);
		if (!strcmp(bound_driver, driver))
			printf("bound\t%s\t%s\n", bus, driver);
	}
}

void show_drivers(char *facts)
{
	char bus[64], driver[128];
	const char *line;

	while ((line = strsep(&facts, "\n"))) {
		if (strncmp(line, "driver\t", 7))
			continue;
		/* Skip the kind and the three fields of the call site. */
		for (int i = 0; line && i < 4; i++)
			line = strchr(line + 1, '\t');
		if (line && sscanf(line, "\t%63[^\t]\t%127[^\t]", bus, driver) == 2)
			show_devices(bus, driver);
	}
}
