// SPDX-License-Identifier: GPL-2.0
/*
 * A guest gets its files in two steps. modlab's own files are in the initramfs, and therefore in the
 * snapshot. The user's files are sent after the restore, so that an edit never needs a new boot.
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

/* The agent needs these drivers to reach the host. */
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
	bool listening; /* the device manager runs from the start */
	struct vm_config config;
	struct fileset *initramfs;
	struct fileset *late_files;
	GPtrArray *builds; /* each struct module_build keeps its files from being evicted */
	struct args user_files;
	struct args lab_files;
	struct args boot_modules;
	char *append;
	char *prepare;
	char *busybox;
	char **qemu_args;
};

/* Adds those of @words that are not in @list yet. */
static void add_missing(struct args *list, const char *const *words)
{
	for (; words && *words; words++)
		if (!list->count || !g_strv_contains(list->words, *words))
			args_add(list, *words);
}

/* Takes over @build, and adds its .ko files to @files. */
static void keep_build(struct lab *lab, struct module_build *build, struct args *files)
{
	g_ptr_array_add(lab->builds, build);
	for (guint i = 0; i < build->files->len; i++)
		args_add(files, build->files->pdata[i]);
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
		keep_build(lab, build, &lab->user_files);
	}
	return builds;
}

static bool add_set(struct lab *lab, const char *set, GError **error)
{
	g_autofree char *firmware = g_build_filename("modules", set, "firmware", NULL);
	struct module_build *build = modbuild_lab_set(lab->kernel, set, error);

	if (!build)
		return false;
	keep_build(lab, build, &lab->lab_files);
	return lab_userspace_add_data(firmware, "/lib/firmware", 0644, lab->initramfs, error);
}

static bool add_sets(struct lab *lab, const struct guest_request *request, GError **error)
{
	g_auto(args) sets = {};

	if (!request->without_demo)
		args_add(&sets, "demo");
	if (lab->userspace)
		args_add(&sets, "board", request->without_demo ? NULL : "bus");
	add_missing(&sets, request->sets);
	for (size_t i = 0; i < sets.count; i++)
		if (!add_set(lab, sets.words[i], error))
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

static bool stage_modules(struct lab *lab, const struct guest_request *request, GError **error)
{
	const struct kernel *kernel = lab->kernel;
	struct stage_request modules = { .lab_files = lab->lab_files.words };
	g_auto(args) link = {}, link_paths = {}, names = {};

	for (size_t i = 0; i < G_N_ELEMENTS(link_drivers); i++)
		if (!g_strcmp0(kernel_option(kernel, link_drivers[i].option), "m"))
			args_add(&link, link_drivers[i].module);
	args_add_all(&names, link.words);
	if (lab->userspace && !request->without_demo && kernel_option(kernel, "USB_XHCI_PCI"))
		args_add(&names, "xhci_pci");
	add_missing(&names, request->kernel_modules);
	modules.kernel_names = names.words;
	if (!staging_add_modules(kernel, &modules, NULL, lab->initramfs, error))
		return false;
	if (!staging_load_order(kernel, lab->initramfs, link.words, &link_paths, error))
		return false;
	add_missing(&lab->boot_modules, link_paths.words);
	add_missing(&lab->boot_modules, request->vm.boot_modules);

	modules.user_files = lab->user_files.words;
	if (modules.user_files &&
	    !staging_add_modules(kernel, &modules, lab->initramfs, lab->late_files, error))
		return false;
	if (request->without_depmod)
		drop_indexes(lab->late_files);
	return true;
}

/* A guest of the host's architecture uses the host's busybox. */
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

/* The kernel uses the last value of an option. The command's own options come last, so they win. */
static char *join_cmdline(const struct kernel *kernel, const char *user,
			  const struct vm_config *wanted)
{
	/* With KASAN, ACPI may time out and leave a device without an interrupt. */
	const char *routing =
		kernel_option(kernel, "KASAN") ? lab_quick_irq_routing(kernel, wanted->cpus) : NULL;

	return g_strstrip(g_strjoin(" ", routing ?: "", user ?: "", wanted->append ?: "", NULL));
}

/* A module is in memory three times: as a file, as the loader's copy, and as the loaded module. */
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
			"the modules and firmware total %d MiB, but the limit is %d MiB\nGive only the files that are needed, or run strip -g on the modules.",
			(int)total_mb, USER_FILES_LIMIT_MB);
	/* Each memory size needs its own snapshot, so the size is rounded up to a power of two. */
	if (total_mb > SMALL_USER_FILES_MB)
		lab->config.memory_mb =
			MAX(lab->config.memory_mb, 1U << g_bit_storage(3 * total_mb + 256));
	return true;
}

static void configure(struct lab *lab, const struct options *options,
		      const struct guest_request *request)
{
	const char *listen = request->listener == LISTENER_TRACED ? "listen trace" : "listen start";
	const struct vm_config *wanted = &request->vm;
	const struct kernel *kernel = lab->kernel;
	struct vm_config *config = &lab->config;

	if (wanted->initramfs)
		fileset_add_all(lab->initramfs, wanted->initramfs);
	lab->append = join_cmdline(kernel, options->append, wanted);
	lab->qemu_args = lab_plug_qemu_args(kernel->arch, wanted->qemu_args);
	lab->listening = lab->userspace && request->listener != LISTENER_OFF;
	lab->prepare = lab->listening ? g_strconcat(listen, " || exit\n", wanted->prepare, NULL) :
					g_strdup(wanted->prepare);

	*config = *wanted;
	config->prepare = lab->prepare;
	config->busybox = wanted->busybox ?: lab->busybox;
	config->qemu_args = ARGV_OF(lab->qemu_args);
	config->arch = kernel->arch;
	config->hz = g_ascii_strtoull(kernel_option(kernel, "HZ") ?: "0", NULL, 10);
	config->cold = wanted->cold || options->cold;
	config->image = config->cold ? kernel->image : kernel->fast_image ?: kernel->image;
	config->append = lab->append;
	config->accel = wanted->accel ?: options->accel;
	config->initramfs = lab->initramfs;
	config->boot_modules = lab->boot_modules.words;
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
	add_missing(&lab->user_files, request->user_files);
	if (!fetch_busybox(lab, error))
		return NULL;
	if (!lab_userspace_add(lab->userspace, kernel->arch, lab->initramfs, error))
		return NULL;
	if (!add_sets(lab, request, error))
		return NULL;
	if (!stage_modules(lab, request, error))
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
	args_clear(&lab->user_files);
	args_clear(&lab->lab_files);
	args_clear(&lab->boot_modules);
	g_free(lab->append);
	g_free(lab->prepare);
	g_free(lab->busybox);
	g_strfreev(lab->qemu_args);
	g_free(lab);
}

const char *const *lab_user_files(const struct lab *lab)
{
	static const char *const none[] = { NULL };

	return lab->user_files.words ?: none;
}

const struct fileset *lab_files(const struct lab *lab, bool late)
{
	return late ? lab->late_files : lab->initramfs;
}

struct vm *lab_boot(const struct lab *lab, GError **error)
{
	bool must_reload = lab->late_files->files->len && lab->listening &&
			   lab->userspace->reads_once;
	g_autoptr(vm_handle) guest = vm_start(&lab->config, error);

	if (!guest || !vm_send(guest, lab->late_files, error))
		return NULL;
	if (must_reload && !vm_shell(guest, "listen reload", NULL, error))
		return NULL;
	return g_steal_pointer(&guest);
}
