// SPDX-License-Identifier: GPL-2.0
/* The order of the tests is that of kmod_module_probe_insert_module(). */
#include "scripts/tools/autoload/obstacle.h"

#include <string.h>

static void add_line(struct diagnostic *diagnosis, const struct modprobe_directive *line)
{
	g_autofree char *where = autoload_directive_describe(line);

	diagnostic_add_evidence(diagnosis, "%s", where);
}

static struct diagnostic *diagnose_blacklist(const struct module_index *index,
					     const struct module_alias *alias)
{
	const struct modprobe_directive *line =
		autoload_index_directive(index, "blacklist", alias->module);
	struct diagnostic *diagnosis;

	if (!line || alias_is_name(alias))
		return NULL;
	diagnosis = diagnostic_new("blacklisted", "%s matches, but is blacklisted", alias->module);
	add_line(diagnosis, line);
	return diagnostic_set_fix(
		diagnosis,
		"Remove that line. It only stops loading by alias, so `modprobe %s` still works.",
		alias->module);
}

/* kmod ignores the install line of a module whose softdep line names something that exists. */
static bool has_soft_dependency(const struct module_index *index, const char *module)
{
	const struct modprobe_directive *line = autoload_index_directive(index, "softdep", module);
	g_auto(GStrv) words = g_strsplit_set(line ? line->arguments : "", " \t\r\v\f", -1);
	bool in_list = false;

	for (char **word = words; *word; word++) {
		g_autoptr(GPtrArray) found = NULL;

		if (g_strv_contains(ARGV("pre:", "post:"), *word)) {
			in_list = true;
		} else if (in_list && **word) {
			found = autoload_index_lookup(index, *word);
			if (found->len)
				return true;
		}
	}
	return false;
}

static const struct modprobe_directive *find_install_line(const struct module_index *index,
							  const char *module)
{
	const struct modprobe_directive *line = autoload_index_directive(index, "install", module);

	return line && !has_soft_dependency(index, module) ? line : NULL;
}

/* modlab never runs @command. It only recognises `modprobe --ignore-install` and `insmod`. */
static bool command_loads(const char *command, const char *module)
{
	g_autofree char *name = g_regex_escape_string(module, -1);
	g_autofree char *pattern = g_strdup_printf(
		"\\b(modprobe\\b(?=[^;&|]*\\s(__ignore_install|_[a-z]*i[a-z]*)\\s)|insmod\\b)"
		"[^;&|]*[\\s/](%s|\\$\\{?MODPROBE_MODULE)\\b",
		name);
	g_autofree char *text = g_strdelimit(g_strconcat(command, " ", NULL), "-", '_');

	return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static struct diagnostic *report_install_line(const struct modprobe_directive *line,
					      const char *module, const char *dependent)
{
	struct diagnostic *diagnosis =
		diagnostic_new("install-line", "modprobe runs a command instead of loading %s",
			       module);

	add_line(diagnosis, line);
	if (dependent)
		diagnostic_add_evidence(diagnosis, "%s depends on %s", dependent, module);
	return diagnostic_set_fix(
		diagnosis,
		"Remove that line, or end its command with `modprobe --ignore-install %s`.",
		module);
}

struct diagnostic *autoload_diagnose_install_line(const struct module_index *index,
						  const char *module)
{
	const struct modprobe_directive *line = find_install_line(index, module);

	return line ? report_install_line(line, module, NULL) : NULL;
}

/* Looks only at the module @name. @dependent is the module that needs it, or NULL. */
static struct diagnostic *diagnose_insertion(const struct module_index *index, const char *name,
					     const char *dependent)
{
	const struct indexed_module *module = g_hash_table_lookup(index->modules, name);
	const struct modprobe_directive *line = find_install_line(index, name);
	struct diagnostic *diagnosis;

	if (line && (!module || !command_loads(line->arguments, name)))
		return report_install_line(line, name, dependent);
	if (!module || g_file_test(module->path, G_FILE_TEST_EXISTS))
		return NULL;
	diagnosis =
		diagnostic_new("stale-index", "modules.dep lists %s, but its file is gone", name);
	diagnostic_add_evidence(diagnosis, "%s", module->path);
	return diagnostic_set_fix(diagnosis, "Install the module again, or run depmod.");
}

static struct diagnostic *diagnose_absence(const struct module_index *index,
					   const struct module_alias *alias)
{
	g_autoptr(GPtrArray) further = autoload_index_lookup(index, alias->module);
	g_autofree char *where = autoload_alias_describe(alias);
	struct diagnostic *diagnosis;

	if (alias->source == ALIAS_CONFIG && g_strv_contains(ARGV("off", "null"), alias->module)) {
		diagnosis = diagnostic_new("overridden", "modprobe.d turns this modalias off");
		diagnostic_set_fix(diagnosis,
				   "Remove that line, because it overrides modules.alias.");
	} else if (alias->source == ALIAS_CONFIG || alias->source == ALIAS_COMMAND) {
		diagnosis = diagnostic_new(
			"missing-module",
			"modprobe.d maps this modalias to %s, but no module has that name",
			alias->module);
		diagnostic_set_fix(
			diagnosis, "%s",
			further->len && alias->source == ALIAS_CONFIG ?
				"Name the module itself: modprobe does not follow an alias to another alias." :
				"Correct that line, or install the module and run depmod.");
	} else {
		diagnosis = diagnostic_new("stale-index",
					   "%s matches, but modules.dep does not list it",
					   alias->module);
		diagnostic_set_fix(diagnosis, "Run depmod.");
	}
	diagnostic_add_evidence(diagnosis, "%s", where);
	return diagnosis;
}

struct diagnostic *autoload_diagnose_obstacle(const struct module_index *index,
					      const struct module_alias *alias)
{
	const struct indexed_module *module = g_hash_table_lookup(index->modules, alias->module);
	struct diagnostic *diagnosis;

	if (autoload_index_is_builtin(index, alias))
		return NULL;
	diagnosis = diagnose_blacklist(index, alias);
	for (size_t i = 0; !diagnosis && module && module->needs[i]; i++)
		diagnosis = diagnose_insertion(index, module->needs[i], alias->module);
	diagnosis = diagnosis ?: diagnose_insertion(index, alias->module, NULL);
	return diagnosis || module ? diagnosis : diagnose_absence(index, alias);
}

const struct module_alias *autoload_first_loadable(const struct module_index *index,
						   const GPtrArray *aliases)
{
	for (guint i = 0; i < aliases->len; i++) {
		struct diagnostic *obstacle = autoload_diagnose_obstacle(index, aliases->pdata[i]);

		if (!obstacle)
			return aliases->pdata[i];
		diagnostic_free(obstacle);
	}
	return NULL;
}
