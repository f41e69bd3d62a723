// SPDX-License-Identifier: GPL-2.0
/* Reading and editing .ko files, without a kernel. */
#include "scripts/lib/ko/edit.h"
#include "scripts/lib/ko/initcall.h"
#include "scripts/lib/ko/pack.h"
#include "scripts/lib/ko/param.h"
#include "scripts/lib/ko/sign.h"
#include "scripts/lib/ko/signature.h"
#include "selftests/host/lib/testing.h"

static const struct target {
	const char *triple;
	bool is_64;
	bool big_endian;
} targets[] = {
	{ .triple = "x86_64-linux-gnu", .is_64 = true },
	{ .triple = "i386-linux-gnu" },
	{ .triple = "armv7-linux-gnueabi" },
	{ .triple = "powerpc-linux-gnu", .big_endian = true },
	{ .triple = "s390x-linux-gnu", .is_64 = true, .big_endian = true },
	{ .triple = "riscv64-linux-gnu", .is_64 = true },
};

static struct ko *open_scratch(const char *name)
{
	g_autoptr(GError) error = NULL;
	struct ko *ko = ko_open(scratch_path(name), &error);

	g_assert_no_error(error);
	return ko;
}

static struct ko *compile(const struct target *target)
{
	g_autofree char *script = g_strdup_printf(
		"clang-22 --target=%s -fno-pic -c \"$TOP\"/selftests/host/data/explain/portable.c -o any.ko",
		target->triple);

	assert_status(shell_run(script), 0);
	return open_scratch("any.ko");
}

static struct ko *from_array(GByteArray *array)
{
	g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(array);

	return ko_from_bytes("edited.ko", bytes, NULL);
}

static GByteArray *copy_file(const struct ko *ko)
{
	return g_bytes_unref_to_array(g_bytes_ref(ko->file));
}

static void test_any_class_and_order(const void *data)
{
	const struct target *target = data;
	g_autoptr(ko_file) ko = compile(target);
	g_autoptr(GPtrArray) aliases = ko_modinfo_all(ko, "alias");
	const struct ko_symbol *init = ko_symbol(ko, "init_module");
	const struct ko_export *export = (void *)ko->exports->data;
	const struct ko_device_table *table = (void *)ko->device_tables->data;
	g_autoptr(GArray) params = ko_params(ko);
	const struct ko_param *param = (void *)params->data;

	g_assert_true(ko_check_module(ko, NULL));
	g_assert_true(ko->is_64 == target->is_64 && ko->big_endian == target->big_endian);
	g_assert_cmpstr(ko->name, ==, "portable");
	g_assert_cmpstr(ko_modinfo(ko, "license"), ==, "GPL");
	g_assert_cmpuint(aliases->len, ==, 2);
	g_assert_cmpstr(aliases->pdata[0], ==, "pci:v1234*");
	g_assert_cmpstr(aliases->pdata[1], ==, "other");
	g_assert_cmpstr(ko_symbol_at(ko, init->section, init->value)->name, ==, "portable_init");
	g_assert_cmphex(ko_import(ko, "borrowed")->version->crc, ==, 0xa1b2c3d4);
	g_assert_cmpuint(ko->exports->len, ==, 1);
	g_assert_cmpstr(export->name, ==, "lent");
	g_assert_cmpstr(export->namespace, ==, "SPACE");
	g_assert_true(export->gpl_only && export->crc == 0x11223344);
	g_assert_cmpstr(table->bus, ==, "pci");
	g_assert_cmpstr(table->name, ==, "ids");
	g_assert_cmpstr(param->name, ==, "ports");
	g_assert_cmpstr(param->type, ==, "ushort");
	g_assert_true(param->is_array && param->limit == 3 && param->mode == 0644);
}

static void test_initcalls(const void *flags)
{
	g_autofree char *script = g_strdup_printf(
		"cc %s -nostdlib -Wl,-e0 \"$TOP\"/selftests/host/data/explain/initcalls.S -o vmlinux",
		(const char *)flags);
	g_autoptr(GString) seen = g_string_new(NULL);
	g_autoptr(ko_file) vmlinux = NULL;
	g_autoptr(GArray) calls = NULL;
	const struct ko_initcall *call;

	assert_status(shell_run(script), 0);
	vmlinux = open_scratch("vmlinux");
	calls = ko_initcalls(vmlinux, NULL);
	ko_for_each(call, calls) {
		g_assert_true(call->relative == !!strstr(flags, "RELATIVE"));
		g_string_append_printf(seen, "%s %s %s %u%s\n", call->level_name, call->function,
				       call->module ?: "-", call->line, call->stub ? " stub" : "");
	}
	g_assert_cmpstr(seen->str, ==,
			"early first_early core 10\n"
			"rootfs populate_rootfs initramfs 20\n"
			"device init_v6 my__drv 30\n"
			"device lto_init lto 40 stub\n"
			"device_sync settle my__drv 50\n"
			"late old_style - 0\n");
}

