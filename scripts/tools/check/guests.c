// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/check/guests.h"

#include "qemu/guest/lifecycle/paths.h"
#include "qemu/host/program.h"
#include "scripts/lib/lab/plug.h"
#include "scripts/lib/modbuild/module.h"

/* The watcher cannot see the destruction of a slab cache that is merged with another. */
#define OWN_CACHES "slab_nomerge"

/* Red zones and poison show overflows and double frees on a kernel that has no KASAN. */
#define SLAB_CHECKS "slub_debug=FZPU,kmalloc-*"

/* Waits until %u USB devices are configured, or for 30 s if one of them never attaches. */
#define START_USB                                                \
	"modprobe xhci_pci; for i in $(seq 150); do sleep 0.2; " \
	"[ $(ls /sys/bus/usb/devices | grep -c -e '-[1-9].*:.*\\.0$') -lt %u ] || break; done\n"

static const char *const needed_options[] = {
	"MODULE_UNLOAD", "KALLSYMS_ALL", "KPROBES", "TRACEPOINTS", "STACKTRACE",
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

static void add_device(struct check_guests *guests, const struct device_spec *spec)
{
	g_autofree char *argument = lab_device_spec_format(spec);
	const char *own_id = lab_device_spec_get(spec, "id");
	g_autofree char *id = own_id ? g_strdup(own_id) :
				       g_strdup_printf("given%zu", guests->device_ids.count);

	args_add(&guests->device_ids, id);
	args_add(&guests->qemu_args, "-device");
	args_add_printf(&guests->qemu_args, "%s%s%s", argument,
			own_id ? "" : ",id=", own_id ? "" : id);
}

static bool add_devices(struct check_guests *guests, const char *const *devices, GError **error)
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

/* The watcher is built first, so that its build errors are never blamed on the user's module. */
static bool build_watcher(const struct kernel *kernel, GError **error)
{
	g_autoptr(built_modules) watcher = modbuild_lab_set(kernel, "watch", error);

	return watcher || fail_as(error, STATUS_UNTESTABLE);
}

struct check_guests *check_guests_new(const struct kernel *kernel, const struct options *options,
				      const char *const *devices, GError **error)
{
	g_autoptr(check_guests) guests = g_new0(struct check_guests, 1);

	guests->kernel = kernel;
	guests->options = *options;
	guests->options.modules = NULL; /* the caller has built these in the sandbox */
	guests->files = fileset_new();
	if (!check_kernel(kernel, error))
		return NULL;
	if (!add_devices(guests, devices, error))
		return NULL;
	if (!build_watcher(kernel, error))
		return NULL;
	if (!vm_program_add(kernel->arch, "lifecycle", LIFECYCLE_PROGRAM, guests->files, error))
		return NULL;
	return g_steal_pointer(&guests);
}

void check_guests_free(struct check_guests *guests)
{
	fileset_free(guests->files);
	args_clear(&guests->qemu_args);
	args_clear(&guests->device_ids);
	g_free(guests);
}

struct lab *check_guests_lab(const struct check_guests *guests, enum check_guest_kind kind,
			     const char *const *files, GError **error)
{
	static const char *const sets[] = { "watch", NULL };
	static const char *const usb_modules[] = { "xhci_pci", NULL };
	const char *start = kind == GUEST_WATCHED ? LIFECYCLE_PROGRAM " start" : "true";
	g_autofree char *prepare =
		guests->usb_devices ? g_strdup_printf(START_USB "%s", guests->usb_devices, start) :
				      g_strdup(start);
	const struct guest_request request = {
		.vm = {
			.append = kernel_option(guests->kernel, "KASAN") ? OWN_CACHES : OWN_CACHES " " SLAB_CHECKS,
			.cpus = kind == GUEST_RACING ? 2 : 1,
			.stock_rcu = kind == GUEST_RACING,
			.qemu_args = guests->qemu_args.words,
			.initramfs = guests->files,
			.prepare = prepare,
		},
		.without_demo = true,
		.sets = sets,
		.kernel_modules = guests->usb_devices ? usb_modules : NULL,
		.user_files = files,
	};

	return lab_new(guests->kernel, &guests->options, &request, error);
}
