// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "selftests/lib/kernel_state.h"
#include "selftests/lib/file.h"
#include "selftests/lib/module.h"
#include "selftests/lib/splat.h"
#include "selftests/lib/system.h"

#define NAME_SIZE 128

/* Loading any test module adds these taints: out-of-tree, unsigned and test. */
#define USUAL_TAINTS "OEN"

/* A warning, a bad page and an oops add these taints. */
#define WARNING_TAINTS "WBD"

void kernel_state_read(struct kernel_state *state)
{
	size_t size;
	char *text = file_read("/proc/modules", &size);
	char *end;

	if (!text)
		case_broken("cannot read /proc/modules: %m");
	free(state->modules);
	state->modules = malloc(size + 2);
	if (!state->modules)
		case_broken("out of memory");

	end = stpcpy(state->modules, " ");
	for (char *rest = text; rest && *rest;) {
		const char *line = strsep(&rest, "\n");

		end = stpcpy(mempcpy(end, line, strcspn(line, " ")), " ");
	}
	free(text);
	snprintf(state->taints, sizeof(state->taints), "%s", kernel_taints());
}

/* Returns the modules that @after has and @before lacks, with a space before each name. */
static const char *new_modules(const struct kernel_state *before, const struct kernel_state *after)
{
	const char *list = after->modules;
	const char *names = "";
	char name[NAME_SIZE];

	while (needs_next_word(&list, name, sizeof(name))) {
		if (!strstr(before->modules, format(" %s ", name)))
			names = format("%s %s", names, name);
	}
	return names;
}

const char *kernel_state_find_damage(const struct needs *needs, const struct kernel_state *before,
				     const struct kernel_state *after, const char *log)
{
	bool warned = false;

	splat_for_each(splat, log, SPLAT_ANY) {
		if (!needs_piece_in(needs->warns, splat.start, splat.end))
			return format("the kernel complained: %.*s", splat.title_length,
				      splat.title);
		warned = true;
	}
	for (const char *taint = after->taints; *taint; taint++) {
		if (!strchr(before->taints, *taint) && !strchr(USUAL_TAINTS, *taint) &&
		    !strchr(needs->taints ?: "", *taint) &&
		    !(warned && strchr(WARNING_TAINTS, *taint)))
			return format("it tainted the kernel with %c", *taint);
	}
	return NULL;
}

const char *kernel_state_find_leftovers(const struct needs *needs,
					const struct kernel_state *before,
					const struct kernel_state *after)
{
	const char *modules = needs->leaves_modules ? "" : new_modules(before, after);

	return *modules ? format("it left modules loaded:%s", modules) : NULL;
}

void kernel_state_unload_leftovers(const struct kernel_state *before,
				   const struct kernel_state *after)
{
	const char *list = new_modules(before, after);
	char name[NAME_SIZE];

	while (needs_next_word(&list, name, sizeof(name)))
		module_unload(name);
}
