// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "selftests/lib/file.h"
#include "selftests/lib/settings.h"
#include "selftests/lib/system.h"

struct setting {
	char *path;
	char *text;
	struct setting *next;
};

struct setting *settings_save(const char *paths)
{
	struct setting *saved = NULL;
	char path[PATH_MAX];

	while (needs_next_word(&paths, path, sizeof(path))) {
		char *text = file_read(path, NULL);
		struct setting *setting;

		/* If this kernel lacks the file, the case has to deal with that itself. */
		if (!text)
			continue;
		setting = malloc(sizeof(*setting));
		if (!setting)
			case_broken("out of memory");
		*setting =
			(struct setting){ .path = format("%s", path), .text = text, .next = saved };
		saved = setting;
	}
	return saved;
}

void settings_restore(struct setting *saved)
{
	while (saved) {
		struct setting *setting = saved;
		size_t length = strlen(setting->text);
		bool changed;

		/* A string parameter would store the newline. An empty text is written as a NUL. */
		if (length && setting->text[length - 1] == '\n')
			setting->text[--length] = '\0';
		changed = strcmp(file_text(setting->path), setting->text);
		if (changed && file_write_data(setting->path, setting->text, length ?: 1))
			case_broken("cannot restore %s", setting->path);
		saved = setting->next;
		free(setting->path);
		free(setting->text);
		free(setting);
	}
}
