/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between guest architectures. Each is a row in arch.c and a config fragment. */
#ifndef MODLAB_BASE_ARCH_H
#define MODLAB_BASE_ARCH_H

#include "scripts/lib/base/error.h"

struct arch {
	const char *name; /* for --arch, and of qemu/configs/NAME.config */
	const char *uname; /* as `uname -m` has it */
	const char *debian; /* dpkg's name, which is also the plain kernel flavour */
	const char *kbuild; /* ARCH= */
	const char *image; /* the bootable image, relative to a build folder */
	const char *triplet; /* GNU's name, which a cross compiler's name starts with */
	unsigned int elf_machine;
	bool boots_elf; /* QEMU can enter a vmlinux directly, which saves decompression */
	bool has_device_tree;
	const char *first_argument; /* the register that holds it, as gdb calls it */

	const char *qemu;
	const char *machine;
	const char *emulated_cpu; /* one that faults when the kernel touches user memory */
	const char *hotplug_port; /* what a PCI card is hot-plugged into; NULL for the root bus */
	const char *cmdline; /* what every boot needs, starting with the serial console */
	const char
		*boot_tuning; /* options that shorten a boot and change nothing tested, or NULL */
	bool calibrates_clocks; /* the kernel measures its TSC and its APIC timer during the boot */
	/*
	 * ACPI finds a PCI device's interrupt by a loop in AML, which is slow to emulate. These boot
	 * options take the same line from the BIOS's table, which covers only the first few slots.
	 */
	const char *quick_irq_routing; /* or NULL */
	const char *quick_irq_option; /* the config option that they need */
	const char *quick_irq_smp_option; /* without which they cost all processors but one */
	const char *const *kvm_cpu_flags; /* KVM needs one of them in /proc/cpuinfo, if any */
};

/* By any of its names. NULL asks for the host's. */
[[nodiscard]] const struct arch *arch_find(const char *name, GError **error);

bool arch_is_host(const struct arch *arch);

/* What goes before "gcc" or "strip" in the name of the host's own tool for @arch. */
char *arch_tool_prefix(const struct arch *arch);

#endif
