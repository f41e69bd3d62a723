// SPDX-License-Identifier: GPL-2.0
/* For each common loading problem, explain must give the right cause, evidence and fix. */
#include <errno.h>

#include "scripts/tools/explain/verify.h"
#include "scripts/lib/kernel/private.h"
#include "scripts/lib/ko/btf.h"
#include "scripts/lib/ko/edit.h"
#include "scripts/lib/ko/elf.h"
#include "scripts/lib/ko/pack.h"
#include "scripts/lib/ko/sign.h"
#include "scripts/lib/modbuild/module.h"
#include "scripts/tools/explain/target.h"
#include "selftests/host/lib/testing.h"

/* The kernel of the current test, and the verdict last given. */
static struct {
	struct options options;
	struct kernel *kernel;
	GPtrArray *verdicts;
} now;

static void forget_kernel(void *unused)
{
	g_clear_pointer(&now.verdicts, g_ptr_array_unref);
	g_clear_pointer(&now.kernel, kernel_close);
}

static void use_kernel(const char *spec)
{
	g_autoptr(GError) error = NULL;

	forget_kernel(NULL);
	now.options = (struct options){
		.kernel = { .spec = spec,
			    .arch = arch_find(NULL, NULL),
			    .jobs = g_get_num_processors() },
		.timeout_s = -1,
	};
	now.kernel = kernel_open(&now.options.kernel, &error);
	g_assert_no_error(error);
	g_test_queue_destroy(forget_kernel, NULL);
}

/* For the options that no kernel of the default tests has; such a verdict cannot be verified. */
static void pretend_unset(const char *option)
{
	g_assert_true(g_hash_table_remove(now.kernel->private->config, option));
}

static struct ko *open_demo(const char *name)
{
	g_autoptr(built_modules) build = modbuild_lab_set(now.kernel, "demo", NULL);

	for (unsigned int i = 0; i < build->files->len; i++) {
		g_autofree char *candidate = ko_name_from_path(build->files->pdata[i]);

		if (g_str_equal(candidate, name))
			return ko_open(build->files->pdata[i], NULL);
	}
	g_assert_not_reached();
}

static struct ko_edit *demo(const char *name)
{
	g_autoptr(ko_file) ko = open_demo(name);
	struct ko_edit *edit = ko_edit_new(ko, NULL);

	g_test_queue_destroy((GDestroyNotify)ko_edit_free, edit);
	ko_edit_strip_debug(edit);
	return edit;
}

/* Takes over @bytes. */
static const char *save_bytes(const char *name, GByteArray *bytes)
{
	const char *path = scratch_file(name, "");

	g_assert_true(g_file_set_contents(path, (char *)bytes->data, bytes->len, NULL));
	g_byte_array_unref(bytes);
	return path;
}

static const char *save(const char *name, struct ko_edit *edit)
{
	return save_bytes(name, ko_edit_write(edit, NULL));
}

static const char *save_packed(const char *name, enum ko_packing packing)
{
	g_autoptr(GByteArray) plain = ko_edit_write(demo("hello"), NULL);

	return save_bytes(name, ko_pack(plain, packing, NULL));
}

static const char *own_module(const char *relative)
{
	char *path = g_build_filename(now.kernel->modules_dir, "kernel", relative, NULL);

	g_test_queue_free(path);
	return path;
}

static struct verdict *first(void)
{
	return now.verdicts->pdata[0];
}

static void judge_on(struct explain_target *target, const struct explain_request *request)
{
	g_autoptr(GError) error = NULL;

	g_clear_pointer(&now.verdicts, g_ptr_array_unref);
	now.verdicts = explain_files(target, request, &error);
	g_assert_no_error(error);
	explain_target_free(target);
}

#define JUDGE(...)                                                         \
	judge_on(explain_target_new(now.kernel, now.options.append, NULL), \
		 &(struct explain_request){ __VA_ARGS__ })

/* The first file's errno is @errno_value, and it has a cause @id with such a message and fix. */
static void expect(int errno_value, const char *id, const char *message, const char *fix)
{
	g_autoptr(GString) messages = g_string_new(NULL), fixes = g_string_new(NULL);

	for (unsigned int i = 0; i < first()->causes->len; i++) {
		const struct cause *cause = first()->causes->pdata[i];

		if (g_str_equal(cause->diagnostic->id, id)) {
			g_autofree char *evidence = diagnostic_evidence_text(cause->diagnostic);

			g_string_append(messages, evidence);
			g_string_append(fixes, cause->diagnostic->fix);
		}
	}
	assert_contains(messages->str, message);
	assert_contains(fixes->str, fix);
	g_assert_cmpint(first()->errno_value, ==, errno_value);
}

