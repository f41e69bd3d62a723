// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/expand/flags.h"

#include <string.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/progress.h"
#include "scripts/lib/base/regex.h"
#include "scripts/lib/base/text.h"
#include "scripts/lib/modbuild/module.h"
#include "scripts/lib/modsource/source.h"

/* A file's Kbuild file is looked for in this many folders, from the file's own folder upwards. */
static constexpr int MAX_NESTING = 3;

/* Options for output files, debug information and LTO are dropped. LTO objects have no sections. */
#define UNWANTED \
	"^(-ffile-prefix-map=|-Wp,-MMD,|-g$|-gdwarf|-gsplit|-flto|-fsplit-lto-unit$|-DKBUILD_MODFILE=)"

const char *const expand_form_names[] = { [FORM_MODULE] = "obj-m", [FORM_BUILTIN] = "obj-y" };

/* The files of modules/flags, one for each form. */
static const char *const probe_stems[FORM_COUNT] = { "flags_module", "flags_builtin" };

/* Adds @option. If it has the placeholder for the source's folder, that is replaced with @dir. */
static void add_option(struct args *options, const char *option, const char *dir)
{
	const char *placeholder = strstr(option, MODULE_SOURCE_DIR);

	if (placeholder)
		args_add_printf(options, "%.*s%s%s", (int)strcspn(option, "/"), option, dir,
				placeholder + strlen(MODULE_SOURCE_DIR));
	else
		args_add(options, option);
}

/*
 * Returns the command that compiled @stem.c in @build, or an empty list. Since Linux 6.13, Kbuild
 * runs the compiler in the module's folder and not in the kernel's; then flags->dir is set to it.
 */
static struct args read_command(const struct module_build *build, const char *stem,
				struct compiler_flags *flags)
{
	g_autofree char *path = g_strdup_printf("%s/.%s.o.cmd", build->entry->path, stem);
	g_autoptr(GRegex) unwanted = regex_new(UNWANTED);
	g_autofree char *text = fs_read_text(path, NULL);
	/* The file starts with "savedcmd_OBJECT := COMPILER OPTION... -c -o OBJECT SOURCE". */
	g_autofree char *command = text ? text_capture(" := (.*?) -c -o ", text) : NULL;
	g_auto(GStrv) words = NULL;
	struct args options = {};

	if (!command || !g_shell_parse_argv(command, NULL, &words, NULL))
		return options;
	if (!strstr(text, " -c -o /")) {
		g_free(flags->dir);
		flags->dir = g_strdup(build->source_dir);
	}
	for (char **word = words; *word; word++)
		if (!g_regex_match(unwanted, *word, 0, NULL))
			add_option(&options, *word, build->source_dir);
	return options;
}

/* Finds the flags of a module that has one file, @name.c, and that sets no flags of its own. */
static bool find_plain(const struct kernel *kernel, const char *name, struct compiler_flags *flags,
		       GError **error)
{
	g_autofree char *dir = fs_data_path("modules/flags");
	g_autoptr(built_modules) probe = modbuild_module(kernel, dir, NULL, error);

	if (!probe)
		return fail_as(error, STATUS_UNTESTABLE);
	for (int form = 0; form < FORM_COUNT; form++) {
		g_auto(args) options = read_command(probe, probe_stems[form], flags);

		if (!options.count)
			return fail(error, STATUS_UNTESTABLE,
				    "the build system of %s recorded no compiler command for %s",
				    kernel->name, expand_form_names[form]);
		for (size_t i = 0; i < options.count; i++) {
			g_autoptr(GString) option = g_string_new(options.words[i]);

			g_string_replace(option, probe_stems[form], name, 0);
			args_add(&flags->forms[form], option->str);
		}
	}
	return true;
}

static bool may_build(const char *dir, const char *stem)
{
	for (const char *const *name = ARGV("Kbuild", "Makefile"); *name; name++) {
		g_autofree char *path = g_build_filename(dir, *name, NULL);
		g_autofree char *text = fs_read_text(path, NULL);

		/* A kernel's own makefiles have no obj-m, and the plain flags suit their files. */
		if (text && strstr(text, "obj-m") &&
		    (strstr(text, stem) || strstr(text, "wildcard")))
			return true;
	}
	return false;
}

static char *find_module_folder(const struct macro_use *subject)
{
	g_autofree char *dir = g_canonicalize_filename(subject->path, NULL);

	for (int i = 0; i < MAX_NESTING; i++) {
		g_autofree char *below = dir;

		dir = g_path_get_dirname(below);
		if (may_build(dir, subject->stem))
			return g_steal_pointer(&dir);
	}
	return NULL;
}

/* Returns the command from the Kbuild file of @subject's module; an empty list if there is none. */
static struct args find_own(const struct kernel *kernel, const struct macro_use *subject,
			    struct compiler_flags *flags)
{
	g_autofree char *dir = subject->path ? find_module_folder(subject) : NULL;
	g_autoptr(built_modules) build = dir ? modbuild_module(kernel, dir, NULL, NULL) : NULL;

	if (dir && !build)
		progress_note("%s does not build, so the flags that it sets are left out", dir);
	return build ? read_command(build, subject->stem, flags) : (struct args){};
}

/* Takes @own for obj-m. obj-y gets @own plus the differences between the plain forms. */
static void adopt(struct compiler_flags *flags, struct args own)
{
	g_auto(args) module = flags->forms[FORM_MODULE];
	g_auto(args) builtin = flags->forms[FORM_BUILTIN];

	flags->forms[FORM_MODULE] = own;
	flags->forms[FORM_BUILTIN] = (struct args){};
	for (const char **word = own.words; *word; word++)
		if (!g_strv_contains(module.words, *word) || g_strv_contains(builtin.words, *word))
			args_add(&flags->forms[FORM_BUILTIN], *word);
	for (const char **word = builtin.words; *word; word++)
		if (!g_strv_contains(module.words, *word))
			args_add(&flags->forms[FORM_BUILTIN], *word);
}

bool expand_flags_find(const struct kernel *kernel, const struct macro_use *subject,
		       struct compiler_flags *flags, GError **error)
{
	g_autofree char *name = g_strdup(subject->stem);
	g_autofree char *headers = fs_data_path("modules/include");
	g_autofree char *file = g_canonicalize_filename(subject->path ?: ".", NULL);
	g_autofree char *dir = g_path_get_dirname(file);
	struct args own;

	g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
	flags->dir = g_strdup(kernel->build_dir);
	if (!find_plain(kernel, name, flags, error))
		return false;
	own = find_own(kernel, subject, flags);
	if (own.count)
		adopt(flags, own);

	/* KBUILD_MODFILE is a file's path in the kernel's tree. This file has none. */
	args_add_printf(&flags->forms[FORM_BUILTIN], "-DKBUILD_MODFILE=\"%s\"", name);
	for (int form = 0; subject->path && form < FORM_COUNT; form++)
		args_add(&flags->forms[form], "-I", dir, "-iquote", dir, "-idirafter", headers);
	return true;
}

void expand_flags_clear(struct compiler_flags *flags)
{
	for (int form = 0; form < FORM_COUNT; form++)
		args_clear(&flags->forms[form]);
	g_clear_pointer(&flags->dir, g_free);
}
