/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The guest's half of `modlab check`: each run takes one step in a module's life and prints facts,
 * as lines of tab-separated fields that scripts/tools/check/facts.h describes.
 */
#ifndef MODLAB_LIFECYCLE_H
#define MODLAB_LIFECYCLE_H

#include <glob.h>
#include <stddef.h>
#include <sys/types.h>

#include "paths.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF(n) __attribute__((format(printf, n, (n) + 1)))

/* From the environment, which is the same for each step. */
struct subject {
	const char *name;
	const char *file;
	const char *params;
	bool has_script;
	int timeout_ms; /* negative for none */
	int slowdown; /* the host is busy, so other limits are this many times as long too */
	int pace; /* work takes this many percent of the time that it would on an idle host */
};

extern struct subject subject;

/* system.c */

_Noreturn void die(const char *what);

/* Short-lived programs need not free these. */
char *format(const char *template, ...) PRINTF(1);
char *read_file(const char *path); /* "" if it cannot be read */

const char *base_name(const char *path);
glob_t find(const char *pattern);

bool write_file(const char *path, const char *text);
long now_ms(void);

/* Whether a wait since @start has outlasted @usual_ms. If so, the host is told. */
bool is_overdue(long start, int usual_ms);

/* Sleeps until the processor has been idle for @ms, however slowly a busy host lets it work. */
void rest(int ms);

/* These return 0 or an errno, from a single system call. */
int insert_module(const char *path, const char *params);
int remove_module(const char *name);

bool is_loaded(const char *name);

/* Prints a fact "@kind, @pid, its name, frame" for each frame of its stack in the kernel. */
void show_stack(const char *kind, pid_t pid);

/* Waits for the child @pid to end, for at most @timeout_ms unless that is negative. */
bool reap(pid_t pid, int timeout_ms);

/* setup.c */

void start_watcher(void);
bool is_kernels_own(const char *name);

/* Also makes sure that the module itself is at /modules/NAME.ko. */
void load_dependencies(const char *name);

/* drivers.c */

/* Prints what is on the buses of the drivers in the watcher's @notes, which it takes apart. */
void show_drivers(char *notes);

/* listing.c */

struct listing {
	char **lines; /* "KIND\tNAME", sorted */
	size_t count;
};

void listing_save(void);

/* What has appeared since listing_save(). */
struct listing listing_news(void);

/* The paths of the device nodes among @news; one is made for a new major that has none. */
struct listing listing_devices(const struct listing *news);

/* steps.c */

void step_load(void);
void step_unload(void);
void step_blink(void);
void step_survey(int wait_ms);
void step_release(void);
void step_shutdown(void);

/* use.c */

void step_use(bool read_too);
void step_hold(void);
void step_stress(void);

#endif
