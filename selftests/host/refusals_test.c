// SPDX-License-Identifier: GPL-2.0
/* Tests of the mistakes that the compiler and modpost catch before a module reaches the loader. */
#include "scripts/lib/ko/ko.h"
#include "selftests/host/lib/kbuild.h"

#define GPL "MODULE_LICENSE(\"GPL\");\n"
#define CALLS(function)                                                                \
	"int " function "(void);\nstatic int start(void) { return " function "(); }\n" \
	"module_init(start);\n"
#define DEFINES(attribute, function) \
	"int " function "(void);\nint " attribute " " function "(void) { return 0; }\n"
#define NAME_OF_56 "name_of_fifty_six_bytes_which_is_one_more_than_will_fit_"

/* These are the exports of a module that was built elsewhere. WITH_PROVIDER makes them known. */
static const char provider_symvers[] =
	"0x00000001\tprovided\tprovider\tEXPORT_SYMBOL\t\n"
	"0x00000002\tprovided_gpl\tprovider\tEXPORT_SYMBOL_GPL\t\n"
	"0x00000003\tprovided_ns\tprovider\tEXPORT_SYMBOL_GPL\tPRIVATE\n"
	"0x00000004\t" NAME_OF_56 "\tprovider\tEXPORT_SYMBOL\t\n";
#define WITH_PROVIDER "KBUILD_EXTRA_SYMBOLS=$(M)/provider.symvers"

/* Newer kernels put the module's name first in modpost's messages, and quote a symbol's name. */
#define MODPOST "modpost: (m.ko: )?"
#define UNDEFINED MODPOST "(\"provided\" \\[.*m.ko\\]|symbol 'provided') undefined!"
#define NOT_IMPORTED ".*provided_ns'? from namespace '?PRIVATE'?, but does not import it"

struct refusal {
	const char *name;
	const char *source; /* follows #include <linux/module.h> */
	const char *module; /* "m" unless given */
	const char *make_args[3];
	const char *config; /* an option without which the row does not apply */
	const char *message; /* a regular expression; NULL if the build must be silent */
	bool builds;
	const char *depends;
	bool slow;
};

