// SPDX-License-Identifier: GPL-2.0
/* The readers of configurations, build logs and images. */
#include <unistd.h>

#include "scripts/lib/kernel/config.h"
#include "scripts/lib/kernel/image.h"
#include "scripts/lib/kernel/kbuild.h"
#include "selftests/host/lib/testing.h"

#define ROUNDS 300
#define PICK(...) pick(ARGV(__VA_ARGS__))

static const char *pick(const char *const *choices)
{
	return choices[g_test_rand_int_range(0, (int)g_strv_length((char **)choices))];
}

/* Appends a random option to @clean as Kconfig writes it, and to @messy as a person might. */
static void add_option(GString *clean, GString *messy, int number)
{
	const char *value =
		PICK("y", "m", "n", "0x10", "-1", "\"\"", "\"a # b\"", "\"say \\\"=\\\" \"");
	bool is_off = g_str_equal(value, "n");

	g_string_append(messy, PICK("", "\n", "  ", "\t", "# remark\n", "# CONFIG_OTHER=y\n"));
	if (is_off)
		g_string_append_printf(clean, "# CONFIG_x%02d is not set\n", number);
	else
		g_string_append_printf(clean, "CONFIG_x%02d=%s\n", number, value);
	if (is_off && g_test_rand_bit())
		g_string_append_printf(messy, "#%sCONFIG_x%02d is not set", PICK("", " "), number);
	else
		g_string_append_printf(messy, "CONFIG_x%02d%s%s", number, PICK("=", " = "), value);
	g_string_append(messy, PICK("\n", "\r\n", "\t\n", " # why\n"));
}

static void test_spelling_is_irrelevant(void)
{
	for (int round = 0; round < ROUNDS; round++) {
		g_autoptr(GString) messy = g_string_new(PICK("", "\xef\xbb\xbf"));
		g_autoptr(GString) clean = g_string_new(NULL);
		g_autoptr(GHashTable) config = kernel_config_new();
		g_autoptr(GError) error = NULL;
		g_autofree char *formatted = NULL;

		for (int i = 0; i < round % 20; i++)
			add_option(clean, messy, i);
		g_assert_true(kernel_config_parse(config, messy->str, "fragment", &error));
		g_assert_no_error(error);
		formatted = kernel_config_format(config);
		g_assert_cmpstr(formatted, ==, clean->str);
	}
}

/* Whatever is accepted means the same once it has been written out. */
static void test_any_text_is_refused_or_stable(void)
{
	for (int round = 0; round < 10 * ROUNDS; round++) {
		g_autoptr(GString) text = g_string_new("CONFIG_A");
		g_autoptr(GHashTable) first = kernel_config_new();
		g_autoptr(GHashTable) second = kernel_config_new();
		g_autoptr(GError) error = NULL;
		g_autofree char *written = NULL;

		for (int i = 0; i < round % 9; i++)
			g_string_append(text, PICK("=", "=", "\"", "\\", "#", " ", "\n", "y",
						   "\xff", "CONFIG_", " is not set"));
		if (!kernel_config_parse(first, text->str, "fragment", &error)) {
			g_assert_error(error, MODLAB_ERROR, STATUS_USAGE);
			continue;
		}
		written = kernel_config_format(first);
		g_assert_true(kernel_config_parse(second, written, "written", NULL));
		g_assert_null(kernel_config_unmet(first, second));
	}
}

/* In a line that starts with '#', a misreading would go unnoticed. */
static void test_option_is_turned_off(const void *text)
{
	g_autoptr(GHashTable) config = kernel_config_new();

	g_assert_true(kernel_config_parse(config, text, "fragment", NULL));
	g_assert_cmpstr(g_hash_table_lookup(config, "A"), ==, "n");
}

static void test_bad_line_is_named(void)
{
	g_autoptr(GHashTable) config = kernel_config_new();
	g_autoptr(GError) error = NULL;

	g_assert_false(kernel_config_parse(config, "CONFIG_A=y\n\nMODULES=y\n", "mine", &error));
	assert_contains(error->message, "mine:3: cannot understand 'MODULES=y'");
}

