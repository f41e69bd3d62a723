// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "selftests/lib/needs.h"

#define DEFAULT_TIMEOUT_S 30
#define KASAN_SLOWDOWN 4
#define SEPARATORS " \t\n"
#define OPTION_PREFIX "CONFIG_"

#define FIELD(member, kind) \
	{ .name = #member, .offset = offsetof(struct needs, member), .type = kind }

const struct need_field need_fields[] = {
	FIELD(config, NEED_LIST),
	FIELD(arch, NEED_TEXT),
	FIELD(since, NEED_TEXT),
	FIELD(before, NEED_TEXT),
	FIELD(builtin, NEED_FLAG),
	FIELD(sets, NEED_LIST),
	FIELD(kernel_modules, NEED_LIST),
	FIELD(boot, NEED_LIST),
	FIELD(userspace, NEED_TEXT),
	FIELD(devices, NEED_LIST),
	FIELD(cpus, NEED_NUMBER),
	FIELD(memory_mb, NEED_NUMBER),
	FIELD(stock_rcu, NEED_FLAG),
	FIELD(survive_oops, NEED_FLAG),
	FIELD(hotplug, NEED_FLAG),
	FIELD(own_boot, NEED_FLAG),
	FIELD(guest_only, NEED_FLAG),
	FIELD(slow, NEED_FLAG),
	FIELD(timeout_s, NEED_NUMBER),
	FIELD(taints, NEED_LIST),
	FIELD(warns, NEED_TEXT),
	FIELD(crashes, NEED_TEXT),
	FIELD(leaves_modules, NEED_FLAG),
	FIELD(restores, NEED_LIST),
	FIELD(known_bug, NEED_TEXT),
	FIELD(fixed_in, NEED_TEXT),
	{},
};

void needs_inherit(struct needs *needs, const struct needs *program,
		   const char *(*join)(const char *first, const char *second, void *data),
		   void *data)
{
	for (const struct need_field *field = need_fields; field->name; field++) {
		const void *inherited = need_member(program, field);
		void *own = need_member(needs, field);

		if (field->type == NEED_FLAG) {
			*(bool *)own |= *(const bool *)inherited;
		} else if (field->type == NEED_NUMBER) {
			if (!*(unsigned int *)own)
				*(unsigned int *)own = *(const unsigned int *)inherited;
		} else {
			const char *first = *(const char *const *)inherited;
			const char **text = own;

			if (!*text)
				*text = first;
			else if (first && field->type == NEED_LIST)
				*text = join(first, *text, data);
		}
	}
}

bool needs_own_boot(const struct needs *needs)
{
	return needs->own_boot || needs->survive_oops || needs->hotplug || needs->warns ||
	       needs->crashes || needs->leaves_modules;
}

unsigned int needs_timeout(const struct needs *needs, const struct needs_kernel *kernel)
{
	unsigned int usual_s = needs->timeout_s ?: DEFAULT_TIMEOUT_S;

	return kernel->config("KASAN", kernel->data) ? KASAN_SLOWDOWN * usual_s : usual_s;
}

bool needs_next_word(const char **list, char *word, size_t size)
{
	size_t length;

	if (!*list)
		return false;
	*list += strspn(*list, SEPARATORS);
	length = strcspn(*list, SEPARATORS);
	snprintf(word, size, "%.*s", (int)length, *list);
	*list += length;
	return length > 0;
}

const char *needs_config_version(const char *config_text)
{
	const char *heading = strstr(config_text, "# Linux/");
	const char *space = heading ? strchr(heading + strlen("# "), ' ') : NULL;

	return space ? space + 1 : NULL;
}

struct version {
	unsigned long series;
	unsigned long update;
};

static struct version parse_version(const char *text)
{
	unsigned long parts[3] = {};

	for (size_t i = 0; i < 3; i++) {
		char *end;

		parts[i] = strtoul(text, &end, 10);
		if (*end != '.')
			break;
		text = end + 1;
	}
	return (struct version){ .series = parts[0] * 1000 + parts[1], .update = parts[2] };
}

bool needs_version_has(const char *version, const char *releases)
{
	struct version have = parse_version(version);
	struct version release = {};
	char word[NEEDS_WORD_SIZE];

	while (needs_next_word(&releases, word, sizeof(word))) {
		release = parse_version(word);
		if (release.series == have.series)
			return have.update >= release.update;
	}
	return have.series > release.series;
}

const char *needs_option_name(const char *text)
{
	return strncmp(text, OPTION_PREFIX, strlen(OPTION_PREFIX)) ? text :
								     text + strlen(OPTION_PREFIX);
}

/* @term is OPTION, !OPTION or OPTION=VALUE. "CONFIG_" and quotes around VALUE are optional. */
static bool config_term_holds(char *term, const struct needs_kernel *kernel)
{
	char *wanted = strchr(term, '=');
	bool negated = term[0] == '!';
	const char *value;

	if (wanted)
		*wanted++ = '\0';
	value = kernel->config(needs_option_name(term + negated), kernel->data);
	if (!wanted)
		return negated != !!value;
	if (*wanted == '"') {
		wanted++;
		wanted[strcspn(wanted, "\"")] = '\0';
	}
	return negated != !strcmp(value ?: "n", wanted);
}

static bool config_word_holds(const char *word, const struct needs_kernel *kernel)
{
	char copy[NEEDS_WORD_SIZE];
	char *rest = copy;

	snprintf(copy, sizeof(copy), "%s", word);
	while (rest) {
		if (config_term_holds(strsep(&rest, "|"), kernel))
			return true;
	}
	return false;
}

static bool list_has(const char *list, const char *wanted)
{
	char word[NEEDS_WORD_SIZE];

	while (needs_next_word(&list, word, sizeof(word))) {
		if (!strcmp(word, wanted))
			return true;
	}
	return false;
}

bool needs_met(const struct needs *needs, const struct needs_kernel *kernel, char *reason,
	       size_t size)
{
	const char *options = needs->config;
	char word[NEEDS_WORD_SIZE];

	if (needs->arch && !list_has(needs->arch, kernel->arch)) {
		snprintf(reason, size, "needs the architecture %s", needs->arch);
		return false;
	}
	while (needs_next_word(&options, word, sizeof(word))) {
		bool negated = word[0] == '!' && !strpbrk(word, "|=");

		if (config_word_holds(word, kernel))
			continue;
		if (word[negated] == '!')
			snprintf(reason, size, "needs the config to meet %s", word);
		else
			snprintf(reason, size, "needs " OPTION_PREFIX "%s%s",
				 needs_option_name(word + negated), negated ? " unset" : "");
		return false;
	}
	if (needs->since && !needs_version_has(kernel->version, needs->since)) {
		snprintf(reason, size, "needs Linux %s or later", needs->since);
		return false;
	}
	if (needs->before && needs_version_has(kernel->version, needs->before)) {
		snprintf(reason, size, "needs Linux before %s", needs->before);
		return false;
	}
	return true;
}

const char *needs_known_bug(const struct needs *needs, const struct needs_kernel *kernel)
{
	if (needs->fixed_in && needs_version_has(kernel->version, needs->fixed_in))
		return NULL;
	return needs->known_bug;
}

bool needs_piece_in(const char *piece, const char *start, const char *end)
{
	return piece && memmem(start, end - start, piece, strlen(piece));
}