static const struct refusal refusals[] = {
	{
		.name = "no-licence",
		.source = "",
		.message = "ERROR: " MODPOST "missing MODULE_LICENSE\\(\\)",
	},
	{
		.name = "undefined-import",
		.source = GPL CALLS("provided"),
		.message = "ERROR: " UNDEFINED,
	},
	{
		.name = "undefined-import-tolerated",
		.source = GPL CALLS("provided"),
		.make_args = { "KBUILD_MODPOST_WARN=1" },
		.message = "WARNING: " UNDEFINED,
		.builds = true,
		.slow = true,
	},
	{
		.name = "weak-import",
		.source = GPL "int provided(void) __weak;\n" CALLS("provided"),
		.builds = true,
		.slow = true,
	},
	{
		.name = "provider-built-elsewhere",
		.source = GPL CALLS("provided"),
		.make_args = { WITH_PROVIDER },
		.builds = true,
		.depends = "provider",
	},
	{
		.name = "gpl-only-import",
		.source = "MODULE_LICENSE(\"Proprietary\");\n" CALLS("provided_gpl"),
		.make_args = { WITH_PROVIDER, "KBUILD_MODPOST_WARN=1" },
		.message =
			"ERROR: .*GPL-incompatible module (m.ko )?uses GPL-only symbol 'provided_gpl'",
	},
	{
		.name = "namespace-not-imported",
		.source = GPL CALLS("provided_ns"),
		.make_args = { WITH_PROVIDER },
		.message = "ERROR: " NOT_IMPORTED,
	},
	{
		.name = "namespace-tolerated-for-nsdeps",
		.source = GPL CALLS("provided_ns"),
		.make_args = { WITH_PROVIDER, "KBUILD_NSDEPS=1" },
		.message = "WARNING: " NOT_IMPORTED,
		.builds = true,
		.slow = true,
	},
	{
		.name = "export-clashes-with-the-kernel",
		.source = GPL DEFINES("", "misc_register") "EXPORT_SYMBOL(misc_register);\n",
		.message = "ERROR: .*'misc_register' exported twice",
	},
	{
		/* Only the loader can detect this clash. */
		.name = "export-clashes-with-another-module",
		.source = GPL DEFINES("", "modlab_demo_add") "EXPORT_SYMBOL(modlab_demo_add);\n",
		.builds = true,
		.slow = true,
	},
	{
		.name = "static-export",
		.source = GPL "static int hidden(void) { return 0; }\nEXPORT_SYMBOL(hidden);\n",
		.message = "local symbol '?hidden'? was exported",
	},
	{
		.name = "init-code-exported",
		.source = GPL DEFINES("__init", "early") "EXPORT_SYMBOL(early);\n",
		.message = "WARNING: .*EXPORT_SYMBOL used for init(/exit)? symbol",
		.builds = true,
		.slow = true,
	},
	{
		.name = "init-code-called-later",
		.source = GPL "static noinline int __init early(void) { return printk(\"x\"); }\n"
			      "int later(void);\nint later(void) { return early(); }\n",
		.config = "SECTION_MISMATCH_WARN_ONLY",
		.message = "WARNING: .*section mismatch in reference: later.* -> early",
		.builds = true,
		.slow = true,
	},
	{
		.name = "long-module-name",
		.source = GPL,
		.module = NAME_OF_56,
		.message = "ERROR: .*module name is too long",
	},
	{
		.name = "long-import-name",
		.source = GPL CALLS(NAME_OF_56),
		.make_args = { WITH_PROVIDER },
		.config = "MODVERSIONS",
		.message = "ERROR: .*too long symbol [\"']" NAME_OF_56,
	},
	{
		.name = "unterminated-device-table",
		.source = GPL "#include <linux/mod_devicetable.h>\n"
			      "static const struct pci_device_id ids[] = { { .vendor = 1 } };\n"
			      "MODULE_DEVICE_TABLE(pci, ids);\n",
		.message = "(struct pci_device_id|ids\\[\\]) is not terminated with a NULL entry",
	},
	{
		.name = "device-table-of-another-bus",
		.source = GPL "#include <linux/mod_devicetable.h>\n"
			      "static const struct virtio_device_id ids[] = { { 1, 1 }, {} };\n"
			      "MODULE_DEVICE_TABLE(pci, ids);\n",
		.message = "sizeof\\(struct pci_device_id\\)=\\d+ is not a modulo of the size|"
			   "type mismatch between ids\\[\\] and MODULE_DEVICE_TABLE\\(pci",
	},
	{
		.name = "parameter-of-another-type",
		.source = GPL "static long value;\nmodule_param(value, int, 0);\n",
		.message = "error: .*incompatible (pointer|return) type(?s:.*)param_check_int",
	},
	{
		.name = "world-writable-parameter",
		.source = GPL "static int value;\nmodule_param(value, int, 0666);\n",
		.message =
			"error: .*(negative|static assertion failed)(?s:.*)VERIFY_OCTAL_PERMISSIONS",
	},
	{
		/* __inittest() exists only to return the function as an initcall_t. */
		.name = "init-of-another-type",
		.source = GPL "static void start(void) {}\nmodule_init(start);\n",
		.message = "error: .*incompatible (?s:.*)return initfn;",
	},
	{
		.name = "exit-of-another-type",
		.source = GPL "static int stop(void) { return 0; }\nmodule_exit(stop);\n",
		.message = "error: .*incompatible (?s:.*)return exitfn;",
	},
	{
		.name = "two-init-functions",
		.source = GPL CALLS("provided") "fs_initcall(start);\n",
		.message = "error: redefinition of '__inittest'",
	},
	{
		.name = "pure-initcall",
		.source = GPL "static int start(void) { return 0; }\npure_initcall(start);\n",
		.message = "error: .*(declaration of 'pure_initcall'|type specifier missing)",
	},
	{
		.name = "arch-initcall-sync",
		.source = GPL "static int start(void) { return 0; }\narch_initcall_sync(start);\n",
		.message = "error: .*(declaration of 'arch_initcall_sync'|type specifier missing)",
	},
};

