// SPDX-License-Identifier: GPL-2.0
/* Tests that the modules build without modlab, and with other kernels and compilers. */
#include "scripts/lib/base/text.h"
#include "scripts/lib/ko/ko.h"
#include "selftests/host/lib/kbuild.h"

static void copy_modules(void)
{
	copy_from_checkout(ARGV("Kbuild", "Makefile", "modules"));
}

static void assert_silent(const struct process_result *make)
{
	assert_status(make, 0);
	g_assert_cmpstr(make->out->str, ==, "");
}

/* Returns what @pattern captures in each path below @dir, one on each line. */
static char *list_stems(const char *dir, const char *pattern)
{
	g_autoptr(GPtrArray) paths = fs_list_tree(dir, NULL);
	GString *stems = g_string_new(NULL);

	g_assert_nonnull(paths);
	for (guint i = 0; i < paths->len; i++) {
		g_autofree char *stem = text_capture(pattern, paths->pdata[i]);

		if (stem)
			g_string_append_printf(stems, "%s\n", stem);
	}
	return g_string_free(stems, FALSE);
}

static void test_plain_make(const struct kernel *kernel, const void *unused)
{
	g_autofree char *demo = fs_data_path("modules/demo");
	g_autofree char *sources = list_stems(demo, "^(\\w+)\\.c$");
	g_autofree char *installed = NULL;

	copy_modules();
	assert_silent(plain_make(kernel, scratch_dir(), ARGV("W=1")));
	assert_status(plain_make(kernel, scratch_dir(),
				 ARGV("modules_install", "INSTALL_MOD_PATH=$(M)/root",
				      "CONFIG_MODULE_SIG_ALL=", "DEPMOD=true")),
		      0);

	/* Every demo module is installed, and no module that could harm the machine. */
	installed = list_stems(scratch_path("root"), "([^/]+)\\.ko");
	assert_contains(installed, "hello\n");
	g_assert_cmpstr(installed, ==, sources);
}

/* Imitates a distribution's kernel, which has an old version number and a newer interface. */
#define BACKPORTED(version)                                       \
	"#include <linux/version.h>\n#undef LINUX_VERSION_CODE\n" \
	"#define LINUX_VERSION_CODE KERNEL_VERSION(" version ")\n"

#define CLASS_MODULE(creation)                                                   \
	"#include \"modules/include/compat.h\"\n"                                \
	"static int start(void) { return PTR_ERR_OR_ZERO(\n" creation "\n); }\n" \
	"module_init(start);\nMODULE_DESCRIPTION(\"m\");\nMODULE_LICENSE(\"GPL\");\n"

#define BY_PROBE CLASS_MODULE("compat_class_create(\"c\")")
#define BY_VERSION                                                        \
	CLASS_MODULE("#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 4, 0)\n" \
		     "class_create(THIS_MODULE, \"c\")\n#else\nclass_create(\"c\")\n#endif")

static const struct process_result *compile(const struct kernel *kernel, const char *source)
{
	scratch_file("Kbuild", "obj-m += m.o\n");
	scratch_file("m.c", source);
	return plain_make(kernel, scratch_dir(), ARGV("m.o"));
}

static void test_class_create(const struct kernel *kernel, const void *unused)
{
	copy_modules();
	assert_silent(compile(kernel, BACKPORTED("5, 14, 0") BY_PROBE));
}

static void test_version_test_fails(const struct kernel *kernel, const void *unused)
{
	const struct process_result *make;

	copy_modules();
	make = compile(kernel, BACKPORTED("5, 14, 0") BY_VERSION);
	assert_status(make, 2);
	assert_contains(make->out->str, "too many arguments to function");
}

