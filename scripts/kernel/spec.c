// SPDX-License-Identifier: GPL-2.0
/* What the value of --kernel means. */
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "scripts/base/process.h"
#include "scripts/base/text.h"
#include "scripts/kernel/apt.h"
#include "scripts/kernel/private.h"
#include "scripts/kernel/tree.h"

#define FORMS                                                                                    \
	"--kernel takes distro, distro:SERIES, lab, lab:SERIES, host, or the path of a source\n" \
	"tree, a source tarball, a build directory, or a root with boot/ and lib/modules/.\n"    \
	"SERIES is a number such as 6.12, or the word latest."

#define NAMED "^(distro|lab)(?::(latest|\\d+(?:\\.\\d+)*))?$"
#define TARBALL "\\.(tar(\\.\\w+)?|t[gx]z|tbz2?|tzst)$"
#define IN_OUTPUT "^(.*)/(?:vmlinux|arch/[^/]+/boot/[^/]*Image[^/]*)$"
#define IN_ROOT "^(.*?)/(?:boot/(?:vmlinu[xz]|Image)-|(?:usr/)?lib/modules/)([^/]+)$"

/* The groups of @pattern in @text, with the whole match first; NULL if it does not match. */
static char **match(const char *pattern, const char *text)
{
	g_autoptr(GRegex)
		regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
	g_autoptr(GMatchInfo) info = NULL;

	return g_regex_match(regex, text, 0, &info) ? g_match_info_fetch_all(info) : NULL;
}

/* Ignoring these options would test another kernel than the one that the user asked for. */
static bool needs_no_build(const struct kernel *kernel, const struct kernel_request *request,
			   GError **error)
{
	const char *option = request->profile				     ? "--profile" :
			     request->fragments				     ? "--config" :
			     request->builtin_dirs && *request->builtin_dirs ? "--builtin" :
			     request->builtin_lab			     ? "the built-in form" :
									       NULL;

	return !option ||
	       fail(error, STATUS_USAGE,
		    "%s needs a kernel that modlab builds, and %s is ready made\nUse --kernel lab, or give --kernel a source tree.",
		    option, kernel->name);
}

static bool open_host(struct kernel *kernel, GError **error)
{
	struct utsname host;

	if (!arch_is_host(kernel->arch))
		return fail(
			error, STATUS_USAGE,
			"the host's kernel is not for %s\nGive --kernel the path of one that is.",
			kernel->arch->name);
	uname(&host);
	kernel->private->is_running = true;
	return prebuilt_open_root(kernel, "/", host.release, error);
}

static bool open_prebuilt(struct kernel *kernel, const char *path, GError **error)
{
	g_autofree char *config = existing_path("%s/.config", path);
	g_autofree char *modules = prebuilt_modules_home(path);
	g_auto(GStrv) in_output = match(IN_OUTPUT, path);
	g_auto(GStrv) in_root = match(IN_ROOT, path);

	if (in_root)
		return prebuilt_open_root(kernel, *in_root[1] ? in_root[1] : "/", in_root[2],
					  error);
	if (in_output)
		return prebuilt_open_output(kernel, in_output[1], error);
	if (config && g_file_test(config, G_FILE_TEST_IS_REGULAR))
		return prebuilt_open_output(kernel, path, error);
	if (modules)
		return prebuilt_open_root(kernel, path, NULL, error);
	return fail(error, STATUS_USAGE, "%s is no kernel\n" FORMS, kernel->name);
}

static bool open_path(struct kernel *kernel, const struct kernel_request *request, GError **error)
{
	g_autofree char *path = realpath(kernel->name, NULL);

	if (!path && strchr(kernel->name, '/'))
		return fail_errno(error, STATUS_USAGE, "cannot read %s", kernel->name);
	if (!path)
		return fail(error, STATUS_USAGE,
			    "there is no kernel '%s'; the nearest is '%s'\n" FORMS, kernel->name,
			    text_nearest(kernel->name,
					 ARGV("distro", "distro:6.1", "distro:latest", "lab",
					      "lab:6.1", "lab:latest", "host")));
	if (tree_is_kernel_source(path))
		return build_tree(kernel, request, path, error);
	if (g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
	    g_regex_match_simple(TARBALL, kernel->name, G_REGEX_RAW, 0))
		return build_tarball(kernel, request, path, error);
	return needs_no_build(kernel, request, error) && open_prebuilt(kernel, path, error);
}

bool kernel_spec_is_path(const char *spec)
{
	g_auto(GStrv) named = match(NAMED, spec);

	return !named && !g_str_equal(spec, "host");
}

bool spec_open(struct kernel *kernel, const struct kernel_request *request, GError **error)
{
	g_auto(GStrv) named = match(NAMED, kernel->name);
	bool is_host = g_str_equal(kernel->name, "host");

	if (!named && !is_host)
		return open_path(kernel, request, error);
	if (named && g_str_equal(named[1], "lab"))
		return build_lab(kernel, request, named[2], error);
	if (!needs_no_build(kernel, request, error))
		return false;
	if (is_host || (!named[2] && !apt_is_installed()))
		return open_host(kernel, error);
	return distro_open(kernel, request, named[2], error);
}
