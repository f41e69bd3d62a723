// SPDX-License-Identifier: GPL-2.0
/*
 * Tests of what the same macros put into a .ko file and into vmlinux. selftests/builtin tests how
 * the running kernel behaves as a result.
 */
#include "scripts/lib/ko/elf.h"
#include "scripts/lib/modbuild/module.h"
#include "selftests/host/lib/kbuild.h"

static struct ko *open_elf(const char *path)
{
	g_autoptr(GError) error = NULL;
	struct ko *elf = ko_open(path, &error);

	g_assert_no_error(error);
	g_assert_cmpstr(elf->damage, ==, NULL);
	return elf;
}

static struct ko *open_module(const struct kernel *kernel, const char *set, const char *name)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(built_modules) build = modbuild_lab_set(kernel, set, &error);
	g_autofree char *path = NULL;

	g_assert_no_error(error);
	path = g_strdup_printf("%s/%s.ko", build->entry->path, name);
	return open_elf(path);
}

static const struct ko_symbol *symbol_named(const struct ko *elf, const char *name)
{
	const struct ko_symbol *symbol = ko_symbol(elf, name);

	if (!symbol)
		g_error("%s has no symbol %s", elf->path, name);
	return symbol;
}

/* The only symbol whose name has @prefix and @suffix. */
static const struct ko_symbol *symbol_like(const struct ko *elf, const char *prefix,
					   const char *suffix)
{
	const struct ko_symbol *symbol, *found = NULL;

	ko_for_each(symbol, elf->symbols) {
		if (g_str_has_prefix(symbol->name, prefix) &&
		    g_str_has_suffix(symbol->name, suffix)) {
			g_assert_null(found);
			found = symbol;
		}
	}
	if (!found)
		g_error("%s has no symbol %s*%s", elf->path, prefix, suffix);
	return found;
}

static bool lies_between(const struct ko *elf, guint64 address, const char *start, const char *end)
{
	return symbol_named(elf, start)->value <= address &&
	       address < symbol_named(elf, end)->value;
}

/* This decodes the entry without the code of `modlab inspect`, so that each checks the other. */
static guint64 initcall_target(const struct kernel *kernel, const struct ko *vmlinux,
			       const struct ko_symbol *entry)
{
	const struct ko_section *section = ko_section_at(vmlinux, entry->section);
	const guint8 *bytes = section->data + (entry->value - section->header.sh_addr);

	if (kernel_option(kernel, "HAVE_ARCH_PREL32_RELOCATIONS"))
		return entry->value + (gint32)ko_integer(vmlinux, bytes, sizeof(gint32));
	return ko_integer(vmlinux, bytes, ko_pointer_size(vmlinux));
}

static void test_initcall_entry(const struct kernel *kernel, const void *unused)
{
	g_autoptr(ko_file) vmlinux = open_elf(kernel->vmlinux);
	const struct ko_symbol *entry = symbol_like(vmlinux, "__initcall__kmod_hello__", "");
	const struct ko_symbol *function;

	g_assert_true(g_regex_match_simple("__\\d+_\\d+_hello_init6$", entry->name, 0, 0));
	g_assert_true(
		lies_between(vmlinux, entry->value, "__initcall6_start", "__initcall7_start"));

	/* LTO may rename a static function, so there the entry leads to a global stub. */
	if (kernel_option(kernel, "LTO_CLANG"))
		function = symbol_like(vmlinux, "__initstub__kmod_hello__", "_hello_init6");
	else
		function = symbol_named(vmlinux, "hello_init");
	g_assert_cmphex(initcall_target(kernel, vmlinux, entry), ==, function->value);
	g_assert_true(lies_between(vmlinux, function->value, "_sinittext", "_einittext"));
}

/* The kernel calls the table's entries in order, so the table's layout decides the boot order. */
static void test_initcall_table(const struct kernel *kernel, const void *unused)
{
	static const char *const suffixes[] = {
		"_early_initcallearly",	   "_pure_initcall0",	      "_core_initcall1",
		"_core_initcall_sync1s",   "_postcore_initcall2",     "_postcore_initcall_sync2s",
		"_arch_initcall3",	   "_arch_initcall_sync3s",   "_subsys_initcall4",
		"_subsys_initcall_sync4s", "_builtin_fs_level_init5", "_fs_initcall5",
		"_fs_initcall_sync5s",	   "_rootfs_initcallrootfs",  "_hello_init6",
		"_demo_params_init6",	   "_demo_consumer_init6",    "_device_initcall6",
		"_device_initcall_sync6s", "_late_initcall7",	      "_late_initcall_sync7s",
	};
	g_autoptr(ko_file) vmlinux = open_elf(kernel->vmlinux);
	guint64 lowest = symbol_named(vmlinux, "__initcall_start")->value;

	for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
		const char *prefix = strstr(suffixes[i], "_initcall") ?
					     "__initcall__kmod_builtin_levels__" :
					     "__initcall__kmod_";
		const struct ko_symbol *entry = symbol_like(vmlinux, prefix, suffixes[i]);

		g_assert_cmphex(entry->value, >=, lowest);
		lowest = entry->value + 1;
	}
	g_assert_cmphex(lowest, <=, symbol_named(vmlinux, "__initcall_end")->value);
}

