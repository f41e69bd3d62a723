// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/report/json.h"
#include "scripts/tools/expand/layout.h"
#include "scripts/tools/expand/token.h"
#include "selftests/host/lib/kbuild.h"

static const struct test_kernel kernels[] = {
	{ .label = "distro", .spec = "distro" },
	{ .label = "distro-latest", .spec = "distro:latest", .full = true },
	{ .label = "distro-6.1", .spec = "distro:6.1", .slow = true },
	{ .label = "lab", .spec = "lab", .slow = true },
	{},
};

/*
 * The symbols that each macro must produce, as globs. A "|" separates what different kernels give.
 */
static const struct {
	const char *macro, *as_module, *built_in;
} samples[] = {
	{ "module_init", "*\ninit_module\n*alias of hello_init*", "*4 bytes in .initcall6.init*" },
	{ "module_exit", "*cleanup_module\n*.exit.text*",
	  "*.exitcall.exit: points to hello_exit*|*(none)*" },
	{ "fs_initcall", "*\ninit_module\n*", "*.initcall5.init: offset to hello_init*" },
	{ "late_initcall_sync", "*\ninit_module\n*", "*.initcall7s.init*" },
	{ "pure_initcall", "*(it does not compile)*", "*.initcall0.init*" },
	{ "MODULE_LICENSE", "*\"license=GPL\"*", "*\"hello.file=hello\"*" },
	{ "MODULE_VERSION", "*\"version=1.0\"*", "*in __modver*" },
	{ "MODULE_IMPORT_NS", "*\"import_ns=HELLO\"*", "*\"hello.import_ns=HELLO\"*" },
	{ "MODULE_ALIAS_FS", "*\"alias=fs-hellofs\"*", "*\"hello.alias=fs-hellofs\"*" },
	{ "MODULE_DEVICE_TABLE", "*_device_table*alias of hello_ids*",
	  "*(none)*|*_device_table*alias of hello_ids*" },
	{ "module_param", "*in __param: *param_ops_int*", "*\"hello.count\"*" },
	{ "module_param(debug, bool, 0)", "*\"parmtype=debug:bool\"*", "*\"hello.debug\"*" },
	{ "EXPORT_SYMBOL_NS_GPL", "*sym*_hello_add\n*", "*sym*_hello_add\n*" },
	{ "module_pci_driver", "*alias of hello_driver_init*", "*offset to hello_driver_init*" },
	{ "pr_info(\"hi\")", "*_printk\n*needed from elsewhere*", "*_printk\n*" },
};

static void assert_glob(const char *text, const char *glob)
{
	if (!g_pattern_match_simple(glob, text))
		g_error("no match for %s in:\n%s", glob, text);
}

static void assert_any_glob(const char *text, const char *globs)
{
	g_auto(GStrv) choices = g_strsplit(globs, "|", -1);
	char **choice = choices;

	while (choice[1] && !g_pattern_match_simple(*choice, text))
		choice++;
	assert_glob(text, *choice);
}

static void test_samples(const struct kernel *target, const void *unused)
{
	for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
		const struct process_result *result;
		g_auto(GStrv) forms = NULL;

		g_setenv("COLUMNS", "98", TRUE);
		result = MODLAB("expand", samples[i].macro, "--show", "symbols", "--kernel",
				target->name);
		g_unsetenv("COLUMNS");
		assert_status(result, STATUS_OK);
		forms = g_strsplit(result->out->str, "As obj-y", 2);
		assert_glob(forms[0], samples[i].as_module);
		assert_any_glob(forms[1], samples[i].built_in);
	}
}

static json_t *expand_json(const char *what, const char *kernel_spec)
{
	const struct process_result *result =
		MODLAB("expand", what, "--format", "json", "--kernel", kernel_spec);

	assert_status(result, STATUS_OK);
	return json_loads(result->out->str, 0, NULL);
}

static json_t *member(json_t *expansion, int form, const char *name)
{
	return json_object_get(json_array_get(json_object_get(expansion, "forms"), form), name);
}

static const char *text_of(json_t *object, const char *name)
{
	return json_string_value(json_object_get(object, name));
}

static void test_side_by_side(void)
{
	assert_glob(
		MODLAB("expand", "module_init")->out->str,
		"*\ninclude/linux/module.h:* if MODULE * | include/linux/module.h:* if !MODULE\n*");
}