static void test_first_error(void)
{
	static const struct {
		const char *log;
		const char *quote;
	} cases[] = {
		{
			.log = "  CC      lib/error-inject.o\n../a.c:1:1: warning: unused\n"
			       "In file included from ../b.c:2:\n../b.h: In function 'f':\n"
			       "../b.h:3:4: error: first\n    3 | x\n  CC      c.o\n"
			       "make[3]: *** [b.o] Error 1\n../c.c:1:1: error: second\n",
			.quote = "In file included from ../b.c:2:\n../b.h: In function 'f':\n"
				 "../b.h:3:4: error: first\n    3 | x",
		},
		{
			.log = "  LD      vmlinux\nld: vmlinux.o: in function `f':\n"
			       "a.c:(.text+0x1): undefined reference to `g'\nmake: *** Error 1\n",
			.quote = "ld: vmlinux.o: in function `f':\n"
				 "a.c:(.text+0x1): undefined reference to `g'",
		},
		{
			.log = "  LEX     lexer.c\n/bin/sh: 1: flex: not found\nmake: *** Error 127\n",
			.quote = "/bin/sh: 1: flex: not found",
		},
		{
			.log = "  GEN     x\nsomething odd\nmake[1]: *** [x] Error 1\nmake: *** Error 2\n",
			.quote = "something odd\nmake[1]: *** [x] Error 1",
		},
		{ .log = "one\ntwo\n", .quote = "one\ntwo" },
		{ .log = "", .quote = "" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *quote = kernel_kbuild_first_error(cases[i].log);

		g_assert_cmpstr(quote, ==, cases[i].quote);
	}
}

/* A bzImage with one setup sector, around "payload" as @compressor and Kbuild would leave it. */
static GByteArray *make_image(const char *compressor)
{
	g_autofree char *script = g_strconcat("printf payload | ", compressor, NULL);
	const GString *stream = shell_run(script)->out;
	bool has_size = g_str_equal(compressor, "gzip");
	guint32 length = GUINT32_TO_LE(stream->len + (has_size ? 0 : 4));
	guint8 header[1024] = { [0x1f1] = 1, [0x202] = 'H', 'd', 'r', 'S' };
	GByteArray *image = g_byte_array_new();

	memcpy(header + 0x24c, &length, sizeof(length));
	g_byte_array_append(image, header, sizeof(header));
	g_byte_array_append(image, (const guint8 *)stream->str, stream->len);
	return g_byte_array_append(image, (const guint8 *)"\7\0\0\0", has_size ? 0 : 4);
}

/* What is unpacked from the first @size bytes; NULL if nothing is. */
static char *unpack(const GByteArray *image, size_t size, GError **error)
{
	const char *vmlinux = scratch_path("vmlinux");
	const char *path = scratch_path("image");
	char *content = NULL;

	unlink(vmlinux);
	unlink(path);
	g_assert_true(g_file_set_contents_full(path, (const char *)image->data, (gssize)size,
					       G_FILE_SET_CONTENTS_NONE, 0600, NULL));
	if (kernel_image_unpack(path, vmlinux, error))
		g_file_get_contents(vmlinux, &content, NULL, NULL);
	return content;
}

static void test_image(const void *compressor)
{
	g_autoptr(GByteArray) image = make_image(compressor);
	g_autofree char *whole = unpack(image, image->len, NULL);

	g_assert_cmpstr(whole, ==, "payload");
	for (int round = 0; round < ROUNDS; round++)
		g_assert_null(unpack(image, g_test_rand_int_range(0, (int)image->len), NULL));
	for (int round = 0; round < ROUNDS; round++) {
		g_autoptr(GError) error = NULL;
		g_autofree char *content = NULL;

		image->data[g_test_rand_int_range(0x248, 0x250)] ^= 1
								    << g_test_rand_int_range(0, 8);
		content = unpack(image, image->len, &error);
		g_assert_true(!content != !error);
	}
}

/* libarchive would hand this one to a program called lzop. */
static void test_lzo_image_stays_packed(void)
{
	g_autoptr(GByteArray) image = make_image("printf '\\211LZO\\0\\r\\n\\32\\n%064d'");
	g_autoptr(GError) error = NULL;

	g_assert_null(unpack(image, image->len, &error));
	g_assert_no_error(error);
}

static void test_unknown_payload_is_no_kernel(void)
{
	g_autoptr(GByteArray) image = make_image("cat");
	g_autoptr(GError) error = NULL;

	g_assert_null(unpack(image, image->len, &error));
	g_assert_error(error, MODLAB_ERROR, STATUS_UNTESTABLE);
	assert_contains(error->message, "unknown compression");
}

static void test_no_room_to_unpack(void)
{
	g_autoptr(GByteArray) image = make_image("gzip");
	g_autoptr(GError) error = NULL;

	g_free(unpack(image, image->len, NULL));
	g_assert_no_errno(symlink("/dev/full", scratch_path("full")));
	g_assert_false(kernel_image_unpack(scratch_path("image"), scratch_path("full"), &error));
	assert_contains(error->message, "No space left on device");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/kernel/config/spelling-is-irrelevant", test_spelling_is_irrelevant);
	g_test_add_func("/kernel/config/refused-or-stable", test_any_text_is_refused_or_stable);
	g_test_add_data_func("/kernel/config/off/no-break-spaces",
			     "#\u00a0CONFIG_A\u00a0is not\u00a0set\n", test_option_is_turned_off);
	g_test_add_data_func("/kernel/config/off/wide-spacing", "# CONFIG_A  is\tnot  set\n",
			     test_option_is_turned_off);
	g_test_add_data_func("/kernel/config/off/carriage-returns",
			     "# Mine\r# CONFIG_A is not set\r", test_option_is_turned_off);
	g_test_add_func("/kernel/config/bad-line-is-named", test_bad_line_is_named);
	g_test_add_func("/kernel/log/first-error", test_first_error);
	g_test_add_data_func("/kernel/image/gzip", "gzip", test_image);
	g_test_add_data_func("/kernel/image/xz", "xz --check=crc32", test_image);
	g_test_add_func("/kernel/image/lzo-stays-packed", test_lzo_image_stays_packed);
	g_test_add_func("/kernel/image/unknown-payload", test_unknown_payload_is_no_kernel);
	g_test_add_func("/kernel/image/no-room", test_no_room_to_unpack);
	return g_test_run();
}
