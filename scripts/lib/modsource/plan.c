// SPDX-License-Identifier: GPL-2.0
/* In a doubtful case, the makefile's own recipes run and nothing is cached. That is only slower. */
#include "scripts/lib/modsource/plan.h"

#include <string.h>

#include "scripts/lib/base/args.h"
#include "scripts/lib/base/regex.h"
#include "scripts/lib/base/text.h"

/* The output of these commands is already in the build's cache key, or does not affect it. */
#define KNOWN_QUERY "(uname +-[rm]|pwd|nproc)"
#define KNOWN_CALL "\\$+[({](shell\\s+)?" KNOWN_QUERY "\\s*[)}]|`" KNOWN_QUERY "`"

/* A word that starts with a slash, a tilde, or a variable that is not the module's folder. */
#define OUTSIDE_PATH "(?<=\\s)([/~]|\\$[({](?!(src|obj|M|PWD|CURDIR|srctree|objtree)[)}]))"

static const char *const outside_patterns[] = {
	"\\$[({](shell|file)\\s|^\\s*\\w+\\s*!=|^[^\t\n].*(`|\\$\\$\\()",
	"\\$[({](wildcard|realpath)\\b[^)\n]*?" OUTSIDE_PATH,
	"^\\s*[s-]?include\\b.*?" OUTSIDE_PATH,
	/* A variable whose name is computed may be any of the environment's. */
	"\\$[({]\\w*\\$",
	/* Rules that Kbuild runs. */
	"^\\$[({](obj|src)[)}].*:|^\\s*(cmd_|hostprogs)|^[^\\s=]+\\.[chS]\\s*:(?!=)",
	/* In dkms.conf. */
	"^\\s*(PRE_BUILD=|(\\.|source)\\s|[A-Z_]+(\\[\\d+\\])?=.*\\$\\([a-z]+\\s)",
	"^\\s*MAKE\\[\\d+\\]=(?![\"']*make\\b)",
};

/* These commands write nothing that Kbuild reads. modules/tools/bin disables some of them. */
#define IDLE_COMMAND \
	"^\\s*(#|$|make(\\[\\d+\\])?: |(echo|printf|rm|true|sudo|(ins|rm|dep)mod|modprobe)\\b[^>|;&]*$)"

/* These commands may build a module or change one. */
#define BUILDING_COMMAND "\\b(make|objcopy|sign-file)\\b|^\\s*(\\./\\S+\\.sh|(ba)?sh)(\\s|$)"

/* These variables choose Kbuild's tools or where it installs, and modlab overrides them. */
#define OVERRULED_VARIABLE "^(ARCH|CROSS_COMPILE|CC|INSTALL_\\w+)="
#define FOLDER_VARIABLE "^(?:M|SUBDIRS|KBUILD_EXTMOD)=(.*?)/*$"

enum recipe_kind {
	RECIPE_IDLE,
	RECIPE_PLAIN_KBUILD, /* calls Kbuild for the module's folder, with no further variables */
	RECIPE_KBUILD,
	RECIPE_BUILDING_PROGRAM,
	RECIPE_PROGRAM,
};

bool modsource_plan_looks_outside(const char *makefiles)
{
	g_autofree char *rest = regex_replace(KNOWN_CALL, makefiles, "known");

	for (size_t i = 0; i < G_N_ELEMENTS(outside_patterns); i++)
		if (regex_matches(outside_patterns[i], rest))
			return true;
	return false;
}

/* @words is a single command that runs make. */
static enum recipe_kind classify_make(char **words, const char *dir)
{
	g_autofree char *folder = NULL;
	bool is_plain = true;

	for (char **word = words; *word; word++) {
		bool is_argument = word > words && g_str_equal(word[-1], "-C");

		if (regex_matches(FOLDER_VARIABLE, *word)) {
			g_free(folder);
			folder = text_capture(FOLDER_VARIABLE, *word);
		} else if (!is_argument && !regex_matches("^(make|modules|-.*|\\d+)$", *word)) {
			is_plain &= regex_matches(OVERRULED_VARIABLE, *word);
		}
	}
	if (!folder)
		return RECIPE_BUILDING_PROGRAM;
	for (char **word = words; *word; word++)
		if (regex_matches("^(clean|help|(modules_)?install)$", *word) &&
		    !g_strv_contains(ARGV_OF(words), "modules"))
			return RECIPE_IDLE;
	return is_plain && g_str_equal(folder, dir) ? RECIPE_PLAIN_KBUILD : RECIPE_KBUILD;
}

static enum recipe_kind classify_line(const char *line, const char *dir)
{
	g_autofree char *placed = regex_replace("`pwd`|\\$\\(pwd\\)|\\$\\{?PWD\\b\\}?", line, dir);
	g_autofree char *known = regex_replace(KNOWN_CALL, placed, "known");
	g_auto(GStrv) words = NULL;

	if (regex_matches(IDLE_COMMAND, known))
		return RECIPE_IDLE;
	if (regex_matches("^\\s*(\\w+=\\S*\\s+)*make\\s[^;&|<>`$]*$", known) &&
	    g_shell_parse_argv(known, NULL, &words, NULL))
		return classify_make(words, dir);
	return regex_matches(BUILDING_COMMAND, known) ? RECIPE_BUILDING_PROGRAM : RECIPE_PROGRAM;
}

struct module_recipes modsource_plan_recipes(const char *dry_run, const char *dir)
{
	g_autoptr(GString) text = g_string_new(dry_run);
	struct module_recipes recipes = {};
	bool is_special = false;

	g_string_replace(text, "\\\n", " ", 0);
	g_string_replace(text, strchr(MODULE_PLAN_DRY_MAKE, '=') + 1, "make", 0);
	text_for_each_line(line, text->str) {
		enum recipe_kind kind = classify_line(line, dir);

		is_special |= kind > RECIPE_PLAIN_KBUILD;
		recipes.run_programs |= kind > RECIPE_KBUILD;
		if (kind == RECIPE_IDLE || kind == RECIPE_PROGRAM)
			continue;
		recipes.builds = true;
		recipes.are_needed = is_special;
	}
	return recipes;
}
