// SPDX-License-Identifier: GPL-2.0
/* Opening a kernel: what the value of --kernel means, and what is the same for every kind. */
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "scripts/lib/apt/apt.h"
#include "scripts/lib/apt/toolchain.h"
#include "scripts/lib/base/cache_usage.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/base/progress.h"
#include "scripts/lib/base/text.h"
#include "scripts/lib/kernel/config.h"
#include "scripts/lib/kernel/private.h"
#include "scripts/lib/modsource/path.h"

#define FORMS                                                                                    \
	"--kernel takes distro, distro:SERIES, lab, lab:SERIES, host, or the path of a source\n" \
	"tree, a source tarball, a build directory, or a root with boot/ and lib/modules/.\n"    \
	"SERIES is a number such as 6.12, or the word latest."

#define NAMED "^(distro|lab)(?::(latest|\\d+(?:\\.\\d+)*))?$"
#define TARBALL "\\.(tar(\\.\\w+)?|t[gx]z|tbz2?|tzst)$"
#define IN_OUTPUT "^(.*)/(?:vmlinux|arch/[^/]+/boot/[^/]*Image[^/]*)$"
#define IN_ROOT "^(.*?)/(?:boot/(?:vmlinu[xz]|Image)-|(?:usr/)?lib/modules/)([^/]+)$"

/* Returns the whole match and then the groups of @pattern in @text, or NULL for no match. */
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
	return kernel_prebuilt_open_root(kernel, "/", host.release, error);
}

static bool open_prebuilt(struct kernel *kernel, const char *path, GError **error)
{
	g_autofree char *config = kernel_existing_path("%s/.config", path);
	g_autofree char *modules = kernel_prebuilt_modules_home(path);
	g_auto(GStrv) in_output = match(IN_OUTPUT, path);
	g_auto(GStrv) in_root = match(IN_ROOT, path);

	if (in_root)
		return kernel_prebuilt_open_root(kernel, *in_root[1] ? in_root[1] : "/", in_root[2],
						 error);
	if (in_output)
		return kernel_prebuilt_open_output(kernel, in_output[1], error);
	if (config && g_file_test(config, G_FILE_TEST_IS_REGULAR))
		return kernel_prebuilt_open_output(kernel, path, error);
	if (modules)
		return kernel_prebuilt_open_root(kernel, path, NULL, error);
	return fail(error, STATUS_USAGE, "%s is not a kernel\n" FORMS, kernel->name);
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
	if (modsource_path_is_kernel_source(path))
		return kernel_build_tree(kernel, request, path, error);
	if (g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
	    g_regex_match_simple(TARBALL, kernel->name, G_REGEX_RAW, 0))
		return kernel_build_tarball(kernel, request, path, error);
	if (!needs_no_build(kernel, request, error))
		return false;
	return open_prebuilt(kernel, path, error);
}

bool kernel_spec_is_path(const char *spec)
{
	g_auto(GStrv) named = match(NAMED, spec);

	return !named && !g_str_equal(spec, "host");
}

static bool open_spec(struct kernel *kernel, const struct kernel_request *request, GError **error)
{
	g_auto(GStrv) named = match(NAMED, kernel->name);
	bool is_host = g_str_equal(kernel->name, "host");

	if (!named && !is_host)
		return open_path(kernel, request, error);
	if (named && g_str_equal(named[1], "lab"))
		return kernel_build_lab(kernel, request, named[2], error);
	if (!needs_no_build(kernel, request, error))
		return false;
	if (is_host || (!named[2] && !apt_is_installed()))
		return open_host(kernel, error);
	return kernel_distro_open(kernel, request, named[2], error);
}

/* The value of LLVM= with which to build modules for a kernel that came ready made. */
static char *llvm_for(const struct kernel *kernel)
{
	const char *version = kernel_option(kernel, "CLANG_VERSION");
	g_autofree char *clang = NULL;
	g_autofree char *found = NULL;

	if (!kernel_option(kernel, "CC_IS_CLANG"))
		return NULL;
	clang = g_strdup_printf("clang-%d", (int)g_ascii_strtoll(version ?: "", NULL, 10) / 10000);
	found = g_find_program_in_path(clang);
	return g_strdup(g_getenv("LLVM") ?: found ? strchr(clang, '-') : "1");
}

static char **ready_made_make_args(const struct kernel *kernel)
{
	g_autofree char *usual = arch_tool_prefix(kernel->arch);
	g_autofree char *llvm = llvm_for(kernel);
	const char *prefix = g_getenv("CROSS_COMPILE");

	if (!kernel_is_for(kernel, kernel->arch))
		return g_new0(char *, 1);
	return apt_toolchain_make_args(kernel->arch, prefix && *prefix ? prefix : usual, llvm);
}

/* Debian's headers call the compiler that built the kernel. All others call the usual one. */
static char *compiler_for_modules(const struct kernel *kernel)
{
	g_autofree char *variables =
		kernel_existing_path("%s/" DEBIAN_VARIABLES, kernel->build_dir ?: "");
	const char *version = kernel_option(kernel, "CC_VERSION_TEXT");

	if (variables && version)
		return g_strndup(version, strcspn(version, " "));
	return apt_toolchain_compiler(kernel->make_args);
}

static void derive_defaults(struct kernel *kernel)
{
	/* Entered through PVH, a kernel with KASAN resets before it has a console. */
	bool enters_elf = kernel->arch->boots_elf && kernel->vmlinux &&
			  kernel_option(kernel, "PVH") && !kernel_option(kernel, "KASAN");

	kernel->fast_image = g_strdup(enters_elf ? kernel->vmlinux : kernel->image);
	if (!kernel->image)
		kernel->image = g_strdup(kernel->fast_image);
	if (!kernel->make_args)
		kernel->make_args = ready_made_make_args(kernel);
	if (!kernel->compiler)
		kernel->compiler = compiler_for_modules(kernel);
}

static bool needs_building(const struct kernel_request *request)
{
	return request->profile || request->fragments || request->builtin_dirs ||
	       request->builtin_lab;
}

/* Sets *@was_damaged if it failed with a damaged cache entry, which is then discarded. */
static struct kernel *try_to_open(const struct kernel_request *request, bool *was_damaged,
				  GError **error)
{
	g_autoptr(kernel) kernel = g_new0(struct kernel, 1);

	kernel->name = g_strdup(request->spec ?: needs_building(request) ? "lab" : "distro");
	kernel->arch = request->arch;
	kernel->private = g_new0(struct kernel_private, 1);
	kernel->private->config = kernel_config_new();
	kernel->private->held = g_ptr_array_new_with_free_func((GDestroyNotify)cache_release);
	if (!open_spec(kernel, request, error) || !kernel_load_config(kernel, error)) {
		*was_damaged = !request->cached_only && !kernel_verify(kernel, NULL);
		return NULL;
	}
	derive_defaults(kernel);
	return cache_usage_keep_to_limit(error) ? g_steal_pointer(&kernel) : NULL;
}

struct kernel *kernel_open(const struct kernel_request *request, GError **error)
{
	bool was_damaged = false;
	struct kernel *kernel = try_to_open(request, &was_damaged, error);

	if (!was_damaged)
		return kernel;
	progress_note("Part of the cache is damaged, so it is made afresh");
	g_clear_error(error);
	return try_to_open(request, &was_damaged, error);
}
