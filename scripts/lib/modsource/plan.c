// SPDX-License-Identifier: GPL-2.0
/* When in doubt, the recipes matter and the build looks outside. That costs only time. */
#include "scripts/lib/modsource/plan.h"

#include <string.h>

#include "scripts/lib/base/regex.h"
#include "scripts/lib/base/text.h"

/* Commands whose answer is part of a build's key already, or makes no difference. */
#define KNOWN_QUERY "(uname +-[rm]|pwd|nproc)"
#define KNOWN_CALL "\\$+[({](shell\\s+)?" KNOWN_QUERY "\\s*[)}]|`" KNOWN_QUERY "`"

/* A word that starts with a slash, a tilde, or a variable that is not the module's folder. */
#define OUTSIDE_PATH "(?<=\\s)([/~]|\\$[({](?!(src|obj|M|PWD|CURDIR|srctree|objtree)[)}]))"

static const char *const outside_looks[] = {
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

/* These leave nothing that Kbuild would read. Some do nothing at all, as modules/tools/bin shows. */
#define IDLE_COMMAND \
	"^\\s*(#|$|make(\\[\\d+\\])?: |(echo|printf|rm|true|sudo|(ins|rm|dep)mod|modprobe)\\b[^>|;&]*$)"

/* These may build a module or change one. */
#define BUILDING_COMMAND "\\b(make|objcopy|sign-file)\\b|^\\s*(\\./\\S+\\.sh|(ba)?sh)(\\s|$)"

/* These say where Kbuild is to build or with which tools, which is for modlab to say. */
#define OVERRULED_VARIABLE "^(ARCH|CROSS_COMPILE|CC|INSTALL_\\w+)="
#define FOLDER_VARIABLE "^(?:M|SUBDIRS|KBUILD_EXTMOD)=(.*?)/*$"

enum step {
	STEP_IDLE,
	STEP_PLAIN_KBUILD, /* for this folder, and with nothing of its own */
	STEP_KBUILD,
	STEP_BUILDING_PROGRAM,
	STEP_PROGRAM,
};

bool modsource_plan_looks_outside(const char *makefiles)
{
	g_autofree char *rest = regex_replace(KNOWN_CALL, makefiles, "known");

	for (size_t i = 0; i < G_N_ELEMENTS(outside_looks); i++)
		if (regex_matches(outside_looks[i], rest))
			return true;
	return false;
}

/* @words are those of a single command that runs make. */
static enum step judge_make(char **words, const char *dir)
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
		return STEP_BUILDING_PROGRAM;
	for (char **word = words; *word; word++)
		if (regex_matches("^(clean|help|(modules_)?install)$", *word) &&
		    !g_strv_contains((const char *const *)words, "modules"))
			return STEP_IDLE;
	return is_plain && g_str_equal(folder, dir) ? STEP_PLAIN_KBUILD : STEP_KBUILD;
}

static enum step judge_line(const char *line, const char *dir)
{
	g_autofree char *placed = regex_replace("`pwd`|\\$\\(pwd\\)|\\$\\{?PWD\\b\\}?", line, dir);
	g_autofree char *known = regex_replace(KNOWN_CALL, placed, "known");
	g_auto(GStrv) words = NULL;

	if (regex_matches(IDLE_COMMAND, known))
		return STEP_IDLE;
	if (regex_matches("^\\s*(\\w+=\\S*\\s+)*make\\s[^;&|<>`$]*$", known) &&
	    g_shell_parse_argv(known, NULL, &words, NULL))
		return judge_make(words, dir);
	return regex_matches(BUILDING_COMMAND, known) ? STEP_BUILDING_PROGRAM : STEP_PROGRAM;
}

struct module_recipes modsource_plan_recipes(const char *dry_run, const char *dir)
{
	g_autoptr(GString) text = g_string_new(dry_run);
	struct module_recipes recipes = {};
	g_auto(GStrv) lines = NULL;
	bool is_special = false;

	g_string_replace(text, "\\\n", " ", 0);
	g_string_replace(text, strchr(MODULE_PLAN_DRY_MAKE, '=') + 1, "make", 0);
	lines = g_strsplit(text->str, "\n", -1);
	for (char **line = lines; *line; line++) {
		enum step step = judge_line(*line, dir);

		is_special |= step > STEP_PLAIN_KBUILD;
		recipes.run_programs |= step > STEP_KBUILD;
		if (step == STEP_IDLE || step == STEP_PROGRAM)
			continue;
		recipes.builds = true;
		recipes.matter = is_special;
	}
	return recipes;
}
