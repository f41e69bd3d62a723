// SPDX-License-Identifier: GPL-2.0
#include "scripts/cli/command.h"
#include "scripts/cli/view/findings.h"

static char *params;
static char **devices;
static char *script_file;
static gboolean no_sandbox;

/* The guest's shell would treat a byte order mark, or the CR of a CRLF, as part of a word. */
static char *read_script(GError **error)
{
	g_autofree char *content = NULL;
	GString *script;
	gsize size;

	if (!g_file_get_contents(script_file, &content, &size, error)) {
		fail_as(error, STATUS_USAGE);
		return NULL;
	}
	if (strlen(content) != size) {
		fail(error, STATUS_USAGE,
		     "%s is not a script: it is a program, or text in UTF-16\nGive a shell script that is saved as UTF-8.",
		     script_file);
		return NULL;
	}
	script = g_string_new(content + (g_str_has_prefix(content, "\xef\xbb\xbf") ? 3 : 0));
	g_string_replace(script, "\r\n", "\n", 0);
	return g_string_free(script, FALSE);
}

static int check(const struct options *options, char **args, GError **error)
{
	g_autofree char *script = script_file ? read_script(error) : NULL;
	const struct check_request request = {
		.modules = ARGV_OF(args),
		.params = params,
		.devices = ARGV_OF(devices),
		.script_text = script,
		.no_sandbox = no_sandbox,
	};
	g_autoptr(GPtrArray) results = NULL;
	g_autoptr(kernel) kernel = NULL;

	if (script_file && !script)
		return STATUS_USAGE;
	if (!args[0])
		return fail(error, STATUS_USAGE,
			    "check needs a module\nFor example: modlab check hello.c");
	kernel = kernel_open(&options->kernel, error);
	results = kernel ? check_modules(kernel, options, &request, error) : NULL;
	return results ? cli_check_report(kernel, results) : STATUS_UNTESTABLE;
}

static const GOptionEntry check_options[] = {
	{ "params", 0, 0, G_OPTION_ARG_FILENAME, &params, "Load with these parameters",
	  "'NAME=VALUE...'" },
	{ "device", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &devices,
	  "Give the guest this QEMU device; may be repeated", "DEVICE" },
	{ "script", 0, 0, G_OPTION_ARG_FILENAME, &script_file,
	  "Run this shell script in the guest while the module is loaded", "FILE" },
	{ "no-sandbox", 0, 0, G_OPTION_ARG_NONE, &no_sandbox,
	  "Trust the Makefiles, and run them unconfined", NULL },
	{},
};

static const struct command check_record = {
	.name = "check",
	.order = 80,
	.arguments = "MODULE...",
	.summary = "Put modules through their life cycle, and report their bugs",
	.examples = "  modlab check hello.c\n"
		    "  modlab check --device edu --params debug=1 my-driver/\n"
		    "  modlab check --script test.sh --format html submissions/*/ > class.html\n"
		    "  modlab check --profile debug /usr/src/vendor-1.0\n",
	.shared = OPTIONS_KERNEL | OPTIONS_GUEST | OPTIONS_MODULES | OPTIONS_USERSPACE,
	.formats = FORMAT_TEXT | FORMAT_JSON | FORMAT_JUNIT | FORMAT_HTML,
	.options = check_options,
	.run = check,
};
COMMAND(check_record);
