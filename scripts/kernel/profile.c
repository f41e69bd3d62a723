// SPDX-License-Identifier: GPL-2.0
#include "scripts/kernel/profile.h"

#include <string.h>

#include "scripts/base/compiler.h"
#include "scripts/base/fs.h"
#include "scripts/base/key.h"
#include "scripts/base/process.h"
#include "scripts/kernel/config.h"
#include "scripts/kernel/toolchain.h"

/* Our fragments have up to three parts: what the harness needs, the rest, and optional options. */
#define END_OF_NEEDS "\n# not needed to boot\n"
#define END_OF_REQUIRED "\n# optional\n"

#define GENERATED_MARK "Automatically generated file"

static const struct profile profiles[] = {
	{ .name = "permissive", .fragments = ARGV("permissive") },
	{ .name = "strict", .fragments = ARGV("strict") },
	{ .name = "debug", .fragments = ARGV("permissive", "faults", "debug") },
	{
		.name = "coverage",
		.fragments = ARGV("permissive", "faults", "coverage"),
		.instruments_loader = true,
	},
	{ .name = "cfi", .fragments = ARGV("permissive", "cfi"), .llvm = "-22" },
};

static const struct profile *find_profile(const char *name, GError **error)
{
	g_autoptr(GString) known = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(profiles); i++) {
		if (g_str_equal(name, profiles[i].name))
			return &profiles[i];
		g_string_append_printf(known, " %s", profiles[i].name);
	}
	fail(error, STATUS_USAGE, "there is no profile '%s'\n--profile takes one of:%s", name,
	     known->str);
	return NULL;
}

/* Reads qemu/configs/@name.config up to @end, or all of it if that is NULL or missing. */
static bool read_ours(GHashTable *config, const char *name, const char *end, GError **error)
{
	g_autofree char *relative = g_strdup_printf("qemu/configs/%s.config", name);
	g_autofree char *path = fs_data_path(relative);
	g_autofree char *text = NULL;

	if (!g_file_get_contents(path, &text, NULL, error))
		return false;
	if (end && strstr(text, end))
		*strstr(text, end) = '\0';
	return config_parse(config, text, path, error);
}

GHashTable *harness_needs(const struct arch *arch, GError **error)
{
	g_autoptr(GHashTable) needs = config_new();

	if (!read_ours(needs, "base", END_OF_NEEDS, error) ||
	    !read_ours(needs, arch->name, END_OF_NEEDS, error))
		return NULL;
	return g_steal_pointer(&needs);
}

static bool add_our_fragment(struct recipe *recipe, const char *name, GError **error)
{
	return read_ours(recipe->ours, name, NULL, error) &&
	       read_ours(recipe->required, name, END_OF_REQUIRED, error);
}

static bool add_users_fragment(struct recipe *recipe, const struct kernel_fragment *fragment,
			       GError **error)
{
	if (strstr(fragment->text, GENERATED_MARK))
		recipe->has_whole_config = true;
	return config_parse(recipe->users, fragment->text, fragment->path, error);
}

static bool read_fragments(struct recipe *recipe, const struct kernel_request *request,
			   GError **error)
{
	if (!add_our_fragment(recipe, "base", error) ||
	    !add_our_fragment(recipe, request->arch->name, error))
		return false;
	for (const char *const *name = recipe->profile->fragments; *name; name++)
		if (!add_our_fragment(recipe, *name, error))
			return false;
	for_each_fragment(fragment, request->fragments)
		if (!add_users_fragment(recipe, fragment, error))
			return false;
	config_add_other_names(recipe->ours);
	config_add_other_names(recipe->users);
	config_remove(recipe->required, recipe->users);
	return true;
}

static const char *from_environment(const char *name, const char *usual)
{
	const char *value = g_getenv(name);

	return value && *value ? value : usual;
}

static bool choose_tools(struct recipe *recipe, const struct arch *arch, GError **error)
{
	const char *llvm = from_environment("LLVM", recipe->profile->llvm);
	const char *prefix = from_environment("CROSS_COMPILE", NULL);

	if (!prefix)
		prefix = llvm || arch_is_host(arch) ?
				 "" :
				 toolchain_prefix(arch, TOOLCHAIN_GCC_ANY, error);
	if (!prefix)
		return false;
	recipe->make_args = toolchain_make_args(arch, prefix, llvm);
	if (from_environment("KCFLAGS", NULL))
		recipe->make_args =
			g_environ_setenv(recipe->make_args, "KCFLAGS", g_getenv("KCFLAGS"), TRUE);
	recipe->compiler = toolchain_compiler(recipe->make_args);
	return true;
}

struct recipe *recipe_new(const struct kernel_request *request, GError **error)
{
	g_autoptr(kernel_recipe) recipe = g_new0(struct recipe, 1);

	recipe->ours = config_new();
	recipe->required = config_new();
	recipe->users = config_new();
	recipe->profile = find_profile(request->profile ?: DEFAULT_PROFILE, error);
	if (!recipe->profile || !read_fragments(recipe, request, error))
		return NULL;
	return choose_tools(recipe, request->arch, error) ? g_steal_pointer(&recipe) : NULL;
}

void recipe_free(struct recipe *recipe)
{
	if (!recipe)
		return;
	g_hash_table_unref(recipe->ours);
	g_hash_table_unref(recipe->required);
	g_hash_table_unref(recipe->users);
	g_strfreev(recipe->make_args);
	g_free(recipe->compiler);
	g_free(recipe);
}

void recipe_add_to_key(const struct recipe *recipe, GChecksum *key)
{
	g_autofree char *ours = config_format(recipe->ours);
	g_autofree char *users = config_format(recipe->users);

	key_add_strings(key, ARGV(recipe->profile->name, ours, users));
	key_add_strings(key, ARGV_OF(recipe->make_args));
	key_add(key, "%s", compiler_find(recipe->compiler)->id);
}
