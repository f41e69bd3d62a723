// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lifecycle.h"

struct subject subject;

static const char *setting(const char *name)
{
	return getenv(name) ?: "";
}

static int number(const char *text)
{
	return (int)strtol(text, NULL, 10);
}

static void load_others(char **names)
{
	for (; *names; names++) {
		load_dependencies(*names);
		insert_module(format("/modules/%s.ko", *names), "");
	}
}

int main(int argc, char **argv)
{
	const char *step = argc > 1 ? argv[1] : "";
	const char *argument = argc > 2 ? argv[2] : "0";

	setlinebuf(stdout);
	subject.name = setting("MODULE");
	subject.file = setting("MODULE_FILE");
	subject.params = setting("MODULE_PARAMS");
	subject.has_script = !access(SCRIPT_FILE, F_OK);
	subject.timeout_ms = 1000 * number(setting("MODULE_TIMEOUT")) ?: -1;
	subject.slowdown = number(setting("MODULE_SLOWDOWN")) ?: 1;
	subject.pace = number(setting("MODULE_PACE")) ?: 100;

	if (!strcmp(step, "start")) {
		start_watcher();
	} else if (!strcmp(step, "prepare")) {
		load_dependencies(subject.name);
		listing_save();
		write_file(WATCH_FILE, format("watch %s", subject.name));
		fputs(read_file(WATCH_FILE), stdout);
	} else if (!strcmp(step, "others")) {
		load_others(argv + 2);
	} else if (!strcmp(step, "load")) {
		write_file(WATCH_FILE, format("fail %s", argument));
		step_load();
	} else if (!strcmp(step, "use")) {
		step_use(!strcmp(argument, "read"));
	} else if (!strcmp(step, "idle")) {
		usleep(1000 * number(argument));
	} else if (!strcmp(step, "unload")) {
		step_unload();
	} else if (!strcmp(step, "blink")) {
		step_blink();
	} else if (!strcmp(step, "survey")) {
		step_survey(number(argument));
	} else if (!strcmp(step, "release")) {
		step_release();
	} else if (!strcmp(step, "hold")) {
		step_hold();
	} else if (!strcmp(step, "stress")) {
		step_stress();
	} else if (!strcmp(step, "shutdown")) {
		step_shutdown();
	} else {
		errno = EINVAL;
		die(step);
	}
	return 0;
}