/* The one pointer to the exit function is discarded by the link, so nothing can call it. */
static void test_no_way_to_exit(const struct kernel *kernel, const void *unused)
{
	g_autoptr(ko_file) vmlinux = open_elf(kernel->vmlinux);
	const struct ko_symbol *function = ko_symbol(vmlinux, "hello_exit");

	symbol_like(vmlinux, "__initcall__kmod_hello__", "");
	g_assert_null(ko_symbol(vmlinux, "__exitcall_hello_exit"));
	g_assert_null(ko_section(vmlinux, ".exitcall.exit"));
	g_assert_null(ko_symbol(vmlinux, "cleanup_module"));

	/* Architectures that patch code at boot keep the body until init memory is freed. */
	if (function)
		g_assert_true(lies_between(vmlinux, function->value, "__init_begin", "__init_end"));
}

/* Reads a file of the kernel's modules folder, and puts newlines around each of its records. */
static char *read_records(const struct kernel *kernel, const char *name)
{
	g_autofree char *path = g_build_filename(kernel->modules_dir, name, NULL);
	g_autofree char *text = NULL;
	size_t size;

	g_assert_true(g_file_get_contents(path, &text, &size, NULL));
	for (size_t i = 0; i < size; i++)
		text[i] = text[i] ?: '\n';
	return g_strconcat("\n", text, NULL);
}

static void test_prefixed_tags(const struct kernel *kernel, const void *unused)
{
	g_autofree char *tags = read_records(kernel, "modules.builtin.modinfo");

	assert_contains(tags, "\ndemo_info.license=GPL\n");
	assert_contains(tags, "\ndemo_info.version=1.2.3\n");
	assert_contains(tags, "\ndemo_info.alias=demo-nickname\n");
	assert_contains(tags, "\ndemo_info.topic=module metadata\n");
	assert_contains(tags, "\ndemo_params.parmtype=whom:charp\n");
	assert_contains(tags, "\ndemo_firmware.firmware=modlab/greeting.txt\n");
	assert_contains(tags, "\ndemo_proprietary.license=Proprietary\n");
	assert_lacks(tags, "\nlicense=");
	assert_lacks(tags, "\ndemo_info.vermagic=");
}

/* MODULE_LICENSE() adds the file tag, and modules.builtin is made of those. */
static void test_file_tag(const struct kernel *kernel, const void *unused)
{
	g_autofree char *tags = read_records(kernel, "modules.builtin.modinfo");
	g_autofree char *list = read_records(kernel, "modules.builtin");
	const char *file = strstr(tags, "\nhello.file=");
	g_autofree char *line = NULL;

	g_assert_nonnull(file);
	file += strlen("\nhello.file=");
	line = g_strdup_printf("\nkernel/%.*s.ko\n", (int)strcspn(file, "\n"), file);
	assert_contains(line, "/demo/hello.ko\n");
	assert_contains(list, line);

	assert_contains(list, "/builtin_fs_level.ko\n");
	assert_lacks(list, "builtin_levels");
	assert_lacks(tags, "builtin_levels");
}

/* Up to Linux 6.17, MODULE_DEVICE_TABLE() is empty in built-in code. */
static void test_no_device_aliases(const struct kernel *kernel, const void *unused)
{
	g_autofree char *tags = read_records(kernel, "modules.builtin.modinfo");

	assert_contains(tags, "\ndemo_edu.license=");
	assert_lacks(tags, "\ndemo_edu.alias=");
	assert_lacks(tags, "\ndemo_platform.alias=");
}

static void assert_alias(const struct kernel *kernel, const struct ko *ko, const char *name,
			 const char *function)
{
	const struct ko_symbol *alias = symbol_named(ko, name);
	const struct ko_symbol *original;

	g_assert_cmpuint(alias->bind, ==, STB_GLOBAL);
	g_assert_cmpuint(alias->type, ==, STT_FUNC);

	/* Clang keeps only the global one of the two names. */
	if (kernel_option(kernel, "CC_IS_CLANG") && !ko_symbol(ko, function))
		return;
	original = symbol_named(ko, function);
	g_assert_cmpuint(original->bind, ==, STB_LOCAL);
	g_assert_cmpuint(alias->section, ==, original->section);
	g_assert_cmphex(alias->value, ==, original->value);
}

static const char *section_of(const struct ko *ko, const char *symbol)
{
	return ko_section_at(ko, symbol_named(ko, symbol)->section)->name;
}

static void test_aliases(const struct kernel *kernel, const void *unused)
{
	g_autoptr(ko_file) ko = open_module(kernel, "demo", "hello");

	assert_alias(kernel, ko, "init_module", "hello_init");
	assert_alias(kernel, ko, "cleanup_module", "hello_exit");
	g_assert_cmpstr(section_of(ko, "init_module"), ==, ".init.text");
	g_assert_cmpstr(section_of(ko, "cleanup_module"), ==, ".exit.text");
}