/* Asks the real kernel about the first file, and returns its log. */
static const char *confirm_with(const char *params)
{
	g_autoptr(GError) error = NULL;

	g_ptr_array_set_size(now.verdicts, 1);
	if (!explain_verify(now.kernel, &now.options, params, now.verdicts, &error))
		g_error("%s", error->message);
	g_assert_cmpint(first()->loads, !=, LOADS_UNKNOWN);
	g_assert_null(first()->trial->lost);
	g_assert_cmpint(first()->trial->errno_value, ==, first()->errno_value);
	return first()->trial->log;
}

static const char *confirm(void)
{
	return confirm_with(NULL);
}

static void test_plus_in_release(void)
{
	g_autoptr(GString) vermagic = NULL;
	g_autoptr(ko_file) ko = NULL;
	struct ko_edit *edit;

	if (skip_kernel_build())
		return;
	use_kernel("lab");
	ko = open_demo("hello");
	vermagic = g_string_new(ko_modinfo(ko, "vermagic"));
	g_string_insert_c(vermagic, (gssize)strlen(now.kernel->release), '+');
	edit = demo("hello");
	ko_edit_set_tag(edit, "vermagic", vermagic->str);
	JUDGE(.files = ARGV(save("a.ko", edit)));
	expect(0, "vermagic", "the CRCs count instead", "Rebuild");
	confirm();

	ko_edit_rename_section(edit, "__versions", ".spare");
	JUDGE(.files = ARGV(save("a.ko", edit)));
	expect(ENOEXEC, "vermagic", "Kbuild adds the '+'", "Rebuild");
	confirm();
}

static void judge_short_struct_module(const char *spec)
{
	struct ko_edit *edit;
	GByteArray *module;

	use_kernel(spec);
	edit = demo("hello");
	module = ko_edit_section(edit, ".gnu.linkonce.this_module")->data;
	g_byte_array_set_size(module, module->len - 16);
	JUDGE(.files = ARGV(save("a.ko", edit)));
}

static void test_struct_module_size(void)
{
	judge_short_struct_module("distro");
	expect(ENOEXEC, "module-size", "bytes, and the kernel's has", "DEBUG_INFO_BTF_MODULES");
	judge_short_struct_module("distro:6.1");
	expect(0, "module-size", "this kernel does not check that", ".config");
	g_assert_cmpint(first()->loads, ==, LOADS_UNKNOWN);
}

static void test_all_causes_in_the_kernels_order(void)
{
	struct ko_edit *edit;

	if (skip_kernel_build())
		return;
	use_kernel("lab");
	edit = demo("hello");
	ko_edit_set_crc(edit, "module_layout", 0x1234);
	ko_edit_add_symbol(edit, "kallsyms_lookup_name");
	ko_edit_add_symbol(edit, "__asan_load8");
	JUDGE(.files = ARGV(save("a.ko", edit)));
	expect(ENOEXEC, "layout-crc", "module_layout has the CRC 0x00001234 in the module, and 0x",
	       "Module.symvers");
	expect(ENOEXEC, "unknown-symbol",
	       "kallsyms_lookup_name is in the kernel, but is not exported", "");
	expect(ENOEXEC, "unknown-symbol", "CONFIG_KASAN", "");
	confirm();
}

static void test_symbol_behind_an_option(void)
{
	struct ko_edit *edit;

	if (skip_kernel_build())
		return;
	use_kernel("lab");
	edit = demo("hello");
	ko_edit_add_symbol(edit, "usb_submit_urb");
	JUDGE(.files = ARGV(save("a.ko", edit)));
	expect(ENOENT, "unknown-symbol", "drivers/usb/core/urb.c",
	       "Build the kernel with CONFIG_USB.");
}

static void test_providers(void)
{
	const char *provider, *consumer;
	struct ko_edit *edit;

	if (skip_kernel_build())
		return;
	use_kernel("lab");
	provider = save("provider.ko", demo("demo_provider"));
	consumer = save("consumer.ko", demo("demo_consumer"));
	JUDGE(.files = ARGV(consumer));
	expect(ENOENT, "unknown-symbol", "provider.ko, which was not named", "first");
	JUDGE(.files = ARGV(consumer, provider));
	g_assert_cmpstr(((struct needed_module *)first()->needs->pdata[0])->name, ==,
			"demo_provider");
	g_assert_cmpstr(first()->taints, ==, "OE");
	confirm();

	edit = demo("demo_consumer");
	ko_edit_remove_crc(edit, "modlab_demo_add");
	JUDGE(.files = ARGV(save("a.ko", edit), provider));
	expect(EINVAL, "crc-missing", "modlab_demo_add, from demo_provider",
	       "KBUILD_EXTRA_SYMBOLS");
	confirm();

	edit = demo("demo_consumer");
	ko_edit_set_tag(edit, "import_ns", NULL);
	JUDGE(.files = ARGV(save("a.ko", edit), provider));
	expect(EINVAL, "namespace", "modlab_demo_square", "MODULE_IMPORT_NS(MODLAB_DEMO)");
	confirm();

	now.options.append = "module_blacklist=other,demo_provider";
	JUDGE(.files = ARGV(consumer, provider));
	expect(ENOENT, "provider-refused", "(blacklisted)", "");
}

