// SPDX-License-Identifier: GPL-2.0
/*
 * Checks that the kernel can read and unpack the file. This assumes kmod 31 or later: the kernel
 * unpacks the one format that it was built for, and kmod unpacks the other formats.
 */
#include "scripts/tools/explain/check.h"

#define GZIP_FLAGS 3
#define GZIP_UNREAD_FIELDS 0x16 /* a header CRC, an extra field or a comment */

#define XZ_CHECK 7
#define XZ_CHECK_CRC32 1
#define XZ_BLOCK_FLAGS 13
#define XZ_HEADERS_SIZE 32 /* the stream header, and the first block's up to its filter */

static const char *const xz_checks[] = { [4] = "CRC64", [10] = "SHA-256" };

/* The index is the filter's ID. */
static const char *const xz_filter_options[] = {
	[4] = "XZ_DEC_X86",    [5] = "XZ_DEC_POWERPC",	[6] = "XZ_DEC_IA64",
	[7] = "XZ_DEC_ARM",    [8] = "XZ_DEC_ARMTHUMB", [9] = "XZ_DEC_SPARC",
	[10] = "XZ_DEC_ARM64", [11] = "XZ_DEC_RISCV",
};

/* The low bits of the flags count the filters before LZMA2. Each high bit adds a size field. */
static bool xz_filters_are_known(const struct explain_target *target, const guint8 *file)
{
	const guint8 flags = file[XZ_BLOCK_FLAGS], *next = file + XZ_BLOCK_FLAGS + 1;

	if ((flags & 3) != 1 || !file[XZ_BLOCK_FLAGS - 1])
		return !(flags & 3);
	for (int sizes = __builtin_popcount(flags >> 6);
	     sizes && next < file + XZ_HEADERS_SIZE - 1;)
		sizes -= !(*next++ & 0x80);
	return *next < G_N_ELEMENTS(xz_filter_options) && xz_filter_options[*next] &&
	       target_config(target, xz_filter_options[*next]);
}

static void check_xz_options(const struct examined_module *module, const guint8 *file)
{
	guint8 check = file[XZ_CHECK];
	const char *name = check < G_N_ELEMENTS(xz_checks) ? xz_checks[check] : NULL;

	if (check > XZ_CHECK_CRC32)
		verdict_refuse(
			module->verdict, CAUSE_COMPRESSION_OPTIONS,
			"its xz integrity check is %s, and the kernel's decoder knows only CRC32; busybox and kmod before 31 unpack it themselves",
			name ?: "of an unknown kind");
	if (!xz_filters_are_known(module->target, file))
		verdict_refuse(module->verdict, CAUSE_COMPRESSION_OPTIONS,
			       "it uses an xz filter that the kernel's decoder was built without");
}

static void check_options(const struct examined_module *module)
{
	const char *format = module->ko->compression->name;
	size_t size;
	const guint8 *file = g_bytes_get_data(module->ko->file, &size);

	if (size < XZ_HEADERS_SIZE)
		return;
	if (g_str_equal(format, "xz"))
		check_xz_options(module, file);
	else if (g_str_equal(format, "gzip") && file[GZIP_FLAGS] & GZIP_UNREAD_FIELDS)
		verdict_refuse(
			module->verdict, CAUSE_COMPRESSION_OPTIONS,
			"its gzip header has optional fields, of which the kernel can skip only the name");
}

/* Returns the format in which the kernel's own modules are installed, or NULL. */
static const struct ko_compression *native_format(const struct explain_target *target)
{
	for (const struct ko_compression *format = ko_compressions; format->name; format++)
		if (target_config(target, format->option))
			return format;
	return NULL;
}

static void report_foreign_format(const struct examined_module *module)
{
	const struct ko_compression *native = native_format(module->target);
	const struct ko_compression *format = module->ko->compression;
	bool refused = module->request->no_unpack;
	enum severity severity = refused ? SEVERITY_REFUSED : SEVERITY_TOOL;
	g_autofree char *fix = g_strdup_printf(
		"Unpack it with %s -d, or load it with a kmod that was built with %s; modlab run -m unpacks it for you.",
		format->name, format->name);
	const char *tools =
		format->busybox_unpacks ?
			"kmod and busybox unpack it themselves" :
			"kmod unpacks it itself, but busybox cannot and calls it an invalid module format";

	if (target_config(module->target, "MODULE_DECOMPRESS") && native)
		explain_verdict_add(
			module->verdict, severity, CAUSE_COMPRESSION_FORMAT, fix,
			"it is compressed with %s, and this kernel unpacks only %s (CONFIG_%s); %s",
			format->name, native->name, native->option, tools);
	else if (refused || format != native)
		explain_verdict_add(
			module->verdict, severity, CAUSE_NO_DECOMPRESSOR, fix,
			"it is compressed with %s, and this kernel unpacks nothing (CONFIG_MODULE_DECOMPRESS is off); %s",
			format->name, tools);
}

