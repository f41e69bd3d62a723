// SPDX-License-Identifier: GPL-2.0
#include "scripts/cli/command.h"
#include "scripts/cli/view/verdicts.h"
#include "scripts/lib/kernel/differences.h"
#include "scripts/lib/ko/ko.h"
#include "scripts/lib/report/terminal.h"
#include "scripts/tools/explain/inputs.h"
#include "scripts/tools/explain/verify.h"

static struct {
	char *params, *log;
	char **after, **firmware;
	gboolean no_deps, no_unpack, verify, all;
} own;

/* If the real kernel gave an answer, that answer decides the exit status. */
static enum status status_of(const struct verdict *verdict)
{
	const struct load_trial *trial = verdict->trial;

	if (trial && !trial->untried)
		return trial->errno_value || trial->lost || !explain_verdict_agrees(verdict) ?
			       STATUS_FAILED :
			       STATUS_OK;
	if (verdict->decisive)
		return STATUS_FAILED;
	return trial || (verdict->file && verdict->loads == LOADS_UNKNOWN) ? STATUS_UNTESTABLE :
									     STATUS_OK;
}

/* @kernel is NULL for a log. */
static void print_verdicts(const struct options *options, const GPtrArray *verdicts,
			   const struct kernel *kernel)
{
	g_autofree char *note = kernel ? kernel_newer_than_known_note(kernel) : NULL;
	const char *release = kernel ? kernel->release : NULL;

	if (cli_output_format() == FORMAT_JSON) {
		json_t *answer = cli_verdicts_json(verdicts, release);

		if (note)
			json_object_set_new(answer, "newer_than_known", json_text(note));
		json_print(stdout, answer);
		return;
	}
	if (verdicts->len)
		cli_verdicts_print(stdout, verdicts, release, own.all);
	else
		puts("The log has no module error that modlab knows. Paste both the tool's message and the end of dmesg.");
	if (note)
		terminal_print(stdout, STYLE_WARNING, "%s\n", note);
}

static int report(const struct options *options, const GPtrArray *verdicts,
		  const struct kernel *kernel)
{
	enum status status = STATUS_OK;

	print_verdicts(options, verdicts, kernel);
	for (unsigned int i = 0; i < verdicts->len && status != STATUS_FAILED; i++)
		status = status_of(verdicts->pdata[i]) ?: status;
	return status;
}

static int explain_pasted(const struct options *options, char **args, GError **error)
{
	g_autoptr(GPtrArray) verdicts = NULL;
	g_autoptr(GBytes) text = NULL;

	if (*args || own.verify || own.params)
		return fail(
			error, STATUS_USAGE,
			"--log takes no modules, --params or --verify\nExplain the log and the files in two runs.");
	text = ko_read_unpacked(own.log, error);
	if (!text)
		return STATUS_USAGE;
	verdicts = explain_log(g_bytes_get_data(text, NULL), g_bytes_get_size(text));
	return report(options, verdicts, NULL);
}

static GPtrArray *predict_files(const struct options *options, const struct explain_target *target,
				const struct explain_inputs *inputs, GError **error)
{
	const struct explain_request request = {
		.files = inputs->files.words,
		.loaded = inputs->loaded.words,
		.sources = inputs->sources,
		.firmware = ARGV_OF(own.firmware),
		.params = own.params,
		.no_deps = own.no_deps,
		.no_unpack = own.no_unpack,
		.jobs = options->kernel.jobs,
	};

	return explain_files(target, &request, error);
}

static int predict(const struct options *options, struct explain_inputs *inputs, bool live,
		   GError **error)
{
	g_autoptr(kernel) kernel = kernel_open(&options->kernel, error);
	g_autoptr(explain_target) target = NULL;
	g_autoptr(GPtrArray) verdicts = NULL;

	if (!kernel || !explain_inputs_build(inputs, kernel, options->kernel.jobs, error))
		return STATUS_UNTESTABLE;
	target = live ? explain_target_live(kernel, "/", options->append, error) :
			explain_target_new(kernel, options->append, error);
	verdicts = target ? predict_files(options, target, inputs, error) : NULL;
	if (!verdicts)
		return STATUS_UNTESTABLE;
	if (own.verify && !explain_verify(kernel, options, own.params, verdicts, error))
		return STATUS_UNTESTABLE;
	return report(options, verdicts, kernel);
}

static int explain(const struct options *options, char **args, GError **error)
{
	bool live = !g_strcmp0(options->kernel.spec, "host");
	g_autoptr(explain_inputs) inputs = NULL;

	if (own.log)
		return explain_pasted(options, args, error);
	if (!*args)
		return fail(
			error, STATUS_USAGE,
			"explain needs a .ko file, a C file, a folder or --log\nFor example: modlab explain hello.ko");
	if (live && own.verify)
		return fail(
			error, STATUS_USAGE,
			"--verify cannot be used with --kernel host, because modlab loads nothing on the host\nTo ask a guest with the same kernel, use --kernel /lib/modules/$(uname -r).");
	inputs = explain_inputs_new(args, own.after, error);
	return inputs ? predict(options, inputs, live, error) : STATUS_USAGE;
}

static const GOptionEntry explain_options[] = {
	{ "params", 0, 0, G_OPTION_ARG_FILENAME, &own.params, "The module's arguments", "ARGS" },
	{ "no-deps", 0, 0, G_OPTION_ARG_NONE, &own.no_deps, "Load no dependencies, like insmod",
	  NULL },
	{ "after", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &own.after,
	  "Assume that this module is loaded first", "FILE.ko" },
	{ "no-unpack", 0, 0, G_OPTION_ARG_NONE, &own.no_unpack, "Leave all unpacking to the kernel",
	  NULL },
	{ "firmware", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &own.firmware,
	  "Look for firmware here too", "DIR" },
	{ "verify", 0, 0, G_OPTION_ARG_NONE, &own.verify,
	  "Also load the module in a guest, and compare", NULL },
	{ "log", 0, 0, G_OPTION_ARG_FILENAME, &own.log,
	  "Explain pasted output; - is standard input", "FILE" },
	{ "all", 0, 0, G_OPTION_ARG_NONE, &own.all, "Show every module and all the evidence",
	  NULL },
	{},
};

static const struct command explain_command = {
	.name = "explain",
	.order = 70,
	.arguments = "FILE.ko|FILE.c|DIR...",
	.summary = "Say whether a module will load and, if not, why and what to do",
	.examples = "  modlab explain hello.ko\n"
		    "  modlab explain --kernel host driver.ko\n"
		    "  modlab explain --append lockdown=integrity --verify hello.ko\n"
		    "  dmesg | modlab explain --log -\n",
	.shared = OPTIONS_KERNEL | OPTIONS_GUEST,
	.formats = FORMAT_TEXT | FORMAT_JSON,
	.options = explain_options,
	.run = explain,
};
COMMAND(explain_command);