static void test_insmod_loads_no_dependencies(void)
{
	use_kernel("distro");
	JUDGE(.files = ARGV(own_module("net/mac80211/mac80211.ko.xz")), .no_deps = true);
	expect(ENOENT, "provider-not-loaded", "is exported by cfg80211", "modprobe");
	now.options.append = "module_blacklist=rfkill";
	JUDGE(.files = ARGV(own_module("net/mac80211/mac80211.ko.xz")));
	expect(ENOENT, "provider-refused", "cfg80211", "");
}

static void test_lockdown(void)
{
	if (skip_kernel_build())
		return;
	use_kernel("lab");
	now.options.append = "lockdown=integrity";
	JUDGE(.files = ARGV(save("a.ko", demo("hello"))));
	expect(EPERM, "lockdown", "it is unsigned", "Being root does not help");
	confirm();
}

static const char *save_signed(struct ko_signer *signer, bool tamper)
{
	GByteArray *bytes = ko_edit_write(demo("hello"), NULL);

	g_assert_true(ko_sign(bytes, signer, "sha256", NULL));
	bytes->data[EI_PAD] ^= tamper;
	return save_bytes("a.ko", bytes);
}

static void test_signatures(void)
{
	g_autoptr(ko_signer) stranger = ko_signer_generate("stranger", NULL), trusted = NULL;

	if (skip_kernel_build())
		return;
	use_kernel("lab");
	trusted = ko_signer_load(now.kernel->signing_key, NULL);
	JUDGE(.files = ARGV(save_signed(trusted, true)));
	expect(EKEYREJECTED, "signature-invalid", "even without enforcement", "Sign it again");
	confirm();

	now.options.append = "module.sig-enforce";
	JUDGE(.files = ARGV(save("a.ko", demo("hello"))));
	expect(EKEYREJECTED, "signature-required", "module.sig_enforce", "sign-file");
	confirm();
	JUDGE(.files = ARGV(save_signed(stranger, false)));
	expect(EKEYREJECTED, "signature-untrusted", "signed by \"stranger\"", "mokutil");
	confirm();
	JUDGE(.files = ARGV(save_signed(trusted, false)));
	g_assert_cmpstr(first()->taints, ==, "O");
	confirm();
}

static void test_signature_not_detached(void)
{
	struct ko_trailer trailer = { .id_type = KO_ID_PKCS7 };
	g_autofree char *message = NULL;
	GByteArray *bytes;
	size_t size;

	if (skip_kernel_build())
		return;
	use_kernel("lab");
	save("a.ko", demo("hello"));
	assert_status(shell_run(
			      "openssl req -x509 -newkey rsa -nodes -subj /CN=a -keyout k -out k"),
		      0);
	assert_status(
		shell_run(
			"openssl cms -sign -binary -noattr -nodetach -signer k -in a.ko -outform DER -out message"),
		0);
	g_assert_true(g_file_get_contents(scratch_path("message"), &message, &size, NULL));
	trailer.length = GUINT32_TO_BE(size);
	bytes = g_byte_array_append(ko_edit_write(demo("hello"), NULL), (guint8 *)message, size);
	g_byte_array_append(bytes, (guint8 *)&trailer, sizeof(trailer));
	g_byte_array_append(bytes, (const guint8 *)KO_SIGNATURE_MARKER, KO_SIGNATURE_MARKER_SIZE);
	JUDGE(.files = ARGV(save_bytes("a.ko", bytes)));
	expect(EBADMSG, "signature-malformed", "detached", "sign-file");
	confirm();
}

static void test_btf_of_another_build(void)
{
	g_autoptr(ko_file) other = NULL;
	const struct ko_section *btf;
	struct ko_edit *edit;

	use_kernel("distro:6.1");
	other = ko_open(own_module("drivers/net/veth.ko"), NULL);
	btf = ko_section(other, ".BTF");
	use_kernel("distro");
	edit = demo("hello");
	if (!ko_edit_has_section(edit, ".BTF"))
		ko_edit_add_section(edit, ".BTF", SHT_PROGBITS, 0);
	g_byte_array_append(ko_edit_section(edit, ".BTF")->data, btf->data, btf->size);
	JUDGE(.files = ARGV(save("a.ko", edit)));
	expect(0, "btf", "another build of vmlinux", "--remove-section=.BTF");
	assert_contains(confirm(), "BTF mismatch detected");

	pretend_unset("MODULE_ALLOW_BTF_MISMATCH");
	JUDGE(.files = ARGV(scratch_path("a.ko")));
	expect(EINVAL, "btf", "another build of vmlinux", "Rebuild");
	JUDGE(.files = ARGV(own_module("drivers/net/veth.ko.xz")));
	g_assert_cmpuint(first()->causes->len, ==, 0);
}

