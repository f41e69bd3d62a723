// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/explain/cause.h"

#include <errno.h>

#define REBUILD \
	"Rebuild the module against the headers, config and Module.symvers of this very kernel."
#define FRESH_COPY "Build or copy the file again, and do not edit it afterwards."
#define OTHER_NAME \
	"Unload the other one first, or build this one under another name; renaming the file is not enough."
#define EXACT_CONFIG \
	"Rebuild it with this kernel's exact .config. A frequent slip: configuring the headers without pahole drops CONFIG_DEBUG_INFO_BTF_MODULES."
#define LINK_WITH_KBUILD \
	"Link it with Kbuild, after make modules_prepare, so that scripts/module.lds is used."
#define DO_NOT_LOAD "Do not load it; build it again for this kernel."
#define SIGN \
	"Sign it with a key that the kernel trusts: scripts/sign-file sha256 KEY CERT FILE.ko. Under Secure Boot, enrol your own with mokutil --import."

const struct cause_type explain_cause_types[CAUSE_COUNT] = {
	[CAUSE_NO_MODULE_SUPPORT] = {
		.id = "no-module-support",
		.stage = STAGE_PERMISSION,
		.errno_value = ENOSYS,
		.fix = "Use a kernel with CONFIG_MODULES=y, or build the code in.",
	},
	[CAUSE_MODULES_DISABLED] = {
		.id = "modules-disabled",
		.stage = STAGE_PERMISSION,
		.errno_value = EPERM,
		.fix = "Boot without nomodule, and load it before kernel.modules_disabled is set; that cannot be undone.",
	},
	[CAUSE_EMPTY_FILE] = {
		.id = "empty-file",
		.stage = STAGE_READ,
		.errno_value = EINVAL,
		.fix = FRESH_COPY,
	},
	[CAUSE_FILE_TOO_LARGE] = {
		.id = "file-too-large",
		.stage = STAGE_READ,
		.errno_value = EFBIG,
		.fix = "Shrink it with strip --strip-debug, before signing.",
	},
	[CAUSE_NO_DECOMPRESSOR] = {
		.id = "no-decompressor",
		.stage = STAGE_UNPACK,
		.errno_value = EOPNOTSUPP,
		.fix = "Unpack it first, or load it with kmod's insmod, which does.",
	},
	[CAUSE_COMPRESSION_FORMAT] = {
		.id = "compression-format",
		.stage = STAGE_UNPACK,
		.errno_value = EINVAL,
		.fix = "Unpack it first, or compress it in the kernel's own format.",
	},
	[CAUSE_COMPRESSION_OPTIONS] = {
		.id = "compression-options",
		.stage = STAGE_UNPACK,
		.errno_value = EINVAL,
		.fix = "Compress it as Kbuild does: xz --check=crc32 --lzma2=dict=1MiB, gzip -n, or zstd.",
	},
	[CAUSE_COMPRESSION_DAMAGED] = {
		.id = "compression-damaged",
		.stage = STAGE_UNPACK,
		.errno_value = EINVAL,
		.fix = FRESH_COPY,
	},
	[CAUSE_SIGNATURE_MALFORMED] = {
		.id = "signature-malformed",
		.stage = STAGE_SIGNATURE,
		.errno_value = EBADMSG,
		.fix = "Rebuild it and sign it again with scripts/sign-file.",
	},
	[CAUSE_SIGNATURE_INVALID] = {
		.id = "signature-invalid",
		.stage = STAGE_SIGNATURE,
		.errno_value = EKEYREJECTED,
		.fix = "Sign it again with scripts/sign-file, as the last step before compression.",
	},
	[CAUSE_SIGNATURE_REQUIRED] = {
		.id = "signature-required",
		.stage = STAGE_SIGNATURE,
		.errno_value = EKEYREJECTED,
		.fix = SIGN,
	},
	[CAUSE_SIGNATURE_UNTRUSTED] = {
		.id = "signature-untrusted",
		.stage = STAGE_SIGNATURE,
		.errno_value = EKEYREJECTED,
		.fix = SIGN,
	},
	[CAUSE_LOCKDOWN] = {
		.id = "lockdown",
		.stage = STAGE_SIGNATURE,
		.errno_value = EPERM,
		.fix = "Being root does not help. Sign it with a key that the kernel trusts (scripts/sign-file, mokutil --import), or boot without lockdown= and Secure Boot.",
	},
	[CAUSE_NOT_A_MODULE] = {
		.id = "not-a-module",
		.stage = STAGE_ELF,
		.errno_value = ENOEXEC,
		.fix = "Load the .ko file that Kbuild made, not an object file, a source file or a program.",
	},
	[CAUSE_ARCHITECTURE] = {
		.id = "architecture",
		.stage = STAGE_ELF,
		.errno_value = ENOEXEC,
		.fix = "Build it with this kernel's ARCH= and CROSS_COMPILE=, or judge it against its own with --arch.",
	},
	[CAUSE_DAMAGED_ELF] = {
		.id = "damaged-elf",
		.stage = STAGE_ELF,
		.errno_value = ENOEXEC,
		.fix = FRESH_COPY,
	},
	[CAUSE_STRIPPED] = {
		.id = "stripped",
		.stage = STAGE_ELF,
		.errno_value = ENOEXEC,
		.fix = "Rebuild it. Strip modules only with strip --strip-debug, or INSTALL_MOD_STRIP=1.",
	},
	[CAUSE_MODULE_SIZE] = {
		.id = "module-size",
		.stage = STAGE_ELF,
		.errno_value = ENOEXEC,
		.fix = EXACT_CONFIG,
	},
	[CAUSE_BLACKLISTED] = {
		.id = "blacklisted",
		.stage = STAGE_BLACKLIST,
		.errno_value = EPERM,
		.fix = "Take its name out of module_blacklist= on the kernel's command line.",
	},
	[CAUSE_LAYOUT_CRC] = {
		.id = "layout-crc",
		.stage = STAGE_LAYOUT_CRC,
		.errno_value = ENOEXEC,
		.fix = REBUILD,
	},
	[CAUSE_NO_CRCS] = {
		.id = "no-crcs",
		.stage = STAGE_LAYOUT_CRC,
		.errno_value = ENOEXEC,
		.fix = REBUILD,
	},
	[CAUSE_VERMAGIC] = {
		.id = "vermagic",
		.stage = STAGE_VERMAGIC,
		.errno_value = ENOEXEC,
		.fix = REBUILD,
	},
	[CAUSE_LIVEPATCH] = {
		.id = "livepatch",
		.stage = STAGE_VERMAGIC,
		.errno_value = ENOEXEC,
		.fix = "Use a kernel with CONFIG_LIVEPATCH=y, or remove MODULE_INFO(livepatch).",
	},
	[CAUSE_ALREADY_LOADED] = {
		.id = "already-loaded",
		.stage = STAGE_EARLY_NAME,
		.errno_value = EEXIST,
		.fix = OTHER_NAME,
	},
	[CAUSE_WRITABLE_CODE] = {
		.id = "writable-code",
		.stage = STAGE_SECTIONS,
		.errno_value = ENOEXEC,
		.fix = "Give the section the flags \"ax\" or \"aw\", not both; look in assembly and section attributes.",
	},
	[CAUSE_MISSING_SECTION] = {
		.id = "missing-section",
		.stage = STAGE_SECTIONS,
		.errno_value = ENOEXEC,
		.fix = LINK_WITH_KBUILD,
	},
	[CAUSE_UNCHECKED] = {
		.id = "unchecked",
		.stage = STAGE_SECTIONS,
		.fix = DO_NOT_LOAD,
	},
	/* Kernels without EARLY_CHECKS first come to harm when they copy it. */
	[CAUSE_MODULE_SIZE_UNCHECKED] = {
		.id = "module-size",
		.stage = STAGE_SECTIONS,
		.fix = EXACT_CONFIG,
	},
	[CAUSE_TOO_MUCH_MEMORY] = {
		.id = "too-much-memory",
		.stage = STAGE_SECTIONS,
		.errno_value = ENOMEM,
		.fix = "Allocate large arrays at run time, with kvmalloc().",
	},
	/* Kernels without EARLY_NAME_CHECK find this out only here. */
	[CAUSE_ALREADY_LOADED_LATE] = {
		.id = "already-loaded",
		.stage = STAGE_NAME,
		.errno_value = EEXIST,
		.fix = OTHER_NAME,
	},
	[CAUSE_PERCPU] = {
		.id = "percpu",
		.stage = STAGE_PERCPU,
		.errno_value = ENOMEM,
		.fix = "Allocate large per-CPU data with alloc_percpu() instead of DEFINE_PER_CPU().",
	},
	[CAUSE_CONSTRUCTORS] = {
		.id = "constructors",
		.stage = STAGE_CONSTRUCTORS,
		.errno_value = EINVAL,
		.fix = "Build all of its objects with one compiler and one linker.",
	},
	[CAUSE_EXPORTS_WITHOUT_FLAGS] = {
		.id = "exports-without-flags",
		.stage = STAGE_EXPORT_TABLES,
		.errno_value = ENOEXEC,
		.fix = REBUILD,
	},
	[CAUSE_EXPORTS_WITHOUT_CRCS] = {
		.id = "exports-without-crcs",
		.stage = STAGE_EXPORT_TABLES,
		.errno_value = ENOEXEC,
		.fix = REBUILD,
	},
	[CAUSE_FORBIDDEN_IMPORT] = {
		.id = "forbidden-import",
		.stage = STAGE_TAGS,
		.errno_value = EPERM,
		.fix = "Remove that MODULE_IMPORT_NS(). The kernel grants a module: namespace by name, and only to the modules that it lists.",
	},
	[CAUSE_BAD_SYMBOL] = {
		.id = "bad-symbol",
		.stage = STAGE_SYMBOLS,
		.errno_value = ENOEXEC,
		.fix = "Rebuild it with Kbuild's flags, which include -fno-common.",
	},
	[CAUSE_UNKNOWN_SYMBOL] = {
		.id = "unknown-symbol",
		.stage = STAGE_SYMBOLS,
		.errno_value = ENOENT,
		.fix = "Load the module that exports it first, or rebuild against this kernel, which may have renamed or dropped it.",
	},
	[CAUSE_PROVIDER_NOT_LOADED] = {
		.id = "provider-not-loaded",
		.stage = STAGE_SYMBOLS,
		.errno_value = ENOENT,
		.fix = "Use modprobe, which loads dependencies; insmod does not.",
	},
	[CAUSE_PROVIDER_REFUSED] = {
		.id = "provider-refused",
		.stage = STAGE_SYMBOLS,
		.errno_value = ENOENT,
		.fix = "Mend the provider first.",
	},
	[CAUSE_GPL_ONLY] = {
		.id = "gpl-only",
		.stage = STAGE_SYMBOLS,
		.errno_value = ENOENT,
		.fix = "If the code is under the GPL, say so with MODULE_LICENSE(\"GPL\"); otherwise do without these symbols.",
	},
	[CAUSE_PROPRIETARY_PROVIDER] = {
		.id = "proprietary-provider",
		.stage = STAGE_SYMBOLS,
		.errno_value = ENOENT,
		.fix = "A module cannot use both GPL-only symbols and those of a proprietary module; do without one kind.",
	},
	[CAUSE_CRC_MISMATCH] = {
		.id = "crc-mismatch",
		.stage = STAGE_SYMBOLS,
		.errno_value = EINVAL,
		.fix = REBUILD,
	},
	[CAUSE_CRC_MISSING] = {
		.id = "crc-missing",
		.stage = STAGE_SYMBOLS,
		.errno_value = EINVAL,
		.fix = "Rebuild it with KBUILD_EXTRA_SYMBOLS set to the provider's Module.symvers, or build both together.",
	},
	[CAUSE_NAMESPACE] = {
		.id = "namespace",
		.stage = STAGE_SYMBOLS,
		.errno_value = EINVAL,
		.fix = "Import the namespace with MODULE_IMPORT_NS().",
	},
	[CAUSE_MODULE_NAMESPACE] = {
		.id = "module-namespace",
		.stage = STAGE_SYMBOLS,
		.errno_value = EINVAL,
		.fix = "Do without the symbol, or update to a version of the module that does. A module: namespace cannot be imported.",
	},
	[CAUSE_RELOCATION_TYPE] = {
		.id = "relocation-type",
		.stage = STAGE_RELOCATIONS,
		.errno_value = ENOEXEC,
		.fix = "Compile every object with Kbuild's flags and a toolchain that this kernel supports; -fPIC and prebuilt objects are the usual culprits.",
	},
	[CAUSE_RELOCATION_OVERFLOW] = {
		.id = "relocation-overflow",
		.stage = STAGE_RELOCATIONS,
		.errno_value = ENOEXEC,
		.fix = "Compile every object with Kbuild's flags; on x86-64 those include -mcmodel=kernel.",
	},
	[CAUSE_RELOCATION_TARGET] = {
		.id = "relocation-target",
		.stage = STAGE_RELOCATIONS,
		.errno_value = ENOEXEC,
		.fix = "Rebuild it from clean; if that does not help, reinstall the kernel's headers and check binutils.",
	},
	[CAUSE_LIVEPATCH_RELOCATIONS] = {
		.id = "livepatch-relocations",
		.stage = STAGE_RELOCATIONS,
		.errno_value = EINVAL,
		.fix = "Make the patch with a tool that writes the kernel's livepatch ELF format.",
	},
	[CAUSE_MISSING_SECTION_LATE] = {
		.id = "missing-section",
		.stage = STAGE_FINALIZE,
		.errno_value = ENOEXEC,
		.fix = LINK_WITH_KBUILD,
	},
	[CAUSE_CODE_PATCHING] = {
		.id = "code-patching",
		.stage = STAGE_FINALIZE,
		.fix = "Rebuild it from clean, with the compiler and flags that built the kernel.",
	},
	[CAUSE_UNCHECKED_LATE] = {
		.id = "unchecked",
		.stage = STAGE_FINALIZE,
		.fix = DO_NOT_LOAD,
	},
	[CAUSE_DUPLICATE_EXPORT] = {
		.id = "duplicate-export",
		.stage = STAGE_EXPORTS,
		.errno_value = ENOEXEC,
		.fix = "Rename the symbol, stop exporting it, or do without its other owner.",
	},
	[CAUSE_BTF] = {
		.id = "btf",
		.stage = STAGE_NOTIFIERS,
		.errno_value = EINVAL,
		.fix = "Rebuild it against this kernel's vmlinux, or drop its BTF before signing: objcopy --remove-section=.BTF FILE.ko.",
	},
	[CAUSE_PARAMETER_INVALID] = {
		.id = "parameter-invalid",
		.stage = STAGE_PARAMETERS,
		.errno_value = EINVAL,
		.fix = "Pass a value of the parameter's type; modlab inspect --params FILE.ko lists the types.",
	},
	[CAUSE_PARAMETER_RANGE] = {
		.id = "parameter-range",
		.stage = STAGE_PARAMETERS,
		.errno_value = ERANGE,
		.fix = "Pass a number within the type's range.",
	},
	[CAUSE_PARAMETER_LENGTH] = {
		.id = "parameter-length",
		.stage = STAGE_PARAMETERS,
		.errno_value = ENOSPC,
		.fix = "Pass a shorter text.",
	},
	[CAUSE_PARAMETER_ONE_WAY] = {
		.id = "parameter-one-way",
		.stage = STAGE_PARAMETERS,
		.errno_value = EROFS,
		.fix = "Leave the parameter out.",
	},
	[CAUSE_PARAMETER_LOCKDOWN] = {
		.id = "parameter-lockdown",
		.stage = STAGE_PARAMETERS,
		.errno_value = EPERM,
		.fix = "Leave the parameter out, or boot without lockdown= and Secure Boot.",
	},
	[CAUSE_PARAMETER_SETTER] = {
		.id = "parameter-setter",
		.stage = STAGE_PARAMETERS,
		.fix = "Add --verify to ask the real kernel.",
	},
	[CAUSE_BUILT_IN] = {
		.id = "built-in",
		.stage = STAGE_SYSFS,
		.errno_value = EINVAL,
		.fix = "If it is the same code, there is nothing to load; otherwise build yours under another name.",
	},
	[CAUSE_DUPLICATE_PARAMETER] = {
		.id = "duplicate-parameter",
		.stage = STAGE_SYSFS,
		.errno_value = EEXIST,
		.fix = "Declare it in one source file only, and not in a header; or rename one with module_param_named().",
	},
	[CAUSE_DUPLICATE_SECTION] = {
		.id = "duplicate-section",
		.stage = STAGE_SYSFS,
		.errno_value = EEXIST,
		.fix = "Give the sections the same flags, so that the linker merges them, or different names.",
	},
	[CAUSE_INIT_BLACKLISTED] = {
		.id = "blacklisted",
		.stage = STAGE_INIT,
		.errno_value = EPERM,
		.fix = "Take the function out of initcall_blacklist= on the kernel's command line.",
	},
	[CAUSE_INIT_FAILED] = {
		.id = "init-failed",
		.stage = STAGE_INIT,
		.fix = "Read the module's own lines in dmesg, and look for this error in its init function.",
	},
	[CAUSE_PARAMETER_IGNORED] = {
		.id = "parameter-ignored",
		.stage = STAGE_NONE,
		.fix = "Check the spelling; modlab inspect --params FILE.ko lists the parameters.",
	},
	[CAUSE_MODPROBE_BLACKLIST] = {
		.id = "modprobe-blacklist",
		.stage = STAGE_NONE,
		.fix = "Load it by name, or remove the blacklist entry.",
	},
	[CAUSE_FIRMWARE] = {
		.id = "firmware",
		.stage = STAGE_NONE,
		.fix = "Install the file under /lib/firmware, plain or in a format that the kernel unpacks.",
	},
	[CAUSE_OBSOLETE_EXPORTS] = {
		.id = "obsolete-exports",
		.stage = STAGE_NONE,
		.fix = REBUILD,
	},
	[CAUSE_TOOLCHAIN] = {
		.id = "toolchain",
		.stage = STAGE_NONE,
		.fix = "Build it with the compiler and flags that built the kernel.",
	},
	[CAUSE_TAINT] = {
		.id = "taint",
		.stage = STAGE_NONE,
		.fix = "Nothing needs mending, but say so in bug reports.",
	},
	[CAUSE_NOT_FOUND] = {
		.id = "not-found",
		.stage = STAGE_NONE,
		.errno_value = ENOENT,
		.fix = "Check the name, and that it is installed under /lib/modules/$(uname -r); then run depmod. insmod takes a path.",
	},
	[CAUSE_NOT_PERMITTED] = {
		.id = "not-permitted",
		.stage = STAGE_PERMISSION,
		.errno_value = EPERM,
		.fix = "Run it as root, outside any container. If you did, look in dmesg for a Lockdown or blacklist line.",
	},
	[CAUSE_UNEXPLAINED] = {
		.id = "unexplained",
		.stage = STAGE_NONE,
		.fix = "Paste the end of dmesg too, or run modlab explain FILE.ko --kernel host.",
	},
	[CAUSE_UNLOAD_HOLDERS] = {
		.id = "unload-holders",
		.stage = STAGE_NONE,
		.errno_value = EAGAIN,
		.fix = "Unload those first, or use modprobe -r on the topmost.",
	},
	[CAUSE_UNLOAD_IN_USE] = {
		.id = "unload-in-use",
		.stage = STAGE_NONE,
		.errno_value = EAGAIN,
		.fix = "Look in /sys/module/NAME/holders, and close, unmount or bring down what uses it. If nothing does, it has leaked a reference: modlab check finds that.",
	},
	[CAUSE_UNLOAD_BUSY] = {
		.id = "unload-busy",
		.stage = STAGE_NONE,
		.errno_value = EBUSY,
		.fix = "Look at its line in /proc/modules. [permanent] needs a module_exit(); Loading or Unloading that lasts needs a reboot.",
	},
	[CAUSE_UNLOAD_NOT_LOADED] = {
		.id = "unload-not-loaded",
		.stage = STAGE_NONE,
		.errno_value = ENOENT,
		.fix = "Use the name that lsmod shows.",
	},
	[CAUSE_UNLOAD_BUILT_IN] = {
		.id = "unload-built-in",
		.stage = STAGE_NONE,
		.errno_value = ENOENT,
		.fix = "Build it as a module, unbind its devices, or boot with initcall_blacklist=.",
	},
	[CAUSE_UNLOAD_UNSUPPORTED] = {
		.id = "unload-unsupported",
		.stage = STAGE_NONE,
		.errno_value = ENOSYS,
		.fix = "Use a kernel with CONFIG_MODULE_UNLOAD=y, or reboot.",
	},
	[CAUSE_UNLOAD_NOT_PERMITTED] = {
		.id = "not-permitted",
		.stage = STAGE_NONE,
		.errno_value = EPERM,
		.fix = "Run it as root, outside any container. Only a reboot clears kernel.modules_disabled.",
	},
};
