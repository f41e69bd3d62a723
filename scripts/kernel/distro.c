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

/* Debian names the plain flavour after the architecture, and Ubuntu calls it "generic". */
static char *release_of(const struct apt *apt, const char *name)
{
	g_autofree char *pattern = NULL;
	g_autofree char *headers = NULL;

	if (!g_str_has_prefix(name, IMAGE_PACKAGE))
		return NULL;
	name += strlen(IMAGE_PACKAGE);
	headers = g_strconcat("linux-headers-", name, NULL);
	pattern = g_strdup_printf("^\\d+\\.\\d+\\.\\d+[^-]*(-\\d+)?-(%s|generic)$",
				  apt->arch->debian);
	if (!g_hash_table_contains(apt->packages, headers) ||
	    !g_regex_match_simple(pattern, name, 0, 0))
		return NULL;
	return g_strdup(name);
}

static void add_package(const struct apt *apt, const char *name, GPtrArray *packages)
{
	struct apt_package *package = g_hash_table_lookup(apt->packages, name);

	if (package && !g_ptr_array_find(packages, package, NULL))
		g_ptr_array_add(packages, package);
}

/* The headers, and the parts of the kernel that the image and the headers depend on. */
static void add_companions(const struct apt *apt, const char *release, GPtrArray *packages)
{
	g_autofree char *headers = g_strconcat("linux-headers-", release, NULL);

	add_package(apt, headers, packages);
	for (guint i = 0; i < packages->len; i++) {
		const struct apt_package *package = packages->pdata[i];

		for (char **name = package->depends; *name; name++)
			if (g_regex_match_simple(
				    "^linux-[a-z0-9.-]*(headers|kbuild|modules|binary|base)-\\d",
				    *name, 0, 0))
				add_package(apt, *name, packages);
	}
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
static void *index_modules(void *data)
{
	const struct indexing *job = data;
	const struct process depmod = {
		.argv = ARGV("depmod", "--config", "/dev/null", "--basedir", job->dir,
			     job->release),
	};
	GError *error = NULL;

	process_check(&depmod, NULL, &error);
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
	if (access(lib, F_OK) && symlink("usr/lib", lib))
		return fail_errno(error, STATUS_UNTESTABLE, "cannot create %s", lib);
	release = unpacked_release(dir, error);
	if (!release)
		return false;
	image = g_strdup_printf("%s/boot/vmlinuz-%s", dir, release);
	job.release = release;

	progress_update("indexing the modules of %s", release);
	indexer = g_thread_new("depmod", index_modules, &job);
	ok = relocate_headers(dir, release, error) && image_unpack(image, vmlinux, error);
	depmod_error = g_thread_join(indexer);
	progress_done();
	if (depmod_error)
		g_propagate_error(ok ? error : NULL, depmod_error);
	return ok && !depmod_error;
}

static const struct package_kind packaged_kernel = {
	.cache_kind = "distro",
	.noun = "kernel",
	.revision = 1,
	.version_of = release_of,
	.add_companions = add_companions,
	.finish = finish,
};

bool distro_open(struct kernel *kernel, const struct kernel_request *request, const char *series,
		 GError **error)
{
	const struct package_request wanted = {
		.kind = &packaged_kernel,
		.arch = request->arch,
		.series = series,
		.cached_only = request->cached_only,
	};
	const char *dir = kernel_hold(kernel, package_get(&wanted, error));

	kernel->release = dir ? unpacked_release(dir, error) : NULL;
	if (!kernel->release)
		return false;
	kernel->id = g_path_get_basename(dir);
	kernel->image = g_strdup_printf("%s/boot/vmlinuz-%s", dir, kernel->release);
	kernel->vmlinux = existing_path("%s/vmlinux", dir);
	kernel->config_path = g_strdup_printf("%s/boot/config-%s", dir, kernel->release);
	kernel->build_dir = g_strdup_printf("%s/usr/src/linux-headers-%s", dir, kernel->release);
	kernel->modules_dir = g_strdup_printf("%s/lib/modules/%s", dir, kernel->release);
	return true;
}
