// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/kernel/config.h"

#include <string.h>
#include <sys/stat.h>

#include "selftests/lib/differences.h"

#define MAX_MEGABYTES 16
#define PREFIX "CONFIG_"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

GHashTable *kernel_config_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

/* Text from a web page comes with no-break spaces. */
static char *skip_blanks(char *text)
{
	text += strspn(text, " \t");
	while (g_str_has_prefix(text, NO_BREAK_SPACE)) {
		text += strlen(NO_BREAK_SPACE);
		text += strspn(text, " \t");
	}
	return text;
}

/* Skips blanks and then @word. Returns NULL if @text is NULL or does not go on with @word. */
static char *skip_word(char *text, const char *word)
{
	text = text ? skip_blanks(text) : NULL;
	return text && g_str_has_prefix(text, word) ? text + strlen(word) : NULL;
}

/* With so large a set, strspn() would be most of the time that a config takes to read. */
static size_t name_span(const char *text)
{
	size_t length = 0;

	while (g_ascii_isalnum(text[length]) || text[length] == '_')
		length++;
	return length;
}

/* How much of @text is a value: a quoted string or a single word. 0 if the quote is left open. */
static size_t value_length(const char *text)
{
	if (*text != '"')
		return strcspn(text, " \t#");
	for (size_t i = 1; text[i]; i++) {
		if (text[i] == '"')
			return i + 1;
		if (text[i] == '\\' && text[i + 1])
			i++;
	}
	return 0;
}

static void parse_comment(GHashTable *config, char *comment)
{
	char *name = skip_word(comment, PREFIX);
	size_t length = name ? name_span(name) : 0;

	if (length && skip_word(skip_word(skip_word(name + length, "is"), "not"), "set"))
		g_hash_table_replace(config, g_strndup(name, length), g_strdup("n"));
}

static bool parse_assignment(GHashTable *config, char *line)
{
	char *name = skip_word(line, PREFIX);
	size_t name_length, length;
	char *rest, *value;

	if (!name)
		return false;
	name_length = name_span(name);
	rest = skip_blanks(name + name_length);
	if (!name_length || *rest != '=')
		return false;
	value = skip_blanks(rest + 1);
	length = value_length(value);
	rest = skip_blanks(value + length);
	if (*rest && *rest != '#')
		return false;
	g_hash_table_replace(config, g_strndup(name, name_length), g_strndup(value, length));
	return true;
}

bool kernel_config_parse(GHashTable *config, const char *text, const char *origin, GError **error)
{
	unsigned int number = 1;

	if (g_str_has_prefix(text, BYTE_ORDER_MARK))
		text += strlen(BYTE_ORDER_MARK);
	for (; *text; number++) {
		const char *end = text + strcspn(text, "\r\n");
		g_autofree char *line = g_strndup(text, end - text);

		g_strstrip(line);
		if (*line == '#')
			parse_comment(config, line + 1);
		else if (*line && !parse_assignment(config, line))
			return fail(
				error, STATUS_USAGE,
				"%s:%u: cannot understand '%.80s'\nWrite CONFIG_NAME=value or '# CONFIG_NAME is not set'.",
				origin, number, line);
		text = end + (g_str_has_prefix(end, "\r\n") ? 2 : !!*end);
	}
	return true;
}

char *kernel_config_load(const char *path, GError **error)
{
	g_autofree char *text = NULL;
	struct stat info;
	gsize size;

	if (stat(path, &info)) {
		fail_errno(error, STATUS_USAGE, "cannot read %s", path);
	} else if (S_ISCHR(info.st_mode) || info.st_size > MAX_MEGABYTES << 20) {
		fail(error, STATUS_USAGE,
		     "%s is not a kernel configuration, which is a file of less than %d MB", path,
		     MAX_MEGABYTES);
	} else if (!g_file_get_contents(path, &text, &size, error)) {
		fail_as(error, STATUS_USAGE);
	} else if (strlen(text) != size) {
		fail(error, STATUS_USAGE, "%s is not plain text\nUnpack it, or save it as UTF-8.",
		     path);
	} else {
		return g_steal_pointer(&text);
	}
	return NULL;
}

bool kernel_config_read(GHashTable *config, const char *path, GError **error)
{
	g_autofree char *text = kernel_config_load(path, error);

	return text && kernel_config_parse(config, text, path, error);
}

const char *kernel_config_lookup(GHashTable *config, const char *option)
{
	const char *other_name = differences_other_option_name(option);

	return g_hash_table_lookup(config, option) ?:
		       other_name		   ? g_hash_table_lookup(config, other_name) :
						     NULL;
}

void kernel_config_add_other_names(GHashTable *config)
{
	g_autoptr(GList) names = g_hash_table_get_keys(config);

	for (GList *name = names; name; name = name->next) {
		const char *other_name = differences_other_option_name(name->data);

		if (other_name && !g_hash_table_contains(config, other_name))
			g_hash_table_insert(config, g_strdup(other_name),
					    g_strdup(g_hash_table_lookup(config, name->data)));
	}
}

static gboolean is_in_table(void *name, void *value, void *table)
{
	return g_hash_table_contains(table, name);
}

void kernel_config_remove(GHashTable *config, GHashTable *options)
{
	g_hash_table_foreach_remove(config, is_in_table, options);
}

static GList *sorted_names(GHashTable *config)
{
	return g_list_sort(g_hash_table_get_keys(config), (GCompareFunc)strcmp);
}

char *kernel_config_format(GHashTable *config)
{
	g_autoptr(GList) names = sorted_names(config);
	GString *text = g_string_new(NULL);

	for (GList *node = names; node; node = node->next) {
		const char *name = node->data;
		const char *value = g_hash_table_lookup(config, name);

		if (g_str_equal(value, "n"))
			g_string_append_printf(text, "# " PREFIX "%s is not set\n", name);
		else
			g_string_append_printf(text, PREFIX "%s=%s\n", name, value);
	}
	return g_string_free(text, FALSE);
}

char *kernel_config_unmet(GHashTable *wanted, GHashTable *actual)
{
	g_autoptr(GList) names = sorted_names(wanted);
	GString *list = g_string_new(NULL);

	for (GList *node = names; node; node = node->next) {
		const char *name = node->data;
		const char *value = g_hash_table_lookup(wanted, name);
		const char *found = kernel_config_lookup(actual, name);

		if (!g_str_equal(value, found ?: "n"))
			g_string_append_printf(list, "  " PREFIX "%s=%s (%s%s)\n", name, value,
					       found ? "came out as " : "unknown or out of reach",
					       found ?: "");
	}
	return g_string_free(list, !list->len);
}
