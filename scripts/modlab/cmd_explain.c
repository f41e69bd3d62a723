// SPDX-License-Identifier: GPL-2.0
#include "scripts/base/fs.h"
#include "scripts/ko/ko.h"
#include "scripts/modlab/command.h"
#include "scripts/modlab/verifying.h"
#include "scripts/modlab/view/verdicts.h"

static struct {
	char *params, *log;
	char **after, **firmware;
	gboolean no_deps, no_unpack, verify, all;
} own;

static bool add_folder(GPtrArray *files, const char *dir, GError **error)
{
	g_autoptr(GPtrArray) paths = fs_list_tree(dir, error);
	unsigned int before = files->len;

	if (!paths)
		return fail_as(error, STATUS_USAGE);
	for (unsigned int i = 0; i < paths->len; i++)
		if (ko_is_module_path(paths->pdata[i]))
			g_ptr_array_add(files, g_build_filename(dir, paths->pdata[i], NULL));
	return files->len > before ||
	       fail(error, STATUS_USAGE,
		    "%s holds no .ko file\nBuild the modules first; `modlab check` takes sources.",
		    dir);
}

/* Bad names are found here, before a kernel is fetched for them. */
static GPtrArray *list_files(char **args, GError **error)
{
	g_autoptr(GPtrArray) files = g_ptr_array_new_null_terminated(1, g_free, TRUE);
	struct stat info;

	for (; *args; args++) {
		if (stat(*args, &info)) {
			fail_errno(error, STATUS_USAGE, "cannot read %s", *args);
			return NULL;
		}
		if (!S_ISDIR(info.st_mode))
			g_ptr_array_add(files, g_strdup(*args));
		else if (!add_folder(files, *args, error))
			return NULL;
	}
	return g_steal_pointer(&files);
}

/* Where the real kernel was asked, its answer counts. */
static enum status status_of(const struct verdict *verdict)
{
	const struct trial *trial = verdict->trial;

	if (trial && !trial->untried)
		return trial->errno_value || trial->lost || !verdict_agrees(verdict) ?
			       STATUS_FAILED :
			       STATUS_OK;
	if (verdict->decisive)
		return STATUS_FAILED;
	return trial || (verdict->file && verdict->loads == LOADS_UNKNOWN) ? STATUS_UNTESTABLE :
									     STATUS_OK;
}

static int report(const struct options *options, const GPtrArray *verdicts, const char *kernel)
{
	enum status status = STATUS_OK;

	if (options->format == FORMAT_JSON)
		json_print(stdout, verdicts_json(verdicts, kernel));
	else if (verdicts->len)
		verdicts_print(stdout, verdicts, kernel, own.all);
	else
		puts("The log has no module error that modlab knows. Paste both the tool's message and the end of dmesg.");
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

static int predict(const struct options *options, const GPtrArray *files, bool live, GError **error)
{
	const struct explain_request request = {
		.files = (const char *const *)files->pdata,
		.loaded = (const char *const *)own.after,
		.firmware = (const char *const *)own.firmware,
		.params = own.params,
		.no_deps = own.no_deps,
		.no_unpack = own.no_unpack,
		.jobs = options->kernel.jobs,
	};
	g_autoptr(kernel) kernel = kernel_open(&options->kernel, error);
	g_autoptr(explain_target) target = NULL;
	g_autoptr(GPtrArray) verdicts = NULL;

	if (!kernel)
		return STATUS_UNTESTABLE;
	target = live ? explain_target_live(kernel, "/", options->append, error) :
			explain_target_new(kernel, options->append, error);
	verdicts = target ? explain_files(target, &request, error) : NULL;
	if (!verdicts ||
	    (own.verify && !verify_verdicts(kernel, options, own.params, verdicts, error)))
		return STATUS_UNTESTABLE;
	return report(options, verdicts, kernel->release);
}

static int explain(const struct options *options, char **args, GError **error)
{
	bool live = !g_strcmp0(options->kernel.spec, "host");
	g_autoptr(GPtrArray) files = NULL;

	if (own.log)
		return explain_pasted(options, args, error);
	if (!*args)
		return fail(
			error, STATUS_USAGE,
			"explain needs a .ko file, a folder or --log\nFor example: modlab explain hello.ko");
	if (live && own.verify)
		return fail(
			error, STATUS_USAGE,
			"--verify cannot go with --kernel host, since modlab loads nothing on the host\nTo ask a guest with the same kernel, use --kernel /lib/modules/$(uname -r).");
	files = list_files(args, error);
	return files ? predict(options, files, live, error) : STATUS_USAGE;
}

static const GOptionEntry explain_options[] = {
	{ "params", 0, 0, G_OPTION_ARG_FILENAME, &own.params, "The module's arguments", "ARGS" },
	{ "no-deps", 0, 0, G_OPTION_ARG_NONE, &own.no_deps, "Load no providers, as a bare insmod",
	  NULL },
	{ "after", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &own.after, "Have this module loaded first",
	  "FILE.ko" },
	{ "no-unpack", 0, 0, G_OPTION_ARG_NONE, &own.no_unpack, "Leave all unpacking to the kernel",
	  NULL },
	{ "firmware", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &own.firmware,
	  "Look for firmware here too", "DIR" },
	{ "verify", 0, 0, G_OPTION_ARG_NONE, &own.verify, "Ask the real kernel too, in a guest",
	  NULL },
	{ "log", 0, 0, G_OPTION_ARG_FILENAME, &own.log,
	  "Explain pasted output; - is standard input", "FILE" },
	{ "all", 0, 0, G_OPTION_ARG_NONE, &own.all, "Show every module and all the evidence",
	  NULL },
	{},
};

static const struct command explain_command = {
	.name = "explain",
	.order = 70,
	.arguments = "FILE.ko|DIR...",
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
