// SPDX-License-Identifier: GPL-2.0
/* Finding the parts of a kernel that someone else has built: installed, or in its output folder. */
#include <string.h>
#include <unistd.h>

#include "scripts/lib/base/args.h"
#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/text.h"
#include "scripts/lib/kernel/private.h"
#include "scripts/lib/modsource/path.h"

/* These paths start at a root, and '@' stands for the release. The likeliest comes first. */
static const char *const image_places[] = {
	"boot/vmlinuz-@", "boot/Image-@", "lib/modules/@/vmlinuz", "usr/lib/modules/@/vmlinuz",
	"boot/vmlinux-@", NULL,
};
static const char *const unversioned_image_places[] = {
	"boot/vmlinuz", "boot/bzImage", "boot/Image", "boot/Image.gz", NULL,
};
static const char *const config_places[] = {
	"boot/config-@",
	"lib/modules/@/config",
	"usr/lib/modules/@/config",
	NULL,
};
static const char *const header_places[] = {
	"usr/src/linux-headers-@",
	"usr/src/kernels/@",
	NULL,
};

static char *find_in(const char *root, const char *const *places, const char *release)
{
	for (; *places; places++) {
		g_autoptr(GString) place = g_string_new(*places);
		g_autofree char *path = NULL;

		g_string_replace(place, "@", release, 0);
		path = g_build_filename(root, place->str, NULL);
		if (!access(path, F_OK))
			return g_steal_pointer(&path);
	}
	return NULL;
}

/* The release that modules get when they are built in @dir; NULL if none can be. */
static char *release_of_headers(const char *dir)
{
	g_autofree char *path = g_build_filename(dir, "include/generated/utsrelease.h", NULL);
	g_autofree char *text = fs_read_text(path, NULL);

	return text_capture("\"(.*)\"", text ?: "");
}

/* Headers of another release would only give modules that the kernel refuses. */
static char *find_headers(const struct kernel *kernel, const char *root)
{
	g_autofree char *link = g_strconcat(kernel->modules_dir ?: "", "/build", NULL);
	g_autofree char *target = g_file_read_link(link, NULL);
	g_autofree char *in_root = g_build_filename(root, target, NULL);
	g_autofree char *usual = find_in(root, header_places, kernel->release);
	const char *const candidates[] = { in_root, usual, link };

	for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
		g_autofree char *release = candidates[i] ? release_of_headers(candidates[i]) : NULL;

		if (!g_strcmp0(release, kernel->release))
			return realpath(candidates[i], NULL);
	}
	return NULL;
}

char *kernel_prebuilt_modules_home(const char *root)
{
	/* usr/lib is tried first, because lib may be a link that leads out of the root. */
	return find_in(root, ARGV("usr/lib/modules", "lib/modules"), "");
}

/* Removed kernels leave their folders behind, so only those with an image count, if any has one. */
static GPtrArray *list_releases(const char *root, const char *home, GError **error)
{
	g_autoptr(GPtrArray) all = fs_list_dir(home, error);
	g_autoptr(GPtrArray) with_image = g_ptr_array_new_with_free_func(g_free);

	for (guint i = 0; all && i < all->len; i++) {
		g_autofree char *image = find_in(root, image_places, all->pdata[i]);

		if (image)
			g_ptr_array_add(with_image, g_strdup(all->pdata[i]));
	}
	return with_image->len ? g_steal_pointer(&with_image) : g_steal_pointer(&all);
}

static char *only_release(const char *root, const char *home, GError **error)
{
	g_autoptr(GPtrArray) releases = list_releases(root, home, error);
	g_autoptr(GString) choices = g_string_new(NULL);

	if (!releases)
		return NULL;
	if (releases->len == 1)
		return g_strdup(releases->pdata[0]);
	for (guint i = 0; i < releases->len; i++)
		g_string_append_printf(choices, "\n  %s/%s", home, (char *)releases->pdata[i]);
	fail(error, STATUS_USAGE, "%s holds %u kernels\n%s%s", root, releases->len,
	     releases->len ? "Give --kernel one of:" : "Install one there with its modules.",
	     choices->str);
	return NULL;
}

/* An image without a release in its name can only be placed if there is just one kernel. */
static char *find_image(const char *root, const char *home, const char *release)
{
	char *image = find_in(root, image_places, release);
	g_autofree char *only = image || !home ? NULL : only_release(root, home, NULL);

	return g_strcmp0(only, release) ? image : find_in(root, unversioned_image_places, "");
}

bool kernel_prebuilt_open_root(struct kernel *kernel, const char *root, const char *release,
			       GError **error)
{
	g_autofree char *home = kernel_prebuilt_modules_home(root);

	kernel->release = release ? g_strdup(release) : only_release(root, home, error);
	if (!kernel->release)
		return false;
	kernel->modules_dir = home ? kernel_existing_path("%s/%s", home, kernel->release) : NULL;
	kernel->build_dir = find_headers(kernel, root);
	kernel->config_path = find_in(root, config_places, kernel->release);
	if (!kernel->config_path && kernel->build_dir)
		kernel->config_path = kernel_existing_path("%s/.config", kernel->build_dir);
	kernel->image = find_image(root, home, kernel->release);
	if (kernel->image && access(kernel->image, R_OK))
		kernel->private->unreadable_image = g_steal_pointer(&kernel->image);
	return kernel_adopt(kernel, root, error);
}

/* The source is the build folder itself, its "source" link, or a neighbour after a move. */
static char *find_source(const char *dir)
{
	g_autofree char *link = g_build_filename(dir, "source", NULL);
	g_autofree char *target = g_file_read_link(link, NULL);
	g_autofree char *name = g_path_get_basename(target ?: ".");
	g_autofree char *parent = g_path_get_dirname(dir);
	g_autofree char *sibling = g_build_filename(parent, name, NULL);
	const char *const candidates[] = { dir, link, parent, sibling };

	for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++)
		if (modsource_path_is_kernel_source(candidates[i]))
			return realpath(candidates[i], NULL);
	return NULL;
}

bool kernel_prebuilt_open_output(struct kernel *kernel, const char *dir, GError **error)
{
	g_autofree char *linked = kernel_existing_path("%s/modules.builtin", dir);
	g_autofree char *symvers = kernel_existing_path("%s/Module.symvers", dir);

	kernel->release = release_of_headers(dir);
	if (!kernel->release || !symvers)
		return fail(
			error, STATUS_USAGE,
			"the build in %s is not finished, or has no module support\nRun make there, or give --kernel the source tree.",
			dir);
	kernel->config_path = g_build_filename(dir, ".config", NULL);
	if (!kernel_load_config(kernel, error))
		return false;
	kernel->image = kernel_existing_path("%s/%s", dir, kernel->arch->image);
	/* The vmlinux among a distribution's headers holds nothing but type information. */
	kernel->vmlinux = linked ? kernel_existing_path("%s/vmlinux", dir) : NULL;
	kernel->build_dir = g_strdup(dir);
	kernel->output_dir = g_strdup(dir);
	kernel->source_dir = find_source(dir);
	kernel->signing_key = kernel_existing_path("%s/certs/signing_key.pem", dir);
	return kernel_adopt(kernel, "/", error);
}
