/* SPDX-License-Identifier: GPL-2.0 */
/* Builds the modules and files that the user's options ask for, and starts guests with them. */
#ifndef MODLAB_LAB_LAB_H
#define MODLAB_LAB_LAB_H

#include "scripts/lib/lab/options.h"

/* The state of the listener (the device manager that --with chooses) when a guest starts. */
enum listener {
	LISTENER_RUNNING,
	LISTENER_TRACED, /* it runs, and writes what it does to the kernel log */
	LISTENER_OFF, /* it is installed, and `listen start` in the guest starts it */
};

/*
 * What a modlab command needs in addition to the user's options. Each list ends with NULL, or is
 * NULL.
 */
struct guest_request {
	/* Settings such as cpus. lab_new() adds its own values to .append and .initramfs. */
	struct vm_config vm;
	enum listener listener;
	bool without_demo; /* leave out the demo modules */
	bool without_depmod; /* leave the user's modules out of depmod's indexes */
	const char *const *sets; /* more folders of modules/ to build, such as "bus" */
	const char *const *kernel_modules; /* names of the kernel's own modules to include */
	const char *const *user_files; /* .ko files to include, in addition to those of -m */
};

/* A lab holds everything needed to start identical guests. Several threads may share one. */
struct lab;

/* Builds the modules. @kernel, @options and whatever @request points to must outlive the lab. */
[[nodiscard]] struct lab *lab_new(const struct kernel *kernel, const struct options *options,
				  const struct guest_request *request, GError **error);
void lab_free(struct lab *lab);

typedef struct lab lab;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lab, lab_free)

/* Returns the host paths of the .ko files from -m and from user_files. The list is never NULL. */
const char *const *lab_user_files(const struct lab *lab);

/* Returns the files of the initramfs or, if @late, the files that lab_boot() sends afterwards. */
const struct fileset *lab_files(const struct lab *lab, bool late);

/*
 * Returns boot options that route PCI interrupts without ACPI, which is slow to emulate. They work
 * only for the first few PCI slots. Returns NULL if @kernel cannot use them with @cpus processors.
 */
const char *lab_quick_irq_routing(const struct kernel *kernel, unsigned int cpus);

/* Starts a fresh guest. It has all the module files, but has not loaded them. */
[[nodiscard]] struct vm *lab_boot(const struct lab *lab, GError **error);

#endif
