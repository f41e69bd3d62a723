/* SPDX-License-Identifier: GPL-2.0 */
/* The guests in which modules are checked. All guests of one kind start from the same snapshot. */
#ifndef MODLAB_CHECK_GUESTS_H
#define MODLAB_CHECK_GUESTS_H

#include "scripts/lib/base/args.h"
#include "scripts/lib/lab/lab.h"

enum check_guest_kind {
	GUEST_WATCHED, /* has one CPU, and runs modules/watch, which observes the module */
	GUEST_RACING, /* has two CPUs and the kernel's default RCU settings, to provoke races */
};

/* The configuration that all guests share. Threads may use it at the same time. */
struct check_guests {
	const struct kernel *kernel;
	struct options options;
	struct fileset *files;
	struct args qemu_args;
	struct args device_ids; /* QEMU's ids of the devices that the user gave with --device */
	unsigned int usb_devices;
};

[[nodiscard]] struct check_guests *check_guests_new(const struct kernel *kernel,
						    const struct options *options,
						    const char *const *devices, GError **error);
void check_guests_free(struct check_guests *guests);

typedef struct check_guests check_guests;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(check_guests, check_guests_free)

/* Returns a lab that boots guests of one @kind, and copies the modules in @files into them. */
[[nodiscard]] struct lab *check_guests_lab(const struct check_guests *guests,
					   enum check_guest_kind kind, const char *const *files,
					   GError **error);

#endif
