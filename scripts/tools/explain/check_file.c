// SPDX-License-Identifier: GPL-2.0
/*
 * Getting the file into the kernel. A compressed one goes as it does with kmod 31 and later: the
 * kernel unpacks the one format that it was built for, and the tool unpacks the others.
 */
#include "scripts/tools/explain/check.h"

#include "scripts/lib/ko/stream.h"

#define GZIP_FLAGS 3
#define GZIP_UNREAD_FIELDS 0x16 /* a header CRC, an extra field or a comment */

#define XZ_CHECK 7
#define XZ_CHECK_CRC32 1
#define XZ_BLOCK_FLAGS 13
#define XZ_HEADERS_SIZE 32 /* the stream's and the first block's, as far as its filter */

static const char *const xz_checks[] = { [4] = "CRC64", [10] = "SHA-256" };

/* By filter ID. */
static const char *const xz_filter_options[] = {
	[4] = "XZ_DEC_X86",    [5] = "XZ_DEC_POWERPC",	[6] = "XZ_DEC_IA64",
	[7] = "XZ_DEC_ARM",    [8] = "XZ_DEC_ARMTHUMB", [9] = "XZ_DEC_SPARC",
	[10] = "XZ_DEC_ARM64", [11] = "XZ_DEC_RISCV",
};

/* The low bits of the flags count the filters before LZMA2; the high ones announce two sizes. */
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

static void check_xz_options(const struct subject *subject, const guint8 *file)
{
	guint8 check = file[XZ_CHECK];
	const char *name = check < G_N_ELEMENTS(xz_checks) ? xz_checks[check] : NULL;

	if (check > XZ_CHECK_CRC32)
		verdict_refuse(
			subject->verdict, CAUSE_COMPRESSION_OPTIONS,
			"its xz integrity check is %s, and the kernel's decoder knows only CRC32; busybox and kmod before 31 unpack it themselves",
			name ?: "of an unknown kind");
	if (!xz_filters_are_known(subject->target, file))
		verdict_refuse(subject->verdict, CAUSE_COMPRESSION_OPTIONS,
			       "it uses an xz filter that the kernel's decoder was built without");
}

static void check_options(const struct subject *subject)
{
	const char *format = subject->ko->compression->name;
	size_t size;
	const guint8 *file = g_bytes_get_data(subject->ko->file, &size);

	if (size < XZ_HEADERS_SIZE)
		return;
	if (g_str_equal(format, "xz"))
		check_xz_options(subject, file);
	else if (g_str_equal(format, "gzip") && file[GZIP_FLAGS] & GZIP_UNREAD_FIELDS)
		verdict_refuse(
			subject->verdict, CAUSE_COMPRESSION_OPTIONS,
			"its gzip header has optional fields, of which the kernel can skip only the name");
}

/* The format in which the kernel's own modules are installed, or NULL. */
static const struct ko_compression *native_format(const struct explain_target *target)
{
	for (const struct ko_compression *format = ko_compressions; format->name; format++)
		if (target_config(target, format->option))
			return format;
	return NULL;
}

static void report_foreign_format(const struct subject *subject)
{
	const struct ko_compression *native = native_format(subject->target);
	const struct ko_compression *format = subject->ko->compression;
	bool refused = subject->request->no_unpack;
	enum severity severity = refused ? SEVERITY_REFUSED : SEVERITY_TOOL;
	g_autofree char *fix = g_strdup_printf(
		"Unpack it with %s -d, or load it with a kmod that was built with %s; modlab run -m unpacks it for you.",
		format->name, format->name);
	const char *tools =
		format->busybox_unpacks ?
			"kmod and busybox unpack it themselves" :
			"kmod unpacks it itself, but busybox cannot and calls it an invalid module format";

	if (target_config(subject->target, "MODULE_DECOMPRESS") && native)
		explain_verdict_add(
			subject->verdict, severity, CAUSE_COMPRESSION_FORMAT, fix,
			"it is compressed with %s, and this kernel unpacks only %s (CONFIG_%s); %s",
			format->name, native->name, native->option, tools);
	else if (refused || format != native)
		explain_verdict_add(
			subject->verdict, severity, CAUSE_NO_DECOMPRESSOR, fix,
			"it is compressed with %s, and this kernel unpacks nothing (CONFIG_MODULE_DECOMPRESS is off); %s",
			format->name, tools);
}

