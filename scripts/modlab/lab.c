// SPDX-License-Identifier: GPL-2.0
/*
 * A guest's files come in two lots. What modlab brings is in the initramfs, and so in the
 * snapshot. What the user brings is sent after the restore, so that an edit never costs a boot.
 */
#include "scripts/modlab/lab.h"

#include "scripts/base/fs.h"
#include "scripts/base/progress.h"
#include "scripts/kernel/module.h"
#include "scripts/kernel/stage.h"

/* What the agent needs to reach the host, unless the kernel has it built in. */
static const struct {
	const char *option;
	const char *module;
} link_drivers[] = {
	{ .option = "VIRTIO_PCI", .module = "virtio_pci" },
	{ .option = "VIRTIO_CONSOLE", .module = "virtio_console" },
};

struct lab {
	const struct kernel *kernel;
	struct vm_config config;
	struct fileset *initramfs;
	struct fileset *late_files;
	GPtrArray *builds; /* of struct module_build, which keep their files in the cache */

	/* NULL-terminated lists of strings. */
	GPtrArray *user_files;
	GPtrArray *lab_files;
	GPtrArray *kernel_names;
	GPtrArray *boot_modules;

	char *append;
};

static GPtrArray *list_new(void)
{
	return g_ptr_array_new_null_terminated(1, g_free, TRUE);
}

static void list_add(GPtrArray *list, const char *const *strings)
{
	for (; strings && *strings; strings++)
		g_ptr_array_add(list, g_strdup(*strings));
}

static const char *const *list_strings(const GPtrArray *list)
{
	return (const char *const *)list->pdata;
}

/* Takes over @build, which is NULL if it failed, and adds its files to @files. */
static bool keep_build(struct lab *lab, struct module_build *build, GPtrArray *files)
{
	if (!build)
		return false;
	g_ptr_array_add(lab->builds, build);
	for (guint i = 0; i < build->files->len; i++)
		g_ptr_array_add(files, g_strdup(build->files->pdata[i]));
	return true;
}

static bool build_user_modules(struct lab *lab, const struct options *options, GError **error)
{
	const struct module_options how = { .jobs = options->kernel.jobs };
	g_autoptr(GPtrArray) builds = NULL;

	if (!options->modules)
		return true;
	builds = module_build_all(lab->kernel, options->modules, &how, error);
	while (builds && builds->len) {
		struct module_build *build = g_ptr_array_steal_index(builds, 0);

		if (build->log && *build->log)
			progress_note("%s", g_strchomp(build->log));
		keep_build(lab, build, lab->user_files);
	}
	return builds;
}

/* By content, so that every copy of modlab finds the same snapshot. */
static bool add_firmware(struct lab *lab, const char *set, GError **error)
{
	g_autofree char *relative = g_build_filename("modules", set, "firmware", NULL);
	g_autofree char *dir = fs_data_path(relative);
	g_autoptr(GPtrArray) names = NULL;

	if (!g_file_test(dir, G_FILE_TEST_IS_DIR))
		return true;
	names = fs_list_tree(dir, error);
	for (guint i = 0; names && i < names->len; i++) {
		g_autofree char *from = g_build_filename(dir, names->pdata[i], NULL);
		g_autofree char *to = g_build_filename("/lib/firmware", names->pdata[i], NULL);
		g_autofree char *content = NULL;
		size_t size;

		if (!g_file_get_contents(from, &content, &size, error))
			return false;
		fileset_add_data(lab->initramfs, to, 0644, content, (gssize)size);
	}
	return names;
}

static bool add_set(struct lab *lab, const char *set, GError **error)
{
	return keep_build(lab, module_build_lab(lab->kernel, set, error), lab->lab_files) &&
	       add_firmware(lab, set, error);
}

static bool add_sets(struct lab *lab, const struct guest_request *request, GError **error)
{
	if (!request->without_demo && !add_set(lab, "demo", error))
		return false;
	for (const char *const *set = request->sets; set && *set; set++)
		if (!add_set(lab, *set, error))
			return false;
	return true;
}

