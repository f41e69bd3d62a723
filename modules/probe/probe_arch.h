/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The architecture-specific code of the probe modules:
 *
 *	probe_alternative_applied()	tells whether an always-on ALTERNATIVE() was patched in
 *	probe_execute_letter()		'x' if the address is executable, '-' if not, '?' if unknown
 */
#ifndef MODLAB_PROBE_ARCH_H
#define MODLAB_PROBE_ARCH_H

#include <linux/pgtable.h>
#include <asm/alternative.h>
#include <asm/cpufeature.h>

#if defined(CONFIG_X86)

static inline bool probe_alternative_applied(void)
{
	int applied;

	asm volatile(ALTERNATIVE("movl $0, %0", "movl $1, %0", X86_FEATURE_ALWAYS) : "=a"(applied));
	return applied;
}

static inline char probe_execute_letter(unsigned long address)
{
	unsigned int level;
	const pte_t *pte = lookup_address(address, &level);

	return pte && !(pte_flags(*pte) & _PAGE_NX) ? 'x' : '-';
}

#elif defined(CONFIG_ARM64)

static inline bool probe_alternative_applied(void)
{
	int applied;

	asm volatile(ALTERNATIVE("mov %w0, #0", "mov %w0, #1", ARM64_ALWAYS_SYSTEM)
		     : "=r"(applied));
	return applied;
}

/* A module cannot read the kernel's page tables on arm64. */
static inline char probe_execute_letter(unsigned long address)
{
	return '?';
}

#else
#error "probe_arch.h has no entry for this architecture"
#endif

#endif
