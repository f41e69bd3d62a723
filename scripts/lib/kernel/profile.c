// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/kernel/profile.h"

#include <string.h>

#include "scripts/lib/apt/toolchain.h"
#include "scripts/lib/base/compiler.h"
#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/key.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/kernel/config.h"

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
	return kernel_config_parse(config, text, path, error);
}

GHashTable *kernel_options_for_guests(const struct arch *arch, GError **error)
{
	g_autoptr(GHashTable) needs = kernel_config_new();

	if (!read_ours(needs, "base", END_OF_NEEDS, error))
		return NULL;
	if (!read_ours(needs, arch->name, END_OF_NEEDS, error))
		return NULL;
	return g_steal_pointer(&needs);
}

static bool add_our_fragment(struct recipe *recipe, const char *name, GError **error)
{
	if (!read_ours(recipe->ours, name, NULL, error))
		return false;
	return read_ours(recipe->required, name, END_OF_REQUIRED, error);
}

static bool add_users_fragment(struct recipe *recipe, const struct kernel_fragment *fragment,
			       GError **error)
{
	if (strstr(fragment->text, GENERATED_MARK))
		recipe->has_whole_config = true;
	return kernel_config_parse(recipe->users, fragment->text, fragment->path, error);
}

static bool read_fragments(struct recipe *recipe, const struct kernel_request *request,
			   GError **error)
{
	if (!add_our_fragment(recipe, "base", error))
		return false;
	if (!add_our_fragment(recipe, request->arch->name, error))
		return false;
	for (const char *const *name = recipe->profile->fragments; *name; name++)
		if (!add_our_fragment(recipe, *name, error))
			return false;
	for_each_fragment(fragment, request->fragments)
		if (!add_users_fragment(recipe, fragment, error))
			return false;
	kernel_config_add_other_names(recipe->ours);
	kernel_config_add_other_names(recipe->users);
	kernel_config_remove(recipe->required, recipe->users);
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
				 apt_toolchain_prefix(arch, TOOLCHAIN_GCC_ANY, error);
	if (!prefix)
		return false;
	recipe->make_args = apt_toolchain_make_args(arch, prefix, llvm);
	if (from_environment("KCFLAGS", NULL))
		recipe->make_args =
			g_environ_setenv(recipe->make_args, "KCFLAGS", g_getenv("KCFLAGS"), TRUE);
	recipe->compiler = apt_toolchain_compiler(recipe->make_args);
	return true;
}

struct recipe *kernel_recipe_new(const struct kernel_request *request, GError **error)
{
	g_autoptr(kernel_recipe) recipe = g_new0(struct recipe, 1);

	recipe->ours = kernel_config_new();
	recipe->required = kernel_config_new();
	recipe->users = kernel_config_new();
	recipe->profile = find_profile(request->profile ?: DEFAULT_PROFILE, error);
	if (!recipe->profile || !read_fragments(recipe, request, error))
		return NULL;
	return choose_tools(recipe, request->arch, error) ? g_steal_pointer(&recipe) : NULL;
}

void kernel_recipe_free(struct recipe *recipe)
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

void kernel_recipe_add_to_key(const struct recipe *recipe, GChecksum *key)
{
	g_autofree char *ours = kernel_config_format(recipe->ours);
	g_autofree char *users = kernel_config_format(recipe->users);

	key_add_strings(key, ARGV(recipe->profile->name, ours, users));
	key_add_strings(key, ARGV_OF(recipe->make_args));
	key_add(key, "%s", compiler_find(recipe->compiler)->id);
}
