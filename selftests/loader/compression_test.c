// SPDX-License-Identifier: GPL-2.0
/* Modules that the kernel unpacks. A fixture called "compressed..." is in the kernel's format. */
#include "loader.h"

LOADER_NEEDS("");

#define FLAG .flags = MODULE_INIT_COMPRESSED_FILE
#define ANY .config = "MODULE_DECOMPRESS"
#define ONLY(format) .config = "MODULE_DECOMPRESS MODULE_COMPRESS_" #format
#define EXCEPT(format) .config = "MODULE_DECOMPRESS !MODULE_COMPRESS_" #format
#define FAILED "decompression failed with status "

static const char *format_name(void)
{
	if (kernel_config("MODULE_COMPRESS_XZ"))
		return "xz";
	return kernel_config("MODULE_COMPRESS_ZSTD") ? "zstd" : "gzip";
}

#define WRONG_FORMAT format(" %s compressed module\n", format_name())

#define UNPACKS(name, ...)                            \
	CASE(name, __VA_ARGS__)                       \
	{                                             \
		EXPECT_LOADS(.fixture = #name, FLAG); \
	}

/* The fixture @name must be refused with @error, and the log must contain @piece. */
#define FAILS(name, error, piece, ...)                                       \
	CASE(name, __VA_ARGS__)                                              \
	{                                                                    \
		EXPECT_REFUSED(error, .fixture = #name, FLAG, .log = piece); \
	}

CASE(flag_needs_its_option, .config = "!MODULE_DECOMPRESS")
{
	EXPECT_REFUSED(-EOPNOTSUPP, .fixture = "compressed", FLAG);
	EXPECT_FALSE(file_exists("/sys/module/compression"));
}

CASE(format_is_shown, ANY)
{
	EXPECT_STREQ(format("%s\n", format_name()),
		     file_read("/sys/module/compression", NULL) ?: "");
	EXPECT_EQ(0444, file_mode("/sys/module/compression"));
}

REFUSED(compressed, -ENOEXEC, "Invalid ELF header magic")

CASE(own_format, ANY)
{
	EXPECT_LOADED(.fixture = "compressed", FLAG, .params = "word=7");
	EXPECT_PARAM("7", PLAIN, "word");
	UNLOAD(PLAIN);
}

UNPACKS(compressed_whole_pages, ANY)
UNPACKS(compressed_large, ANY)
FAILS(compressed_table_cut, -ENOEXEC, "Invalid ELF section header overflow", ANY)
FAILS(compressed_imports_absent, -ENOENT, "Unknown symbol probe_absent", ANY)

CASE(signed_then_compressed, .config = "MODULE_DECOMPRESS MODULE_SIG")
{
	if (!HAVE_KEY())
		return;
	EXPECT_LOADS(.fixture = "signed_then_compressed", FLAG, .taint = "ON");
}

FAILS(probe_plain, -EINVAL, WRONG_FORMAT, ANY)
FAILS(compressed_gzip, -EINVAL, WRONG_FORMAT, EXCEPT(GZIP))
FAILS(compressed_xz, -EINVAL, WRONG_FORMAT, EXCEPT(XZ))
FAILS(compressed_zstd, -EINVAL, WRONG_FORMAT, EXCEPT(ZSTD))
FAILS(compressed_magic_first_byte, -EINVAL, WRONG_FORMAT, ANY)
FAILS(compressed_magic_third_byte, -EINVAL, WRONG_FORMAT, ANY)
FAILS(compressed_magic_cut, -EINVAL, WRONG_FORMAT, ANY)
FAILS(compressed_cut, -EINVAL, FAILED, EXCEPT(ZSTD))

FAILS(gzip_header_cut, -EINVAL, WRONG_FORMAT, ONLY(GZIP))
FAILS(gzip_header_alone, -EINVAL, FAILED, ONLY(GZIP))
UNPACKS(gzip_named, ONLY(GZIP))
FAILS(gzip_name_unterminated, -EINVAL, WRONG_FORMAT, ONLY(GZIP))
FAILS(gzip_block_invalid, -EINVAL, FAILED "-3", ONLY(GZIP))

/* The kernel stops reading where the deflate stream ends. */
UNPACKS(gzip_checksum_wrong, ONLY(GZIP))

FAILS(compressed_xz_crc64, -EINVAL, FAILED "6", ONLY(XZ))
FAILS(xz_damaged, -EINVAL, FAILED "7", ONLY(XZ))

FAILS(zstd_header_cut, -EINVAL, "incomplete frame header", ONLY(ZSTD))
FAILS(zstd_damaged, -EINVAL, FAILED, ONLY(ZSTD))

/* The kernel's zstd code mistakes the end of its input for the end of the stream. */
CASE(zstd_cut, ONLY(ZSTD))
{
	EXPECT_REFUSED(-ENOEXEC, .fixture = "compressed_cut", FLAG, .log = "Invalid ELF");
}

CASES_MAIN