static bool stage(struct lab *lab, const struct guest_request *request, GError **error)
{
	g_autoptr(GPtrArray) link = g_ptr_array_new_null_terminated(1, NULL, TRUE);
	struct stage_request modules = { .lab_files = list_strings(lab->lab_files) };

	for (size_t i = 0; i < G_N_ELEMENTS(link_drivers); i++)
		if (!g_strcmp0(kernel_config(lab->kernel, link_drivers[i].option), "m"))
			g_ptr_array_add(link, (char *)link_drivers[i].module);
	list_add(lab->kernel_names, list_strings(link));
	list_add(lab->kernel_names, request->kernel_modules);
	modules.kernel_names = list_strings(lab->kernel_names);
	if (!stage_modules(lab->kernel, &modules, NULL, lab->initramfs, error) ||
	    !stage_load_order(lab->kernel, lab->initramfs, list_strings(link), lab->boot_modules,
			      error))
		return false;
	list_add(lab->boot_modules, request->vm.boot_modules);

	modules.user_files = list_strings(lab->user_files);
	return !lab->user_files->len ||
	       stage_modules(lab->kernel, &modules, lab->initramfs, lab->late_files, error);
}

/* The kernel takes the last of two settings, and a command's own are what it is testing. */
static char *join_cmdline(const char *user, const char *command)
{
	return g_strstrip(g_strjoin(" ", user ?: "", command ?: "", NULL));
}

static void configure(struct lab *lab, const struct options *options, const struct vm_config *wish)
{
	const struct kernel *kernel = lab->kernel;
	struct vm_config *config = &lab->config;

	if (wish->initramfs)
		fileset_add_all(lab->initramfs, wish->initramfs);
	lab->append = join_cmdline(options->append, wish->append);

	*config = *wish;
	config->arch = kernel->arch;
	config->cold = wish->cold || options->cold;
	config->image = config->cold ? kernel->image : kernel->fast_image ?: kernel->image;
	config->append = lab->append;
	config->accel = wish->accel ?: options->accel;
	config->initramfs = lab->initramfs;
	config->boot_modules = list_strings(lab->boot_modules);
}

struct lab *lab_new(const struct kernel *kernel, const struct options *options,
		    const struct guest_request *request, GError **error)
{
	g_autoptr(lab) lab = g_new(struct lab, 1);

	*lab = (struct lab){
		.kernel = kernel,
		.initramfs = fileset_new(),
		.late_files = fileset_new(),
		.builds = g_ptr_array_new_with_free_func((GDestroyNotify)module_build_free),
		.user_files = list_new(),
		.lab_files = list_new(),
		.kernel_names = list_new(),
		.boot_modules = list_new(),
	};
	if (!kernel_check_bootable(kernel, error) || !build_user_modules(lab, options, error))
		return NULL;
	list_add(lab->user_files, request->user_files);
	if (!add_sets(lab, request, error) || !stage(lab, request, error))
		return NULL;
	configure(lab, options, &request->vm);
	return g_steal_pointer(&lab);
}

void lab_free(struct lab *lab)
{
	if (!lab)
		return;
	fileset_free(lab->initramfs);
	fileset_free(lab->late_files);
	g_ptr_array_unref(lab->builds);
	g_ptr_array_unref(lab->user_files);
	g_ptr_array_unref(lab->lab_files);
	g_ptr_array_unref(lab->kernel_names);
	g_ptr_array_unref(lab->boot_modules);
	g_free(lab->append);
	g_free(lab);
}

const char *const *lab_user_files(const struct lab *lab)
{
	return list_strings(lab->user_files);
}

struct vm *lab_boot(const struct lab *lab, GError **error)
{
	g_autoptr(vm) vm = vm_start(&lab->config, error);

	if (!vm || (lab->late_files->files->len && !vm_send(vm, lab->late_files, error)))
		return NULL;
	return g_steal_pointer(&vm);
}
