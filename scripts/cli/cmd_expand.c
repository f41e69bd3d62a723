// SPDX-License-Identifier: GPL-2.0
#include "scripts/cli/command.h"
#include "scripts/cli/view/expansion.h"
#include "scripts/lib/report/json.h"
#include "scripts/lib/report/width.h"
#include "scripts/tools/expand/expand.h"

/* Output to a file or a pipe has this width, which is enough for two columns. */
#define USUAL_WIDTH 140

static char *form_name;
static char *part_names;

static const GOptionEntry expand_options[] = {
	{ "as", 0, 0, G_OPTION_ARG_FILENAME, &form_name, "Expand in one form only", "obj-m|obj-y" },
	{ "show", 0, 0, G_OPTION_ARG_FILENAME, &part_names,
	  "Print only some of layers, code and symbols", "PART,..." },
	{},
};

static unsigned int choose_forms(GError **error)
{
	unsigned int forms = 0;

	for (int form = 0; form < FORM_COUNT; form++)
		if (!form_name || g_str_equal(form_name, expand_form_names[form]))
			forms |= 1U << form;
	if (!forms)
		fail(error, STATUS_USAGE, "--as takes obj-m or obj-y, not '%s'", form_name);
	return forms;
}

static char **choose_parts(GError **error)
{
	g_auto(GStrv) parts = g_strsplit(part_names ?: "", ",", -1);

	for (char **part = parts; *part; part++) {
		if (!g_strv_contains(cli_expansion_parts, *part)) {
			fail(error, STATUS_USAGE, "--show takes layers, code and symbols, not '%s'",
			     *part);
			return NULL;
		}
	}
	return g_steal_pointer(&parts);
}

static int run_expand(const struct options *options, char **args, GError **error)
{
	unsigned int forms = choose_forms(error);
	g_auto(GStrv) parts = forms ? choose_parts(error) : NULL;
	g_autoptr(json_t) expansion = NULL;
	g_autoptr(kernel) kernel = NULL;

	if (!parts)
		return STATUS_USAGE;
	if (g_strv_length(args) != 1) {
		fail(error, STATUS_USAGE,
		     "expand takes one macro, or one FILE.c:LINE\nTry `modlab expand module_init`.");
		return STATUS_USAGE;
	}
	kernel = kernel_open(&options->kernel, error);
	expansion = kernel ? expand_macro(kernel, args[0], forms, error) : NULL;
	if (!expansion)
		return STATUS_UNTESTABLE;

	if (cli_output_format() == FORMAT_JSON)
		json_print(stdout, json_incref(expansion));
	else
		cli_expansion_print(stdout, expansion, ARGV_OF(parts),
				    terminal_width(stdout, USUAL_WIDTH));
	return expand_any_form_compiles(json_object_get(expansion, "forms")) ? STATUS_OK :
									       STATUS_FAILED;
}

static const struct command expand_command = {
	.name = "expand",
	.order = 50,
	.arguments = "MACRO | 'MACRO(ARGUMENTS)' | FILE.c:LINE",
	.summary = "Expand a macro as obj-m and as obj-y, and show the symbols that it makes",
	.examples = "  modlab expand module_init\n"
		    "  modlab expand 'module_param(debug, bool, 0644)' --as obj-m --show symbols\n"
		    "  modlab expand hello.c:30 --kernel distro:6.1\n",
	.shared = OPTIONS_KERNEL,
	.formats = FORMAT_TEXT | FORMAT_JSON,
	.options = expand_options,
	.run = run_expand,
};
COMMAND(expand_command);