static void write_module(const char *name, const char *source)
{
	g_autofree char *kbuild = g_strdup_printf("obj-m += %s.o\n", name);
	g_autofree char *file = g_strconcat(name, ".c", NULL);
	g_autofree char *text = g_strconcat("#include <linux/module.h>\n", source, NULL);

	scratch_file("Kbuild", kbuild);
	scratch_file(file, text);
}

static void assert_matches(const char *text, const char *pattern)
{
	if (!g_regex_match_simple(pattern, text, 0, 0))
		g_error("no match for /%s/ in:\n%s", pattern, text);
}

static void test_refusal(const struct kernel *kernel, const void *data)
{
	const struct refusal *row = data;
	g_autofree char *source = g_strconcat("MODULE_DESCRIPTION(\"m\");\n", row->source, NULL);
	g_autoptr(ko_file) ko = NULL;
	const struct process_result *make;

	if (row->slow && skip_slow())
		return;
	if (row->config && !kernel_option(kernel, row->config)) {
		g_test_skip_printf("needs CONFIG_%s", row->config);
		return;
	}
	write_module(row->module ?: "m", source);
	scratch_file("provider.symvers", provider_symvers);
	make = plain_make(kernel, scratch_dir(), row->make_args);
	assert_status(make, row->builds ? 0 : 2);
	assert_matches(make->out->str, row->message ?: "^$");
	if (!row->depends)
		return;
	ko = ko_open(scratch_path("m.ko"), NULL);
	g_assert_nonnull(ko);
	g_assert_cmpstr(ko_modinfo(ko, "depends"), ==, row->depends);
}

/*
 * Whether this kernel's modpost checks the tag. Debian's is a wrapper, so its folder is searched.
 */
static bool checks_description(const struct kernel *kernel)
{
	g_autofree char *dir = g_build_filename(kernel->build_dir, "scripts/mod", NULL);
	const struct process grep = { .argv = ARGV("grep", "-qR", "missing MODULE_DESCRIPTION",
						   dir) };

	return process_check(&grep, NULL, NULL);
}

static void test_no_description(const struct kernel *kernel, const void *unused)
{
	const struct process_result *make;

	if (skip_slow())
		return;
	write_module("m", GPL);
	make = plain_make(kernel, scratch_dir(), ARGV("W=1"));
	assert_status(make, 0);
	assert_matches(make->out->str,
		       checks_description(kernel) ? "WARNING: .*missing MODULE_DESCRIPTION" : "^$");
}

/* selftests/builtin shows the same file at work inside the kernel. */
static void test_builtin_only_fixture(const struct kernel *kernel, const void *unused)
{
	const struct process_result *make;

	copy_from_checkout(ARGV("modules/builtin", "modules/demo", "modules/include"));
	scratch_file("Kbuild", "obj-m += demo/demo_provider.o builtin/builtin_unchecked.o\n");
	make = plain_make(kernel, scratch_dir(), ARGV("modules"));
	assert_status(make, 2);
	assert_contains(make->out->str, "uses GPL-only symbol 'modlab_demo_multiply'");
	assert_matches(make->out->str, "from namespace '?MODLAB_DEMO'?, but does not import it");
}

static const struct test_kernel kernels[] = {
	{ .label = "distro", .spec = "distro", .full = true },
	{ .label = "distro-latest", .spec = "distro:latest", .slow = true },
	{ .label = "distro-6.1", .spec = "distro:6.1", .slow = true },
	{},
};

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	for (const struct refusal *row = refusals; row < refusals + G_N_ELEMENTS(refusals); row++)
		kernel_test_add("/refusals", kernels, row->name, test_refusal, row);
	kernel_test_add("/refusals", kernels, "builtin-only-fixture", test_builtin_only_fixture,
			NULL);
	kernel_test_add("/refusals", kernels, "no-description", test_no_description, NULL);
	return g_test_run();
}
