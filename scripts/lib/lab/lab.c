// SPDX-License-Identifier: GPL-2.0
/*
 * A guest's files come in two lots. What modlab brings is in the initramfs, and so in the
 * snapshot. What the user brings is sent after the restore, so that an edit never costs a boot.
 */
#include "scripts/lib/lab/lab.h"

#include "scripts/lib/apt/package.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/base/progress.h"
#include "scripts/lib/lab/plug.h"
#include "scripts/lib/lab/userspace.h"
#include "scripts/lib/modbuild/module.h"
#include "scripts/lib/staging/stage.h"

#define MIB (1 << 20)
#define USER_FILES_LIMIT_MB 1024
#define SMALL_USER_FILES_MB 64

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
	const struct userspace *userspace; /* or NULL */
	bool listening;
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
	char *prepare;
	char *busybox;
	char **qemu_args;
};

static GPtrArray *list_new(void)
{
	return g_ptr_array_new_null_terminated(1, g_free, TRUE);
}

/* Leaves out those that @list has. */
static void list_add(GPtrArray *list, const char *const *strings)
{
	for (; strings && *strings; strings++)
		if (!g_ptr_array_find_with_equal_func(list, *strings, g_str_equal, NULL))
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
	builds = modbuild_all(lab->kernel, options->modules, &how, error);
	while (builds && builds->len) {
		struct module_build *build = g_ptr_array_steal_index(builds, 0);

		if (build->log && *build->log)
			progress_note("%s", g_strchomp(build->log));
		keep_build(lab, build, lab->user_files);
	}
	return builds;
}

static bool add_set(struct lab *lab, const char *set, GError **error)
{
	g_autofree char *firmware = g_build_filename("modules", set, "firmware", NULL);

	if (!keep_build(lab, modbuild_lab_set(lab->kernel, set, error), lab->lab_files))
		return false;
	return lab_userspace_add_data(firmware, "/lib/firmware", 0644, lab->initramfs, error);
}

static bool add_sets(struct lab *lab, const struct guest_request *request, GError **error)
{
	g_autoptr(GPtrArray) sets = list_new();

	if (!request->without_demo)
		list_add(sets, ARGV("demo"));
	if (lab->userspace)
		list_add(sets, request->without_demo ? ARGV("board") : ARGV("board", "bus"));
	list_add(sets, request->sets);
	for (guint i = 0; i < sets->len; i++)
		if (!add_set(lab, sets->pdata[i], error))
			return false;
	return true;
}

static void drop_indexes(struct fileset *files)
{
	for (guint i = files->files->len; i--;) {
		const struct fileset_file *file = files->files->pdata[i];

		if (g_pattern_match_simple("/lib/modules/*/modules.*", file->path))
			g_ptr_array_remove_index(files->files, i);
	}
}

static bool stage(struct lab *lab, const struct guest_request *request, GError **error)
{
	g_autoptr(GPtrArray) link = g_ptr_array_new_null_terminated(1, NULL, TRUE);
	struct stage_request modules = { .lab_files = list_strings(lab->lab_files) };

	for (size_t i = 0; i < G_N_ELEMENTS(link_drivers); i++)
		if (!g_strcmp0(kernel_option(lab->kernel, link_drivers[i].option), "m"))
			g_ptr_array_add(link, (char *)link_drivers[i].module);
	list_add(lab->kernel_names, list_strings(link));
	if (lab->userspace && !request->without_demo && kernel_option(lab->kernel, "USB_XHCI_PCI"))
		list_add(lab->kernel_names, ARGV("xhci_pci"));
	list_add(lab->kernel_names, request->kernel_modules);
	modules.kernel_names = list_strings(lab->kernel_names);
	if (!staging_add_modules(lab->kernel, &modules, NULL, lab->initramfs, error))
		return false;
	if (!staging_load_order(lab->kernel, lab->initramfs, list_strings(link), lab->boot_modules,
				error))
		return false;
	list_add(lab->boot_modules, request->vm.boot_modules);

	modules.user_files = list_strings(lab->user_files);
	if (lab->user_files->len &&
	    !staging_add_modules(lab->kernel, &modules, lab->initramfs, lab->late_files, error))
		return false;
	if (request->without_depmod)
		drop_indexes(lab->late_files);
	return true;
}

/* The host's own serves for its architecture. */
static bool fetch_busybox(struct lab *lab, GError **error)
{
	struct cache_entry *root;

	if (arch_is_host(lab->kernel->arch))
		return true;
	root = apt_package_programs(lab->kernel->arch, ARGV("busybox-static"), error);
	if (!root)
		return false;
	fileset_hold(lab->initramfs, root);
	lab->busybox = g_build_filename(root->path, "bin/busybox", NULL);
	if (!g_file_test(lab->busybox, G_FILE_TEST_EXISTS)) {
		g_free(lab->busybox);
		lab->busybox = g_build_filename(root->path, "usr/bin/busybox", NULL);
	}
	return true;
}

