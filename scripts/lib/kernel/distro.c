// SPDX-License-Identifier: GPL-2.0
/* The distribution's packaged kernel with its headers, unpacked into the cache. */
#include <string.h>
#include <unistd.h>

#include "scripts/lib/apt/package.h"
#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/pool.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/base/text.h"
#include "scripts/lib/kernel/distro_tools.h"
#include "scripts/lib/kernel/image.h"
#include "scripts/lib/kernel/private.h"

#define IMAGE_PACKAGE "linux-image-"
#define HEADERS_PACKAGE "linux-headers-"
/* Ubuntu keeps most drivers in this package, on which its kernel does not depend. */
#define EXTRA_MODULES_PACKAGE "linux-modules-extra-"
#define KERNEL_PARTS "^linux-[a-z0-9.-]*(base|binary|headers|kbuild|modules)-\\d"

/* Debian names the plain flavour after the architecture, and Ubuntu calls it "generic". */
static const char *release_of(const struct apt *apt, const char *name)
{
	g_autofree char *pattern = NULL;
	g_autofree char *headers = NULL;

	if (!g_str_has_prefix(name, IMAGE_PACKAGE))
		return NULL;
	name += strlen(IMAGE_PACKAGE);
	headers = g_strconcat(HEADERS_PACKAGE, name, NULL);
	pattern = g_strdup_printf("^\\d+\\.\\d+\\.\\d+[^-]*(-\\d+)?-(%s|generic)$",
				  apt->arch->debian);
	if (!g_hash_table_contains(apt->packages, headers) ||
	    !g_regex_match_simple(pattern, name, 0, 0))
		return NULL;
	return name;
}

static bool choose(const struct package_request *request, struct apt *apt, GPtrArray *packages,
		   GError **error)
{
	g_autofree char *headers = NULL;
	g_autofree char *extra = NULL;
	const struct apt_package *image;

	if (!apt_package_add_newest(request, apt, packages, error))
		return false;
	if (!packages->len)
		return true;
	image = packages->pdata[0];
	headers = g_strconcat(HEADERS_PACKAGE, release_of(apt, image->name), NULL);
	extra = g_strconcat(EXTRA_MODULES_PACKAGE, release_of(apt, image->name), NULL);
	if (!apt_package_add_named(apt, ARGV(headers, extra), packages, error))
		return false;
	return apt_package_add_dependencies(apt, KERNEL_PARTS, packages, error);
}

static char *unpacked_release(const char *dir, GError **error)
{
	g_autofree char *modules = g_build_filename(dir, "lib/modules", NULL);
	g_autoptr(GPtrArray) names = fs_list_dir(modules, error);

	if (names && names->len != 1)
		fail(error, STATUS_UNTESTABLE, "%s should hold one kernel's modules", modules);
	return names && names->len == 1 ? g_strdup(names->pdata[0]) : NULL;
}

/* Debian's headers include their common half from where it would be installed. */
static bool relocate_headers(const char *dir, const char *release, GError **error)
{
	g_autofree char *path =
		g_strdup_printf("%s/usr/src/linux-headers-%s/Makefile", dir, release);
	g_autofree char *common = NULL;
	g_autofree char *source = NULL;
	g_autofree char *ours = NULL;
	g_autofree char *text = NULL;

	if (!g_file_get_contents(path, &text, NULL, error))
		return false;
	common = text_capture("(?m)^include /usr/src/(.*)/Makefile$", text);
	if (!common)
		return true;
	source = g_strconcat("$(KBUILD_OUTPUT)/../", common, NULL);
	ours = kernel_output_makefile(source);
	return g_file_set_contents(path, ours, -1, error);
}

/* Debian 12 puts a kernel's image and config in boot/. Later packages put them with the modules. */
static char *find_part(const char *dir, const char *name, const char *release)
{
	return kernel_existing_path("%s/boot/%s-%s", dir, name, release) ?:
		       g_strdup_printf("%s/lib/modules/%s/%s", dir, release, name);
}

struct unpacked {
	const char *dir;
	const char *release;
};

/* These two tasks take seconds each, so they run side by side. */
static bool index_or_unpack(size_t task, void *data, GError **error)
{
	const struct unpacked *kernel = data;
	g_autofree char *image = find_part(kernel->dir, "vmlinuz", kernel->release);
	g_autofree char *vmlinux = g_build_filename(kernel->dir, "vmlinux", NULL);

	return task ? kernel_image_unpack(image, vmlinux, error) :
		      kernel_index_modules(kernel->dir, kernel->release, error);
}

static bool prepare_kernel(const char *dir, GError **error)
{
	g_autofree char *lib = g_build_filename(dir, "lib", NULL);
	struct unpacked kernel = { .dir = dir };
	const struct pool pool = {
		.tasks = 2,
		.threads = 2,
		.run = index_or_unpack,
		.data = &kernel,
		.activity = "indexing the kernel: step",
	};
	g_autofree char *release = NULL;

	/* Newer packages count on the root to have this link. */
	if (access(lib, F_OK) && !fs_make_link("usr/lib", lib, error))
		return false;
	kernel.release = release = unpacked_release(dir, error);
	if (!release || !relocate_headers(dir, release, error))
		return false;
	return pool_run(&pool, error);
}

static bool fill(const struct package_request *request, struct apt *apt, const GPtrArray *packages,
		 const char *dir, GError **error)
{
	const struct apt_package *image = packages->pdata[0];
	g_autofree char *headers =
		g_strdup_printf("%s/usr/src/linux-headers-%s", dir, release_of(apt, image->name));

	if (!apt_unpack(apt, packages, dir, error))
		return false;
	if (!prepare_kernel(dir, error))
		return false;
	return kernel_distro_tools_install(apt, packages, dir, headers, error);
}

static struct package_request distro_request(const struct arch *arch, const char *const *words)
{
	return (struct package_request){
		.cache_kind = "distro",
		.noun = "kernel",
		.revision = 2,
		.arch = arch,
		.words = words,
		.in_any_suite = words[0],
		.choose = choose,
		.fill = fill,
		.version_of = release_of,
	};
}

GPtrArray *kernel_distro_offers(const struct arch *arch, GError **error)
{
	const struct package_request request = distro_request(arch, ARGV(PACKAGE_LATEST));

	return apt_package_offers(&request, error);
}

bool kernel_distro_open(struct kernel *kernel, const struct kernel_request *request,
			const char *series, GError **error)
{
	struct package_request wanted = distro_request(request->arch, ARGV(series));
	const char *dir;

	wanted.cached_only = request->cached_only;
	dir = kernel_hold(kernel, apt_package_get(&wanted, error));
	kernel->release = dir ? unpacked_release(dir, error) : NULL;
	if (!kernel->release)
		return false;
	kernel->compiler = kernel_distro_tools_compiler(dir, kernel->arch);
	/* A CROSS_COMPILE that is set for some board has no say in a kernel that has its compiler. */
	if (kernel->compiler || arch_is_host(kernel->arch))
		kernel->make_args = g_new0(char *, 1);
	kernel->id = g_path_get_basename(dir);
	kernel->image = find_part(dir, "vmlinuz", kernel->release);
	kernel->vmlinux = kernel_existing_path("%s/vmlinux", dir);
	kernel->config_path = find_part(dir, "config", kernel->release);
	kernel->build_dir = g_strdup_printf("%s/usr/src/linux-headers-%s", dir, kernel->release);
	kernel->modules_dir = g_strdup_printf("%s/lib/modules/%s", dir, kernel->release);
	return true;
}
