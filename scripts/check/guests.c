// SPDX-License-Identifier: GPL-2.0
#include "scripts/check/guests.h"

#include "qemu/host/program.h"
#include "scripts/base/fs.h"
#include "scripts/check/session.h"
#include "scripts/kernel/module.h"
#include "scripts/lab/plug.h"

/* A cache that is merged with another cannot be seen to have been destroyed. */
#define OWN_CACHES "slab_nomerge"

/* Red zones and poison show overflows and double frees on a kernel that has no KASAN. */
#define SLAB_CHECKS "slub_debug=FZPU,kmalloc-*"

/* The devices are found before the snapshot is taken. */
#define START_USB "modprobe xhci_pci; sleep 2\n"

static const char *const needed_options[] = {
	"MODULE_UNLOAD", "KALLSYMS_ALL", "KPROBES", "TRACEPOINTS", "STACKTRACE",
};

struct guests {
	const struct kernel *kernel;
	struct options options;
	struct fileset *files;
	GPtrArray *qemu_args;
	bool has_usb;
	char *prepare[2]; /* by enum life_guest */
};

static bool check_kernel(const struct kernel *kernel, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(needed_options); i++)
		if (!kernel_config(kernel, needed_options[i]))
			return fail(
				error, STATUS_UNTESTABLE,
				"check needs CONFIG_%s, which %s lacks\nTurn it on, or use another kernel.",
				needed_options[i], kernel->name);
	return true;
}

static void add_device(struct guests *guests, char *device)
{
	g_ptr_array_add(guests->qemu_args, g_strdup("-device"));
	g_ptr_array_add(guests->qemu_args, device);
}

static bool add_devices(struct guests *guests, const char *const *devices, GError **error)
{
	for (; devices && *devices; devices++) {
		g_autoptr(device_spec) spec = device_spec_parse(*devices, error);

		if (!spec)
			return false;
		if (g_str_has_prefix(spec->type, "usb-") && !guests->has_usb) {
			add_device(guests, g_strdup("qemu-xhci"));
			guests->has_usb = true;
		}
		add_device(guests, device_spec_format(spec));
	}
	return true;
}

/* So that a module that does not build is never blamed for the watcher's not building. */
static bool build_watcher(const struct kernel *kernel, GError **error)
{
	g_autoptr(built_modules) watcher = module_build_lab(kernel, "watch", error);

	return watcher || fail_as(error, STATUS_UNTESTABLE);
}

struct guests *guests_new(const struct kernel *kernel, const struct options *options,
			  const char *const *devices, GError **error)
{
	g_autoptr(check_guests) guests = g_new0(struct guests, 1);
	const char *usb;

	guests->kernel = kernel;
	guests->options = *options;
	guests->options.modules = NULL; /* They come built, from the sandbox. */
	guests->files = fileset_new();
	guests->qemu_args = g_ptr_array_new_null_terminated(1, g_free, TRUE);
	if (!check_kernel(kernel, error) || !add_devices(guests, devices, error) ||
	    !build_watcher(kernel, error) ||
	    !guest_program_add(kernel->arch, "lifecycle", LIFECYCLE_PROGRAM, guests->files, error))
		return NULL;
	usb = guests->has_usb ? START_USB : "";
	guests->prepare[LIFE_WATCHED] = g_strconcat(usb, LIFECYCLE_PROGRAM " start", NULL);
	guests->prepare[LIFE_RACING] = g_strconcat(usb, "true", NULL);
	return g_steal_pointer(&guests);
}

void guests_free(struct guests *guests)
{
	if (!guests)
		return;
	fileset_free(guests->files);
	g_ptr_array_unref(guests->qemu_args);
	g_free(guests->prepare[LIFE_WATCHED]);
	g_free(guests->prepare[LIFE_RACING]);
	g_free(guests);
}

struct lab *guests_lab(const struct guests *guests, enum life_guest kind, const char *const *files,
		       GError **error)
{
	static const char *const sets[] = { "watch", NULL };
	static const char *const usb_modules[] = { "xhci_pci", NULL };
	const struct guest_request request = {
		.vm = {
			.append = kernel_config(guests->kernel, "KASAN") ? OWN_CACHES : OWN_CACHES " " SLAB_CHECKS,
			.cpus = kind == LIFE_RACING ? 2 : 1,
			.stock_rcu = kind == LIFE_RACING,
			.qemu_args = (const char *const *)guests->qemu_args->pdata,
			.initramfs = guests->files,
			.prepare = guests->prepare[kind],
		},
		.without_demo = true,
		.sets = sets,
		.kernel_modules = guests->has_usb ? usb_modules : NULL,
		.user_files = files,
	};

	return lab_new(guests->kernel, &guests->options, &request, error);
}
