// SPDX-License-Identifier: GPL-2.0
#include <sys/reboot.h>

#include "lifecycle.h"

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
		insert_module(xasprintf("/modules/%s.ko", *names), "");
	}
}

int main(int argc, char **argv)
{
	const char *step = argc > 1 ? argv[1] : "";
	const char *argument = argc > 2 ? argv[2] : "0";

	setlinebuf(stdout);
	settings.name = setting("MODULE");
	settings.file = setting("MODULE_FILE");
	settings.params = setting("MODULE_PARAMS");
	settings.has_script = !access(SCRIPT_FILE, F_OK);
	settings.timeout_ms = 1000 * number(setting("MODULE_TIMEOUT")) ?: -1;
	settings.slowdown = number(setting("MODULE_SLOWDOWN")) ?: 1;
	settings.pace = number(setting("MODULE_PACE")) ?: 100;

	if (!strcmp(step, "start")) {
		start_watcher();
	} else if (!strcmp(step, "prepare")) {
		load_dependencies(settings.name);
		listing_save();
		write_file(WATCH_FILE, xasprintf("watch %s", settings.name));
		show_watcher_facts();
	} else if (!strcmp(step, "load-others")) {
		load_others(argv + 2);
	} else if (!strcmp(step, "load")) {
		write_file(WATCH_FILE, xasprintf("fail %s", argument));
		step_load();
	} else if (!strcmp(step, "use")) {
		step_use(!strcmp(argument, "read"));
	} else if (!strcmp(step, "idle")) {
		usleep(1000 * number(argument));
	} else if (!strcmp(step, "unload")) {
		step_unload();
	} else if (!strcmp(step, "load-and-unload")) {
		step_load_and_unload();
	} else if (!strcmp(step, "survey")) {
		step_survey(number(argument));
	} else if (!strcmp(step, "release")) {
		step_release();
	} else if (!strcmp(step, "unload-while-open")) {
		step_unload_while_open();
	} else if (!strcmp(step, "stress")) {
		step_stress();
	} else if (!strcmp(step, "shutdown")) {
		reboot(RB_AUTOBOOT);
		err(EXIT_FAILURE, "reboot");
	} else {
		errx(EXIT_FAILURE, "there is no step '%s'", step);
	}
	return 0;
}