/* BTF with at most one type: a struct that has no members. */
static void add_btf(struct ko_edit *edit, const char *section, const char *name, guint32 size)
{
	const struct btf_type type = { .name_off = 1, .info = BTF_KIND_STRUCT << 24, .size = size };
	const struct btf_header header = {
		.magic = BTF_MAGIC,
		.version = BTF_VERSION,
		.hdr_len = sizeof(header),
		.type_len = name ? sizeof(type) : 0,
		.str_off = name ? sizeof(type) : 0,
		.str_len = name ? strlen(name) + 2 : 0,
	};
	GByteArray *data = ko_edit_add_section(edit, section, SHT_PROGBITS, 0)->data;

	g_byte_array_append(data, (const guint8 *)&header, sizeof(header));
	if (!name)
		return;
	g_byte_array_append(data, (const guint8 *)&type, sizeof(type));
	g_byte_array_append(data, (const guint8 *)"", 1);
	g_byte_array_append(data, (const guint8 *)name, strlen(name) + 1);
}

static void judge_with_btf_base(const char *name, guint32 size)
{
	struct ko_edit *edit = demo("hello");

	if (ko_edit_has_section(edit, ".BTF"))
		ko_edit_rename_section(edit, ".BTF", ".old");
	if (ko_edit_has_section(edit, ".BTF.base"))
		ko_edit_rename_section(edit, ".BTF.base", ".old.base");
	add_btf(edit, ".BTF", NULL, 0);
	add_btf(edit, ".BTF.base", name, size);
	JUDGE(.files = ARGV(save("a.ko", edit)));
}

static void test_btf_with_its_own_base(void)
{
	use_kernel("distro:latest");
	if (kernel_option(now.kernel, "MODULE_ALLOW_BTF_MISMATCH")) {
		g_test_skip("needs CONFIG_MODULE_ALLOW_BTF_MISMATCH unset");
		return;
	}
	judge_with_btf_base("list_head", 16);
	g_assert_cmpint(first()->loads, ==, LOADS_YES);
	confirm();
	judge_with_btf_base("no_such_struct", 16);
	expect(EINVAL, "btf", "a type that the kernel lacks", "Rebuild");
	confirm();
	judge_with_btf_base("list_head", 24);
	expect(0, "btf", "another size", "Rebuild");
}

static void expect_unchecked(struct ko_edit *edit, const char *message)
{
	JUDGE(.files = ARGV(save("a.ko", edit)));
	expect(0, "unchecked", message, "Do not load it");
	g_assert_cmpint(first()->loads, ==, LOADS_UNKNOWN);
}

static void test_what_the_loader_trusts(void)
{
	struct ko_edit *edit;
	size_t count;

	use_kernel("distro:latest");
	edit = demo("hello");
	ko_edit_section(edit, KO_THIS_MODULE)->data->data[200] = 1;
	expect_unchecked(edit, "+0xc8 is not zero");
	edit = demo("hello");
	ko_edit_relocations(edit, KO_THIS_MODULE, &count)->r_offset += 8;
	expect_unchecked(edit, "neither init nor exit");
	edit = demo("hello");
	ko_edit_section(edit, KO_THIS_MODULE)->header.sh_flags &= ~SHF_WRITE;
	expect_unchecked(edit, "is read-only");
	edit = demo("hello");
	ko_edit_section(edit, ".init.text")->header.sh_addralign = 1ULL << 40;
	expect_unchecked(edit, "32 bits");
	edit = demo("demo_params");
	ko_edit_relocations(edit, "__param", &count)->r_addend = 1 << 20;
	expect_unchecked(edit, "__param+0x0 points to the wrong place");
}

static void test_guests_own_module(void)
{
	use_kernel("distro:6.1");
	JUDGE(.files = ARGV(own_module("drivers/virtio/virtio.ko")));
	g_assert_true(explain_verify(now.kernel, &now.options, NULL, now.verdicts, NULL));
	g_assert_true(explain_verdict_agrees(first()));
	assert_contains(first()->trial->lost, "to reach the host");
}

