// SPDX-License-Identifier: GPL-2.0
/* Recognises the messages of the kernel, mdev, udevd and modprobe that mark a step of a trace. */
#include "scripts/tools/autoload/trace_private.h"

#include <stdlib.h>
#include <string.h>

#include "scripts/tools/autoload/table.h"

/* udev 252 and 257 log "RUN 'kmod load'", and udev 262 repeats the key as the rule has it. */
#define UDEV_RUNS_KMOD "^RUN( '|\\{builtin\\}\\W?=\")kmod"

/* Devices on two buses can share a name. This prefers one that is being probed, then the newest. */
static struct traced_device *find_device(const struct device_trace *trace, const char *name)
{
	struct traced_device *found = NULL;

	for (guint i = 0; i < trace->devices->len; i++) {
		struct traced_device *device = trace->devices->pdata[i];

		if (g_str_equal(device->name, name) && !(found && found->probing))
			found = device;
	}
	return found;
}

/* modprobe does not log its search, so this repeats the search on the same index files. */
static void show_lookup(struct device_trace *trace, const char *modalias)
{
	g_autoptr(GPtrArray) matches = autoload_index_lookup(trace->index, modalias);

	if (!matches->len)
		autoload_trace_step(trace, STEP_ALIAS, "no line of modules.alias matches %s",
				    modalias);
	for (guint i = 0; i < matches->len; i++) {
		g_autofree char *line = autoload_alias_describe(matches->pdata[i]);
		struct trace_step *step = autoload_trace_step(trace, STEP_ALIAS, "%s", line);

		autoload_alias_add_details(trace->index, matches->pdata[i], &step->details);
	}
}

static void look_up(struct device_trace *trace, struct traced_device *device)
{
	device->looked_up = true;
	show_lookup(trace, device->modalias);
}

static void on_mdev_event(struct device_trace *trace, char **words)
{
	trace->handled = g_hash_table_lookup(trace->by_path, words[1]);
}

static void on_mdev_command(struct device_trace *trace, char **words)
{
	struct traced_device *device = trace->handled;

	if (!device || !device->in_chain || !device->modalias)
		return;
	autoload_trace_step(trace, STEP_HANDLER, "mdev runs %s for %s", words[1], device->name);
	look_up(trace, device);
}

static void on_udev_rule(struct device_trace *trace, char **words)
{
	const struct traced_device *device = find_device(trace, words[1]);
	bool is_user_rule = g_str_has_prefix(words[2], "/etc/");
	bool loads_module = g_regex_match_simple(UDEV_RUNS_KMOD, words[3], G_REGEX_RAW, 0);

	if (device && (is_user_rule || (device->in_chain && loads_module)))
		autoload_trace_step(trace, STEP_HANDLER, "udev applies %s to %s: %s",
				    basename(words[2]), device->name, words[3]);
}

static void on_udev_lookup(struct device_trace *trace, char **words)
{
	bool shown = false;

	for (guint i = 0; i < trace->devices->len; i++) {
		struct traced_device *device = trace->devices->pdata[i];

		if (!device->in_chain || g_strcmp0(device->modalias, words[1]))
			continue;
		if (!shown)
			look_up(trace, device);
		device->looked_up = true;
		shown = true;
	}
}

static void on_request(struct device_trace *trace, char **words)
{
	args_add(&trace->requests, words[1]);
	autoload_trace_step(trace, STEP_REQUEST, "the kernel runs modprobe %s", words[1]);
	show_lookup(trace, words[1]);
}

static void on_error(struct device_trace *trace, char **words)
{
	autoload_trace_step(trace, STEP_ERROR, "%s", words[0])->failed = true;
}

static void on_load_error(struct device_trace *trace, char **words)
{
	g_strdelimit(words[1], "-", '_');
	autoload_trace_module_state(trace, words[1])->error = autoload_trace_keep(trace, words[0]);
	on_error(trace, words);
}

