// SPDX-License-Identifier: GPL-2.0
/* modlab inspect, on the demo modules, a built kernel, and packaged modules beside kmod's view. */
#include <libkmod.h>

#include "scripts/lib/modbuild/module.h"
#include "scripts/tools/inspect/inspect.h"
#include "selftests/host/lib/testing.h"

static struct kernel *open_kernel(const char *spec)
{
	const struct kernel_request request = { .spec = spec,
						.arch = arch_find(NULL, NULL),
						.jobs = g_get_num_processors() };
	g_autoptr(GError) error = NULL;
	struct kernel *kernel = kernel_open(&request, &error);

	g_assert_no_error(error);
	return kernel;
}

static const char *inspect_demo(const char *name, const char *option)
{
	g_autoptr(kernel) kernel = open_kernel("distro");
	g_autoptr(built_modules) demo = modbuild_lab_set(kernel, "demo", NULL);
	const struct process_result *result = NULL;

	for (unsigned int i = 0; i < demo->files->len; i++) {
		g_autofree char *candidate = ko_name_from_path(demo->files->pdata[i]);

		if (g_str_equal(candidate, name))
			result = MODLAB("inspect", demo->files->pdata[i], option);
	}
	assert_status(result, 0);
	return result->out->str;
}

static void test_small_module_fits_a_screen(void)
{
	const char *text = inspect_demo("hello", NULL);
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

	g_assert_cmpuint(g_strv_length(lines), <=, 24);
	g_assert_true(g_regex_match_simple("MODULE_LICENSE +modpost, the loader +license=GPL", text,
					   0, 0));
	assert_contains(text, "init_module an alias of hello_init, in .init.text");
	assert_contains(text, "cleanup_module an alias of hello_exit");
	assert_contains(text, "name \"hello\", init_module at +0x");
	assert_contains(text, "Freed after init: .init.text");
	assert_contains(text, "Signature: none");
}

static void test_parts(void)
{
	const char *text = inspect_demo("demo_edu", "--devices");

	assert_contains(text, "MODULE_DEVICE_TABLE(pci, ");
	assert_contains(text, "alias=pci:v00001234d000011E8");
	assert_lacks(text, "license=");
	text = inspect_demo("demo_provider", "--exports");
	g_assert_true(g_regex_match_simple("modlab_demo_square +0x\\w{8} +GPL only +MODLAB_DEMO",
					   text, 0, 0));
	text = inspect_demo("demo_consumer", "--imports");
	g_assert_true(g_regex_match_simple("modlab_demo_add +0x\\w{8} +demo_provider", text, 0, 0));
	g_assert_true(g_regex_match_simple("_printk +0x\\w{8} +vmlinux", text, 0, 0));
	assert_contains(inspect_demo("demo_params", "--params"), "0444  array of ushort[4]");
	assert_contains(inspect_demo("hello", "--format=json"), "\"function\": \"hello_init\"");
}

static void test_built_kernel(void)
{
	const struct process_result *result;
	g_autoptr(kernel) kernel = NULL;
	const char *rootfs;

	if (skip_kernel_build())
		return;
	kernel = open_kernel("lab");
	result = MODLAB("inspect", kernel->build_dir);
	rootfs = strstr(result->out->str, "  level rootfs");
	assert_status(result, 0);
	assert_contains(result->out->str, "each entry is a 32-bit distance");
	g_assert_true(
		g_regex_match_simple("^[^\n]*\n +populate_rootfs +initramfs\n", rootfs, 0, 0));
	assert_contains(rootfs, "level 6 (device");
	assert_contains(rootfs, "kernel/drivers/char/virtio_console.ko");
}

static void test_bad_input(void)
{
	g_autoptr(kernel) kernel = open_kernel("distro");
	const struct process_result *result = MODLAB("inspect", scratch_file("a.ko", "int x;\n"));

	assert_status(result, 2);
	assert_contains(result->err->str, "it is not an ELF file");
	result = MODLAB("inspect", scratch_dir());
	assert_status(result, 2);
	assert_contains(result->err->str, "neither vmlinux nor modules.builtin");
	result = MODLAB("inspect", kernel->vmlinux);
	assert_status(result, 2);
	assert_contains(result->err->str, "has no symbols");
}

static void append_field(GString *text, const char *key, json_t *object, const char *member)
{
	g_string_append_printf(text, "%s=%s\n", key,
			       json_string_value(json_object_get(object, member)));
}

static char *our_view(const char *path)
{
	g_autoptr(ko_file) ko = ko_open(path, NULL);
	g_autoptr(json_t) module = inspect_module(ko, NULL);
	json_t *signature = json_object_get(module, "signature"), *tag;
	GString *text = g_string_new(NULL);
	size_t i;

	json_array_foreach(json_object_get(module, "modinfo"), i, tag)
		append_field(text, json_string_value(json_object_get(tag, "key")), tag, "value");
	append_field(text, "sig_id", signature, "format");
	append_field(text, "signer", signature, "signer");
	append_field(text, "sig_key", signature, "key");
	append_field(text, "sig_hashalgo", signature, "hash");
	return g_string_free(text, FALSE);
}

/* modinfo prints this very list. */
static char *kmod_view(struct kmod_ctx *context, const char *path)
{
	g_autoptr(GString) text = g_string_new(NULL);
	struct kmod_list *list = NULL, *item;
	struct kmod_module *module;

	g_assert_cmpint(kmod_module_new_from_path(context, path, &module), ==, 0);
	g_assert_cmpint(kmod_module_get_info(module, &list), >, 0);
	kmod_list_foreach(item, list)
		if (!g_str_equal(kmod_module_info_get_key(item), "signature"))
			g_string_append_printf(text, "%s=%s\n", kmod_module_info_get_key(item),
					       kmod_module_info_get_value(item));
	kmod_module_info_free_list(list);
	kmod_module_unref(module);
	return g_utf8_make_valid(text->str, -1);
}

static void test_agrees_with_kmod(const void *spec)
{
	g_autoptr(kernel) kernel = open_kernel(spec);
	g_autoptr(GPtrArray) paths = fs_list_tree(kernel->modules_dir, NULL);
	struct kmod_ctx *context = kmod_new(kernel->modules_dir, ARGV(NULL));
	unsigned int compared = 0;

	for (unsigned int i = 0; i < paths->len; i += g_test_slow() ? 1 : 37) {
		g_autofree char *path =
			g_build_filename(kernel->modules_dir, paths->pdata[i], NULL);
		g_autofree char *ours = NULL, *theirs = NULL;

		if (!ko_is_module_path(path))
			continue;
		ours = our_view(path);
		theirs = kmod_view(context, path);
		g_assert_cmpstr(ours, ==, theirs);
		compared++;
	}
	g_test_message("%u modules agree", compared);
	g_assert_cmpuint(compared, >, 50);
	kmod_unref(context);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/inspect/small-module-fits-a-screen", test_small_module_fits_a_screen);
	g_test_add_func("/inspect/parts", test_parts);
	g_test_add_func("/inspect/built-kernel", test_built_kernel);
	g_test_add_func("/inspect/bad-input", test_bad_input);
	g_test_add_data_func("/inspect/agrees-with-kmod/distro", "distro", test_agrees_with_kmod);
	g_test_add_data_func("/inspect/agrees-with-kmod/distro-6.1", "distro:6.1",
			     test_agrees_with_kmod);
	return g_test_run();
}
