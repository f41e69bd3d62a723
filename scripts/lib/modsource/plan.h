/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a module's makefiles to decide how to build it, and whether to cache the result. */
#ifndef MODLAB_MODSOURCE_PLAN_H
#define MODLAB_MODSOURCE_PLAN_H

#include "scripts/lib/base/error.h"

/* Even a dry run executes the lines that have $(MAKE). This variable makes them exit at once. */
#define MODULE_PLAN_DRY_MAKE "MAKE=exit 0; make"

/* What the recipes of one make goal do. */
struct module_recipes {
	bool builds; /* a recipe may build a module */
	bool are_needed; /* up to the last such recipe, they do more than call Kbuild plainly */
	bool run_programs; /* a recipe runs a program other than Kbuild */
};

/* @dry_run is what `make --dry-run --always-make` prints in the folder @dir. */
struct module_recipes modsource_plan_recipes(const char *dry_run, const char *dir);

/*
 * Whether a build with the text @makefiles may depend on something outside the source, other than
 * the variables that they mention. $(shell date) is an example.
 */
bool modsource_plan_looks_outside(const char *makefiles);

#endif