static void on_init(struct device_trace *trace, char **words)
{
	autoload_trace_module_state(trace, words[2])->initialising = true;
	trace->loading = autoload_trace_keep(trace, words[2]);
	autoload_trace_step(trace, STEP_LOAD, "%s", words[2]);
	autoload_trace_step(trace, STEP_INIT, "%s() of %s", words[1], words[2]);
}

static int logged_number(const char *text)
{
	return (int)CLAMP(strtol(text, NULL, 10), -G_MAXINT, G_MAXINT);
}

static struct trace_step *add_return(struct device_trace *trace, enum step_kind kind,
				     const char *what, int number)
{
	g_autofree char *name = autoload_trace_errno_name(number);
	struct trace_step *step = autoload_trace_step(trace, kind, "%s returns %s", what, name);

	step->is_return = true;
	return step;
}

static void on_init_return(struct device_trace *trace, char **words)
{
	struct module_state *state = autoload_trace_module_state(trace, words[2]);
	g_autofree char *what = g_strconcat(words[1], "()", NULL);
	int number = -logged_number(words[3]);

	state->initialising = false;
	/* The loader treats a positive result as success. */
	state->init_errno = MAX(number, 0);
	trace->loading = NULL;
	add_return(trace, STEP_INIT, what, number)->failed = state->init_errno;
}

static void start_probe(struct device_trace *trace, const char *bus, const char *driver,
			const char *name)
{
	for (guint i = 0; i < trace->devices->len; i++) {
		struct traced_device *device = trace->devices->pdata[i];

		if (!g_str_equal(device->name, name) || !g_str_equal(device->subsystem, bus))
			continue;
		device->probing = true;
		device->prober = autoload_trace_keep(trace, driver);
		device->missing_firmware = NULL;
		args_clear(&device->firmware_paths);
		autoload_trace_step(trace, STEP_PROBE, "%s probes %s", driver, name);
	}
}

static void on_probe(struct device_trace *trace, char **words)
{
	start_probe(trace, words[2], words[3], words[1]);
}

static void on_probe_named_last(struct device_trace *trace, char **words)
{
	start_probe(trace, words[1], words[2], words[3]);
}

static void on_positive_probe(struct device_trace *trace, char **words)
{
	trace->probe_was_positive = true;
}

/*
 * The driver core logs its own errors as negative numbers, but it negates the result of a probe. So
 * "-16" can be the core's -EBUSY or a probe that returned 16. Only the previous message, which
 * on_positive_probe() sees, tells the two apart.
 */
static void on_probe_return(struct device_trace *trace, char **words)
{
	struct traced_device *device = find_device(trace, words[1]);
	g_autofree char *what = g_strconcat("the probe of ", words[1], NULL);
	int number = logged_number(words[3]);

	if (!trace->probe_was_positive)
		number = abs(number);
	trace->probe_was_positive = false;
	if (!device)
		return;
	if (*words[2])
		device->prober = autoload_trace_keep(trace, words[2]);
	device->probing = false;
	device->probed = true;
	device->probe_errno = number;
	add_return(trace, STEP_PROBE, what, number)->failed = number;
}

static void on_firmware_path(struct device_trace *trace, char **words)
{
	struct traced_device *device = find_device(trace, words[1]);

	if (device)
		args_add(&device->firmware_paths, words[2]);
}

static void on_firmware_read(struct device_trace *trace, char **words)
{
	struct traced_device *device = find_device(trace, words[1]);

	if (device) {
		device->missing_firmware = NULL;
		args_clear(&device->firmware_paths);
	}
	autoload_trace_step(trace, STEP_FIRMWARE, "read %s for %s", words[2], words[1]);
}

/* Debian's kernels log this for each file suffix, so a later suffix may still be found. */
static void on_firmware_absent(struct device_trace *trace, char **words)
{
	struct traced_device *device = find_device(trace, words[1]);

	if (device)
		device->missing_firmware = autoload_trace_keep(trace, words[2]);
}