static void test_compression(void)
{
	use_kernel("distro");
	JUDGE(.files = ARGV(save_packed("a.ko.zst", KO_PACK_ZSTD)));
	expect(0, "compression-format", "busybox cannot", "zstd -d");
	JUDGE(.files = ARGV(scratch_path("a.ko.zst")), .no_unpack = true);
	expect(EINVAL, "compression-format", "unpacks only xz", "zstd -d");
	JUDGE(.files = ARGV(save_packed("a.ko.xz", KO_PACK_XZ_CRC64)));
	expect(EINVAL, "compression-options", "CRC64", "--check=crc32");
	assert_contains(confirm(), "status 6");
}

/* Takes over @second. */
static const char *save_joined(GByteArray *first, GByteArray *second)
{
	g_byte_array_append(first, second->data, second->len);
	g_byte_array_unref(second);
	return save_bytes("a.ko", first);
}

static void test_bytes_after_the_stream(void)
{
	g_autoptr(GByteArray) plain = NULL;

	use_kernel("distro");
	plain = ko_edit_write(demo("hello"), NULL);
	JUDGE(.files =
		      ARGV(save_joined(ko_pack(plain, KO_PACK_XZ, NULL), g_byte_array_ref(plain))));
	expect(0, "compression-damaged", "stray bytes follow the xz stream", "");
	confirm();
	JUDGE(.files = ARGV(
		      save_joined(ko_pack(plain, KO_PACK_ZSTD, NULL), g_byte_array_ref(plain))));
	expect(0, "compression-damaged", "kmod refuses", "");
	g_assert_cmpint(first()->loads, ==, LOADS_UNKNOWN);
}

/* One after the other, which the tools join; then one inside the other. */
static void judge_two_streams(const char *spec, enum ko_packing packing)
{
	g_autoptr(GByteArray) head = NULL, tail = g_byte_array_new(), once = NULL;

	use_kernel(spec);
	head = ko_edit_write(demo("hello"), NULL);
	once = ko_pack(head, packing, NULL);
	g_byte_array_append(tail, head->data + 1000, head->len - 1000);
	g_byte_array_set_size(head, 1000);
	JUDGE(.files = ARGV(
		      save_joined(ko_pack(head, packing, NULL), ko_pack(tail, packing, NULL))));
	expect(ENOEXEC, "compression-options", "only its first", "");
	confirm();
	JUDGE(.files = ARGV(save_bytes("a.ko", ko_pack(once, packing, NULL))));
	expect(ENOEXEC, "damaged-elf", "more than once", "");
	confirm();
}

static void test_two_streams(void)
{
	if (skip_kernel_build())
		return;
	judge_two_streams("distro", KO_PACK_XZ);
	judge_two_streams("lab", KO_PACK_GZIP);
}

static void test_gzip_cut_short(void)
{
	g_autoptr(GByteArray) plain = NULL;

	if (skip_kernel_build())
		return;
	use_kernel("lab");
	plain = ko_edit_write(demo("hello"), NULL);
	/* The last eight bytes are a trailer that the kernel does not read. */
	for (unsigned int lost = 7; lost <= 10; lost++) {
		GByteArray *packed = ko_pack(plain, KO_PACK_GZIP, NULL);

		g_byte_array_set_size(packed, packed->len - lost);
		JUDGE(.files = ARGV(save_bytes("a.ko", packed)));
		expect(lost > 8 ? EINVAL : 0, "compression-damaged", "cut short", "");
		confirm();
	}
}

static void test_signed_after_compression(void)
{
	g_autoptr(ko_signer) signer = ko_signer_generate("late", NULL);
	g_autoptr(GByteArray) plain = NULL;
	GByteArray *packed;

	use_kernel("distro");
	plain = ko_edit_write(demo("hello"), NULL);
	packed = ko_pack(plain, KO_PACK_XZ, NULL);
	g_assert_true(ko_sign(packed, signer, "sha256", NULL));
	JUDGE(.files = ARGV(save_bytes("a.ko.xz", packed)));
	expect(0, "signature-invalid", "after compression", "before compression");
	confirm();
}

/* A signature that has passed must not vouch for other content. */
static void test_tampering_after_a_pass(void)
{
	g_autoptr(ko_file) ko = NULL;
	GByteArray *bytes;

	use_kernel("distro");
	ko = ko_open(own_module("drivers/net/dummy.ko.xz"), NULL);
	JUDGE(.files = ARGV(ko->path));
	g_assert_cmpint(first()->loads, ==, LOADS_YES);
	g_assert_cmpstr(first()->taints, ==, "");
	bytes = g_bytes_unref_to_array(g_bytes_ref(ko->image));
	bytes->data[EI_PAD] ^= 1;
	JUDGE(.files = ARGV(save_bytes("a.ko", bytes)));
	expect(EKEYREJECTED, "signature-invalid", "was changed after", "");
}