const char *lab_quick_irq_routing(const struct kernel *kernel, unsigned int cpus)
{
	const struct arch *arch = kernel->arch;

	if (!arch->quick_irq_routing || !kernel_option(kernel, arch->quick_irq_option))
		return NULL;
	if (cpus > 1 && !kernel_option(kernel, arch->quick_irq_smp_option))
		return NULL;
	return arch->quick_irq_routing;
}

/* The kernel takes the last of two settings, and a command's own are what it is testing. */
static char *join_cmdline(const struct kernel *kernel, const char *user,
			  const struct vm_config *wish)
{
	/* Under KASAN, ACPI may give up routing after 30 s, and leave the device no interrupt. */
	const char *routing =
		kernel_option(kernel, "KASAN") ? lab_quick_irq_routing(kernel, wish->cpus) : NULL;

	return g_strstrip(g_strjoin(" ", routing ?: "", user ?: "", wish->append ?: "", NULL));
}

/* A module is in memory as a file, as the loader's copy, and loaded. */
static bool size_memory(struct lab *lab, GError **error)
{
	gint64 total_mb, total = 0;

	for (guint i = 0; i < lab->late_files->files->len; i++) {
		const struct fileset_file *file = lab->late_files->files->pdata[i];
		struct stat info;

		if (file->source && !stat(file->source, &info))
			total += info.st_size;
	}
	total_mb = total / MIB;
	if (total_mb > USER_FILES_LIMIT_MB)
		return fail(
			error, STATUS_USAGE,
			"the modules and firmware come to %d MiB, and a guest takes %d\nGive only the files that are needed, or run strip -g on the modules.",
			(int)total_mb, USER_FILES_LIMIT_MB);
	/* Each size costs a snapshot, so there are few. */
	if (total_mb > SMALL_USER_FILES_MB)
		lab->config.memory_mb =
			MAX(lab->config.memory_mb, 1U << g_bit_storage(3 * total_mb + 256));
	return true;
}

static void configure(struct lab *lab, const struct options *options,
		      const struct guest_request *request)
{
	const char *listen = request->listener == LISTENER_TRACED ? "listen trace" : "listen start";
	const struct vm_config *wish = &request->vm;
	const struct kernel *kernel = lab->kernel;
	struct vm_config *config = &lab->config;

	if (wish->initramfs)
		fileset_add_all(lab->initramfs, wish->initramfs);
	lab->append = join_cmdline(kernel, options->append, wish);
	lab->qemu_args = lab_plug_qemu_args(kernel->arch, wish->qemu_args);
	lab->listening = lab->userspace && request->listener != LISTENER_OFF;
	lab->prepare = lab->listening ? g_strconcat(listen, " || exit\n", wish->prepare, NULL) :
					g_strdup(wish->prepare);

	*config = *wish;
	config->prepare = lab->prepare;
	config->busybox = wish->busybox ?: lab->busybox;
	config->qemu_args = (const char *const *)lab->qemu_args;
	config->arch = kernel->arch;
	config->hz = g_ascii_strtoull(kernel_option(kernel, "HZ") ?: "0", NULL, 10);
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
		.builds = g_ptr_array_new_with_free_func((GDestroyNotify)modbuild_free),
		.user_files = list_new(),
		.lab_files = list_new(),
		.kernel_names = list_new(),
		.boot_modules = list_new(),
	};
	if (options->with) {
		lab->userspace = lab_userspace_find(options->with, error);
		if (!lab->userspace)
			return NULL;
	}
	if (!kernel_check_bootable(kernel, error))
		return NULL;
	if (!lab_userspace_add_user_files(lab->userspace, options, lab->late_files, error))
		return NULL;
	if (!build_user_modules(lab, options, error))
		return NULL;
	list_add(lab->user_files, request->user_files);
	if (!fetch_busybox(lab, error))
		return NULL;
	if (!lab_userspace_add(lab->userspace, kernel->arch, lab->initramfs, error))
		return NULL;
	if (!add_sets(lab, request, error))
		return NULL;
	if (!stage(lab, request, error))
		return NULL;
	configure(lab, options, request);
	if (!size_memory(lab, error))
		return NULL;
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
	g_free(lab->prepare);
	g_free(lab->busybox);
	g_strfreev(lab->qemu_args);
	g_free(lab);
}

const char *const *lab_user_files(const struct lab *lab)
{
	return list_strings(lab->user_files);
}

const struct fileset *lab_files(const struct lab *lab, bool late)
{
	return late ? lab->late_files : lab->initramfs;
}

static bool send_late_files(const struct lab *lab, struct vm *vm, GError **error)
{
	if (!lab->late_files->files->len)
		return true;
	if (!vm_send(vm, lab->late_files, error))
		return false;
	return !lab->listening || !lab->userspace->reads_once ||
	       vm_shell(vm, "listen reload", NULL, error);
}

struct vm *lab_boot(const struct lab *lab, GError **error)
{
	g_autoptr(vm) guest = vm_start(&lab->config, error);

	return guest && send_late_files(lab, guest, error) ? g_steal_pointer(&guest) : NULL;
}