static void test_level_collapses(const struct kernel *kernel, const void *unused)
{
	g_autoptr(ko_file) ko = open_module(kernel, "builtin", "builtin_fs_level");
	const struct ko_section *section;

	assert_alias(kernel, ko, "init_module", "builtin_fs_level_init");
	ko_for_each(section, ko->sections)
		assert_lacks(section->name, "initcall");
}

/* Asserts which symbols the pointers in a demo module's struct module lead to, in order. */
static void assert_pointers(const struct kernel *kernel, const char *name, const char *expected)
{
	g_autoptr(ko_file) ko = open_module(kernel, "demo", name);
	const struct ko_section *section = ko_section(ko, KO_THIS_MODULE);
	g_autoptr(GArray) relocations = ko_relocations_of(ko, section);
	g_autoptr(GString) seen = g_string_new(NULL);
	const struct ko_relocation *pointer;

	g_assert_cmpstr(section_of(ko, "__this_module"), ==, KO_THIS_MODULE);
	ko_for_each(pointer, relocations) {
		struct ko_target target = ko_follow(ko, section, relocations, pointer->offset);

		g_string_append_printf(seen, "%s ", target.symbol->name);
	}
	g_assert_cmpstr(g_strchomp(seen->str), ==, expected);
}

static void test_this_module(const struct kernel *kernel, const void *unused)
{
	assert_pointers(kernel, "hello", "init_module cleanup_module");
	assert_pointers(kernel, "demo_permanent", "init_module");
	assert_pointers(kernel, "demo_info", "");
}

static void test_plain_tags(const struct kernel *kernel, const void *unused)
{
	g_autoptr(ko_file) ko = open_module(kernel, "demo", "demo_info");

	g_assert_cmpstr(ko_modinfo(ko, "license"), ==, "GPL");
	g_assert_cmpstr(ko_modinfo(ko, "alias"), ==, "demo-nickname");
	g_assert_cmpstr(ko_modinfo(ko, "topic"), ==, "module metadata");
	g_assert_true(g_str_has_prefix(ko_modinfo(ko, "vermagic"), kernel->release));
	g_assert_null(ko_modinfo(ko, "demo_info.license"));
	g_assert_null(ko_modinfo(ko, "file"));
}

static void test_device_aliases(const struct kernel *kernel, const void *unused)
{
	g_autoptr(ko_file) pci = open_module(kernel, "demo", "demo_edu");
	g_autoptr(ko_file) platform = open_module(kernel, "demo", "demo_platform");

	g_assert_cmpstr(ko_modinfo(pci, "alias"), ==, "pci:v00001234d000011E8sv*sd*bc*sc*i*");
	g_assert_cmpstr(ko_modinfo(platform, "alias"), ==, "platform:demo-widget");
}

static const struct test_kernel built_in[] = {
	{ .label = "lab", .spec = "lab", .builtin_lab = true },
	{ .label = "lab-6.1", .spec = "lab:6.1", .builtin_lab = true, .slow = true },
	{ .label = "cfi", .spec = "lab", .profile = "cfi", .builtin_lab = true, .slow = true },
	{ .label = "arm64", .spec = "lab", .arch = "arm64", .builtin_lab = true, .slow = true },
	{},
};

static const struct test_kernel loadable[] = {
	{ .label = "lab", .spec = "lab" },
	{ .label = "distro", .spec = "distro", .slow = true },
	{ .label = "distro-6.1", .spec = "distro:6.1", .slow = true },
	{ .label = "cfi", .spec = "lab", .profile = "cfi", .slow = true },
	{ .label = "arm64", .spec = "lab", .arch = "arm64", .slow = true },
	{},
};

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	kernel_test_add("/obj-y", built_in, "initcall-entry", test_initcall_entry, NULL);
	kernel_test_add("/obj-y", built_in, "initcall-table", test_initcall_table, NULL);
	kernel_test_add("/obj-y", built_in, "no-way-to-exit", test_no_way_to_exit, NULL);
	kernel_test_add("/obj-y", built_in, "prefixed-tags", test_prefixed_tags, NULL);
	kernel_test_add("/obj-y", built_in, "file-tag", test_file_tag, NULL);
	kernel_test_add("/obj-y", built_in, "no-device-aliases", test_no_device_aliases, NULL);
	kernel_test_add("/obj-m", loadable, "aliases", test_aliases, NULL);
	kernel_test_add("/obj-m", loadable, "level-collapses", test_level_collapses, NULL);
	kernel_test_add("/obj-m", loadable, "this-module", test_this_module, NULL);
	kernel_test_add("/obj-m", loadable, "plain-tags", test_plain_tags, NULL);
	kernel_test_add("/obj-m", loadable, "device-aliases", test_device_aliases, NULL);
	return g_test_run();
}