static void test_parameters(void)
{
	static const struct {
		const char *params;
		int errno_value;
	} rows[] = {
		{ "count=0xff whom=\"a b\" quiet ports=+1,010,3,4 other=1", 0 },
		{ "count=256", ERANGE },
		{ "count=256 count=-1", EINVAL },
		{ "ports=1,2,3,4,5 -- count=256", EINVAL },
		{ "ports=1,65536", ERANGE },
		{ "count=99999999999999999999x", ERANGE },
		{ "count=08", EINVAL },
		{ "count=", EINVAL },
		{ "ports=", EINVAL },
		{ "whom", EINVAL },
		{ "farewell=o", EINVAL },
		{ "\"count=1\n\" farewell=OFten", 0 },
	};
	g_autofree char *text = g_strdup_printf("whom=%01025d", 0);
	const char *file;

	if (skip_kernel_build())
		return;
	use_kernel("lab");
	file = save("a.ko", demo("demo_params"));
	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
		JUDGE(.files = ARGV(file), .params = rows[i].params);
		g_assert_cmpint(first()->errno_value, ==, rows[i].errno_value);
		confirm_with(rows[i].params);
	}
	JUDGE(.files = ARGV(file), .params = text);
	expect(ENOSPC, "parameter-length", "whom holds 1024 bytes", "shorter");
	JUDGE(.files = ARGV(file), .params = "volume=5 cuont=1");
	expect(0, "parameter-ignored", "the nearest is count", "");
	g_assert_cmpint(first()->loads, ==, LOADS_UNKNOWN);
}

static void test_duplicate_parameter(void)
{
	static const char part[] = "#include <linux/module.h>\nMODULE_LICENSE(\"GPL\");\n"
				   "static int debug, unlisted;\nmodule_param(debug, int, 0644);\n"
				   "module_param(unlisted, int, 0);\n";
	g_autoptr(built_modules) build = NULL;

	if (skip_kernel_build())
		return;
	use_kernel("lab");
	scratch_file("a.c", part);
	scratch_file("b.c", part);
	scratch_file("Kbuild", "obj-m := both.o\nboth-y := a.o b.o\n");
	build = modbuild_module(now.kernel, scratch_dir(), NULL, NULL);
	JUDGE(.files = ARGV(build->files->pdata[0]));
	expect(EEXIST, "duplicate-parameter", "called debug", "one source file");
	g_assert_cmpuint(((struct cause *)first()->causes->pdata[0])->diagnostic->evidence.count,
			 ==, 1);
	confirm();
}

/* Builds a module that exports step_0000, and returns it with that symbol's CRC. */
static struct ko *build_step(guint64 *crc)
{
	const char *source = scratch_file("step.c",
					  "#include <linux/module.h>\nMODULE_LICENSE(\"GPL\");\n"
					  "int step_0000;\nEXPORT_SYMBOL(step_0000);\n");
	g_autoptr(built_modules) build = modbuild_module(now.kernel, source, NULL, NULL);
	struct ko *ko = ko_open(build->files->pdata[0], NULL);

	*crc = g_array_index(ko->exports, struct ko_export, 0).crc;
	return ko;
}

/* Saves a module that exports step_@gives and, unless @takes is 0, imports step_@takes. */
static const char *save_step(const struct ko *ko, guint64 crc, const char *name, int gives,
			     int takes)
{
	g_autofree char *given = g_strdup_printf("step_%04d", gives);
	g_autofree char *taken = g_strdup_printf("step_%04d", takes);
	g_autofree char *file = g_strconcat(name, ".ko", NULL);
	struct ko_edit *edit = ko_edit_new(ko, NULL);
	GByteArray *bytes;

	ko_edit_strip_debug(edit);
	ko_edit_rename(edit, name);
	if (takes) {
		ko_edit_add_symbol(edit, taken);
		ko_edit_set_crc(edit, taken, crc);
	}
	bytes = ko_edit_write(edit, NULL);
	ko_edit_free(edit);
	for (void *at; (at = memmem(bytes->data, bytes->len, "step_0000", strlen(given)));)
		memcpy(at, given, strlen(given));
	return save_bytes(file, bytes);
}

/* That rival is refused for the export that it shares with base, and not for a cycle. */
static void test_rival_provider(void)
{
	g_autoptr(ko_file) ko = NULL;
	guint64 crc;

	if (skip_kernel_build())
		return;
	use_kernel("lab");
	ko = build_step(&crc);
	JUDGE(.files = ARGV(save_step(ko, crc, "middle", 2, 1), save_step(ko, crc, "base", 1, 0),
			    save_step(ko, crc, "rival", 1, 2), save_step(ko, crc, "top", 3, 2)));
	g_assert_cmpint(first()->loads, ==, LOADS_YES);
	g_assert_cmpint(((struct verdict *)now.verdicts->pdata[3])->loads, ==, LOADS_YES);
	g_assert_cmpstr(((struct verdict *)now.verdicts->pdata[2])->decisive->id, ==,
			"duplicate-export");
}

