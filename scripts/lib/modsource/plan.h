/* SPDX-License-Identifier: GPL-2.0 */
/* Judging from a module's makefiles how to build it, and whether the result can be reused. */
#ifndef MODLAB_MODSOURCE_PLAN_H
#define MODLAB_MODSOURCE_PLAN_H

#include "scripts/lib/base/error.h"

/* With this variable, a dry run prints the lines that have $(MAKE) and does not run them. */
#define MODULE_PLAN_DRY_MAKE "MAKE=exit 0; make"

/* What the recipes for one goal do. */
struct module_recipes {
	bool builds; /* one of them may build a module */
	bool matter; /* up to there, they do more than hand the folder to Kbuild */
	bool run_programs; /* any of them runs more than Kbuild */
};

/* @dry_run is what `make --dry-run --always-make` prints in the folder @dir. */
struct module_recipes modsource_plan_recipes(const char *dry_run, const char *dir);

/*
 * Whether reading @makefiles, or Kbuild's use of them, may depend on more than the source and the
 * variables that they mention.
 */
bool modsource_plan_looks_outside(const char *makefiles);

#endif
