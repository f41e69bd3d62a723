/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between guest architectures. Each has a row in arch.c and a config fragment. */
#ifndef MODLAB_BASE_ARCH_H
#define MODLAB_BASE_ARCH_H

#include "scripts/lib/base/error.h"

struct arch {
	const char *name; /* the value of --arch; the fragment is qemu/configs/NAME.config */
	const char *uname; /* what `uname -m` prints */
	const char *debian; /* dpkg's name for it; the names of kernel packages end with this */
	const char *kbuild; /* the value of Kbuild's ARCH= */
	const char *image; /* the bootable image, relative to a build folder */
	const char *triplet; /* the start of a cross compiler's name: "aarch64-linux-gnu" */
	unsigned int elf_machine;
	bool boots_elf; /* QEMU can start a vmlinux directly, which saves the decompression */
	bool has_device_tree;
	const char *first_argument; /* gdb's name for the register of a function's first argument */

	const char *qemu;
	const char *machine;
	const char *emulated_cpu; /* a CPU model that faults if the kernel touches user memory */
	const char *hotplug_port; /* the port for hot-plugged PCI cards; NULL for the root bus */
	const char *cmdline; /* the kernel options that every boot needs; the console comes first */
	const char *boot_tuning; /* kernel options that only shorten the boot, or NULL */
	bool calibrates_clocks; /* the kernel measures its TSC and its APIC timer during the boot */
	/*
	 * ACPI finds a PCI device's interrupt with a loop that is slow to emulate. These kernel options
	 * take the interrupt from a table of the BIOS instead, which covers only the first few slots.
	 */
	const char *quick_irq_routing; /* NULL if the architecture has no such options */
	const char *quick_irq_option; /* the config option that quick_irq_routing needs */
	const char *quick_irq_smp_option; /* the option that it needs for more than one CPU */
	const char *const *kvm_cpu_flags; /* if set, KVM needs one of these in /proc/cpuinfo */
};

/* Finds an architecture by any of its names. If @name is NULL, returns the host's. */
[[nodiscard]] const struct arch *arch_find(const char *name, GError **error);

bool arch_is_host(const struct arch *arch);

/* Returns the text that comes before "gcc" or "strip" in the names of the host's tools for @arch. */
char *arch_tool_prefix(const struct arch *arch);

#endif
