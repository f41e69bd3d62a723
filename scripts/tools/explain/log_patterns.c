// SPDX-License-Identifier: GPL-2.0
/* No pattern is anchored, so any time stamp or journal prefix may come before a message. */
#include "scripts/tools/explain/log_patterns.h"

#include <errno.h>

#define NAME "(?<module>\\b[\\w-]++)"
#define FROM NAME ": "
#define SYMBOL "(?<symbol>[\\w.$]+)"

/* These match the wording of kmod, busybox and systemd, up to their text for the errno. */
#define PATH "['\"]?(?<module>.+?)['\"]?(?: \\(.*?\\))?: "
#define INSERT \
	"(?i)(?:could not insert|can't insert|can't load|failed to insert|error inserting)(?: module)? " PATH
#define INSERT_FAILED(reason) .regex = INSERT reason, .by_tool = true
#define REMOVE \
	"(?i)(?:could not remove|can't unload|rmmod: remove|modprobe: remove)(?: module)? " PATH

/* Older versions of modpost name the module within the sentence, and newer ones before it. */
#define MODPOST "ERROR: modpost: (?J)(?:(?<module>\\S+)\\.ko: )?"
#define MODPOST_USES \
	MODPOST "module (?:(?<module>\\S+) )?uses symbol '?" SYMBOL "'? from namespace '?"

/* The kernel and modpost both report these errors. */
#define NOT_IMPORTED "\\g<symbol> is in the namespace \\g<space>, which it does not import"
#define ADD_IMPORT "Add MODULE_IMPORT_NS(\\g<space>); from Linux 6.13 on, the name goes in quotes."
#define NOT_LISTED "\\g<symbol> is exported only to the modules \\g<list>"
#define FORBIDDEN "it imports the namespace \\g<space>, which cannot be imported"

#define ONLY_SOME_REFUSE "; Debian's kernels refuse such a module, and upstream kernels only warn"
#define FROM_INIT \
	"\"\\g<text>\" is not one of the loader's usual answers, so it probably came from the module's init"
#define IN_USE \
	"it cannot be unloaded while something holds a reference: an open file, a mount, a socket or another module"
#define USE_MODPROBE \
	"Use modprobe, which loads dependencies; insmod does not. modlab explain FILE.ko --kernel host names the provider."

