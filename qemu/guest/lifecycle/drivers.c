// SPDX-License-Identifier: GPL-2.0
/* The devices that a module's drivers could take, and those that they have taken. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lifecycle.h"

static void show_devices(const char *bus, const char *driver)
{
	glob_t devices = find(format("/sys/bus/%s/devices/*", bus));

	for (size_t i = 0; i < devices.gl_pathc; i++) {
		const char *path = realpath(devices.gl_pathv[i], NULL) ?: "";
		const char *holder = base_name(realpath(format("%s/driver", path), NULL) ?: "");
		char *modalias = read_file(format("%s/modalias", path));

		printf("present\t%s\t%s\t%.*s\t%s\n", bus, path, (int)strcspn(modalias, "\n"),
		       modalias, holder);
		if (!strcmp(holder, driver))
			printf("bound\t%s\t%s\n", bus, driver);
	}
}

void show_drivers(char *notes)
{
	char bus[64], driver[128];
	const char *line;

	while ((line = strsep(&notes, "\n"))) {
		if (strncmp(line, "driver\t", 7))
			continue;
		/* Past the kind and the site's three fields. */
		for (int i = 0; line && i < 4; i++)
			line = strchr(line + 1, '\t');
		if (line && sscanf(line, "\t%63[^\t]\t%127[^\t]", bus, driver) == 2)
			show_devices(bus, driver);
	}
}