static void test_own_module(const struct kernel *target, const void *unused)
{
	g_autofree char *spanning = g_strconcat(scratch_path("my module/src/a.c"), ":5", NULL);
	g_autofree char *skipped = g_strconcat(scratch_path("my module/src/a.c"), ":8", NULL);
	g_autoptr(GPtrArray) files = NULL;
	g_autoptr(json_t) first = NULL;
	g_autoptr(json_t) second = NULL;

	scratch_file("my module/Kbuild", "obj-m += whole.o\nwhole-y := src/a.o\n"
					 "ccflags-y := -I$(src)/inc -DWHO='\"me\"'\n");
	scratch_file("my module/inc/tag.h", "#define TAG(a, b) MODULE_INFO(a, b WHO)\n");
	scratch_file("my module/src/a.c", "\xef\xbb\xbf#include <linux/module.h>\r\n"
					  "#include <tag.h>\r\n/* ( */\r\n\r\n"
					  "TAG(by, // )\r\n    \")\");\r\n"
					  "#ifdef MODULE\r\nMODULE_LICENSE(\"GPL\");\r\n#endif");
	first = expand_json(spanning, target->name);
	assert_contains(text_of(json_array_get(member(first, 0, "layers"), 0), "file"),
			"my module/inc/tag.h");
	g_assert_cmpstr(text_of(json_array_get(member(first, 1, "symbols"), 0), "content"), ==,
			"\"whole.by=)me\"");
	second = expand_json(skipped, target->name);
	g_assert_cmpuint(json_array_size(member(second, 0, "symbols")), ==, 1);
	g_assert_true(json_is_null(member(second, 1, "code")));
	files = fs_list_tree(scratch_path("my module"), NULL);
	g_assert_cmpuint(files->len, ==, 3);
}

static void test_comment_that_goes_on(void)
{
	g_autofree char *what = g_strconcat(scratch_path("a.c"), ":2", NULL);
	g_autoptr(json_t) expansion = NULL;

	scratch_file("a.c", "#include <linux/module.h>\nMODULE_AUTHOR(\"me\"); /* and\nyou */\n"
			    "MODULE_LICENSE(\"GPL\");\n");
	expansion = expand_json(what, "distro");
	assert_lacks(json_string_value(member(expansion, 0, "code")), "license");
}

static void test_layout(void)
{
	g_autofree char *text = expand_layout_code(
		"int a[] = { 1, f(2, 3) };; asm(\".a \\\"x;\" \"y\\\"\\t\\n\" \".b\"); s = \"\\0\" \"1\";",
		80);

	g_assert_cmpstr(text, ==,
			"int a[] = {\n    1,\n    f(2, 3)\n};\n"
			"asm(\".a \\\"x;y\\\"\\n\"\n    \".b\");\ns = \"\\0\" \"1\";\n");
}

static char *significant_tokens(const char *code)
{
	GString *tokens = g_string_new(NULL);
	struct token token;

	while (expand_token_next(&code, &token))
		if (!expand_token_is(&token, ";"))
			g_string_append_printf(tokens, "%.*s ", (int)token.length, token.start);
	return g_string_free(tokens, FALSE);
}

/* However unbalanced the code and narrow the page, no token is lost, cut or joined to another. */
static void test_layout_keeps_tokens(void)
{
	static const char *const parts[] = {
		"word ",   "1 ", "(", ")", "{", "}", ",", ";", " ", "'\"'", "=\"a ; \\\" b\"=",
		"/* ) */", "-",
	};
	g_autoptr(GRand) random = g_rand_new_with_seed(3);

	for (int round = 0; round < 2000; round++) {
		g_autoptr(GString) code = g_string_new(NULL);
		g_autofree char *laid_out = NULL;
		g_autofree char *before = NULL;
		g_autofree char *after = NULL;

		for (int i = g_rand_int_range(random, 0, 60); i; i--)
			g_string_append(code,
					parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))]);
		laid_out = expand_layout_code(code->str, g_rand_int_range(random, 1, 50));
		before = significant_tokens(code->str);
		after = significant_tokens(laid_out);
		g_assert_cmpstr(after, ==, before);
	}
}

static void test_cfi_and_lto(void)
{
	const struct process_result *result;

	if (skip_slow())
		return;
	result = MODLAB("expand", "module_init", "--profile", "cfi", "--as", "obj-y", "--show",
			"layers,symbols");
	assert_status(result, STATUS_OK);
	assert_lacks(result->out->str, "CONFIG_CFI_CLANG, CONFIG_CFI");
	assert_glob(result->out->str,
		    "*CONFIG_LTO_CLANG, CONFIG_CFI*if !MODULE, CONFIG_LTO_CLANG\n*");
	assert_glob(result->out->str, "*.initcall6.init..kmod_hello__*offset to __initstub__*");
	assert_contains(result->out->str, "kCFI");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_unsetenv("COLUMNS");
	g_test_add_func("/expand/layout", test_layout);
	g_test_add_func("/expand/layout-keeps-tokens", test_layout_keeps_tokens);
	g_test_add_func("/expand/side-by-side", test_side_by_side);
	g_test_add_func("/expand/comment-that-goes-on", test_comment_that_goes_on);
	kernel_test_add("/expand", kernels, "own-module", test_own_module, NULL);
	kernel_test_add("/expand", kernels, "samples", test_samples, NULL);
	g_test_add_func("/expand/cfi-and-lto", test_cfi_and_lto);
	return g_test_run();
}
