/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The lifecycle program is the guest's half of `modlab check`. Each run takes one step, such as
 * loading the module, and prints facts: lines of tab-separated fields, which
 * scripts/tools/check/facts.h lists. A run is short, so the program does not free its memory.
 */
#ifndef MODLAB_LIFECYCLE_H
#define MODLAB_LIFECYCLE_H

#include <err.h>
#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "paths.h"

/* The host passes these settings in the environment of every step. */
struct step_settings {
	const char *name; /* the name of the module under test */
	const char *file;
	const char *params;
	bool has_script;
	int timeout_ms; /* negative if there is no limit */
	int slowdown; /* on a busy host, the program's own time limits are multiplied by this */
	int pace; /* how long work takes, in percent: 100 on an idle host, more on a busy one */
};

extern struct step_settings settings;

/* system.c: small helpers. */

[[gnu::format(printf, 1, 2)]] char *xasprintf(const char *format, ...);
char *read_file(const char *path); /* returns "" if the file cannot be read */
bool write_file(const char *path, const char *text);
glob_t glob_paths(const char *pattern);
long monotonic_ms(void);

/* Whether @usual_ms * settings.slowdown ms have passed since @start. If so, prints "overdue". */
bool is_overdue(long start, int usual_ms);

/* Sleeps until the CPU has been idle for @ms in total, which takes longer on a busy host. */
void sleep_until_idle_for(int ms);

/* Each of these makes a single system call, and returns 0 or an errno. */
int insert_module(const char *path, const char *params);
int remove_module(const char *name);

bool is_loaded(const char *name);
void show_watcher_facts(void);

/* Prints a fact of the given @kind for each frame of the kernel stack of the task @pid. */
void show_stack(const char *kind, pid_t pid);

/* Returns whether the child @pid has ended within @timeout_ms, which is negative for no limit. */
bool wait_for_child(pid_t pid, int timeout_ms);

/* btf.c: returns the type of a kernel function, as in "int(device*,char*)", or NULL if unknown. */
char *btf_function_type(const char *name);

/* setup.c: loading the watcher and the modules that the module under test needs. */

void start_watcher(void);

/* Whether @name is one of the kernel's own modules, as opposed to one that the user gave. */
bool is_in_tree_module(const char *name);

/* Loads the modules that @name needs, and makes sure that /modules/NAME.ko exists. */
void load_dependencies(const char *name);

/* drivers.c: for each driver in @facts, prints the devices on its bus. It modifies @facts. */
void show_drivers(char *facts);

/* listing.c: lists of the files in /proc, debugfs and /dev, and of the major device numbers. */

struct listing {
	char **lines; /* "KIND\tNAME", sorted */
	size_t count;
};

void listing_save(void);

/* Returns the entries that have appeared since listing_save(). */
struct listing listing_added(void);

/*
 * Returns the paths of the device nodes in @added, except watchdogs. If a character major number in
 * @added has no node, this function creates one.
 */
struct listing listing_devices(const struct listing *added);

/* steps.c: the steps that load and unload the module. */

void step_load(void);
void step_unload(void);
void step_load_and_unload(void);
void step_survey(int wait_ms);
void step_release(void);

/* use.c: the steps that open the module's files. */

void step_use(bool read_too);
void step_unload_while_open(void);
void step_stress(void);

#endif
