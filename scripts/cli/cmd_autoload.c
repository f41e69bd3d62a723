// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "scripts/cli/command.h"
#include "scripts/cli/view/autoload.h"
#include "scripts/lib/base/text.h"

static struct {
	char *device;
	char **modaliases;
	char *skip;
	gboolean coldplug;
} typed;

static const GOptionEntry entries[] = {
	{ "device", 0, 0, G_OPTION_ARG_FILENAME, &typed.device,
	  "A QEMU device, or lab-{platform,i2c,spi,auxiliary,acpi,dmi,of}", "TYPE[,KEY=VALUE]..." },
	{ "coldplug", 0, 0, G_OPTION_ARG_NONE, &typed.coldplug,
	  "Plug the device before the device manager starts, as at boot", NULL },
	{ "skip", 0, 0, G_OPTION_ARG_FILENAME, &typed.skip,
	  "Leave out a step, to see how autoloading fails", "listener|replay|depmod" },
	{ "modalias", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &typed.modaliases,
	  "Look up a modalias or a line of lsusb or lspci -nn; - reads standard input", "STRING" },
	{},
};

/* The values of --skip, in the order of enum omitted_step after OMIT_NOTHING. */
static const char *const omissions[] = { "listener", "replay", "depmod", NULL };

static bool parse_skip(const struct options *options, enum omitted_step *omit, GError **error)
{
	if (!typed.skip)
		return true;
	for (int i = 0; omissions[i]; i++)
		if (g_str_equal(typed.skip, omissions[i]))
			*omit = i + 1;
	if (!*omit)
		return fail(error, STATUS_USAGE,
			    "--skip takes listener|replay|depmod, not '%s'\nThe nearest is %s.",
			    typed.skip, text_nearest(typed.skip, omissions));
	if (*omit == OMIT_DEPMOD && !options->modules)
		return fail(
			error, STATUS_USAGE,
			"--skip depmod leaves your modules out of the index\nGive one with -m.");
	return true;
}

static int trace_device(const struct options *given, GError **error)
{
	g_autoptr(device_spec) device = lab_device_spec_parse(typed.device, error);
	struct autoload_request request = { .device = device, .coldplug = typed.coldplug };
	g_autoptr(autoload_result) result = NULL;
	struct options options = *given;
	g_autoptr(kernel) target = NULL;

	if (!device || !parse_skip(given, &request.omit, error))
		return STATUS_USAGE;
	options.with = options.with ?: options.udev_rules ? "udev" : "mdev";
	options.reports_config_faults = true;
	request.options = &options;
	target = kernel_open(&options.kernel, error);
	request.kernel = target;
	result = target ? autoload_run(&request, error) : NULL;
	if (!result)
		return STATUS_UNTESTABLE;
	if (cli_output_format() == FORMAT_JSON)
		cli_autoload_print_json(&request, result);
	else if (cli_output_format() == FORMAT_HTML)
		cli_autoload_print_html(&request, result);
	else
		cli_autoload_print_text(&request, result);
	return result->diagnosis ? STATUS_FAILED : STATUS_OK;
}

static bool read_input(GPtrArray *queries, GError **error)
{
	char line[2 * QUERY_LIMIT];

	while (fgets(line, sizeof(line), stdin))
		if (!autoload_query_read(queries, line, error))
			return false;
	return true;
}

static GPtrArray *list_queries(GError **error)
{
	g_autoptr(GPtrArray) queries = autoload_query_list_new();

	for (char **text = typed.modaliases; *text; text++)
		if (g_str_equal(*text, "-") ? !read_input(queries, error) :
					      !autoload_query_read(queries, *text, error))
			return NULL;
	if (!queries->len) {
		fail(error, STATUS_USAGE,
		     "the modalias is empty\nA device's modalias is in /sys/bus/BUS/devices/NAME/uevent.");
		return NULL;
	}
	return g_steal_pointer(&queries);
}

/* A device that certainly has no module decides the status, even if another is undecided. */
static enum status status_of(const GPtrArray *answers)
{
	enum status status = STATUS_OK;

	for (guint i = 0; i < answers->len; i++) {
		const struct diagnostic *diagnosis =
			((struct offline_answer *)answers->pdata[i])->diagnosis;

		if (diagnosis && !g_str_equal(diagnosis->id, DIAGNOSIS_UNDECIDED))
			return STATUS_FAILED;
		if (diagnosis)
			status = STATUS_USAGE;
	}
	return status;
}

static int look_up(const struct options *options, GError **error)
{
	g_autoptr(GPtrArray) queries = list_queries(error);
	g_autoptr(kernel) target = queries ? kernel_open(&options->kernel, error) : NULL;
	g_autoptr(offline_lookup) offline = target ? autoload_offline_new(target, options, error) :
						     NULL;
	g_autoptr(GPtrArray)
		answers = g_ptr_array_new_with_free_func((GDestroyNotify)autoload_answer_free);

	if (!offline)
		return STATUS_UNTESTABLE;
	for (guint i = 0; i < queries->len; i++) {
		struct offline_answer *answer =
			autoload_offline_answer(offline, queries->pdata[i], error);

		if (!answer)
			return STATUS_USAGE;
		g_ptr_array_add(answers, answer);
	}
	if (cli_output_format() == FORMAT_JSON)
		cli_answers_print_json(offline, answers);
	else
		cli_answers_print_text(offline, answers);
	return status_of(answers);
}

static int run(const struct options *options, char **args, GError **error)
{
	if (args[0] || !typed.device == !typed.modaliases)
		return fail(
			error, STATUS_USAGE,
			"autoload takes either --device or --modalias, and no arguments\nFor example: modlab autoload --device edu");
	if (typed.device)
		return trace_device(options, error);
	if (typed.coldplug || typed.skip || cli_output_format() == FORMAT_HTML)
		return fail(error, STATUS_USAGE,
			    "--coldplug, --skip and --format html need --device");
	return look_up(options, error);
}

static const struct command autoload_command = {
	.name = "autoload",
	.order = 90,
	.arguments = "--device DEVICE | --modalias STRING",
	.summary = "Plug a device and trace it to its driver",
	.examples =
		"  modlab autoload --device edu\n"
		"  modlab autoload --device usb-wacom-tablet --with udev\n"
		"  modlab autoload --device lab-i2c,name=mychip -m mychip.c\n"
		"  modlab autoload --modalias usb:v056Ap0000d4210dc00dsc00dp00ic03isc01ip02in00\n",
	.shared = OPTIONS_KERNEL | OPTIONS_GUEST | OPTIONS_MODULES | OPTIONS_USERSPACE,
	.formats = FORMAT_TEXT | FORMAT_JSON | FORMAT_HTML,
	.options = entries,
	.run = run,
};
COMMAND(autoload_command);
