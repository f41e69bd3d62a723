/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One row for each cause: CAUSE(constant, id, loader's step, errno, usual fix). The errno is 0 if
 * the cause does not decide it. An id has several rows if the loader can fail at several steps.
 * cause.h makes an enum from these rows, and cause.c makes an array.
 */

/* clang-format off */
CAUSE(CAUSE_NO_MODULE_SUPPORT, "no-module-support", LOADER_STEP_PERMISSION, ENOSYS,
      "Use a kernel with CONFIG_MODULES=y, or build the code into the kernel.")
CAUSE(CAUSE_MODULES_DISABLED, "modules-disabled", LOADER_STEP_PERMISSION, EPERM,
      "Boot without nomodule, and load it before kernel.modules_disabled is set; that cannot be undone.")
CAUSE(CAUSE_EMPTY_FILE, "empty-file", LOADER_STEP_READ, EINVAL, FRESH_COPY)
CAUSE(CAUSE_FILE_TOO_LARGE, "file-too-large", LOADER_STEP_READ, EFBIG,
      "Shrink it with strip --strip-debug, before signing.")
CAUSE(CAUSE_NO_DECOMPRESSOR, "no-decompressor", LOADER_STEP_UNPACK, EOPNOTSUPP,
      "Unpack it first, or load it with kmod's insmod, which does.")
CAUSE(CAUSE_COMPRESSION_FORMAT, "compression-format", LOADER_STEP_UNPACK, EINVAL,
      "Unpack it first, or compress it in the kernel's own format.")
CAUSE(CAUSE_COMPRESSION_OPTIONS, "compression-options", LOADER_STEP_UNPACK, EINVAL,
      "Compress it as Kbuild does: xz --check=crc32 --lzma2=dict=1MiB, gzip -n, or zstd.")
CAUSE(CAUSE_COMPRESSION_DAMAGED, "compression-damaged", LOADER_STEP_UNPACK, EINVAL, FRESH_COPY)
CAUSE(CAUSE_SIGNATURE_MALFORMED, "signature-malformed", LOADER_STEP_SIGNATURE, EBADMSG,
      "Rebuild it and sign it again with scripts/sign-file.")
CAUSE(CAUSE_SIGNATURE_INVALID, "signature-invalid", LOADER_STEP_SIGNATURE, EKEYREJECTED,
      "Sign it again with scripts/sign-file, as the last step before compression.")
CAUSE(CAUSE_SIGNATURE_REQUIRED, "signature-required", LOADER_STEP_SIGNATURE, EKEYREJECTED, SIGN)
CAUSE(CAUSE_SIGNATURE_UNTRUSTED, "signature-untrusted", LOADER_STEP_SIGNATURE, EKEYREJECTED, SIGN)
CAUSE(CAUSE_LOCKDOWN, "lockdown", LOADER_STEP_SIGNATURE, EPERM,
      "Being root does not help. Sign it with a key that the kernel trusts (scripts/sign-file, mokutil --import), or boot without lockdown= and Secure Boot.")
CAUSE(CAUSE_NOT_A_MODULE, "not-a-module", LOADER_STEP_ELF, ENOEXEC,
      "Load the .ko file that Kbuild made, not an object file, a source file or a program.")
CAUSE(CAUSE_ARCHITECTURE, "architecture", LOADER_STEP_ELF, ENOEXEC,
      "Build it with this kernel's ARCH= and CROSS_COMPILE=, or use --arch to check it against a kernel of its own architecture.")
CAUSE(CAUSE_DAMAGED_ELF, "damaged-elf", LOADER_STEP_ELF, ENOEXEC, FRESH_COPY)
CAUSE(CAUSE_STRIPPED, "stripped", LOADER_STEP_ELF, ENOEXEC,
      "Rebuild it. Strip modules only with strip --strip-debug, or INSTALL_MOD_STRIP=1.")
CAUSE(CAUSE_MODULE_SIZE, "module-size", LOADER_STEP_ELF, ENOEXEC, EXACT_CONFIG)
CAUSE(CAUSE_BLACKLISTED, "blacklisted", LOADER_STEP_BLACKLIST, EPERM,
      "Take its name out of module_blacklist= on the kernel's command line.")
CAUSE(CAUSE_LAYOUT_CRC, "layout-crc", LOADER_STEP_LAYOUT_CRC, ENOEXEC, REBUILD)
CAUSE(CAUSE_NO_CRCS, "no-crcs", LOADER_STEP_LAYOUT_CRC, ENOEXEC, REBUILD)
CAUSE(CAUSE_VERMAGIC, "vermagic", LOADER_STEP_VERMAGIC, ENOEXEC, REBUILD)
CAUSE(CAUSE_LIVEPATCH, "livepatch", LOADER_STEP_VERMAGIC, ENOEXEC,
      "Use a kernel with CONFIG_LIVEPATCH=y, or remove MODULE_INFO(livepatch).")
CAUSE(CAUSE_ALREADY_LOADED, "already-loaded", LOADER_STEP_EARLY_NAME, EEXIST, OTHER_NAME)
CAUSE(CAUSE_WRITABLE_CODE, "writable-code", LOADER_STEP_SECTIONS, ENOEXEC,
      "Give the section the flags \"ax\" or \"aw\", not both; look in assembly and section attributes.")
CAUSE(CAUSE_MISSING_SECTION, "missing-section", LOADER_STEP_SECTIONS, ENOEXEC, LINK_WITH_KBUILD)
CAUSE(CAUSE_UNCHECKED, "unchecked", LOADER_STEP_SECTIONS, 0, DO_NOT_LOAD)
/*
 * A kernel without DIFFERENCE_EARLY_CHECKS does not check the size of struct module, and might
 * crash when it copies that section.
 */
CAUSE(CAUSE_MODULE_SIZE_UNCHECKED, "module-size", LOADER_STEP_SECTIONS, 0, EXACT_CONFIG)
CAUSE(CAUSE_TOO_MUCH_MEMORY, "too-much-memory", LOADER_STEP_SECTIONS, ENOMEM,
      "Allocate large arrays at run time, with kvmalloc().")
/* A kernel without DIFFERENCE_EARLY_NAME_CHECK notices the duplicate name only at this step. */
CAUSE(CAUSE_ALREADY_LOADED_LATE, "already-loaded", LOADER_STEP_NAME, EEXIST, OTHER_NAME)
CAUSE(CAUSE_PERCPU, "percpu", LOADER_STEP_PERCPU, ENOMEM,
      "Allocate large per-CPU data with alloc_percpu() instead of DEFINE_PER_CPU().")
CAUSE(CAUSE_CONSTRUCTORS, "constructors", LOADER_STEP_CONSTRUCTORS, EINVAL,
      "Build all of its objects with one compiler and one linker.")
CAUSE(CAUSE_EXPORTS_WITHOUT_FLAGS, "exports-without-flags", LOADER_STEP_EXPORT_TABLES, ENOEXEC,
      REBUILD)
CAUSE(CAUSE_EXPORTS_WITHOUT_CRCS, "exports-without-crcs", LOADER_STEP_EXPORT_TABLES, ENOEXEC,
      REBUILD)
CAUSE(CAUSE_FORBIDDEN_IMPORT, "forbidden-import", LOADER_STEP_TAGS, EPERM,
      "Remove that MODULE_IMPORT_NS(). The kernel grants a module: namespace by name, and only to the modules that it lists.")
CAUSE(CAUSE_BAD_SYMBOL, "bad-symbol", LOADER_STEP_SYMBOLS, ENOEXEC,
      "Rebuild it with Kbuild's flags, which include -fno-common.")
CAUSE(CAUSE_UNKNOWN_SYMBOL, "unknown-symbol", LOADER_STEP_SYMBOLS, ENOENT,
      "Load the module that exports it first, or rebuild against this kernel, which may have renamed or dropped it.")
CAUSE(CAUSE_PROVIDER_NOT_LOADED, "provider-not-loaded", LOADER_STEP_SYMBOLS, ENOENT,
      "Use modprobe, which loads dependencies; insmod does not.")
CAUSE(CAUSE_PROVIDER_REFUSED, "provider-refused", LOADER_STEP_SYMBOLS, ENOENT,
      "Fix the module that exports the symbol first.")
CAUSE(CAUSE_GPL_ONLY, "gpl-only", LOADER_STEP_SYMBOLS, ENOENT,
      "If the code is under the GPL, say so with MODULE_LICENSE(\"GPL\"); otherwise do not use these symbols.")
CAUSE(CAUSE_PROPRIETARY_PROVIDER, "proprietary-provider", LOADER_STEP_SYMBOLS, ENOENT,
      "A module cannot use both GPL-only symbols and those of a proprietary module; stop using one of the two kinds.")
CAUSE(CAUSE_CRC_MISMATCH, "crc-mismatch", LOADER_STEP_SYMBOLS, EINVAL, REBUILD)
CAUSE(CAUSE_CRC_MISSING, "crc-missing", LOADER_STEP_SYMBOLS, EINVAL,
      "Rebuild it with KBUILD_EXTRA_SYMBOLS set to the provider's Module.symvers, or build both together.")
CAUSE(CAUSE_NAMESPACE, "namespace", LOADER_STEP_SYMBOLS, EINVAL,
      "Import the namespace with MODULE_IMPORT_NS().")
CAUSE(CAUSE_MODULE_NAMESPACE, "module-namespace", LOADER_STEP_SYMBOLS, EINVAL,
      "Stop using the symbol, or update to a version of the module that does not use it. A module: namespace cannot be imported.")
CAUSE(CAUSE_RELOCATION_TYPE, "relocation-type", LOADER_STEP_RELOCATIONS, ENOEXEC,
      "Compile every object with Kbuild's flags and a toolchain that this kernel supports; -fPIC and prebuilt objects are the usual causes.")
CAUSE(CAUSE_RELOCATION_OVERFLOW, "relocation-overflow", LOADER_STEP_RELOCATIONS, ENOEXEC,
      "Compile every object with Kbuild's flags; on x86-64 those include -mcmodel=kernel.")
CAUSE(CAUSE_RELOCATION_TARGET, "relocation-target", LOADER_STEP_RELOCATIONS, ENOEXEC,
      "Run make clean and rebuild it; if that does not help, reinstall the kernel's headers and check binutils.")
CAUSE(CAUSE_LIVEPATCH_RELOCATIONS, "livepatch-relocations", LOADER_STEP_RELOCATIONS, EINVAL,
      "Make the patch with a tool that writes the kernel's livepatch ELF format.")
CAUSE(CAUSE_MISSING_SECTION_LATE, "missing-section", LOADER_STEP_FINALIZE, ENOEXEC,
      LINK_WITH_KBUILD)
CAUSE(CAUSE_CODE_PATCHING, "code-patching", LOADER_STEP_FINALIZE, 0,
      "Run make clean, and rebuild it with the compiler and flags that built the kernel.")
CAUSE(CAUSE_UNCHECKED_LATE, "unchecked", LOADER_STEP_FINALIZE, 0, DO_NOT_LOAD)
CAUSE(CAUSE_DUPLICATE_EXPORT, "duplicate-export", LOADER_STEP_EXPORTS, ENOEXEC,
      "Rename the symbol, stop exporting it, or do not load the other module that exports it.")
CAUSE(CAUSE_BTF, "btf", LOADER_STEP_NOTIFIERS, EINVAL,
      "Rebuild it against this kernel's vmlinux, or drop its BTF before signing: objcopy --remove-section=.BTF FILE.ko.")
CAUSE(CAUSE_PARAMETER_INVALID, "parameter-invalid", LOADER_STEP_PARAMETERS, EINVAL,
      "Pass a value of the parameter's type; modlab inspect --params FILE.ko lists the types.")
CAUSE(CAUSE_PARAMETER_RANGE, "parameter-range", LOADER_STEP_PARAMETERS, ERANGE,
      "Pass a number within the type's range.")
CAUSE(CAUSE_PARAMETER_LENGTH, "parameter-length", LOADER_STEP_PARAMETERS, ENOSPC,
      "Pass a shorter text.")
CAUSE(CAUSE_PARAMETER_ONE_WAY, "parameter-one-way", LOADER_STEP_PARAMETERS, EROFS,
      "Leave the parameter out.")
CAUSE(CAUSE_PARAMETER_LOCKDOWN, "parameter-lockdown", LOADER_STEP_PARAMETERS, EPERM,
      "Leave the parameter out, or boot without lockdown= and Secure Boot.")
CAUSE(CAUSE_PARAMETER_SETTER, "parameter-setter", LOADER_STEP_PARAMETERS, 0,
      "Add --verify to ask the real kernel.")
CAUSE(CAUSE_BUILT_IN, "built-in", LOADER_STEP_SYSFS, EINVAL,
      "If it is the same code, there is nothing to load; otherwise build yours under another name.")
CAUSE(CAUSE_DUPLICATE_PARAMETER, "duplicate-parameter", LOADER_STEP_SYSFS, EEXIST,
      "Declare it in one source file only, and not in a header; or rename one with module_param_named().")
CAUSE(CAUSE_DUPLICATE_SECTION, "duplicate-section", LOADER_STEP_SYSFS, EEXIST,
      "Give the sections the same flags, so that the linker merges them, or different names.")
CAUSE(CAUSE_INIT_BLACKLISTED, "blacklisted", LOADER_STEP_INIT, EPERM,
      "Take the function out of initcall_blacklist= on the kernel's command line.")
CAUSE(CAUSE_INIT_FAILED, "init-failed", LOADER_STEP_INIT, 0,
      "Read the module's own lines in dmesg, and look for this error in its init function.")
CAUSE(CAUSE_PARAMETER_IGNORED, "parameter-ignored", LOADER_STEP_NONE, 0,
      "Check the spelling; modlab inspect --params FILE.ko lists the parameters.")
CAUSE(CAUSE_MODPROBE_BLACKLIST, "modprobe-blacklist", LOADER_STEP_NONE, 0,
      "Load it by name, or remove the blacklist entry.")
CAUSE(CAUSE_FIRMWARE, "firmware", LOADER_STEP_NONE, 0,
      "Install the file under /lib/firmware, plain or in a format that the kernel unpacks.")
CAUSE(CAUSE_OBSOLETE_EXPORTS, "obsolete-exports", LOADER_STEP_NONE, 0, REBUILD)
CAUSE(CAUSE_TOOLCHAIN, "toolchain", LOADER_STEP_NONE, 0,
      "Build it with the compiler and flags that built the kernel.")
CAUSE(CAUSE_TAINT, "taint", LOADER_STEP_NONE, 0,
      "Nothing needs to be fixed, but mention the taint in bug reports.")
CAUSE(CAUSE_NOT_FOUND, "not-found", LOADER_STEP_NONE, ENOENT,
      "Check the name, and that it is installed under /lib/modules/$(uname -r); then run depmod. insmod takes a path.")
CAUSE(CAUSE_NOT_PERMITTED, "not-permitted", LOADER_STEP_PERMISSION, EPERM,
      "Run it as root, outside any container. If you did, look in dmesg for a Lockdown or blacklist line.")
CAUSE(CAUSE_UNEXPLAINED, "unexplained", LOADER_STEP_NONE, 0,
      "Paste the end of dmesg too, or run modlab explain FILE.ko --kernel host.")

/* The causes from here on are about unloading. */
CAUSE(CAUSE_UNLOAD_HOLDERS, "unload-holders", LOADER_STEP_NONE, EAGAIN,
      "Unload those modules first, or run modprobe -r on the module at the top of the chain.")
CAUSE(CAUSE_UNLOAD_IN_USE, "unload-in-use", LOADER_STEP_NONE, EAGAIN,
      "Look in /sys/module/NAME/holders, and close, unmount or bring down what uses it. If nothing does, it has leaked a reference: modlab check finds that.")
CAUSE(CAUSE_UNLOAD_BUSY, "unload-busy", LOADER_STEP_NONE, EBUSY,
      "Look at its line in /proc/modules. If it says [permanent], the module needs a module_exit(). If it keeps saying Loading or Unloading, reboot.")
CAUSE(CAUSE_UNLOAD_NOT_LOADED, "unload-not-loaded", LOADER_STEP_NONE, ENOENT,
      "Use the name that lsmod shows.")
CAUSE(CAUSE_UNLOAD_BUILT_IN, "unload-built-in", LOADER_STEP_NONE, ENOENT,
      "Build it as a module, unbind its devices, or boot with initcall_blacklist=.")
CAUSE(CAUSE_UNLOAD_UNSUPPORTED, "unload-unsupported", LOADER_STEP_NONE, ENOSYS,
      "Use a kernel with CONFIG_MODULE_UNLOAD=y, or reboot.")
CAUSE(CAUSE_UNLOAD_NOT_PERMITTED, "not-permitted", LOADER_STEP_NONE, EPERM,
      "Run it as root, outside any container. Only a reboot clears kernel.modules_disabled.")
/* clang-format on */
