// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/suite/needs_check.h"

#include <string.h>

#include "scripts/lib/base/arch.h"
#include "scripts/tools/suite/sets.h"

/* No option starts with a small letter. A value may have commas, but "A=y,B=m" is a mistake. */
#define CONFIG_TERM "!?[A-Z0-9]\\w*(=(?![ymn][,;&])(\"[^\"|]*\"|[^\"|=][^\"|]*))?"

static bool is_config_word(const char *word)
{
	static GRegex *pattern;

	if (g_once_init_enter(&pattern))
		g_once_init_leave(&pattern, g_regex_new("^" CONFIG_TERM "(\\|" CONFIG_TERM ")*$", 0,
							0, NULL));
	return strlen(word) < NEEDS_WORD_SIZE && g_regex_match(pattern, word, 0, NULL);
}

static bool check_config(const char *list, GError **error)
{
	g_auto(GStrv) words = suite_need_words(list);

	for (char **word = words; *word; word++) {
		if (!is_config_word(*word))
			return fail(
				error, STATUS_USAGE,
				"'%s' in .config is not a condition on an option\nWrite OPTION, !OPTION, OPTION=VALUE or A|B, with spaces between those that must all hold.",
				*word);
	}
	return true;
}

static bool check_arch(const char *list, GError **error)
{
	g_auto(GStrv) words = suite_need_words(list);

	if (list && !*words)
		return fail(error, STATUS_USAGE,
			    ".arch is empty\nLeave it out to allow every architecture.");
	for (char **word = words; *word; word++) {
		const struct arch *arch = arch_find(*word, error);

		if (!arch)
			return fail_as(error, STATUS_USAGE);
		if (!g_str_equal(*word, arch->uname))
			return fail(
				error, STATUS_USAGE,
				".arch takes the name that `uname -m` prints\nWrite '%s' for '%s'.",
				arch->uname, *word);
	}
	return true;
}

/* Returns a number that grows with the series, or 0 unless @word is like "6.12" or "6.1.52". */
static guint64 release_series(const char *word)
{
	g_auto(GStrv) parts = g_strsplit(word, ".", -1);
	guint64 numbers[3];
	guint count = g_strv_length(parts);

	if (count < 2 || count > G_N_ELEMENTS(numbers))
		return 0;
	for (guint i = 0; i < count; i++) {
		if (!g_ascii_string_to_unsigned(parts[i], 10, 0, G_MAXUINT16, &numbers[i], NULL))
			return 0;
	}
	return numbers[0] << 16 | numbers[1];
}

static bool check_releases(const char *member, const char *list, GError **error)
{
	g_auto(GStrv) words = suite_need_words(list);
	bool valid = !list || *words;
	guint64 previous = 0;

	for (char **word = words; valid && *word; word++) {
		guint64 series = release_series(*word);

		valid = series > previous;
		previous = series;
	}
	return valid ||
	       fail(error, STATUS_USAGE,
		    ".%s = \"%s\" is not a list of releases\nWrite one for each series, oldest first, as in \"6.1.52 6.6\".",
		    member, list);
}

/* Every kernel report contains the empty text, so that text would allow every report. */
static bool check_report_text(const char *member, const char *text, GError **error)
{
	return !text || text[strspn(text, " \t\n")] ||
	       fail(error, STATUS_USAGE,
		    ".%s is empty\nGive a part of the report that the kernel is expected to print.",
		    member);
}

bool suite_needs_check(const struct needs *needs, GError **error)
{
	if (needs->fixed_in && !needs->known_bug)
		return fail(error, STATUS_USAGE,
			    ".fixed_in has no .known_bug\nName the bug, or use .since.");
	if (!check_config(needs->config, error))
		return false;
	if (!check_arch(needs->arch, error))
		return false;
	if (!check_releases("since", needs->since, error))
		return false;
	if (!check_releases("before", needs->before, error))
		return false;
	if (!check_releases("fixed_in", needs->fixed_in, error))
		return false;
	if (!check_report_text("warns", needs->warns, error))
		return false;
	return check_report_text("crashes", needs->crashes, error);
}