static void test_compression(void)
{
	g_autoptr(ko_file) plain = compile(targets);
	g_autoptr(GByteArray) bytes = copy_file(plain);

	for (int packing = KO_PACK_GZIP; packing <= KO_PACK_ZSTD; packing++) {
		g_autoptr(ko_file) whole = from_array(ko_pack(bytes, packing, NULL));
		GByteArray *half = copy_file(whole);
		g_autoptr(ko_file) cut = from_array(g_byte_array_set_size(half, half->len / 2));

		g_assert_nonnull(whole->compression);
		g_assert_true(g_bytes_equal(whole->image, plain->image));
		g_assert_true(cut->streams.fault);
		assert_contains(cut->damage, "cut short");
	}
}

/* The content holds another stream, whose end must not be taken for the end of the outer one. */
static void test_first_stream(void)
{
	g_autoptr(GByteArray) content = g_byte_array_new(), inner = NULL;

	for (int i = 0; i < 100000; i++)
		g_byte_array_append(content, (guint8 *)&(gint32){ g_test_rand_int() }, 4);
	inner = ko_pack(content, KO_PACK_XZ, NULL);
	g_byte_array_set_size(content, 1 << 20);
	memset(content->data, 0, content->len);
	memcpy(content->data + 1, inner->data, inner->len);

	for (int packing = KO_PACK_XZ; packing <= KO_PACK_ZSTD; packing++) {
		GByteArray *bytes = ko_pack(content, packing, NULL);
		g_autoptr(ko_file) ko = from_array(
			g_byte_array_append(bytes, (const guint8 *)"not a stream\n", 13));

		g_assert_cmpuint(ko->streams.stray_size, ==, 13);
		g_assert_cmpmem(ko->data, ko->size, content->data, content->len);
	}
}

/* Concatenated streams are one file to every decompressor, and are quick to make. */
static void test_unpacking_limit(void)
{
	g_autoptr(GByteArray) zeros = g_byte_array_new_take(g_malloc0(1 << 20), 1 << 20);
	g_autoptr(GByteArray) frame = ko_pack(zeros, KO_PACK_ZSTD, NULL);
	GByteArray *bomb = g_byte_array_new();
	g_autoptr(GError) error = NULL;
	g_autoptr(GBytes) file = NULL;

	for (int i = 0; i < 100000; i++)
		g_byte_array_append(bomb, frame->data, frame->len);
	file = g_byte_array_free_to_bytes(bomb);
	g_assert_null(ko_from_bytes("bomb.ko.zst", file, &error));
	g_assert_error(error, MODLAB_ERROR, STATUS_USAGE);
	assert_contains(error->message,
			"bomb.ko.zst: it unpacks to more than the limit of 512 MiB");
}

static void test_edits(void)
{
	g_autoptr(ko_file) original = compile(targets), edited = NULL;
	g_autoptr(ko_edit) edit = ko_edit_new(original, NULL);
	g_autoptr(GError) error = NULL;

	ko_edit_rename(edit, "renamed");
	ko_edit_set_tag(edit, "alias", NULL);
	ko_edit_rename_symbol(edit, "borrowed", "begged");
	ko_edit_add_symbol(edit, "added")->st_info = ELF64_ST_INFO(STB_WEAK, STT_NOTYPE);
	ko_edit_set_crc(edit, "added", 7);
	ko_edit_rename_section(edit, ".init.text", ".other");
	edited = from_array(ko_edit_write(edit, NULL));
	g_assert_null(edited->damage);
	g_assert_cmpstr(edited->name, ==, "renamed");
	g_assert_null(ko_modinfo(edited, "alias"));
	g_assert_cmphex(ko_import(edited, "begged")->version->crc, ==, 0xa1b2c3d4);
	g_assert_true(ko_import(edited, "added")->weak);
	g_assert_cmphex(ko_import(edited, "added")->version->crc, ==, 7);
	g_assert_nonnull(ko_section(edited, ".other"));

	ko_edit_symbol(edit, "absent")->st_value = 1;
	g_assert_null(ko_edit_write(edit, &error));
	assert_contains(error->message, "has no symbol absent");
}

