// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/expand/flags.h"

#include <string.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/base/progress.h"
#include "scripts/lib/modbuild/module.h"
#include "scripts/lib/modsource/source.h"

/* How many folders above a file its module's Kbuild file is looked for. */
#define MAX_NESTING 3

/* Outputs, debug information, and LTO, whose objects are bitcode and so have no sections yet. */
#define UNWANTED \
	"^(-ffile-prefix-map=|-Wp,-MMD,|-g$|-gdwarf|-gsplit|-flto|-fsplit-lto-unit$|-DKBUILD_MODFILE=)"

static const char *const probe_stems[FORM_COUNT] = { "flags_module", "flags_builtin" };

static char *replaced(const char *text, const char *from, const char *to)
{
	GString *result = g_string_new(text);

	g_string_replace(result, from, to, 0);
	return g_string_free(result, FALSE);
}

/* Turns a path into the copy that was built back into one into @dir, the original. */
static char *from_copy(const char *option, const char *dir)
{
	const char *copy = strstr(option, "/" MODULE_SOURCE_DIR);

	if (!copy)
		return g_strdup(option);
	return g_strdup_printf("%.*s%s%s", (int)strcspn(option, "/"), option, dir,
			       copy + strlen("/" MODULE_SOURCE_DIR));
}

/*
 * The options that @build compiled @stem.c with, or NULL. Since Linux 6.13, Kbuild runs the compiler
 * in the module's folder and not in the kernel's; @flags is then told so.
 */
static GPtrArray *read_command(const struct module_build *build, const char *stem,
			       struct flags *flags)
{
	g_autofree char *path = g_strdup_printf("%s/.%s.o.cmd", build->entry->path, stem);
	g_autoptr(GRegex) unwanted = g_regex_new(UNWANTED, G_REGEX_RAW, 0, NULL);
	g_autofree char *text = NULL;
	g_auto(GStrv) words = NULL;
	GPtrArray *options;
	char *command, *end;

	/* "savedcmd_OBJECT := COMPILER OPTION... -c -o OBJECT SOURCE" */
	if (!g_file_get_contents(path, &text, NULL, NULL))
		return NULL;
	command = strstr(text, " := ");
	end = command ? strstr(command, " -c -o ") : NULL;
	if (!end)
		return NULL;
	*end = '\0';
	if (!g_shell_parse_argv(command + strlen(" := "), NULL, &words, NULL))
		return NULL;

	if (!g_path_is_absolute(end + strlen(" -c -o "))) {
		g_free(flags->dir);
		flags->dir = g_strdup(build->source_dir);
	}
	options = g_ptr_array_new_with_free_func(g_free);
	for (char **word = words; *word; word++)
		if (!g_regex_match(unwanted, *word, 0, NULL))
			g_ptr_array_add(options, from_copy(*word, build->source_dir));
	return options;
}

/* The flags of a module that has one file, @name.c, and sets none of its own. */
static bool find_plain(const struct kernel *kernel, const char *name, struct flags *flags,
		       GError **error)
{
	g_autofree char *dir = fs_data_path("modules/flags");
	g_autoptr(built_modules) probe = modbuild_module(kernel, dir, NULL, error);

	if (!probe)
		return fail_as(error, STATUS_UNTESTABLE);
	for (int form = 0; form < FORM_COUNT; form++) {
		GPtrArray *options = read_command(probe, probe_stems[form], flags);

		if (!options)
			return fail(error, STATUS_UNTESTABLE,
				    "the build system of %s recorded no compiler command for %s",
				    kernel->name, expand_form_names[form]);
		for (guint i = 0; i < options->len; i++) {
			g_autofree char *option = options->pdata[i];

			options->pdata[i] = replaced(option, probe_stems[form], name);
		}
		flags->forms[form] = options;
	}
	return true;
}

static bool may_build(const char *dir, const char *stem)
{
	for (const char *const *name = ARGV("Kbuild", "Makefile"); *name; name++) {
		g_autofree char *path = g_build_filename(dir, *name, NULL);
		g_autofree char *text = NULL;

		/* In a kernel's tree all is obj-$(CONFIG_...), and a plain build suits it. */
		if (g_file_get_contents(path, &text, NULL, NULL) && strstr(text, "obj-m") &&
		    (strstr(text, stem) || strstr(text, "wildcard")))
			return true;
	}
	return false;
}

static char *find_module_folder(const struct subject *subject)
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

/* What the module's own Kbuild file makes of the subject; NULL if there is none to ask. */
static GPtrArray *find_own(const struct kernel *kernel, const struct subject *subject,
			   struct flags *flags)
{
	g_autofree char *dir = subject->path ? find_module_folder(subject) : NULL;
	g_autoptr(built_modules) build = dir ? modbuild_module(kernel, dir, NULL, NULL) : NULL;

	if (dir && !build)
		progress_note("%s does not build, so the flags that it sets are left out", dir);
	return build ? read_command(build, subject->stem, flags) : NULL;
}

static bool contains(GPtrArray *options, const char *option)
{
	return g_ptr_array_find_with_equal_func(options, option, g_str_equal, NULL);
}

/* Takes @own for obj-m, and for obj-y changes it as the plain flags change between the forms. */
static void adopt(struct flags *flags, GPtrArray *own)
{
	GPtrArray *module = flags->forms[FORM_MODULE], *builtin = flags->forms[FORM_BUILTIN];
	GPtrArray *own_builtin = g_ptr_array_new_with_free_func(g_free);

	for (guint i = 0; i < own->len; i++)
		if (!contains(module, own->pdata[i]) || contains(builtin, own->pdata[i]))
			g_ptr_array_add(own_builtin, g_strdup(own->pdata[i]));
	for (guint i = 0; i < builtin->len; i++)
		if (!contains(module, builtin->pdata[i]))
			g_ptr_array_add(own_builtin, g_strdup(builtin->pdata[i]));
	g_ptr_array_unref(module);
	g_ptr_array_unref(builtin);
	flags->forms[FORM_MODULE] = own;
	flags->forms[FORM_BUILTIN] = own_builtin;
}

bool expand_flags_find(const struct kernel *kernel, const struct subject *subject,
		       struct flags *flags, GError **error)
{
	g_autofree char *name = g_strdup(subject->stem);
	g_autofree char *headers = fs_data_path("modules/include");
	g_autofree char *file = g_canonicalize_filename(subject->path ?: ".", NULL);
	g_autofree char *dir = g_path_get_dirname(file);
	GPtrArray *own;

	g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
	flags->dir = g_strdup(kernel->build_dir);
	if (!find_plain(kernel, name, flags, error))
		return false;
	own = find_own(kernel, subject, flags);
	if (own)
		adopt(flags, own);

	/* This would be the file's place in the kernel's tree, where it has none. */
	g_ptr_array_add(flags->forms[FORM_BUILTIN],
			g_strdup_printf("-DKBUILD_MODFILE=\"%s\"", name));
	for (int form = 0; subject->path && form < FORM_COUNT; form++) {
		g_ptr_array_add(flags->forms[form], g_strconcat("-I", dir, NULL));
		g_ptr_array_add(flags->forms[form], g_strconcat("-iquote", dir, NULL));
		g_ptr_array_add(flags->forms[form], g_strconcat("-idirafter", headers, NULL));
	}
	return true;
}

void expand_flags_clear(struct flags *flags)
{
	for (int form = 0; form < FORM_COUNT; form++)
		g_clear_pointer(&flags->forms[form], g_ptr_array_unref);
	g_clear_pointer(&flags->dir, g_free);
}
