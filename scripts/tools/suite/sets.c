// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/suite/sets.h"

#include <limits.h>

#include "scripts/lib/base/args.h"
#include "scripts/lib/base/fs.h"

char **suite_need_words(const char *list)
{
	struct args words = {};
	char word[PATH_MAX];

	while (needs_next_word(&list, word, sizeof(word)))
		args_add(&words, word);
	return args_finish(&words);
}

static const char *lookup_option(const char *option, const void *kernel)
{
	return kernel_option(kernel, option);
}

char *suite_kernel_facts(const struct kernel *kernel, struct needs_kernel *facts, GError **error)
{
	char *config = fs_read_text(kernel->config_path, error);

	if (!config)
		return NULL;
	*facts = (struct needs_kernel){
		.arch = kernel->arch->uname,
		.version = needs_config_version(config) ?: kernel->release,
		.config = lookup_option,
		.data = kernel,
	};
	return config;
}