static enum ko_trust trust(const GByteArray *module, const struct ko_keyring *keyring)
{
	g_autoptr(ko_file)
		ko = from_array(g_byte_array_append(g_byte_array_new(), module->data, module->len));
	g_auto(ko_signature) signature = {};

	ko_signature_read(ko, &signature);
	g_assert_cmpstr(signature.hash, ==, "sha256");
	return ko_signature_verify(&signature, keyring);
}

static void test_signatures(void)
{
	g_autoptr(ko_signer) stranger = ko_signer_generate("stranger", NULL), owner = NULL;
	g_autoptr(ko_file) ko = compile(targets), image = NULL;
	g_autoptr(GByteArray) ours = copy_file(ko), theirs = copy_file(ko);
	struct ko_keyring *keyring;

	assert_status(
		shell_run(
			"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-384 -nodes -subj /CN=owner -keyout key.pem -out key.pem"),
		0);
	assert_status(shell_run(
			      "openssl x509 -in key.pem -outform DER | cat any.ko - any.ko >image"),
		      0);
	image = open_scratch("image");
	keyring = ko_keyring_find(image->data, image->size);
	owner = ko_signer_load(scratch_path("key.pem"), NULL);
	g_assert_true(ko_sign(ours, owner, "sha256", NULL) &&
		      ko_sign(theirs, stranger, "sha256", NULL));
	g_assert_cmpint(trust(ours, keyring), ==, KO_TRUSTED);
	g_assert_cmpint(trust(theirs, keyring), ==, KO_UNKNOWN_KEY);
	ours->data[100] ^= 1;
	g_assert_cmpint(trust(ours, keyring), ==, KO_ALTERED);
	ko_keyring_free(keyring);
}

static void check_within_file(const struct ko *ko)
{
	g_autoptr(GArray) params = ko_params(ko);
	const struct ko_section *section;
	const struct ko_export *export;

	ko_for_each(section, ko->sections)
		g_assert_true(!section->size ||
			      (section->data >= ko->data &&
			       section->data + section->size <= ko->data + ko->size));
	ko_for_each(export, ko->exports)
		g_assert_cmpuint(strlen(export->name), <, ko->size);
	g_assert_cmpuint(params->len, <=, ko->size);
}

static void test_random_damage(void)
{
	for (size_t i = 0; i < G_N_ELEMENTS(targets); i += 2) {
		g_autoptr(ko_file) sound = compile(&targets[i]);

		for (int round = 0; round < 1000; round++) {
			GByteArray *bytes = copy_file(sound);
			bool cut = round % 8 == 0;
			g_autoptr(ko_file) ko = NULL;

			for (int flips = cut ? 0 : g_test_rand_int_range(1, 12); flips; flips--)
				bytes->data[g_test_rand_int_range(0, (int)bytes->len)] =
					g_test_rand_int();
			if (cut)
				g_byte_array_set_size(bytes,
						      g_test_rand_int_range(0, (int)bytes->len));
			ko = from_array(bytes);
			g_assert_true(!cut || ko->damage);
			check_within_file(ko);
		}
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
		g_autofree char *path = g_strconcat("/ko/reads/", targets[i].triple, NULL);

		g_test_add_data_func(path, &targets[i], test_any_class_and_order);
	}
	g_test_add_data_func("/ko/initcalls/distances", "-static -DRELATIVE", test_initcalls);
	g_test_add_data_func("/ko/initcalls/pointers", "-static", test_initcalls);
	g_test_add_data_func("/ko/initcalls/relocated-pointers", "-static-pie", test_initcalls);
	g_test_add_func("/ko/compression", test_compression);
	g_test_add_func("/ko/first-stream", test_first_stream);
	g_test_add_func("/ko/unpacking-limit", test_unpacking_limit);
	g_test_add_func("/ko/edits", test_edits);
	g_test_add_func("/ko/signatures", test_signatures);
	g_test_add_func("/ko/random-damage", test_random_damage);
	return g_test_run();
}
