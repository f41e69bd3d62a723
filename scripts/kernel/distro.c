// SPDX-License-Identifier: GPL-2.0
/* The distribution's packaged kernel with its headers, unpacked into the cache. */
#include <string.h>
#include <unistd.h>

#include "scripts/base/fs.h"
#include "scripts/base/process.h"
#include "scripts/base/progress.h"
#include "scripts/kernel/image.h"
#include "scripts/kernel/package.h"
#include "scripts/kernel/private.h"

#define IMAGE_PACKAGE "linux-image-"
#define HEADERS_PACKAGE "linux-headers-"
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
	const struct apt_package *image;

	if (!package_add_newest(request, apt, release_of, packages, error))
		return false;
	image = packages->pdata[0];
	headers = g_strconcat(HEADERS_PACKAGE, release_of(apt, image->name), NULL);
	g_ptr_array_add(packages, g_hash_table_lookup(apt->packages, headers));
	return package_add_dependencies(apt, KERNEL_PARTS, packages, error);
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
	g_autofree char *text = NULL;
	g_autoptr(GString) makefile = NULL;

	if (!g_file_get_contents(path, &text, NULL, error))
		return false;
	makefile = g_string_new(text);
	if (!g_string_replace(makefile, "include /usr/src/",
			      "include $(realpath $(dir $(lastword $(MAKEFILE_LIST)))..)/", 0))
		return true;
	return g_file_set_contents(path, makefile->str, -1, error);
}

struct indexing {
	const char *dir;
	const char *release;
};

/* A thread; returns a GError or NULL. */
static void *run_indexing(void *data)
{
	const struct indexing *job = data;
	GError *error = NULL;

	index_modules(job->dir, job->release, &error);
	return error;
}

static bool finish(const char *dir, GError **error)
{
	g_autofree char *vmlinux = g_build_filename(dir, "vmlinux", NULL);
	g_autofree char *lib = g_build_filename(dir, "lib", NULL);
	g_autofree char *release = NULL;
	g_autofree char *image = NULL;
	struct indexing job = { .dir = dir };
	GError *depmod_error;
	GThread *indexer;
	bool ok;

	/* Newer packages count on the root to have this link. */
	if (access(lib, F_OK) && !fs_make_link("usr/lib", lib, error))
		return false;
	release = unpacked_release(dir, error);
	if (!release)
		return false;
	image = g_strdup_printf("%s/boot/vmlinuz-%s", dir, release);
	job.release = release;

	progress_update("indexing the modules of %s", release);
	indexer = g_thread_new("depmod", run_indexing, &job);
	ok = relocate_headers(dir, release, error) && image_unpack(image, vmlinux, error);
	depmod_error = g_thread_join(indexer);
	progress_done();
	if (depmod_error)
		g_propagate_error(ok ? error : NULL, depmod_error);
	return ok && !depmod_error;
}

bool distro_open(struct kernel *kernel, const struct kernel_request *request, const char *series,
		 GError **error)
{
	const struct package_request wanted = {
		.cache_kind = "distro",
		.noun = "kernel",
		.revision = 1,
		.choose = choose,
		.finish = finish,
		.arch = request->arch,
		.words = ARGV(series),
		.cached_only = request->cached_only,
	};
	const char *dir = kernel_hold(kernel, package_get(&wanted, error));

	kernel->release = dir ? unpacked_release(dir, error) : NULL;
	if (!kernel->release)
		return false;
	/* A CROSS_COMPILE that is set for some board has no say in the host's own kind of kernel. */
	if (arch_is_host(kernel->arch))
		kernel->make_args = g_new0(char *, 1);
	kernel->id = g_path_get_basename(dir);
	kernel->image = g_strdup_printf("%s/boot/vmlinuz-%s", dir, kernel->release);
	kernel->vmlinux = existing_path("%s/vmlinux", dir);
	kernel->config_path = g_strdup_printf("%s/boot/config-%s", dir, kernel->release);
	kernel->build_dir = g_strdup_printf("%s/usr/src/linux-headers-%s", dir, kernel->release);
	kernel->modules_dir = g_strdup_printf("%s/lib/modules/%s", dir, kernel->release);
	return true;
}