const struct log_pattern explain_log_patterns[] = {
	/* Messages from modpost, which makes some of the loader's checks at build time. */
	{
		.clue = "from namespace",
		.regex = MODPOST_USES "module:(?<list>[^\\s']*)'?, but",
		.cause = CAUSE_MODULE_NAMESPACE,
		.by_modpost = true,
		.message = NOT_LISTED,
	},
	{
		.clue = "from namespace",
		.regex = MODPOST_USES "(?<space>[^\\s']+)'?, but",
		.cause = CAUSE_NAMESPACE,
		.by_modpost = true,
		.message = NOT_IMPORTED,
		.fix = ADD_IMPORT,
	},
	{
		.clue = "explicitly importing",
		.regex =
			"ERROR: modpost: (?<module>\\S+): explicitly importing namespace ['\"](?<space>[^'\"]*)",
		.cause = CAUSE_FORBIDDEN_IMPORT,
		.by_modpost = true,
		.message = FORBIDDEN,
	},
	{
		.clue = "GPL-only symbol",
		.regex = MODPOST
		"GPL-incompatible module (?:(?<module>\\S+) )?uses GPL-only symbol '" SYMBOL,
		.cause = CAUSE_GPL_ONLY,
		.by_modpost = true,
		.message =
			"\\g<symbol> is GPL-only, and the module's license is not compatible with the GPL",
	},
	{
		.clue = "undefined!",
		.regex = MODPOST "(?:symbol )?['\"]" SYMBOL
				 "['\"] (?:\\[(?<module>\\S+)\\] )?undefined!",
		.cause = CAUSE_UNKNOWN_SYMBOL,
		.by_modpost = true,
		.message = "\\g<symbol> is exported by nothing that the build knows of",
		.fix = "If another external module exports it, set KBUILD_EXTRA_SYMBOLS to that one's Module.symvers. Otherwise this kernel has dropped it, or its configuration leaves it out.",
	},

	/* Messages from the kernel about loading. */
	{
		.clue = "version magic",
		.regex = FROM "version magic '(?<ours>[^']*)' should be '(?<theirs>[^']*)'",
		.cause = CAUSE_VERMAGIC,
		.message = "its vermagic is not the kernel's",
	},
	{
		.clue = "module_layout",
		.regex = FROM "no symbol version for module_layout",
		.cause = CAUSE_LAYOUT_CRC,
		.may_refuse = true,
		.message = "it has no CRC for module_layout" ONLY_SOME_REFUSE,
	},
	{
		.clue = "module_layout",
		.regex = FROM "disagrees about version of symbol module_layout",
		.cause = CAUSE_LAYOUT_CRC,
		.message =
			"its CRC of module_layout is not the kernel's: it was built with another kernel's Module.symvers",
	},
	{
		.clue = "disagrees about",
		.regex = FROM "disagrees about version of symbol " SYMBOL,
		.cause = CAUSE_CRC_MISMATCH,
		.message = "its CRC of \\g<symbol> is not the provider's",
		.fix = "Rebuild it against the Module.symvers of the running kernel and of the provider that is loaded.",
	},
	{
		.clue = "no symbol version",
		.regex = FROM "no symbol version for " SYMBOL,
		.cause = CAUSE_CRC_MISSING,
		.may_refuse = true,
		.message =
			"it has no CRC for \\g<symbol>, because it was built without the provider's Module.symvers" ONLY_SOME_REFUSE,
	},
	{
		.clue = "no extended symbol version",
		.regex = FROM "no extended symbol version for " SYMBOL,
		.cause = CAUSE_CRC_MISSING,
		.warning = true,
		.message = "it has no CRC for \\g<symbol>, which did not stop the load",
	},
	{
		.clue = "from namespace module:",
		.regex = FROM "module uses symbol \\(" SYMBOL
			      "\\) from namespace module:(?<list>\\S*), but",
		.cause = CAUSE_MODULE_NAMESPACE,
		.message = NOT_LISTED,
	},
	{
		.clue = "import module namespace",
		.regex = FROM "module tries to import module namespace: (?<space>\\S+)",
		.cause = CAUSE_FORBIDDEN_IMPORT,
		.message = FORBIDDEN,
	},
	{
		.clue = "no flags for",
		.regex = FROM "no flags for exported symbols",
		.cause = CAUSE_EXPORTS_WITHOUT_FLAGS,
		.message = "it has exports, but no __kflagstab section to say which are GPL-only",
	},
	{
		.clue = "obsolete section",
		.regex = FROM "ignoring obsolete section (?<section>\\w+)",
		.cause = CAUSE_OBSOLETE_EXPORTS,
		.warning = true,
		.message =
			"the kernel ignores its \\g<section> section, so no module can use its GPL-only exports",
	},
	{
		.clue = "from namespace",
		.regex = FROM "module uses symbol \\(" SYMBOL "\\) from namespace (?<space>[^,]+),",
		.cause = CAUSE_NAMESPACE,
		.message = NOT_IMPORTED,
		.fix = ADD_IMPORT,
	},
	{
		.clue = "GPL-only symbols",
		.regex = FROM "module using GPL-only symbols uses symbols " SYMBOL
			      " from proprietary module (?<owner>\\w+)",
		.cause = CAUSE_PROPRIETARY_PROVIDER,
		.message =
			"\\g<symbol> comes from the proprietary \\g<owner>, and the module uses GPL-only symbols",
	},
	{
		.clue = "(err -22)",
		.regex = FROM "Unknown symbol " SYMBOL,
		.cause = CAUSE_CRC_MISMATCH,
		.message =
			"\\g<symbol> exists, but its CRC is wrong or missing, or its namespace is not imported",
		.fix = "Paste the line before this one too, or run modlab explain FILE.ko --kernel host.",
	},
	{
		.clue = "Unknown symbol",
		.regex = FROM "Unknown symbol " SYMBOL " \\(err",
		.cause = CAUSE_UNKNOWN_SYMBOL,
		.message =
			"\\g<symbol> is exported by nothing that is loaded, or is GPL-only and the module is not",
		.fix = USE_MODPROBE,
	},
	{
		.clue = "duplicate symbol",
		.regex = FROM "exports duplicate symbol " SYMBOL " \\(owned by (?<owner>\\w+)",
		.cause = CAUSE_DUPLICATE_EXPORT,
		.message = "it exports \\g<symbol>, and so does \\g<owner>",
	},
	{
		.clue = "section size must",
		.regex = "(?:module " FROM ")?\\.gnu.linkonce.this_module section size must match",
		.cause = CAUSE_MODULE_SIZE,
		.message =
			"its struct module is not the size of the kernel's: it was built with another configuration",
	},
	{
		.clue = "this_module",
		.regex = "(?:module " FROM
			 ")?(?:(?:Exactly|Only) one \\S+ section|\\.gnu\\S+ (?:section )?must)",
		.cause = CAUSE_NOT_A_MODULE,
		.message = "it has no proper .gnu.linkonce.this_module section, which modpost adds",
	},
	{
		.clue = "No module found",
		.regex = "(?:" FROM ")?No module found in object",
		.cause = CAUSE_NOT_A_MODULE,
		.message = "it has no .gnu.linkonce.this_module section, which modpost adds",
	},
	{
		.clue = "(stripped?)",
		.regex = "(?:" FROM ")?module has no symbols",
		.cause = CAUSE_STRIPPED,
		.message = "it has no symbol table, or more than one",
	},
	{
		.clue = "ELF header magic",
		.regex = "Invalid ELF header magic",
		.cause = CAUSE_NOT_A_MODULE,
		.warning = true,
		.message =
			"the kernel was handed a file that is not ELF; if the load then worked, it was busybox, which offers a compressed module as it is before unpacking it",
		.fix = "If the module is loaded, nothing needs to be done. Otherwise unpack the file first; busybox cannot unpack zstd.",
	},
	{
		.clue = "ELF header type",
		.regex = "Invalid ELF header type",
		.cause = CAUSE_NOT_A_MODULE,
		.message = "the file is a program or a library, not a relocatable object",
	},
	{
		.clue = "architecture in ELF",
		.regex = "Invalid (?:module )?architecture in ELF header: (?<number>\\d+)",
		.cause = CAUSE_ARCHITECTURE,
		.message = "it is built for another architecture, ELF machine \\g<number>",
	},
	{
		.clue = "ELF ",
		.regex = "Invalid ELF (?:header len|section|sh_link|symbol)|ELF Spec violation",
		.cause = CAUSE_DAMAGED_ELF,
		.message = "the file is cut short or damaged",
	},
	{
		.clue = " table",
		.regex =
			"empty (?:section name|symbol string) table|symbol string table (?:missing|isn't)",
		.cause = CAUSE_DAMAGED_ELF,
		.message = "the file is damaged",
	},
	{
		.clue = "extended version crc",
		.regex = "extended version crc(?:\\+name presence|s than names)",
		.cause = CAUSE_DAMAGED_ELF,
		.message = "the CRCs and the names of its extended symbol versions do not pair up",
	},
	{
		.clue = "out of bounds",
		.regex = "symbol name out of bounds in string table",
		.cause = CAUSE_DAMAGED_ELF,
		.message = "a symbol's name lies outside its table",
	},
	{
		.clue = ".modinfo section",
		.regex = "Only one .modinfo section",
		.cause = CAUSE_DAMAGED_ELF,
		.message = "it has more than one .modinfo section",
	},
	{
		.clue = "is blacklisted",
		.regex = "Module " NAME " is blacklisted",
		.cause = CAUSE_BLACKLISTED,
		.message = "module_blacklist= on the kernel's command line names it",
	},
	{
		.clue = "is blacklisted",
		.regex = "Module hash \\w+ is blacklisted",
		.cause = CAUSE_SIGNATURE_INVALID,
		.message = "its hash is on the kernel's blacklist keyring",
		.fix = "Install a newer build of the module.",
	},
	{
		.clue = "module is rejected",
		.regex = "Loading of unsigned module is rejected",
		.cause = CAUSE_SIGNATURE_REQUIRED,
		.message = "it is unsigned, and signatures are enforced",
	},
	{
		.clue = "is rejected",
		.regex = "Loading of module with (?<what>[a-z ]+) is rejected",
		.cause = CAUSE_SIGNATURE_UNTRUSTED,
		.message = "it is signed with \\g<what>, and signatures are enforced",
	},
	{
		.clue = "Lockdown",
		.regex =
			"unsigned module loading is restricted|Loading of unsigned modules is restricted",
		.cause = CAUSE_LOCKDOWN,
		.message =
			"no trusted key has signed it, and the kernel is in lockdown, as under Secure Boot",
	},
	{
		.clue = "Lockdown",
		.regex = "unsafe module parameters is restricted",
		.cause = CAUSE_PARAMETER_LOCKDOWN,
		.message = "a parameter names a hardware resource, and the kernel is in lockdown",
	},
	{
		.clue = "PKCS#7 signature info",
		.regex = "PKCS#7 signature info has unexpected",
		.cause = CAUSE_SIGNATURE_MALFORMED,
		.message = "its signature's trailer is damaged",
	},
	{
		.clue = "Invalid module sig",
		.regex = "Invalid module sig \\((?<what>[^)]*)",
		.cause = CAUSE_SIGNATURE_INVALID,
		.message = "its signature was not made as sign-file makes it: \\g<what>",
	},
	{
		.clue = "livepatch support",
		.regex = FROM "module is marked as livepatch module",
		.cause = CAUSE_LIVEPATCH,
		.message = "it is a live patch, and CONFIG_LIVEPATCH is off",
	},
	{
		.clue = "WRITE|EXEC",
		.regex = FROM "section (?<section>\\S+) \\(index",
		.cause = CAUSE_WRITABLE_CODE,
		.message = "its section \\g<section> is both writable and executable",
	},
	{
		.clue = "PLT section",
		.regex = FROM "module PLT section",
		.cause = CAUSE_MISSING_SECTION,
		.message = "it lacks the .plt sections that the loader fills",
	},
	{
		.clue = "percpu data",
		.regex = FROM "Could not allocate (?<size>\\d+) bytes percpu",
		.cause = CAUSE_PERCPU,
		.message =
			"its \\g<size> bytes of per-CPU data do not fit what is left of the reserve",
	},
	{
		.clue = "has both .ctors",
		.regex = FROM "has both .ctors and .init_array",
		.cause = CAUSE_CONSTRUCTORS,
		.message = "it has both a .ctors and an .init_array section",
	},
	{
		.clue = "-fno-common",
		.regex = FROM "please compile with",
		.cause = CAUSE_BAD_SYMBOL,
		.message = "it has a common symbol",
	},
	{
		.clue = "invalid section index",
		.regex = FROM "Symbol " SYMBOL " has an invalid",
		.cause = CAUSE_BAD_SYMBOL,
		.message = "\\g<symbol> is in a section that does not exist",
	},
	{
		.clue = "relocation",
		.regex =
			"(?i)(?:" FROM
			")?(?:unknown|unsupported) (?:rela |add )?relocation(?: type)?:? (?<type>\\d+)",
		.cause = CAUSE_RELOCATION_TYPE,
		.message =
			"it has a relocation of type \\g<type>, which the loader does not support",
	},
	{
		.clue = "REL relocation",
		.regex = FROM "RELA? relocation unsupported",
		.cause = CAUSE_RELOCATION_TYPE,
		.message = "its relocation tables are of the wrong kind",
	},
	{
		.clue = "overflow in reloc",
		.regex = "(?:module " FROM ")?overflow in relocation type (?<type>\\d+)",
		.cause = CAUSE_RELOCATION_OVERFLOW,
		.message = "a relocation of type \\g<type> has a value that does not fit its field",
	},
	{
		.clue = "value is nonzero",
		.regex =
			"existing value is nonzero for (?:sec \\d+, idx \\d+, )?type (?<type>\\d+)",
		.cause = CAUSE_RELOCATION_TARGET,
		.message =
			"a relocation of type \\g<type> patches bytes that are not zero; in an undamaged file, that means a struct module of another layout",
		.fix = "Run make clean, and rebuild it against this exact kernel's headers. Reinstall the headers if necessary.",
	},
	{
		.clue = "error occurred",
		.regex =
			"module " FROM
			"error occurred (?:when applying|during) (?<what>alternatives|dynamic SCS)",
		.cause = CAUSE_CODE_PATCHING,
		.message = "the kernel could not patch its code for \\g<what>",
	},
	{
		.clue = "failed to validate",
		.regex = "failed to validate module \\[" NAME "\\] BTF",
		.cause = CAUSE_BTF,
		.message = "its BTF was made against another build of vmlinux",
	},
	{
		.clue = "BTF mismatch",
		.regex = "Kernel module BTF mismatch detected",
		.cause = CAUSE_BTF,
		.warning = true,
		.message =
			"a module's BTF was made against another build of vmlinux; it loads without it",
	},
	{
		.clue = "ecompression failed",
		.regex = "(?<!ZSTD-)decompression failed with status 6\\b",
		.cause = CAUSE_COMPRESSION_OPTIONS,
		.message =
			"the kernel's xz decoder refuses the file's options: usually the CRC64 check, which is xz's default",
	},
	{
		.clue = "ecompression failed",
		.regex = "decompression failed with status",
		.cause = CAUSE_COMPRESSION_DAMAGED,
		.message = "the compressed file is damaged or cut short",
	},
	{
		.clue = "compressed module",
		.regex = "not an? (?<format>\\w+) compressed module",
		.cause = CAUSE_COMPRESSION_FORMAT,
		.message = "the kernel unpacks only \\g<format>, and got something else",
	},
	{
		.clue = "too large for param",
		.regex = FROM "`.*' too large for parameter `(?<name>[^']*)'",
		.cause = CAUSE_PARAMETER_LENGTH,
		.message = "the value of \\g<name> is too long",
	},
	{
		.clue = "invalid for param",
		.regex = FROM "`(?<value>.*)' invalid for parameter `(?<name>[^']*)'",
		.cause = CAUSE_PARAMETER_INVALID,
		.message = "\\g<name> does not take the value '\\g<value>'",
	},
	{
		.clue = "Unknown parameter",
		.regex = FROM "Unknown parameter `(?<name>[^']*)'",
		.cause = CAUSE_PARAMETER_INVALID,
		.errno_value = ENOENT,
		.message = "the setter of \\g<name> does not know the value",
	},
	{
		.clue = "unknown parameter",
		.regex = FROM "unknown parameter '(?<name>[^']*)' ignored",
		.cause = CAUSE_PARAMETER_IGNORED,
		.warning = true,
		.message = "it has no parameter '\\g<name>', so that was ignored",
	},
	{
		.clue = "already loaded",
		.regex = FROM "module is already loaded",
		.cause = CAUSE_BUILT_IN,
		.message = "built-in code has its name, and owns its folder in /sys/module",
	},
	{
		.clue = "duplicate filename",
		.regex = "duplicate filename '/module/" NAME "/parameters/(?<name>[^']*)",
		.cause = CAUSE_DUPLICATE_PARAMETER,
		.message = "two of its parameters are called \\g<name>",
	},
	{
		.clue = "duplicate filename",
		.regex = "duplicate filename '/module/" NAME "/sections/(?<section>[^']*)",
		.cause = CAUSE_DUPLICATE_SECTION,
		.message = "two of its sections are called \\g<section>",
	},
	{
		.clue = "irmware",
		.regex =
			"(?:Direct firmware load for|firmware: failed to load) (?<file>\\S+) (?:failed with error |\\()-2",
		.cause = CAUSE_FIRMWARE,
		.warning = true,
		.message = "the firmware \\g<file> was asked for and not found",
	},
	{
		.clue = "verification failed",
		.regex = FROM "module verification failed",
		.cause = CAUSE_TAINT,
		.warning = true,
		.message =
			"no trusted key has signed it; that taints the kernel with E, and did not stop the load",
	},
	{
		.clue = "taints kernel",
		.regex = FROM "module license '(?<license>[^']*)' taints",
		.cause = CAUSE_TAINT,
		.warning = true,
		.message =
			"its license is '\\g<license>'; that taints the kernel with P, and hides GPL-only symbols from it",
		.fix = "If the code is under the GPL, say so with MODULE_LICENSE(\"GPL\").",
	},
	{
		.clue = "inheriting taint",
		.regex = FROM "module uses symbols? .*from proprietary module (?<owner>\\w+)",
		.cause = CAUSE_TAINT,
		.warning = true,
		.message =
			"it inherits the taint P from \\g<owner>, which hides GPL-only symbols from it",
	},

	/* Messages from the tools about loading. */
	{
		.clue = "ot found",
		.regex = "(?:modprobe|modinfo): .*?(?i)module (?<module>\\S+) not found",
		.cause = CAUSE_NOT_FOUND,
		.message = "modprobe knows no module of this name",
	},
	{
		.clue = "Failed to find module",
		.regex = "Failed to find module '" NAME,
		.cause = CAUSE_NOT_FOUND,
		.message = "modprobe knows no module of this name",
	},
	{
		.clue = "o such file",
		.regex = "(?:could not load|can't read|can't insert|can't open)(?: module)? " PATH
			 "No such file",
		.cause = CAUSE_NOT_FOUND,
		.message = "there is no such file",
	},
	{
		.clue = "nvalid module format",
		INSERT_FAILED(""),
		.cause = CAUSE_UNEXPLAINED,
		.errno_value = ENOEXEC,
		.message =
			"\"Invalid module format\" stands for a wrong vermagic, module_layout CRC, struct module size or architecture, a duplicate export, a bad relocation, a damaged file, or compression that the tool cannot unpack, as zstd is for busybox",
	},
	{
		.clue = "Exec format error",
		INSERT_FAILED(""),
		.cause = CAUSE_UNEXPLAINED,
		.errno_value = ENOEXEC,
		.message =
			"\"Exec format error\" stands for a wrong vermagic, module_layout CRC, struct module size or architecture, a duplicate export, a bad relocation, or a damaged file",
	},
	{
		.clue = "nknown symbol in mod",
		INSERT_FAILED(""),
		.cause = CAUSE_UNKNOWN_SYMBOL,
		.message =
			"a symbol that it needs is not loaded, not exported, or GPL-only; dmesg names it",
		.fix = USE_MODPROBE,
	},
	{
		.clue = ": Invalid ",
		INSERT_FAILED("Invalid (?:param|arg)"),
		.cause = CAUSE_UNEXPLAINED,
		.errno_value = EINVAL,
		.message =
			"EINVAL need not be about parameters: it also stands for a wrong or missing symbol CRC, a namespace that is not imported, bad BTF, or a failed init",
	},
	{
		.clue = "Key was rejected",
		INSERT_FAILED(""),
		.cause = CAUSE_SIGNATURE_REQUIRED,
		.message =
			"signatures are enforced and it has no trusted one; or it was changed after signing, which is fatal even without enforcement",
	},
	{
		.clue = "Required key not",
		INSERT_FAILED(""),
		.cause = CAUSE_SIGNATURE_UNTRUSTED,
		.errno_value = ENOKEY,
		.message = "signatures are enforced, and it has no trusted one",
	},
	{
		.clue = "Bad message",
		INSERT_FAILED(""),
		.cause = CAUSE_SIGNATURE_MALFORMED,
		.message = "its signature cannot be parsed",
	},
	{
		.clue = "not permitted",
		INSERT_FAILED(""),
		.cause = CAUSE_NOT_PERMITTED,
		.message =
			"you are not root; or the kernel is in lockdown (Secure Boot) and the module is unsigned, it is on module_blacklist=, or module loading is off",
	},
	{
		.clue = "File exists",
		INSERT_FAILED(""),
		.cause = CAUSE_ALREADY_LOADED,
		.message =
			"a module of its name is loaded already; before Linux 7.1, its init may have returned EEXIST instead",
	},
	{
		.clue = "resource busy",
		INSERT_FAILED(""),
		.cause = CAUSE_INIT_FAILED,
		.errno_value = EBUSY,
		.message =
			"its init returned EBUSY or, from Linux 7.1 on, EEXIST; or a module of its name is still being loaded or unloaded",
	},
	{
		.clue = "already in kernel",
		INSERT_FAILED(""),
		.cause = CAUSE_ALREADY_LOADED,
		.message = "a module of its name is loaded already",
	},
	{
		.clue = "not implemented",
		INSERT_FAILED(""),
		.cause = CAUSE_NO_MODULE_SUPPORT,
		.message = "this kernel cannot load modules",
	},
	{
		.clue = "out of range",
		INSERT_FAILED(""),
		.cause = CAUSE_PARAMETER_RANGE,
		.message = "a parameter's value is too large for its type",
	},
	{
		.clue = "No space left",
		INSERT_FAILED(""),
		.cause = CAUSE_PARAMETER_LENGTH,
		.message = "a parameter's value is too long",
	},
	{
		.clue = "allocate memory",
		INSERT_FAILED(""),
		.cause = CAUSE_UNEXPLAINED,
		.errno_value = ENOMEM,
		.message =
			"\"Cannot allocate memory\" stands for static or per-CPU data that is too large, or an allocation that failed in its init",
	},
	{
		.clue = "Permission denied",
		.regex = "(?:could not load|can't read|can't open)(?: module)? " PATH,
		.cause = CAUSE_NOT_PERMITTED,
		.errno_value = EACCES,
		.message = "its file cannot be read",
		.fix = "Run it as root. If you did, copy the file to a local disk: NFS and FUSE may deny access to root.",
	},
	{
		.clue = "No such device",
		INSERT_FAILED("No such device(?! or address)"),
		.cause = CAUSE_INIT_FAILED,
		.errno_value = ENODEV,
		.message = "the loader accepted it, and its init found no hardware to drive",
	},
	{
		.clue = "sert",
		INSERT_FAILED("(?<text>.+)"),
		.cause = CAUSE_INIT_FAILED,
		.message = FROM_INIT,
	},
	{
		.clue = "can't load",
		INSERT_FAILED("(?<text>.+)"),
		.cause = CAUSE_INIT_FAILED,
		.message = FROM_INIT,
	},

	/* Messages from the tools about unloading. The kernel logs nothing about it. */
	{
		.clue = "is in use by",
		.regex = "Module " NAME " is in use by: (?<holders>.+)",
		.cause = CAUSE_UNLOAD_HOLDERS,
		.message =
			"it cannot be unloaded while other modules use its symbols: \\g<holders>",
	},
	{
		.clue = "is in use",
		.regex = "Module " NAME " is in use",
		.cause = CAUSE_UNLOAD_IN_USE,
		.message = IN_USE,
	},
	{
		.clue = "temporarily unavail",
		.regex = REMOVE,
		.cause = CAUSE_UNLOAD_IN_USE,
		.message = IN_USE,
	},
	{
		.clue = "resource busy",
		.regex = REMOVE,
		.cause = CAUSE_UNLOAD_BUSY,
		.message =
			"it has an init function but no exit function, or is still in one of them",
	},
	{
		.clue = "not currently loaded",
		.regex = "Module " NAME " is not currently loaded",
		.cause = CAUSE_UNLOAD_NOT_LOADED,
		.message = "no module of this name is loaded",
	},
	{
		.clue = "o such file",
		.regex = REMOVE,
		.cause = CAUSE_UNLOAD_NOT_LOADED,
		.message = "no module of this name is loaded",
	},
	{
		.clue = "nknown symbol in mod",
		.regex = REMOVE,
		.cause = CAUSE_UNLOAD_NOT_LOADED,
		.message =
			"no module of this name is loaded; busybox prints its text for a failed load here",
	},
	{
		.clue = "is builtin",
		.regex = "Module " NAME " is builtin",
		.cause = CAUSE_UNLOAD_BUILT_IN,
		.message = "it is built into the kernel, and cannot be unloaded",
	},
	{
		.clue = "not implemented",
		.regex = REMOVE,
		.cause = CAUSE_UNLOAD_UNSUPPORTED,
		.message = "this kernel cannot unload modules",
	},
	{
		.clue = "not permitted",
		.regex = REMOVE,
		.cause = CAUSE_UNLOAD_NOT_PERMITTED,
		.message = "you are not root, or kernel.modules_disabled is set",
	},
};

const size_t explain_log_pattern_count = G_N_ELEMENTS(explain_log_patterns);
