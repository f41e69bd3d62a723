/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The table of differences between kernels. It has no include guard, because a file may include it
 * several times, each time with its own definition of DIFFERENCE(name, releases, ...). struct
 * difference_row describes the columns.
 */
/* clang-format off */

/* How the loader checks a module's file. */
DIFFERENCE(EARLY_CHECKS, "6.4", /* the sections are checked before allocation and tainting */
	   .message = "section size must match the kernel's built struct module size")
DIFFERENCE(EARLY_NAME_CHECK, "6.4",
	   .file = "kernel/module/main.c", .code = "early_mod_check(",
	   .message = "section size must match the kernel's built struct module size")
DIFFERENCE(ALL_BOUNDS_BEFORE_NAMES, "6.12.117 6.13",
	   .message = "Invalid ELF section hdr(type", .inverted = true)
DIFFERENCE(SYMBOL_STRINGS_CHECKED, "6.13", .message = "symbol name out of bounds")
DIFFERENCE(SYMBOL_SECTION_CHECKED, "6.1.168 6.12.80 7.0",
	   .message = "has an invalid section index")
DIFFERENCE(STRING_TABLE_TYPES_CHECKED, "6.1.193 6.12.117 7.3",
	   .message = "Invalid ELF section name table type")
DIFFERENCE(BTF_LAYOUT, "7.1", /* BTF can have a layout section, which describes each kind of type */
	   .file = "include/uapi/linux/btf.h", .code = "layout_off", .message = "layout_off: %u")
DIFFERENCE(MLDSA_SIGNATURES, "7.0", /* these are parsed even without CONFIG_CRYPTO_MLDSA */
	   .file = "crypto/asymmetric_keys/pkcs7_parser.c", .code = "OID_id_ml_dsa_44",
	   .message = "mldsa44")
DIFFERENCE(INIT_FTRACE_TRAMPOLINE, "6.17", /* an arm64 module needs the section named below */
	   .file = "arch/arm64/kernel/module.c", .code = ".init.text.ftrace_trampoline",
	   .message = ".init.text.ftrace_trampoline")

/* Symbols. Debian refuses an import that has no CRC, and upstream Linux accepts it. */
DIFFERENCE(CRC_REQUIRED, "",
	   .file = "kernel/module/version.c", .code = "pr_warn(\"%s: no symbol version",
	   .message = "(debian-kernel@lists.debian.org)")
DIFFERENCE(CRC_OPTIONAL, "",
	   .file = "kernel/module/version.c", .code = "pr_warn_once(\"%s: no symbol version")
DIFFERENCE(SYMBOL_GET_GPL_ONLY, "6.1.52 6.6")
DIFFERENCE(NAMESPACES_QUOTED, "6.13", /* MODULE_IMPORT_NS() takes a string */
	   .file = "include/linux/module.h", .code = "MODULE_INFO(import_ns, ns)")
DIFFERENCE(EXTENDED_VERSIONS, "6.14", /* the loader reads the extended CRC tables with any config */
	   .message = "more extended version crcs than names")
DIFFERENCE(MODULE_NAMESPACES, "6.16", /* "module:a,b*", from EXPORT_SYMBOL_FOR_MODULES() */
	   .message = "module tries to import module namespace")
DIFFERENCE(EXPORT_FLAGS, "7.1", /* there is one export table, and __kflagstab has its flags */
	   .message = "no flags for exported symbols")

/* Memory. */
DIFFERENCE(MEMORY_BY_KIND, "6.4")
DIFFERENCE(PERCPU_RELOCATED, "6.16",
	   .file = "kernel/module/main.c", .code = "infosec != info->index.pcpu")
DIFFERENCE(PERCPU_RESERVE_FIXED, "6.15.1", /* allocation profiling does not enlarge the reserve */
	   .file = "include/linux/percpu.h", .code = "CONFIG_MEM_ALLOC_PROFILING", .inverted = true)

/* Loading and unloading. */
DIFFERENCE(NO_WAIT_FOR_GOING, "6.1.9 6.2")
DIFFERENCE(SHARED_FILE_LOADS, "6.5")
DIFFERENCE(SYSFS_ERRORS_FATAL, "6.12",
	   .file = "kernel/module/sysfs.c", .code = "= add_sect_attrs(")
DIFFERENCE(LONG_NAME_NOT_CUT, "6.1.149 6.12.43 6.17")
DIFFERENCE(POSITIVE_INIT_NOT_DUMPED, "7.1", .message = "%s: init suspiciously returned")
DIFFERENCE(INIT_EEXIST_IS_EBUSY, "7.1",
	   .file = "kernel/module/main.c", .code = "-EEXIST is reserved")

/* Parameters. */
DIFFERENCE(BOOLEAN_ENABLE_DISABLE, "6.16", /* a boolean may start with e or d */
	   .file = "lib/kstrtox.c", .code = "case 'E':")
DIFFERENCE(CHARP_KEPT_ON_FAILURE, "6.1.191 6.12.109 7.3")

/* Parts of the kernel other than the loader. */
DIFFERENCE(FIRMWARE_PATH_TRIMMED, "6.4")
DIFFERENCE(FIRMWARE_NO_DOT_DOT, "6.1.113 6.12")
DIFFERENCE(KPROBES_COUNT_NAMESAKES, "6.12")

/* Only the selftests need these. */
DIFFERENCE(STATIC_CALL_SITES_SEALED, "6.16") /* the sites become read-only after init */
DIFFERENCE(IMPORTS_IN_SYSFS, "7.1") /* /sys/module/NAME/import_ns */
DIFFERENCE(SYMBOLS_BOUNDED_BY_KIND, "7.2") /* a symbol cannot extend past its memory region */

/* clang-format on */
