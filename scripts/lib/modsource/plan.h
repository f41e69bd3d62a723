/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a module's makefiles to decide how to build it, and whether to cache the result. */
#ifndef MODLAB_MODSOURCE_PLAN_H
#define MODLAB_MODSOURCE_PLAN_H

#include "scripts/lib/base/error.h"

/* Even a dry run executes the lines that have $(MAKE). This variable makes them exit at once. */
#define MODULE_PLAN_DRY_MAKE "MAKE=exit 0; make"

/* What the recipes of one make goal do. */
struct module_recipes {
	bool builds; /* a recipe might build a module */
	/*
	 * A plain call of Kbuild cannot replace the recipes: the last recipe that builds, or an
	 * earlier one, runs another program, or gives Kbuild more arguments or another folder.
	 */
	bool are_needed;
	bool run_programs; /* a recipe runs a program other than Kbuild */
};

/* @dry_run is what `make --dry-run --always-make` prints in the folder @dir. */
struct module_recipes modsource_plan_recipes(const char *dry_run, const char *dir);

/*
 * Whether the build might depend on something outside the source, as with $(shell date). @makefiles
 * is the text of the makefiles. Environment variables that this text names do not count.
 */
bool modsource_plan_looks_outside(const char *makefiles);

#endif
