/* SPDX-License-Identifier: GPL-2.0 */
/* A vmlinux with nothing but an initcall table. With RELATIVE, its entries are 32-bit distances. */
	.macro function name
	.text
	.type \name, %function
\name:	.long 0
	.size \name, 4
	.data
	.endm

	.macro entry label, target
	function \target
#ifdef RELATIVE
\label:	.long \target - .
#else
\label:	.dc.a \target
#endif
	.endm

	.data
__initcall_start:
	entry __initcall__kmod_core__1_10_first_earlyearly, first_early
__initcall0_start:
__initcall1_start:
__initcall2_start:
__initcall3_start:
__initcall4_start:
__initcall5_start:
__initcallrootfs_start:
	entry __initcall__kmod_initramfs__2_20_populate_rootfsrootfs, populate_rootfs
__initcall6_start:
	entry __initcall__kmod_my__drv__3_30_init_v66, init_v6
	entry __initcall__kmod_lto__4_40_lto_init6, __initstub__kmod_lto__4_40_lto_init6
	entry __initcall__kmod_my__drv__5_50_settle6s, settle
__initcall7_start:
	entry __initcall_old_style7, old_style
__initcall_end:
