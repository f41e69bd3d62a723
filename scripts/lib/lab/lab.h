/* SPDX-License-Identifier: GPL-2.0 */
/* Where kernels meet QEMU: a guest as the shared options describe it. */
#ifndef MODLAB_LAB_LAB_H
#define MODLAB_LAB_LAB_H

#include "scripts/lib/lab/options.h"

/* What becomes of the device manager that --with names. */
enum listener {
	LISTENER_RUNNING,
	LISTENER_TRACED, /* running, and telling the kernel log what it does */
	LISTENER_OFF, /* there for `listen start` */
};

/* What a command wants besides. Lists are NULL-terminated, or NULL. */
struct guest_request {
	/* cpus, qemu_args, prepare and so on; append and initramfs add to the lab's own. */
	struct vm_config vm;
	enum listener listener;
	bool without_demo; /* leave out the demo modules */
	bool without_depmod; /* leave the user's modules out of the indexes */
	const char *const *sets; /* more of modlab's own modules, such as "bus" */
	const char *const *kernel_modules; /* staged before the snapshot, by name */
	const char *const *user_files; /* .ko files staged after it, beside those of -m */
};

/* All that is needed to start any number of like guests, from any thread. */
struct lab;

/* Builds and stages the modules. @kernel, @options and all in @request must outlive the lab. */
[[nodiscard]] struct lab *lab_new(const struct kernel *kernel, const struct options *options,
				  const struct guest_request *request, GError **error);
void lab_free(struct lab *lab);

typedef struct lab lab;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lab, lab_free)

/* The .ko files that -m and user_files came to, on the host. */
const char *const *lab_user_files(const struct lab *lab);

/* What a guest has from power-on or, if @late, is sent before lab_boot() returns. */
const struct fileset *lab_files(const struct lab *lab, bool late);

/*
 * Boot options that route PCI interrupts without ACPI, which is slow to emulate. They serve the
 * first few slots only. NULL if @kernel cannot take them and keep @cpus processors; 0 means 1.
 */
const char *lab_quick_irq_routing(const struct kernel *kernel, unsigned int cpus);

/* A pristine guest with everything staged and nothing loaded. */
[[nodiscard]] struct vm *lab_boot(const struct lab *lab, GError **error);

#endif
