// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/base/arch.h"

#include <elf.h>
#include <sys/utsname.h>

static const char *const x86_kvm_flags[] = { "vmx", "svm", NULL };

static const struct arch arches[] = {
	{
		.name = "x86_64",
		.uname = "x86_64",
		.debian = "amd64",
		.kbuild = "x86_64",
		.image = "arch/x86/boot/bzImage",
		.triplet = "x86_64-linux-gnu",
		.elf_machine = EM_X86_64,
		.boots_elf = true,
		.first_argument = "$rdi",
		.qemu = "qemu-system-x86_64",
		.machine = "pc",
		.emulated_cpu = "qemu64,+smep,+smap",
		/* The kernel's checks of the timer and of the TSC fail at random on a busy host. */
		.cmdline = "console=ttyS0 no_timer_check tsc=reliable",
		.calibrates_clocks = true,
		.quick_irq_routing = "noapic acpi=noirq",
		.quick_irq_option = "X86_IO_APIC",
		.quick_irq_smp_option = "X86_MPPARSE",
		.kvm_cpu_flags = x86_kvm_flags,
	},
	{
		.name = "arm64",
		.uname = "aarch64",
		.debian = "arm64",
		.kbuild = "arm64",
		.image = "arch/arm64/boot/Image",
		.triplet = "aarch64-linux-gnu",
		.elf_machine = EM_AARCH64,
		.has_device_tree = true,
		.first_argument = "$x0",
		.qemu = "qemu-system-aarch64",
		.machine = "virt",
		/* It has PAN, but no pointer authentication or SVE, which are slow to emulate. */
		.emulated_cpu = "cortex-a76",
		.hotplug_port = "pcie-root-port",
		.cmdline = "console=ttyAMA0",
		/* KASLR forces page table isolation on, which is slow to emulate. */
		.boot_tuning = "kpti=off",
	},
};

const struct arch *arch_find(const char *name, GError **error)
{
	g_autoptr(GString) known = g_string_new(NULL);
	struct utsname host;

	uname(&host);
	if (!name)
		name = host.machine;
	for (size_t i = 0; i < G_N_ELEMENTS(arches); i++) {
		const struct arch *arch = &arches[i];

		if (g_str_equal(name, arch->name) || g_str_equal(name, arch->uname) ||
		    g_str_equal(name, arch->debian))
			return arch;
		g_string_append_printf(known, " %s", arch->name);
	}
	fail(error, STATUS_USAGE, "there is no guest for architecture '%s'\n--arch takes one of:%s",
	     name, known->str);
	return NULL;
}

bool arch_is_host(const struct arch *arch)
{
	return arch == arch_find(NULL, NULL);
}

char *arch_tool_prefix(const struct arch *arch)
{
	return arch_is_host(arch) ? g_strdup("") : g_strconcat(arch->triplet, "-", NULL);
}
