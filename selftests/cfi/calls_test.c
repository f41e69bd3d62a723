// SPDX-License-Identifier: GPL-2.0
/* Calls through pointers, into and within a module, with and without Clang's kCFI. */
#include "selftests/lib/case.h"

#define CHECKED .config = "CFI_CLANG|CFI !CFI_PERMISSIVE"
#define UNCHECKED .config = "!CFI_CLANG !CFI"

PROGRAM_NEEDS(.sets = "cfi", .config = "MODULE_UNLOAD KALLSYMS");

CASE(right_types_pass)
{
	ASSERT_RET(0, module_load("cfi_mistyped", ""));
	EXPECT_LOG("the genuine callback ran");
	ASSERT_RET(0, module_unload("cfi_mistyped"));
	EXPECT_LOG("the genuine exit ran");
}

CASE(wrong_types_go_unnoticed_without_cfi, UNCHECKED)
{
	ASSERT_RET(0, module_load("cfi_mistyped", "wrong=init wrong=exit"));
	ASSERT_RET(0, module_unload("cfi_mistyped"));
	ASSERT_RET(0, module_load("cfi_mistyped", "wrong=callback"));
	ASSERT_RET(0, module_unload("cfi_mistyped"));
	EXPECT_EQ(3, klog_count("the impostor ran"));
}

CASE(wrong_init_traps, CHECKED, .crashes = "CFI failure at do_one_initcall")
{
	ASSERT_RET(0, module_load("cfi_mistyped", "wrong=init"));
}

/* The call is in the system call's own function, whose name depends on the architecture. */
CASE(wrong_exit_traps, CHECKED, .crashes = "(target: impostor")
{
	ASSERT_RET(0, module_load("cfi_mistyped", "wrong=exit"));
	ASSERT_RET(0, module_unload("cfi_mistyped"));
}

CASE(wrong_callback_traps, CHECKED, .crashes = "[cfi_mistyped] (target: impostor")
{
	ASSERT_RET(0, module_load("cfi_mistyped", "wrong=callback"));
}

/* The address of the missing hash may be unmapped, so the report is a CFI failure or an oops. */
CASE(module_without_hashes_traps, CHECKED, .crashes = "do_one_initcall+0x")
{
	ASSERT_RET(0, module_load("cfi_unhashed", ""));
}

CASES_MAIN