static bool kernel_can_unpack(const struct examined_module *module)
{
	return module->ko->compression &&
	       module->ko->compression == native_format(module->target) &&
	       target_config(module->target, "MODULE_DECOMPRESS");
}

struct ko *explain_module_first_stream(const struct examined_module *module)
{
	const struct ko *ko = module->ko;
	g_autoptr(GBytes) stream = NULL;
	size_t rest = g_bytes_get_size(ko->file) - ko->streams.first_size;

	if (!kernel_can_unpack(module) || ko->streams.fault || ko->streams.stray_size || !rest)
		return NULL;
	stream = g_bytes_new_from_bytes(ko->file, 0, ko->streams.first_size);
	verdict_warn(module->verdict, CAUSE_COMPRESSION_OPTIONS,
		     "the kernel unpacks only its first %s stream, and ignores %zu more bytes",
		     ko->compression->name, rest);
	return ko_from_bytes(ko->path, stream, NULL);
}

static void check_what_follows(const struct examined_module *module)
{
	const struct ko *ko = module->ko;
	struct verdict *verdict = module->verdict;
	struct ko_trailer trailer;
	size_t size;

	if (ko_read_trailer(ko->file, &trailer, &size) == KO_TRAILER_SOUND)
		verdict_warn(verdict, CAUSE_SIGNATURE_INVALID,
			     "it was signed after compression, where the kernel never looks");
	if (ko->streams.trailer_cut)
		explain_verdict_add(
			verdict, verdict->kernel_unpacks ? SEVERITY_TOOL : SEVERITY_UNKNOWN,
			CAUSE_COMPRESSION_DAMAGED, NULL,
			"the gzip trailer is cut short; a kernel that unpacks it never reads that, but tools do");
	if (!ko->streams.stray_size || ko->streams.fault)
		return;
	explain_verdict_add(
		verdict, verdict->kernel_unpacks ? SEVERITY_TOOL : SEVERITY_UNKNOWN,
		CAUSE_COMPRESSION_DAMAGED, NULL,
		"%zu stray bytes follow the %s stream; a kernel that unpacks it ignores them, but kmod refuses the file when it must unpack it itself",
		ko->streams.stray_size, ko->compression->name);
}

/* Whether the kernel's decoder accepts the faulty stream, so that the ELF checks fail instead. */
static bool kernel_decoder_accepts(const struct ko *ko)
{
	/* After a whole frame header, the kernel's zstd decoder accepts an early end. */
	if (ko->streams.fault == KO_STREAM_CUT_SHORT)
		return g_str_equal(ko->compression->name, "zstd");
	return ko->streams.fault == KO_STREAM_NESTED;
}

static bool check_compression(const struct examined_module *module)
{
	const struct ko *ko = module->ko;
	struct verdict *verdict = module->verdict;
	bool supported = kernel_can_unpack(module);

	verdict->kernel_unpacks = supported || module->request->no_unpack;
	if (supported)
		check_options(module);
	else
		report_foreign_format(module);
	check_what_follows(module);
	if (!ko->streams.fault)
		return true;

	/* A tool that cannot unpack the file passes it to the kernel unchanged. */
	if (!verdict->kernel_unpacks || kernel_decoder_accepts(ko))
		verdict_refuse(verdict, CAUSE_DAMAGED_ELF, "%s", ko->damage);
	else
		verdict_refuse(verdict, CAUSE_COMPRESSION_DAMAGED, "%s", ko->damage);
	return false;
}

bool explain_check_file(const struct examined_module *module)
{
	const struct explain_target *target = module->target;
	size_t size = g_bytes_get_size(module->ko->file);
	struct verdict *verdict = module->verdict;

	if (!target_config(target, "MODULES"))
		return verdict_refuse(verdict, CAUSE_NO_MODULE_SUPPORT,
				      "this kernel cannot load modules: CONFIG_MODULES is off");
	if (target->modules_disabled)
		verdict_refuse(verdict, CAUSE_MODULES_DISABLED, "%s has turned module loading off",
			       target->modules_disabled);
	if (!size)
		return verdict_refuse(verdict, CAUSE_EMPTY_FILE, "the file is empty");
	if (size > INT_MAX)
		verdict_refuse(verdict, CAUSE_FILE_TOO_LARGE,
			       "the file has %zu bytes, and the kernel reads at most %d", size,
			       INT_MAX);
	return !module->ko->compression || check_compression(module);
}
