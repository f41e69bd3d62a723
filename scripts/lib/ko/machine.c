// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/ko/machine.h"

#include <elf.h>

#define UNSIGNED(bits) { .min = 0, .max = (1LL << (bits)) - 1 }
#define SIGNED(bits) { .min = -(1LL << ((bits) - 1)), .max = (1LL << ((bits) - 1)) - 1 }

#define R_AARCH64_NONE_OLD 256

static const struct ko_relocation_rule x86_64_rules[] = {
	{ .first = R_X86_64_PLT32, .width = 4, .relative = true },
	{ .first = R_X86_64_PC32, .width = 4, .relative = true },
	{ .first = R_X86_64_32S, .width = 4, .fits = SIGNED(32) },
	{ .first = R_X86_64_64, .width = 8 },
	{ .first = R_X86_64_PC64, .width = 8, .relative = true },
	{ .first = R_X86_64_32, .width = 4, .fits = UNSIGNED(32) },
	{ .first = R_X86_64_NONE },
};

static const struct ko_relocation_rule arm64_rules[] = {
	{ .first = R_AARCH64_JUMP26, .last = R_AARCH64_CALL26, .width = 4 },
	{ .first = R_AARCH64_ADR_PREL_PG_HI21, .width = 4, .relative = true, .fits = SIGNED(33) },
	{ .first = R_AARCH64_ADR_PREL_PG_HI21_NC, .last = R_AARCH64_LDST8_ABS_LO12_NC, .width = 4 },
	{ .first = R_AARCH64_ABS64, .width = 8 },
	{ .first = R_AARCH64_ABS32, .width = 4, .fits = UNSIGNED(32) },
	{ .first = R_AARCH64_ABS16, .width = 2, .fits = UNSIGNED(16) },
	{ .first = R_AARCH64_PREL64, .width = 8, .relative = true },
	{ .first = R_AARCH64_PREL32, .width = 4, .relative = true, .fits = SIGNED(32) },
	{ .first = R_AARCH64_PREL16, .width = 2, .relative = true, .fits = SIGNED(16) },
	{ .first = R_AARCH64_MOVW_UABS_G0, .width = 4, .fits = UNSIGNED(16) },
	{ .first = R_AARCH64_MOVW_UABS_G1, .width = 4, .fits = UNSIGNED(32) },
	{ .first = R_AARCH64_MOVW_UABS_G2, .width = 4, .fits = UNSIGNED(48) },
	{ .first = R_AARCH64_MOVW_UABS_G0_NC, .last = R_AARCH64_MOVW_UABS_G3, .width = 4 },
	{ .first = R_AARCH64_MOVW_SABS_G0, .width = 4, .fits = SIGNED(17) },
	{ .first = R_AARCH64_MOVW_SABS_G1, .width = 4, .fits = SIGNED(33) },
	{ .first = R_AARCH64_MOVW_SABS_G2, .width = 4, .fits = SIGNED(49) },
	{ .first = R_AARCH64_LD_PREL_LO19,
	  .last = R_AARCH64_ADR_PREL_LO21,
	  .width = 4,
	  .relative = true,
	  .fits = SIGNED(21) },
	{ .first = R_AARCH64_TSTBR14, .width = 4, .relative = true, .fits = SIGNED(16) },
	{ .first = R_AARCH64_CONDBR19, .width = 4, .relative = true, .fits = SIGNED(21) },
	{ .first = R_AARCH64_LDST16_ABS_LO12_NC, .last = R_AARCH64_MOVW_PREL_G3, .width = 4 },
	{ .first = R_AARCH64_LDST128_ABS_LO12_NC, .width = 4 },
	{ .first = R_AARCH64_NONE },
	{ .first = R_AARCH64_NONE_OLD },
};

static const struct ko_machine machines[] = {
	{
		.number = EM_X86_64,
		.name = "x86_64",
		.rules = x86_64_rules,
		.rule_count = G_N_ELEMENTS(x86_64_rules),
		.wants_zero_targets = true,
		.addresses = { .min = -0x7f000000, .max = -0x01000000 },
		.module_space = 1520ULL << 20,
		.ignored_import = "_GLOBAL_OFFSET_TABLE_",
		.retpoline_options = { "RETPOLINE", "MITIGATION_RETPOLINE" },
		.cfi_preamble = "__cfi_",
	},
	{
		.number = EM_AARCH64,
		.name = "arm64",
		.rules = arm64_rules,
		.rule_count = G_N_ELEMENTS(arm64_rules),
		.addresses = { .min = -(1LL << 47), .max = -(1LL << 33) },
		.module_space = 2048ULL << 20,
		.required_sections = { ".plt", ".init.plt" },
		.ftrace_section = ".text.ftrace_trampoline",
		.init_ftrace_section = ".init.text.ftrace_trampoline",
	},
	{ .number = EM_386, .name = "i386" },
	{ .number = EM_ARM, .name = "arm" },
	{ .number = EM_LOONGARCH, .name = "loongarch" },
	{ .number = EM_68K, .name = "m68k" },
	{ .number = EM_MIPS, .name = "mips" },
	{ .number = EM_PARISC, .name = "parisc" },
	{ .number = EM_PPC, .name = "ppc" },
	{ .number = EM_PPC64, .name = "ppc64" },
	{ .number = EM_RISCV, .name = "riscv" },
	{ .number = EM_S390, .name = "s390" },
	{ .number = EM_SPARCV9, .name = "sparc64" },
};

const struct ko_machine *ko_machine(unsigned int number)
{
	static const struct ko_machine unknown = { .name = "unknown" };

	for (size_t i = 0; i < G_N_ELEMENTS(machines); i++)
		if (machines[i].number == number)
			return &machines[i];
	return &unknown;
}

const struct ko_relocation_rule *ko_relocation_rule(const struct ko_machine *machine, guint32 type)
{
	for (size_t i = 0; i < machine->rule_count; i++) {
		const struct ko_relocation_rule *rule = &machine->rules[i];

		if (type >= rule->first && type <= MAX(rule->first, rule->last))
			return rule;
	}
	return NULL;
}
