// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/kernel/source.h"

#include <string.h>

#include "scripts/lib/apt/package.h"
#include "scripts/lib/base/cache_usage.h"
#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/key.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/base/progress.h"
#include "scripts/lib/kernel/kernel.h"
#include "scripts/lib/modsource/path.h"

#define SOURCE_PACKAGE "linux-source-"

/* These messages of tar mean trouble with the host, not with the tarball. */
#define HOST_TROUBLE "No space left|Disk quota exceeded|Cannot exec|is not installed"

static const char *version_of(const struct apt *apt, const char *name)
{
	if (!g_regex_match_simple("^" SOURCE_PACKAGE "\\d[\\d.]*$", name, 0, 0))
		return NULL;
	return name + strlen(SOURCE_PACKAGE);
}

static struct package_request source_request(const char *const *words)
{
	return (struct package_request){
		.cache_kind = "tarball",
		.noun = "kernel source",
		.revision = 1,
		.arch = arch_find(NULL, NULL),
		.words = words,
		.in_any_suite = words[0],
		.choose = apt_package_add_newest,
		.version_of = version_of,
	};
}

GPtrArray *kernel_source_offers(GError **error)
{
	const struct package_request request = source_request(ARGV(PACKAGE_LATEST));

	return apt_package_offers(&request, error);
}

static char *find_tarball(const char *package_dir, GError **error)
{
	g_autofree char *dir = g_build_filename(package_dir, "usr/src", NULL);
	g_autoptr(GPtrArray) names = fs_list_dir(dir, error);

	if (!names)
		return NULL;
	for (guint i = 0; i < names->len; i++)
		if (g_pattern_match_simple(SOURCE_PACKAGE "*.tar.*", names->pdata[i]))
			return g_build_filename(dir, names->pdata[i], NULL);
	fail(error, STATUS_UNTESTABLE, "there is no source tarball in %s", dir);
	return NULL;
}

struct cache_entry *kernel_source_package(const char *series, bool cached_only, char **tarball,
					  GError **error)
{
	struct package_request wanted = source_request(ARGV(series));
	g_autoptr(cache_entry) entry = NULL;

	wanted.cached_only = cached_only;
	if (arch_find(NULL, error))
		entry = apt_package_get(&wanted, error);
	*tarball = entry ? find_tarball(entry->path, error) : NULL;
	return *tarball ? g_steal_pointer(&entry) : NULL;
}

/* Unpacks the files that match @members, or all if that is NULL, without the top folder. */
static bool untar(const char *tarball, const char *const *members, const char *dir, GError **error)
{
	g_auto(args) argv = {};
	struct process tar = { .cwd = dir,
			       .env = ARGV("LC_ALL=C", "XZ_OPT=--threads=0", "TAR_OPTIONS") };

	args_add(&argv, "tar", "--extract", "--force-local", "--file", tarball, "--no-same-owner",
		 "--strip-components=1", "--wildcards", "--no-wildcards-match-slash");
	args_add_all(&argv, members);
	tar.argv = argv.words;
	return process_check(&tar, NULL, error);
}

static bool fill_source(const char *dir, void *tarball, GError **error)
{
	g_autofree char *tree = g_build_filename(dir, SOURCE_DIR, NULL);
	g_autofree char *name = g_path_get_basename(tarball);

	progress_note("Unpacking %s into the cache", name);
	if (!fs_make_dir(tree, error))
		return false;
	if (!cache_usage_label(dir, name, error))
		return false;
	if (!untar(tarball, NULL, tree, error)) {
		g_prefix_error(error, "cannot unpack %s: ", (const char *)tarball);
		if (error && !g_regex_match_simple(HOST_TROUBLE, (*error)->message, G_REGEX_RAW, 0))
			fail_as(error, STATUS_USAGE);
		return false;
	}
	return modsource_path_is_kernel_source(tree) ||
	       fail(error, STATUS_USAGE,
		    "%s does not hold a kernel's source\nThe tree must lie in a single folder at the top, as it does in kernel.org's tarballs.",
		    (const char *)tarball);
}

struct cache_entry *kernel_source_unpack(const char *tarball, const char *name, bool cached_only,
					 GError **error)
{
	return cache_get("source", name, cached_only ? NULL : fill_source, (void *)tarball, error);
}

static const char *const tool_members[] = {
	"*/scripts/checkpatch.pl",
	"*/scripts/const_structs.checkpatch",
	"*/scripts/kconfig/merge_config.sh",
	"*/scripts/spdxcheck.py",
	"*/scripts/spelling.txt",
	"*/tools/testing/selftests/kselftest",
	"*/tools/testing/selftests/kselftest*.h",
	"*/tools/testing/selftests/lib.mk",
	"*/tools/testing/selftests/run_kselftest.sh",
	NULL,
};

static bool fill_tools(const char *dir, void *tarball, GError **error)
{
	progress_note("Taking the kselftest framework and checkpatch from the kernel source");
	return untar(tarball, tool_members, dir, error);
}

struct cache_entry *kernel_tools(GError **error)
{
	g_autofree char *tarball = NULL;
	g_autoptr(cache_entry) package = kernel_source_package(NULL, false, &tarball, error);
	g_autoptr(GChecksum) key = key_new();
	g_autofree char *name = NULL;

	if (!package)
		return NULL;
	key_add(key, "%s", strrchr(package->path, '/'));
	key_add_strings(key, tool_members);
	name = key_finish(key);
	return cache_get("tools", name, fill_tools, tarball, error);
}

static bool link_tools(const char *dir, void *source_dir, GError **error)
{
	const struct process link = {
		.argv = ARGV("ln", "--symbolic", "--relative", "--target-directory", dir, "scripts",
			     "tools"),
		.cwd = source_dir,
	};

	return process_check(&link, NULL, error);
}

struct cache_entry *kernel_tools_for(const struct kernel *kernel, GError **error)
{
	g_autoptr(GChecksum) key = key_new();
	g_autofree char *name = NULL;

	if (apt_is_installed() || !kernel->source_dir)
		return kernel_tools(error);
	key_add(key, "%s", kernel->source_dir);
	name = key_finish(key);
	return cache_get("tools", name, link_tools, kernel->source_dir, error);
}