static void on_firmware_missing(struct device_trace *trace, char **words)
{
	g_autofree char *name = autoload_trace_errno_name(-logged_number(words[3]));

	on_firmware_absent(trace, words);
	autoload_trace_step(trace, STEP_FIRMWARE, "%s for %s: %s", words[2], words[1], name)
		->failed = true;
}

#define FUNCTION_IN_MODULE "([^+ ]+)\\S* \\[([^] ]+)[^]]*\\]"
#define DEVICE_PREFIX "^.*?(\\S+): "
#define PROBE_FAILED ": probe (?:with driver|of) .* failed with error "

/* The first matching row is used. A row without a function drops its message. */
static const struct {
	bool from_kernel;
	const char *pattern;
	void (*read)(struct device_trace *trace, char **words);
} messages[] = {
	{ false, "^mdev: \\S+ ACTION:\\S+ .* DEVPATH:(.*)", on_mdev_event },
	{ false, "^mdev: running: (.*)", on_mdev_command },
	{ false, "^modprobe: can't load module (\\S+) .*", on_load_error },
	{ false, "^modprobe: module \\S+ not found", NULL },
	{ false, "^modprobe: .*", on_error },
	{ false, "^(\\S+): (/\\S+\\.rules:\\d+) (.*)", on_udev_rule },
	{ false, "^/etc/udev/rules\\.d/.*", on_error },
	{ false, "^Loading module: (.*)", on_udev_lookup },
	{ false, "^Failed to insert module '([^']+)'.*", on_load_error },
	{ false, "^Module '.*' is (deny-listed|blacklisted).*", on_error },
	{ false, "^request_module: (.+)", on_request },

	{ true, "^calling  " FUNCTION_IN_MODULE, on_init },
	{ true, "^initcall " FUNCTION_IN_MODULE " returned (-?\\d+)", on_init_return },
	{ true, "^bus: '(.*)': \\w+: probing driver (.*) with device (.+)", on_probe_named_last },
	{ true, DEVICE_PREFIX "bus: '(.*)': \\w+: probing driver (.*) with device$", on_probe },
	{ true, "^probe of (.+?)(?: with driver (.+))? returned (-?\\d+) after", on_probe_return },
	{ true, PROBE_FAILED "-\\d+$", NULL },
	{ true, PROBE_FAILED "\\d+$", on_positive_probe },
	{ true, DEVICE_PREFIX "loading (/.*) failed (for|with)", on_firmware_path },
	{ true, DEVICE_PREFIX "Loading firmware from (.*)", on_firmware_read },
	{ true, DEVICE_PREFIX "firmware: direct-loading firmware (.*)", on_firmware_read },
	{ true, DEVICE_PREFIX "Direct firmware load for (.*) failed with error (-\\d+)",
	  on_firmware_missing },
	{ true, DEVICE_PREFIX "firmware: failed to load (.*) \\((-\\d+)\\)", on_firmware_absent },
};

static GRegex *regex_of(size_t row)
{
	static GRegex *compiled[G_N_ELEMENTS(messages)];

	if (g_once_init_enter(&compiled[row]))
		g_once_init_leave(&compiled[row],
				  g_regex_new(messages[row].pattern, G_REGEX_RAW, 0, NULL));
	return compiled[row];
}

bool autoload_trace_message(struct device_trace *trace, const char *text, bool from_kernel)
{
	for (size_t i = 0; i < G_N_ELEMENTS(messages); i++) {
		g_autoptr(GMatchInfo) match = NULL;
		g_auto(GStrv) words = NULL;

		if (messages[i].from_kernel != from_kernel ||
		    !g_regex_match(regex_of(i), text, 0, &match))
			continue;
		words = g_match_info_fetch_all(match);
		if (messages[i].read)
			messages[i].read(trace, words);
		return true;
	}
	return false;
}
