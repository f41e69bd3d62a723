// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the config options that a kernel needs in order to export a symbol. The result is only
 * advice, so this understands the common forms of #ifdef and of Kbuild's lists, and ignores the
 * rest.
 */
#include "scripts/tools/explain/origin.h"

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/key.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/base/progress.h"
#include "scripts/tools/explain/lookup.h"

#define SOURCES_KEPT 8

/* How deeply Kbuild's composite objects are followed. */
#define NESTING_LIMIT 4

struct source_exports {
	const char *source_dir;
	struct cache_entry *entry;
	GMappedFile *table; /* maps a symbol to its file and line */
	GHashTable *texts; /* the files read so far, by relative path */
};

/* grep gives "./FILE:LINE:EXPORT_SYMBOL_GPL(NAME". */
static void add_export(const char *line, void *rows)
{
	g_auto(GStrv) parts = g_strsplit_set(line, ":(", 4);

	if (g_strv_length(parts) == 4 && g_str_has_prefix(parts[0], "./"))
		explain_lookup_add(rows, parts[3], ARGV(parts[0] + 2, parts[1]));
}

static bool fill(const char *dir, void *source_dir, GError **error)
{
	g_autoptr(GTree) rows = explain_lookup_rows_new();
	g_auto(process_result) result = {};
	const struct process grep = {
		.argv = ARGV("grep", "-RsnoE", "--include=*.c", "--exclude-dir=arch",
			     "--exclude-dir=tools", "--exclude-dir=build", "--exclude-dir=.git",
			     "^EXPORT_SYMBOL[A-Z_]*\\(\\w+", "."),
		.cwd = source_dir,
		.env = ARGV("LC_ALL=C"),
		.on_line = add_export,
		.data = rows,
	};

	progress_note("Searching the kernel's source for its exports, once");
	cache_keep_newest("explain-source", SOURCES_KEPT);
	if (!process_run(&grep, &result, error))
		return false;
	return explain_lookup_write(rows, dir, "exports", error);
}

struct source_exports *explain_source_exports_open(const char *source_dir)
{
	g_autofree char *makefile = g_build_filename(source_dir, "Makefile", NULL);
	struct source_exports *exports = g_new0(struct source_exports, 1);
	g_autoptr(GChecksum) key = key_new();
	g_autofree char *name = NULL;

	key_add_stat(key, makefile);
	name = key_finish(key);
	exports->source_dir = source_dir;
	exports->texts =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_strfreev);
	exports->entry = cache_get("explain-source", name, fill, (char *)source_dir, NULL);
	if (exports->entry)
		exports->table = explain_lookup_open(exports->entry->path, "exports", NULL);
	if (!exports->table)
		g_clear_pointer(&exports, explain_source_exports_close);
	return exports;
}

void explain_source_exports_close(struct source_exports *exports)
{
	if (!exports)
		return;
	g_clear_pointer(&exports->table, g_mapped_file_unref);
	g_clear_pointer(&exports->entry, cache_release);
	g_hash_table_unref(exports->texts);
	g_free(exports);
}

/*
 * Returns a file's lines. It keeps only a C file's directives, and joins continued Makefile lines.
 */
static char **read_lines(struct source_exports *exports, const char *relative)
{
	char **lines = g_hash_table_lookup(exports->texts, relative);
	g_autofree char *path = g_build_filename(exports->source_dir, relative, NULL);
	bool is_c = g_str_has_suffix(relative, ".c");
	g_autofree char *text = NULL;

	if (lines)
		return lines;
	text = fs_read_text(path, NULL) ?: g_strdup("");
	for (char *join = text; !is_c && (join = strstr(join, "\\\n"));)
		memset(join, ' ', 2);
	lines = g_strsplit_set(text, "\n", -1);
	for (char **line = lines; is_c && *line; line++) {
		if (**line != '#') {
			g_free(*line);
			*line = g_strdup("");
		}
	}
	g_hash_table_insert(exports->texts, g_strdup(relative), lines);
	return lines;
}