static bool kernel_can_unpack(const struct subject *subject)
{
	return subject->ko->compression &&
	       subject->ko->compression == native_format(subject->target) &&
	       target_config(subject->target, "MODULE_DECOMPRESS");
}

struct ko *explain_subject_first_stream(const struct subject *subject)
{
	const struct ko *ko = subject->ko;
	g_autoptr(GBytes) stream = NULL;
	size_t rest;

	if (!kernel_can_unpack(subject) || ko->stray_size)
		return NULL;
	stream = ko_first_stream(ko->compression, ko->file);
	rest = g_bytes_get_size(ko->file) - g_bytes_get_size(stream);
	if (!rest)
		return NULL;
	verdict_warn(subject->verdict, CAUSE_COMPRESSION_OPTIONS,
		     "the kernel unpacks only its first %s stream, and ignores %zu more bytes",
		     ko->compression->name, rest);
	return ko_from_bytes(ko->path, stream, NULL);
}

static void check_what_follows(const struct subject *subject)
{
	const struct ko *ko = subject->ko;
	struct verdict *verdict = subject->verdict;
	struct ko_trailer trailer;
	size_t size;

	if (ko_read_trailer(ko->file, &trailer, &size) == KO_TRAILER_SOUND)
		verdict_warn(verdict, CAUSE_SIGNATURE_INVALID,
			     "it was signed after compression, where the kernel never looks");
	if (ko->trailer_cut)
		explain_verdict_add(verdict,
				    verdict->kernel_unpacks ? SEVERITY_TOOL : SEVERITY_UNKNOWN,
				    CAUSE_COMPRESSION_DAMAGED, NULL,
				    "the gzip trailer is " KO_CUT_SHORT
				    "; a kernel that unpacks it never reads that, but tools do");
	if (!ko->stray_size || ko->unpack_failed)
		return;
	explain_verdict_add(
		verdict, verdict->kernel_unpacks ? SEVERITY_TOOL : SEVERITY_UNKNOWN,
		CAUSE_COMPRESSION_DAMAGED, NULL,
		"%zu stray bytes follow the %s stream; a kernel that unpacks it ignores them, but kmod refuses the file when it must unpack it itself",
		ko->stray_size, ko->compression->name);
}

/* Whether the kernel's decoder is content, and leaves the fault for the ELF checks to find. */
static bool unpacks_quietly(const struct ko *ko)
{
	/* Given a whole frame header, the kernel's zstd stops without complaint where the input does. */
	if (g_str_has_suffix(ko->damage, KO_CUT_SHORT))
		return g_str_equal(ko->compression->name, "zstd") && ko_zstd_header_size(ko->file);
	return g_str_has_suffix(ko->damage, KO_NESTED);
}

static bool check_compression(const struct subject *subject)
{
	const struct ko *ko = subject->ko;
	struct verdict *verdict = subject->verdict;
	bool supported = kernel_can_unpack(subject);

	verdict->kernel_unpacks = supported || subject->request->no_unpack;
	if (supported)
		check_options(subject);
	else
		report_foreign_format(subject);
	check_what_follows(subject);
	if (!ko->unpack_failed)
		return true;

	/* A tool that cannot unpack it passes it on as it is. */
	if (!verdict->kernel_unpacks || unpacks_quietly(ko))
		verdict_refuse(verdict, CAUSE_DAMAGED_ELF, "%s", ko->damage);
	else
		verdict_refuse(verdict, CAUSE_COMPRESSION_DAMAGED, "%s", ko->damage);
	return false;
}

bool explain_check_file(const struct subject *subject)
{
	const struct explain_target *target = subject->target;
	size_t size = g_bytes_get_size(subject->ko->file);
	struct verdict *verdict = subject->verdict;

	if (!target_config(target, "MODULES")) {
		verdict_refuse(verdict, CAUSE_NO_MODULE_SUPPORT,
			       "this kernel cannot load modules: CONFIG_MODULES is off");
		return false;
	}
	if (target->modules_disabled)
		verdict_refuse(verdict, CAUSE_MODULES_DISABLED, "%s has turned module loading off",
			       target->modules_disabled);
	if (!size) {
		verdict_refuse(verdict, CAUSE_EMPTY_FILE, "the file is empty");
		return false;
	}
	if (size > INT_MAX)
		verdict_refuse(verdict, CAUSE_FILE_TOO_LARGE,
			       "the file has %zu bytes, and the kernel reads at most %d", size,
			       INT_MAX);
	return !subject->ko->compression || check_compression(subject);
}
