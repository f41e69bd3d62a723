// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/check/guests.h"

#include "qemu/host/program.h"
#include "scripts/lib/base/fs.h"
#include "scripts/lib/lab/plug.h"
#include "scripts/lib/modbuild/module.h"
#include "scripts/tools/check/session.h"

/* A cache that is merged with another cannot be seen to have been destroyed. */
#define OWN_CACHES "slab_nomerge"

/* Red zones and poison show overflows and double frees on a kernel that has no KASAN. */
#define SLAB_CHECKS "slub_debug=FZPU,kmalloc-*"

/* The snapshot waits until that many devices are configured, or for 30 s if one never attaches. */
#define START_USB                                                \
	"modprobe xhci_pci; for i in $(seq 150); do sleep 0.2; " \
	"[ $(ls /sys/bus/usb/devices | grep -c -e '-[1-9].*:.*\\.0$') -lt %u ] || break; done\n"

static const char *const needed_options[] = {
	"MODULE_UNLOAD", "KALLSYMS_ALL", "KPROBES", "TRACEPOINTS", "STACKTRACE",
};

struct guests {
	const struct kernel *kernel;
	struct options options;
	struct fileset *files;
	GPtrArray *qemu_args;
	GPtrArray *device_ids;
	unsigned int usb_devices;
	char *prepare[2]; /* by enum life_guest */
};

static bool check_kernel(const struct kernel *kernel, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(needed_options); i++)
		if (!kernel_option(kernel, needed_options[i]))
			return fail(
				error, STATUS_UNTESTABLE,
				"check needs CONFIG_%s, which %s lacks\nTurn it on, or use another kernel.",
				needed_options[i], kernel->name);
	return true;
}

static void add_device(struct guests *guests, const struct device_spec *spec)
{
	g_autofree char *argument = lab_device_spec_format(spec);
	const char *own_id = lab_device_spec_get(spec, "id");
	char *id = own_id ? g_strdup(own_id) : g_strdup_printf("given%u", guests->device_ids->len);

	g_ptr_array_add(guests->device_ids, id);
	g_ptr_array_add(guests->qemu_args, g_strdup("-device"));
	g_ptr_array_add(guests->qemu_args, g_strconcat(argument, own_id ? NULL : ",id=", id, NULL));
}

static bool add_devices(struct guests *guests, const char *const *devices, GError **error)
{
	for (; devices && *devices; devices++) {
		g_autoptr(device_spec) spec = lab_device_spec_parse(*devices, error);

		if (!spec)
			return false;
		if (g_str_has_prefix(spec->type, "usb-") && !guests->usb_devices++) {
			g_autoptr(device_spec)
				controller = lab_device_spec_parse("qemu-xhci", NULL);

			add_device(guests, controller);
		}
		add_device(guests, spec);
	}
	return true;
}

/* So that a module that does not build is never blamed for the watcher's not building. */
static bool build_watcher(const struct kernel *kernel, GError **error)
{
	g_autoptr(built_modules) watcher = modbuild_lab_set(kernel, "watch", error);

	return watcher || fail_as(error, STATUS_UNTESTABLE);
}

struct guests *check_guests_new(const struct kernel *kernel, const struct options *options,
				const char *const *devices, GError **error)
{
	g_autoptr(check_guests) guests = g_new0(struct guests, 1);
	g_autofree char *usb = NULL;

	guests->kernel = kernel;
	guests->options = *options;
	guests->options.modules = NULL; /* They come built, from the sandbox. */
	guests->files = fileset_new();
	guests->qemu_args = g_ptr_array_new_null_terminated(1, g_free, TRUE);
	guests->device_ids = g_ptr_array_new_null_terminated(1, g_free, TRUE);
	if (!check_kernel(kernel, error))
		return NULL;
	if (!add_devices(guests, devices, error))
		return NULL;
	if (!build_watcher(kernel, error))
		return NULL;
	if (!vm_program_add(kernel->arch, "lifecycle", LIFECYCLE_PROGRAM, guests->files, error))
		return NULL;
	usb = guests->usb_devices ? g_strdup_printf(START_USB, guests->usb_devices) : g_strdup("");
	guests->prepare[LIFE_WATCHED] = g_strconcat(usb, LIFECYCLE_PROGRAM " start", NULL);
	guests->prepare[LIFE_RACING] = g_strconcat(usb, "true", NULL);
	return g_steal_pointer(&guests);
}

void check_guests_free(struct guests *guests)
{
	if (!guests)
		return;
	fileset_free(guests->files);
	g_ptr_array_unref(guests->qemu_args);
	g_ptr_array_unref(guests->device_ids);
	g_free(guests->prepare[LIFE_WATCHED]);
	g_free(guests->prepare[LIFE_RACING]);
	g_free(guests);
}

const char *const *check_guests_device_ids(const struct guests *guests)
{
	return (const char *const *)guests->device_ids->pdata;
}

struct lab *check_guests_lab(const struct guests *guests, enum life_guest kind,
			     const char *const *files, GError **error)
{
	static const char *const sets[] = { "watch", NULL };
	static const char *const usb_modules[] = { "xhci_pci", NULL };
	const struct guest_request request = {
		.vm = {
			.append = kernel_option(guests->kernel, "KASAN") ? OWN_CACHES : OWN_CACHES " " SLAB_CHECKS,
			.cpus = kind == LIFE_RACING ? 2 : 1,
			.stock_rcu = kind == LIFE_RACING,
			.qemu_args = (const char *const *)guests->qemu_args->pdata,
			.initramfs = guests->files,
			.prepare = guests->prepare[kind],
		},
		.without_demo = true,
		.sets = sets,
		.kernel_modules = guests->usb_devices ? usb_modules : NULL,
		.user_files = files,
	};

	return lab_new(guests->kernel, &guests->options, &request, error);
}
