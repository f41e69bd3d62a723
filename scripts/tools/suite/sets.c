// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/suite/sets.h"

#include <limits.h>

#include "scripts/tools/fixtures/fixtures.h"

static const struct derived_set derived_sets[] = {
	{ .name = "fixtures", .build = fixtures_build },
	{},
};

const struct derived_set *suite_derived_set_find(const char *name)
{
	for (const struct derived_set *set = derived_sets; set->name; set++) {
		if (g_str_equal(set->name, name))
			return set;
	}
	return NULL;
}

char **suite_need_words(const char *list)
{
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();
	char word[PATH_MAX];

	while (needs_next_word(&list, word, sizeof(word)))
		g_strv_builder_add(words, word);
	return g_strv_builder_end(words);
}

static const char *lookup_option(const char *option, const void *kernel)
{
	return kernel_option(kernel, option);
}

char *suite_kernel_facts(const struct kernel *kernel, struct needs_kernel *facts, GError **error)
{
	char *config;

	if (!g_file_get_contents(kernel->config_path, &config, NULL, error))
		return NULL;
	*facts = (struct needs_kernel){
		.arch = kernel->arch->uname,
		.version = needs_config_version(config) ?: kernel->release,
		.config = lookup_option,
		.data = kernel,
	};
	return config;
}
