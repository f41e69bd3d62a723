// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/autoload/query.h"

#include <string.h>

#include "scripts/lib/base/text.h"
#include "scripts/tools/autoload/index.h"

#define VARIABLE "MODALIAS="
#define ID "([[:xdigit:]]{4})"
#define ID_PAIR ID ":" ID
#define PCI_ADDRESS "^(?:[[:xdigit:]]{4,}:)?[[:xdigit:]]{2}:[[:xdigit:]]{2}\\.[0-7] "
#define PCI_CLASS "([[:xdigit:]]{2})([[:xdigit:]]{2})"
#define PCI_PROG_IF "(?:.*\\(prog-if ([[:xdigit:]]{2}))?"
#define WHERE_TO_FIND "A device's modalias is in /sys/bus/BUS/devices/NAME/uevent."

/* Matches the other lines of a uevent or of `udevadm info`. */
#define OTHER_PROPERTY "^([A-Z]: |[A-Z0-9_]+=)"

static void free_query(void *data)
{
	struct modalias_query *query = data;

	g_free(query->modalias);
	g_free(query->line);
	g_free(query);
}

GPtrArray *autoload_query_list_new(void)
{
	return g_ptr_array_new_with_free_func(free_query);
}

static struct modalias_query *add_query(GPtrArray *queries, char *modalias, const char *line)
{
	struct modalias_query *query = g_new0(struct modalias_query, 1);

	query->modalias = modalias;
	query->line = g_strdup(line);
	g_ptr_array_add(queries, query);
	return query;
}

static bool has_form(const char *pattern, const char *text)
{
	return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* Returns the groups of @pattern in upper case, as in a modalias, or NULL if it does not match. */
static char **find_numbers(const char *pattern, const char *line)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	char **numbers;

	if (!g_regex_match(regex, line, 0, &match))
		return NULL;
	numbers = g_match_info_fetch_all(match);
	for (char **number = numbers; *number; number++)
		for (char *c = *number; *c; c++)
			*c = g_ascii_toupper(*c);
	return numbers;
}

/* "Bus 002 Device 003: ID 0bda:8153 NAME" */
static char *read_lsusb(const char *line)
{
	g_auto(GStrv) ids = find_numbers("(?:^|: +)ID +" ID_PAIR "\\b", line);
	g_autofree char *start = ids ? g_strdup_printf("usb:v%sp%s", ids[1], ids[2]) : NULL;

	return start ? autoload_modalias_complete(start) : NULL;
}

/* "00:1f.6 CLASS [0200]: NAME [8086:15bc]" from -nn, or "00:1f.6 0200: 8086:15bc" from -n. */
static char *read_lspci(const char *line)
{
	g_auto(GStrv) ids =
		find_numbers("\\[" PCI_CLASS "\\]: .*\\[" ID_PAIR "\\]" PCI_PROG_IF, line) ?:
			find_numbers(PCI_ADDRESS PCI_CLASS ": " ID_PAIR "\\b" PCI_PROG_IF, line);

	if (!ids)
		return NULL;
	return g_strdup_printf("pci:v0000%sd0000%ssv????????sd????????bc%ssc%si%s", ids[3], ids[4],
			       ids[1], ids[2], ids[5] && *ids[5] ? ids[5] : "??");
}

/* With -k or -v, lspci prints indented lines of details below the line of each device. */
static bool read_lspci_detail(struct modalias_query *device, const char *line)
{
	g_auto(GStrv) ids = NULL;

	if (!device || !device->line || !g_str_has_prefix(device->modalias, "pci:") ||
	    !has_form("^\\s+\\S", line))
		return false;
	ids = find_numbers("^\\s+Subsystem: (?:.*\\[)?" ID_PAIR "\\]?\\s*$", line);
	if (ids) {
		g_autofree char *known = g_strdup_printf("sv0000%ssd0000%s", ids[1], ids[2]);
		GString *modalias = g_string_new(device->modalias);

		g_string_replace(modalias, "sv????????sd????????", known, 1);
		g_free(device->modalias);
		device->modalias = g_string_free(modalias, FALSE);
	}
	return true;
}

static bool read_line(GPtrArray *queries, const char *line, GError **error)
{
	struct modalias_query *last = queries->len ? queries->pdata[queries->len - 1] : NULL;
	const char *variable = strstr(line, VARIABLE);
	g_autofree char *text = g_strstrip(g_strdup(variable ? variable + strlen(VARIABLE) : line));
	char *made;

	if (strlen(text) > QUERY_LIMIT)
		return fail(error, STATUS_USAGE,
			    "'%.40s...' is not a modalias, because it is longer than %d characters",
			    text, QUERY_LIMIT);
	if (!*text || (!variable && has_form(OTHER_PROPERTY, text)))
		return true;
	if (variable) {
		add_query(queries, g_steal_pointer(&text), NULL)->is_announced = true;
		return true;
	}
	made = autoload_modalias_complete(text);
	if (!made && strchr(text, ' '))
		made = read_lsusb(text) ?: read_lspci(text);
	if (made)
		add_query(queries, made, text);
	else if (!read_lspci_detail(last, line))
		add_query(queries, g_steal_pointer(&text), NULL);
	return true;
}

bool autoload_query_read(GPtrArray *queries, const char *text, GError **error)
{
	g_auto(GStrv) lines = NULL;

	if (g_str_has_prefix(text, UTF8_BOM))
		text += strlen(UTF8_BOM);
	lines = g_strsplit_set(text, "\r\n", -1);
	for (char **line = lines; *line; line++)
		if (!read_line(queries, *line, error))
			return false;
	return true;
}

/* The kernel requests some modules by a prefix and a name, as in "fs-ext4". */
static bool is_known_request(const char *text, const GPtrArray *aliases)
{
	size_t length = strcspn(text, "-_: \t");

	for (guint i = 0; text[length] == '-' && i < aliases->len; i++)
		if (!strncmp(alias_at(aliases, i)->pattern, text, length + 1))
			return !strpbrk(text, " \t");
	return false;
}

static bool refuse(const char *text, const char *fix, GError **error)
{
	return fail(error, STATUS_USAGE,
		    "'%.80s' is not a modalias, and no module has that name\n%s", text, fix);
}

bool autoload_query_check_form(const struct modalias_query *query, const GPtrArray *aliases,
			       GError **error)
{
	const char *text = query->modalias;
	g_autoptr(parsed_modalias) parsed = autoload_modalias_parse(text);
	g_autofree char *fix = NULL;

	if (query->is_announced || query->line)
		return true;
	if (has_form(PCI_ADDRESS, text))
		return refuse(text, "Run `lspci -nn`, which shows the device's IDs.", error);
	if (has_form("^\\[?" ID_PAIR "\\]?$", text))
		return refuse(text, "Give the whole line of `lsusb` or `lspci -nn`.", error);
	if (parsed->format->form && !autoload_modalias_has_form(text, parsed->format->form)) {
		fix = g_strdup_printf("The form is %s, with each ? a digit from 0-9 or A-F.",
				      parsed->format->form);
		return refuse(text, fix, error);
	}
	/* Only a device's name can have spaces, as in "platform:Fixed MDIO bus". */
	if (has_form("^(platform:\\S.*|[a-z][a-z0-9_-]*:(?!//)\\S*)$", text) ||
	    is_known_request(text, aliases))
		return true;
	return refuse(text, WHERE_TO_FIND, error);
}