static void test_endless_chain(void)
{
	g_auto(args) files = {};
	g_autoptr(ko_file) ko = NULL;
	guint64 crc;

	if (skip_kernel_build())
		return;
	use_kernel("lab");
	ko = build_step(&crc);
	for (int i = 300; i; i--) {
		g_autofree char *name = g_strdup_printf("link%d", i);

		args_add(&files, save_step(ko, crc, name, i, i - 1));
	}
	JUDGE(.files = files.words);
	g_assert_cmpint(first()->loads, ==, LOADS_UNKNOWN);
}

static struct ko_edit_section *add_space(struct ko_edit *edit, const char *name, guint64 size)
{
	struct ko_edit_section *section =
		ko_edit_add_section(edit, name, SHT_NOBITS, SHF_ALLOC | SHF_WRITE);

	section->header.sh_size = size;
	return section;
}

static void test_space_for_modules(void)
{
	struct ko_edit *edit;

	if (skip_kernel_build())
		return;
	use_kernel("lab");
	edit = demo("hello");
	add_space(edit, ".bss.one", 1100 << 20);
	add_space(edit, ".bss.other", 1000 << 20);
	JUDGE(.files = ARGV(save("a.ko", edit)));
	expect(ENOMEM, "too-much-memory", ".bss.one", "kvmalloc");
	confirm();

	edit = demo("hello");
	add_space(edit, ".data..percpu", 8192)->header.sh_addralign = 64;
	JUDGE(.files = ARGV(save("a.ko", edit)));
	expect(0, "percpu", "alignment", "alloc_percpu");
	g_assert_cmpint(first()->loads, ==, LOADS_UNKNOWN);
}

static void test_command_line(void)
{
	if (skip_kernel_build())
		return;
	use_kernel("lab");
	now.options.append = "initcall_blacklist=other,hello_init initcall_blacklist=third";
	JUDGE(.files = ARGV(save("a.ko", demo("hello"))));
	expect(EPERM, "blacklisted", "hello_init", "initcall_blacklist=");
	confirm();
	now.options.append = "sysctl.kernel.modules_disabled=1";
	JUDGE(.files = ARGV(scratch_path("a.ko")));
	expect(EPERM, "modules-disabled", "sysctl.kernel.modules_disabled", "");
	confirm();
}

/* As for an arm64 kernel without headers, whose image is no ELF file. */
static void test_exports_not_known(void)
{
	struct explain_target *target;
	struct ko_edit *edit;

	if (skip_kernel_build())
		return;
	use_kernel("lab");
	edit = demo("hello");
	ko_edit_add_symbol(edit, "__asan_load8");
	target = explain_target_new(now.kernel, NULL, NULL);
	target->index.has_exports = false;
	judge_on(target, &(struct explain_request){ .files = ARGV(save("a.ko", edit)) });
	expect(0, "unknown-symbol", "may or may not", "headers");
	g_assert_cmpint(first()->loads, ==, LOADS_UNKNOWN);
}

static void test_firmware(void)
{
	const char *file;

	use_kernel("distro");
	file = save("a.ko", demo("demo_firmware"));
	JUDGE(.files = ARGV(file));
	expect(0, "firmware", "modlab/greeting.txt", "/lib/firmware");
	scratch_file("firmware/modlab/greeting.txt.xz", "");
	JUDGE(.files = ARGV(file), .firmware = ARGV(scratch_path("firmware")));
	g_assert_cmpuint(first()->causes->len, ==, 0);
}

#define JUDGE_LIVE(...)                                                      \
	judge_on(explain_target_live(now.kernel, scratch_dir(), NULL, NULL), \
		 &(struct explain_request){ __VA_ARGS__ })