/* A distribution may backport the macros that take a string, so this test swaps them in. */
static void test_namespace_strings(const struct kernel *kernel, const void *unused)
{
	g_autoptr(ko_file) provider = NULL;
	g_autoptr(ko_file) consumer = NULL;
	const struct ko_export *export;
	unsigned int namespaced = 0;

	copy_modules();
	scratch_file("strings.h",
		     "#include <linux/module.h>\n#undef pr_fmt\n"
		     "#undef MODULE_IMPORT_NS\n#undef EXPORT_SYMBOL_NS_GPL\n"
		     "#define MODULE_IMPORT_NS(ns) MODULE_INFO(import_ns, ns)\n"
		     "#define EXPORT_SYMBOL_NS_GPL(sym, ns) __EXPORT_SYMBOL(sym, \"GPL\", ns)\n");
	scratch_file("Kbuild",
		     "obj-m += modules/demo/demo_provider.o modules/demo/demo_consumer.o\n"
		     "ccflags-y += -include $(src)/strings.h\n");
	assert_silent(plain_make(kernel, scratch_dir(), ARGV("modules")));

	provider = ko_open(scratch_path("modules/demo/demo_provider.ko"), NULL);
	consumer = ko_open(scratch_path("modules/demo/demo_consumer.ko"), NULL);
	g_assert_cmpstr(ko_modinfo(consumer, "import_ns"), ==, "MODLAB_DEMO");
	ko_for_each(export, provider->exports)
		namespaced += g_str_equal(export->namespace, "MODLAB_DEMO");
	g_assert_cmpuint(namespaced, ==, 1);
}

/* A namespace with quotes in its name would compile too, but other modules could not import it. */
static void test_namespace_words(const struct kernel *kernel, const void *unused)
{
	g_autoptr(ko_file) ko = NULL;

	copy_modules();
	assert_silent(compile(kernel, "#include \"modules/demo/demo_consumer.c\"\n"));
	ko = ko_open(scratch_path("m.o"), NULL);
	g_assert_cmpstr(ko_modinfo(ko, "import_ns"), ==, "MODLAB_DEMO");
}

/* Since GCC 15, the default language is C23, where bool is a keyword. Clang imitates that here. */
static void test_c23_by_default(const struct kernel *kernel, const void *unused)
{
	copy_modules();
	assert_silent(plain_make(kernel, scratch_dir(), ARGV("CC=clang-22 -std=gnu23")));
}

/* Packaged headers name the folder where they would be installed. modlab's copy must be movable. */
static void test_moved_headers(const struct kernel *kernel, const void *unused)
{
	g_autofree char *usr = g_canonicalize_filename("../..", kernel->build_dir);
	g_autofree char *name = g_path_get_basename(kernel->build_dir);
	g_autofree char *build_dir = g_build_filename(scratch_dir(), "usr/src", name, NULL);
	g_autofree char *commands = NULL;
	struct kernel moved = *kernel;

	RUN_IN_SCRATCH("cp", "-a", usr, ".");
	moved.build_dir = build_dir;
	copy_modules();
	assert_silent(compile(&moved, "#include \"modules/demo/hello.c\"\n"));
	g_assert_true(g_file_get_contents(scratch_path(".m.o.cmd"), &commands, NULL, NULL));
	assert_contains(commands, scratch_path("usr/src"));
	assert_lacks(commands, usr);
}

static const struct test_kernel packaged[] = {
	{ .label = "distro-latest", .spec = "distro:latest", .slow = true },
	{ .label = "distro", .spec = "distro" },
	{ .label = "distro-6.1", .spec = "distro:6.1", .full = true },
	{},
};

static const struct test_kernel default_kernel[] = {
	{ .label = "distro", .spec = "distro", .full = true },
	{},
};

static const struct test_kernel all[] = {
	{ .label = "distro-latest", .spec = "distro:latest", .slow = true },
	{ .label = "distro", .spec = "distro", .slow = true },
	{ .label = "distro-6.1", .spec = "distro:6.1", .full = true },
	{ .label = "arm64", .spec = "distro", .arch = "arm64", .slow = true },
	{ .label = "cfi", .spec = "lab", .profile = "cfi", .slow = true },
	{},
};

static const struct test_kernel clang[] = {
	{ .label = "cfi", .spec = "lab", .profile = "cfi", .slow = true },
	{},
};

int main(int argc, char **argv)
{
	const char *area = "/portability";

	g_test_init(&argc, &argv, NULL);
	kernel_test_add(area, all, "plain-make", test_plain_make, NULL);
	kernel_test_add(area, packaged, "class-create", test_class_create, NULL);
	kernel_test_add(area, default_kernel, "version-test-fails", test_version_test_fails, NULL);
	kernel_test_add(area, packaged, "namespace-words", test_namespace_words, NULL);
	kernel_test_add(area, default_kernel, "namespace-strings", test_namespace_strings, NULL);
	kernel_test_add(area, default_kernel, "moved-headers", test_moved_headers, NULL);
	kernel_test_add(area, clang, "c23-by-default", test_c23_by_default, NULL);
	return g_test_run();
}