/* Returns the first option in @condition, unless the kernel has it or @options already lists it. */
static char *unmet_option(const struct explain_target *target, const char *condition,
			  const GString *options)
{
	const char *start = strstr(condition, "CONFIG_") ?: "";
	g_autofree char *option =
		g_strndup(start, strspn(start, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"));
	g_auto(GStrv) noted = g_strsplit(options->str, ", ", -1);

	if (!*option || target_config(target, option + strlen("CONFIG_")) ||
	    g_strv_contains(ARGV_OF(noted), option))
		return NULL;
	return g_steal_pointer(&option);
}

static void note_option(const struct explain_target *target, const char *condition,
			GString *options)
{
	g_autofree char *option = unmet_option(target, condition, options);

	if (option)
		g_string_append_printf(options, "%s%s", options->len ? ", " : "", option);
}

static void note_ifdefs(char **lines, unsigned int line_number, const struct explain_target *target,
			GString *options)
{
	unsigned int closed = 0;
	bool inverted = false;

	for (unsigned int i = MIN(line_number, g_strv_length(lines)); i-- > 0;) {
		if (g_str_has_prefix(lines[i], "#endif")) {
			closed++;
		} else if (g_str_has_prefix(lines[i], "#el") && !closed) {
			inverted = true;
		} else if (g_str_has_prefix(lines[i], "#if") && closed) {
			closed--;
		} else if (g_str_has_prefix(lines[i], "#if")) {
			if (!inverted && !g_str_has_prefix(lines[i], "#ifndef") &&
			    !strchr(lines[i], '!'))
				note_option(target, lines[i], options);
			inverted = false;
		}
	}
}

static bool lists_item(const char *line, const char *item)
{
	const char *at = g_ascii_islower(*line) ? strchr(line, '=') : NULL;

	while (at && (at = strstr(at + 1, item)))
		if (strchr("= \t", at[-1]) && strchr(" \t", at[strlen(item)]))
			return true;
	return false;
}

/* Returns the Makefile variable that lists @item, or NULL. It prefers one whose option is set. */
static char *find_list(struct source_exports *exports, const struct explain_target *target,
		       const char *dir, const char *item, const GString *options)
{
	g_autofree char *kbuild = g_build_filename(dir, "Kbuild", NULL);
	g_autofree char *makefile = g_build_filename(dir, "Makefile", NULL);
	char **lines = read_lines(exports, *read_lines(exports, kbuild) ? kbuild : makefile);
	g_autofree char *first = NULL;

	for (; *lines; lines++) {
		g_autofree char *list = NULL, *unmet = NULL;

		if (!lists_item(*lines, item))
			continue;
		list = g_strndup(*lines, strcspn(*lines, " \t+:="));
		unmet = unmet_option(target, list, options);
		if (!unmet)
			return g_steal_pointer(&list);
		if (!first)
			first = g_steal_pointer(&list);
	}
	return g_steal_pointer(&first);
}

/* Follows "part.o" up through "whole-$(CONFIG_X)" to "obj-$(CONFIG_Y)". */
static void note_lists(struct source_exports *exports, const struct explain_target *target,
		       const char *dir, const char *first, GString *options)
{
	g_autofree char *item = g_strdup(first);

	for (int i = 0; i < NESTING_LIMIT; i++) {
		g_autofree char *list = find_list(exports, target, dir, item, options);
		const char *dash = list ? strstr(list, "-$") ?: strrchr(list, '-') : NULL;

		if (!dash)
			return;
		note_option(target, dash, options);
		if (g_str_has_prefix(list, "obj-"))
			return;
		g_free(item);
		item = g_strdup_printf("%.*s.o", (int)(dash - list), list);
	}
}

const char *explain_source_exports_find(struct source_exports *exports,
					const struct explain_target *target, const char *symbol,
					GString *options)
{
	const char *file = explain_lookup_find(exports->table, symbol);
	g_autofree char *path = NULL;
	char *slash;

	if (!file)
		return NULL;
	note_ifdefs(read_lines(exports, file),
		    g_ascii_strtoull(explain_lookup_field(file, 1), NULL, 10), target, options);
	path = g_strdup(file);
	path[strlen(path) - 1] = 'o';
	for (const char *suffix = ""; (slash = strrchr(path, '/')); suffix = "/") {
		g_autofree char *item = g_strconcat(slash + 1, suffix, NULL);

		*slash = '\0';
		note_lists(exports, target, path, item, options);
	}
	return file;
}
