// SPDX-License-Identifier: GPL-2.0
/* Relocations. Each fixture applies one to a word of zeros, which the parameter "word" shows. */
#include "loader.h"

LOADER_NEEDS("");

static __u64 word(void)
{
	return strtoull(module_param_text(PLAIN, "word"), NULL, 10);
}

/* Defines a case in which the fixture @name loads, and its relocated word is @value. */
#define GIVES(name, value, ...)                                                         \
	CASE(name, __VA_ARGS__)                                                         \
	{                                                                               \
		EXPECT_LOADED(.fixture = #name);                                        \
		EXPECT_STREQ(format("%#llx", (__u64)(value)), format("%#llx", word())); \
		UNLOAD(PLAIN);                                                          \
	}

#define WORD_ADDRESS section_address(PLAIN, ".probe_word")

GIVES(relocation_none, 0)
REFUSED(relocation_unknown, -ENOEXEC, " relocation: 57\n")
LOADS(relocation_in_unloaded_section)
REFUSED(relocations_without_addends, -ENOEXEC, PLAIN ": REL relocation unsupported")
GIVES(relocations_for_livepatch, 0, .config = "!LIVEPATCH")

REFUSED(per_cpu_relocation_unknown, -ENOEXEC, " relocation: 57\n", .config = "SMP",
	.since = LINUX_WITH_PERCPU_RELOCATED)

/* The later relocation tables are valid, and must not overwrite the error. */
REFUSED(relocation_unknown_early, -ENOEXEC, " relocation: 57\n")

CASE(symbols_come_before_relocations)
{
	EXPECT_REFUSAL(-ENOENT, .fixture = "relocation_and_import_unknown");
	EXPECT_NO_LOG(" relocation: 57");
	EXPECT_NO_TRACE(PLAIN);
}

#define X86 .arch = "x86_64"
#define X86_OVERFLOWS(name, type)                                                        \
	CASE(name, X86)                                                                  \
	{                                                                                \
		EXPECT_REFUSED(-ENOEXEC, .fixture = #name,                               \
			       .log = "overflow in relocation type " #type " ",          \
			       .also_log = PLAIN "' likely not compiled with -mcmodel"); \
	}

GIVES(x86_target_past_last_section, 0, X86)
GIVES(x86_64, 0x8877665544332211, X86)
GIVES(x86_64_address, WORD_ADDRESS + 3, X86, .config = "KALLSYMS")
GIVES(x86_64_absolute_symbol, 0x1234, X86)
GIVES(x86_64_livepatch_symbol, 0x1234, X86)

CASE(x86_per_cpu_address_is_aligned, X86, .config = "SMP")
{
	EXPECT_LOADED(.fixture = "x86_per_cpu_address");
	EXPECT_EQ(8, word() % 2048);
	EXPECT_NE(8, word());
	UNLOAD(PLAIN);
}

GIVES(x86_32_highest, 0xffffffff, X86)
X86_OVERFLOWS(x86_32_too_high, 10)
X86_OVERFLOWS(x86_32_negative, 10)
GIVES(x86_32s_highest, 0x7fffffff, X86)
X86_OVERFLOWS(x86_32s_too_high, 11)
GIVES(x86_32s_lowest, 0x80000000, X86)
X86_OVERFLOWS(x86_32s_too_low, 11)
GIVES(x86_pc32, 0xfffffffe, X86)
REFUSED(x86_pc32_too_far, -ENOEXEC, "overflow in relocation", X86, BUG_PC32_TRUNCATED)
GIVES(x86_plt32, 0xfffffffe, X86)
GIVES(x86_pc64, -2LL, X86)
GIVES(x86_32_beside_another, 0x700000009, X86)

/* Newer kernels name the section and the index between these two parts of the message. */
#define X86_NOT_ZERO(name, type)                                        \
	CASE(name, X86)                                                 \
	{                                                               \
		EXPECT_REFUSED(-ENOEXEC, .fixture = #name,              \
			       .log = "existing value is nonzero for ", \
			       .also_log = " type " #type ", loc ");    \
	}

X86_NOT_ZERO(x86_target_not_zero, 10)
X86_NOT_ZERO(x86_last_byte_not_zero, 1)
REFUSED(x86_got_relative, -ENOEXEC, PLAIN ": Unknown rela relocation: 9\n", X86)

#define ARM64 .arch = "aarch64"
#define ARM64_OVERFLOWS(name, type) \
	REFUSED(name, -ENOEXEC, PLAIN ": overflow in relocation type " #type " ", ARM64)

/* These put a value into the immediate field of an instruction. */
#define BITS(value, count) ((__u64)(value) & ((1ULL << (count)) - 1))
#define IMM12(value) (BITS(value, 12) << 10)
#define IMM14(value) (BITS(value, 14) << 5)
#define IMM16(value) (BITS(value, 16) << 5)
#define IMM19(value) (BITS(value, 19) << 5)
#define IMM21(value) (BITS(value, 2) << 29 | IMM19((value) >> 2))
#define IMM26(value) BITS(value, 26)
#define MOVZ (2 << 29)

GIVES(arm64_abs64, 0x8877665544332211, ARM64)
GIVES(arm64_abs64_address, WORD_ADDRESS + 3, ARM64, .config = "KALLSYMS")
GIVES(arm64_abs32_highest, 0xffffffff, ARM64)
ARM64_OVERFLOWS(arm64_abs32_too_high, 258)
ARM64_OVERFLOWS(arm64_abs32_negative, 258)
GIVES(arm64_abs16_highest, 0xffff, ARM64)
ARM64_OVERFLOWS(arm64_abs16_too_high, 259)
GIVES(arm64_prel64, -2LL, ARM64)
GIVES(arm64_prel32_lowest, 0x80000000, ARM64)
ARM64_OVERFLOWS(arm64_prel32_too_high, 261)
GIVES(arm64_prel16_highest, 0x7fff, ARM64)
ARM64_OVERFLOWS(arm64_prel16_too_low, 262)
GIVES(arm64_movw_g0_highest, IMM16(0xffff), ARM64)
ARM64_OVERFLOWS(arm64_movw_g0_too_high, 263)
GIVES(arm64_movw_g1_unchecked, IMM16(0x2222), ARM64)
GIVES(arm64_movw_g2_unchecked, IMM16(0x3333), ARM64)
GIVES(arm64_movw_g3, IMM16(0x4444), ARM64)
GIVES(arm64_movw_signed_positive, MOVZ | IMM16(5), ARM64)
GIVES(arm64_movw_signed_negative, IMM16(~-5), ARM64)
GIVES(arm64_movw_relative, MOVZ | IMM16(7), ARM64)
GIVES(arm64_literal, IMM19(4), ARM64)
GIVES(arm64_adr_highest, IMM21((1 << 20) - 1), ARM64)
ARM64_OVERFLOWS(arm64_adr_too_high, 274)
GIVES(arm64_adrp, IMM21(5), ARM64)
ARM64_OVERFLOWS(arm64_adrp_too_far, 275)
GIVES(arm64_add_low_bits, IMM12(0xff0), ARM64)
GIVES(arm64_load16_low_bits, IMM12(0xff0 / 2), ARM64)
GIVES(arm64_load32_low_bits, IMM12(0xff0 / 4), ARM64)
GIVES(arm64_load64_low_bits, IMM12(0xff0 / 8), ARM64)
GIVES(arm64_load128_low_bits, IMM12(0xff0 / 16), ARM64)
GIVES(arm64_test_branch_highest, IMM14((1 << 13) - 1), ARM64)
ARM64_OVERFLOWS(arm64_test_branch_too_far, 279)
GIVES(arm64_condition_lowest, IMM19(-(1 << 18)), ARM64)
ARM64_OVERFLOWS(arm64_condition_too_far, 280)
GIVES(arm64_call_highest, IMM26((1 << 25) - 1), ARM64)
REFUSED(arm64_got_page, -ENOEXEC, PLAIN ": unsupported RELA relocation: 311", ARM64)
REFUSED(arm64_no_plt, -ENOEXEC, PLAIN ": module PLT section(s) missing", ARM64)

/* The fixtures' far calls go to this distance after the word. */
#define FAR (256 << 20)
#define BR_X16 0xd61f0200

static __u32 instruction_at(__u64 address)
{
	return watch_call(PROBE_PEEK, address, NULL).number;
}

static long long sign_extend(__u64 value, unsigned int bits)
{
	return (long long)(value << (64 - bits)) >> (64 - bits);
}

static __u64 branch_target(__u64 address)
{
	return address + 4 * sign_extend(instruction_at(address), 26);
}

/* A veneer is "adrp x16, page; add x16, x16, offset; br x16". */
static void check_veneer(struct __test_metadata *_metadata, __u64 call, const char *table)
{
	__u64 veneer = branch_target(call);
	__u32 adrp = instruction_at(veneer), add = instruction_at(veneer + 4);
	long long pages = sign_extend(BITS(adrp >> 5, 19) << 2 | BITS(adrp >> 29, 2), 21);

	EXPECT_GT(4096, veneer - section_address(PLAIN, table));
	EXPECT_EQ(WORD_ADDRESS + FAR, (veneer & ~0xfffULL) + pages * 4096 + BITS(add >> 10, 12));
	EXPECT_EQ(BR_X16, instruction_at(veneer + 8));
}

WATCHED(arm64_far_calls_share_a_veneer, ARM64, .config = "KALLSYMS")
{
	__u64 calls;

	LOAD("arm64_far_calls");
	calls = section_address(PLAIN, ".far");
	check_veneer(_metadata, calls, ".plt");
	EXPECT_EQ(branch_target(calls), branch_target(calls + 4));
	UNLOAD(PLAIN);
}

WATCHED(arm64_init_code_has_its_own_veneers, ARM64, .config = "KALLSYMS")
{
	struct job *load = hold_in_init(_metadata, "arm64_far_call_in_init", PLAIN, "");

	check_veneer(_metadata, section_address(PLAIN, ".init.far"), ".init.plt");
	RELEASE(PLAIN, load, 0);
	UNLOAD(PLAIN);
}

CASES_MAIN