static void test_running_machine(void)
{
	const char *hello, *consumer;

	use_kernel("distro");
	hello = save("hello.ko", demo("hello"));
	consumer = save("elsewhere/consumer.ko", demo("demo_consumer"));
	scratch_file(
		"proc/modules",
		"hello 1 0 - Live 0x0 (OE)\ndemo_provider 1 0 - Live 0x0 (OE)\nmii 1 0 - Live 0x0\n");
	scratch_file(
		"proc/kallsyms",
		"0 r __ksymtab_modlab_demo_add\t[demo_provider]\n"
		"0 r __ksymtab_modlab_demo_multiply\t[demo_provider]\n0 r __ksymtab_modlab_demo_square\t[demo_provider]\n");
	scratch_file("etc/modprobe.d/a.conf", "blacklist e100\n");
	scratch_file("usr/local/lib/modprobe.d/b.conf", "blacklist hello\n");
	JUDGE_LIVE(.files = ARGV(hello));
	expect(EEXIST, "already-loaded", "hello", "Unload");
	expect(EEXIST, "modprobe-blacklist", "hello", "");
	JUDGE_LIVE(.files = ARGV(own_module("drivers/net/ethernet/intel/e100.ko.xz")),
		   .no_deps = true);
	expect(0, "modprobe-blacklist", "e100", "");
	g_assert_cmpint(first()->loads, ==, LOADS_YES);
	JUDGE_LIVE(.files = ARGV(consumer));
	expect(0, "crc-mismatch", "exported by demo_provider, but no file gives its CRC",
	       ".ko file");
	g_assert_cmpint(first()->loads, ==, LOADS_UNKNOWN);
	JUDGE_LIVE(.files = ARGV(consumer, save("provider.ko", demo("demo_provider"))));
	g_assert_cmpint(first()->loads, ==, LOADS_YES);

	scratch_file("sys/kernel/security/lockdown", "none [integrity] confidentiality\n");
	JUDGE_LIVE(.files = ARGV(hello));
	expect(EPERM, "lockdown", "Secure Boot", "mokutil");
}

static void test_command(void)
{
	const struct process_result *result;

	if (skip_kernel_build())
		return;
	use_kernel("lab");
	save("OS Lab/a.ko", demo("demo_unwind"));
	result = MODLAB("explain", "--kernel", "lab", scratch_path("OS Lab"));
	assert_status(result, 0);
	assert_contains(result->out->str, "taints: O (out of tree), E (unsigned)");
	assert_contains(result->out->str, "does not predict what a module's own init returns");
	result = MODLAB("explain", "--kernel", "lab", "--verify", scratch_path("OS Lab"));
	assert_status(result, 1);
	assert_contains(result->out->str, "accepted it, then its init returned EIO");
	result =
		MODLAB("explain", "--kernel", "lab", "--format", "json", scratch_file("b.ko", "x"));
	assert_status(result, 1);
	assert_contains(result->out->str, "\"errno\": \"ENOEXEC\"");
	assert_status(MODLAB("explain", scratch_path("absent.ko")), 2);
	assert_status(MODLAB("explain", "--kernel", "host", "--verify", scratch_path("b.ko")), 2);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/explain/plus-in-release", test_plus_in_release);
	g_test_add_func("/explain/struct-module-size", test_struct_module_size);
	g_test_add_func("/explain/all-causes-in-the-kernels-order",
			test_all_causes_in_the_kernels_order);
	g_test_add_func("/explain/symbol-behind-an-option", test_symbol_behind_an_option);
	g_test_add_func("/explain/providers", test_providers);
	g_test_add_func("/explain/insmod-loads-no-dependencies", test_insmod_loads_no_dependencies);
	g_test_add_func("/explain/lockdown", test_lockdown);
	g_test_add_func("/explain/signatures", test_signatures);
	g_test_add_func("/explain/signature-not-detached", test_signature_not_detached);
	g_test_add_func("/explain/btf-of-another-build", test_btf_of_another_build);
	g_test_add_func("/explain/btf-with-its-own-base", test_btf_with_its_own_base);
	g_test_add_func("/explain/what-the-loader-trusts", test_what_the_loader_trusts);
	g_test_add_func("/explain/guests-own-module", test_guests_own_module);
	g_test_add_func("/explain/compression", test_compression);
	g_test_add_func("/explain/bytes-after-the-stream", test_bytes_after_the_stream);
	g_test_add_func("/explain/gzip-cut-short", test_gzip_cut_short);
	g_test_add_func("/explain/rival-provider", test_rival_provider);
	g_test_add_func("/explain/endless-chain", test_endless_chain);
	g_test_add_func("/explain/two-streams", test_two_streams);
	g_test_add_func("/explain/signed-after-compression", test_signed_after_compression);
	g_test_add_func("/explain/tampering-after-a-pass", test_tampering_after_a_pass);
	g_test_add_func("/explain/parameters", test_parameters);
	g_test_add_func("/explain/duplicate-parameter", test_duplicate_parameter);
	g_test_add_func("/explain/space-for-modules", test_space_for_modules);
	g_test_add_func("/explain/command-line", test_command_line);
	g_test_add_func("/explain/exports-not-known", test_exports_not_known);
	g_test_add_func("/explain/firmware", test_firmware);
	g_test_add_func("/explain/running-machine", test_running_machine);
	g_test_add_func("/explain/command", test_command);
	return g_test_run();
}
